package machine

import (
	"net/http"
	"slices"
	"testing"

	harvesterv1 "github.com/harvester/harvester/pkg/apis/harvesterhci.io/v1beta1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/rig"
)

func TestADiskThatIsDetachedDuringTheRemovalStays(t *testing.T) {
	t.Parallel()
	forBothDrivers(t, func(f *rig.Fixture) {
		data := f.Disk(1).Name
		f.Answer("delete virtualmachines", 1,
			func(w http.ResponseWriter, r *http.Request, call bed.Call, _ http.Handler) {
				f.ChangeVM(rig.Detach("disk-1"))
				rig.WithText(http.StatusServiceUnavailable, "cluster agent disconnected")(w, r, call, nil)
			})
		assert.Contains(f.T, f.MustRemove(rig.PVCs(data)...), "volume "+data+" stays")
	})
}

func TestAMigratedDataDiskStays(t *testing.T) {
	t.Parallel()
	forBothDrivers(t, func(f *rig.Fixture) {
		source, target := migrateDisk(f, 1)
		assert.Contains(f.T, f.MustRemove(rig.PVCs(source.Name, target.Name)...),
			"faster stays, because it serves as disk-1")
	})
}

func TestTheSecretOfAnIgnitionGuestStaysForItsCopy(t *testing.T) {
	f := rig.SetUp(t)
	f.Options["user-data"] = `{"ignition":{"version":"3.3.0"}}`
	f.MustCreate()
	twin := f.Bystander("twin")
	twin.Spec.Template.Spec.Volumes = f.VMISpec().Volumes[:1]
	twin.Spec.Template.Spec.Domain.Devices.Disks = f.VMISpec().Domain.Devices.Disks[:1]
	f.Add(twin)
	assert.Contains(t, removeInTheEnd(f, "VirtualMachine/twin", "Secret/"+f.Name+"-cloudinit"), "VM twin uses it")
}

func TestASnapshotWithAVolumeThatIsGoneIsNamed(t *testing.T) {
	// Harvester finds a VM's snapshots by its name alone, in any namespace, so no other test's VM may have this one.
	f := rig.SetUp(t).Sibling("demo-snapped-aaaaa-bbbbb")
	f.MustCreate()
	csi := f.PVC(csiVolume, nil)
	f.Add(csi)
	f.ChangeVM(func(vm *kubevirtv1.VirtualMachine) { bed.Attach(vm, csiVolume, true) })
	snapshot := f.MustBackUp()
	require.NoError(t, f.Change(f.Ctx, snapshot, func() { snapshot.Spec.Type = harvesterv1.Snapshot }))
	f.ChangeVM(rig.Detach(f.VMISpec().Volumes[2].Name))
	f.Eventually(func() bool { return f.Admin.Delete(f.Ctx, csi) == nil })
	f.Eventually(func() bool { return !slices.Contains(f.Held(), rig.PVCs(csiVolume)[0]) })

	f.Fails(f.Remove(f.Ctx), "RemoveTimeout", "its snapshot nightly holds volume "+csiVolume)
	require.NoError(t, f.Admin.Delete(f.Ctx, snapshot))
	f.MustRemove()
}
