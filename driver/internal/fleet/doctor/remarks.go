package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ownership"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// Differs is the status of a remark on how the two drivers differ. No check has it.
const Differs problem.Status = "differs"

// Remark is something about a pool that needs a person's attention.
type Remark struct {
	Status problem.Status
	Text   string
}

// Remarks returns the exam's errors, warnings, skipped checks and differences. It omits the checks that passed.
func (e *Exam) Remarks() (remarks []Remark) {
	add := func(status problem.Status, format string, args ...any) {
		remarks = append(remarks, Remark{status, fmt.Sprintf(format, args...)})
	}
	for _, check := range e.Checks {
		for _, fault := range check.Errors {
			add(problem.Failed, "%s: %v", check.Name, fault)
		}
		for _, fault := range check.Warnings {
			add(problem.Warning, "%s: %v", check.Name, fault)
		}
		if check.Skipped != "" && e.OK { // In a failed exam, the error explains why checks were skipped.
			add(problem.Skipped, "%s: %s", check.Name, check.Skipped)
		}
	}
	for _, difference := range e.Differences {
		add(Differs, "%s", difference)
	}
	for _, removal := range e.Removals {
		if loss := e.StockLoss(removal); loss != "" {
			add(problem.Warning, "%s", loss)
		}
		switch {
		case removal.Problem != nil:
			add(problem.Failed, "rm: %v", removal.Problem)
		case removal.Skipped != "":
			add(problem.Skipped, "rm: %s", removal.Skipped)
		case removal.VM != nil && removal.VM.Fate != ownership.Delete:
			add(problem.Warning, "rm %s would keep the VM: %s", removal.Machine, removal.VM.Reason)
		}
	}
	return remarks
}

// StockLoss returns a warning about the volumes that only this driver would keep. It returns "" if there are none, or
// if the cluster is known to run this driver.
func (e *Exam) StockLoss(r *Removal) string {
	var lost []string
	for _, volume := range r.Volumes {
		if volume.StockDeletes {
			lost = append(lost, volume.Name)
		}
	}
	if e.Driver == fleet.ThisDriver || len(lost) == 0 {
		return ""
	}
	runs := "may run"
	if e.Driver == fleet.StockDriver {
		runs = "runs"
	}
	return fmt.Sprintf("the cluster %s the stock driver, whose removal of %s would also delete %s", runs, r.Machine, strings.Join(lost, ", "))
}

// FailsStrictly reports whether the exam fails under --strict.
func (e *Exam) FailsStrictly() bool {
	return !e.OK || slices.ContainsFunc(e.Checks, problem.Check.FailsStrictly) ||
		slices.ContainsFunc(e.Removals, func(removal *Removal) bool { return removal.Skipped != "" })
}

// Losses says what going back to the stock driver would change for the pool, and what could not be checked.
func (e *Exam) Losses() []string {
	losses := slices.Clone(e.Differences)
	add := func(format string, args ...any) { losses = append(losses, fmt.Sprintf(format, args...)) }
	blocksNoCheck := func(p *problem.Problem) bool { return problem.Is(p, problem.SharedByPool, problem.RangeFull) }
	if failed := slices.DeleteFunc(e.Faults(), blocksNoCheck); len(failed) > 0 {
		add("the pool could not be checked in full: %s", failed[0].Seen)
	}
	for _, removal := range e.Removals {
		if removal.Problem != nil {
			add("the volumes of %s could not be checked: %s", removal.Machine, removal.Problem.Seen)
		} else if removal.Skipped != "" {
			add("the volumes of %s were not checked: %s", removal.Machine, removal.Skipped)
		}
		for _, volume := range removal.Volumes {
			if volume.StockDeletes {
				add("removing %s with the stock driver would delete the attached volume %s", removal.Machine, volume.Name)
			}
		}
	}
	return losses
}
