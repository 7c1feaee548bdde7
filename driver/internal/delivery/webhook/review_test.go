package webhook

import (
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	admissionv1 "k8s.io/api/admission/v1"
	"sigs.k8s.io/yaml"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/testkit/golden"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/testkit/standin"
)

const chartValues = `{"image": {"repository": "r.example.com/driver", "tag": 1}, "imagePullSecrets": [{"name": "login"}],
	"clusters": ["staging"], "fetch": {"otherDrivers": true, "insecure": true},
	"overrides": {"staging": {"pools": {"web": {"options": {"vm-labels": "cost=$(HOME)"}}}}}}`

func connect(t *testing.T, api *standin.API) *kube.Client {
	client, err := kube.ConnectImpatiently(spec.Access{Kubeconfig: []byte(api.Kubeconfig())}, problem.Rancher)
	require.NoError(t, err)
	return client
}

// start serves the webhook beside a stand-in Rancher, whose pool eu-web of staging has names like those of staging-eu.
func start(t *testing.T) (standin.Rancher, http.Handler) {
	api := standin.StartRancher(t)
	api.Put("chart/configmaps/harvester-driver", fmt.Sprintf(`{"data": {"values.json": %q}}`, chartValues))
	api.AddMachine("staging", "web", "staging-web-aaaaa-bbbbb")
	api.AddMachine("staging", "eu-web", "staging-eu-web-aaaaa-ccccc")
	api.AddMachine("staging-eu", "web", "staging-eu-web-aaaaa-ddddd")
	return api, newReviewer(rancher.Server{Client: connect(t, api.API)}, "chart", log.New(t.Output(), "", 0)).routes()
}

func post(handler http.Handler, path, body string) *httptest.ResponseRecorder {
	answer := httptest.NewRecorder()
	handler.ServeHTTP(answer, httptest.NewRequest(http.MethodPost, path, strings.NewReader(body)))
	return answer
}

func reviewOf(pod []byte) string {
	return `{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview",
		"request": {"uid": "1", "operation": "CREATE",
		"namespace": "fleet-default", "kind": {"kind": "Pod"}, "object": ` + string(pod) + `}}`
}

// admit passes a pod through one hook. It returns the pod as it then is, or the refusal.
func admit(t *testing.T, handler http.Handler, path string, pod []byte) (admitted []byte, refusal string) {
	var review admissionv1.AdmissionReview
	require.NoError(t, json.Unmarshal(post(handler, path, reviewOf(pod)).Body.Bytes(), &review))
	require.EqualValues(t, "1", review.Response.UID)
	if !review.Response.Allowed {
		return nil, review.Response.Result.Message
	}
	if review.Response.Patch == nil {
		return pod, ""
	}
	patch, err := jsonpatch.DecodePatch(review.Response.Patch)
	require.NoError(t, err)
	admitted, err = patch.Apply(pod)
	require.NoError(t, err)
	return admitted, ""
}

// Each pod of testdata goes through both hooks, in their order. Its golden file has what comes out.
func TestWhatBecomesOfEachPod(t *testing.T) {
	_, handler := start(t)
	files, _ := filepath.Glob("testdata/*.yaml")
	require.NotEmpty(t, files)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			text, err := os.ReadFile(file)
			require.NoError(t, err)
			pod, err := yaml.YAMLToJSON(text)
			require.NoError(t, err)
			pod, outcome := admit(t, handler, "/chosen", pod)
			if pod != nil {
				pod, _ = admit(t, handler, "/others", pod)
				text, err = yaml.JSONToYAML(pod)
				require.NoError(t, err)
				outcome = string(text)
			}
			golden.Equal(t, strings.TrimSuffix(file, ".yaml")+".golden", strings.TrimSpace(outcome)+"\n")
		})
	}
}

func podOf(machine string) []byte {
	return fmt.Appendf(nil, `{"metadata": {"labels": {"rke.cattle.io/infra-machine-kind": "HarvesterMachine",
		"rke.cattle.io/infra-machine-name": %q}}, "spec": {"containers": [{"name": "machine"}]}}`, machine)
}

func TestTheMachinesLabelDecidesAndNotItsName(t *testing.T) {
	_, handler := start(t)
	for machine, isChosen := range map[string]bool{"staging-eu-web-aaaaa-ccccc": true, "staging-eu-web-aaaaa-ddddd": false} {
		pod, _ := admit(t, handler, "/chosen", podOf(machine))
		assert.Equal(t, isChosen, strings.Contains(string(pod), "initContainers"), machine)
		assert.NotNil(t, pod)
	}
}

func TestInDoubtAChosenJobWaitsAndAnotherRuns(t *testing.T) {
	pod := podOf("staging-web-aaaaa-bbbbb")
	for name, spoil := range map[string]func(standin.Rancher){
		"the values are gone":       func(api standin.Rancher) { api.Remove("chart/configmaps/harvester-driver") },
		"the values are damaged":    func(api standin.Rancher) { api.Put("chart/configmaps/harvester-driver", `{"data": null}`) },
		"the values cannot be read": func(api standin.Rancher) { api.Refuse("GET configmaps", http.StatusForbidden) },
	} {
		t.Run(name, func(t *testing.T) {
			api, handler := start(t)
			spoil(api)
			_, refusal := admit(t, handler, "/chosen", pod)
			assert.Contains(t, refusal, "the job waits")
			unchanged, _ := admit(t, handler, "/others", pod)
			assert.Equal(t, pod, unchanged)
		})
	}
}

func TestAChangeOfValuesHoldsFromTheNextJobOn(t *testing.T) {
	api, handler := start(t)
	pod := podOf("staging-web-aaaaa-bbbbb")
	changed, _ := admit(t, handler, "/chosen", pod)
	assert.NotEqual(t, pod, changed)
	api.Put("chart/configmaps/harvester-driver", `{"data": {"values.json": "{}"}}`)
	time.Sleep(2 * sharedFor)
	for _, hook := range []string{"/chosen", "/others"} {
		unchanged, _ := admit(t, handler, hook, pod)
		assert.Equal(t, pod, unchanged, hook)
	}
}

func TestAMalformedOrOversizedReviewIsRefused(t *testing.T) {
	_, handler := start(t)
	good := reviewOf(podOf("staging-web-aaaaa-bbbbb"))
	for name, c := range map[string]struct {
		body, says string
		status     int
	}{
		"nothing":         {"", "unexpected end", 400},
		"no request":      {`{"apiVersion": "admission.k8s.io/v1"}`, "a request with a uid", 400},
		"another version": {strings.Replace(good, "/v1", "/v1beta1", 1), "admission.k8s.io/v1", 400},
		"another kind":    {strings.Replace(good, `"Pod"`, `"Job"`, 1), "does not create a Pod", 400},
		"no pod":          {reviewOf([]byte("null")), "does not create a Pod", 400},
		"a broken pod":    {reviewOf([]byte(`{"spec": 1}`)), "cannot unmarshal", 400},
		"too deep":        {strings.Repeat("[", 1<<20), "exceeded max depth", 400},
		"too large":       {good + strings.Repeat(" ", maxReviewBytes), "the limit of 4 MiB", 413},
	} {
		t.Run(name, func(t *testing.T) {
			answer := post(handler, "/chosen", c.body)
			assert.Equal(t, c.status, answer.Code)
			assert.Contains(t, answer.Body.String(), c.says)
		})
	}
}

func TestTheProbeGetsItsAnswer(t *testing.T) {
	_, handler := start(t)
	event, _ := admit(t, handler, "/probe", []byte(`{"reason": "a"}`))
	assert.JSONEq(t, fmt.Sprintf(`{"reason": "a", "message": %q}`, probeAnswer), string(event))
}

func TestThePoolHookAnswersNoOtherKind(t *testing.T) {
	_, handler := start(t)
	assert.Equal(t, http.StatusBadRequest, post(handler, "/pools", reviewOf(podOf("a"))).Code)
}
