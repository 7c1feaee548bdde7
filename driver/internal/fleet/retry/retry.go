// Package retry makes Rancher run a machine's job again, which Rancher never does by itself.
package retry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Stuck is a machine whose job will not continue by itself.
type Stuck struct {
	Machine spec.Ref
	// Cluster and Credential are empty for another driver's machine.
	Cluster, Credential spec.Ref
	// Why continues the phrase "MACHINE, whose ".
	Why     string
	Removes bool
	// Began is when the machine's creation or removal began, and FailedAt when its job last failed or got stuck.
	// Both are the zero time for another driver's machine.
	Began, FailedAt time.Time

	kind     string
	isCutOff bool
	// job is nil if a run of this command was interrupted after deleting it.
	job *rancher.Job
}

// Find returns the stuck jobs of the named machines and clusters. If none is named, it looks at all machines.
// It only reads, and fails for a name that Rancher does not know.
func Find(ctx context.Context, f *fleet.Fleet, names []string) (found []Stuck, _ error) {
	works, err := f.Works(ctx)
	if err != nil {
		return nil, err
	}
	// Another driver's machine is nil here. Its job may have this driver's init container too.
	all := map[spec.Ref]*rancher.HarvesterMachine{}
	for ref, work := range works {
		if work.Job != nil {
			all[ref] = nil
		}
	}
	for _, m := range f.Machines {
		all[rancher.RefOf(m)] = m
	}
	var known []string
	for _, ref := range slices.SortedFunc(maps.Keys(all), spec.Ref.Compare) {
		known = append(known, ref.Name, ref.String())
		stuck := judge(all[ref], works[ref].Job, works[ref].Pod, f.Server.ServerTime())
		stuck.Machine = ref
		if m := all[ref]; m != nil {
			stuck.Cluster = spec.Ref{Namespace: m.Namespace, Name: m.Labels[rancher.ClusterLabel]}
			stuck.Credential = m.CloudCredential
			stuck.Began = cmp.Or(m.DeletionTimestamp, &m.CreationTimestamp).Time
			job := cmp.Or(works[ref].Job, &rancher.Job{})
			stuck.FailedAt = cmp.Or(job.Status.Find("Failed").Since(), job.CreationTimestamp.Time, stuck.Began)
		}
		isItsCluster := func(c *fleet.Cluster) bool { return c.Ref() == stuck.Cluster }
		isNamed := slices.Contains(names, ref.Name) || slices.Contains(names, ref.String())
		isInNamedCluster := f.IsNarrowed && slices.ContainsFunc(f.Chosen, isItsCluster)
		wantsAll := len(names) == 0 && !f.IsNarrowed
		if stuck.Why != "" && (isNamed || isInNamedCluster || wantsAll) {
			found = append(found, stuck)
		}
	}
	var report problem.Report
	for _, name := range names {
		if !slices.Contains(known, name) {
			report.Fail(problem.InvalidOption, "Rancher has no machine %s", name).Suggest(name, known)
		}
	}
	return found, report.Err()
}

// judge decides whether a job is stuck. It ignores a running job, and a failed create that Rancher has noticed.
func judge(m *rancher.HarvesterMachine, job *rancher.Job, pod rancher.JobPod, now time.Time) Stuck {
	if job == nil {
		stuck := Stuck{kind: rancher.HarvesterMachineKind, Removes: m.DeletionTimestamp != nil}
		awaitsRemoval := stuck.Removes && m.RemovalBegun
		awaitsCreation := !stuck.Removes && !m.Created && m.Failure == "" && m.CreationBegun
		if awaitsRemoval || awaitsCreation {
			stuck.Why = "job is gone"
		}
		return stuck
	}
	stuck := Stuck{kind: job.Labels[rancher.JobKindLabel], Removes: job.Removes(), job: job}
	switch {
	case job.Has("Complete"):
	case pod.StuckOnInit(now) != nil:
		stuck.Why = "job is stuck on its init container"
	case job.Removes() && job.Has("Failed"):
		stuck.Why = "remove job has failed"
	// The VM may have joined all the same. Such a machine is left until someone deletes it.
	case job.IsCutOff(m, pod) && (len(m.NodeAddresses) == 0 || m.DeletionTimestamp != nil):
		stuck.Why, stuck.isCutOff = "create job has lost its pod, so that the machine must be removed", true
	}
	return stuck
}

// notRemoved is the status of a machine whose removal has not begun.
const notRemoved = `{"status":{"jobName":"","conditions":[{"type":"CreateJob","status":"True"}]}}`

// createFailed has Rancher replace a machine, by its failureReason. With that reason in the condition too, Rancher
// would drop the machine after a failed remove job, and leak its VM.
const createFailed = `{"status":{"failureReason":"CreateError","failureMessage":"the create job has lost its pod",` +
	`"conditions":[{"type":"CreateJob","status":"False","reason":"PodLost"}]}}`

// Each retries the jobs in turn, and continues after a failure.
func Each(ctx context.Context, server rancher.Server, all []Stuck) error {
	var report problem.Report
	for _, stuck := range all {
		ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
		report.Add(stuck.Retry(ctx, server))
		cancel()
	}
	return report.Err()
}

// Retry returns once Rancher has created the new job, or has deleted the machine.
func (s Stuck) Retry(ctx context.Context, server rancher.Server) error {
	machines := server.MachineNames(s.kind, s.Machine.Namespace)
	jobs := rancher.JobsIn(server.Client, s.Machine.Namespace)
	// Patch the status first. Rancher assumes that a missing job has left no VM.
	if s.Removes || s.isCutOff {
		status := notRemoved
		if s.isCutOff {
			status = createFailed
		}
		if machine, err := machines.PatchStatus(ctx, s.Machine.Name, []byte(status)); machine == nil {
			return err
		}
	}
	stuckJob := cmp.Or(s.job, &rancher.Job{}).UID
	if s.job != nil && !s.isCutOff {
		if err := jobs.Delete(ctx, s.job); err != nil {
			return err
		}
	}
	// Rancher notices only a changed machine, not a deleted job. Its cache may still hold the job at first.
	for {
		if exists, err := server.Nudge(ctx, s.kind, s.Machine); !exists {
			return err
		}
		waiting, cancel := context.WithTimeout(ctx, nudgeInterval)
		err := jobs.Until(waiting, rancher.JobName(s.Machine.Name), func(job *rancher.Job) (bool, error) {
			return job != nil && job.UID != stuckJob, nil
		})
		cancel()
		switch {
		case !errors.Is(err, kube.ErrTimeUp):
			return err
		case ctx.Err() != nil && s.isCutOff:
			return problem.New(problem.JobNotStarted, "Rancher has not begun to remove %s", s.Machine).
				Advise("Rancher first waits for the time in its setting delete-machine-on-failure-after. If that has passed, check that Rancher is running.")
		case ctx.Err() != nil:
			return problem.New(problem.JobNotStarted, "Rancher has made no new job for %s", s.Machine).
				Advise("Check that Rancher is running, and run this command again.")
		}
	}
}

const nudgeInterval = 5 * time.Second

func (s Stuck) String() string { return fmt.Sprintf("%s, whose %s", s.Machine, s.Why) }
