package install

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"k8s.io/apimachinery/pkg/types"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/testkit/standin"
)

const rancherDeployment = "cattle-system/deployments/rancher"

// earlierRancher has an earlier release's install, and rolls out each JSON patch of its Deployment at once.
type earlierRancher struct {
	standin.Rancher
	t *testing.T
	// failingWrite counts from 1. If losesReply is set, that write takes effect before it fails.
	failingWrite int
	losesReply   bool

	mutex  sync.Mutex
	writes int
}

func (e *earlierRancher) start() rancher.Server {
	record := toJSON(deploymentRecord{
		Format: recordFormat,
		Set: map[string]string{
			imageVariable: fingerprint("r/m:h@sha256:1"), clustersVariable: fingerprint("fleet-default/shop"),
			markerVariable: fingerprint(parseEnv(e.t, "["+earlierImage+"]").value(markerVariable)),
		},
		Replaced: map[string]json.RawMessage{imageVariable: []byte(`{"name":"CATTLE_MACHINE_PROVISION_IMAGE","value":"own"}`)},
	})
	e.Put(rancherDeployment, fmt.Sprintf(`{"metadata": {"generation": 1, "annotations": {%q: %q}},
		"spec": {"replicas": 1, "template": {"spec": {"containers": [{"name": "rancher", "env": [
			%s, {"name": "KEPT"}, {"name": %q, "value": "fleet-default/shop"}]}]}}},
		"status": {"observedGeneration": 9, "replicas": 1, "updatedReplicas": 1, "availableReplicas": 1}}`,
		recordAnnotation, record, earlierImage, clustersVariable))
	e.Put("settings/"+rancher.ImageSetting, `{"value": "r/m:h@sha256:1"}`)
	e.Put("settings/"+rancher.WhitelistSetting, fmt.Sprintf(`{"metadata": {"annotations": {%q: %q}}, "default": "P", "value": "P,%s"}`,
		recordAnnotation, toJSON(whitelistRecord{Added: []string{clustersVariable}}), clustersVariable))
	front := httptest.NewServer(e)
	e.t.Cleanup(front.Close)
	client, err := kube.Connect(spec.Access{Kubeconfig: []byte(strings.Replace(e.Kubeconfig(), e.URL, front.URL, 1))}, problem.Rancher)
	require.NoError(e.t, err)
	return rancher.Server{Client: client}
}

func (e *earlierRancher) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if r.Method == http.MethodPatch {
		if e.writes++; e.writes == e.failingWrite {
			http.Error(w, "refused", http.StatusBadRequest)
			if !e.losesReply {
				return
			}
			w = httptest.NewRecorder()
		}
	}
	if r.Header.Get("Content-Type") != string(types.JSONPatchType) {
		e.API.ServeHTTP(w, r)
		return
	}
	body, _ := io.ReadAll(r.Body)
	patch, err := jsonpatch.DecodePatch(body)
	assert.NoError(e.t, err)
	patched, err := patch.Apply([]byte(e.Object(rancherDeployment)))
	assert.NoError(e.t, err)
	e.Remove(rancherDeployment)
	e.Put(rancherDeployment, string(patched))
	e.Put(rancherDeployment, fmt.Sprintf(`{"metadata": {"generation": %d}}`, e.writes+1))
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprint(w, e.Object(rancherDeployment))
}

func TestAnUndoThatFailsAtAnyWriteIsFinishedByASecondRun(t *testing.T) {
	options := Options{Wait: true, Timeout: time.Minute, Say: func(string) {}, Show: func(string) {}, Confirm: func() error { return nil }}
	for write := 1; write <= 5; write++ {
		for _, losesReply := range []bool{false, true} {
			t.Run(fmt.Sprintf("write %d, lost reply %t", write, losesReply), func(t *testing.T) {
				e := &earlierRancher{Rancher: standin.StartRancher(t), t: t, failingWrite: write, losesReply: losesReply}
				server := e.start()
				outcome, err := Uninstall(t.Context(), server, nil, options)
				isOfDeployment := write == 1 || write == 4
				require.Equal(t, write == 5 || (losesReply && isOfDeployment), err == nil, err)
				if err != nil {
					outcome, err = Uninstall(t.Context(), server, nil, options)
					require.NoError(t, err)
				}
				assert.Equal(t, "Rancher is as it was before the earlier release's install.", outcome)

				s, err := readSite(t.Context(), server)
				require.NoError(t, err)
				assert.False(t, s.hasEarlierInstall())
				assert.JSONEq(t, `[{"name":"CATTLE_MACHINE_PROVISION_IMAGE","value":"own"},{"name":"KEPT"}]`, toJSON(s.env))
				assert.Equal(t, "own", s.settings[rancher.ImageSetting].Value)
				assert.Empty(t, s.whitelist().Value)
			})
		}
	}
}
