package e2e

import (
	"context"
	"testing"
	"time"

	"github.com/rancher/machine/libmachine/state"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
)

func TestKillGivesNoGracePeriod(t *testing.T) {
	f := setUp(t)
	f.Play(bed.Script{Shutdown: time.Hour})
	f.Options["remove-timeout"] = "3s"
	f.create()
	f.fails(f.Run(f.ctx, "stop"), "StopTimeout")
	f.Env["HARVESTER_REMOVE_TIMEOUT"] = "1m"
	f.succeeds(f.Run(f.ctx, "kill", "--update-config"))
	f.succeeds(f.Run(f.ctx, "status"), "Stopped")
}

// rancher-machine itself refuses these with "already stopped" and "already running", so the plugin is called.
func TestPowerCommandsAreIdempotent(t *testing.T) {
	f := setUp(t)
	f.create()
	driver := f.plugin()
	for _, step := range []struct {
		do   func() error
		want state.State
	}{
		{driver.Start, state.Running}, {driver.Stop, state.Stopped}, {driver.Stop, state.Stopped},
		{driver.Kill, state.Stopped}, {driver.Restart, state.Running},
	} {
		require.NoError(t, step.do())
		got, err := driver.GetState()
		require.NoError(t, err)
		require.Equal(t, step.want, got)
	}
}

func TestStopEndsACrashLoop(t *testing.T) {
	f := setUp(t)
	f.createStalled(bed.Script{Guest: func(ctx context.Context, i *bed.VMI) {
		if bed.Sleep(ctx, 2*time.Second) {
			i.Crash(ctx, 10*time.Second)
		}
	}})
	f.eventually(func() bool {
		return f.vm().Status.PrintableStatus == kubevirtv1.VirtualMachineStatusCrashLoopBackOff
	})
	f.succeeds(f.Run(f.ctx, "status"), "Error")
	f.succeeds(f.Run(f.ctx, "stop"), "can stop it only then")
	assert.Equal(t, kubevirtv1.RunStrategyHalted, *f.vm().Spec.RunStrategy)
	assert.Empty(t, f.vm().Status.StateChangeRequests, "KubeVirt would undo the halt")

	f.Play(bed.Script{})
	f.succeeds(f.Run(f.ctx, "start"))
	assert.Equal(t, kubevirtv1.RunStrategyRerunOnFailure, *f.vm().Spec.RunStrategy)
}

// createStalled leaves a machine whose create has run out of time, with timeouts that suit the commands after it.
func (f *fixture) createStalled(script bed.Script) {
	f.reachable()
	f.Play(script)
	f.Options["create-timeout"] = "4s"
	f.fails(f.Create(f.ctx))
	saved := f.saved()
	saved["Options"] = map[string]string{"create-timeout": "40s", "remove-timeout": "40s"}
	f.save(saved)
}

func TestStopWhileTheVMIsStarting(t *testing.T) {
	f := setUp(t)
	f.createStalled(stalls(noMemory))
	f.succeeds(f.Run(f.ctx, "stop"))
	f.succeeds(f.Run(f.ctx, "status"), "Stopped")
	assert.Equal(t, kubevirtv1.VirtualMachineStatusStopped, f.vm().Status.PrintableStatus,
		"Harvester must not show a crash loop")
	f.Play(bed.Script{})
	f.succeeds(f.Run(f.ctx, "start"))
}

// stopWithKubeVirt is what "virtctl stop" has KubeVirt's API do. It leaves the run strategy as it is.
func (f *fixture) stopWithKubeVirt() {
	f.requestStateChanges(kubevirtv1.VirtualMachineStateChangeRequest{
		Action: kubevirtv1.StopRequest, UID: &f.vmi().UID,
	})
	f.eventually(func() bool { return !f.vm().Status.Created })
}

func (f *fixture) requestStateChanges(requests ...kubevirtv1.VirtualMachineStateChangeRequest) {
	vm := f.vm()
	require.NoError(f.t, f.ChangeStatus(f.ctx, vm, func() { vm.Status.StateChangeRequests = requests }))
}

func TestAStoppedVMIsStoppedWhateverKubeVirtShows(t *testing.T) {
	for shown, script := range map[kubevirtv1.VirtualMachinePrintableStatus]bed.Script{
		kubevirtv1.VirtualMachineStatusCrashLoopBackOff:        stalls(noMemory),
		kubevirtv1.VirtualMachineStatusWaitingForVolumeBinding: {NoStorage: true},
	} {
		t.Run(string(shown), func(t *testing.T) {
			f := setUp(t)
			f.createStalled(script)
			f.stopWithKubeVirt()
			vm := f.vm()
			require.Equal(t, shown, vm.Status.PrintableStatus)
			if script.NoStorage { // As when the VM had run before it lost its volume.
				require.NoError(t, f.ChangeStatus(f.ctx, vm, func() { vm.Status.StartFailure = nil }))
			}
			f.succeeds(f.Run(f.ctx, "status"), "Stopped")
			require.NoError(t, f.plugin().Stop())

			f.Play(bed.Script{})
			pvc := f.pvc(0)
			require.NoError(t, f.ChangeStatus(f.ctx, pvc, func() { pvc.Status.Phase = "Bound" }))
			f.succeeds(f.Run(f.ctx, "start"))
		})
	}
}

func TestStartDuringARestart(t *testing.T) {
	f := setUp(t)
	f.Options["create-timeout"] = "40s"
	f.Play(bed.Script{Shutdown: 3 * time.Second})
	f.create()
	driver := f.plugin()
	before := f.vmi().UID
	f.requestStateChanges(
		kubevirtv1.VirtualMachineStateChangeRequest{Action: kubevirtv1.StopRequest, UID: &before},
		kubevirtv1.VirtualMachineStateChangeRequest{Action: kubevirtv1.StartRequest})
	f.eventually(func() bool { return f.vmi().DeletionTimestamp != nil })
	require.NoError(t, driver.Start())
	assert.NotEqual(t, before, f.vmi().UID)
	assert.NotEmpty(t, f.vmi().Status.Interfaces)
}

func TestARestartThatKubeVirtRefuses(t *testing.T) {
	f := setUp(t)
	f.Options["create-timeout"] = "40s"
	f.create()
	f.changeVM(func(vm *kubevirtv1.VirtualMachine) { vm.Spec.RunStrategy = ptr.To(kubevirtv1.RunStrategyOnce) })
	f.fails(f.Run(f.ctx, "restart"), "Conflict", "Once does not support manual restart requests")
}

func TestPowerCommandsWhoseReplyIsLost(t *testing.T) {
	f := setUp(t)
	f.Options["create-timeout"] = "40s"
	f.Play(bed.Script{Shutdown: 3 * time.Second})
	f.create()
	driver := f.plugin()
	for _, step := range []struct {
		do   func() error
		want state.State
	}{{driver.Restart, state.Running}, {driver.Stop, state.Stopped}, {driver.Start, state.Running}} {
		seen := f.answer("update virtualmachines/", 1, loseReply)
		require.NoError(t, step.do())
		assert.Greater(t, seen.Load(), int32(1))
		got, err := driver.GetState()
		require.NoError(t, err)
		require.Equal(t, step.want, got)
	}
}

func TestPowerNeedsItsOwnRight(t *testing.T) {
	f := setUp(t)
	f.create()
	stranger := newFixture(t)
	f.add(&rbacv1.Role{
		ObjectMeta: f.Meta("reader"),
		Rules: []rbacv1.PolicyRule{
			{APIGroups: []string{"kubevirt.io"}, Resources: []string{"*"}, Verbs: []string{"*"}},
		},
	},
		&rbacv1.RoleBinding{
			ObjectMeta: f.Meta("reader"),
			Subjects:   stranger.Subjects(),
			RoleRef:    rbacv1.RoleRef{Kind: "Role", Name: "reader"},
		})
	f.Env["HARVESTER_KUBECONFIG_CONTENT"] = stranger.Kubeconfig()
	f.fails(f.Run(f.ctx, "kill", "--update-config"), "Forbidden", `cannot update resource "virtualmachines/stop"`)
}
