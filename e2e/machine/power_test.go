package machine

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
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/rig"
)

func TestKillGivesNoGracePeriod(t *testing.T) {
	f := rig.SetUp(t)
	f.Play(bed.Script{Shutdown: time.Hour})
	f.Options["remove-timeout"] = "3s"
	f.MustCreate()
	f.Fails(f.Run(f.Ctx, "stop"), "StopTimeout")
	f.Env["HARVESTER_REMOVE_TIMEOUT"] = "1m"
	f.Succeeds(f.Run(f.Ctx, "kill", "--update-config"))
	f.Succeeds(f.Run(f.Ctx, "status"), "Stopped")
}

// rancher-machine itself refuses these with "already stopped" and "already running", so the plugin is called.
func TestPowerCommandsAreIdempotent(t *testing.T) {
	f := rig.SetUp(t)
	f.MustCreate()
	driver := f.Plugin()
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
	f := rig.SetUp(t)
	createStalled(f, bed.Script{Guest: func(ctx context.Context, i *bed.VMI) {
		if bed.Sleep(ctx, 2*time.Second) {
			i.Crash(ctx, 10*time.Second)
		}
	}})
	f.Eventually(func() bool {
		return f.StoredVM().Status.PrintableStatus == kubevirtv1.VirtualMachineStatusCrashLoopBackOff
	})
	f.Succeeds(f.Run(f.Ctx, "status"), "Error")
	f.Succeeds(f.Run(f.Ctx, "stop"), "cannot stop it until it has started")
	assert.Equal(t, kubevirtv1.RunStrategyHalted, *f.StoredVM().Spec.RunStrategy)
	assert.Empty(t, f.StoredVM().Status.StateChangeRequests, "KubeVirt would undo the halt")

	f.Play(bed.Script{})
	f.Succeeds(f.Run(f.Ctx, "start"))
	assert.Equal(t, kubevirtv1.RunStrategyRerunOnFailure, *f.StoredVM().Spec.RunStrategy)
}

// createStalled leaves a machine whose create has run out of time, with timeouts that suit the commands after it.
func createStalled(f *rig.Fixture, script bed.Script) {
	f.Reachable()
	f.Play(script)
	f.Options["create-timeout"] = "4s"
	f.Fails(f.Create(f.Ctx))
	saved := f.Saved()
	saved["Options"] = map[string]string{"create-timeout": "40s", "remove-timeout": "40s"}
	f.Save(saved)
}

func TestStopWhileTheVMIsStarting(t *testing.T) {
	f := rig.SetUp(t)
	createStalled(f, stalls(noMemory))
	f.Succeeds(f.Run(f.Ctx, "stop"))
	f.Succeeds(f.Run(f.Ctx, "status"), "Stopped")
	assert.Equal(t, kubevirtv1.VirtualMachineStatusStopped, f.StoredVM().Status.PrintableStatus,
		"Harvester must not show a crash loop")
	f.Play(bed.Script{})
	f.Succeeds(f.Run(f.Ctx, "start"))
}

// stopWithKubeVirt is what "virtctl stop" has KubeVirt's API do. It leaves the run strategy as it is.
func stopWithKubeVirt(f *rig.Fixture) {
	requestStateChanges(f, kubevirtv1.VirtualMachineStateChangeRequest{
		Action: kubevirtv1.StopRequest, UID: &f.StoredVMI().UID,
	})
	f.Eventually(func() bool { return !f.StoredVM().Status.Created })
}

func requestStateChanges(f *rig.Fixture, requests ...kubevirtv1.VirtualMachineStateChangeRequest) {
	vm := f.StoredVM()
	require.NoError(f.T, f.ChangeStatus(f.Ctx, vm, func() { vm.Status.StateChangeRequests = requests }))
}

func TestAStoppedVMIsStoppedWhateverKubeVirtShows(t *testing.T) {
	for shown, script := range map[kubevirtv1.VirtualMachinePrintableStatus]bed.Script{
		kubevirtv1.VirtualMachineStatusCrashLoopBackOff:        stalls(noMemory),
		kubevirtv1.VirtualMachineStatusWaitingForVolumeBinding: {NoStorage: true},
	} {
		t.Run(string(shown), func(t *testing.T) {
			f := rig.SetUp(t)
			createStalled(f, script)
			stopWithKubeVirt(f)
			vm := f.StoredVM()
			require.Equal(t, shown, vm.Status.PrintableStatus)
			if script.NoStorage { // As when the VM had run before it lost its volume.
				require.NoError(t, f.ChangeStatus(f.Ctx, vm, func() { vm.Status.StartFailure = nil }))
			}
			f.Succeeds(f.Run(f.Ctx, "status"), "Stopped")
			require.NoError(t, f.Plugin().Stop())

			f.Play(bed.Script{})
			pvc := f.Disk(0)
			require.NoError(t, f.ChangeStatus(f.Ctx, pvc, func() { pvc.Status.Phase = "Bound" }))
			f.Succeeds(f.Run(f.Ctx, "start"))
		})
	}
}

func TestStartDuringARestart(t *testing.T) {
	f := rig.SetUp(t)
	f.Options["create-timeout"] = "40s"
	f.Play(bed.Script{Shutdown: 3 * time.Second})
	f.MustCreate()
	driver := f.Plugin()
	before := f.StoredVMI().UID
	requestStateChanges(f,
		kubevirtv1.VirtualMachineStateChangeRequest{Action: kubevirtv1.StopRequest, UID: &before},
		kubevirtv1.VirtualMachineStateChangeRequest{Action: kubevirtv1.StartRequest})
	f.Eventually(func() bool { return f.StoredVMI().DeletionTimestamp != nil })
	require.NoError(t, driver.Start())
	assert.NotEqual(t, before, f.StoredVMI().UID)
	assert.NotEmpty(t, f.StoredVMI().Status.Interfaces)
}

func TestARestartThatKubeVirtRefuses(t *testing.T) {
	f := rig.SetUp(t)
	f.Options["create-timeout"] = "40s"
	f.MustCreate()
	f.ChangeVM(func(vm *kubevirtv1.VirtualMachine) { vm.Spec.RunStrategy = ptr.To(kubevirtv1.RunStrategyOnce) })
	f.Fails(f.Run(f.Ctx, "restart"), "Conflict", "Once does not support manual restart requests")
}

func TestPowerCommandsWhoseReplyIsLost(t *testing.T) {
	f := rig.SetUp(t)
	f.Options["create-timeout"] = "40s"
	f.Play(bed.Script{Shutdown: 3 * time.Second})
	f.MustCreate()
	driver := f.Plugin()
	for _, step := range []struct {
		do   func() error
		want state.State
	}{{driver.Restart, state.Running}, {driver.Stop, state.Stopped}, {driver.Start, state.Running}} {
		seen := f.Answer("update virtualmachines/", 1, rig.LoseReply)
		require.NoError(t, step.do())
		assert.Greater(t, seen.Load(), int32(1))
		got, err := driver.GetState()
		require.NoError(t, err)
		require.Equal(t, step.want, got)
	}
}

func TestPowerNeedsItsOwnRight(t *testing.T) {
	f := rig.SetUp(t)
	f.MustCreate()
	stranger := rig.NewFixture(t)
	f.Add(&rbacv1.Role{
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
	f.Fails(f.Run(f.Ctx, "kill", "--update-config"), "Forbidden", `cannot update resource "virtualmachines/stop"`)
}
