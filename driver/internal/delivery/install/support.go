package install

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/canary"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// The minor versions of Rancher 2 against whose source this package was checked.
const (
	oldestMinor = 11
	newestMinor = 15
)

// checkSupport says what about a Rancher rules the install out, for the clusters that it would serve.
func (s *site) checkSupport(served canary.Set) (report problem.Report) {
	var major, minor int
	version := s.settings[rancher.VersionSetting].Effective()
	switch _, err := fmt.Sscanf(version, "v%d.%d", &major, &minor); {
	case err == nil && major == 2 && minor < oldestMinor:
		report.Fail(problem.Unsupported, "Rancher %s does not tell a job the name of its cluster", version).
			Advise("Upgrade Rancher to 2.%d or later.", oldestMinor)
	case err != nil || major != 2 || minor > newestMinor:
		report.Warn(problem.Unsupported, "this release knows Rancher 2.%d to 2.%d, not %q",
			oldestMinor, newestMinor, version).
			Advise("Try it on one cluster first, with --cluster.")
	}
	if s.deployment.Spec.Paused || s.deployment.Spec.Replicas == 0 {
		report.Fail(problem.Unsupported, "Deployment %s is paused or has no replicas, so it would not roll out",
			s.deployment).
			Advise("Resume it, or scale it up.")
	}
	if s.schema == nil {
		report.Warn(problem.Unsupported, "Rancher's Harvester node driver is not active").
			Advise("Activate it in Cluster Management, under Drivers.")
	} else if unknown := s.defaultFields().Unknown(); len(unknown) > 0 {
		report.Fail(problem.Unsupported, "Rancher gives every pool the fields %s, which this driver lacks",
			strings.Join(unknown, ", ")).
			Advise("Use a later release of this driver.")
	}
	for _, c := range s.clusters {
		for _, pool := range c.Pools {
			if unknown := pool.Fields.Unknown(); len(unknown) > 0 && served.Has(c.ID()) {
				report.Fail(problem.Unsupported, "pool %s of cluster %s sets %s, which this driver lacks",
					pool.Name, c, strings.Join(unknown, ", ")).
					Advise("Use a later release of this driver, or name only other clusters with --cluster.")
			}
		}
	}
	return report
}

func (s *site) defaultFields() spec.Fields {
	fields := spec.Fields{}
	for name, field := range s.schema.Spec.Fields {
		fields[name] = field.Default.Text
	}
	return fields
}

// checkIdle refuses a change of the job image while Rancher still holds a job, of any
// node driver. Rancher would run that job again, and replace a machine that is about to join.
func checkIdle(machines []*rancher.Machine) error {
	var busy []string
	for _, machine := range machines {
		if machine.Busy() {
			busy = append(busy, machine.Name)
		}
	}
	if len(busy) == 0 {
		return nil
	}
	slices.Sort(busy)
	return problem.New(problem.MachinesBusy,
		"a new job image makes Rancher replace machines that have not joined, and restart removals: %s",
		strings.Join(busy, ", "))
}

// nodeArchitectures are those of the nodes that may run a job, which tolerates no taint.
func nodeArchitectures(nodes []*corev1.Node) []string {
	repels := func(taint corev1.Taint) bool {
		isPassing := strings.HasPrefix(taint.Key, "node.kubernetes.io/")
		return taint.Effect != corev1.TaintEffectPreferNoSchedule && !isPassing
	}
	found := map[string]bool{}
	for _, node := range nodes {
		if node.Labels[corev1.LabelOSStable] == "linux" && !slices.ContainsFunc(node.Spec.Taints, repels) {
			found[node.Labels[corev1.LabelArchStable]] = true
		}
	}
	return slices.Sorted(maps.Keys(found))
}
