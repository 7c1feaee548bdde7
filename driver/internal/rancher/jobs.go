package rancher

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	wranglername "github.com/rancher/wrangler/v3/pkg/name"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// What Rancher gives each of its jobs, and their pods.
const (
	JobKindLabel    = "rke.cattle.io/infra-machine-kind"
	JobMachineLabel = "rke.cattle.io/infra-machine-name"
	JobRemovesLabel = "rke.cattle.io/infra-remove"
	JobContainer    = "machine"
	// JobUser is also the group.
	JobUser = 1000
)

// JobPod is one attempt of a machine's create or remove job.
type JobPod struct{ *corev1.Pod }

// Job is a machine's create or remove job.
type Job struct {
	metav1.ObjectMeta `json:"metadata"`
	Status            struct {
		Conditions
		Active int
	} `json:"status"`
	// Refusal is why Kubernetes can make no pod for it, or empty. Only the job's events say that.
	Refusal string `json:"-"`
}

// MachineOf names the machine that a job or its pod is for.
func MachineOf(object metav1.Object) spec.Ref {
	return spec.Ref{Namespace: object.GetNamespace(), Name: object.GetLabels()[JobMachineLabel]}
}

// Removes reports whether this is a remove job, rather than a create job.
func (j *Job) Removes() bool { return j.Labels[JobRemovesLabel] == "true" }

// Has reports whether a condition, such as Failed or Complete, is true.
func (j *Job) Has(conditionType string) bool { return j.Status.Find(conditionType).isTrue() }

// IsCutOff reports a create job that has failed, and left no pod to say so, as after an eviction.
// Rancher then waits for ever. The job may be nil. pod is its newest pod.
func (j *Job) IsCutOff(m *HarvesterMachine, pod JobPod) bool {
	hasEnded := func(status corev1.ContainerStatus) bool { return status.State.Terminated != nil }
	return j != nil && !j.Removes() && j.Has("Failed") && m != nil && m.CreationBegun &&
		(pod.Pod == nil || !slices.ContainsFunc(pod.Status.ContainerStatuses, hasEnded))
}

// JobName returns the name of a machine's job.
func JobName(machine string) string {
	return wranglername.SafeConcatName(machine, "machine", "provision")
}

// JobsIn gives access to the jobs in a namespace of any cluster. An empty namespace means all.
func JobsIn(client *kube.Client, namespace string) kube.Resource[Job] {
	return kube.Of[Job](client, schema.GroupVersion{Group: "batch", Version: "v1"}, "jobs", namespace)
}

// Work is a machine's present job, and its newest pod. Either may be missing.
type Work struct {
	Job *Job
	Pod JobPod
}

// IsWaiting reports a job that has not ended, and has no pod that has started.
func (w Work) IsWaiting() bool {
	if w.Job == nil || w.Job.Has("Complete") || w.Job.Has("Failed") {
		return false
	}
	return w.Job.Refusal != "" || w.Pod.Pod == nil || w.Pod.Status.Phase == corev1.PodPending
}

// Works returns the jobs of every node driver, by their machines. An empty workspace means all.
// With an error, it still returns what could be read.
func (s Server) Works(ctx context.Context, workspace string) (map[spec.Ref]Work, error) {
	jobs, jobErr := JobsIn(s.Client, workspace).List(ctx, kube.Selector{Having: JobKindLabel}, nil)
	pods, podErr := s.Pods(workspace).List(ctx, kube.Selector{Having: JobKindLabel}, nil)
	works, podless := map[spec.Ref]Work{}, map[types.UID]*Job{}
	for _, job := range jobs {
		works[MachineOf(job)] = Work{Job: job}
		if job.Status.Active == 0 && len(job.Status.Conditions.Conditions) == 0 {
			podless[job.UID] = job
		}
	}
	for _, pod := range pods {
		work := works[MachineOf(pod)]
		if work.Pod.Pod == nil || !pod.CreationTimestamp.Before(&work.Pod.CreationTimestamp) {
			works[MachineOf(pod)] = Work{work.Job, JobPod{pod}}
		}
	}
	if len(podless) == 0 {
		return works, cmp.Or(jobErr, podErr)
	}
	events, err := s.Events(workspace).List(ctx, kube.Warnings, func(event *corev1.Event) bool {
		return event.Reason == "FailedCreate" && podless[event.InvolvedObject.UID] != nil
	})
	slices.SortStableFunc(events, func(a, b *corev1.Event) int { return kube.LastSeen(a).Compare(kube.LastSeen(b)) })
	for _, event := range events {
		podless[event.InvolvedObject.UID].Refusal = event.Message
	}
	return works, cmp.Or(podErr, err)
}

// longestInit is far above the seconds that the driver's init container takes, with the pull of its image.
const longestInit = 5 * time.Minute

// StuckOnInit returns a problem if the pod is stuck in its init containers, and otherwise nil.
// Rancher reads only the job's own container, so it shows no error for such a pod, and replaces nothing.
func (p JobPod) StuckOnInit(now time.Time) *problem.Problem {
	if p.Pod == nil || p.DeletionTimestamp != nil {
		return nil
	}
	states := map[string]corev1.ContainerState{}
	for _, status := range p.Status.InitContainerStatuses {
		states[status.Name] = status.State
	}
	for _, container := range p.Spec.InitContainers {
		reason, message := Obstacle(p.Pod)
		code, first := problem.JobNotStarted, ""
		switch ended := states[container.Name].Terminated; {
		case ended != nil && ended.ExitCode == 0, container.RestartPolicy != nil: // The second is a sidecar.
			continue
		case ended != nil:
			reason = cmp.Or(ended.Reason, "Error")
			message = cmp.Or(ended.Message, fmt.Sprint("exit code ", ended.ExitCode))
		case p.Status.Phase == corev1.PodFailed:
			reason, message = p.Status.Reason, p.Status.Message
		case CannotPull(reason):
			code, first = problem.JobImageUnusable, PullAdvice+" "
		case p.Spec.NodeName == "" || now.Sub(p.CreationTimestamp.Time) < longestInit:
			return nil
		}
		machine := p.Labels[JobMachineLabel]
		return problem.New(code, "the job of %s/%s is stuck on its init container, %s: %s: %s",
			p.Namespace, machine, container.Image, cmp.Or(reason, "it still runs"), message).
			Advise("%sTo run the job again: rancher retry %s", first, machine)
	}
	return nil
}

// PullAdvice is for a job that cannot pull the driver's image.
const PullAdvice = "Give the nodes that registry's login and CA, for RKE2 and K3s in registries.yaml. Or name a Secret in the chart's imagePullSecrets, and put it into each workspace and the chart's namespace."

// Argument returns the value of one of the job's flags.
func (p JobPod) Argument(flag string) string {
	for _, arg := range p.Spec.Containers[0].Args {
		if value, found := strings.CutPrefix(arg, flag+"="); found {
			return value
		}
	}
	return ""
}

// HasFailed is false if there is no pod.
func (p JobPod) HasFailed() bool { return p.Pod != nil && p.Status.Phase == corev1.PodFailed }

// Output is the end of what a pod printed, once it has ended.
func (p JobPod) Output() string {
	for _, status := range p.Status.ContainerStatuses {
		if ended := status.State.Terminated; ended != nil {
			return cmp.Or(ended.Message, fmt.Sprintf("exit code %d %s", ended.ExitCode, ended.Reason))
		}
	}
	return p.Status.Message
}

// JobCAs returns the certificates that Rancher has mounted in a job.
func (s Server) JobCAs(ctx context.Context, pod JobPod) (certificates []byte, _ error) {
	for _, volume := range pod.Spec.Volumes {
		if volume.Name != "machine-certs" || volume.Secret == nil {
			continue
		}
		secret, err := s.Secrets(pod.Namespace).Get(ctx, volume.Secret.SecretName)
		if err != nil {
			return nil, err
		}
		if secret == nil {
			return nil, problem.New(problem.Conflict, "Rancher has removed the job meanwhile")
		}
		certificates = append(certificates, filesOf(secret)...)
	}
	return certificates, nil
}

// Obstacle returns why a pod does not run, in Kubernetes' words.
func Obstacle(pod *corev1.Pod) (reason, message string) {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
			return condition.Reason, condition.Message
		}
	}
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if waiting := status.State.Waiting; waiting != nil {
			return waiting.Reason, waiting.Message
		}
	}
	return "", ""
}

// CannotPull reports whether a container's waiting reason means that its image cannot be pulled.
func CannotPull(reason string) bool {
	return slices.Contains([]string{
		"ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName", "RegistryUnavailable",
	}, reason)
}
