package install

import (
	"context"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/values"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/webhook"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

// longestSilence is how long the API server may fail to reach a ready webhook. Endpoints take seconds to update.
const longestSilence = time.Minute

// callTarget returns a chosen cluster with which to test the webhook, or nil.
// It prefers a newly chosen cluster, whose answer proves that the API server has the new list.
func (s *site) callTarget(v *values.Values) (target *rancher.Cluster) {
	present := s.chart.copyOfValues()
	for _, c := range s.chosenBy(v) {
		if target == nil || !present.Chooses(c.Ref()) {
			target = c
		}
	}
	return target
}

// testWebhook makes a dry run of a job's pod for the cluster, which may be nil.
// The pod's machine does not exist, so the only correct answer is the webhook's refusal.
func (r *run) testWebhook(ctx context.Context, cluster *rancher.Cluster) (WebhookState, error) {
	if cluster == nil {
		return Ready, nil
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	attempts := r.server.Attempts
	r.server.Attempts = 1
	defer func() { r.server.Attempts = attempts }()
	name := strings.TrimRight(cluster.Name[:min(len(cluster.Name), 55)], "-.") + "-no-such"
	container := webhook.Container(values.Image{Repository: "none", Tag: "0"})
	_, err := r.server.Pods(cluster.Namespace).DryRun(ctx, &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{
			rancher.JobKindLabel: rancher.HarvesterMachineKind, rancher.JobMachineLabel: name,
		}},
		Spec: corev1.PodSpec{Containers: []corev1.Container{container}},
	})
	switch {
	case err == nil:
		return Down, problem.New(problem.WebhookDown, "the API server does not ask the webhook about the jobs of %s", cluster.Ref()).
			Advise("Run rancher install again.")
	case strings.Contains(err.Error(), webhook.NoMachine):
		return Answers, nil
	case strings.Contains(err.Error(), webhook.ChosenHook):
		return Down, problem.New(problem.WebhookDown,
			"a test call for cluster %s failed: %s", cluster.Ref(), problem.From(err).Seen)
	default:
		return Ready, err
	}
}

// awaitWebhook returns once the webhook's rollout has finished, and the API server has had an answer from it.
func (r *run) awaitWebhook(ctx context.Context, s *site, v *values.Values) error {
	reading, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	d, err := deployments(r.server, s.chart.namespace).Get(reading, values.Name)
	if err != nil {
		return err
	}
	if d == nil {
		return problem.New(problem.Conflict, "Deployment %s/%s was deleted meanwhile", s.chart.namespace, values.Name)
	}
	if _, err := r.awaitRollout(ctx, d, d.rolloutFailedAt(), problem.WebhookDown); err != nil {
		return err
	}
	_ = wait.PollUntilContextTimeout(ctx, time.Second/2, min(r.Timeout, longestSilence), true,
		func(context.Context) (bool, error) {
			_, err = r.testWebhook(ctx, s.callTarget(v))
			return !problem.Is(err, problem.WebhookDown) && !problem.Transient(err), nil
		})
	return err
}
