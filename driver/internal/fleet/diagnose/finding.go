package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// Finding is a fault, with what shows it and what follows from it.
type Finding struct {
	*problem.Problem
	// KnownCause names the row of the table that has matched, and Meaning is what that row says.
	KnownCause string `json:"knownCause,omitempty"`
	Meaning    string `json:"meaning,omitempty"`
	// Cluster is set when Rancher was asked.
	Cluster string `json:"cluster,omitempty"`
	// Machine is empty for a fault of the whole cluster.
	// If several machines have the fault, Machines lists them, and Machine is the first.
	Machine      string     `json:"machine,omitempty"`
	Machines     []string   `json:"machines,omitempty"`
	Evidence     []string   `json:"evidence,omitempty"`
	Consequences []*Finding `json:"consequences,omitempty"`

	observed observation
	// kind and needs start as the observation's, and a known cause may change them.
	kind  kind
	needs []need
	// keepsHappening says that the log has the error several times.
	keepsHappening bool
	// alike are the findings that are reported as part of this one.
	alike []*Finding
}

const (
	// enoughRepeats is how often an error must occur to count as persistent.
	enoughRepeats = 3
	// lastLines is the end of a log, in which an error counts as current.
	lastLines = 5
	// mostSaid is the most lines of evidence from conditions and events.
	mostSaid = 6
)

// interpret makes a finding of an observation, with its known cause if it has one.
// It returns nil for a hint that shows nothing.
func interpret(o observation) *Finding {
	own := *o.Problem
	own.Seen = quote(own.Seen) // It may quote any component.
	f := &Finding{Problem: &own, observed: o, kind: o.kind}
	f.needs = append(needsOf(o.machines, o.awaits...), o.awaitsOthers...)
	f.setMachines()

	said, whole := o.significant(o.said), o.significant(o.log)
	log := sinceLastFatal(whole)
	errors := filter(log, errorLine.MatchString)
	known, matches := o.recognize(slices.Concat([]string{o.Seen}, said, log))
	showsFault := known != nil || len(errors) > 0
	if o.isNoisy {
		showsFault = known != nil && known.Is == isCause
	}
	if o.kind == hint && o.origin != "" && !showsFault {
		return nil
	}
	f.keepsHappening = len(errors) >= enoughRepeats
	evidence := slices.Concat(last(said, mostSaid), lastErrors(whole))
	if known != nil {
		proof := matches[len(matches)-1]
		f.keepsHappening = len(matches) >= enoughRepeats
		f.apply(known, f.keepsHappening && slices.Contains(last(log, lastLines), proof))
		if proof != o.Seen {
			evidence = append(slices.DeleteFunc(evidence, known.Match.MatchString), proof)
		}
	}
	f.Evidence = distinct(mapEach(evidence, quote))
	f.Remedy = strings.TrimSpace(f.Remedy + "\n" + o.nextStep)
	return f
}

func (f *Finding) apply(known *knownCause, isCurrent bool) {
	o := f.observed
	f.KnownCause, f.Meaning, f.Code = known.Name, o.facts.fillIn(known.Means), cmp.Or(known.Code, f.Code)
	if known.Remedy != "" {
		f.Advise("%s", o.facts.fillIn(known.Remedy))
	} else {
		f.Remedy = strings.TrimPrefix(f.Remedy, unknownCause)
	}
	awaited := needsOf(o.machines, known.Awaits...)
	switch {
	case known.Is == isSymptom:
		f.kind, f.needs = max(f.kind, symptom), append(f.needs, awaited...)
	case o.kind == hint && !isCurrent:
		f.kind, f.needs = risk, awaited
	default:
		f.kind, f.needs = failure, awaited
	}
}

// setMachines lists the machines of the finding, and of those that were merged into it.
func (f *Finding) setMachines() {
	var names []string
	for _, each := range f.withAlike() {
		names = append(names, each.observed.machines...)
	}
	if names = distinct(names); len(names) > 0 {
		f.Machine = names[0]
	}
	if len(names) > 1 {
		f.Machines = names
	}
}

// Concerns reports whether the machine has this fault.
func (f *Finding) Concerns(machine string) bool {
	return (machine != "" && f.Machine == machine) || slices.Contains(f.Machines, machine)
}

// Pools names the pools that have this fault as a whole, and not on one of their machines.
func (f *Finding) Pools() (pools []string) {
	for _, each := range f.withAlike() {
		if pool, isPool := strings.CutPrefix(each.observed.name, "pool "); isPool {
			pools = append(pools, pool)
		}
	}
	return pools
}

// Tells reports whether the problem belongs to this finding, or to one of its consequences.
func (f *Finding) Tells(p *problem.Problem) bool {
	tells := func(other *Finding) bool { return other.Tells(p) }
	return f.Problem == p || slices.ContainsFunc(f.alike, tells) || slices.ContainsFunc(f.Consequences, tells)
}

// Describe is the finding as people read it. Each consequence has its last line of evidence.
func (f *Finding) Describe() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s%s.\n", f.Code, f.Seen, f.likewise())
	for _, line := range f.Evidence {
		fmt.Fprintf(&text, "  | %s\n", line)
	}
	if clusters := f.clusters(); len(clusters) > 1 {
		fmt.Fprintf(&text, "  Affects %d clusters: %s.\n", len(clusters), strings.Join(clusters, ", "))
	}
	if f.Meaning != "" {
		fmt.Fprintf(&text, "  Meaning: %s\n", f.Meaning)
	}
	fmt.Fprintf(&text, "  Remedy: %s\n", strings.ReplaceAll(f.Remedy, "\n", "\n          "))
	for _, consequence := range f.Consequences {
		fmt.Fprintf(&text, "  Leads to %s: %s%s.\n", consequence.Code, consequence.Seen, consequence.likewise())
		for _, line := range last(consequence.Evidence, 1) {
			fmt.Fprintf(&text, "    | %s\n", line)
		}
	}
	return text.String()
}

// likewise names the other objects, or else the other machines, that have the same fault.
func (f *Finding) likewise() string {
	var objects []string
	for _, other := range f.alike {
		if name := other.observed.name; name != f.observed.name && name != other.Machine {
			objects = append(objects, name)
		}
	}
	machines := filter(f.Machines, func(machine string) bool { return !mentions(f.Seen, machine) })
	switch {
	case len(objects) > 0:
		return "; likewise " + quote(problem.Some(distinct(objects)))
	case len(machines) == 0:
		return ""
	case len(machines) == len(f.Machines):
		return "; this affects " + problem.Some(machines)
	default:
		return "; likewise on " + problem.Some(machines)
	}
}

func (f *Finding) clusters() []string {
	return distinct(mapEach(f.withAlike(), func(each *Finding) string { return each.Cluster }))
}

// lastEvidence returns the last line of evidence, or "".
func (f *Finding) lastEvidence() string { return joinLines(last(f.Evidence, 1)...) }

func (f *Finding) withAlike() []*Finding { return append([]*Finding{f}, f.alike...) }
