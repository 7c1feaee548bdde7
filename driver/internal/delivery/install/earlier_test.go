package install

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/values"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

func parseEnv(t testing.TB, text string) (env environment) {
	require.NoError(t, json.Unmarshal([]byte(text), &env))
	return env
}

// undone returns the variables of a Deployment that has these, after the undo of a record.
func undone(t *testing.T, variables string, record *deploymentRecord) (*rancherPod, string) {
	const start, end = `{"spec":{"template":{"spec":{"containers":[{"name":"sidecar"},{"name":"rancher","env":`, `}]}}}}`
	p := &rancherPod{deployment: &deployment{}, env: parseEnv(t, variables), record: record}
	require.NoError(t, json.Unmarshal([]byte(start+variables+end), p.deployment))
	patch, err := jsonpatch.DecodePatch([]byte(toJSON(p.undoSteps())))
	require.NoError(t, err)
	patched, err := patch.Apply([]byte(start + variables + end))
	require.NoError(t, err)
	var result struct {
		Spec struct {
			Template struct {
				Spec struct {
					Containers []struct{ Env json.RawMessage }
				}
			}
		}
	}
	require.NoError(t, json.Unmarshal(patched, &result))
	return p, string(result.Spec.Template.Spec.Containers[1].Env)
}

func TestUndoingBringsTheAdminsVariablesBack(t *testing.T) {
	const before = `[{"name":"A","value":"shadowed"},{"name":"B","valueFrom":{"laterKeyRef":{"key":"k"}}},{"name":"A","value":"$(B)"}`
	var admins []json.RawMessage
	require.NoError(t, json.Unmarshal([]byte(before+"]"), &admins))
	p, variables := undone(t, `[{"name":"A","value":"shadowed"},{"name":"E","value":"ours"},{"name":"B","value":"ours"},
		{"name":"A","value":"$$"},{"name":"C","value":"ours"},{"name":"D","value":"edited since"}]`, &deploymentRecord{
		Set: map[string]string{
			"A": fingerprint("$"), "B": fingerprint("ours"), "C": fingerprint("ours"),
			"D": fingerprint("ours"), "E": fingerprint("ours"),
		},
		Replaced: map[string]json.RawMessage{"A": admins[2], "B": admins[1]},
	})
	assert.JSONEq(t, before+`,{"name":"D","value":"edited since"}]`, variables)
	assert.Equal(t, ", except for D, which someone has changed since", p.keptVariables())
}

func TestARecordOfAnotherFormatIsRefused(t *testing.T) {
	_, err := readRecord(`{"format":2}`)
	assert.ErrorContains(t, err, "InvalidState")
}

func TestTheWhitelistKeepsTheAdminsNames(t *testing.T) {
	for name, c := range map[string]struct{ value, before, restored string }{
		"the default":             {"P,Q,X", "", ""},
		"the admin's, as written": {"P,R,X", " P , R ", " P , R "},
		"one added since":         {"P,Q,X,LATER", "", "P,Q,LATER"},
	} {
		t.Run(name, func(t *testing.T) {
			w := rancher.Setting{Value: c.value, Default: "P,Q"}
			w.Annotations = map[string]string{recordAnnotation: toJSON(whitelistRecord{c.before, []string{"X"}})}
			assert.Equal(t, c.restored, restoredWhitelist(w))
		})
	}
}

const earlierImage = `{"name":"CATTLE_MACHINE_PROVISION_IMAGE","value":"r/m:h@sha256:1"},
	{"name":"HARVESTER_DRIVER_INSTALL","value":"{\"tag\":\"r/m:h\",\"image\":\"r/m:h@sha256:1\",\"version\":\"v1\"}"}`

func earlierPod(t *testing.T, whitelisted, variables string) *rancherPod {
	return &rancherPod{
		env:      parseEnv(t, "["+earlierImage+variables+"]"),
		settings: map[string]rancher.Setting{rancher.WhitelistSetting: {Value: whitelisted}},
	}
}

func TestTheChartGetsAllThatJobsGotBefore(t *testing.T) {
	const clusters = `,{"name":"HARVESTER_DRIVER_CLUSTERS","value":"fleet-default/shop,other/shop"}`
	for name, c := range map[string]struct{ whitelisted, variables, present, want string }{
		"no list means all":             {"", "", `{}`, `{"allClusters":true}`},
		"so does one that no job gets":  {"", clusters, `{}`, `{"allClusters":true}`},
		"its clusters join the chart's": {clustersVariable, clusters, `{"clusters":["a"]}`, `{"clusters":["a","other/shop","shop"]}`},
		"the chart's defaults win": {
			defaultsVariable, `,{"name":"HARVESTER_SITE_DEFAULTS","value":"spread=off,vm-labels=a=$$(b)"}`,
			`{"defaults":{"spread":"hard"}}`, `{"allClusters":true,"defaults":{"spread":"hard","vm-labels":"a=$(b)"}}`,
		},
		"insecure downloads go on": {
			values.FetchInsecureVariable, `,{"name":"HARVESTER_FETCH_INSECURE","value":"true"}`,
			`{}`, `{"allClusters":true,"fetch":{"insecure":true,"otherDrivers":true}}`,
		},
		"so do those with a CA from a Secret": {
			values.FetchCAVariable, `,{"name":"HARVESTER_FETCH_CA_CERT","valueFrom":{}}`,
			`{}`, `{"allClusters":true,"fetch":{"otherDrivers":true}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			v := &values.Values{}
			require.NoError(t, json.Unmarshal([]byte(c.present), v))
			require.NoError(t, earlierPod(t, c.whitelisted, c.variables).addEarlierInstall(v))
			assert.JSONEq(t, c.want, toJSON(v))
		})
	}
}

func FuzzReadRecord(f *testing.F) {
	f.Add(`{"format":1,"set":{"A":"1"},"replaced":{"A":{"name":"A","value":"x"}},"undo":{"generation":2}}`)
	f.Fuzz(func(t *testing.T, annotation string) {
		read, err := readRecord(annotation)
		if read == nil || err != nil {
			return
		}
		const admins = `[{"name":"THE_ADMINS_OWN","value":"kept"}]`
		_, variables := undone(t, admins, read)
		assert.JSONEq(t, admins, variables)
	})
}
