package install

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/values"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

// Uninstall gives the named clusters back to the stock driver, or with no name removes the install.
// It returns a sentence with the outcome.
func Uninstall(ctx context.Context, server rancher.Server, names []string, options Options) (string, error) {
	r := &run{Options: options, server: server}
	s, err := r.readForChange(ctx)
	if err == nil && !s.chart.isLost() {
		err = r.requireOurs(s.chart)
	}
	if err != nil {
		return "", err
	}
	if len(names) > 0 {
		return r.removeClusters(ctx, s, names)
	}
	return r.removeAll(ctx, s)
}

func (r *run) removeAll(ctx context.Context, s *site) (string, error) {
	if s.isInHelmValues() {
		return "", problem.New(problem.VariableTaken, "this driver was installed through Helm values of Rancher's chart").
			Advise(removeFromHelmValues)
	}
	last, err := r.lastRevision(ctx, s.chart)
	if err != nil {
		return "", err
	}
	hasChart := s.chart.metadata() != nil || last.number() > 0
	if !hasChart && !s.hasEarlierInstall() {
		if removed, err := r.removeConditions(ctx); removed > 0 || err != nil {
			return "Only the watcher's conditions were left of the install.", err
		}
		return "Nothing to change: this driver is not installed, and there is nothing to clean up.", nil
	}
	if err := r.checkUndo(ctx, s); err != nil {
		return "", err
	}
	r.showGoingBack(ctx, s, &values.Values{})
	if hasChart {
		r.Show(fmt.Sprintf("Helm will uninstall %s from namespace %s", s.chart.release(), s.chart.namespace))
	}
	r.showDeletedValues(s.chart)
	r.showUndo(s)
	if r.DryRun {
		return dryRunOutcome, nil
	}
	if s.chart.applied != nil || s.activeMarker() != nil {
		if err := r.Confirm(); err != nil {
			return "", err
		}
	}
	if hasChart {
		if err := r.removeChart(ctx, s.chart); err != nil {
			return "", err
		}
		if err := r.removeBackup(ctx); err != nil {
			return "", err
		}
	}
	if _, err := r.removeConditions(ctx); err != nil {
		return "", err
	}
	r.removeProbes(ctx)
	if s.hasEarlierInstall() {
		return r.undoEarlierInstall(ctx, s)
	}
	return "The chart is removed: every cluster uses Rancher's own driver again.", nil
}

// removeConditions takes the watcher's condition off each cluster. It comes after Helm has removed the watcher's
// rights, so that the watcher cannot write a condition again.
func (r *run) removeConditions(ctx context.Context) (count int, _ error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	clusters, err := r.server.ClustersWithProblems(ctx)
	for _, cluster := range clusters {
		r.Show(fmt.Sprintf("Cluster %s: remove the condition %s", rancher.ShortName(cluster), rancher.ProblemCondition))
		if !r.DryRun {
			err = cmp.Or(err, r.server.SetProblems(ctx, cluster, "", ""))
		}
	}
	return len(clusters), err
}

// showDeletedValues prints the values in the form that install --values accepts.
func (r *run) showDeletedValues(c *chart) {
	v := &values.Values{}
	if json.Unmarshal(c.applied, v) != nil {
		return
	}
	text, _ := yaml.Marshal(v) // They were decoded from JSON, so this cannot fail.
	r.Show("These values will be deleted, and so will their copy in cattle-system:")
	for line := range strings.Lines(string(text)) {
		r.Show("  " + strings.TrimSuffix(line, "\n"))
	}
}

// removeBackup runs after Helm, which removes only the objects in its own records.
func (r *run) removeBackup(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	switch left, err := readChart(ctx, r.server); {
	case err != nil || left.metadata() == nil:
		return err
	case left.isLost():
		return r.server.ConfigMaps(rancher.SystemNamespace).Delete(ctx, left.backup)
	default:
		return problem.New(problem.InstallAltered, "a part of the chart remains, because Helm has no record of it").
			Advise("Run rancher install, and then rancher uninstall.")
	}
}

func (r *run) removeClusters(ctx context.Context, s *site, names []string) (string, error) {
	if s.activeMarker() != nil {
		return "", problem.New(problem.Unsupported, "an earlier release's install cannot give one cluster back").
			Advise("Run rancher install with no flag first, which takes it over.")
	}
	if s.chart.applied == nil || s.chart.isLost() {
		return "Nothing to change: the chart is not installed.", s.alteration()
	}
	next, err := Wishes{}.apply(s)
	if err != nil {
		return "", err
	}
	for _, name := range names {
		if err := s.removeCluster(next, name); err != nil {
			return "", err
		}
	}
	next.NotePools(s.clusters)
	hasLosses := r.showGoingBack(ctx, s, next)
	for _, line := range changes(s.chart.copyOfValues(), next) {
		r.Show(line)
	}
	if r.DryRun {
		return dryRunOutcome, nil
	}
	if hasLosses {
		if err := r.Confirm(); err != nil {
			return "", err
		}
	}
	// Switching back must work while the webhook is down, which is when it is needed most.
	r.Wait = false
	if _, err := r.applyValues(ctx, s, next); err != nil {
		return "", err
	}
	return fmt.Sprintf("Done: this driver is no longer used for %s. It is still used for %s.", strings.Join(names, ", "), describeChoice(next)), nil
}

// removeCluster takes a cluster out of the values. If Rancher has no such cluster, it drops each mention of it.
func (s *site) removeCluster(v *values.Values, name string) error {
	c, err := rancher.Find(s.clusters, name)
	if err == nil {
		v.Release(c.Ref())
	} else if problem.Is(err, problem.ClusterMissing) && v.Forget(values.Text(name).Ref()) {
		return nil
	}
	return err
}
