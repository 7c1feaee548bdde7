package install

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/canary"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/debuglog"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

// Request is one run of install.
type Request struct {
	Options
	Wishes
	Source Source
	// Overwrite replaces the admin's own variables, which uninstall then brings back.
	Overwrite bool
}

// plan is what an install will do.
type plan struct {
	site  *site
	next  state
	image *chosenImage
	// architectures are those of the nodes that run jobs.
	architectures []string
	// whitelisted are the names that the setting must have.
	whitelisted []string
}

// Install makes Rancher's jobs use this driver. It returns a sentence that says how things now stand.
func Install(ctx context.Context, server rancher.Server, request Request) (string, error) {
	r := &run{Options: request.Options, server: server}
	planning, cancel := context.WithTimeout(ctx, registryTimeout)
	defer cancel()
	p, err := r.plan(planning, request, false)
	if err != nil {
		return "", err
	}
	changesImage := !p.site.env.holds(imageVariable, p.image.Image)
	if changesImage {
		if err := r.requireIdle(ctx); err != nil {
			return "", err
		}
	}
	if err := p.image.publish(); err != nil {
		return "", err
	}
	if changesImage && r.Wait && !r.DryRun {
		if err := r.probe(ctx, p.site, p.site.registryPrefix()+p.image.Image, p.architectures); err != nil {
			return "", err
		}
	}
	changed := r.showChanges(p.site, p.next, p.whitelisted)
	if r.DryRun {
		return "This was a dry run: nothing was changed.", nil
	}
	if err := r.apply(ctx, p, changesImage); err != nil {
		return "", err
	}
	return r.outcome(p, changed), nil
}

// plan only reads. With forHelm, the variables will be the admin's own, and so will the whitelist.
func (r *run) plan(ctx context.Context, request Request, forHelm bool) (*plan, error) {
	s, err := r.read(ctx)
	if err != nil {
		return nil, err
	}
	served, err := request.widen(s)
	if err != nil {
		return nil, err
	}
	support := s.checkSupport(served)
	for _, warning := range support.Warnings {
		r.warn(warning)
	}
	if err := support.Err(); err != nil {
		return nil, err
	}
	if served, err = r.addOldPools(ctx, served); err != nil {
		return nil, err
	}
	wanted, err := request.variables(s, served)
	if err != nil {
		return nil, err
	}

	p := &plan{site: s}
	var inImage map[string]string
	if !forHelm {
		p.whitelisted, inImage = s.route(s.with(wanted), wanted)
	}
	if len(inImage) > 0 {
		debuglog.Decision("the jobs' variables go into the image", "Helm values decide Rancher's whitelist", nil)
	}
	if p.image, err = r.chooseImage(ctx, s, request.Source, inImage); err != nil {
		return nil, err
	}
	wanted[imageVariable] = p.image.Image
	wanted[markerVariable] = toJSON(p.image.marker)
	if taken := s.taken(wanted); len(taken) > 0 && !request.Overwrite && !forHelm {
		return nil, problem.New(problem.VariableTaken, "Deployment %s has its own value for %s",
			s.deployment, strings.Join(taken, " and "))
	}
	p.next = s.with(wanted)
	if s.record == nil {
		p.next.record.ImageSetting = s.settings[rancher.ImageSetting].Value
	}

	nodes, err := r.server.Nodes().List(ctx, kube.Selector{}, nil)
	if err != nil {
		return nil, err
	}
	p.architectures = nodeArchitectures(nodes)
	if lacking := without(p.architectures, p.image.Architectures...); len(lacking) > 0 {
		return nil, problem.New(problem.JobImageUnusable,
			"Rancher's cluster has %s nodes, and the image is only for %s",
			strings.Join(lacking, " and "), strings.Join(p.image.Architectures, " and ")).
			Advise("Pass --release with the folder or URL of the release's files.")
	}
	return p, nil
}

// route says how the variables reach a job: named in the whitelist, or as part of the image.
// A whitelist that comes from the admin's Helm values is not ours to change, and helm upgrade would change it back.
func (s *site) route(next state, wanted map[string]string) (whitelisted []string, inImage map[string]string) {
	needed := next.ownedJobVariables()
	for name, value := range wanted {
		if value != "" {
			needed = union(needed, name)
		}
	}
	slices.Sort(needed)
	if !s.whitelistIsFixed() {
		return needed, nil
	}
	if len(without(needed, s.whitelisted()...)) == 0 {
		return nil, nil
	}
	inImage = map[string]string{}
	for _, name := range needed {
		inImage[name] = next.env.value(name)
	}
	return nil, inImage
}

// apply writes the whitelist first: a pod that has the new image must also pass on the list of clusters.
func (r *run) apply(ctx context.Context, p *plan, changesImage bool) (err error) {
	s := p.site
	d := p.site.deployment
	next := p.next
	isNew := len(s.differences(next)) > 0
	if isNew && r.Wait && d.awaited() != "" {
		if d, err = r.followRollout(ctx, d, metav1.Time{}); err != nil {
			return err
		}
	}
	if isNew && changesImage && r.Wait { // The waits may have been long.
		if err := r.requireIdle(ctx); err != nil {
			return err
		}
	}
	if d.Generation != s.deployment.Generation {
		return d.changedMeanwhile()
	}
	if err := r.setWhitelist(ctx, union(s.whitelist().added(), p.whitelisted...)); err != nil {
		return err
	}
	var earlierFailure metav1.Time
	if isNew {
		lastGood := s.state
		if d.awaited() != "" && d.isOursToUndo() {
			lastGood = s.undone()
		}
		earlierFailure = d.gaveUpAt()
		written, err := r.write(ctx, d, next.undoableTo(lastGood, d.Generation+1))
		if problem.Is(err, problem.Forbidden, problem.Denied, problem.Conflict) {
			return cmp.Or(r.resetWhitelist(ctx), err)
		} else if err != nil {
			return err
		}
		d = written
	}
	if !r.Wait {
		return nil
	}
	if d, err = r.followRollout(ctx, d, earlierFailure); err != nil {
		return err
	}
	return r.settle(ctx, d, p.whitelisted)
}

// isOursToUndo reports whether the Deployment's last change was by an install that has not been seen to work.
func (d *deployment) isOursToUndo() bool {
	present, err := d.state()
	if err != nil || present.record == nil || present.record.Undo == nil {
		return false
	}
	return present.record.Undo.Generation == d.Generation
}

// followRollout puts everything back if a rollout that install began fails.
func (r *run) followRollout(ctx context.Context, d *deployment, ignoredFailure metav1.Time) (*deployment, error) {
	d, err := r.awaitRollout(ctx, d, ignoredFailure)
	if !problem.Is(err, problem.RolloutFailed) || !d.isOursToUndo() {
		return d, err
	}
	r.Say("The rollout has failed; putting Rancher's variables back")
	failure := problem.From(err)
	if err := r.putBack(ctx, d); err != nil {
		return nil, problem.List{failure, problem.From(err).Advise("Rancher may not be as it was: run rancher status.")}
	}
	failure.Seen += "; everything was put back"
	return nil, failure
}

func (r *run) putBack(ctx context.Context, d *deployment) error {
	present, err := d.state()
	if err != nil {
		return err
	}
	r.Timeout = max(r.Timeout, leastUndoTimeout)
	earlier := present.undone()
	failure := d.gaveUpAt()
	if d, err = r.write(ctx, d, earlier); err != nil {
		return err
	}
	if d, err = r.awaitRollout(ctx, d, failure); err != nil {
		return err
	}
	return r.settle(ctx, d, earlier.neededInSetting())
}

// resetWhitelist is for a write that was refused. It reads again, since the other writer may be another install.
func (r *run) resetWhitelist(ctx context.Context) error {
	s, err := r.read(ctx)
	if err != nil {
		return err
	}
	return r.setWhitelist(ctx, s.neededInSetting())
}

func (r *run) outcome(p *plan, changed bool) string {
	clusters := "every cluster"
	if served := canary.Read(p.next.env.value).Clusters; len(served) > 0 {
		clusters = strings.ReplaceAll(strings.Join(served, ", "), rancher.DefaultWorkspace+"/", "")
	}
	switch {
	case !r.Wait && (changed || p.site.deployment.awaited() != ""):
		return fmt.Sprintf(
			"Once Rancher has restarted, the jobs of %s will use this driver, %s. That was not checked: "+
				"run rancher status.", clusters, p.image.Version)
	case !changed:
		return fmt.Sprintf("Nothing to change: the jobs of %s use this driver, %s.", clusters, p.image.Version)
	default:
		return fmt.Sprintf("The jobs of %s now use this driver, %s.", clusters, p.image.Version)
	}
}
