package install

import (
	"context"
	"fmt"
	"slices"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/values"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/doctor"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

// Uninstall gives the named clusters back to the stock driver, or with no name removes the install,
// once confirm has agreed. It returns a sentence that says how things now stand.
func Uninstall(
	ctx context.Context, server rancher.Server, names []string, options Options, confirm func() error,
) (string, error) {
	r := &run{Options: options, server: server}
	s, err := r.read(ctx)
	if err == nil {
		err = r.requireOurs(s.chart)
	}
	if err != nil {
		return "", err
	}
	if len(names) > 0 {
		return r.release(ctx, s, names, confirm)
	}
	return r.removeAll(ctx, s, confirm)
}

func (r *run) removeAll(ctx context.Context, s *site, confirm func() error) (string, error) {
	if s.isInHelmValues() {
		return "", problem.New(problem.VariableTaken,
			"this driver was installed through Helm values of Rancher's chart").
			Advise(removeFromHelmValues)
	}
	last, err := r.lastRevision(ctx, s.chart)
	if err != nil {
		return "", err
	}
	hasChart := s.chart.metadata() != nil || last.number() > 0
	if !hasChart && !s.hasEarlierInstall() {
		return "Nothing to change: rancher install has left nothing in this Rancher.", nil
	}
	if err := r.checkUndo(ctx, s); err != nil {
		return "", err
	}
	inForce, _ := s.inForce() // Defaults that cannot be read are no reason to stay.
	r.showLosses(ctx, s.chosenBy(inForce))
	if hasChart {
		r.Show(fmt.Sprintf("Helm: uninstall %s from namespace %s", s.chart.release(), s.chart.namespace))
	}
	r.showUndo(s)
	if r.DryRun {
		return dryRunOutcome, nil
	}
	if s.chart.isActive() || s.activeMarker() != nil {
		if err := confirm(); err != nil {
			return "", err
		}
	}
	if hasChart {
		if err := r.removeChart(ctx, s.chart); err != nil {
			return "", err
		}
		if err := r.requireUnregistered(ctx); err != nil {
			return "", err
		}
	}
	r.removeProbes(ctx)
	if s.hasEarlierInstall() {
		return r.undoEarlierInstall(ctx, s)
	}
	return "The chart is removed: every cluster's jobs use Rancher's own driver.", nil
}

// requireUnregistered is for Helm, which removes only what its records name.
func (r *run) requireUnregistered(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	left, err := readChartValues(ctx, r.server)
	if err == nil && left.metadata() != nil {
		err = problem.New(problem.InstallAltered, "Helm has left a part of the chart, of which it has no record").
			Advise("Run rancher install, and then rancher uninstall.")
	}
	return err
}

func (r *run) release(ctx context.Context, s *site, names []string, confirm func() error) (string, error) {
	if s.activeMarker() != nil {
		return "", problem.New(problem.Unsupported, "an earlier release's install cannot give one cluster back").
			Advise("Run rancher install with no flag first, which takes it over.")
	}
	if s.chart.values == nil {
		return "Nothing to change: the chart is not installed.", s.chart.alteration()
	}
	next, err := Wishes{}.apply(s)
	if err != nil {
		return "", err
	}
	for _, name := range names {
		if err := s.release(next, name); err != nil {
			return "", err
		}
	}
	leaving := slices.DeleteFunc(s.chosenBy(s.chart.values),
		func(c *rancher.Cluster) bool { return next.Chooses(c.Ref()) })
	r.showLosses(ctx, leaving)
	for _, line := range changes(s.chart.values, next) {
		r.Show(line)
	}
	if r.DryRun {
		return dryRunOutcome, nil
	}
	if len(leaving) > 0 {
		if err := confirm(); err != nil {
			return "", err
		}
	}
	// Going back must work while the webhook is down, which is when it is most wanted.
	r.Wait = false
	if _, err := r.change(ctx, s, next); err != nil {
		return "", err
	}
	return fmt.Sprintf("The jobs of %s still use this driver. All others use Rancher's own.", describeChoice(next)), nil
}

// release also takes the name of a cluster that Rancher lacks, and then leaves no trace of it in the values.
func (s *site) release(v *values.Values, name string) error {
	c, err := rancher.Find(s.clusters, name)
	if err == nil {
		v.Release(c.Ref())
	} else if problem.Is(err, problem.ClusterMissing) && v.Forget(values.Text(name).Ref()) {
		return nil
	}
	return err
}

// showLosses says what the stock driver would do otherwise. A Harvester that is down must not keep anyone from going
// back.
func (r *run) showLosses(ctx context.Context, clusters []*rancher.Cluster) {
	if len(clusters) == 0 {
		return
	}
	r.Say("Checking what the stock driver would do otherwise")
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	var choice fleet.Choice
	for _, c := range clusters {
		choice.Clusters = append(choice.Clusters, c.ID())
	}
	f, err := fleet.Read(ctx, r.server, choice, ReadJobOptions)
	if err != nil {
		r.Show("No pool or volume could be checked: " + problem.From(err).Seen)
		return
	}
	for _, pool := range (&doctor.Doctor{Count: 1}).ExamineFleet(ctx, f, nil) {
		for _, loss := range pool.Losses() {
			cluster := rancher.Cluster{Namespace: pool.Workspace, Name: pool.Cluster}
			r.Show(problem.OneLine(fmt.Sprintf("Cluster %s, pool %s: %s", &cluster, pool.Name, loss)))
		}
	}
}
