package diagnose

import (
	"slices"
	"time"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/debuglog"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// How long each stage may take in a healthy cluster.
const (
	joiningTime  = 15 * time.Minute
	startingTime = 5 * time.Minute
	// retryingTime is how long to tolerate an error that a controller's next attempt usually clears.
	retryingTime = 2 * time.Minute
)

func (s *snapshot) isWithin(limit time.Duration, since time.Time) bool {
	return s.now.Sub(since) < limit
}

// asked returns the machines that the user has named, or else all.
func (s *snapshot) asked() []*machine {
	if chosen := filter(s.machines, func(m *machine) bool { return m.isNamed }); len(chosen) > 0 {
		return chosen
	}
	return s.machines
}

// judging holds the state of one run of the rules.
type judging struct {
	*snapshot
	// asked are the machines to report on, and byNode has each machine that has a node.
	asked  []*machine
	byNode map[string]*machine
	// failingPools are the pools whose machines keep being replaced.
	failingPools map[string]bool
	usesProvider bool
	reviews      map[string]*review
	// csiLog is the joined logs of the CSI driver's pods.
	csiLog string
}

func (j *judging) asksAboutAll() bool {
	return !slices.ContainsFunc(j.asked, func(m *machine) bool { return m.isNamed })
}

// isJoining reports whether a machine is new enough that it need not be ready yet.
func (j *judging) isJoining(m *machine) bool {
	switch {
	case m.isNamed, !j.isWithin(joiningTime, m.born()):
		return false
	case m.inRancher != nil:
		return !j.failingPools[m.inRancher.pool] || j.isWithin(startingTime, m.born())
	default: // Without Rancher, a new machine gets this time only in a cluster that has worked.
		return slices.ContainsFunc(j.machines, func(other *machine) bool {
			return other.isHealthy() && !j.isWithin(joiningTime, other.born())
		})
	}
}

// observe applies every rule, from the hosts upwards. It does no I/O.
func observe(s *snapshot) (reviews []*review) {
	j := &judging{
		snapshot: s, asked: s.asked(), byNode: map[string]*machine{}, failingPools: map[string]bool{},
		usesProvider: s.guest.usesProvider(), reviews: map[string]*review{},
	}
	for _, name := range checkNames {
		j.reviews[name] = &review{Check: *s.reads[name]}
	}
	for _, m := range s.machines {
		if m.node != nil {
			j.byNode[m.node.Name] = m
		}
	}
	if s.rancher != nil {
		j.observeCredentials()
		j.observePools()
		j.observeRisks()
	}
	j.observeHosts()
	j.observeConflicts()
	for _, m := range j.asked {
		j.observeMachine(m)
	}
	j.observeGuestCluster()
	if s.rancher != nil {
		j.observeCluster()
	}

	var visits []*review
	for _, m := range j.asked {
		if m.visit != nil {
			visits = append(visits, guest{m.visit, m.name, j.isJoining(m)}.observe()...)
		}
	}
	for _, name := range checkNames {
		switch {
		case name == visitCheck && len(visits) > 0:
			reviews = append(reviews, visits...)
		case s.rancher != nil || !slices.Contains(checksOfRancher, name):
			reviews = append(reviews, j.reviews[name])
		}
	}
	return reviews
}

func (j *judging) observeMachine(m *machine) {
	if m.inRancher != nil && !j.observeInRancher(m) {
		return
	}
	if m.isLeaving() {
		j.observeLeavingVM(m)
		return
	}
	if m.harvester != nil {
		j.observeVM(m)
	}
	if j.guest != nil {
		j.observeNode(m)
	}
	j.observeAddresses(m)
}

// conclude gives each check its outcome, and returns the root causes.
func conclude(reviews []*review) (checks []problem.Check, roots []*Finding) {
	var all []*Finding
	findingsOf := map[*review][]*Finding{}
	for _, v := range reviews {
		for _, o := range v.observations {
			if f := interpret(o); f != nil {
				all, findingsOf[v] = append(all, f), append(findingsOf[v], f)
			}
		}
	}
	roots = arrange(all)
	reportedAs, quoted := map[*Finding]*Finding{}, map[string]bool{}
	for _, root := range roots {
		for _, told := range append([]*Finding{root}, root.Consequences...) {
			for _, f := range told.withAlike() {
				reportedAs[f] = told
				for _, line := range f.Evidence {
					quoted[line] = true
				}
			}
		}
	}
	for _, v := range reviews {
		for _, f := range findingsOf[v] {
			isQuoted := slices.ContainsFunc(f.Evidence, func(line string) bool { return quoted[line] })
			v.addFinding(f, reportedAs[f], isQuoted)
		}
		checks = append(checks, v.Check)
	}
	return checks, roots
}

// addFinding adds a finding to the check's outcome. told is the finding that it is reported as, or nil.
// isQuoted says that another finding already quotes the same evidence.
func (v *review) addFinding(f, told *Finding, isQuoted bool) {
	switch {
	case told != nil:
		v.Errors.Add(told.Problem)
		debuglog.Decision("a finding", f.Seen, debuglog.Fields{"code": f.Code, "knownCause": f.KnownCause})
	case f.kind == usual && f.Code == problem.NotJoined:
		v.Warn(f.Code, "%s", f.Seen).Advise("This has not yet taken longer than usual.")
	case f.kind == risk && f.observed.log == "":
		v.Warn(f.Code, "%s", f.Seen).Advise("%s", f.Remedy)
	case f.kind != usual && f.keepsHappening && !isQuoted:
		v.Warn(f.Code, "%s: %s", f.Seen, f.lastEvidence()).Advise("%s", f.Remedy)
	default:
		debuglog.Decision("a finding is left out", "a healthy cluster may have it too",
			debuglog.Fields{"code": f.Code, "machine": f.Machine})
	}
}

// machinesToVisit returns the machines to check over SSH: the named ones, or else those that run and are in trouble.
func (s *snapshot) machinesToVisit() []*machine {
	troubled := map[string]bool{}
	for _, v := range observe(s) {
		for _, o := range v.observations {
			for _, name := range o.machines {
				troubled[name] = troubled[name] || o.kind.isFault() || o.part == joinPart
			}
		}
	}
	hasNewcomer := slices.ContainsFunc(s.machines, func(m *machine) bool { return troubled[m.name] && !m.hasWorked() })
	return filter(s.asked(), func(m *machine) bool {
		// A server's journal may say why it rejects another machine.
		mayExplainOthers := m.isControlPlane() && (s.guestErr != nil || hasNewcomer)
		isTroubled := troubled[m.name] || mayExplainOthers
		isDown := m.harvester != nil && (m.VMI == nil || !m.VMI.IsRunning() || m.IsCutOff())
		return m.isNamed || (isTroubled && !isDown && !m.isLeaving())
	})
}
