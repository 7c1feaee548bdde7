package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/diagnose"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/doctor"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// report is what doctor and diagnose print.
type report struct {
	OK       bool                `json:"ok"`
	Checks   []problem.Check     `json:"checks"`
	Findings []*diagnose.Finding `json:"findings,omitempty"`
	// Differences are doctor's for one pool, and Pools its report for several.
	Differences []string       `json:"differences,omitempty"`
	Pools       []*doctor.Exam `json:"pools,omitempty"`
	// Machine is the one that try has made, and Login how to get into it if it was kept.
	Machine string `json:"machine,omitempty"`
	Login   string `json:"login,omitempty"`

	isOffline, inDetail, hidesPassed bool
	// failsOnlyStrictly says that it has no fault but a warning or a skipped check.
	failsOnlyStrictly bool
}

// strictly fails a report unless every check has passed.
func (r report) strictly() report {
	wasOK := r.OK
	r.OK = r.OK && !slices.ContainsFunc(r.Checks, problem.Check.FailsStrictly) &&
		!slices.ContainsFunc(r.Pools, (*doctor.Exam).FailsStrictly)
	r.failsOnlyStrictly = wasOK && !r.OK
	return r
}

func newReport(checks []problem.Check, findings []*diagnose.Finding) report {
	hasNoFault := len(findings)+len(problem.Combine(checks).Errors) == 0
	return report{OK: hasNoFault, Checks: append([]problem.Check{}, checks...), Findings: findings}
}

// show prints the report, and returns errFaultShown if it holds a fault.
func (r report) show(output io.Writer, asJSON bool) error {
	if asJSON {
		if err := writeJSON(output, r); err != nil {
			return err
		}
	} else {
		printer{output, isTerminal(output) && os.Getenv("NO_COLOR") == ""}.report(r)
	}
	if !r.OK {
		return errFaultShown
	}
	return nil
}

func writeJSON(output io.Writer, value any) error {
	encoder := json.NewEncoder(output)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

type printer struct {
	io.Writer
	coloured bool
}

var colours = map[problem.Status]int{
	problem.Failed: 31, problem.Passed: 32, problem.Warning: 33, doctor.Differs: 33, problem.Skipped: 90,
}

func (p printer) paint(status problem.Status, text string) string {
	if !p.coloured {
		return text
	}
	return fmt.Sprintf("\x1b[%dm%s\x1b[0m", colours[status], text)
}

func (p printer) report(r report) {
	for _, finding := range r.Findings {
		fmt.Fprintln(p, p.paint(problem.Failed, "Cause:"), finding.Describe())
	}
	isBrief := !r.inDetail && isFleet(r.Pools)
	for _, check := range r.Checks {
		if !isBrief && !r.hidesPassed || check.Status() != problem.Passed {
			p.check(check, r.Findings...)
		}
	}
	p.differences(r.Differences)
	switch {
	case isBrief:
		p.fleet(r)
	case len(r.Pools) > 0:
		p.pools(r.Pools)
	default:
		fmt.Fprintf(p, "\nChecks: %s.\n", tally(r.Checks))
	}
	if len(r.Pools) > 0 {
		p.totals(r)
	}
	if r.Login != "" {
		fmt.Fprintf(p, "VM %s stays, until you run this command with --clean. To log in: %s\n", r.Machine, r.Login)
	}
	if r.isOffline {
		fmt.Fprintln(p, "This was offline: images, networks, rights and room were not checked.")
	}
	if r.failsOnlyStrictly {
		fmt.Fprintln(p, "With --strict, a warning or a skipped check is a fault.")
	}
}

func tally(checks []problem.Check) string {
	counts := map[problem.Status]int{}
	for _, check := range checks {
		counts[check.Status()]++
	}
	return fmt.Sprintf("%d passed, %d with warnings, %d failed, %d skipped",
		counts[problem.Passed], counts[problem.Warning], counts[problem.Failed], counts[problem.Skipped])
}

// check leaves out the faults that were printed as findings.
func (p printer) check(check problem.Check, findings ...*diagnose.Finding) {
	line := strings.TrimSuffix(check.Name+": "+cmp.Or(check.Skipped, check.Figures), ": ")
	if check.Seconds() > 0 {
		line += fmt.Sprintf(" (%.1f s)", check.Seconds())
	}
	fmt.Fprintf(p, "%s %s\n", p.paint(check.Status(), fmt.Sprintf("%-7s", check.Status())), line)
	for _, fault := range slices.Concat(check.Errors, check.Warnings) {
		if !slices.ContainsFunc(findings, func(f *diagnose.Finding) bool { return f.Tells(fault) }) {
			fmt.Fprintf(p, "        %v\n", fault)
		}
	}
}
