package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/doctor"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ownership"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// isFleet reports whether the pools belong to several clusters.
func isFleet(pools []*doctor.Exam) bool {
	return slices.ContainsFunc(pools, func(pool *doctor.Exam) bool {
		return pool.Cluster != "" && (pool.Cluster != pools[0].Cluster || pool.Workspace != pools[0].Workspace)
	})
}

// fleet prints each remark once with the pools that it applies to, faults last, and then the totals.
func (p printer) fleet(r report) {
	var (
		order                   []doctor.Remark
		poolsOf                 = map[doctor.Remark][]string{}
		checks                  = slices.Clone(r.Checks)
		machines, deleted, kept int
	)
	for _, pool := range r.Pools {
		name := cmp.Or(pool.Resource, pool.Pool.String())
		for _, each := range pool.Remarks() {
			if poolsOf[each] == nil {
				order = append(order, each)
			}
			others := slices.DeleteFunc(poolsOf[each], func(known string) bool { return known == name })
			poolsOf[each] = append(others, name)
		}
		checks = append(checks, pool.Checks...)
		for _, removal := range pool.Removals {
			if removal.VM != nil && removal.VM.Fate == ownership.Delete {
				machines++
			}
			for _, volume := range removal.Volumes {
				if volume.Fate == ownership.Delete {
					deleted++
				} else {
					kept++
				}
			}
		}
	}
	for _, status := range []problem.Status{problem.Skipped, doctor.Differs, problem.Warning, problem.Failed} {
		for _, each := range order {
			if each.Status == status {
				p.line(status, "%s\n        in %s", each.Text, problem.OneLine(problem.Some(poolsOf[each])))
			}
		}
	}
	fmt.Fprintf(p, "\nChecks: %s.\n", tally(checks))
	if r.Pools[0].Driver == "" { // Pools from files have no machines.
		return
	}
	p.drivers(r.Pools)
	fmt.Fprintf(p, "If you ever removed all of these machines, this driver would delete %d VMs and %d volumes, and keep %d volumes. Add --details to list them.\n", machines, deleted, kept)
}

func (p printer) drivers(pools []*doctor.Exam) {
	clustersOf := map[fleet.Driver][]string{}
	for _, pool := range pools {
		clustersOf[pool.Driver] = append(clustersOf[pool.Driver], pool.Pool.Cluster.String())
	}
	for _, driver := range slices.Sorted(maps.Keys(clustersOf)) {
		clusters := slices.Compact(clustersOf[driver])
		fmt.Fprintf(p, "Clusters that run %s: %s.\n", driverNames[driver], problem.Some(clusters))
	}
}
