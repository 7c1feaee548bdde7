package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/fleet"
)

// standInRancher has Cluster API's v1beta2 shapes. Package pools has Rancher's real controllers, with v1beta1.
var standInRancher = sync.OnceValues(func() (*fleet.Fleet, error) {
	ctx := context.Background()
	records, err := fleet.Start(ctx, testBed, "v1beta2")
	if err != nil {
		return nil, err
	}
	return records, testBed.Create(ctx,
		fleet.Object(fleet.Setting, "", "server-url", `{"value":%q}`, testBed.FrontURL()),
		fleet.Object(fleet.Setting, "", "cacerts", `{"value":%q}`, testBed.CA.PEM()))
})

// site is a cluster in that Rancher, which all tests share. The fixture's project is its namespace in Harvester.
type site struct {
	*fixture
	records *fleet.Fleet
	cluster string
	// operator has only the rights of package/roles.yaml, and inside stands in for the guest cluster's API.
	operator, inside *fixture
}

// newSite makes a cluster with the pool "web", which has these fields too.
func newSite(t *testing.T, fields map[string]string) *site {
	records, err := standInRancher()
	require.NoError(t, err)
	s := &site{fixture: newFixture(t), records: records, operator: newFixture(t), inside: newFixture(t)}
	s.cluster = "shop" + strings.TrimPrefix(s.Namespace, "project-")
	require.NoError(t, s.operator.Grant(s.ctx, "harvester-driver-list", "harvester-driver-examine"))
	s.add(fleet.ClusterObjects(fleet.Workspace, s.cluster, s.Kubeconfig(), s.pool("web", fields))...)

	// Rancher's own kubeconfig for a cluster names an address that only its pods can reach.
	internal := &clientcmdapi.Cluster{Server: "https://127.0.0.1:1/k8s/clusters/c-" + s.inside.Namespace}
	s.add(&corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: fleet.Workspace, Name: s.cluster + "-kubeconfig"},
		StringData: map[string]string{
			"value": bed.Kubeconfig(internal, &clientcmdapi.AuthInfo{Token: s.inside.Token()}),
		},
	})
	s.inside.mayDoAll()
	// The real API server has the nodes and pods of other tests.
	s.inside.answerAll(map[string]bed.Interceptor{
		"list nodes": withList[corev1.Node](), "list pods": withList[corev1.Pod](),
	})
	return s
}

func (f *fixture) mayDoAll() {
	role := rbacv1.RoleRef{Kind: "ClusterRole", Name: "cluster-admin"}
	f.add(&rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: f.Namespace},
		Subjects:   f.Subjects(),
		RoleRef:    role,
	})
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
func (s *site) machine(ending string) *fixture {
	f := s.sibling(s.cluster + "-web-x7k2p-" + ending)
	f.Options["cluster-name"] = s.cluster
	return f
}

// enrol gives Rancher a machine, with whatever state it has saved.
func (s *site) enrol(f *fixture, machine fleet.Machine) {
	machine.Cluster = s.cluster
	machine.Pool = "web"
	machine.Name = f.Name
	if machine.Joined { // KubeVirt may not have updated the VM's status yet.
		s.eventually(func() bool {
			vm, err := f.VM(s.ctx)
			return err != nil || vm.Status.PrintableStatus == "Running" || vm.Status.PrintableStatus == "Stopped"
		})
	}
	if config, err := os.ReadFile(f.File("config.json")); err == nil {
		machine.Files = map[string][]byte{"config.json": config, "id_rsa": f.read(f.File("id_rsa"))}
	}
	s.add(s.records.MachineObjects(machine)...)
}

var joined = fleet.Machine{Joined: true}

// outputs are a command's, apart.
type outputs struct {
	stdout, stderr string
	exitCode       int
}

func (o outputs) both() string { return o.stdout + o.stderr }

// command runs the driver with no option but the given ones, and expects no secret in what it prints.
func (f *fixture) command(stdin string, args ...string) outputs {
	f.t.Helper()
	var stdout, stderr strings.Builder
	command := exec.CommandContext(f.ctx, filepath.Join(f.DriverDir, bed.DriverName), args...)
	command.Env = []string{"HOME=" + f.Store}
	command.Stdin = strings.NewReader(stdin)
	command.Stdout = &stdout
	command.Stderr = &stderr
	var exit *exec.ExitError
	if err := command.Run(); !errors.As(err, &exit) {
		require.NoError(f.t, err)
	}
	for _, secret := range []string{"kubeconfig-u-bed", "PRIVATE KEY", "panic"} {
		require.NotContains(f.t, stdout.String()+stderr.String(), secret)
	}
	return outputs{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

func (f *fixture) kubeconfigFlag() string {
	return "--kubeconfig=" + f.write("kubeconfig.yaml", []byte(f.Kubeconfig()))
}

func (s *site) flags(args []string) []string {
	return append(args, "--cluster", s.cluster, "--rancher-kubeconfig",
		s.operator.write("local.yaml", []byte(s.operator.Kubeconfig())))
}

// run runs a command for the site's cluster, and expects that it writes nothing.
func (s *site) run(exitCode int, args ...string) outputs {
	s.t.Helper()
	s.TakeCalls()
	result := s.command("", s.flags(args)...)
	require.Equal(s.t, exitCode, result.exitCode, "%s%s", result.stdout, result.stderr)
	for _, call := range writes(slices.Concat(s.TakeCalls(), s.operator.TakeCalls(), s.inside.TakeCalls())) {
		assert.True(s.t, call.Resource == "selfsubjectaccessreviews" || call.Query == "dryRun=All", call.String())
	}
	return result
}

func (s *site) runForJSON(exitCode int, into any, args ...string) string {
	s.t.Helper()
	text := s.run(exitCode, append(args, "-o", "json")...).stdout
	require.NoError(s.t, json.Unmarshal([]byte(text), into), text)
	return text
}

// withList answers a list with these objects.
func withList[T any](items ...T) bed.Interceptor {
	return func(w http.ResponseWriter, _ *http.Request, _ bed.Call, _ http.Handler) {
		encoded, _ := json.Marshal(items)
		fmt.Fprintf(w, `{"metadata":{"resourceVersion":"1"},"items":%s}`, encoded)
	}
}

// answerAll has handlers take all requests that are named like "list nodes".
func (f *fixture) answerAll(handlers map[string]bed.Interceptor) {
	f.Intercept(func(w http.ResponseWriter, r *http.Request, call bed.Call, forward http.Handler) {
		if handler := handlers[call.String()]; handler != nil {
			handler(w, r, call, forward)
			return
		}
		forward.ServeHTTP(w, r)
	})
}
