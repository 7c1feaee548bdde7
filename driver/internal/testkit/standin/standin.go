// Package standin is for unit tests: a stand-in for a Kubernetes API that holds objects, and checks only
// names and versions. It allows no watch, and has no controller. The tests in e2e/ have a real API server.
package standin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// Namespace holds each object whose key names no namespace, and all cluster-scoped objects.
const Namespace = "lab"

// Now is the API's time, unless SetTime changes it.
// An object is a day old, unless it says otherwise.
var Now = time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)

// API holds objects by "plural/name", or "namespace/plural/name". An object's UID is its key.
// Set its fields before the first request. Its methods are safe at any time, which matters since a request that its
// sender has cancelled may still arrive.
type API struct {
	// DryRuns has JSON to merge into the answer to a dry run, by plural.
	DryRuns map[string]string
	// Logs holds the pods' logs, by pod name.
	Logs map[string]string
	URL  string

	t        *testing.T
	mutex    sync.Mutex
	objects  map[string]json.RawMessage
	version  int
	now      time.Time
	refusals map[string]int
	before   func(request string)
}

// Start serves until the test ends. Each object is JSON; its kind and name are filled in.
func Start(t *testing.T, objects map[string]string) *API {
	api := &API{
		refusals: map[string]int{}, DryRuns: map[string]string{}, Logs: map[string]string{},
		t: t, now: Now, objects: map[string]json.RawMessage{},
	}
	for key, object := range objects {
		api.Put(key, object)
	}
	server := httptest.NewServer(api)
	t.Cleanup(server.Close)
	api.URL = server.URL
	return api
}

// Kubeconfig leads to the API.
func (a *API) Kubeconfig() string {
	return fmt.Sprintf("{clusters: [{name: a, cluster: {server: %q}}], contexts: [{name: a, context: {cluster: a}}]}", a.URL)
}

// Refuse answers with an HTTP status, or as usual if that is 0. Requests are named like "PATCH virtualmachines",
// "GET secrets/a", "GET secrets in lab" or "GET pods in all". A refused verb is not allowed in an access review either.
func (a *API) Refuse(request string, status int) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.refusals[request] = status
}

// SetTime sets the API's time, which the commands use as the current time.
func (a *API) SetTime(now time.Time) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.now = now.UTC()
}

// Time returns the API's time.
func (a *API) Time() time.Time {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return a.now
}

// Unserve has discovery deny an API group.
func (a *API) Unserve(group string) { a.Refuse("GET "+group, http.StatusNotFound) }

// Before sets what runs before each request, which is named like "DELETE virtualmachines". It may call Put.
func (a *API) Before(hook func(request string)) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.before = hook
}

// Keys lists the objects that it holds.
func (a *API) Keys() []string {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return slices.Sorted(maps.Keys(a.objects))
}

// Object returns an object as JSON, or "" if there is none.
func (a *API) Object(key string) string {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return string(a.objects[key])
}

// Put merges JSON into an object, which it makes if there is none.
func (a *API) Put(key, patch string) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.put(key, []byte(patch))
}

// Remove deletes an object behind the back of the code under test.
func (a *API) Remove(key string) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	delete(a.objects, key)
}

func (a *API) put(key string, patch []byte) {
	namespace, _, name := split(key)
	object := a.objects[key]
	if object == nil {
		object = fmt.Appendf(nil,
			`{"kind":"Any","metadata":{"name":%q,"namespace":%q,"uid":%q,"creationTimestamp":%q}}`,
			name, namespace, key, Now.AddDate(0, 0, -1).Format(time.RFC3339))
	}
	a.version++
	for _, patch := range [][]byte{patch, fmt.Appendf(nil, `{"metadata":{"resourceVersion":"%d"}}`, a.version)} {
		var err error
		if object, err = jsonpatch.MergePatch(object, patch); err != nil {
			a.t.Errorf("%s: %v", key, err)
		}
	}
	a.objects[key] = object
}

func split(key string) (namespace, plural, name string) {
	parts := append([]string{Namespace}, strings.Split(key, "/")...)
	parts = parts[len(parts)-3:]
	return parts[0], parts[1], parts[2]
}

// target is what a request is for. It has no namespace if it is for all of them.
type target struct{ namespace, plural, name string }

func (t target) key() string {
	return strings.TrimPrefix(cmp.Or(t.namespace, Namespace)+"/"+t.plural+"/"+t.name, Namespace+"/")
}

func (a *API) refusal(verb string, t target) int {
	request := verb + " " + t.plural
	return cmp.Or(a.refusals[request], a.refusals[request+"/"+t.name],
		a.refusals[request+" in "+cmp.Or(t.namespace, "all")])
}

var resourcePath = regexp.MustCompile(`/v\d\w*(?:/namespaces/([^/]+))?/([^/]+)/?([^/]*)`)

func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	t := target{plural: strings.Split(r.URL.Path, "/")[2]} // A request for discovery is named after its API group.
	match := resourcePath.FindStringSubmatch(r.URL.Path)
	if match != nil {
		t = target{match[1], match[2], match[3]}
	}
	a.mutex.Lock()
	before := a.before
	a.mutex.Unlock()
	if before != nil {
		before(r.Method + " " + t.plural)
	}
	a.mutex.Lock()
	defer a.mutex.Unlock()
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Date", a.now.Format(http.TimeFormat))
	body, _ := io.ReadAll(r.Body)

	switch refusal := a.refusal(r.Method, t); {
	case refusal != 0:
		fail(w, t, refusal, "", "the stand-in refuses")
	case match == nil:
		fmt.Fprint(w, `{"kind":"APIResourceList"}`)
	case r.URL.Query().Has("watch"):
		fail(w, t, http.StatusForbidden, "", "the stand-in has no watch")
	case t.plural == "selfsubjectaccessreviews":
		a.review(w, body)
	case r.URL.Query().Has("dryRun"):
		answer, _ := jsonpatch.MergePatch(body, []byte(cmp.Or(a.DryRuns[t.plural], `{"kind":"Any"}`)))
		_, _ = w.Write(answer)
	case strings.HasSuffix(r.URL.Path, "/log"):
		fmt.Fprint(w, a.Logs[t.name])
	case r.Method == http.MethodPost:
		a.create(w, t, body)
	case t.name == "":
		a.list(w, t)
	case a.objects[t.key()] == nil:
		fail(w, t, http.StatusNotFound, metav1.StatusReasonNotFound, "not found")
	case r.Method == http.MethodDelete:
		a.delete(w, t, body)
	case r.Method == http.MethodPatch && a.isStale(t, metadataOf(body).ResourceVersion):
		fail(w, t, http.StatusConflict, metav1.StatusReasonConflict, "the object has been modified")
	case r.Method == http.MethodPatch:
		a.put(t.key(), body)
		fallthrough
	default:
		_, _ = w.Write(a.objects[t.key()])
	}
}

func (a *API) isStale(t target, version string) bool {
	return version != "" && version != metadataOf(a.objects[t.key()]).ResourceVersion
}

func fail(w http.ResponseWriter, t target, code int, reason metav1.StatusReason, message string) {
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(metav1.Status{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, Status: metav1.StatusFailure,
		Code: int32(code), Reason: reason, Message: message,
		Details: &metav1.StatusDetails{Kind: t.plural, Name: t.name},
	})
}

func metadataOf(object []byte) metav1.ObjectMeta {
	var named metav1.PartialObjectMetadata
	_ = json.Unmarshal(object, &named) // Tests write it.
	return named.ObjectMeta
}

func (a *API) review(w io.Writer, body []byte) {
	var review authorizationv1.SelfSubjectAccessReview
	_ = json.Unmarshal(body, &review)
	asked := review.Spec.ResourceAttributes
	method := cmp.Or(map[string]string{"create": "POST", "list": "GET"}[asked.Verb], strings.ToUpper(asked.Verb))
	fmt.Fprintf(w, `{"kind":"Any","status":{"allowed":%t}}`,
		a.refusal(method, target{namespace: asked.Namespace, plural: asked.Resource}) == 0)
}

func (a *API) create(w http.ResponseWriter, t target, body []byte) {
	t.name = metadataOf(body).Name
	if a.objects[t.key()] != nil {
		fail(w, t, http.StatusConflict, metav1.StatusReasonAlreadyExists, "it exists already")
		return
	}
	body, _ = jsonpatch.MergePatch(body,
		fmt.Appendf(nil, `{"metadata":{"creationTimestamp":%q}}`, Now.Format(time.RFC3339)))
	a.put(t.key(), body)
	_, _ = w.Write(a.objects[t.key()])
}

func (a *API) delete(w http.ResponseWriter, t target, body []byte) {
	var options metav1.DeleteOptions
	_ = json.Unmarshal(body, &options)
	if only := options.Preconditions; only != nil && a.isStale(t, ptr.Deref(only.ResourceVersion, "")) {
		fail(w, t, http.StatusConflict, metav1.StatusReasonConflict, "the version in the precondition does not match")
		return
	}
	delete(a.objects, t.key())
	fmt.Fprint(w, `{"kind":"Status","status":"Success"}`)
}

func (a *API) list(w io.Writer, t target) {
	var items []string
	for _, key := range slices.Sorted(maps.Keys(a.objects)) {
		if namespace, plural, _ := split(key); plural == t.plural && cmp.Or(t.namespace, namespace) == namespace {
			items = append(items, string(a.objects[key]))
		}
	}
	fmt.Fprintf(w, `{"metadata":{"resourceVersion":"1"},"items":[%s]}`, strings.Join(items, ","))
}
