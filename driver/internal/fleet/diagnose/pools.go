package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// observeCredentials makes a finding of each credential fault, since Rancher's jobs have it too.
// A connection error stays an error of the check, because it may affect only this computer.
func (j *judging) observeCredentials() {
	v := j.reviews[vmCheck]
	faults := filter(v.Errors, isCredentialFault)
	v.Errors = slices.DeleteFunc(slices.Clone(v.Errors), isCredentialFault)
	for _, fault := range faults {
		o := observation{Problem: fault, part: credentialPart}
		for _, m := range j.asked {
			if m.inRancher != nil && m.inRancher.isRemoving() {
				o.nextStep = m.inRancher.forcedRemovalAdvice()
			}
		}
		v.see(o)
	}
}

func isCredentialFault(p *problem.Problem) bool {
	return problem.Is(p,
		problem.CredentialRejected, problem.ClusterForbidden, problem.ClusterUnknown, problem.InvalidKubeconfig)
}

// observeRisks adds what doctor has found, which counts as a cause only of what awaits it.
func (j *judging) observeRisks() {
	for _, fault := range j.clusterFaults {
		j.reviews[doctorCheck].see(observation{Problem: fault, kind: risk, part: providerConfigPart})
	}
	for _, pool := range j.rancher.Pools {
		// A new machine already holds the room and address that doctor would find missing, or reports its own failure.
		isBeingBuilt := func(m *machine) bool {
			return !m.inRancher.Joined && (m.VM != nil || ownProblem(m.inRancher.job.failure) != nil)
		}
		hasBadCredential := pool.Credential.Err != nil && !problem.Is(pool.Credential.Err, problem.CheckSkipped)
		isReportedByMachines := hasBadCredential && len(pool.Machines) > 0
		if slices.ContainsFunc(j.membersOf(pool), isBeingBuilt) || isReportedByMachines {
			continue
		}
		for _, fault := range j.poolFaults[pool.Name] {
			o := observation{Problem: fault, kind: risk, name: "pool " + pool.Name, part: poolConfigPart}
			o.Problem = problem.New(fault.Code, "%s: %s", o.name, fault.Seen).Advise("%s", fault.Remedy)
			j.reviews[doctorCheck].see(o)
		}
	}
}

func (j *judging) membersOf(pool *fleet.Pool) []*machine {
	return filter(j.machines, func(m *machine) bool { return m.inRancher != nil && m.inRancher.pool == pool.Name })
}

// observePools uses the pools' own timestamps, which a replacement of their machines does not reset.
func (j *judging) observePools() {
	for _, pool := range j.rancher.Pools {
		members := j.membersOf(pool)
		isAsked := j.asksAboutAll() || slices.ContainsFunc(members, func(m *machine) bool { return m.isNamed })
		if groups := j.scaling.GroupsOf(j.rancher.Ref(), pool.Name); isAsked && j.rancher.Deleted == nil {
			j.observePool(pool, groups, members)
		}
	}
	for _, owner := range j.ownersWithoutMachine {
		since := cmp.Or(owner.DeletionTimestamp, &owner.CreationTimestamp).Time
		if says := summarizeConditions(owner.Status.Troubles()); j.asksAboutAll() && !j.isWithin(joiningTime, since) {
			j.reviews[jobCheck].seeOn(owner.Name, observation{
				Problem: readMore(problem.New(problem.RancherWaiting, "machine %s has no HarvesterMachine", owner.Name),
					"run: kubectl -n %s describe machines.cluster.x-k8s.io %s", owner.Namespace, owner.Name),
				kind: overdue, part: joinPart, awaits: []part{apiPart}, origin: fromRancher,
				said:  joinLines(append(says.errors, says.said())...),
				log:   errorsAbout(j.ranchersLog, false, owner.Name),
				facts: facts{"workspace": owner.Namespace, "cluster": j.rancher.Name, "machine": owner.Name},
			})
		}
	}
}

func (j *judging) observePool(pool *fleet.Pool, groups []*rancher.MachineGroup, members []*machine) {
	var (
		troubles []rancher.Condition
		newcomer *machine // The oldest machine that has not joined.
	)
	for _, group := range groups {
		// A group's counts and waits lag behind a machine that has gone, and an old set keeps its last ones.
		hasSurplus := group.Status.Replicas > group.Spec.Replicas && len(members) > groups[0].Spec.Replicas
		if group.IsShort() || hasSurplus {
			troubles = append(troubles, group.Status.Troubles()...)
		}
	}
	for _, m := range members {
		isNew := !m.inRancher.Joined || (!m.isHealthy() && j.isWithin(joiningTime, m.born()))
		if isNew && (newcomer == nil || m.born().Before(newcomer.born())) {
			newcomer = m
		}
	}
	says := summarizeConditions(troubles)
	o := observation{
		name: "pool " + pool.Name, part: poolPart, said: says.said(), origin: fromRancher,
		facts: facts{"workspace": j.rancher.Namespace, "cluster": j.rancher.Name},
	}
	describe := func(p *problem.Problem) *problem.Problem {
		return readMore(p, "run: kubectl -n %s describe machinesets -l %s=%s",
			j.rancher.Namespace, rancher.ClusterLabel, j.rancher.Name)
	}
	v := j.reviews[poolCheck]
	for _, line := range says.errors {
		failed := o
		failed.Problem = describe(problem.New(problem.RancherError, "Cluster API reports an error for %s", o.name))
		failed.said = line
		if strings.Contains(line, "@ Machine/") || strings.HasSuffix(line, " completed") { // It sums up its machines.
			failed.kind, failed.awaits = symptom, []part{jobPart, joinPart}
		}
		v.see(failed)
	}

	failedJobs, since := j.failedJobs(groups), j.shortSince(groups)
	hasRecovered := newcomer != nil && newcomer.inRancher.Created && j.isWithin(joiningTime, since)
	hasSameMachine := newcomer != nil && newcomer.born().Sub(since) < retryingTime
	lacksMachine := func(group *rancher.MachineGroup) bool { return group.Status.Replicas < group.Spec.Replicas }
	hasOnlyOldMachines := newcomer == nil && !slices.ContainsFunc(groups, lacksMachine)
	switch {
	case len(failedJobs) > 0 && !hasRecovered:
		j.observeLoop(pool, o, newcomer, failedJobs)
	case !j.isWithin(joiningTime, since) && !hasSameMachine && !hasOnlyOldMachines:
		o.said += "\nThe pool has lacked a ready machine since " + stamp(since)
		j.observeLoop(pool, o, newcomer, nil)
	case len(says.waits) > 0:
		o.Problem = describe(problem.New(problem.RancherWaiting, "%s does not have the wanted number of ready machines", o.name))
		o.kind = waitIf(j.isWithin(joiningTime, says.since) || slices.ContainsFunc(members, j.isChanging))
		o.awaits = []part{plannerPart}
		for _, m := range members {
			o.awaitsOthers = append(o.awaitsOthers, needsOf([]string{m.name}, joinPart, wholeMachine)...)
		}
		v.see(o)
	case len(members) == 0 && pool.Quantity > 0 && len(groups) == 0 && j.reads[poolCheck].Skipped == "":
		o.Problem = readMore(problem.New(problem.NotJoined, "%s has no machine", o.name),
			"read the log of Rancher's pods.")
		o.kind, o.awaits = waitIf(len(j.machines) > 0), []part{plannerPart}
		v.see(o)
	}
}

// shortSince returns since when the pool has lacked a ready machine, or now if it lacks none.
func (j *judging) shortSince(groups []*rancher.MachineGroup) time.Time {
	earliest := j.now
	for _, group := range groups {
		if since, isKnown := group.ShortSince(); isKnown && since.Before(earliest) {
			earliest = since
		}
	}
	return earliest
}

// failedJobs returns the failed create jobs of the groups that still lack a machine, the newest last.
// It leaves out those whose machine still shows its own state.
func (j *judging) failedJobs(groups []*rancher.MachineGroup) []FailedJob {
	if !slices.ContainsFunc(groups, (*rancher.MachineGroup).IsShort) {
		return nil
	}
	failed := slices.Clone(j.witnessed)
	for about, event := range j.jobWarnings {
		if about.kind == "Job" && event.Reason == "BackoffLimitExceeded" {
			machine := spec.Ref{Namespace: about.namespace, Name: strings.TrimSuffix(about.name, "-machine-provision")}
			failed = append(failed, FailedJob{Machine: machine, At: kube.LastSeen(event)})
		}
	}
	for machine, work := range j.jobs {
		if pod := work.Pod; pod.HasFailed() {
			failed = append(failed, FailedJob{machine, pod.Output(), pod.CreationTimestamp.Time})
		}
	}
	failed = slices.DeleteFunc(failed, func(job FailedJob) bool {
		isOf := func(group *rancher.MachineGroup) bool {
			since, _ := group.ShortSince()
			isMember := job.Machine.Namespace == group.Namespace && strings.HasPrefix(job.Machine.Name, group.Name+"-")
			return isMember && group.IsShort() && !job.At.Before(since)
		}
		// The remove job takes the place of the create job, and so hides its error.
		showsOwnError := func(m *machine) bool {
			isErrorHidden := m.inRancher != nil && m.inRancher.isRemoving() && m.inRancher.job.failure == ""
			return m.isCalled(job.Machine.Name) && !isErrorHidden
		}
		return !slices.ContainsFunc(groups, isOf) || slices.ContainsFunc(j.machines, showsOwnError)
	})
	slices.SortFunc(failed, func(a, b FailedJob) int {
		return cmp.Or(a.At.Compare(b.At), a.Machine.Compare(b.Machine))
	})
	return failed
}

// observeLoop reports a pool whose machines fail one after another, with the last failure if that is still known.
func (j *judging) observeLoop(pool *fleet.Pool, o observation, newcomer *machine, failed []FailedJob) {
	j.failingPools[pool.Name] = true
	o.kind, o.origin, o.awaits = overdue, fromJob, []part{credentialPart}
	o.Problem = problem.New(problem.PoolFailing, "the new machines of %s do not join, and Rancher keeps replacing them", o.name).
		Advise("Rancher deletes a failed machine together with its error. To see the next error, run: kubectl -n %s logs -f -l %s=%s",
			j.rancher.Namespace, rancher.JobKindLabel, rancher.HarvesterMachineKind)
	if len(failed) == 0 && newcomer == nil {
		o.Seen = o.name + " has long lacked a machine, and has no new one now"
	}
	for _, job := range last(failed, enoughRepeats) {
		o.Seen = "the create jobs of " + o.name + " fail, and Rancher keeps replacing its machines"
		o.said += fmt.Sprintf("\nThe job of %s failed at %s", job.Machine.Name, stamp(job.At))
	}
	for _, job := range failed {
		o.log = cmp.Or(job.Output, o.log)
	}
	if o.log != "" { // Keep the code that the machine had before it was deleted.
		o.Code = problem.JobFailed
	}
	if cause := ownProblem(o.log); cause != nil {
		cause.Seen = o.Seen + ": " + cause.Seen
		o.Problem, o.log, o.origin = pool.Credential.Advice().Readvise(cause), "", ""
	}
	if o.log != "" || o.origin == "" {
		o.kind = failure
	}
	if newcomer != nil {
		o.awaitsOthers = needsOf([]string{newcomer.name}, joinPart, wholeMachine)
	}
	o.awaitsOthers = append(o.awaitsOthers, need{poolConfigPart, o.name})
	j.reviews[poolCheck].see(o)
}
