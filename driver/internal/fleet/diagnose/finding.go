package diagnose

import (
	"fmt"
	"strings"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// Finding is a fault, with what shows it and what follows from it.
type Finding struct {
	*problem.Problem
	// Cluster is set when Rancher was asked.
	Cluster string `json:"cluster,omitempty"`
	// Machine is empty for a fault of the whole cluster. Machines is set if several have it, and then Machine is the
	// first.
	Machine      string     `json:"machine,omitempty"`
	Machines     []string   `json:"machines,omitempty"`
	Evidence     []string   `json:"evidence,omitempty"`
	Consequences []*Finding `json:"consequences,omitempty"`

	// stage is its place among the causes, if that is not its code's.
	stage  stage
	weight weight
	// spreads marks a fault on one machine that all of them feel, such as the cloud provider's.
	spreads bool
	// isOwn marks one with a reason of its own, such as a wrong image, which no other component can have caused.
	isOwn bool
	// likeness is equal for faults that are one, on several machines. If empty, it is the text without the machine's
	// name.
	likeness string
	// component is set for a fault of one of the guest cluster's.
	component string

	// These are what arrange has made of it.
	isShown    bool
	mergedInto *Finding
}

// Describe is the finding as people read it. Each consequence has its last line of evidence.
func (f *Finding) Describe() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s.\n", f.Code, f.Seen)
	for _, line := range f.Evidence {
		fmt.Fprintf(&text, "  | %s\n", line)
	}
	fmt.Fprintf(&text, "  Remedy: %s\n", f.Remedy)
	for _, consequence := range f.Consequences {
		fmt.Fprintf(&text, "  Leads to %s: %s.\n", consequence.Code, consequence.Seen)
		if lines := consequence.Evidence; len(lines) > 0 {
			fmt.Fprintf(&text, "    | %s\n", lines[len(lines)-1])
		}
	}
	return text.String()
}

// weight says when a finding counts.
type weight int

const (
	certain weight = iota
	// incidental is what a healthy cluster may have too. It counts only when it explains something certain.
	incidental
	// early is what any machine has on its way in. It counts only when something explains it.
	early
)

func weightIf(condition bool, w weight) weight {
	if condition {
		return w
	}
	return certain
}

// review is a check, with the findings of the rules that it ran.
type review struct {
	problem.Check
	findings  []*Finding
	hasMerged *Finding
}

func (v *review) find(machine string, code problem.Code, format string, args ...any) *Finding {
	return v.add(machine, problem.New(code, format, args...))
}

// add hides credentials, since a message may quote any component.
func (v *review) add(machine string, p *problem.Problem) *Finding {
	own := *p
	own.Seen = quote(p.Seen)
	v.findings = append(v.findings, &Finding{Problem: &own, Machine: machine})
	return v.findings[len(v.findings)-1]
}

const evidenceLines = 8

// showing adds the last lines of text as evidence.
func (f *Finding) showing(text string) *Finding {
	var lines []string
	for line := range strings.Lines(hideKeys(text)) {
		if strings.TrimSpace(line) != "" {
			lines = append(lines, line)
		}
	}
	for _, line := range lines[max(0, len(lines)-evidenceLines):] {
		f.Evidence = append(f.Evidence, quote(line))
	}
	return f
}
