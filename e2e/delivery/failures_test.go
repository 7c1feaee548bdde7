package delivery

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/fleet"
)

func TestWhatIsRefusedBeforeRancherChanges(t *testing.T) {
	f := setUp(t, "helm3")
	install := "install" + f.prebuilt()
	f.fails("install", "--image is missing")
	f.fails("install --image machine:harvester", "REGISTRY/REPOSITORY:TAG")
	f.fails("install --image index.docker.io/"+baseImage, "would overwrite Rancher's own job image")
	f.fails(install+" --cluster stagign", "ClusterMissing", "Did you mean staging?", "fleet-default/NAME")
	f.fails(install+" --default guest-package=off", "Did you mean guest-packages?")
	f.fails(install+" --default guest-packages=sometimes", "InvalidOption", "sometimes")
	f.fails(install+" --default ip-range=192.0.2.10-192.0.2.20/24", "belongs to one pool")
	f.fails(install+" --fetch-ca-cert "+f.write("bundle.pem", strings.Repeat(string(testBed.CA.PEM()), 200)),
		"the limit is 64")
	f.ends(2, append(strings.Fields(install), "--cluster", ""), "--cluster needs a name")

	f.setSetting("server-version", "value", "v2.10.3")
	f.fails(install, "Unsupported", "2.11 or later")
	f.setSetting("server-version", "value", "v2.16.0")
	f.writesNothing(install+" --dry-run", "Warning: Unsupported")

	f.add(fleet.ClusterObjects(fleet.Workspace, "new", "", fleet.Pool{
		Name: "gpu", Fields: map[string]string{"hostDeviceInfo": "{}"},
	})...)
	f.fails(install, "pool gpu of cluster new sets hostDeviceInfo")
	install += " --cluster shop"

	for _, c := range []struct {
		status func(*corev1.Pod) corev1.PodStatus
		says   string
	}{
		{func(p *corev1.Pod) corev1.PodStatus {
			return bed.WaitingPod(p, "ErrImagePull", "no basic auth")
		}, "ErrImagePull: no basic auth"},
		{func(p *corev1.Pod) corev1.PodStatus {
			return bed.EndedPod(p, 126, "exec format error")
		}, "exec format error"},
		{func(p *corev1.Pod) corev1.PodStatus {
			return bed.EndedPod(p, 0, "rancher-machine version 1")
		}, "does not run this driver"},
	} {
		f.locked(func() { f.probeStatus = c.status })
		f.fails(install, "JobImageUnusable", c.says)
	}
	f.locked(func() {
		f.probeStatus = func(p *corev1.Pod) corev1.PodStatus { return bed.WaitingPod(p, "ContainerCreating", "") }
	})
	f.fails(install+" --timeout 10s", "JobImageUnusable", "is Pending")
	f.locked(func() { f.probeStatus = nil })

	operator.Intercept(func(w http.ResponseWriter, r *http.Request, call bed.Call, forward http.Handler) {
		if call.String() == "patch deployments" {
			bed.WriteStatus(w, apierrors.NewBadRequest(`admission webhook "policy" denied the request`))
			return
		}
		forward.ServeHTTP(w, r)
	})
	f.fails(install, "Denied", "policy")
	operator.Intercept(nil)

	f.add(records.MachineObjects(fleet.Machine{Cluster: "staging", Name: "staging-cp-aaaaa-bbbbb"})...)
	f.fails(install, "MachinesBusy", "staging-cp-aaaaa-bbbbb")
	f.succeeds(install+" --force", "Warning: MachinesBusy")
	f.succeeds("install --cluster fleet-default/planned", "planned, shop")
	f.fails("uninstall --yes", "MachinesBusy")
}

func TestAFailedRolloutIsPutBack(t *testing.T) {
	f := setUp(t, "helm3")
	first := "install --timeout 15s --cluster shop" + f.prebuilt()
	f.locked(func() {
		f.crashesWith = imageVariable
		f.probeStatus = func(p *corev1.Pod) corev1.PodStatus { return bed.EndedPod(p, 0, "Using the built-in") }
	})
	f.fails(first, "RolloutFailed", "CrashLoopBackOff", "everything was put back")

	// A run that did not see its rollout fail leaves that to the next.
	original := f.snapshot()
	f.succeeds(first + " --wait=false")
	f.ends(1, strings.Fields(first+" --timeout 2s"), "everything was put back")
	assert.Equal(t, original, f.snapshot())

	// A later change goes back to the install before it.
	f.locked(func() { f.crashesWith = "HARVESTER_FETCH_INSECURE" })
	f.succeeds("install --cluster shop" + f.prebuilt())
	f.fails("install --timeout 2s --cluster staging --fetch-insecure", "everything was put back")
	assert.Equal(t, "this stock stock", f.drivers())
}

// A fault strikes at one of a command's writes.
type fault func(w http.ResponseWriter, r *http.Request, forward http.Handler, kill func())

var faults = map[string]fault{
	"a kill before": func(_ http.ResponseWriter, r *http.Request, _ http.Handler, kill func()) {
		kill()
		<-r.Context().Done()
	},
	"a kill after": func(_ http.ResponseWriter, r *http.Request, forward http.Handler, kill func()) {
		forward.ServeHTTP(httptest.NewRecorder(), r)
		kill()
		<-r.Context().Done()
	},
	"a lost reply to": func(w http.ResponseWriter, r *http.Request, forward http.Handler, _ func()) {
		forward.ServeHTTP(httptest.NewRecorder(), r)
		bed.WriteStatus(w, apierrors.NewServiceUnavailable("Rancher is restarting"))
	},
}

// suffer reports whether the command came as far as that write. Only a kill may fail it.
func (f *fixture) suffer(line string, strike fault, atWrite int32) bool {
	ctx, kill := context.WithCancel(f.ctx)
	defer kill()
	var writes atomic.Int32
	operator.Intercept(func(w http.ResponseWriter, r *http.Request, call bed.Call, forward http.Handler) {
		if isWrite(call) && writes.Add(1) == atWrite {
			strike(w, r, forward, kill)
			return
		}
		forward.ServeHTTP(w, r)
	})
	defer operator.Intercept(nil)
	result := bed.Execute(f.command(ctx, strings.Fields(line)...))
	if ctx.Err() == nil {
		require.NoError(f.t, result.Err())
	}
	return writes.Load() >= atWrite
}

// works expects a Rancher whose jobs run as before, or with our image and its list of clusters.
func (f *fixture) works(when string) {
	require.NoError(f.t, release.AwaitRollout(f.ctx), when)
	if f.variables()[imageVariable] != "" {
		require.Equal(f.t, "fleet-default/shop", f.variables()[clustersVariable], when)
		require.Contains(f.t, f.whitelist(), clustersVariable, when)
	}
	require.Subset(f.t, f.whitelist(), strings.Split(stockWhitelist, ","), when)
}

func TestASecondRunFinishesAfterAFaultAtAnyWrite(t *testing.T) {
	f := setUp(t, "helm3")
	install := "install --cluster shop" + f.prebuilt()
	uninstall := "uninstall --yes"
	original := f.snapshot()
	f.succeeds(install)
	installed := f.snapshot()
	f.succeeds(uninstall)

	for name, strike := range faults {
		write := int32(1)
		for struck := true; struck; write++ {
			when := fmt.Sprint(name, " write ", write)
			struck = f.suffer(install, strike, write)
			f.works(when)
			f.succeeds(install)
			require.Equal(t, installed, f.snapshot(), when)

			struck = f.suffer(uninstall, strike, write) || struck
			f.works(when)
			f.succeeds(uninstall)
			require.Equal(t, original, f.snapshot(), when)
		}
		assert.Greater(t, write, int32(6), "install has five writes")
	}
}

func TestSomeoneElsesChangeIsNotOverwritten(t *testing.T) {
	f := setUp(t, "helm3")
	f.locked(func() {
		f.probeStatus = func(pod *corev1.Pod) corev1.PodStatus {
			assert.NoError(t, release.Upgrade(f.ctx, f.helm, "--reuse-values", "--set", "replicas=1"))
			return bed.EndedPod(pod, 0, "Using the built-in")
		}
	})
	f.fails("install --cluster shop"+f.prebuilt(), "Conflict", "someone else changed")
}
