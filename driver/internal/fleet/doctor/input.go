package doctor

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/rancher/wrangler/v3/pkg/name"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/input"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// fileOptions are the options that name files. A pool in Rancher must not make this program
// read the user's local files.
var fileOptions = []string{spec.OptCloudConfig, spec.OptSSHPrivateKeyPath}

func (e *Exam) namesJobsFile(option string) bool {
	return e.doctor.Fleet.IsRanchers && e.Pool.Options[option] != ""
}

func checkConfig(_ context.Context, e *Exam, check problem.Check) []problem.Check {
	pool := e.Pool
	check.Merge(pool.Faults)
	switch {
	case pool.Removed:
		check.Skip("the pool has been removed, and only its machines are left")
	case pool.Options == nil && pool.Config != "" && check.Err() == nil:
		check.Skip("%s is not available", pool.Config)
	case len(pool.Unknown) > 0:
		check.Excuse("these values are unknown until apply, so what depends on them was not checked: %s", strings.Join(pool.Unknown, ", "))
	}
	for _, option := range fileOptions {
		if e.namesJobsFile(option) {
			check.Skip("%s names a file in Rancher's job, which cannot be read from here", option)
		}
	}
	if e.doctor.Fleet.HasValues && !pool.HasCluster() {
		check.Excuse("no known cluster uses this HarvesterConfig, so only the defaults in the chart's values were applied")
	}
	if len(pool.Dropped) > 0 {
		check.Warn(problem.IgnoredOption, "Rancher drops %s, since the pool is older than that field", strings.Join(pool.Dropped, ", ")).
			Advise("Use a #harvester comment, or a new pool. The cluster annotation provisioning.cattle.io/allow-dynamic-schema-drop=true also fixes this, but may replace machines.")
	}
	if isFlags := pool.String() == ""; isFlags && check.Err() == nil {
		return nil
	}
	return only(check)
}

// checkInput runs the checks that a create makes before it contacts Harvester.
func checkInput(_ context.Context, e *Exam, _ problem.Check) (checks []problem.Check) {
	pool, options := e.Pool, maps.Clone(e.Pool.Options)
	for _, option := range fileOptions {
		if e.namesJobsFile(option) {
			options[option], options[spec.OptKeyPairName] = "", ""
		}
	}
	// The example has the format of the pool's machine names, and no real machine has it.
	example := name.SafeConcatName(cmp.Or(pool.Cluster.Name, "doctor"), cmp.Or(pool.Name, "pool"), "check", "00000")
	e.Input, checks = input.Load(cmp.Or(e.doctor.Machine, rancher.VMName(example)), options)
	for i := range checks {
		dropCausedByUnknown(&checks[i], pool.Unknown)
		// For a pool in a cluster, checkProvider checks the network against the cluster's chart values instead.
		checks[i].Warnings = slices.DeleteFunc(checks[i].Warnings, func(p *problem.Problem) bool {
			return p.Code == problem.ManagementNetwork && pool.HasCluster()
		})
	}
	if e.doctor.Fleet.IsRanchers || e.doctor.Fleet.HasValues {
		e.Sources = e.doctor.Fleet.Sources(pool, e.Input.Spec)
	}
	return checks
}
