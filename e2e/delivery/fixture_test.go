package delivery

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/chart"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/registry"
)

const (
	imageVariable    = "CATTLE_MACHINE_PROVISION_IMAGE"
	clustersVariable = "HARVESTER_DRIVER_CLUSTERS"
	imageSetting     = "machine-provision-image"
	whitelistSetting = "whitelist-envvars"
	stockWhitelist   = "HTTP_PROXY,HTTPS_PROXY,NO_PROXY"
)

// fixture is a freshly installed Rancher, and an admin's computer that is logged in to the registry.
type fixture struct {
	t    *testing.T
	ctx  context.Context
	home string
	helm string

	mutex sync.Mutex // Guards what follows.
	// crashesWith is a variable with which Rancher's pod does not start.
	crashesWith string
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

// setUp installs the chart with the admin's values, and with more entries of extraEnv.
func setUp(t *testing.T, helm string, extraEnv ...string) *fixture {
	f := &fixture{t: t, ctx: t.Context(), home: t.TempDir(), helm: helm}
	current.Store(f)
	operator.Intercept(nil)
	require.NoError(t, images.WriteDockerFiles(filepath.Join(f.home, ".docker")))
	f.write("local.yaml", operator.Kubeconfig())
	for name, value := range map[string]string{
		"server-version": "v2.11.5", imageSetting: baseImage, whitelistSetting: stockWhitelist,
		"system-default-registry": "",
	} {
		f.add(fleet.Object(fleet.Setting, "", name, `{"default":%q,"value":""}`, value))
	}
	t.Cleanup(func() {
		require.NoError(t, release.Helm(context.Background(), helm, "uninstall", "rancher", "--no-hooks"))
	})
	f.upgrade("--values", f.write("values.yaml", adminsValues+strings.Join(extraEnv, "\n")))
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

func (f *fixture) upgrade(args ...string) {
	f.t.Helper()
	require.NoError(f.t, release.Upgrade(f.ctx, f.helm, args...))
}

func (f *fixture) write(name, content string) string {
	require.NoError(f.t, bed.WriteFiles(f.home, map[string][]byte{name: []byte(content)}, 0o700))
	return filepath.Join(f.home, name)
}

func (f *fixture) locked(use func()) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	use()
}

// startRancher stands in for Rancher's start, in which it copies its variables into its settings.
func (f *fixture) startRancher(variables map[string]string) (err error) {
	for variable, name := range map[string]string{
		imageVariable: imageSetting, "CATTLE_WHITELIST_ENVVARS": whitelistSetting,
	} {
		if value, set := variables[variable]; set {
			err = errors.Join(err, f.patchSetting(name, map[string]string{"value": value, "source": "env"}))
		}
	}
	f.locked(func() {
		if variables[f.crashesWith] != "" {
			err = errors.New("back-off restarting failed container")
		}
	})
	return err
}

func (f *fixture) patchSetting(name string, fields map[string]string) error {
	patch, err := json.Marshal(fields)
	return cmp.Or(err, testBed.Admin.Patch(f.ctx, fleet.Object(fleet.Setting, "", name, "{}"),
		client.RawPatch(types.MergePatchType, patch)))
}

func (f *fixture) setSetting(name, field, value string) {
	require.NoError(f.t, f.patchSetting(name, map[string]string{field: value}))
}

// pulled keeps images by their name and architecture. A name with a digest never changes.
var pulled sync.Map

func pull(ctx context.Context, name, architecture string) (*registry.Image, error) {
	if image, known := pulled.Load(name + architecture); known {
		return image.(*registry.Image), nil
	}
	image, err := images.Pull(ctx, name, architecture)
	if err == nil && strings.Contains(name, "@") {
		pulled.Store(name+architecture, image)
	}
	return image, err
}

// runProbe really pulls the image, and stands in for running it.
func (f *fixture) runProbe(pod *corev1.Pod) corev1.PodStatus {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.probes = append(f.probes, pod)
	if f.probeStatus != nil {
		return f.probeStatus(pod)
	}
	if _, err := pull(f.ctx, pod.Spec.Containers[0].Image, pod.Spec.NodeSelector[corev1.LabelArchStable]); err != nil {
		return bed.WaitingPod(pod, "ErrImagePull", err.Error())
	}
	return bed.EndedPod(pod, 0, "Using the built-in docker-machine-driver-harvester")
}

func (f *fixture) takeProbes() (probes []*corev1.Pod) {
	f.locked(func() {
		probes = f.probes
		f.probes = nil
	})
	return probes
}

func driverFile() string { return filepath.Join(testBed.Root, "bin", bed.DriverName) }

func (f *fixture) command(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, driverFile(),
		slices.Concat([]string{"rancher"}, args, []string{"--rancher-kubeconfig", "local.yaml"})...)
	command.Dir = f.home
	command.Env = []string{"HOME=" + f.home, "TMPDIR=" + f.home}
	return command
}

func (f *fixture) ends(exitCode int, args []string, texts ...string) string {
	f.t.Helper()
	result := bed.Execute(f.command(f.ctx, args...))
	require.Equal(f.t, exitCode, result.ExitCode, result.Output)
	for _, text := range texts {
		require.Contains(f.t, result.Output, text)
	}
	for _, secret := range []string{operator.Token(), images.Password} {
		require.NotContains(f.t, result.Output, secret)
	}
	return result.Output
}

// succeeds and fails run "rancher" with a command line in which no word has a space.
func (f *fixture) succeeds(line string, texts ...string) string {
	f.t.Helper()
	return f.ends(0, strings.Fields(line), texts...)
}

// fails also expects that Rancher is left as it was.
func (f *fixture) fails(line string, texts ...string) {
	f.t.Helper()
	before := f.snapshot()
	f.ends(1, strings.Fields(line), texts...)
	require.Equal(f.t, before, f.snapshot())
}

// writesNothing expects success with no write to Rancher.
func (f *fixture) writesNothing(line string, texts ...string) string {
	f.t.Helper()
	operator.TakeCalls()
	output := f.succeeds(line, texts...)
	require.Empty(f.t, slices.DeleteFunc(operator.TakeCalls(), func(call bed.Call) bool { return !isWrite(call) }))
	return output
}

func isWrite(call bed.Call) bool {
	return !slices.Contains([]string{"get", "list", "watch"}, call.Verb)
}

// tag is the place of the test's own image.
func (f *fixture) tag() string {
	return images.Host + "/site/" + strings.ToLower(strings.ReplaceAll(f.t.Name(), "/", "-")) + ":harvester"
}

var pushedOnce sync.Once

// prebuilt returns the flags for an image that is built once, for the tests that are not about building.
func (f *fixture) prebuilt() string {
	tag := images.Host + "/site/prebuilt:harvester"
	pushedOnce.Do(func() { f.succeeds("install --push-only --image " + tag) })
	return " --pushed --image " + tag
}

type setting struct {
	Value       string
	Annotations map[string]string
}

// snapshot is all that install may change.
type snapshot struct {
	Template    corev1.PodTemplateSpec
	Annotations map[string]string
	Settings    map[string]setting
	Probes      int
}

func (f *fixture) snapshot() snapshot {
	deployment, err := release.Deployment(f.ctx)
	require.NoError(f.t, err)
	delete(deployment.Annotations, "deployment.kubernetes.io/revision")
	var pods corev1.PodList
	require.NoError(f.t, testBed.Admin.List(f.ctx, &pods, client.InNamespace(fleet.Workspace)))
	taken := snapshot{
		Template:    deployment.Spec.Template,
		Annotations: deployment.Annotations,
		Settings:    map[string]setting{},
		Probes:      len(pods.Items),
	}
	for _, name := range []string{imageSetting, whitelistSetting} {
		object := fleet.Object(fleet.Setting, "", name, "{}")
		require.NoError(f.t, testBed.Admin.Get(f.ctx, client.ObjectKeyFromObject(object), object))
		taken.Settings[name] = setting{object.Object["value"].(string), object.GetAnnotations()}
	}
	return taken
}

func (f *fixture) variables() map[string]string { return chart.Variables(f.snapshot().Template.Spec) }

func (f *fixture) whitelist() []string {
	return strings.Split(cmp.Or(f.snapshot().Settings[whitelistSetting].Value, stockWhitelist), ",")
}

// jobImage pulls the one that jobs would run.
func (f *fixture) jobImage() *registry.Image {
	image, err := pull(f.ctx, f.variables()[imageVariable], runtime.GOARCH)
	require.NoError(f.t, err)
	return image
}

func (f *fixture) read(file ...string) string {
	content, err := os.ReadFile(filepath.Join(file...))
	require.NoError(f.t, err)
	return string(content)
}

type status struct {
	OK, Installed, Stale, AllClusters, RolledOut bool
	Clusters                                     []struct{ Name, Driver, Version string }
	Problems                                     []struct{ Code string }
}

func (f *fixture) status(exitCode int) (s status) {
	f.t.Helper()
	require.NoError(f.t, json.Unmarshal([]byte(f.ends(exitCode, []string{"status", "-o", "json"})), &s))
	require.Equal(f.t, exitCode == 0, s.OK)
	return s
}

// drivers says which one each cluster uses, in the order shop, shop-eu, staging.
func (f *fixture) drivers() string {
	var drivers []string
	for _, c := range f.status(0).Clusters {
		drivers = append(drivers, c.Driver)
	}
	return strings.Join(drivers, " ")
}
