// Package standin is for unit tests: a stand-in for a Kubernetes API that holds objects and
// checks nothing. It allows no watch. The tests in e2e/ have a real API server.
package standin

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
)

// API holds objects by "plural/name", in one namespace.
type API struct {
	// Refuse has the HTTP status for requests that are named like "PATCH virtualmachines". Set it before the first.
	Refuse map[string]int

	url     string
	mutex   sync.Mutex
	objects map[string]json.RawMessage
}

// Start serves until the test ends. Each object is JSON; its kind and name are filled in.
func Start(t *testing.T, objects map[string]string) *API {
	api := &API{Refuse: map[string]int{}, objects: map[string]json.RawMessage{}}
	for key, object := range objects {
		identity := fmt.Sprintf(`{"kind":"Any","metadata":{"name":%q,"namespace":"lab","uid":%q}}`, path.Base(key), key)
		complete, err := jsonpatch.MergePatch([]byte(identity), []byte(object))
		if err != nil {
			t.Fatalf("%s: %v", key, err)
		}
		api.objects[key] = complete
	}
	server := httptest.NewServer(api)
	t.Cleanup(server.Close)
	api.url = server.URL
	return api
}

// Kubeconfig leads to the API.
func (a *API) Kubeconfig() string {
	return fmt.Sprintf("{clusters: [{name: a, cluster: {server: %q}}], contexts: [{name: a, context: {cluster: a}}]}",
		a.url)
}

// Keys lists the objects that it holds.
func (a *API) Keys() []string {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return slices.Sorted(maps.Keys(a.objects))
}

var resourcePath = regexp.MustCompile(`/v1\w*(?:/namespaces/[^/]+)?/([^/]+)/?([^/]*)`)

func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	match := resourcePath.FindStringSubmatch(r.URL.Path)
	plural := match[1]
	name := match[2]
	key := plural + "/" + name

	w.Header().Set("Content-Type", "application/json")
	fail := func(code int) {
		w.WriteHeader(code)
		fmt.Fprintf(w,
			`{"apiVersion":"v1","kind":"Status","status":"Failure","code":%d,"details":{"kind":%q,"name":%q}}`,
			code, plural, name)
	}
	switch refusal := a.Refuse[r.Method+" "+plural]; {
	case refusal != 0:
		fail(refusal)
	case r.URL.Query().Has("watch"):
		fail(http.StatusForbidden)
	case name == "":
		a.list(w, plural)
	case a.objects[key] == nil:
		fail(http.StatusNotFound)
	case r.Method == http.MethodDelete:
		delete(a.objects, key)
		fmt.Fprint(w, `{"kind":"Status","status":"Success"}`)
	case r.Method == http.MethodPatch:
		patch, _ := io.ReadAll(r.Body)
		a.objects[key], _ = jsonpatch.MergePatch(a.objects[key], patch)
		_, _ = w.Write(a.objects[key])
	default:
		_, _ = w.Write(a.objects[key])
	}
}

func (a *API) list(w io.Writer, plural string) {
	var items []string
	for _, key := range slices.Sorted(maps.Keys(a.objects)) {
		if path.Dir(key) == plural {
			items = append(items, string(a.objects[key]))
		}
	}
	fmt.Fprintf(w, `{"metadata":{"resourceVersion":"1"},"items":[%s]}`, strings.Join(items, ","))
}
