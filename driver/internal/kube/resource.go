package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	k8sruntime "k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/parallel"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// Resource gives access to the objects of one kind in one namespace, or in all namespaces if that is empty.
type Resource[T any] struct {
	client    *Client
	api       schema.GroupVersion
	plural    string
	namespace string
}

// Selector narrows a list on the server.
type Selector struct {
	Labels labels.Set
	Fields fields.Set
	// Having is a label that must be there, with any value.
	Having string
}

// selects applies the selector again on the client, because a proxy may drop the query string.
func (s Selector) selects(item any) bool {
	object, isObject := item.(metav1.Object)
	if !isObject {
		return true
	}
	if name, byName := s.Fields[nameField]; byName && object.GetName() != name {
		return false
	}
	if wanted, byType := s.Fields[typeField]; byType {
		if event, isEvent := item.(*corev1.Event); isEvent && event.Type != wanted {
			return false
		}
		if secret, isSecret := item.(*corev1.Secret); isSecret && string(secret.Type) != wanted {
			return false
		}
	}
	if _, has := object.GetLabels()[s.Having]; !has && s.Having != "" {
		return false
	}
	return s.Labels.AsSelector().Matches(labels.Set(object.GetLabels()))
}

// The fields by which the driver selects.
const (
	nameField = "metadata.name"
	typeField = "type"
)

// request borrows KubeVirt's REST client, which can send any request if it is given the whole path.
func (r Resource[T]) request(verb string) *rest.Request {
	root := "/apis/"
	if r.api.Group == "" {
		root = "/api/"
	}
	return r.client.kubevirt.RESTClient().Verb(verb).AbsPath(root+r.api.String()).MaxRetries(0).
		NamespaceIfScoped(r.namespace, r.namespace != "").Resource(r.plural)
}

func (r Resource[T]) listRequest(selector Selector) *rest.Request {
	request := r.request(http.MethodGet)
	if wanted := strings.Trim(selector.Labels.String()+","+selector.Having, ","); wanted != "" {
		request.Param("labelSelector", wanted)
	}
	if len(selector.Fields) > 0 {
		request.Param("fieldSelector", selector.Fields.AsSelector().String())
	}
	return request
}

func (r Resource[T]) action(verb, name string) string {
	return strings.TrimSpace(fmt.Sprintf("%s %s %s", verb, r.plural, path.Join(r.namespace, name)))
}

func (r Resource[T]) notAPI() error {
	return r.client.advice.New(problem.NotHarvester, "%s did not answer as a Kubernetes API does", r.client.Server)
}

// object sends a request that is answered with an object.
func (r Resource[T]) object(ctx context.Context, action string, request *rest.Request) (*T, error) {
	var object *T
	err := r.client.call(ctx, action, func(ctx context.Context) error {
		body, err := request.DoRaw(ctx)
		if err != nil {
			return err
		}
		var kind metav1.TypeMeta
		if json.Unmarshal(body, &kind) != nil || kind.Kind == "" {
			return r.notAPI()
		}
		object = new(T)
		return json.Unmarshal(body, object)
	})
	if err != nil {
		return nil, err
	}
	return object, nil
}

// named sends a request about one object. It returns nil, and no error, if the API server says that there is none.
func (r Resource[T]) named(ctx context.Context, verb, name string, request *rest.Request) (*T, error) {
	object, err := r.object(ctx, r.action(verb, name), request.Name(name))
	if missing := refusalIn(err).object; apierrors.IsNotFound(err) && missing.Kind == r.plural && missing.Name == name {
		return nil, nil
	}
	return object, err
}

// Get returns nil, and no error, only when the API server says that the object does not exist.
func (r Resource[T]) Get(ctx context.Context, name string) (*T, error) {
	object, err := r.named(ctx, "read", name, r.request(http.MethodGet))
	return object, r.unlessUnserved(ctx, err)
}

// GetInto returns a task for parallel.All that stores the result of Get in target.
func (r Resource[T]) GetInto(ctx context.Context, target **T, name string) func() error {
	return parallel.Into(ctx, target, func(ctx context.Context) (*T, error) { return r.Get(ctx, name) })
}

// unlessUnserved turns Forbidden into NotServed if the server lacks DataVolumes, as Harvester does before 1.5.
// The API server checks permissions first, so it answers Forbidden for a kind that it does not serve.
func (r Resource[T]) unlessUnserved(ctx context.Context, err error) error {
	if r.plural != dataVolumes || !Forbidden(err) {
		return err
	}
	discovery := r.client.kubevirt.RESTClient().Get().AbsPath("/apis/" + r.api.String()).MaxRetries(0)
	_, absent := Resource[metav1.TypeMeta](r).object(ctx, r.action("list", ""), discovery)
	if NotServed(absent) {
		return absent
	}
	return err
}

// Create stores object.
func (r Resource[T]) Create(ctx context.Context, object *T) (*T, error) {
	return r.post(ctx, object, r.request(http.MethodPost))
}

// CreateOrGet stores object, or returns the existing object of that name.
// That may be someone else's, or ours if the reply to an earlier attempt was lost.
func (r Resource[T]) CreateOrGet(ctx context.Context, object *T) (*T, error) {
	for {
		stored, err := r.Create(ctx, object)
		if !apierrors.IsAlreadyExists(err) {
			return stored, err
		}
		stored, err = r.Get(ctx, nameOf(object))
		if stored != nil || err != nil {
			return stored, err
		}
	}
}

func nameOf(object any) string {
	if named, ok := object.(metav1.Object); ok {
		return named.GetName()
	}
	return ""
}

// DryRun has the server admit object without storing it.
func (r Resource[T]) DryRun(ctx context.Context, object *T) (*T, error) {
	return r.post(ctx, object, r.request(http.MethodPost).Param("dryRun", metav1.DryRunAll))
}

func (r Resource[T]) post(ctx context.Context, object *T, request *rest.Request) (*T, error) {
	body, err := json.Marshal(object)
	if err != nil {
		return nil, err
	}
	return r.object(ctx, r.action("create", nameOf(object)),
		request.SetHeader("Content-Type", k8sruntime.ContentTypeJSON).Body(body))
}

// Change is a merge patch of the few fields that the driver changes.
type Change struct {
	Owners      []metav1.OwnerReference // Nil keeps the owners, and an empty list removes them.
	Annotations map[string]string
	Spec        json.RawMessage
	// IfUnchanged makes the patch fail with a conflict if its target was written since it was read.
	IfUnchanged bool
}

// Patch changes target and returns the updated object. It fails if another object has taken target's name.
func (r Resource[T]) Patch(ctx context.Context, target metav1.Object, change Change) (*T, error) {
	var patch struct {
		Metadata struct {
			UID         types.UID               `json:"uid"`
			Version     string                  `json:"resourceVersion,omitempty"`
			Owners      []metav1.OwnerReference `json:"ownerReferences,omitzero"`
			Annotations map[string]string       `json:"annotations,omitempty"`
		} `json:"metadata"`
		Spec json.RawMessage `json:"spec,omitempty"`
	}
	patch.Metadata.UID = target.GetUID()
	if change.IfUnchanged {
		patch.Metadata.Version = target.GetResourceVersion()
	}
	patch.Metadata.Owners = change.Owners
	patch.Metadata.Annotations = change.Annotations
	patch.Spec = change.Spec
	body, err := json.Marshal(patch)
	if err != nil {
		return nil, err
	}
	return r.SendPatch(ctx, target.GetName(), types.MergePatchType, body)
}

// PatchStep is one operation of a JSON patch.
type PatchStep struct {
	Operation string `json:"op"`
	Path      string `json:"path"`
	Value     any    `json:"value"`
}

// SendPatch applies a patch of any type, and returns the updated object.
func (r Resource[T]) SendPatch(ctx context.Context, name string, form types.PatchType, patch []byte) (*T, error) {
	request := r.request(http.MethodPatch).SetHeader("Content-Type", string(form)).Body(patch)
	object, err := r.named(ctx, "update", name, request)
	if object == nil && err == nil {
		return nil, problem.New(problem.Conflict, "cannot %s: it was deleted meanwhile", r.action("update", name))
	}
	return object, err
}

// PatchStatus applies a merge patch to an object's status. It returns nil if the object is gone.
func (r Resource[T]) PatchStatus(ctx context.Context, name string, patch []byte) (*T, error) {
	request := r.request(http.MethodPatch).SubResource("status").
		SetHeader("Content-Type", string(types.MergePatchType)).Body(patch)
	return r.named(ctx, "update the status of", name, request)
}

// Delete deletes target, and never another object that has taken its name.
// It also succeeds if target is gone or is already being deleted.
func (r Resource[T]) Delete(ctx context.Context, target metav1.Object) error {
	err := r.delete(ctx, target.GetName(), metav1.Preconditions{UID: ptr.To(target.GetUID())})
	if !problem.Is(err, problem.Conflict) {
		return err
	}
	current, readErr := r.Get(ctx, target.GetName())
	if readErr == nil && (current == nil || any(current).(metav1.Object).GetUID() != target.GetUID()) {
		return nil
	}
	return err
}

// DeleteUnchanged deletes target, or fails with a conflict if it was written since it was read.
func (r Resource[T]) DeleteUnchanged(ctx context.Context, target metav1.Object) error {
	return r.delete(ctx, target.GetName(), metav1.Preconditions{ResourceVersion: ptr.To(target.GetResourceVersion())})
}

func (r Resource[T]) delete(ctx context.Context, name string, only metav1.Preconditions) error {
	body, _ := json.Marshal(metav1.DeleteOptions{ // These always encode.
		Preconditions: &only, PropagationPolicy: ptr.To(metav1.DeletePropagationBackground),
	})
	request := r.request(http.MethodDelete).SetHeader("Content-Type", k8sruntime.ContentTypeJSON).Body(body)
	// The reply is the object or a Status, so only its kind is read.
	_, err := Resource[metav1.TypeMeta](r).named(ctx, "delete", name, request)
	return err
}
