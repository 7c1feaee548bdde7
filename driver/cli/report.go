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
	// OK is set by show.
	OK       bool                `json:"ok"`
	Checks   []problem.Check     `json:"checks"`
	Findings []*diagnose.Finding `json:"findings,omitempty"`
	// doctor sets Differences for a single pool, and Pools for several.
	Differences []string       `json:"differences,omitempty"`
	Pools       []*doctor.Exam `json:"pools,omitempty"`
	// Machine is the VM that try has created. Login is the command to log in to it, if it was kept.
	Machine string `json:"machine,omitempty"`
	Login   string `json:"login,omitempty"`

	isStrict, isOffline, inDetail, hidesPassed bool
}

func (r report) hasFault() bool { return len(r.Findings)+len(r.faults()) > 0 }

// show prints the report, and returns errFaultShown if it holds a fault.
func (r report) show(output io.Writer, asJSON bool) error {
	failsStrictly := slices.ContainsFunc(r.Checks, problem.Check.FailsStrictly) ||
		slices.ContainsFunc(r.Pools, (*doctor.Exam).FailsStrictly)
	r.OK = !r.hasFault() && (!r.isStrict || !failsStrictly)
	r.Checks = append([]problem.Check{}, r.Checks...) // JSON must have a list, not null.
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

// line prints one line of a checklist, with the status as its first column.
func (p printer) line(status problem.Status, format string, args ...any) {
	fmt.Fprintln(p, p.paint(status, fmt.Sprintf("%-7s", status)), fmt.Sprintf(format, args...))
}

func (p printer) paint(status problem.Status, text string) string {
	if !p.coloured {
		return text
	}
	return fmt.Sprintf("\x1b[%dm%s\x1b[0m", colours[status], text)
}

func (p printer) report(r report) {
	var linked []problem.Code
	for _, finding := range r.Findings {
		fmt.Fprint(p, p.paint(problem.Failed, "Cause:"), " ", finding.Describe())
		printLinks(p, "  ", problem.List{finding.Problem})
		fmt.Fprintln(p)
		linked = append(linked, finding.Code)
	}
	isBrief := !r.inDetail && isFleet(r.Pools)
	showsPassed := !isBrief && !r.hidesPassed
	for _, check := range r.Checks {
		if showsPassed || check.Status() != problem.Passed {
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
	if !r.OK && !r.hasFault() {
		fmt.Fprintln(p, "The command fails only because of --strict, which counts a warning or a check that should have run.")
	}
	printLinks(p, "", r.faults(), linked...)
}

// faults returns the errors of all checks and pools.
func (r report) faults() problem.List {
	faults := problem.Combine(r.Checks).Errors
	for _, pool := range r.Pools {
		faults = append(faults, problem.Combine(pool.Checks).Errors...)
		for _, removal := range pool.Removals {
			if removal.Problem != nil {
				faults = append(faults, removal.Problem)
			}
		}
	}
	return faults
}

// printLinks prints a link to the manual for each of the first five distinct codes that are not linked already.
func printLinks(output io.Writer, indent string, faults problem.List, linked ...problem.Code) {
	const maxLinks = 5
	var codes []problem.Code
	for _, fault := range faults {
		if len(codes) < maxLinks && !slices.Contains(codes, fault.Code) && !slices.Contains(linked, fault.Code) {
			codes = append(codes, fault.Code)
			fmt.Fprintf(output, "%sMore: %s\n", indent, fault.Code.Link())
		}
	}
}

func tally(checks []problem.Check) string {
	counts := map[problem.Status]int{}
	for _, check := range checks {
		counts[check.Status()]++
	}
	return fmt.Sprintf("%d passed, %d warned, %d failed, %d skipped",
		counts[problem.Passed], counts[problem.Warning], counts[problem.Failed], counts[problem.Skipped])
}

// check prints one check, without the faults that were already printed as findings.
func (p printer) check(check problem.Check, findings ...*diagnose.Finding) {
	line := strings.TrimSuffix(check.Name+": "+cmp.Or(check.Skipped, check.Figures), ": ")
	if check.Seconds() > 0 {
		line += fmt.Sprintf(" (%.1f s)", check.Seconds())
	}
	wasPrinted := func(fault *problem.Problem) bool {
		return slices.ContainsFunc(findings, func(f *diagnose.Finding) bool { return f.Tells(fault) })
	}
	if slices.ContainsFunc(check.Errors, wasPrinted) {
		line += " (see the cause above)"
	}
	p.line(check.Status(), "%s", line)
	for _, fault := range slices.DeleteFunc(slices.Concat(check.Errors, check.Warnings), wasPrinted) {
		fmt.Fprintf(p, "        %v\n", fault)
	}
}
