// Package guides runs the commands of the manual's guides, with real Helm, a real registry, and Harvester's
// controllers. Rancher is a stand-in: the test writes its objects. See "make test-guides".
package guides

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	extensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/rand"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/chart"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/registry"
)

// site has the clusters staging and shop, each with a pool web of one machine in the namespace lab.
type site struct {
	*bed.Bed
	lab      *bed.Project
	rancher  *fleet.Fleet
	computer *chart.Computer
	// toBed puts the bed's addresses into a command, and toPage the manual's into its output.
	toBed, toPage *strings.Replacer
}

func disks(image string) string {
	return fmt.Sprintf(`{"disks":[{"imageName":"lab/%s","size":40,"bootOrder":1}]}`, image)
}

const oldImage, newImage = "ubuntu-24.04", "ubuntu-26.04"

func startSite(t *testing.T) *site {
	require.NoError(t, bed.RequirePrivateNetwork())
	b, err := bed.Start()
	require.NoError(t, err)
	t.Cleanup(b.Close)
	ctx, s := t.Context(), &site{Bed: b}

	s.rancher, err = fleet.Start(ctx, b, "v1beta2")
	require.NoError(t, err)
	require.NoError(t, s.rancher.AddScalingKinds(ctx))
	for _, kind := range []string{"ServiceMonitor", "PrometheusRule"} {
		operators := schema.GroupVersionKind{Group: "monitoring.coreos.com", Version: "v1", Kind: kind}
		require.NoError(t, b.InstallCRDs(ctx, bed.OpenCRD(operators, extensionsv1.NamespaceScoped)))
	}
	images, err := registry.Start(ctx, b)
	require.NoError(t, err)
	require.NoError(t, chart.RunWebhook(ctx, b, images, func() error { return nil }))
	require.NoError(t, b.RunPods(ctx, fleet.Workspace, func(pod *corev1.Pod) corev1.PodStatus {
		return bed.EndedPod(pod, 0, "")
	}))

	kubeconfig, err := os.ReadFile(b.KubeconfigFile())
	require.NoError(t, err)
	s.computer, err = chart.NewComputer(b, images, "helm3", string(kubeconfig))
	require.NoError(t, err)
	s.getRelease(t, "v1.1.0")
	s.addClusters(t)
	s.toBed = strings.NewReplacer("registry.example.com", images.Host)
	// Rancher's name is as long as the address that it replaces, which keeps tables aligned.
	s.toPage = strings.NewReplacer(images.Host, "registry.example.com",
		strings.TrimPrefix(b.FrontURL(), "https://"), "rancher.example")
	return s
}

// getRelease puts this checkout's program on the PATH, under a version.
func (s *site) getRelease(t *testing.T, version string) {
	program, err := s.BuildVersion(t.Context(), version)
	require.NoError(t, err)
	require.NoError(t, os.Rename(program, filepath.Join(s.computer.Home, bed.DriverName)))
}

func (s *site) addClusters(t *testing.T) {
	ctx := t.Context()
	var err error
	s.lab, err = s.NewProject(ctx, "lab")
	require.NoError(t, err)
	s.lab.Play(bed.Script{Guest: (&bed.LAN{}).Guest})
	require.NoError(t, s.Admin.Delete(ctx, s.lab.Image("img")))
	jobImage := fleet.Object(fleet.Setting, "", "machine-provision-image", `{"default":"rancher/machine:v0.15.0"}`)
	require.NoError(t, s.Create(ctx, fleet.RancherObjects()...))
	require.NoError(t, s.Create(ctx, jobImage, s.lab.Image(oldImage), s.lab.Image(newImage)))
	for _, cluster := range []string{"staging", "shop"} {
		machine := s.lab.Machine("any")
		pool := fleet.Pool{Name: "web", Fields: map[string]string{
			"vmNamespace": "lab", "sshUser": "ubuntu",
			"diskInfo": disks(oldImage), "networkInfo": machine.Options["network-info"],
		}}
		objects := fleet.ClusterObjects(fleet.Workspace, cluster, s.lab.Kubeconfig(), pool)
		require.NoError(t, s.Create(ctx, objects...))
		s.addStockMachine(t, cluster)
	}
}

// addMachine does what Rancher and its job would, with the program on the admin's PATH.
func (s *site) addMachine(t *testing.T, cluster string, options map[string]string) {
	machine, state := s.createVM(t, cluster, options)
	s.tellRancher(t, cluster, machine.Name, state)
}

var ourFieldsInState = regexp.MustCompile(`"(StateVersion|MachineID|VolumeClaims)"`)

// addStockMachine stands in for the stock driver, by taking this driver's marks off a VM and its saved state.
func (s *site) addStockMachine(t *testing.T, cluster string) {
	machine, state := s.createVM(t, cluster, nil)
	vm := &kubevirtv1.VirtualMachine{ObjectMeta: s.lab.Meta(machine.Name)}
	isOurs := func(key, _ string) bool { return strings.HasPrefix(key, bed.DriverName+"/") }
	require.NoError(t, s.Change(t.Context(), vm, func() {
		maps.DeleteFunc(vm.Labels, isOurs)
		maps.DeleteFunc(vm.Annotations, isOurs)
	}))
	s.tellRancher(t, cluster, machine.Name, ourFieldsInState.ReplaceAll(state, []byte(`"Unknown$1"`)))
}

func (s *site) createVM(t *testing.T, cluster string, options map[string]string) (_ *bed.Machine, state []byte) {
	machine := s.lab.Machine(fmt.Sprintf("%s-web-%s-%s", cluster, rand.String(5), rand.String(5)))
	machine.DriverDir = s.computer.Home
	machine.Options["cluster-name"], machine.Options["disk-info"] = cluster, disks(oldImage)
	maps.Copy(machine.Options, options)
	require.NoError(t, machine.Create(t.Context()).Err())
	state, err := os.ReadFile(machine.File("config.json"))
	require.NoError(t, err)
	return machine, state
}

func (s *site) tellRancher(t *testing.T, cluster, machine string, state []byte) {
	require.NoError(t, s.Create(t.Context(), s.rancher.MachineObjects(fleet.Machine{
		Cluster: cluster, Pool: "web", Name: machine, Joined: true, Files: map[string][]byte{"config.json": state},
	})...))
}

func (s *site) write(t *testing.T, name, content string) {
	require.NoError(t, bed.WriteFiles(s.computer.Home, map[string][]byte{name: []byte(content)}, 0o600))
}
