package diagnose

import (
	"slices"
	"time"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/debuglog"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// How long each may take in a healthy cluster.
const (
	joiningTime  = 15 * time.Minute
	startingTime = 5 * time.Minute
)

func (s *snapshot) isWithin(limit time.Duration, since time.Time) bool {
	return s.now.Sub(since) < limit
}

// asked are the machines that the user has named, or else all.
func (s *snapshot) asked() []*machine {
	if named := slices.DeleteFunc(slices.Clone(s.machines),
		func(m *machine) bool { return !m.isNamed }); len(named) > 0 {
		return named
	}
	return s.machines
}

// isRolling reports a cluster that works, and is getting or losing a machine.
func (s *snapshot) isRolling() bool {
	has := func(matches func(*machine) bool) bool { return slices.ContainsFunc(s.machines, matches) }
	isNew := func(m *machine) bool { return s.isWithin(joiningTime, m.born()) }
	return has(func(m *machine) bool { return m.isLeaving() && s.isWithin(joiningTime, m.leavingSince()) }) ||
		has(isNew) && has(func(m *machine) bool { return m.isHealthy() && !isNew(m) })
}

// judging is one application of the rules.
type judging struct {
	*snapshot
	rolling bool
	// asked are the machines to report on.
	asked                     []*machine
	jobs, onHosts, vms, nodes *review
}

// isJoining reports a machine that may yet lack what each one lacks on its way in. One that is named gets no such
// patience.
func (j *judging) isJoining(m *machine) bool {
	return j.rolling && !m.isNamed && j.isWithin(joiningTime, m.born())
}

// judge returns what was and was not looked at, and the root causes with their consequences. It does no I/O.
func judge(s *snapshot) ([]problem.Check, []*Finding) {
	reviewOf := func(name string) *review { return &review{Check: *s.reads[name]} }
	j := &judging{
		snapshot: s, rolling: s.isRolling(), asked: s.asked(),
		jobs: reviewOf(jobCheck), onHosts: reviewOf(hostCheck), vms: reviewOf(vmCheck), nodes: reviewOf(nodeCheck),
	}
	reviews := []*review{j.onHosts, j.vms, j.nodes, reviewOf(logCheck)}
	if s.rancher != nil {
		reviews = slices.Insert(reviews, 0, j.jobs)
		j.judgeCluster()
	}
	j.judgeHosts()
	for _, m := range j.asked {
		j.judgeMachine(m)
	}
	j.judgeConflicts()
	j.judgeGuestCluster()

	hasVisited := false
	for _, m := range j.asked {
		if m.visit != nil {
			reviews, hasVisited = append(reviews, judgeVisit(m.name, m.visit)...), true
		}
	}
	if !hasVisited {
		reviews = append(reviews, reviewOf(visitCheck))
	}
	return conclude(reviews, j.controlPlanes())
}

func (j *judging) judgeMachine(m *machine) {
	isMade := true
	if m.record != nil {
		isMade = j.judgeRecord(m) || m.VM != nil
	}
	if m.record == nil && m.isLeaving() && !j.isWithin(joiningTime, m.leavingSince()) {
		j.vms.find(m.name, problem.RemoveTimeout, "VM %s/%s was deleted at %s, and is still there",
			m.namespace, m.name, m.leavingSince().UTC().Format(time.RFC3339))
	}
	if !isMade || m.isLeaving() {
		return
	}
	if m.sawVMs {
		j.judgeVM(m)
	}
	if j.guest != nil {
		j.judgeNode(m)
	}
	j.judgeAddresses(m)
}

func (j *judging) controlPlanes() (names []string) {
	for _, m := range j.machines {
		if m.isControlPlane() {
			names = append(names, m.name)
		}
	}
	return names
}

func conclude(reviews []*review, controlPlanes []string) (checks []problem.Check, _ []*Finding) {
	var all []*Finding
	for _, v := range reviews {
		all = append(all, v.findings...)
	}
	roots := arrange(all, controlPlanes)
	for _, v := range reviews {
		for _, f := range v.findings {
			switch {
			case f.mergedInto != nil:
				v.hasMerged = f.mergedInto
			case f.isShown:
				v.Errors = append(v.Errors, f.Problem)
				debuglog.Decision("a finding", f.Seen,
					debuglog.Fields{"code": f.Code, "root": slices.Contains(roots, f)})
			case f.weight == early && f.Code == problem.NotJoined:
				v.Warn(f.Code, "%s", f.Seen).Advise("That is usual for a new machine.")
			default:
				debuglog.Decision("a finding is left out", "a healthy cluster may have it too",
					debuglog.Fields{"code": f.Code, "machine": f.Machine})
			}
		}
		// A check whose findings are all told with another machine's has still not passed.
		if len(v.Errors) == 0 && v.hasMerged != nil {
			v.Errors = problem.List{v.hasMerged.Problem}
		}
		checks = append(checks, v.Check)
	}
	if len(roots) == 0 &&
		!slices.ContainsFunc(checks, func(c problem.Check) bool { return c.Skipped == "" || c.Err() != nil }) {
		nothing := problem.Check{Name: "sources"}
		nothing.Fail(problem.InvalidOption, "nothing could be looked at").
			Advise("Give Harvester's kubeconfig, --guest-kubeconfig or --ssh-key.")
		checks = append(checks, nothing)
	}
	return checks, roots
}

// worthAVisit are the machines that were named, or else those that run and have a finding.
// If the guest cluster's API is down, its control plane has one.
func (s *snapshot) worthAVisit() []*machine {
	_, roots := judge(s)
	findings := slices.Clone(roots)
	for _, root := range roots {
		findings = append(findings, root.Consequences...)
	}
	return slices.DeleteFunc(slices.Clone(s.asked()), func(m *machine) bool {
		isTroubled := s.guestErr != nil && m.isControlPlane() ||
			slices.ContainsFunc(findings, func(f *Finding) bool { return f.concerns(m.name) })
		isDown := m.sawVMs && (m.VMI == nil || !m.VMI.IsRunning() || m.IsCutOff())
		return !m.isNamed && (!isTroubled || isDown || m.isLeaving())
	})
}
