package diagnose

import (
	"fmt"
	"slices"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// Diagnosis is what was and was not looked at in one cluster, and the root causes with their consequences.
type Diagnosis struct {
	// Cluster is empty unless Rancher has it.
	Cluster  string
	Checks   []problem.Check
	Findings []*Finding
	// Gaps are the reads that have failed. They are set only with Rancher.
	Gaps problem.List
}

// Join lists all checks and findings. With several clusters, each check begins with its cluster's name.
func Join(diagnoses []Diagnosis) (checks []problem.Check, findings []*Finding) {
	for _, d := range diagnoses {
		for _, check := range d.Checks {
			if len(diagnoses) > 1 {
				check.Name = d.Cluster + ": " + check.Name
			}
			checks = append(checks, check)
		}
		findings = append(findings, d.Findings...)
	}
	return checks, findings
}

// Summarize is Join for people: a cause or an outcome that several clusters share appears once.
func Summarize(diagnoses []Diagnosis) (checks []problem.Check, findings []*Finding) {
	if checks, findings = Join(diagnoses); len(diagnoses) <= 1 {
		return checks, findings
	}
	// A remedy that names an object holds for one cluster only.
	findings = mergeAlike(findings, func(f *Finding) string { return f.likeness() + f.Remedy })
	slices.SortStableFunc(findings, func(a, b *Finding) int { return len(b.clusters()) - len(a.clusters()) })

	checks = nil
	var clusters [][]string
	for _, d := range diagnoses {
		for _, check := range d.Checks {
			i := slices.IndexFunc(checks, func(other problem.Check) bool {
				return other.Name == check.Name && other.Status() == check.Status() && other.Skipped == check.Skipped
			})
			if i < 0 {
				i, clusters = len(checks), append(clusters, nil)
				checks = append(checks, problem.Check{Name: check.Name, Skipped: check.Skipped})
			}
			checks[i].Errors.Add(check.Errors...)
			checks[i].Warnings.Add(check.Warnings...)
			clusters[i] = append(clusters[i], d.Cluster)
		}
	}
	for i := range checks {
		checks[i].Name = fmt.Sprintf("%s: %s", problem.Some(clusters[i]), checks[i].Name)
	}
	return checks, findings
}
