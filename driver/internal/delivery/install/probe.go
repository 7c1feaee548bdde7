package install

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/canary"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/jobimage"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

var probeLabels = map[string]string{"docker-machine-driver-harvester/probe": "true"}

// probePod runs the image as a job does, up to the point where rancher-machine would create something.
func (s *site) probePod(image, architecture string) *corev1.Pod {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: rancher.DefaultWorkspace,
			Name:      "harvester-driver-probe-" + strings.ToLower(rand.Text()[:8]),
			Labels:    probeLabels,
		},
		Spec: corev1.PodSpec{
			RestartPolicy:                corev1.RestartPolicyNever,
			AutomountServiceAccountToken: ptr.To(false),
			Containers: []corev1.Container{{
				Name:            "machine",
				Image:           image,
				ImagePullPolicy: s.pullPolicy(),
				SecurityContext: &corev1.SecurityContext{
					RunAsUser: ptr.To[int64](jobimage.JobUser), RunAsGroup: ptr.To[int64](jobimage.JobUser),
				},
				Env: []corev1.EnvVar{{Name: canary.ClustersVariable, Value: "probe/probe"}},
				Args: []string{
					"--driver-download-url=https://127.0.0.1:1/assets/docker-machine-driver-harvester",
					"--secret-namespace=probe",
					"--version", "create", "--harvester-cluster-name=probe",
				},
			}},
		},
	}
	if architecture != "" {
		pod.Spec.NodeSelector = map[string]string{corev1.LabelOSStable: "linux", corev1.LabelArchStable: architecture}
	}
	// A pod that names none would get those of the default service account, which a job does not use.
	names := s.jobPullSecrets()
	if len(names) == 0 {
		names = []string{"jobs-have-no-pull-secret"}
	}
	for _, name := range names {
		pod.Spec.ImagePullSecrets = append(pod.Spec.ImagePullSecrets, corev1.LocalObjectReference{Name: name})
	}
	return pod
}

func (s *site) pullPolicy() corev1.PullPolicy {
	policy := corev1.PullPolicy(s.settings[rancher.PullPolicySetting].Effective())
	if policy != corev1.PullNever && policy != corev1.PullIfNotPresent {
		return corev1.PullAlways
	}
	return policy
}

// judgeProbe reports whether the pod has run the driver, or why it never will.
func judgeProbe(pod *corev1.Pod) (bool, error) {
	if pod == nil {
		return false, problem.New(problem.Conflict, "the pod that tries the image was deleted").
			Advise("Run one install at a time.")
	}
	image := pod.Spec.Containers[0].Image
	if reason, message := rancher.Obstacle(pod); rancher.CannotPull(reason) {
		return false, problem.New(problem.JobImageUnusable, "Rancher's cluster cannot pull %s: %s: %s",
			image, reason, message).
			Advise(
				"Give its nodes that registry's login and CA, for RKE2 and K3s in registries.yaml. " +
					"Jobs get no pull secret before Rancher 2.15.")
	}
	output := pod.Status.Message
	for _, status := range pod.Status.ContainerStatuses {
		if ended := status.State.Terminated; ended != nil {
			output = ended.Message
		}
	}
	usedAnotherDriver := output != "" && !strings.Contains(output, "Using the built-in")
	switch {
	case pod.Status.Phase == corev1.PodFailed, pod.Status.Phase == corev1.PodSucceeded && usedAnotherDriver:
		return false, problem.New(problem.JobImageUnusable, "%s does not run this driver in Rancher's cluster: %s",
			image, output).
			Advise("Leave --base out, or set it to a copy of Rancher's own job image.")
	default:
		return pod.Status.Phase == corev1.PodSucceeded, nil
	}
}

// probe proves that a node of each architecture can pull and run the image.
func (r *run) probe(ctx context.Context, s *site, image string, architectures []string) error {
	defer r.removeProbes(context.WithoutCancel(ctx))
	waiting, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	if len(architectures) == 0 {
		architectures = []string{""} // Any node.
	}
	pods := r.server.Pods(rancher.DefaultWorkspace)
	for _, architecture := range architectures {
		r.Say(strings.TrimSpace("Trying the image in Rancher's cluster " + architecture))
		pod, err := pods.CreateOrGet(waiting, s.probePod(image, architecture))
		if err != nil {
			return err
		}
		err = pods.Until(waiting, pod.Name, func(now *corev1.Pod) (bool, error) {
			pod = cmp.Or(now, pod)
			return judgeProbe(now)
		})
		switch {
		case ctx.Err() != nil:
			return errInterrupted
		case errors.Is(err, kube.ErrTimeUp):
			reason, message := rancher.Obstacle(pod)
			return problem.New(problem.JobImageUnusable, "after %s, the pod that tries %s is %s %s %s",
				r.Timeout, image, pod.Status.Phase, reason, message).
				Advise("Raise --timeout, or see why the pod waits: kubectl -n fleet-default get events")
		case err != nil:
			return err
		}
	}
	return nil
}

// removeProbes also takes those of a run that was killed.
func (r *run) removeProbes(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, cleanupTimeout)
	defer cancel()
	pods := r.server.Pods(rancher.DefaultWorkspace)
	found, err := pods.List(ctx, kube.Selector{Labels: probeLabels}, nil)
	for _, pod := range found {
		err = cmp.Or(err, pods.Delete(ctx, pod))
	}
	if err != nil {
		r.warn(problem.From(err))
	}
}
