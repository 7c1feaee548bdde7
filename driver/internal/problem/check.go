package problem

import (
	"fmt"
	"time"
)

// Check is the outcome of looking at one thing.
type Check struct {
	Report
	Name string
	// Skipped says why the check, or part of it, could not run. Such a check has not passed.
	Skipped string
	// Figures are the numbers behind the outcome.
	Figures string
	// Took is set for a stage of some work.
	Took time.Duration
}

// Skip records that the check could not run.
func (c *Check) Skip(format string, args ...any) { c.Skipped = OneLine(fmt.Sprintf(format, args...)) }

// Combine gathers what the checks found.
func Combine(checks []Check) Report {
	var all Report
	for _, check := range checks {
		all.Merge(check.Report)
	}
	return all
}
