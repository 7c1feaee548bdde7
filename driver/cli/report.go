package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/diagnose"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/doctor"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// outcome is a check's status. These values, like the JSON keys, are public.
type outcome string

const (
	passed  outcome = "passed"
	warning outcome = "warning"
	failed  outcome = "failed"
	skipped outcome = "skipped"
)

type checkReport struct {
	Name     string       `json:"name"`
	Status   outcome      `json:"status"`
	Reason   string       `json:"reason,omitempty"`
	Figures  string       `json:"figures,omitempty"`
	Seconds  float64      `json:"seconds,omitempty"`
	Errors   problem.List `json:"errors,omitempty"`
	Warnings problem.List `json:"warnings,omitempty"`
}

// report is what doctor and diagnose print.
type report struct {
	OK       bool                `json:"ok"`
	Checks   []checkReport       `json:"checks"`
	Findings []*diagnose.Finding `json:"findings,omitempty"`
	// Differences are doctor's for one pool, and Pools its report for several.
	Differences []string     `json:"differences,omitempty"`
	Pools       []poolReport `json:"pools,omitempty"`
	// Machine is the one that try has made, and Login how to get into it if it was kept.
	Machine string `json:"machine,omitempty"`
	Login   string `json:"login,omitempty"`

	isOffline, inDetail bool
	// failsOnlyStrictly says that it has no fault but a warning or a skipped check.
	failsOnlyStrictly bool
}

// strictly fails a report unless every check has passed.
func (r report) strictly() report {
	wasOK := r.OK
	hasNotPassed := func(check checkReport) bool { return check.Status != passed }
	r.OK = r.OK && !slices.ContainsFunc(r.Checks, hasNotPassed)
	for _, pool := range r.Pools {
		r.OK = r.OK && !slices.ContainsFunc(pool.Checks, hasNotPassed) &&
			!slices.ContainsFunc(pool.Removals, func(removal *doctor.Removal) bool { return removal.Skipped != "" })
	}
	r.failsOnlyStrictly = wasOK && !r.OK
	return r
}

func newReport(checks []problem.Check, findings []*diagnose.Finding) report {
	r := report{OK: len(findings) == 0, Checks: []checkReport{}, Findings: findings}
	for _, check := range checks {
		line := checkReport{
			Name:     check.Name,
			Status:   passed,
			Reason:   check.Skipped,
			Figures:  check.Figures,
			Seconds:  math.Ceil(check.Took.Seconds()*10) / 10,
			Errors:   check.Errors,
			Warnings: check.Warnings,
		}
		switch {
		case len(check.Errors) > 0:
			line.Status = failed
			r.OK = false
		case check.Skipped != "":
			line.Status = skipped
		case len(check.Warnings) > 0:
			line.Status = warning
		}
		r.Checks = append(r.Checks, line)
	}
	return r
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

var colours = map[outcome]int{failed: 31, passed: 32, warning: 33, differs: 33, skipped: 90}

func (p printer) paint(status outcome, text string) string {
	if !p.coloured {
		return text
	}
	return fmt.Sprintf("\x1b[%dm%s\x1b[0m", colours[status], text)
}

func (p printer) report(r report) {
	for _, finding := range r.Findings {
		fmt.Fprintln(p, p.paint(failed, "Cause:"), finding.Describe())
	}
	isBrief := !r.inDetail && isFleet(r.Pools)
	for _, check := range r.Checks {
		wasShown := check.Status == failed && len(check.Warnings) == 0 && r.explains(check)
		if !isBrief || check.Status != passed {
			p.check(check, !wasShown)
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

func tally(checks []checkReport) string {
	counts := map[outcome]int{}
	for _, check := range checks {
		counts[check.Status]++
	}
	return fmt.Sprintf("%d passed, %d with warnings, %d failed, %d skipped",
		counts[passed], counts[warning], counts[failed], counts[skipped])
}

func (p printer) check(check checkReport, withProblems bool) {
	line := strings.TrimSuffix(check.Name+": "+cmp.Or(check.Reason, check.Figures), ": ")
	if check.Seconds > 0 {
		line += fmt.Sprintf(" (%.1f s)", check.Seconds)
	}
	fmt.Fprintf(p, "%s %s\n", p.paint(check.Status, fmt.Sprintf("%-7s", check.Status)), line)
	if !withProblems {
		return
	}
	for _, fault := range slices.Concat(check.Errors, check.Warnings) {
		fmt.Fprintf(p, "        %v\n", fault)
	}
}

// explains reports whether a check's errors were printed already, as findings.
func (r report) explains(check checkReport) bool {
	isNew := func(fault *problem.Problem) bool {
		isFault := func(f *diagnose.Finding) bool { return f.Problem == fault }
		return !slices.ContainsFunc(r.Findings, func(root *diagnose.Finding) bool {
			return isFault(root) || slices.ContainsFunc(root.Consequences, isFault)
		})
	}
	return !slices.ContainsFunc(check.Errors, isNew)
}
