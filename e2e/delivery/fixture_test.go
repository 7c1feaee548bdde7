package delivery

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/chart"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/local"
)

// fixture is a freshly installed Rancher, and an admin's computer that is logged in to the registry.
type fixture struct {
	*chart.Computer
	t   *testing.T
	ctx context.Context
	// driver is the program that the admin runs, and helm the Helm of Rancher's chart.
	driver, helm string

	mutex sync.Mutex // Guards what follows.
	// webhookCrashes says that its new pods do not start.
	webhookCrashes bool
	// probeStatus, if set, is how the pod that tries the image ends.
	probeStatus func(*corev1.Pod) corev1.PodStatus
	probes      []*corev1.Pod
}

const adminsValues = `
replicas: 2
extraEnv:
  - {name: ADMINS_OWN, value: "kept $(CATTLE_NAMESPACE)"}
  - {name: FROM_SECRET, valueFrom: {secretKeyRef: {name: some, key: thing}}}
`

// setUp installs Rancher's chart with the admin's values, and with more entries of extraEnv.
func setUp(t *testing.T, helm string, extraEnv ...string) *fixture {
	computer, err := chart.NewComputer(testBed, images, helm, operator.Kubeconfig())
	require.NoError(t, err)
	f := &fixture{Computer: computer, t: t, ctx: t.Context(), driver: testBed.Driver(), helm: helm}
	current.Store(f)
	operator.Intercept(nil)
	for name, value := range map[string]string{
		imageSetting: baseImage, whitelistSetting: stockWhitelist, "system-default-registry": "",
	} {
		f.add(fleet.Object(fleet.Setting, "", name, `{"default":%q,"value":""}`, value))
	}
	t.Cleanup(func() {
		f.ctx = context.Background()
		operator.Intercept(nil)
		require.NoError(t, release.Helm(f.ctx, helm, "uninstall", "rancher", "--no-hooks"))
		require.NoError(t, f.Helm(f.ctx, "uninstall", "harvester-driver", "--ignore-not-found").Err())
	})
	f.upgradeRancher("--values", f.write("values.yaml", adminsValues+strings.Join(extraEnv, "\n")))
	return f
}

// add stores objects for the length of the test.
func (f *fixture) add(objects ...client.Object) {
	require.NoError(f.t, testBed.Create(f.ctx, objects...))
	f.t.Cleanup(func() {
		for _, object := range objects {
			require.NoError(f.t, client.IgnoreNotFound(testBed.Admin.Delete(context.Background(), object)))
		}
	})
}

func (f *fixture) write(name, content string) string {
	require.NoError(f.t, bed.WriteFiles(f.Home, map[string][]byte{name: []byte(content)}, 0o700))
	return filepath.Join(f.Home, name)
}

func (f *fixture) read(file ...string) string {
	content, err := os.ReadFile(filepath.Join(file...))
	require.NoError(f.t, err)
	return string(content)
}

func (f *fixture) locked(use func()) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	use()
}

func (f *fixture) startWebhook() (err error) {
	f.locked(func() {
		if f.webhookCrashes {
			err = errors.New("back-off restarting failed container")
		}
	})
	return err
}

// runProbe really pulls the image, and stands in for running it.
func (f *fixture) runProbe(pod *corev1.Pod) corev1.PodStatus {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.probes = append(f.probes, pod)
	if f.probeStatus != nil {
		return f.probeStatus(pod)
	}
	_, err := images.Pull(f.ctx, pod.Spec.Containers[0].Image, pod.Spec.NodeSelector[corev1.LabelArchStable])
	if err != nil {
		return bed.WaitingPod(pod, "ErrImagePull", err.Error())
	}
	return bed.EndedPod(pod, 0, "")
}

func (f *fixture) takeProbes() (probes []*corev1.Pod) {
	f.locked(func() {
		probes = f.probes
		f.probes = nil
	})
	return probes
}

func (f *fixture) command(ctx context.Context, args ...string) *exec.Cmd {
	return f.Command(ctx, f.driver, append([]string{"rancher"}, args...)...)
}

func (f *fixture) ends(exitCode int, args []string, texts ...string) string {
	f.t.Helper()
	result := local.Execute(f.command(f.ctx, args...))
	require.Equal(f.t, exitCode, result.ExitCode, result.Output)
	for _, text := range texts {
		require.Contains(f.t, result.Output, text)
	}
	for _, secret := range []string{operator.Token(), viewer.Token(), images.Password} {
		require.NotContains(f.t, result.Output, secret)
	}
	return result.Output
}

// succeeds and fails run "rancher" with a command line in which no word has a space.
func (f *fixture) succeeds(line string, texts ...string) string {
	f.t.Helper()
	return f.ends(0, strings.Fields(line), texts...)
}

// fails also expects that Rancher and the chart's values are left as they were.
func (f *fixture) fails(line string, texts ...string) {
	f.t.Helper()
	before, values := f.snapshot(), f.values()
	f.ends(1, strings.Fields(line), texts...)
	require.Equal(f.t, before, f.snapshot())
	require.Equal(f.t, values, f.values())
}

// writesNothing expects success with no write to Rancher's cluster.
func (f *fixture) writesNothing(line string, texts ...string) string {
	f.t.Helper()
	operator.TakeCalls()
	output := f.succeeds(line, texts...)
	require.Empty(f.t, slices.DeleteFunc(operator.TakeCalls(), func(call bed.Call) bool { return !call.Writes() }))
	return output
}

// tag is the place of the test's own image.
func (f *fixture) tag() string {
	return images.Host + "/site/" + strings.ToLower(strings.ReplaceAll(f.t.Name(), "/", "-")) + ":harvester"
}

var pushed sync.Map

// prebuilt returns the flags for an image of the admin's program that is built once, for tests that are not about building.
func (f *fixture) prebuilt() string {
	tag := images.Host + "/site/prebuilt:" + filepath.Base(filepath.Dir(f.driver))
	if _, isThere := pushed.LoadOrStore(tag, true); !isThere {
		f.succeeds("install --push-only --image " + tag)
	}
	return " --pushed --image " + tag
}

// values are the chart's, or empty.
func (f *fixture) values() string {
	config := &corev1.ConfigMap{}
	key := client.ObjectKey{Namespace: chart.DriverNamespace, Name: "harvester-driver"}
	require.NoError(f.t, client.IgnoreNotFound(testBed.Admin.Get(f.ctx, key, config)))
	return config.Data["values.json"]
}

// admit returns the pod that the API server would store for a remove job of the cluster.
func (f *fixture) admit(kind, cluster string) (*corev1.Pod, error) {
	pod := fleet.PodOf(fleet.Job(kind, machineOf(cluster), baseImage, true))
	return pod, testBed.Admin.Create(f.ctx, pod, client.DryRunAll)
}

// job is what the webhook gives that job: its variables, and under "image" the init container's.
func (f *fixture) job(kind, cluster string) (given map[string]string) {
	f.t.Helper()
	require.NoError(f.t, bed.Eventually(f.ctx, time.Minute, func() error {
		pod, err := f.admit(kind, cluster)
		given = chart.Variables(pod.Spec.Containers[0])
		for _, initial := range pod.Spec.InitContainers {
			given["image"] = initial.Image
		}
		return err
	}))
	return given
}

func (f *fixture) jobOf(cluster string) map[string]string { return f.job("HarvesterMachine", cluster) }

type status struct {
	OK, Installed, Stale, AllClusters, RolledOut bool
	Version, Base, Webhook                       string
	Clusters                                     []struct{ Name, Driver, Version string }
	Problems                                     []struct{ Code string }
}

func (f *fixture) status(exitCode int, flags ...string) (s status) {
	f.t.Helper()
	output := f.ends(exitCode, append([]string{"status", "-o", "json"}, flags...))
	require.NoError(f.t, json.Unmarshal([]byte(output), &s))
	require.Equal(f.t, exitCode == 0, s.OK)
	return s
}

// drivers says which one each cluster uses, in the order shop, shop-eu, staging.
// Where the chart decides, it checks that against what jobs get.
func (f *fixture) drivers() string {
	f.t.Helper()
	var drivers []string
	s := f.status(0)
	for _, c := range s.Clusters {
		drivers = append(drivers, c.Driver)
		if s.Base == "" {
			require.Equal(f.t, c.Driver == "this", f.jobOf(c.Name)["HARVESTER_DRIVER_SOURCE"] == "built-in", c.Name)
		}
	}
	return strings.Join(drivers, " ")
}
