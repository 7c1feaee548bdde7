package cli

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/doctor"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ownership"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// pools prints each pool, without the checks that passed and have no figures.
func (p printer) pools(pools []*doctor.Exam) {
	for _, pool := range pools {
		status := problem.Passed
		if !pool.OK {
			status = problem.Failed
		}
		title := "Pool " + pool.Name
		if pool.Cluster != "" {
			title = fmt.Sprintf("Cluster %s, pool %s", pool.Pool.Cluster, pool.Name)
		}
		if pool.Cluster != "" && pool.Resource != "" {
			title += ", from " + pool.Resource
		}
		fmt.Fprintf(p, "\n%s: %s (%s)\n", problem.OneLine(title), p.paint(status, string(status)), tally(pool.Checks))
		for _, check := range pool.Checks {
			if check.Status() != problem.Passed || check.Figures != "" {
				p.check(check)
			}
		}
		if pool.Driver != "" {
			fmt.Fprintf(p, "driver  the cluster runs %s\n", driverNames[pool.Driver])
		}
		printSources(p, pool.Sources)
		p.differences(pool.Differences)
		for _, removal := range pool.Removals {
			p.removal(removal)
			if loss := pool.StockLoss(removal); loss != "" {
				p.line(problem.Warning, "%s", loss)
			}
		}
	}
}

// totals comes last, because the reader may see only the end of the output.
func (p printer) totals(r report) {
	failures := 0
	for _, pool := range r.Pools {
		if pool.Replacement != "" {
			fmt.Fprintf(p, "\nApplying the plan will replace the machines of %s: %s.",
				problem.OneLine(pool.Pool.String()), pool.Replacement)
		}
		if !pool.OK {
			failures++
		}
	}
	fmt.Fprintf(p, "\nPools: %d passed, %d failed.\n", len(r.Pools)-failures, failures)
	for _, check := range r.Checks {
		if check.Status() == problem.Failed {
			fmt.Fprintf(p, "Failed above: %s.\n", check.Name)
		}
	}
}

func printSources(output io.Writer, sources map[string]string) {
	for _, option := range slices.Sorted(maps.Keys(sources)) {
		fmt.Fprintf(output, "option  %s is from %s\n", option, sources[option])
	}
}

func (p printer) differences(differences []string) {
	for _, difference := range differences {
		p.line(doctor.Differs, "%s", difference)
	}
}

func (p printer) removal(r *doctor.Removal) {
	switch {
	case r.Problem != nil:
		p.line(problem.Failed, "removing %s\n        %v", r.Machine, r.Problem)
		return
	case r.Skipped != "":
		p.line(problem.Skipped, "removing %s: %s", r.Machine, r.Skipped)
		return
	}
	var deleted, kept []string
	if r.VM != nil && r.VM.Fate == ownership.Delete {
		deleted = append(deleted, "the VM")
	} else if r.VM != nil {
		kept = append(kept, "the VM: "+r.VM.Reason)
	}
	for _, volume := range r.Volumes {
		if volume.Fate == ownership.Delete {
			deleted = append(deleted, "volume "+volume.Name)
		} else {
			kept = append(kept, volume.Name+": "+volume.Reason)
		}
	}
	p.line(problem.Passed, "removing %s with this driver would delete %s",
		r.Machine, cmp.Or(strings.Join(deleted, ", "), "no VM or volume"))
	for _, line := range kept {
		fmt.Fprintf(p, "        and keep %s\n", line)
	}
}

var driverNames = map[fleet.Driver]string{
	fleet.ThisDriver:    "this driver",
	fleet.StockDriver:   "the stock driver",
	fleet.UnknownDriver: "an unknown driver",
}
