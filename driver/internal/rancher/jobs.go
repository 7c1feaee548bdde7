package rancher

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// JobPod is one attempt of a machine's create or remove job.
type JobPod struct{ *corev1.Pod }

// JobPods returns the newest pod for each of a workspace's machines that has one.
func (s Server) JobPods(ctx context.Context, workspace string) (map[string]JobPod, error) {
	ofThisDriver := kube.Selector{Labels: map[string]string{"rke.cattle.io/infra-machine-kind": "HarvesterMachine"}}
	pods, err := s.Pods(workspace).List(ctx, ofThisDriver, nil)
	slices.SortStableFunc(pods, func(a, b *corev1.Pod) int {
		return a.CreationTimestamp.Compare(b.CreationTimestamp.Time)
	})
	newest := map[string]JobPod{}
	for _, pod := range pods {
		newest[pod.Labels["rke.cattle.io/infra-machine-name"]] = JobPod{pod}
	}
	return newest, err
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
	for _, status := range pod.Status.ContainerStatuses {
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
