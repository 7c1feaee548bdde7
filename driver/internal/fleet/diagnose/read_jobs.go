package diagnose

import (
	"cmp"
	"context"
	"net/url"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/trust"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// FailedJob is what is left of the create job of a machine that Rancher has replaced.
type FailedJob struct {
	Machine spec.Ref
	// Output is empty if only an event is left.
	Output string
	At     time.Time
}

// readJobs reads the machines' jobs, and the events that outlive them.
func (r *fleetRun) readJobs(ctx context.Context, clusters []*fleet.Cluster) (err error) {
	r.jobs, err = r.fleet.Works(ctx)
	for _, workspace := range distinct(mapEach(clusters, func(c *fleet.Cluster) string { return c.Namespace })) {
		err = cmp.Or(err, r.jobWarnings.read(ctx, r.fleet.Server.Client, workspace))
	}
	return err
}

func (r *fleetRun) jobOf(ctx context.Context, m *fleet.Machine) jobView {
	job := jobView{Work: r.jobs[spec.Ref{Namespace: m.Workspace, Name: m.Name}], failure: m.Failure}
	if len(r.Names) > 0 && !r.isNamed(m) {
		return job
	}
	if pod := job.Pod; pod.HasFailed() {
		job.failure = pod.Output()
	} else if pod.Pod != nil && pod.Status.Phase == corev1.PodRunning && !r.fleet.IsOffline {
		job.log, _ = r.fleet.Server.Log(ctx, pod.Pod, pod.Spec.Containers[0].Name, false, 0) // It only adds detail.
	}
	if r.TryDownload != nil && ownProblem(job.failure) == nil && failedDownload.MatchString(job.failure) {
		job.download = r.retryDownload(ctx, job.Pod)
	}
	return job
}

// retryDownload repeats a failed download with the job's CAs, since Rancher's script hides the cause.
// The problem's text continues the sentence "the job failed to download the driver, ".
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
		return problem.New(problem.DownloadFailed, "which works from this computer; so the cause is in the DNS, route or proxy of Rancher's cluster")
	}
	cause := *problem.From(err)
	cause.Seen = "and so does this computer with the job's CAs: " + cause.Seen
	if cause.Code == problem.UnknownCA {
		cause.Advise("Put that CA into Rancher's cacerts setting or the secret cattle-system/tls-additional, or use rancher install, whose jobs download nothing.")
	}
	return &cause
}
