package bed

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"path"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// servePower stands in for KubeVirt's start, stop and restart, as they are from Harvester 1.4.
func (p *Project) servePower(w http.ResponseWriter, r *http.Request, call Call) {
	var refusal *apierrors.StatusError
	switch err := p.power(r.Context(), call); {
	case err == nil:
		w.WriteHeader(http.StatusAccepted)
	case errors.As(err, &refusal):
		WriteStatus(w, refusal)
	default:
		WriteStatus(w, apierrors.NewInternalError(err))
	}
}

func (p *Project) power(ctx context.Context, call Call) error {
	action, kind := path.Base(call.Resource), schema.GroupResource{Group: "subresources.kubevirt.io", Resource: "virtualmachines"}
	if !p.may(ctx, authorizationv1.ResourceAttributes{Verb: call.Verb, Group: kind.Group, Resource: kind.Resource, Subresource: action}) {
		return apierrors.NewForbidden(kind, call.Name, errors.New("not a member"))
	}
	key := client.ObjectKey{Namespace: p.Namespace, Name: call.Name}
	defer p.controller.lock(key)()
	defer p.controller.queue.Add(key)
	vm, instance, err := p.controller.read(ctx, key)
	if vm == nil {
		return cmp.Or[error](err, apierrors.NewNotFound(kind, call.Name))
	}
	live := instance != nil && !instance.IsFinal()
	if live == (action == "start") {
		return apierrors.NewConflict(kind, call.Name, fmt.Errorf("cannot %s a VM that is %s", action, vm.Status.PrintableStatus))
	}

	p.controller.stopped.Store(vm.UID, action == "stop")
	if action == "start" && halted(vm) {
		return p.Change(ctx, vm, func() { vm.Spec.RunStrategy = ptr.To(kubevirtv1.RunStrategyAlways) })
	}
	if instance == nil {
		return nil
	}
	var options kubevirtv1.StopOptions
	if json.Unmarshal([]byte(call.Body), &options) == nil && ptr.Deref(options.GracePeriod, 1) == 0 {
		p.controller.cutPower(instance.UID)
	}
	return p.Admin.Delete(ctx, instance)
}

func (p *Project) may(ctx context.Context, action authorizationv1.ResourceAttributes) bool {
	action.Namespace = p.Namespace
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{User: p.user(), ResourceAttributes: &action}}
	return p.Admin.Create(ctx, review) == nil && review.Status.Allowed
}
