package diagnose

import (
	"cmp"
	"context"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/trust"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// judgeJob tells what Rancher and its job say of a machine. It reports whether the create job has succeeded.
func (r *fleetRun) judgeJob(ctx context.Context, v *review, m *fleet.Machine) bool {
	pod, hasPod := r.jobs[m.Workspace].pods[spec.Ref{Namespace: m.Workspace, Name: m.Name}]
	output := m.Failure
	job := "create"
	if hasPod && pod.Status.Phase == corev1.PodFailed {
		output = pod.Output()
	}
	if m.DeletionTimestamp != nil {
		job = "remove"
	}
	var reason, message string
	if hasPod && pod.Status.Phase == corev1.PodPending {
		reason, message = rancher.Obstacle(pod.Pod)
	}
	switch hasSucceeded := m.Joined || m.Created; {
	case rancher.CannotPull(reason):
		v.find(m.VMName, problem.JobImageUnusable, "the %s job of %s cannot pull its image", job, m.Name).
			showing(message).
			Advise("Give Rancher's cluster that image and its registry's login. rancher status says more.")
	case reason != "" && reason != "ContainerCreating" && reason != "PodInitializing":
		v.find(m.VMName, problem.JobNotStarted, "the %s job of %s has not started: %s", job, m.Name, reason).
			showing(message)
	case output != "" && (job == "remove" || !hasSucceeded):
		r.judgeFailure(ctx, v, m, pod, "the "+job+" job of "+m.Name+" failed", output)
	case job == "remove":
		v.Warn(problem.NotJoined, "Rancher is removing machine %s", m.Name).
			Advise("If that lasts, run doctor for its cluster.")
	case !hasSucceeded:
		v.find(m.VMName, problem.NotJoined, "the create job of %s has not finished", m.Name).
			showing(r.jobLog(ctx, pod)).
			Advise("Wait, or follow its log: kubectl -n %s logs -f -l rke.cattle.io/infra-machine-name=%s",
				m.Workspace, m.Name)
	case !m.Joined:
		v.find(m.VMName, problem.NotJoined, "machine %s has not joined: Rancher is %s",
			m.Name, cmp.Or(m.Awaited, "waiting for its node"))
	}
	return m.Joined || m.Created
}

func (r *fleetRun) jobLog(ctx context.Context, pod rancher.JobPod) string {
	if pod.Pod == nil || pod.Status.Phase != corev1.PodRunning {
		return ""
	}
	text, _ := r.fleet.Server.Log(ctx, pod.Pod, pod.Spec.Containers[0].Name, false) // It only adds detail.
	return text
}

var (
	codeInOutput   = regexp.MustCompile(`\b([A-Z][A-Za-z]+): (.+)`)
	failedDownload = regexp.MustCompile(`failed sha256 checksum|download of driver from \S+ failed`)
)

// ownProblem finds the error with which this driver has ended a job.
// A job's output ends with it, and its warnings come before.
func ownProblem(output string) *problem.Problem {
	for _, line := range slices.Backward(strings.Split(output, "\n")) {
		if strings.Contains(line, "Warning: ") || strings.Contains(line, "Still waiting: ") ||
			strings.Contains(line, "Trying again after ") {
			continue
		}
		for rest := line; ; {
			match := codeInOutput.FindStringSubmatch(rest)
			if match == nil {
				break
			}
			if code := problem.Code(match[1]); code.IsKnown() {
				return readProblem(code, hideCredentials(match[2]))
			}
			rest = match[2]
		}
	}
	return nil
}

// readProblem splits an error's text into what was seen and the remedy: the catalogue's, or else the last sentence.
func readProblem(code problem.Code, text string) *problem.Problem {
	if seen, _, found := strings.Cut(text, ". "+code.Remedy()); found && code.Remedy() != "" {
		return problem.New(code, "%s", seen)
	}
	end := strings.LastIndex(text, ". ")
	if end < 0 {
		return problem.New(code, "%s", text)
	}
	remedy := problem.OneLine(text[end+2:])
	if !strings.HasSuffix(remedy, "?") {
		remedy += "."
	}
	return problem.New(code, "%s", text[:end]).Advise("%s", remedy)
}

func (r *fleetRun) judgeFailure(
	ctx context.Context, v *review, m *fleet.Machine, pod rancher.JobPod, failed, output string,
) {
	cause := ownProblem(output)
	switch {
	case cause != nil:
		cause.Seen = failed + ": " + cause.Seen
		v.add(m.VMName, m.Credential.Advice().Readvise(cause)).fromJob = true
		return
	case !failedDownload.MatchString(output):
		cause = problem.New(problem.JobFailed, "%s", failed)
	case pod.Pod == nil:
		cause = problem.New(problem.DownloadFailed, "%s to download the driver, and its pod is gone", failed)
	default:
		cause = r.explainDownload(ctx, pod, failed+" to download the driver")
	}
	v.add(m.VMName, cause).showing(output).fromJob = true
}

// explainDownload tries it again with the job's CAs, since Rancher's script hides the cause.
func (r *fleetRun) explainDownload(ctx context.Context, pod rancher.JobPod, failed string) *problem.Problem {
	certificates, err := r.fleet.Server.JobCAs(ctx, pod)
	source, parseErr := url.Parse(pod.Argument("--driver-download-url"))
	if err = cmp.Or(err, parseErr); err != nil {
		return problem.New(problem.DownloadFailed, "%s, which cannot be tried again: %s",
			failed, problem.From(err).Seen)
	}
	sum, trusted := pod.Argument("--driver-hash"), string(trust.Inline(string(certificates)))
	try, _ := r.downloads.LoadOrStore(source.String()+sum+trusted, sync.OnceValue(func() error {
		return r.TryDownload(ctx, source, sum, trusted)
	}))
	err = try.(func() error)()
	if err == nil {
		return problem.New(problem.DownloadFailed,
			"%s, which works from this computer; so the cause is in the DNS, route or proxy of Rancher's cluster",
			failed)
	}
	cause := *problem.From(err)
	cause.Seen = failed + ", and so does this computer with the job's CAs: " + cause.Seen
	if cause.Code == problem.UnknownCA {
		cause.Advise(
			"Put that CA into Rancher's cacerts setting or the secret cattle-system/tls-additional, " +
				"or use rancher install, whose jobs download nothing.")
	}
	return &cause
}
