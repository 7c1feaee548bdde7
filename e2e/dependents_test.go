package e2e

import (
	"net/http"
	"slices"
	"testing"

	harvesterv1 "github.com/harvester/harvester/pkg/apis/harvesterhci.io/v1beta1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
)

func TestADiskThatIsDetachedDuringTheRemovalStays(t *testing.T) {
	t.Parallel()
	forBothDrivers(t, func(f *fixture) {
		data := f.pvc(1).Name
		f.answer("delete virtualmachines", 1, func(w http.ResponseWriter, r *http.Request, call bed.Call, _ http.Handler) {
			f.changeVM(detach("disk-1"))
			withText(http.StatusServiceUnavailable, "cluster agent disconnected")(w, r, call, nil)
		})
		assert.Contains(f.t, f.remove(pvcs(data)...), "volume "+data+" stays")
	})
}

func TestADiskThatBacksAnEphemeralOneStays(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	machine := s.machine("bbbbb")
	machine.create()
	s.enrol(machine, joined)
	disk := machine.pvc(0).Name
	reader := s.Bystander("reader", disk)
	reader.Spec.Template.Spec.Volumes[0].VolumeSource = kubevirtv1.VolumeSource{
		Ephemeral: &kubevirtv1.EphemeralVolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: disk},
		},
	}
	s.add(reader)
	assert.Contains(t, s.run(0, "doctor").stdout, "and keep "+disk+": VM reader uses it")
	assert.Contains(t, machine.remove("VirtualMachine/reader", pvcs(disk)[0]), "VM reader uses it")
}

func TestAMigratedDataDiskStays(t *testing.T) {
	t.Parallel()
	forBothDrivers(t, func(f *fixture) {
		source := f.pvc(1)
		target := f.PVC("faster", nil)
		target.Spec.StorageClassName = ptr.To(bed.LonghornClass)
		target.Spec.VolumeMode = source.Spec.VolumeMode
		f.add(target)
		require.NoError(f.t, f.MigrateStorage(f.ctx, f.vm(), source.Name, target.Name))
		assert.Contains(f.t, f.remove(pvcs(source.Name, target.Name)...), "faster stays, because it serves as disk-1")
	})
}

func TestTheSecretOfAnIgnitionGuestStaysForItsCopy(t *testing.T) {
	f := setUp(t)
	f.Options["user-data"] = `{"ignition":{"version":"3.3.0"}}`
	f.create()
	twin := f.Bystander("twin")
	twin.Spec.Template.Spec.Volumes = f.vmiSpec().Volumes[:1]
	twin.Spec.Template.Spec.Domain.Devices.Disks = f.vmiSpec().Domain.Devices.Disks[:1]
	f.add(twin)
	assert.Contains(t, f.removeInTheEnd("VirtualMachine/twin", "Secret/"+f.Name+"-cloudinit"), "VM twin uses it")
}

func TestASnapshotWithAVolumeThatIsGoneIsNamed(t *testing.T) {
	f := setUp(t)
	f.create()
	csi := f.PVC(csiVolume, nil)
	f.add(csi)
	f.changeVM(func(vm *kubevirtv1.VirtualMachine) { bed.Attach(vm, csiVolume, true) })
	snapshot := f.backUp()
	require.NoError(t, f.Change(f.ctx, snapshot, func() { snapshot.Spec.Type = harvesterv1.Snapshot }))
	f.changeVM(detach(f.vmiSpec().Volumes[2].Name))
	f.eventually(func() bool { return f.Admin.Delete(f.ctx, csi) == nil })
	f.eventually(func() bool { return !slices.Contains(f.inventory(), pvcs(csiVolume)[0]) })

	f.fails(f.Remove(f.ctx), "RemoveTimeout", "its snapshot nightly holds volume "+csiVolume)
	require.NoError(t, f.Admin.Delete(f.ctx, snapshot))
	f.remove()
}
