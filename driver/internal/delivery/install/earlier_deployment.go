package install

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// rancherContainer returns the index of Rancher's container, or -1.
func (d *deployment) rancherContainer() int {
	return slices.IndexFunc(d.Spec.Template.Spec.Containers, func(c container) bool {
		return c.Name == "rancher" || c.Env.find("CATTLE_PEER_SERVICE") != nil
	})
}

func (d *deployment) state() (state, error) {
	if d.rancherContainer() < 0 {
		return state{}, problem.New(problem.Conflict, "Deployment %s no longer runs Rancher", d)
	}
	recorded, err := readRecord(d.Annotations[recordAnnotation])
	return state{env: d.Spec.Template.Spec.Containers[d.rancherContainer()].Env, record: recorded}, err
}

func (d *deployment) has(wanted state) bool {
	present, err := d.state()
	return err == nil && toJSON(present.record) == toJSON(wanted.record) && len(present.differences(wanted)) == 0
}

// patchTo returns a JSON patch. It fails if the spec or annotations have changed, since both raise the generation.
func (d *deployment) patchTo(wanted state) []byte {
	steps := []kube.PatchStep{
		{Operation: "test", Path: "/metadata/uid", Value: d.UID},
		{Operation: "test", Path: "/metadata/generation", Value: d.Generation},
	}
	// Kubernetes counts revisions in an annotation without raising the generation, so only ours is written.
	ourAnnotation := "/metadata/annotations/" + strings.ReplaceAll(recordAnnotation, "/", "~1")
	if d.Annotations == nil {
		steps = append(steps, kube.PatchStep{Operation: "add", Path: "/metadata/annotations", Value: struct{}{}})
	}
	steps = append(steps, kube.PatchStep{Operation: "add", Path: ourAnnotation, Value: toJSON(wanted.record)})
	if wanted.record == nil {
		steps = append(steps, kube.PatchStep{Operation: "remove", Path: ourAnnotation})
	}
	env := fmt.Sprintf("/spec/template/spec/containers/%d/env", d.rancherContainer())
	return []byte(toJSON(append(steps,
		kube.PatchStep{Operation: "add", Path: env, Value: append(environment{}, wanted.env...)})))
}

// write patches the Deployment to the wanted state, and returns the result.
func (r *run) write(ctx context.Context, d *deployment, wanted state) (*deployment, error) {
	if d.has(wanted) {
		return d, nil
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	written, err := deployments(r.server, d.Namespace).SendPatch(ctx, d.Name, types.JSONPatchType, d.patchTo(wanted))
	if err == nil {
		return written, nil
	}
	now, readErr := deployments(r.server, d.Namespace).Get(ctx, d.Name)
	switch {
	case readErr != nil || now == nil:
		return nil, err
	case now.has(wanted): // Only the reply was lost.
		return now, nil
	case now.Generation != d.Generation:
		return nil, problem.New(problem.Conflict, "someone else changed Deployment %s meanwhile", d).
			Advise("Run the command again.")
	default:
		return nil, err
	}
}
