package install

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Uninstall puts back what Install changed, once confirm has agreed.
// It returns a sentence that says how things now stand.
func Uninstall(ctx context.Context, server rancher.Server, options Options, confirm func() error) (string, error) {
	r := &run{Options: options, server: server}
	s, err := r.read(ctx)
	if err != nil {
		return "", err
	}
	if s.env.marker() != nil && !s.owns(markerVariable) {
		return "", problem.New(problem.VariableTaken, "this driver was installed through Helm values").
			Advise("Remove the entries that rancher install printed from extraEnv, and run helm upgrade.")
	}
	if s.record == nil && s.whitelist().record() == nil {
		return "Nothing to change: rancher install has left nothing in this Rancher.", nil
	}

	next := s.uninstalled()
	r.showChanges(s, next, nil)
	for _, line := range s.losses() {
		r.Show(line)
	}
	changed := s.differences(next)
	if slices.Contains(changed, imageVariable) {
		if err := r.requireIdle(ctx); err != nil {
			return "", err
		}
	}
	if r.DryRun {
		return "This was a dry run: nothing was changed.", nil
	}
	d := s.deployment
	if len(changed) > 0 {
		if err := confirm(); err != nil {
			return "", err
		}
	}
	if s.record != nil {
		if d, err = r.write(ctx, d, next); err != nil {
			return "", err
		}
	}
	if !r.Wait && d.awaited() != "" {
		// An old pod that no longer passed on the list of clusters would give this driver to them all.
		return "Rancher is restarting. Once it has, run rancher uninstall again to restore the whitelist.", nil
	}
	if d, err = r.awaitRollout(ctx, d, s.deployment.gaveUpAt()); err != nil {
		return "", err
	}
	r.removeProbes(ctx)
	return "Rancher is as it was before rancher install" + s.keptVariables() + ".", r.settle(ctx, d, nil)
}

// losses say what new machines will go without. Those that exist stay as they are.
func (s *site) losses() (lines []string) {
	if s.activeMarker() == nil {
		return nil
	}
	for _, c := range s.clusters {
		for _, pool := range c.Pools {
			if options := spec.CommentedOptions(pool.Fields.Values()); len(options) > 0 && s.served().Has(c.ID()) {
				lines = append(lines, fmt.Sprintf("Cluster %s, pool %s: the stock driver will ignore #harvester %s",
					c, pool.Name, strings.Join(options, ", ")))
			}
		}
	}
	if defaults := s.env.value(defaultsVariable); defaults != "" {
		lines = append(lines, "Every pool: the stock driver will ignore the site defaults "+problem.OneLine(defaults))
	}
	return lines
}

func (s *site) keptVariables() string {
	edited := slices.DeleteFunc(slices.Sorted(maps.Keys(s.clone().record.Set)), func(name string) bool {
		return s.owns(name) || s.env.find(name) == nil
	})
	if len(edited) == 0 {
		return ""
	}
	return ", but for " + strings.Join(edited, " and ") + ", which someone has changed since"
}
