package install

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

// deployment is Rancher's own, in the fields that matter here.
type deployment struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Replicas int32                `json:"replicas"`
		Paused   bool                 `json:"paused"`
		Selector metav1.LabelSelector `json:"selector"`
		Template struct {
			Spec struct {
				PullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets"`
				Containers  []container                   `json:"containers"`
			} `json:"spec"`
		} `json:"template"`
	} `json:"spec"`
	Status appsv1.DeploymentStatus `json:"status"`
}

type container struct {
	Name string      `json:"name"`
	Env  environment `json:"env"`
}

func deployments(server rancher.Server) kube.Resource[deployment] {
	return kube.Of[deployment](server.Client, appsv1.SchemeGroupVersion, "deployments", rancher.SystemNamespace)
}

// findDeployment goes by the container, since the Deployment is named after the Helm release.
func findDeployment(ctx context.Context, server rancher.Server) (*deployment, error) {
	found, err := deployments(server).List(ctx, kube.Selector{}, func(d *deployment) bool {
		return d.container() >= 0
	})
	switch {
	case err != nil:
		return nil, err
	case len(found) == 0:
		return nil, problem.New(problem.Unsupported, "%s has no Deployment of Rancher in %s",
			server.URL(), rancher.SystemNamespace).
			Advise(
				"Pass the kubeconfig of the cluster that Rancher runs in. For a Rancher in Docker, " +
					"see \"By hand\" in docs/install.md.")
	case len(found) > 1:
		return nil, problem.New(problem.Unsupported, "both %s and %s are Deployments of Rancher", found[0], found[1]).
			Advise("Delete the one that is not in use.")
	}
	return found[0], nil
}

func (d *deployment) String() string { return d.Namespace + "/" + d.Name }

// container is the index of Rancher's, or -1.
func (d *deployment) container() int {
	return slices.IndexFunc(d.Spec.Template.Spec.Containers, func(c container) bool {
		return c.Name == "rancher" || c.Env.find("CATTLE_PEER_SERVICE") != nil
	})
}

func (d *deployment) state() (state, error) {
	if d.container() < 0 {
		return state{}, problem.New(problem.Conflict, "Deployment %s no longer runs Rancher", d)
	}
	recorded, err := readRecord(d.Annotations[recordAnnotation])
	return state{env: d.Spec.Template.Spec.Containers[d.container()].Env, record: recorded}, err
}

func (d *deployment) has(wanted state) bool {
	present, err := d.state()
	return err == nil && toJSON(present.record) == toJSON(wanted.record) && len(present.differences(wanted)) == 0
}

// awaited says what a rollout still lacks, by the rules of "kubectl rollout status".
// It is empty when the rollout is over.
func (d *deployment) awaited() string {
	switch status := d.Status; {
	case status.ObservedGeneration < d.Generation:
		return "the rollout has not begun"
	case status.UpdatedReplicas < d.Spec.Replicas:
		return fmt.Sprintf("%d of %d pods are new", status.UpdatedReplicas, d.Spec.Replicas)
	case status.Replicas > status.UpdatedReplicas:
		return fmt.Sprintf("%d of %d pods are still old", status.Replicas-status.UpdatedReplicas, status.Replicas)
	case status.AvailableReplicas < status.UpdatedReplicas:
		return fmt.Sprintf("%d of %d new pods are ready", status.AvailableReplicas, status.UpdatedReplicas)
	default:
		return ""
	}
}

// gaveUpAt is when Kubernetes declared a rollout failed, or else the zero time.
func (d *deployment) gaveUpAt() metav1.Time {
	for _, condition := range d.Status.Conditions {
		if condition.Type == appsv1.DeploymentProgressing && condition.Reason == "ProgressDeadlineExceeded" {
			return condition.LastUpdateTime
		}
	}
	return metav1.Time{}
}

func (d *deployment) changedMeanwhile() error {
	return problem.New(problem.Conflict, "someone else changed Deployment %s meanwhile", d).
		Advise("Run the command again.")
}

// patchStep is one operation of a JSON patch.
type patchStep struct {
	Operation string `json:"op"`
	Path      string `json:"path"`
	Value     any    `json:"value"`
}

// patchTo fails on a Deployment whose spec or annotations have changed since, for both raise its generation.
func (d *deployment) patchTo(wanted state) []byte {
	steps := []patchStep{
		{"test", "/metadata/uid", d.UID},
		{"test", "/metadata/generation", d.Generation},
	}
	// Kubernetes counts revisions in an annotation without raising the generation, so only ours is written.
	ourAnnotation := "/metadata/annotations/" + strings.ReplaceAll(recordAnnotation, "/", "~1")
	if d.Annotations == nil {
		steps = append(steps, patchStep{"add", "/metadata/annotations", struct{}{}})
	}
	steps = append(steps, patchStep{"add", ourAnnotation, toJSON(wanted.record)})
	if wanted.record == nil {
		steps = append(steps, patchStep{Operation: "remove", Path: ourAnnotation})
	}
	env := fmt.Sprintf("/spec/template/spec/containers/%d/env", d.container())
	return []byte(toJSON(append(steps, patchStep{"add", env, append(environment{}, wanted.env...)})))
}

// write returns the Deployment as it then is.
func (r *run) write(ctx context.Context, d *deployment, wanted state) (*deployment, error) {
	if d.has(wanted) {
		return d, nil
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	written, err := deployments(r.server).SendPatch(ctx, d.Name, types.JSONPatchType, d.patchTo(wanted))
	if err == nil {
		return written, nil
	}
	now, readErr := deployments(r.server).Get(ctx, d.Name)
	switch {
	case readErr != nil || now == nil:
		return nil, err
	case now.has(wanted): // Only the reply was lost.
		return now, nil
	case now.Generation != d.Generation:
		return nil, d.changedMeanwhile()
	default:
		return nil, err
	}
}

// awaitRollout returns the Deployment as it was last seen. Kubernetes goes on showing an earlier
// rollout's failure for a while; ignoredFailure is that failure's time, so that it is not taken for a new one.
func (r *run) awaitRollout(ctx context.Context, d *deployment, ignoredFailure metav1.Time) (*deployment, error) {
	waiting, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	said := ""
	err := deployments(r.server).Until(waiting, d.Name, func(now *deployment) (bool, error) {
		if now == nil || now.UID != d.UID {
			return false, problem.New(problem.Conflict, "Deployment %s was deleted meanwhile", d)
		}
		if now.Generation < d.Generation { // Another API server's cache may lag.
			return false, nil
		}
		d = now
		if d.awaited() == "" {
			return true, nil
		}
		if d.awaited() != said {
			said = d.awaited()
			r.Say("Waiting for Rancher: " + said)
		}
		if failure := d.gaveUpAt(); !failure.IsZero() && !failure.Equal(&ignoredFailure) {
			return false, kube.ErrTimeUp
		}
		return false, nil
	})
	switch {
	case !errors.Is(err, kube.ErrTimeUp):
		return d, err
	case ctx.Err() != nil:
		return d, errInterrupted
	default:
		return d, problem.New(problem.RolloutFailed, "Rancher's rollout did not finish: %s%s",
			d.awaited(), r.podTrouble(ctx, d))
	}
}

// podTrouble says why one of Rancher's pods is not ready, if that can be read.
func (r *run) podTrouble(ctx context.Context, d *deployment) string {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	pods, _ := r.server.Pods(d.Namespace).List(ctx, kube.Selector{Labels: d.Spec.Selector.MatchLabels}, nil)
	for _, pod := range pods {
		if reason, message := rancher.Obstacle(pod); reason != "" {
			return fmt.Sprintf("; pod %s: %s: %s", pod.Name, reason, message)
		}
	}
	return ""
}
