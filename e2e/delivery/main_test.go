// Package delivery tests the rancher commands with a real registry, real Helm, and the webhook's real program.
// Rancher and the kubelet are stand-ins here; packages pools and node have real ones. See "make test-rancher".
package delivery

import (
	"context"
	"errors"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/chart"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/registry"
)

// baseImage is Rancher's own job image, on which the earlier release builds.
const baseImage = "rancher/machine:v0.15.0-rancher131"

var (
	testBed *bed.Bed
	images  *registry.Registry
	release *chart.Chart
	records *fleet.Fleet
	// operator is an admin. viewer has only the role of package/roles.yaml for status.
	operator, viewer *bed.Project
	// current is the test that runs. There is one Rancher, so they take turns.
	current atomic.Pointer[fixture]
)

func TestMain(m *testing.M) {
	if err := run(m); err != nil {
		log.Print(err)
		os.Exit(1)
	}
}

func run(m *testing.M) (err error) {
	if err := bed.RequirePrivateNetwork(); err != nil { // The base image's name leads to Docker Hub.
		return err
	}
	if testBed, err = bed.Start(); err != nil {
		return err
	}
	defer testBed.Close()
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()

	if records, err = fleet.Start(ctx, testBed, "v1beta2"); err != nil {
		return err
	}
	if images, err = registry.Start(ctx, testBed); err != nil {
		return err
	}
	err = chart.RunWebhook(ctx, testBed, images, func() error { return current.Load().startWebhook() })
	if err != nil {
		return err
	}
	if release, err = chart.Start(ctx, testBed, func(variables map[string]string) error {
		return current.Load().startRancher(variables)
	}); err != nil {
		return err
	}
	if operator, err = testBed.NewProject(ctx, "operator"); err != nil {
		return err
	}
	if viewer, err = testBed.NewProject(ctx, "viewer"); err != nil {
		return err
	}
	err = errors.Join(
		operator.Grant(ctx, "cluster-admin"), viewer.Grant(ctx, "harvester-driver-status"), pushBase(ctx), seed(ctx),
		testBed.RunPods(ctx, fleet.Workspace, func(pod *corev1.Pod) corev1.PodStatus {
			return current.Load().runProbe(pod)
		}))
	if err == nil && m.Run() != 0 {
		return errors.New("tests failed")
	}
	return err
}

func pushBase(ctx context.Context) error {
	files := filepath.Join(testBed.Dir, "base")
	content := map[string][]byte{"usr/local/bin/download_driver.sh": []byte("Rancher's own")}
	return errors.Join(bed.WriteFiles(files, content, 0o755), images.PushBase(ctx, baseImage, files))
}

func seed(ctx context.Context) error {
	pool := func(name, userData string) fleet.Pool {
		return fleet.Pool{Name: name, Fields: map[string]string{
			"vmNamespace": viewer.Namespace, "imageName": "img", "diskSize": "20", "networkName": "net-a",
			"userData": userData,
		}}
	}
	plain, commented := pool("cp", ""), pool("web", "#cloud-config\n#harvester spread: hard\n")
	objects := slices.Concat(fleet.RancherObjects(), []client.Object{node("local-1", runtime.GOARCH)})
	for name, pools := range map[string][]fleet.Pool{"shop": {plain, commented}, "shop-eu": {commented}, "staging": {plain}} {
		objects = slices.Concat(objects, fleet.ClusterObjects(fleet.Workspace, name, viewer.Kubeconfig(), pools...),
			records.MachineObjects(fleet.Machine{Cluster: name, Pool: pools[0].Name, Name: machineOf(name), Joined: true}))
	}
	return testBed.Create(ctx, objects...)
}

func machineOf(cluster string) string { return cluster + "-any-aaaaa-bbbbb" }

func node(name, architecture string) *corev1.Node {
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{
			Name:   name,
			Labels: map[string]string{corev1.LabelOSStable: "linux", corev1.LabelArchStable: architecture},
		},
	}
}
