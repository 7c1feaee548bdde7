package fleet

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/rig"
)

// standInRancher has Cluster API's v1beta2 shapes. Package pools has Rancher's real controllers, with v1beta1.
var standInRancher = sync.OnceValues(func() (*fleet.Fleet, error) {
	ctx := context.Background()
	records, err := fleet.Start(ctx, rig.TestBed, "v1beta2")
	if err != nil {
		return nil, err
	}
	return records, rig.TestBed.Create(ctx,
		fleet.Object(fleet.Setting, "", "server-url", `{"value":%q}`, rig.TestBed.FrontURL()),
		fleet.Object(fleet.Setting, "", "cacerts", `{"value":%q}`, rig.TestBed.CA.PEM()))
})

// site is a cluster in that Rancher, which all tests share. The fixture's project is its namespace in Harvester.
type site struct {
	*rig.Fixture
	records *fleet.Fleet
	cluster string
	// operator has only the rights of package/roles.yaml, and inside stands in for the guest cluster's API.
	operator, inside *rig.Fixture
}

// newSite makes a cluster with the pool "web", which has these fields too.
func newSite(t *testing.T, fields map[string]string) *site {
	records, err := standInRancher()
	require.NoError(t, err)
	s := &site{Fixture: rig.NewFixture(t), records: records, operator: rig.NewFixture(t), inside: rig.NewFixture(t)}
	s.cluster = "shop" + strings.TrimPrefix(s.Namespace, "project-")
	require.NoError(t, s.operator.Grant(s.Ctx, "harvester-driver-list", "harvester-driver-examine"))
	s.Add(fleet.ClusterObjects(fleet.Workspace, s.cluster, s.Kubeconfig(), s.pool("web", fields))...)

	// Rancher's own kubeconfig for a cluster names an address that only its pods can reach.
	internal := &clientcmdapi.Cluster{Server: "https://127.0.0.1:1/k8s/clusters/c-" + s.inside.Namespace}
	s.Add(&corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: fleet.Workspace, Name: s.cluster + "-kubeconfig"},
		StringData: map[string]string{
			"value": bed.Kubeconfig(internal, &clientcmdapi.AuthInfo{Token: s.inside.Token()}),
		},
	})
	s.inside.MayDoAll()
	// The real API server has the nodes and pods of other tests.
	answerAll(s.inside, map[string]bed.Interceptor{
		"list nodes": rig.WithList[corev1.Node](), "list pods": rig.WithList[corev1.Pod](),
	})
	return s
}

func (s *site) pool(name string, more map[string]string) fleet.Pool {
	fields := map[string]string{
		"vmNamespace": s.Namespace,
		"diskInfo":    s.Options["disk-info"],
		"networkInfo": s.Options["network-info"],
	}
	maps.Copy(fields, more)
	return fleet.Pool{Name: name, Fields: fields}
}

// machine describes one of the pool's. It creates nothing.
func (s *site) machine(ending string) *rig.Fixture {
	f := s.Sibling(s.cluster + "-web-x7k2p-" + ending)
	f.Options["cluster-name"] = s.cluster
	return f
}

// enrol gives Rancher a machine, with whatever state it has saved.
func (s *site) enrol(f *rig.Fixture, machine fleet.Machine) {
	machine.Cluster = s.cluster
	machine.Pool = "web"
	machine.Name = f.Name
	if machine.Joined { // KubeVirt may not have updated the VM's status yet.
		s.Eventually(func() bool {
			vm, err := f.VM(s.Ctx)
			return err != nil || vm.Status.PrintableStatus == "Running" || vm.Status.PrintableStatus == "Stopped"
		})
	}
	if config, err := os.ReadFile(f.File("config.json")); err == nil {
		machine.Files = map[string][]byte{"config.json": config, "id_rsa": f.Read(f.File("id_rsa"))}
	}
	s.Add(s.records.MachineObjects(machine)...)
}

var joined = fleet.Machine{Joined: true}

func both(o rig.Outputs) string { return o.Stdout + o.Stderr }

func (s *site) flags(args []string) []string {
	return append(args, "--cluster", s.cluster, "--rancher-kubeconfig",
		s.operator.Write("local.yaml", []byte(s.operator.Kubeconfig())))
}

// run runs a command for the site's cluster, and expects that it writes nothing.
func (s *site) run(exitCode int, args ...string) rig.Outputs {
	s.T.Helper()
	s.TakeCalls()
	result := s.CLI("", s.flags(args)...)
	require.Equal(s.T, exitCode, result.ExitCode, "%s%s", result.Stdout, result.Stderr)
	for _, call := range rig.Writes(slices.Concat(s.TakeCalls(), s.operator.TakeCalls(), s.inside.TakeCalls())) {
		assert.True(s.T, call.Resource == "selfsubjectaccessreviews" || call.Query == "dryRun=All", call.String())
	}
	return result
}

func (s *site) runForJSON(exitCode int, into any, args ...string) string {
	s.T.Helper()
	text := s.run(exitCode, append(args, "-o", "json")...).Stdout
	require.NoError(s.T, json.Unmarshal([]byte(text), into), text)
	return text
}

// answerAll has handlers take all requests that are named like "list nodes".
func answerAll(f *rig.Fixture, handlers map[string]bed.Interceptor) {
	f.Intercept(func(w http.ResponseWriter, r *http.Request, call bed.Call, forward http.Handler) {
		if handler := handlers[call.String()]; handler != nil {
			handler(w, r, call, forward)
			return
		}
		forward.ServeHTTP(w, r)
	})
}
