package install

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/values"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/doctor"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/input"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// The minor versions of Rancher 2 against whose source this package was checked.
const (
	oldestMinor = 11
	newestMinor = 15
)

// checkRancher checks that Rancher's version is supported, and that its Harvester node driver is active.
func (s *site) checkRancher() (report problem.Report) {
	var major, minor int
	version := s.settings[rancher.VersionSetting].Effective()
	switch _, err := fmt.Sscanf(version, "v%d.%d", &major, &minor); {
	case err == nil && major == 2 && minor < oldestMinor:
		report.Fail(problem.Unsupported, "Rancher %s does not tell the driver the name of a machine's cluster", version).
			Advise("Upgrade Rancher to 2.%d or later.", oldestMinor)
	case err != nil || major != 2 || minor > newestMinor:
		report.Warn(problem.Unsupported, "this release knows Rancher 2.%d to 2.%d, not %q",
			oldestMinor, newestMinor, version).
			Advise("Try it on one cluster first, with --cluster.")
	}
	if s.schema == nil {
		report.Warn(problem.Unsupported, "Rancher's Harvester node driver is not active").
			Advise("Activate it in Cluster Management, under Drivers.")
	}
	return report
}

// checkValues finds values that would fail every pool, and overrides for pools that do not exist.
func (s *site) checkValues(v *values.Values) (report problem.Report) {
	defaults := spec.Fields{}
	if s.schema != nil {
		for name, field := range s.schema.Spec.Fields {
			defaults[name] = field.Default.Text
		}
	}
	if unknown := defaults.Unknown(); len(unknown) > 0 {
		report.Fail(problem.Unsupported, "Rancher gives every pool the fields %s, which this driver lacks",
			strings.Join(unknown, ", ")).
			Advise("Use a later release of this driver.")
	}
	_, checks := input.Load("example", spec.Values{
		spec.OptSiteDefaults: v.Defaults.String(),
		spec.OptImageName:    "image", spec.OptDiskSize: "40", spec.OptNetworkName: "network",
	})
	report.Errors.Add(problem.Combine(checks).Errors...)
	for _, name := range slices.Sorted(maps.Keys(v.Overrides)) {
		c := s.cluster(name.Ref())
		if c == nil {
			continue
		}
		var pools []string
		for _, pool := range c.Pools {
			pools = append(pools, pool.Name)
		}
		for _, unknown := range without(slices.Sorted(maps.Keys(v.Overrides[name].Pools)), pools...) {
			report.Warn(problem.IgnoredOption, "the values have options for pool %s, which cluster %s lacks", unknown, c).
				Suggest(unknown, pools)
		}
	}
	return report
}

// checkPools runs doctor's checks for the chosen clusters. A fault is an error if this driver or the values cause it.
// Any other fault is a warning, since the pool may have it with its present driver too.
func (s *site) checkPools(ctx context.Context, v *values.Values, has doctor.Need) (report problem.Report) {
	chosen := s.chosenBy(v)
	offline, unset := &doctor.Doctor{Fleet: s.fleetWith(v, chosen)}, s.fleetWith(&values.Values{}, chosen)
	d := &doctor.Doctor{Fleet: s.fleetWith(v, chosen), Has: has}
	d.Fleet.IsOffline = s.server.Client == nil
	for i, exam := range d.ExaminePools(ctx) {
		faultsIn := func(f *fleet.Fleet) problem.List { return offline.Examine(ctx, fleet.Pools(f.All)[i]).Faults() }
		where := fmt.Sprintf("pool %s of cluster %s", exam.Name, exam.Pool.Cluster)
		for _, fault := range exam.Faults() {
			isSame := func(other *problem.Problem) bool { return other.Seen == fault.Seen }
			isLacking := fault.Code == problem.Unsupported && len(exam.Pool.Fields.Unknown()) > 0
			isCausedByValues := fault.Code != problem.RangeFull &&
				slices.ContainsFunc(faultsIn(offline.Fleet), isSame) && !slices.ContainsFunc(faultsIn(unset), isSame)
			switch {
			case isLacking:
				report.Fail(fault.Code, "%s%s", where, strings.TrimPrefix(fault.Seen, "the pool")).
					Advise("Use a later release, or switch back to the stock driver: rancher uninstall --cluster %s", exam.Pool.Cluster)
			case isCausedByValues, fault.Code == problem.RangeOverlap:
				report.Fail(fault.Code, "with these values, in %s: %s", where, fault.Seen).Advise("%s", fault.Remedy)
			default:
				report.Warn(fault.Code, "%s has a fault that does not block the install: %s", where, fault.Seen).
					Advise("Run doctor --cluster %s.", exam.Pool.Cluster)
			}
		}
		report.Warnings.Add(slices.DeleteFunc(problem.Combine(exam.Checks).Warnings,
			func(p *problem.Problem) bool { return p.Code != problem.RangeOverlap })...)
	}
	report.Merge(problem.AsWarnings(d.ExamineClusters(ctx)))
	return report
}

// checkNames finds the clusters that the values name and Rancher lacks.
func (s *site) checkNames(v *values.Values) (report problem.Report) {
	var known []string
	for _, c := range s.clusters {
		known = append(known, c.String())
	}
	for _, name := range slices.Concat(v.Clusters, v.ExceptClusters, slices.Sorted(maps.Keys(v.Overrides))) {
		if s.cluster(name.Ref()) == nil {
			missing := problem.New(problem.ClusterMissing,
				"the install names cluster %s, and Rancher has no such cluster with a Harvester pool", name.Ref()).
				Advise("Correct the name, or drop it: rancher uninstall --cluster %s", name.Ref())
			report.Add(missing.Suggest(string(name), known))
		}
	}
	return report
}

// nodeArchitectures returns the architectures of the nodes that can run a job. Jobs tolerate no taint.
func nodeArchitectures(nodes []*corev1.Node) []string {
	repels := func(taint corev1.Taint) bool {
		isTemporary := strings.HasPrefix(taint.Key, "node.kubernetes.io/")
		return taint.Effect != corev1.TaintEffectPreferNoSchedule && !isTemporary
	}
	found := map[string]bool{}
	for _, node := range nodes {
		if node.Labels[corev1.LabelOSStable] == "linux" && !slices.ContainsFunc(node.Spec.Taints, repels) {
			found[node.Labels[corev1.LabelArchStable]] = true
		}
	}
	return slices.Sorted(maps.Keys(found))
}
