package problem

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"time"
)

// Check is the outcome of looking at one thing.
type Check struct {
	Report
	Name string
	// Skipped says why the check, or part of it, could not run. Such a check has not passed.
	Skipped string
	// isExcused says that the check was skipped because it needs information that the caller cannot have.
	isExcused bool
	// Figures are the numbers behind the outcome.
	Figures string
	// Took is the duration of a check that is a stage of try.
	Took time.Duration
}

// CheckOf returns a check that has failed with err, or has passed if err is nil.
func CheckOf(name string, err error) Check {
	check := Check{Name: name}
	check.Add(err)
	return check
}

// Skip records that the check could not run.
func (c *Check) Skip(format string, args ...any) {
	c.Skipped, c.isExcused = OneLine(fmt.Sprintf(format, args...)), false
}

// Excuse is Skip for a check whose input cannot be known yet, such as a value that is unknown until apply.
// Unlike Skip, it does not fail --strict.
func (c *Check) Excuse(format string, args ...any) {
	if c.Skipped == "" {
		c.Skipped, c.isExcused = OneLine(fmt.Sprintf(format, args...)), true
	}
}

// Status is the overall result of a check. These values, like the JSON keys, are public.
type Status string

// The statuses.
const (
	Passed  Status = "passed"
	Warning Status = "warning"
	Failed  Status = "failed"
	Skipped Status = "skipped"
)

// Status returns the most severe status that applies.
func (c Check) Status() Status {
	switch {
	case len(c.Errors) > 0:
		return Failed
	case c.Skipped != "":
		return Skipped
	case len(c.Warnings) > 0:
		return Warning
	default:
		return Passed
	}
}

// FailsStrictly reports whether the check fails under --strict.
func (c Check) FailsStrictly() bool {
	return len(c.Errors)+len(c.Warnings) > 0 || c.Skipped != "" && !c.isExcused
}

// Seconds is Took, rounded up to a tenth.
func (c Check) Seconds() float64 { return math.Ceil(c.Took.Seconds()*10) / 10 }

// MarshalJSON writes the check as the commands print it.
func (c Check) MarshalJSON() ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(struct {
		Name     string  `json:"name"`
		Status   Status  `json:"status"`
		Reason   string  `json:"reason,omitempty"`
		Figures  string  `json:"figures,omitempty"`
		Seconds  float64 `json:"seconds,omitempty"`
		Errors   List    `json:"errors,omitempty"`
		Warnings List    `json:"warnings,omitempty"`
	}{c.Name, c.Status(), c.Skipped, c.Figures, c.Seconds(), c.Errors, c.Warnings})
	return text.Bytes(), err
}

// Combine gathers what the checks found.
func Combine(checks []Check) Report {
	var all Report
	for _, check := range checks {
		all.Merge(check.Report)
	}
	return all
}

// AsWarnings returns the checks' errors as warnings, each prefixed with its check's name.
func AsWarnings(checks []Check) (report Report) {
	for _, check := range checks {
		for _, fault := range check.Errors {
			report.Warn(fault.Code, "%s: %s", check.Name, fault.Seen).Advise("%s", fault.Remedy)
		}
	}
	return report
}
