package rancher

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"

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

// JobPods returns the newest pod for each machine that has one, of any node driver. An empty workspace means all.
func (s Server) JobPods(ctx context.Context, workspace string) (map[spec.Ref]JobPod, error) {
	pods, err := s.Pods(workspace).List(ctx, kube.Selector{Having: JobKindLabel}, nil)
	slices.SortStableFunc(pods, func(a, b *corev1.Pod) int {
		return a.CreationTimestamp.Compare(b.CreationTimestamp.Time)
	})
	newest := map[spec.Ref]JobPod{}
	for _, pod := range pods {
		newest[spec.Ref{Namespace: pod.Namespace, Name: pod.Labels[JobMachineLabel]}] = JobPod{pod}
	}
	return newest, err
}

// RefusedJob is one for which Kubernetes could make no pod.
type RefusedJob struct {
	Workspace, Machine string
	// Refusal is the API server's last answer.
	Refusal string
}

type job struct {
	metav1.ObjectMeta `json:"metadata"`
	Status            struct {
		Active     int
		Conditions []condition
	} `json:"status"`
}

// RefusedJobs returns the Harvester driver's jobs that still wait. Only their events say why.
func (s Server) RefusedJobs(ctx context.Context) (refused []RefusedJob, _ error) {
	ofThisDriver := kube.Selector{Labels: map[string]string{JobKindLabel: HarvesterMachineKind}}
	api := schema.GroupVersion{Group: "batch", Version: "v1"}
	waiting, err := kube.Of[job](s.Client, api, "jobs", "").List(ctx, ofThisDriver, func(j *job) bool {
		return j.Status.Active == 0 && len(j.Status.Conditions) == 0
	})
	if err != nil || len(waiting) == 0 {
		return nil, err
	}
	events, err := s.Events("").List(ctx, kube.Selector{Fields: fields.Set{"reason": "FailedCreate"}}, nil)
	slices.SortStableFunc(events, func(a, b *corev1.Event) int { return b.LastTimestamp.Compare(a.LastTimestamp.Time) })
	for _, j := range waiting {
		isOfJob := func(e *corev1.Event) bool { return e.InvolvedObject.UID == j.UID && e.Reason == "FailedCreate" }
		if i := slices.IndexFunc(events, isOfJob); i >= 0 {
			refused = append(refused, RefusedJob{j.Namespace, j.Labels[JobMachineLabel], events[i].Message})
		}
	}
	return refused, err
}

// Argument returns the value of one of the job's flags.
func (p JobPod) Argument(flag string) string {
	for _, arg := range p.Spec.Containers[0].Args {
		if value, found := strings.CutPrefix(arg, flag+"="); found {
			return value
		}
	}
	return ""
}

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
		for _, file := range secret.Data {
			certificates = append(append(certificates, file...), '\n')
		}
	}
	return certificates, nil
}

// Obstacle is why a pod does not run, in Kubernetes' words.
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

// CannotPull reports a reason with which a kubelet tells of an image that it cannot get.
func CannotPull(reason string) bool {
	return slices.Contains([]string{
		"ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName", "RegistryUnavailable",
	}, reason)
}
