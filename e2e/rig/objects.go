package rig

import (
	"slices"
	"time"

	harvesterv1 "github.com/harvester/harvester/pkg/apis/harvesterhci.io/v1beta1"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func (f *Fixture) Held() []string {
	names, err := f.Inventory(f.Ctx)
	require.NoError(f.T, err)
	return names
}

func (f *Fixture) Holds(names ...string) {
	f.T.Helper()
	require.ElementsMatch(f.T, names, f.Held())
}

func (f *Fixture) Eventually(done func() bool) {
	f.T.Helper()
	require.Eventually(f.T, done, waitTimeout, 25*time.Millisecond)
}

func (f *Fixture) Add(objects ...client.Object) {
	f.T.Helper()
	require.NoError(f.T, f.Bed.Create(f.Ctx, objects...))
}

func (f *Fixture) StoredVM() *kubevirtv1.VirtualMachine {
	f.T.Helper()
	vm, err := f.VM(f.Ctx)
	require.NoError(f.T, err)
	return vm
}

func (f *Fixture) StoredVMI() *kubevirtv1.VirtualMachineInstance {
	f.T.Helper()
	vmi := &kubevirtv1.VirtualMachineInstance{}
	require.NoError(f.T, f.Admin.Get(f.Ctx, client.ObjectKey{Namespace: f.Namespace, Name: f.Name}, vmi))
	return vmi
}

func (f *Fixture) VMISpec() kubevirtv1.VirtualMachineInstanceSpec {
	return f.StoredVM().Spec.Template.Spec
}

func (f *Fixture) ChangeVM(change func(*kubevirtv1.VirtualMachine)) {
	f.T.Helper()
	vm := f.StoredVM()
	require.NoError(f.T, f.Change(f.Ctx, vm, func() { change(vm) }))
}

func (f *Fixture) ChangeVMI(change func(*kubevirtv1.VirtualMachineInstance)) {
	f.T.Helper()
	vmi := &kubevirtv1.VirtualMachineInstance{ObjectMeta: f.Meta(f.Name)}
	require.NoError(f.T, f.Change(f.Ctx, vmi, func() { change(vmi) }))
}

// DeleteVMByHand is kubectl delete, which leaves the PVCs.
func (f *Fixture) DeleteVMByHand() {
	f.T.Helper()
	require.NoError(f.T, f.Admin.Delete(f.Ctx, f.StoredVM()))
	f.Eventually(func() bool { return !slices.Contains(f.Held(), "VirtualMachine/"+f.Name) })
}

// DeleteVMAsAKilledRemoval leaves the root disk marked for deletion, as rm does when Harvester will not delete it.
func (f *Fixture) DeleteVMAsAKilledRemoval() {
	f.T.Helper()
	root := f.Disk(0)
	mark := func() { metav1.SetMetaDataAnnotation(&root.ObjectMeta, OurPrefix+"deleting", f.Name) }
	require.NoError(f.T, f.Change(f.Ctx, root, mark))
	f.DeleteVMByHand()
}

// Disk reads the PVC of the machine's disk at an index of disk-info.
func (f *Fixture) Disk(index int) *corev1.PersistentVolumeClaim {
	f.T.Helper()
	pvc := &corev1.PersistentVolumeClaim{}
	name := f.VMISpec().Volumes[1+index].PersistentVolumeClaim.ClaimName
	require.NoError(f.T, f.Admin.Get(f.Ctx, client.ObjectKey{Namespace: f.Namespace, Name: name}, pvc))
	return pvc
}

func (f *Fixture) StoredSecret() *corev1.Secret {
	f.T.Helper()
	secret := &corev1.Secret{}
	require.NoError(f.T,
		f.Admin.Get(f.Ctx, client.ObjectKey{Namespace: f.Namespace, Name: f.Name + "-cloudinit"}, secret))
	return secret
}

const TwoDisks = `{"disks":[{"imageName":"img","size":20},{"storageClassName":"fast","size":5}]}`

func (f *Fixture) MustBackUp() *harvesterv1.VirtualMachineBackup {
	f.T.Helper()
	backup, err := f.BackUp(f.Ctx, f.StoredVM())
	require.NoError(f.T, err)
	return backup
}

func Detach(disk string) func(*kubevirtv1.VirtualMachine) {
	return func(vm *kubevirtv1.VirtualMachine) {
		vmi := &vm.Spec.Template.Spec
		vmi.Volumes = slices.DeleteFunc(vmi.Volumes, func(v kubevirtv1.Volume) bool { return v.Name == disk })
		vmi.Domain.Devices.Disks = slices.DeleteFunc(vmi.Domain.Devices.Disks, func(d kubevirtv1.Disk) bool {
			return d.Name == disk
		})
	}
}

func PVCs(names ...string) (inventory []string) {
	for _, name := range names {
		inventory = append(inventory, "PersistentVolumeClaim/"+name)
	}
	return inventory
}
