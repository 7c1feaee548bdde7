package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

// deployment is Rancher's or the webhook's Deployment.
type deployment struct{ appsv1.Deployment }

func deployments(server rancher.Server, namespace string) kube.Resource[deployment] {
	return kube.Of[deployment](server.Client, appsv1.SchemeGroupVersion, "deployments", namespace)
}

func (d *deployment) String() string { return d.Namespace + "/" + d.Name }

func (d *deployment) replicas() int32 { return ptr.Deref(d.Spec.Replicas, 0) }

// pendingRollout says what a rollout still lacks, by the rules of "kubectl rollout status".
// It is empty when the rollout is over.
func (d *deployment) pendingRollout() string {
	switch status := d.Status; {
	case status.ObservedGeneration < d.Generation:
		return "the rollout has not begun"
	case status.UpdatedReplicas < d.replicas():
		return fmt.Sprintf("%d of %d pods are up to date", status.UpdatedReplicas, d.replicas())
	case status.Replicas > status.UpdatedReplicas:
		return "old pods are still stopping"
	case status.AvailableReplicas < status.UpdatedReplicas:
		return fmt.Sprintf("%d of %d pods are ready", status.AvailableReplicas, status.UpdatedReplicas)
	default:
		return ""
	}
}

// rolloutFailedAt is when Kubernetes declared a rollout failed, or else the zero time.
func (d *deployment) rolloutFailedAt() metav1.Time {
	for _, condition := range d.Status.Conditions {
		if condition.Type == appsv1.DeploymentProgressing && condition.Reason == "ProgressDeadlineExceeded" {
			return condition.LastUpdateTime
		}
	}
	return metav1.Time{}
}

// awaitRollout returns the Deployment as last seen, and a problem with the given code if the rollout does not finish.
// Kubernetes goes on showing an earlier rollout's failure for a while; ignoredFailure is that failure's time.
func (r *run) awaitRollout(
	ctx context.Context, d *deployment, ignoredFailure metav1.Time, code problem.Code,
) (*deployment, error) {
	waiting, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	said := ""
	err := deployments(r.server, d.Namespace).Until(waiting, d.Name, func(now *deployment) (bool, error) {
		if now == nil || now.UID != d.UID {
			return false, problem.New(problem.Conflict, "Deployment %s was deleted meanwhile", d)
		}
		if now.Generation < d.Generation { // Another API server's cache may lag.
			return false, nil
		}
		d = now
		if d.pendingRollout() == "" {
			return true, nil
		}
		if d.pendingRollout() != said {
			said = d.pendingRollout()
			r.Say(fmt.Sprintf("Waiting for %s: %s", d, said))
		}
		if failure := d.rolloutFailedAt(); !failure.IsZero() && !failure.Equal(&ignoredFailure) {
			return false, kube.ErrTimeUp
		}
		return false, nil
	})
	if errors.Is(err, kube.ErrTimeUp) {
		err = problem.New(code, "the rollout of %s did not finish: %s%s", d, d.pendingRollout(), r.podTrouble(ctx, d))
	}
	return d, err
}

// podTrouble returns why one of the Deployment's pods is not ready, as the end of a message, or "".
func (r *run) podTrouble(ctx context.Context, d *deployment) string {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	selector := kube.Selector{Labels: cmp.Or(d.Spec.Selector, &metav1.LabelSelector{}).MatchLabels}
	pods, _ := r.server.Pods(d.Namespace).List(ctx, selector, nil)
	for _, pod := range pods {
		if reason, message := rancher.Obstacle(pod); reason != "" {
			return fmt.Sprintf("; pod %s: %s: %s", pod.Name, reason, message)
		}
	}
	return ""
}
