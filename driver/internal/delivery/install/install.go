package install

import (
	"cmp"
	"context"
	"fmt"

	"sigs.k8s.io/yaml"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/values"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/doctor"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

// Request is one run of install.
type Request struct {
	Options
	Wishes
	Source Source
}

// plan is what an install will do.
type plan struct {
	site *site
	next *values.Values
	// publish pushes the image, if this run has built one that the registry lacks.
	publish func() error
	// architectures lists the architectures of the nodes that run jobs.
	architectures []string
}

// Install makes the chosen clusters' jobs use this driver. It returns a sentence with the outcome.
func Install(ctx context.Context, server rancher.Server, request Request) (string, error) {
	r := &run{Options: request.Options, server: server}
	planning, cancel := context.WithTimeout(ctx, registryTimeout)
	defer cancel()
	p, err := r.plan(planning, request)
	if err == nil {
		err = r.checkInstall(ctx, p)
	}
	if err == nil && r.showGoingBack(ctx, p.site, p.next) && !r.DryRun {
		err = r.Confirm()
	}
	if err == nil {
		err = p.publish()
	}
	if err == nil && r.Wait && !r.DryRun {
		err = r.probe(ctx, p)
	}
	if err != nil {
		return "", err
	}
	s := p.site
	r.showPlan(s, p.next)
	if r.DryRun {
		return dryRunOutcome, nil
	}
	changed, err := r.applyValues(ctx, s, p.next)
	if err != nil {
		return "", err
	}
	outcome := s.describeUse(p.next)
	switch {
	case !r.Wait && s.hasEarlierInstall():
		return "The chart is applied. Once its webhook is ready, run rancher install again to finish the takeover.", nil
	case !r.Wait && changed:
		return "The chart is applied, but was not checked: run rancher status. Once its webhook is ready, " + outcome, nil
	case s.hasEarlierInstall():
		undone, err := r.undoEarlierInstall(ctx, s)
		return "Done: " + outcome + " " + undone, err
	case !changed:
		return "Nothing to change: " + outcome, nil
	default:
		return "Done: " + outcome, nil
	}
}

// describeUse says which clusters use which version. It continues a sentence.
func (s *site) describeUse(v *values.Values) string {
	text := fmt.Sprintf("this driver creates and removes the machines of %s. Its version is %s", describeChoice(v), v.VersionOf(v.Image))
	for _, c := range s.chosenBy(v) {
		if own := v.ImageOf(c.Ref()); own.String() != v.Image.String() {
			text += fmt.Sprintf(", but %s uses %s", c, own)
		}
	}
	return text + "."
}

// plan works out and checks the new values. It changes nothing.
func (r *run) plan(ctx context.Context, request Request) (p *plan, err error) {
	p = &plan{publish: func() error { return nil }}
	if p.site, err = r.readForChange(ctx); err != nil {
		return nil, err
	}
	if p.next, err = request.apply(p.site); err != nil {
		return nil, err
	}
	report := p.site.checkRancher()
	if report.Merge(p.site.checkValues(p.next)); report.Err() == nil {
		report.Merge(p.site.checkPools(ctx, p.next, doctor.Reads))
	}
	for _, warning := range report.Warnings {
		r.warn(warning)
	}
	if err := report.Err(); err != nil {
		return nil, err
	}
	nodes, err := r.server.Nodes().List(ctx, kube.Selector{}, nil)
	if err != nil {
		return nil, err
	}
	p.architectures = nodeArchitectures(nodes)
	return p, r.chooseImage(ctx, p, request)
}

// checkInstall finds what would stop the plan halfway.
func (r *run) checkInstall(ctx context.Context, p *plan) error {
	if err := r.requireOurs(p.site.chart); err != nil {
		return err
	}
	if err := r.helmWith(ctx, p.site.chart, p.next, "template"); err != nil {
		return err
	}
	return r.checkUndo(ctx, p.site)
}

// showPlan prints each change that Install will make.
func (r *run) showPlan(s *site, next *values.Values) {
	c := s.chart
	if c.isLost() {
		r.Show(fmt.Sprintf("Helm: restore %s in namespace %s from its backup", c.release(), c.namespace))
	} else if altered := s.alteration(); altered != nil {
		r.Show("Helm: apply the chart again, since " + problem.From(altered).Seen)
	}
	present := c.copyOfValues()
	was := present.VersionOf(present.Image)
	if earlier := s.activeMarker(); earlier != nil {
		was = cmp.Or(was, earlier.Version)
	}
	if was != "" && present.Image.String() != next.Image.String() {
		r.Show(fmt.Sprintf("Driver: from %s to %s", problem.OneLine(was), next.VersionOf(next.Image)))
	}
	for _, line := range changes(present, next) {
		r.Show(line)
	}
	r.showUndo(s)
}

// applyValues runs Helm unless the values are in force. With Wait, it waits until the webhook answers.
func (r *run) applyValues(ctx context.Context, s *site, next *values.Values) (changed bool, _ error) {
	c := s.chart
	last, err := r.lastRevision(ctx, c)
	if err != nil {
		return false, err
	}
	before, _ := c.appliedValues() // This succeeded when next was made.
	isNew := c.applied == nil || len(changes(before, next)) > 0 || before.Pushed != next.Pushed
	isBroken := s.alteration() != nil
	if !isBroken && r.Wait && c.isActive() { // An edit to the Service or the rights shows only in a call.
		state, _ := r.testWebhook(ctx, s.callTarget(c.values))
		isBroken = state == Down
	}
	if changed = isNew || isBroken || last.status() != "deployed" || c.isFromEarlierRelease(); changed {
		err = r.applyChart(ctx, c, next, isBroken)
	}
	if err == nil && before.RunsWatcher() && !next.RunsWatcher() {
		_, err = r.removeConditions(ctx)
	}
	if err == nil && r.Wait {
		err = r.awaitWebhook(ctx, s, next)
	}
	// Rolling back a restored chart would delete its backup. After an interruption, a second run finishes.
	if !isNew || c.isLost() || ctx.Err() != nil || !problem.Is(err, problem.WebhookDown, problem.HelmFailed) {
		return changed, err
	}
	return changed, r.rollBack(ctx, c, before, problem.From(err))
}

// rollBack restores the previous values after a failure, which could leave the chosen clusters' jobs waiting.
func (r *run) rollBack(ctx context.Context, c *chart, before *values.Values, failure *problem.Problem) (err error) {
	r.Say("The change failed; rolling the chart back")
	if c.applied == nil {
		err = r.removeChart(ctx, c)
	} else {
		err = r.applyChart(ctx, c, before, false)
	}
	if err != nil {
		return problem.List{failure, problem.From(err).Advise("Jobs may be waiting: run rancher status.")}
	}
	failure.Seen += "; everything was put back"
	return failure
}

const valuesHeader = `# Values for the chart harvester-driver, not for Rancher's own.
# The image must be in the registry first: "rancher install --push-only" puts it there.
`

// HelmValues returns what Install would apply. It changes nothing.
func HelmValues(ctx context.Context, server rancher.Server, request Request) (string, error) {
	r := &run{Options: request.Options, server: server}
	r.DryRun = true
	ctx, cancel := context.WithTimeout(ctx, registryTimeout)
	defer cancel()
	p, err := r.plan(ctx, request)
	if err == nil {
		err = p.publish()
	}
	if err != nil {
		return "", err
	}
	r.showGoingBack(ctx, p.site, p.next)
	text, err := yaml.Marshal(p.next)
	return valuesHeader + string(text), err
}
