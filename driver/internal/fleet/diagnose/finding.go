package diagnose

import (
	"regexp"
	"slices"
	"strings"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// Finding is a fault, with what shows it and what follows from it.
type Finding struct {
	*problem.Problem
	// Cluster is set when Rancher was asked.
	Cluster string `json:"cluster,omitempty"`
	// Machine is empty for a fault of the whole cluster.
	Machine      string     `json:"machine,omitempty"`
	Evidence     []string   `json:"evidence,omitempty"`
	Consequences []*Finding `json:"consequences,omitempty"`

	// incidental marks what a healthy machine may have too. It counts only when it explains something.
	incidental bool
	// fromJob marks why a job failed, which explains all else about its machine.
	fromJob bool
}

// review is a check, with the findings of the rules that it ran.
type review struct {
	problem.Check
	findings []*Finding
}

func newReview(name string) *review { return &review{Check: problem.Check{Name: name}} }

func (v *review) find(machine string, code problem.Code, format string, args ...any) *Finding {
	return v.add(machine, problem.New(code, format, args...))
}

func (v *review) add(machine string, p *problem.Problem) *Finding {
	v.findings = append(v.findings, &Finding{Problem: p, Machine: machine})
	return v.findings[len(v.findings)-1]
}

const evidenceLines = 8

// credentials are the shapes in which logs leak them.
var credentials = regexp.MustCompile(`(?i)` + strings.Join([]string{
	`((?:token|passw(?:or)?d|secret|bearer|basic)["']?(?:\s*[=:]\s*|\s+)["']?)[^\s"']{6,}`, // token: VALUE
	`(://)[^/:\s]+:[^/@\s]+@`, // A URL's user and password.
	`K10[0-9a-f]{16,}\S*`,     // RKE2's and K3s's join token.
}, "|"))

func hideCredentials(text string) string { return credentials.ReplaceAllString(text, "$1$2[hidden]") }

// showing adds the last lines of text as evidence.
func (f *Finding) showing(text string) *Finding {
	lines := strings.FieldsFunc(hideCredentials(text), func(c rune) bool { return c == '\n' })
	for _, line := range lines[max(0, len(lines)-evidenceLines):] {
		f.Evidence = append(f.Evidence, problem.OneLine(line))
	}
	return f
}

// causes runs from root to symptom. Each entry lists what it leads to directly, all of which come later.
var causes = []struct {
	code    problem.Code
	leadsTo []problem.Code
}{
	{problem.NoDefaultRoute,
		[]problem.Code{problem.RancherUnresolved, problem.RancherUnreachable, problem.ServiceNetworkUnreachable}},
	{problem.ControlPlaneTooSmall, []problem.Code{problem.OutOfMemory}},
	{problem.OutOfMemory, []problem.Code{problem.ServiceFailed, problem.ServiceNetworkUnreachable}},
	{problem.ClockSkew, []problem.Code{problem.RancherUnverified}},
	{problem.StrictWithoutCA,
		[]problem.Code{problem.CloudInitFailed, problem.InstallScriptFailed, problem.ServiceFailed}},
	{problem.RancherUnresolved,
		[]problem.Code{problem.CloudInitFailed, problem.InstallScriptFailed, problem.ServiceFailed}},
	{problem.RancherUnreachable,
		[]problem.Code{problem.CloudInitFailed, problem.InstallScriptFailed, problem.ServiceFailed}},
	{problem.RancherUnverified,
		[]problem.Code{problem.CloudInitFailed, problem.InstallScriptFailed, problem.ServiceFailed}},
	{problem.CloudInitFailed, []problem.Code{problem.InstallScriptNotRun}},
	{problem.InstallScriptFailed, []problem.Code{problem.InstallScriptNotRun}},
	{problem.InstallScriptNotRun, []problem.Code{problem.NodeMissing}},
	{problem.PackageMissing, []problem.Code{problem.GuestAgentMissing, problem.ServiceFailed}},
	{problem.GuestAgentMissing, []problem.Code{problem.NodeUninitialized, problem.NodeMissing}},
	{problem.NoAddress, []problem.Code{problem.NodeMissing}},
	{problem.ServiceFailed, []problem.Code{problem.NodeMissing, problem.NodeNotReady}},
	{problem.ServiceNetworkUnreachable, []problem.Code{problem.CNIDeadlock}},
	{problem.CNIDeadlock,
		[]problem.Code{problem.CloudProviderUnschedulable, problem.CloudProviderCutOff, problem.NodeNotReady}},
	{problem.CloudProviderAbsent, []problem.Code{problem.NodeUninitialized}},
	// A provider that works can find a VM whose node has another name, as under Rancher's hostname limit.
	{problem.CloudProviderUnschedulable, []problem.Code{problem.NodeNameMismatch}},
	{problem.CloudProviderCutOff, []problem.Code{problem.CloudProviderCrashing}},
	{problem.CloudProviderCrashing, []problem.Code{problem.NodeNameMismatch}},
	{problem.ManagementNetwork, []problem.Code{problem.NodeUninitialized}},
	{problem.NodeNameMismatch, []problem.Code{problem.NodeUninitialized}},
	{problem.KubeletNotExternal, []problem.Code{problem.NotJoined}},
	{problem.WrongProviderID, []problem.Code{problem.NotJoined}},
	{problem.NodeUninitialized, []problem.Code{problem.NoInternalAddress, problem.NodeNotReady}},
	{problem.NoInternalAddress, nil},
	{problem.NodeAddressMismatch, []problem.Code{problem.NodeNotReady}},
	{problem.NodeNotReady, []problem.Code{problem.NotJoined}},
	{problem.NodeMissing, []problem.Code{problem.NotJoined}},
	{problem.NotJoined, nil},
}

// The ranks of findings that are not in the list of causes.
const (
	// failedJob comes first: Rancher's job has said why it failed.
	failedJob = -2
	// beforeAllCauses is for a VM that does not run, which explains every listed cause on its machine.
	beforeAllCauses = -1
)

// rank is a code's place in the list of causes.
func rank(code problem.Code) int {
	for i, cause := range causes {
		if cause.code == code {
			return i
		}
	}
	return beforeAllCauses
}

func leadsTo(cause, effect problem.Code) bool {
	if rank(cause) == beforeAllCauses {
		return rank(effect) != beforeAllCauses
	}
	return slices.ContainsFunc(causes[rank(cause)].leadsTo, func(next problem.Code) bool {
		return next == effect || leadsTo(next, effect)
	})
}

func (f *Finding) explains(other *Finding) bool {
	if f.fromJob || other.fromJob {
		return f.fromJob && f.Machine == other.Machine
	}
	if !leadsTo(f.Code, other.Code) {
		return false
	}
	switch {
	case f.Machine == other.Machine, f.Machine == "":
		return true
	case other.Machine == "":
		// A fault inside one guest can break the whole cluster. A stopped VM does not count as such a cause.
		return rank(f.Code) != beforeAllCauses
	default:
		return false
	}
}

func (f *Finding) order() int {
	if f.fromJob {
		return failedJob
	}
	return rank(f.Code)
}

// arrange puts each finding under the first root that explains it, and tells which were kept.
func arrange(all []*Finding) (roots []*Finding, kept map[*Finding]bool) {
	kept = map[*Finding]bool{}
	rootsFirst := func(a, b *Finding) int {
		return a.order() - b.order()
	}
	for _, f := range slices.SortedStableFunc(slices.Values(all), rootsFirst) {
		isExplainedByIt := func(other *Finding) bool {
			return !other.incidental && f.explains(other)
		}
		if f.incidental && !slices.ContainsFunc(all, isExplainedByIt) {
			continue
		}
		kept[f] = true
		if i := slices.IndexFunc(roots, func(root *Finding) bool { return root.explains(f) }); i >= 0 {
			roots[i].Consequences = append(roots[i].Consequences, f)
		} else {
			roots = append(roots, f)
		}
	}
	return roots, kept
}
