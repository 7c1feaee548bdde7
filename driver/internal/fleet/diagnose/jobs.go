package diagnose

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// observeJob reports a job that has failed or cannot start. hasOwnCode says that this driver gave the reason.
func (j *judging) observeJob(m *machine) (hasFailed, hasOwnCode bool) {
	r, job := m.inRancher, m.inRancher.job
	what := "the create job of " + r.Name
	if r.isRemoving() {
		what = "the remove job of " + r.Name
	}
	var reason, message string
	if job.Pod.Pod != nil && job.Pod.Status.Phase == corev1.PodPending {
		reason, message = rancher.Obstacle(job.Pod.Pod)
	}
	isSlow := reason == "ContainerCreating" || reason == "PodInitializing"
	isNotCreated := !r.Created && !r.Joined
	o := observation{part: jobPart}
	switch stuck := job.Pod.StuckOnInit(j.now); {
	case stuck != nil:
		o.Problem = stuck
	case job.Job.IsCutOff(r.HarvesterMachine, job.Pod) && (r.isRemoving() || !r.Joined):
		o.Problem = problem.New(problem.JobFailed,
			"the create job of %s has lost its pod, as in an eviction, and Rancher waits for it for ever", r.Name).
			Advise("To have Rancher remove the machine and its VM, run: rancher retry %s", r.Name)
		o.said = job.failure
	case job.Job != nil && job.Job.Refusal != "":
		o.Problem = problem.New(problem.JobNotStarted, "Kubernetes cannot create a pod for %s", what).
			Advise("Fix what rejects the pod; the job then starts by itself. If this driver's webhook rejects it, run rancher status.")
		o.said = job.Job.Refusal
	case rancher.CannotPull(reason):
		o.Problem = problem.New(problem.JobImageUnusable, "%s cannot pull %s", what, job.Pod.Spec.Containers[0].Image).
			Advise("Give Rancher's cluster that image, and its registry's login and CA.")
		o.said = message
	case reason != "" && (!isSlow || !j.isWithin(startingTime, job.Pod.CreationTimestamp.Time)):
		o.Problem = problem.New(problem.JobNotStarted, "%s has not started: %s", what, reason).
			Advise("Read its events: kubectl -n %s describe pod %s", r.Workspace, job.Pod.Name)
		o.said = joinLines(message, describeEvent(j.jobWarnings.about("Pod", &job.Pod.ObjectMeta)))
	case job.failure != "" && (r.isRemoving() || isNotCreated):
		o = j.failureOf(m, what+" failed")
	default:
		return false, false
	}
	j.reviews[jobCheck].seeOn(m.name, o)
	return true, o.origin == ""
}

func (j *judging) failureOf(m *machine, failed string) observation {
	r := m.inRancher
	o := observation{part: jobPart}
	switch cause := ownProblem(r.job.failure); {
	case cause != nil:
		cause.Seen = failed + ": " + cause.Seen
		o.Problem = r.Credential.Advice().Readvise(cause)
		o.Remedy = strings.TrimSuffix(o.Remedy, " Then retry the removal.")
		if problem.Is(cause, problem.RemoveTimeout, problem.StopTimeout) {
			o.kind, o.awaits = symptom, []part{hostPart, vmPart}
		} else if isCredentialFault(cause) {
			o.awaits = []part{credentialPart}
		}
	case r.job.download != nil:
		cause := *r.job.download
		cause.Seen = failed + " to download the driver, " + cause.Seen
		o.Problem, o.log = &cause, r.job.failure
	default:
		o.Problem = readMore(problem.New(problem.JobFailed, "%s", failed),
			"run: kubectl -n %s logs -l %s=%s --tail=-1", r.Workspace, rancher.JobMachineLabel, r.Name)
		o.log, o.origin, o.awaits = r.job.failure, fromJob, []part{credentialPart}
		if !r.isRemoving() {
			o.awaitsOthers = []need{{poolConfigPart, "pool " + r.pool}}
		}
	}
	if r.isRemoving() {
		retry := fmt.Sprintf(`Rancher does not try again by itself. Unless the watcher does, run "rancher retry --cluster %s".`, j.rancher)
		o.nextStep = joinLines(retry, r.forcedRemovalAdvice())
	}
	return o
}

// CodeOfFailure names the cause in a failed job's output.
func CodeOfFailure(output string) problem.Code {
	if own := ownProblem(output); own != nil {
		return own.Code
	}
	return interpret(observation{Problem: problem.New(problem.JobFailed, ""), origin: fromJob, log: output}).Code
}

var (
	progressLine   = regexp.MustCompile(`Warning: |Still waiting: |Trying again after `)
	codedText      = regexp.MustCompile(`\b([A-Z][A-Za-z]+): (.+)`)
	failedDownload = regexp.MustCompile(`failed sha256 checksum|download of driver from \S+ failed`)
)

// ownProblem returns the error with which this driver ended a job, or nil.
// The error is at the end of the job's output, after any warnings.
func ownProblem(output string) *problem.Problem {
	for _, line := range slices.Backward(strings.Split(output, "\n")) {
		if progressLine.MatchString(line) {
			continue
		}
		// The code may follow other prefixes, as in "CreateError: ImageMissing: ...".
		for m := codedText.FindStringSubmatch(line); m != nil; m = codedText.FindStringSubmatch(m[2]) {
			if code := problem.Code(m[1]); code.IsKnown() {
				return readProblem(code, m[2])
			}
		}
	}
	return nil
}

// readProblem splits an error's text into what was seen and the remedy: the catalogue's, or else the last sentence.
func readProblem(code problem.Code, text string) *problem.Problem {
	for _, remedy := range []string{code.Remedy(), spec.InRancher(code.Remedy())} {
		start, _, _ := strings.Cut(remedy, "<") // From there on, the job has filled in the VM's names.
		if seen, rest, found := strings.Cut(text, ". "+start); found && start != "" {
			return problem.New(code, "%s", seen).Advise("%s", start+strings.TrimRight(rest, " \r"))
		}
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
