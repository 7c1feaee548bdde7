package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

// conditionSummary is what the conditions of some of Rancher's objects say, without noise and repeats.
type conditionSummary struct {
	errors, waits []string
	// since is when the oldest wait began. It is the zero time if no wait has a time.
	since time.Time
}

func summarizeConditions(conditions []rancher.Condition) (s conditionSummary) {
	has := map[string]bool{}
	var summaries, fromPlanner []string
	for _, c := range conditions {
		line := problem.OneLine(c.String())
		if has[c.Message] || len(observation{origin: fromRancher}.significant(line)) == 0 {
			continue
		}
		has[c.Message] = c.Message != ""
		if c.IsError() {
			s.errors = append(s.errors, line)
			continue
		}
		switch {
		case c.Message == "", strings.HasPrefix(c.Message, "* "):
			summaries = append(summaries, line)
		case c.Type == "Reconciled":
			fromPlanner = append(fromPlanner, line)
		default:
			s.waits = append(s.waits, line)
		}
		if since := c.Since(); !since.IsZero() && (s.since.IsZero() || since.Before(s.since)) {
			s.since = since
		}
	}
	// Rancher's planner says most, and the last line is the one that is quoted under an effect.
	s.waits = append(s.waits, fromPlanner...)
	if len(s.waits) == 0 { // Otherwise these only repeat the others.
		s.waits = summaries
	}
	return s
}

// said returns the few most informative waits.
func (s conditionSummary) said() string { return strings.Join(last(s.waits, mostSaid/2), "\n") }

// observeCluster reports what Rancher and its planner say of the cluster itself.
func (j *judging) observeCluster() {
	c, v := j.rancher, j.reviews[jobCheck]
	if !j.asksAboutAll() {
		return
	}
	says := summarizeConditions(slices.Concat(j.scaling.ControlPlaneTroubles(c.Ref()), c.Troubles))
	about := func(p *problem.Problem, k kind, said string) {
		o := observation{
			Problem: readMore(p, "run: kubectl -n %s describe clusters.provisioning.cattle.io %s", c.Namespace, c.Name),
			kind:    k, name: "cluster " + c.String(), part: plannerPart, said: said, origin: fromRancher,
			facts: facts{"workspace": c.Namespace, "cluster": c.Name},
			log:   errorsAbout(j.ranchersLog, false, c.Ref().String()),
		}
		// A message that names a machine is only a symptom of that machine's fault.
		for _, m := range j.machines {
			if m.inRancher != nil && (mentions(said, m.inRancher.Name) || mentions(said, m.inRancher.ownerName())) {
				o.kind = max(k, symptom)
				o.awaitsOthers = append(o.awaitsOthers, needsOf([]string{m.name}, joinPart, jobPart)...)
			}
		}
		if k >= overdue {
			o.awaits = []part{poolPart, joinPart, jobPart, apiPart}
		}
		// Rancher keeps some errors out of its conditions, which then show an older wait.
		if k == overdue && len(o.significant(o.log)) >= enoughRepeats {
			o.kind = symptom
		}
		v.see(o)
	}
	for _, line := range says.errors {
		about(problem.New(problem.RancherError, "Rancher reports an error for cluster %s", c), failure, line)
	}
	if paused := j.pausedForLong(); paused != "" {
		about(problem.New(problem.RancherWaiting, "cluster %s is paused", c), failure, paused)
	}
	isScaledDown := !slices.ContainsFunc(c.Pools, func(pool *fleet.Pool) bool { return pool.Quantity > 0 })
	switch {
	case c.Deleted != nil:
		removing := problem.New(problem.RancherWaiting, "Rancher has been removing cluster %s since %s",
			c, stamp(c.Deleted.Time))
		about(removing, waitIf(j.isWithin(joiningTime, c.Deleted.Time)), says.said())
	case len(j.machines) == 0 && isScaledDown:
		v.see(observation{
			Problem: problem.New(problem.NotJoined, "cluster %s has no machine on Harvester", c).
				Advise("Set a pool's quantity above 0."),
			part: poolPart,
		})
	case len(says.waits) > 0:
		about(problem.New(problem.RancherWaiting, "Rancher is waiting in cluster %s", c),
			waitIf(j.isWithin(joiningTime, says.since) || j.onlyAwaitsNewMachines(says)), says.said())
	}
}

// pausedForLong returns the Paused condition of a long-paused cluster, or "". Only the machines have that condition.
func (j *judging) pausedForLong() string {
	for _, m := range fleet.Machines(j.rancher) {
		for _, c := range m.Owner.Status.Troubles() {
			if c.Type == "Paused" && !j.isWithin(joiningTime, c.Since()) {
				return c.String()
			}
		}
	}
	return ""
}

// onlyAwaitsNewMachines detects a rolling update, during which some conditions keep their first timestamp.
func (j *judging) onlyAwaitsNewMachines(says conditionSummary) bool {
	return slices.ContainsFunc(j.machines, func(m *machine) bool {
		return m.inRancher != nil && j.isChanging(m) && strings.Contains(says.said(), m.inRancher.ownerName())
	})
}

// isChanging reports a machine that is joining or leaving, and has not yet taken longer than usual.
func (j *judging) isChanging(m *machine) bool {
	return j.isJoining(m) || (m.isLeaving() && j.isWithin(joiningTime, m.leavingSince()))
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

func (r *rancherMachine) ownerName() string { return cmp.Or(r.Owner.Name, r.Name) }

// observeInRancher reports what Rancher and its job say of a machine. It returns whether to check the VM too.
func (j *judging) observeInRancher(m *machine) bool {
	r, v := m.inRancher, j.reviews[jobCheck]
	if hasFailed, hasOwnCode := j.observeJob(m); hasFailed {
		return r.Leaving || r.Joined || (m.VM != nil && !hasOwnCode)
	}
	says := summarizeConditions(slices.Concat(r.Owner.Status.Troubles(), r.Troubles))
	o := observation{
		part: joinPart, awaits: []part{wholeMachine}, said: says.said(), origin: fromRancher,
		facts: facts{
			"workspace": r.Workspace, "cluster": j.rancher.Name, "machine": r.ownerName(), "node": m.nodeName(),
			"olderThanAYear": factIf(!j.isWithin(365*24*time.Hour, m.born())),
		},
	}
	describe := func(p *problem.Problem) *problem.Problem {
		return readMore(p, "run: kubectl -n %s describe machines.cluster.x-k8s.io %s", r.Workspace, r.ownerName())
	}
	for _, line := range says.errors {
		failed := o
		failed.Problem = describe(problem.New(problem.RancherError, "Rancher reports an error for machine %s", r.Name))
		failed.said, failed.awaits = line, nil
		v.seeOn(m.name, failed)
	}
	switch {
	case r.Leaving && j.isWithin(joiningTime, m.leavingSince()):
		o.Problem, o.kind = problem.New(problem.NotJoined, "Rancher is removing machine %s", r.Name), usual
		o.awaits, o.origin = nil, ""
	case r.Leaving:
		o.Problem = describe(problem.New(problem.RancherWaiting, "the removal of machine %s is held up", r.Name))
		o.kind, o.log, o.nextStep = overdue, r.job.log, r.forcedRemovalAdvice()
		if r.isRemoving() {
			o.awaits = append(o.awaits, credentialPart)
		}
	case !r.Created && !r.Joined:
		o.Problem = problem.New(problem.NotJoined, "the create job of %s has not finished", r.Name).
			Advise("Follow its log: kubectl -n %s logs -f -l %s=%s", r.Workspace, rancher.JobMachineLabel, r.Name)
		o.kind, o.log, o.awaits = waitIf(j.isJoining(m)), r.job.log, []part{hostPart, vmPart, credentialPart}
		if m.VM == nil && j.failingPools[r.pool] {
			o.awaitsOthers = []need{{poolConfigPart, "pool " + r.pool}}
		}
	case !r.Joined:
		o.Problem = m.lookInside(problem.New(problem.NotJoined, "machine %s has not joined", r.Name))
		o.kind = waitIf(j.isJoining(m))
		if r.hasNoPlan() {
			o.awaits = append(o.awaits, plannerPart)
		}
	case len(says.waits) > 0:
		o.Problem = describe(problem.New(problem.RancherWaiting, "Rancher is waiting for machine %s", r.Name))
		o.kind = waitIf(!m.isNamed && j.isWithin(joiningTime, says.since))
	}
	if o.Problem != nil {
		o.log = cmp.Or(errorsAbout(j.ranchersLog, false, r.Name, r.ownerName()), o.log)
		v.seeOn(m.name, o)
	}
	return r.Created || r.Joined || m.VM != nil
}

// hasNoPlan reports whether the planner has not reached a machine yet, because it is busy with another.
func (r *rancherMachine) hasNoPlan() bool {
	isAboutItsPlan := func(c rancher.Condition) bool {
		return c.Type == "PlanApplied" || (c.Type == "Reconciled" && !strings.HasSuffix(c.Message, "to be available"))
	}
	return !slices.ContainsFunc(r.Owner.Status.Troubles(), isAboutItsPlan)
}

// forcedRemovalAdvice returns how to force a removal, or "" unless Harvester may be gone.
func (r *rancherMachine) forcedRemovalAdvice() string {
	if err := r.Credential.Err; err == nil || problem.Is(err, problem.CredentialRejected, problem.InvalidKubeconfig) {
		return ""
	}
	return fmt.Sprintf("Only if that Harvester is gone for good, have Rancher forget the machine and leave its VM: kubectl -n %s annotate harvestermachine %s provisioning.cattle.io/force-machine-remove=true", r.Workspace, r.Name)
}
