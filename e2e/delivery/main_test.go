// Package delivery tests "rancher install" with a real registry, and with Rancher's real chart under real Helm.
// Rancher itself is a stand-in here; package pools runs its real controllers. See "make test-rancher".
package delivery

import (
	"context"
	"errors"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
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

// Rancher's own job image, before and after an upgrade.
const (
	baseImage    = "rancher/machine:v0.15.0-rancher131"
	upgradedBase = "rancher/machine:v0.15.0-rancher134"
)

var (
	testBed *bed.Bed
	images  *registry.Registry
	release *chart.Chart
	records *fleet.Fleet
	// operator has only the rights of package/roles.yaml.
	operator *bed.Project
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
	if release, err = chart.Start(ctx, testBed, func(variables map[string]string) error {
		return current.Load().startRancher(variables)
	}); err != nil {
		return err
	}
	if operator, err = testBed.NewProject(ctx, "operator"); err != nil {
		return err
	}
	err = errors.Join(
		operator.Grant(ctx, "harvester-driver-status", "harvester-driver-install"), pushBases(ctx), seed(ctx),
		testBed.RunPods(ctx, fleet.Workspace, func(pod *corev1.Pod) corev1.PodStatus {
			return current.Load().runProbe(pod)
		}))
	if err == nil && m.Run() != 0 {
		return errors.New("tests failed")
	}
	return err
}

func pushBases(ctx context.Context) (err error) {
	for _, name := range []string{baseImage, upgradedBase} {
		files := filepath.Join(testBed.Dir, strings.ReplaceAll(name, ":", "-"))
		content := map[string][]byte{"usr/local/bin/download_driver.sh": []byte("Rancher's own"), "base": []byte(name)}
		err = errors.Join(err, bed.WriteFiles(files, content, 0o755), images.PushBase(ctx, name, files))
	}
	return err
}

func seed(ctx context.Context) error {
	plain := fleet.Pool{Name: "cp", Fields: map[string]string{"cpuCount": "2"}}
	commented := fleet.Pool{
		Name:   "web",
		Fields: map[string]string{"userData": "#cloud-config\n#harvester ip-range: 192.0.2.10-192.0.2.20/24\n"},
	}
	return testBed.Create(ctx, slices.Concat(
		fleet.ClusterObjects(fleet.Workspace, "shop", "", plain, commented),
		fleet.ClusterObjects(fleet.Workspace, "shop-eu", "", commented),
		fleet.ClusterObjects(fleet.Workspace, "staging", "", plain),
		[]client.Object{
			node("local-1", runtime.GOARCH),
			fleet.Object(fleet.NodeDriver, "", "harvester",
				`{"spec":{"url":"https://example.com/download/v1.0.2/docker-machine-driver-harvester-amd64.tar.gz"}}`),
			fleet.Object(fleet.DynamicSchema, "", "harvesterconfig",
				`{"spec":{"resourceFields":{"cpuCount":{"default":{"stringValue":"2"}}}}}`),
		})...)
}

func node(name, architecture string) *corev1.Node {
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{
			Name:   name,
			Labels: map[string]string{corev1.LabelOSStable: "linux", corev1.LabelArchStable: architecture},
		},
	}
}
