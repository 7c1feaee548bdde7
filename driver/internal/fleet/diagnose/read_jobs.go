package diagnose

import (
	"cmp"
	"context"
	"net/url"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/parallel"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/trust"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// workspaceJobs are the machines' jobs, with the events that outlive them.
type workspaceJobs struct {
	works    map[spec.Ref]rancher.Work
	warnings warnings
	err      error
}

func (r *fleetRun) readJobs(ctx context.Context, clusters []*fleet.Cluster) {
	for _, c := range clusters {
		if r.jobs[c.Namespace] != nil {
			continue
		}
		jobs := &workspaceJobs{warnings: warnings{}}
		jobs.err = parallel.All(
			func() (err error) {
				jobs.works, err = r.fleet.Server.Works(ctx, c.Namespace)
				return err
			},
			func() error { return jobs.warnings.read(ctx, r.fleet.Server.Client, c.Namespace) }).First()
		r.jobs[c.Namespace] = jobs
	}
}

func (r *fleetRun) jobOf(ctx context.Context, m *fleet.Machine) jobView {
	work := r.jobs[m.Workspace].works[spec.Ref{Namespace: m.Workspace, Name: m.Name}]
	job := jobView{pod: work.Pod, failure: m.Failure, refusal: cmp.Or(work.Job, &rancher.Job{}).Refusal}
	job.isCutOff = work.Job.IsCutOff(m.HarvesterMachine, job.pod)
	if len(r.Names) > 0 && !r.isNamed(m) {
		return job
	}
	if pod := job.pod; pod.HasFailed() {
		job.failure = pod.Output()
	} else if pod.Pod != nil && pod.Status.Phase == corev1.PodRunning {
		job.log, _ = r.fleet.Server.Log(ctx, pod.Pod, pod.Spec.Containers[0].Name, false, 0) // It only adds detail.
	}
	if ownProblem(job.failure) == nil && failedDownload.MatchString(job.failure) {
		job.download = r.retryDownload(ctx, job.pod)
	}
	return job
}

// retryDownload tries it with the job's CAs, since Rancher's script hides the cause.
// What was seen reads on from "the job failed to download the driver, ".
func (r *fleetRun) retryDownload(ctx context.Context, pod rancher.JobPod) *problem.Problem {
	if pod.Pod == nil {
		return problem.New(problem.DownloadFailed, "and its pod is gone")
	}
	certificates, err := r.fleet.Server.JobCAs(ctx, pod)
	source, parseErr := url.Parse(pod.Argument("--driver-download-url"))
	if err = cmp.Or(err, parseErr); err != nil {
		return problem.New(problem.DownloadFailed, "which cannot be tried again: %s", problem.From(err).Seen)
	}
	sum, trusted := pod.Argument("--driver-hash"), string(trust.Inline(string(certificates)))
	try, _ := r.downloads.LoadOrStore(source.String()+sum+trusted, sync.OnceValue(func() error {
		return r.TryDownload(ctx, source, sum, trusted)
	}))
	err = try.(func() error)()
	if err == nil {
		return problem.New(problem.DownloadFailed,
			"which works from this computer; so the cause is in the DNS, route or proxy of Rancher's cluster")
	}
	cause := *problem.From(err)
	cause.Seen = "and so does this computer with the job's CAs: " + cause.Seen
	if cause.Code == problem.UnknownCA {
		cause.Advise("Put that CA into Rancher's cacerts setting or the secret cattle-system/tls-additional, " +
			"or use rancher install, whose jobs download nothing.")
	}
	return &cause
}
