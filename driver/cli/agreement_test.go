package cli_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"maps"
	mathrand "math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	admissionv1 "k8s.io/api/admission/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/cli"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/install"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/webhook"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/testkit/standin"
)

// drawnPool is the pool web of the cluster shop, with the chart's values.
type drawnPool struct {
	fields   map[string]string
	quantity int
	values   string
}

func drawPool(random *mathrand.Rand) drawnPool {
	// The first choice is right and usual. Any other is drawn one time in four.
	draw := func(choices ...string) string {
		if random.IntN(4) > 0 {
			return choices[0]
		}
		return choices[random.IntN(len(choices))]
	}
	const gateway = "/24\n#harvester gateway: 192.0.2.1\n"
	return drawnPool{
		quantity: 1 + random.IntN(3),
		fields: map[string]string{
			"vmNamespace": "lab", "sshUser": "ubuntu", "cpuCount": draw("2", "8", "0"),
			"memorySize": "4", "diskSize": "0",
			"diskInfo": draw(`{"disks": [{"imageName": "lab/ubuntu", "size": 20}]}`, `{"disks": [`),
			"networkInfo": draw(`{"interfaces": [{"networkName": "lab/vlan10"}]}`,
				`{"interfaces": [{"networkName": "lab/vlan10", "macAddress": "02:00:00:00:00:01"}]}`),
			"userData": "#cloud-config\n" +
				draw("", "#harvester ip-range: 192.0.2.11"+gateway,
					"#harvester ip-range: 192.0.2.11-192.0.2.40"+gateway) +
				draw("", "#harvester spread: off\n", "#harvester sprad: off\n",
					"#harvester mtu fix\n", "#harvester mtu: 7\n") +
				draw("packages: [jq]\n", "packages: [jq\n", "hostname: one\n"),
		},
		values: `{"image": {"repository": "registry.example.com/site/driver", "tag": 1}, "clusters": ["shop"], "defaults": {` +
			draw("", `"vm-labels": {"rack": 12}`, `"vm-labels": "harvesterhci.io/creator=me"`) + `}, "overrides": {"shop": {` +
			draw("", `"options": {"gateway": "192.0.2.1"}`, `"pools": {"web": {"options": {"spread": "wide"}}}`) + `}}}`,
	}
}

// site has the pool in Rancher, in a file, and in a real plan whose values are replaced.
func (p drawnPool) site(t *testing.T) *site {
	s := &site{harvester: standin.StartHarvester(t), rancher: standin.StartRancher(t), folder: t.TempDir()}
	pools := fmt.Sprintf(`{"rkeConfig": {"machinePools": [{"name": "web", "quantity": %d,
		"machineConfigRef": {"kind": "HarvesterConfig", "name": "nc-shop-web"}}]}}`, p.quantity)
	s.rancher.AddCluster("shop", s.harvester.API, standin.Pool{Name: "web", Fields: p.fields})
	s.rancher.Put("fleet-default/clusters/shop", `{"spec": `+pools+`}`)
	s.installChart(p.values)
	s.write(t, "rancher.yaml", s.rancher.Kubeconfig())
	s.write(t, "values.yaml", p.values)
	s.write(t, "files.yaml", `{"apiVersion": "provisioning.cattle.io/v1", "kind": "Cluster", "metadata": {"name": "shop"},
		"spec": `+pools+"}\n---\n"+string(p.config(p.fields)))

	const cluster = "/resource_changes/0/change/after/rke_config/0"
	const config = "/resource_changes/1/change/after/harvester_config/0/"
	steps := fmt.Sprintf(`{"op": "remove", "path": "/resource_changes/1"},
		{"op": "remove", "path": "/configuration/root_module/resources/0/expressions/rke_config/0/machine_pools/0"},
		{"op": "remove", "path": "%s/machine_pools/0"}, {"op": "replace", "path": "%[1]s/machine_pools/0/quantity", "value": %d}`,
		cluster, p.quantity)
	for _, option := range spec.Options {
		if value, isSet := p.fields[option.Field()]; isSet {
			steps += fmt.Sprintf(`, {"op": "add", "path": %q, "value": %q}`, config+strings.ReplaceAll(option.Name, "-", "_"), value)
		}
	}
	patch, err := jsonpatch.DecodePatch([]byte("[" + steps + "]"))
	require.NoError(t, err)
	plan, err := os.ReadFile(plans + "first.json")
	require.NoError(t, err)
	plan, err = patch.Apply(plan)
	require.NoError(t, err)
	s.write(t, "plan.json", string(plan))
	return s
}

func (drawnPool) config(fields map[string]string) []byte {
	text, _ := json.Marshal(fields)
	return append([]byte(`{"kind": "HarvesterConfig", "metadata": {"name": "nc-shop-web"}, `), text[1:]...)
}

func (s *site) says(line string) (output string, exitCode int) {
	var printed strings.Builder
	exitCode = cli.Run(strings.Fields(strings.ReplaceAll(line, "DIR", s.folder)), &printed, &printed)
	return printed.String(), exitCode
}

// faults are the errors of doctor's checks of the pool.
func (s *site) faults(t *testing.T, line string) (faults problem.List) {
	output, _ := s.says(line + " -o json")
	var report struct {
		Pools []struct{ Checks []problem.Report }
	}
	require.NoError(t, json.Unmarshal([]byte(output), &report), output)
	require.Len(t, report.Pools, 1, output)
	for _, check := range report.Pools[0].Checks {
		faults = append(faults, check.Errors...)
	}
	return faults
}

// saves asks the webhook about an edit of another field than those that were drawn.
func (s *site) saves(t *testing.T, p drawnPool) *admissionv1.AdmissionResponse {
	client, err := kube.ConnectImpatiently(spec.Access{Kubeconfig: []byte(s.rancher.Kubeconfig())}, problem.Rancher)
	require.NoError(t, err)
	before := maps.Clone(p.fields)
	before["memorySize"] = "8"
	answer := httptest.NewRecorder()
	webhook.Routes(t.Context(), rancher.Server{Client: client}, "drivers", log.New(io.Discard, "", 0)).ServeHTTP(answer,
		httptest.NewRequest(http.MethodPost, "/pools",
			bytes.NewReader(fmt.Appendf(nil, `{"request": {"namespace": "fleet-default",
			"kind": {"kind": "HarvesterConfig"}, "object": %s, "oldObject": %s}}`, p.config(p.fields), p.config(before)))))
	var review admissionv1.AdmissionReview
	require.NoError(t, json.Unmarshal(answer.Body.Bytes(), &review), answer.Body)
	return review.Response
}

func TestEveryCallerAgreesWithTheOthersAndWithACreate(t *testing.T) {
	t.Parallel()
	random := mathrand.New(mathrand.NewPCG(29, 1))
	for n := range 40 {
		p := drawPool(random)
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			t.Parallel()
			t.Log(p)
			s := p.site(t)
			faults := s.faults(t, "doctor --cluster shop"+inRancher)
			for _, file := range []string{"files.yaml", "plan.json"} {
				assert.Equal(t, faults, s.faults(t, "doctor --offline --values DIR/values.yaml -f DIR/"+file), file)
			}
			isStopped := slices.ContainsFunc(faults, func(p *problem.Problem) bool { return p.Code.StopsCreate() })

			saved := s.saves(t, p)
			assert.Equal(t, isStopped, !saved.Allowed, saved)
			said := map[string]string{"the webhook": fmt.Sprint(saved.Result, saved.Warnings)}
			for _, command := range []string{
				"rancher install --debug-jobs --dry-run -o helm", "rancher status",
				"diagnose --cluster shop", "try --cluster shop --pool web",
			} {
				output, exitCode := s.says(command + inRancher)
				said[command] = output
				if strings.HasPrefix(command, "rancher") && len(faults) == 0 {
					assert.Zero(t, exitCode, output)
					assert.NotContains(t, output, "has a fault that does not block the install")
				}
			}
			for caller, output := range said {
				// install and status stop at values that would fail every pool.
				stopsEarly := strings.HasPrefix(caller, "rancher") && strings.Contains(p.values, "creator")
				if stopsEarly {
					assert.Contains(t, output, "harvesterhci.io/creator", caller)
					continue
				}
				for _, fault := range faults {
					inRanchersWords := spec.InRancher(strings.ReplaceAll(output, `\"`, `"`))
					assert.Contains(t, inRanchersWords, spec.InRancher(fault.Seen), caller)
				}
			}

			v, err := install.ReadValues([]byte(p.values))
			require.NoError(t, err)
			options := v.OptionsOf(spec.Ref{Namespace: "fleet-default", Name: "shop"}, "web")
			maps.Copy(options, spec.Fields(p.fields).Flags())
			_, err = s.create(t, "shop-web-bbbbb-ccccc", options)
			assert.Equal(t, isStopped, err != nil, err)
		})
	}
}
