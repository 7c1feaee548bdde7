package install

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/values"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/webhook"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

var probeLabels = map[string]string{"docker-machine-driver-harvester/probe": "true"}

// imageUse is an image that the jobs of a workspace would pull.
type imageUse struct {
	workspace string
	image     values.Image
}

func (s *site) usesOf(v *values.Values) (uses []imageUse) {
	add := func(workspace string, image values.Image) {
		image.PullPolicy = cmp.Or(image.PullPolicy, corev1.PullIfNotPresent)
		if !slices.Contains(uses, imageUse{workspace, image}) {
			uses = append(uses, imageUse{workspace, image})
		}
	}
	add(rancher.DefaultWorkspace, v.Image)
	for _, c := range s.chosenBy(v) {
		add(c.Namespace, v.ImageOf(c.Ref()))
	}
	return uses
}

// untestedUses returns the uses that are new in the plan. Rancher shows no error if an init image cannot be pulled.
func (p *plan) untestedUses() []imageUse {
	wanted := p.site.usesOf(p.next)
	present := p.site.chart.values
	if present == nil || !slices.Equal(present.ImagePullSecrets, p.next.ImagePullSecrets) {
		return wanted
	}
	known := p.site.usesOf(present)
	return slices.DeleteFunc(wanted, func(u imageUse) bool { return slices.Contains(known, u) })
}

// probePod runs the image as a job's init container would, and with the same logins.
func (p *plan) probePod(u imageUse, architecture string) *corev1.Pod {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: u.workspace, Name: "harvester-driver-probe-" + strings.ToLower(rand.Text()[:8]),
			Labels: probeLabels,
		},
		Spec: corev1.PodSpec{
			RestartPolicy:                corev1.RestartPolicyNever,
			AutomountServiceAccountToken: ptr.To(false),
			Containers:                   []corev1.Container{webhook.Container(u.image, "version")},
			ImagePullSecrets:             slices.Clone(p.next.ImagePullSecrets),
		},
	}
	if architecture != "" {
		pod.Spec.NodeSelector = map[string]string{corev1.LabelOSStable: "linux", corev1.LabelArchStable: architecture}
	}
	// A pod with no pull secret would get those of the default service account, which a job does not use.
	names := p.site.jobPullSecrets()
	if len(names)+len(pod.Spec.ImagePullSecrets) == 0 {
		names = []string{"jobs-have-no-pull-secret"}
	}
	for _, name := range names {
		pod.Spec.ImagePullSecrets = append(pod.Spec.ImagePullSecrets, corev1.LocalObjectReference{Name: name})
	}
	return pod
}

// judgeProbe reports whether the pod has run the driver, or why it never will.
func judgeProbe(pod *corev1.Pod) (bool, error) {
	if pod == nil {
		return false, problem.New(problem.Conflict, "the pod that tries the image was deleted").
			Advise("Run one install at a time.")
	}
	image := pod.Spec.Containers[0].Image
	if reason, message := rancher.Obstacle(pod); rancher.CannotPull(reason) {
		return false, problem.New(problem.JobImageUnusable, "a job in %s cannot pull %s: %s: %s",
			pod.Namespace, image, reason, message).
			Advise(rancher.PullAdvice)
	}
	if pod.Status.Phase == corev1.PodFailed {
		return false, problem.New(problem.JobImageUnusable, "%s does not run this driver in Rancher's cluster: %s",
			image, rancher.JobPod{Pod: pod}.Output()).
			Advise("Use an image that was built by rancher install --push-only.")
	}
	return pod.Status.Phase == corev1.PodSucceeded, nil
}

// probe proves that a node of each architecture can pull and run each new image.
func (r *run) probe(ctx context.Context, p *plan) error {
	uses := p.untestedUses()
	if len(uses) > 0 {
		defer r.removeProbes(context.WithoutCancel(ctx))
	}
	architectures := p.architectures
	if len(architectures) == 0 {
		architectures = []string{""} // Any node.
	}
	for _, u := range uses {
		for _, architecture := range architectures {
			subject := strings.TrimSpace(architecture + " image")
			r.Say("Checking that a pod in " + u.workspace + " can pull and run the " + subject)
			if err := r.runProbe(ctx, p.probePod(u, architecture)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *run) runProbe(ctx context.Context, wanted *corev1.Pod) error {
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	pods := r.server.Pods(wanted.Namespace)
	pod, err := pods.CreateOrGet(ctx, wanted)
	if err != nil {
		return err
	}
	err = pods.Until(ctx, pod.Name, func(now *corev1.Pod) (bool, error) {
		pod = cmp.Or(now, pod)
		return judgeProbe(now)
	})
	if errors.Is(err, kube.ErrTimeUp) {
		reason, message := rancher.Obstacle(pod)
		return problem.New(problem.JobImageUnusable, "after %s, the pod that tries %s is %s %s %s",
			r.Timeout, pod.Spec.Containers[0].Image, pod.Status.Phase, reason, message).
			Advise("Raise --timeout, or see why the pod waits: kubectl -n %s get events", pod.Namespace)
	}
	return err
}

// removeProbes deletes all probe pods, including those of a run that was killed.
func (r *run) removeProbes(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, cleanupTimeout)
	defer cancel()
	found, err := r.server.Pods("").List(ctx, kube.Selector{Labels: probeLabels}, nil)
	for _, pod := range found {
		err = cmp.Or(err, r.server.Pods(pod.Namespace).Delete(ctx, pod))
	}
	if err != nil {
		r.warn(problem.From(err))
	}
}
