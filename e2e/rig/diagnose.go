package rig

import (
	"encoding/json"
	"fmt"
	"regexp"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type Finding struct {
	Code, Seen, Remedy string
	Evidence           []string
	Consequences       []Finding
}

// Diagnosis is the JSON of doctor and diagnose.
type Diagnosis struct {
	OK     bool
	Checks []struct {
		Name, Status, Reason string
		Errors               []Finding
	}
	Findings []Finding
	Text     string
}

func (d Diagnosis) Statuses() map[string]string {
	statuses := map[string]string{}
	for _, check := range d.Checks {
		statuses[check.Name] = check.Status
	}
	return statuses
}

// progressLine is what try writes to standard error.
var progressLine = regexp.MustCompile(`(?m)^\[ *[\d.]+s\] .*\n`)

func (f *Fixture) Report(args ...string) (d Diagnosis) {
	f.T.Helper()
	result := f.Tool(f.Ctx, append(args, "--output=json")...)
	d.Text = f.says(result, nil)
	d.Text = progressLine.ReplaceAllString(d.Text, "")
	require.NoError(f.T, json.Unmarshal([]byte(d.Text), &d), d.Text)
	require.Equal(f.T, map[bool]int{true: 0, false: 1}[d.OK], result.ExitCode)
	return d
}

func (f *Fixture) Diagnose(args ...string) Diagnosis {
	f.T.Helper()
	return f.Report(append([]string{"diagnose"}, args...)...)
}

// FirstCause expects one root cause, with texts in it or in its consequences.
func (f *Fixture) FirstCause(d Diagnosis, code string, texts ...string) {
	f.T.Helper()
	if assert.Len(f.T, d.Findings, 1, d.Text) {
		assert.Equal(f.T, code, d.Findings[0].Code, d.Text)
		assert.NotEmpty(f.T, d.Findings[0].Remedy)
		for _, text := range texts {
			assert.Contains(f.T, fmt.Sprint(d.Findings[0]), text)
		}
	}
}
