package install

import (
	"context"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/canary"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// maxValueBytes stays clear of Linux's limit for one variable, past which Rancher would not start.
const maxValueBytes = 64 << 10

// Wishes are what the user has asked of the jobs. What they do not mention stays as it is.
type Wishes struct {
	// Clusters join the canary, and All ends it. A first install with neither serves all.
	Clusters []string
	All      bool
	// Variables and Defaults are by name. An empty value clears one.
	Variables, Defaults map[string]string
}

// widen returns the clusters that will use this driver.
func (w Wishes) widen(s *site) (canary.Set, error) {
	var (
		report problem.Report
		named  []string
	)
	for _, name := range w.Clusters {
		c, err := rancher.Find(s.clusters, name)
		switch workspace, future, _ := strings.Cut(name, "/"); {
		case err == nil:
			named = append(named, c.ID())
		case len(validation.IsDNS1123Label(workspace))+len(validation.IsDNS1123Label(future)) == 0:
			named = append(named, name)
		default:
			if missing := problem.From(err); missing.Code == problem.ClusterMissing {
				missing.Remedy += " For one that you are about to create, write " + rancher.DefaultWorkspace + "/NAME."
			}
			report.Add(err)
		}
	}
	present := canary.Read(s.env.value)
	servesAll := s.activeMarker() != nil && len(present.Clusters) == 0
	if w.All || servesAll {
		return canary.Set{}, report.Err()
	}
	present.Clusters = slices.Sorted(slices.Values(union(present.Clusters, named...)))
	return present, report.Err()
}

// variables returns the job's variables that are to be set or cleared.
func (w Wishes) variables(s *site, served canary.Set) (map[string]string, error) {
	var report problem.Report
	wanted := map[string]string{
		canary.ClustersVariable: strings.Join(served.Clusters, ","),
		canary.PoolsVariable:    strings.Join(served.OldPools, ","),
	}
	maps.Copy(wanted, w.Variables)
	if len(w.Defaults) > 0 {
		var err error
		wanted[defaultsVariable], err = spec.ChangeSiteDefaults(s.env.value(defaultsVariable), w.Defaults)
		report.Add(err)
	}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if size := len(wanted[name]); size > maxValueBytes {
			report.Fail(problem.InvalidOption, "%s would hold %d KiB, and the limit is %d",
				name, size>>10, maxValueBytes>>10).
				Advise("Pass only your own CAs, not the system's bundle.")
		}
	}
	return wanted, report.Err()
}

// addOldPools finds the pools with a machine from before Rancher 2.11. Its saved
// state names no cluster, so its remove job can be placed only by the machine's name.
func (r *run) addOldPools(ctx context.Context, served canary.Set) (canary.Set, error) {
	if len(served.Clusters) == 0 {
		return served, nil
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	machines, err := r.server.Machines(ctx)
	if err != nil {
		return served, err
	}
	byState := map[spec.Ref]*rancher.Machine{}
	workspaces := []string(nil)
	for _, machine := range machines {
		if machine.OnHarvester() && served.Has(machine.ClusterID()) {
			byState[rancher.StateSecret(machine.Namespace, machine.Spec.Infrastructure.Name)] = machine
			workspaces = union(workspaces, machine.Namespace)
		}
	}
	for _, workspace := range workspaces {
		err := r.server.EachState(ctx, workspace, func(secret *corev1.Secret) {
			machine := byState[spec.Ref{Namespace: workspace, Name: secret.Name}]
			if machine == nil {
				return
			}
			// No driver can remove a machine whose state is unreadable.
			if saved, err := rancher.ReadState(secret); err == nil && saved.Driver != nil && saved.ClusterName() == "" {
				served.OldPools = union(served.OldPools, canary.PoolOf(workspace, machine.Spec.Infrastructure.Name))
			}
		})
		if err != nil {
			return served, err
		}
	}
	slices.Sort(served.OldPools)
	return served, nil
}
