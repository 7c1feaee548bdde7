package ownership

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Needs is the part of the namespace that DecideVolumes must see. For a VM that nobody has changed, it is very little.
type Needs struct {
	PVCs []string
	// AllPVCs asks for the namespace's other PVCs too, and Restores for its VirtualMachineRestores.
	AllPVCs, Restores bool
}

// Needs is for the machine's own VM, or nil.
func (r Record) Needs(vm *kubevirtv1.VirtualMachine) Needs {
	r = r.withIDOf(vm)
	names := r.pvcsOfDisks(vm)
	if RemovesAll(vm) {
		names = slices.Compact(slices.Sorted(slices.Values(slices.Concat(names, manifest.AttachedPVCs(vm)))))
	}
	return Needs{PVCs: names, AllPVCs: !r.isAsMade(vm) || RemovesAll(vm), Restores: vm != nil && manifest.Restored(vm)}
}

// pvcsOfDisks names the PVCs that the machine's disks were made with, and those that they have now.
func (r Record) pvcsOfDisks(vm *kubevirtv1.VirtualMachine) []string {
	names := slices.Clone(r.originalPVCs())
	for _, disk := range r.Disks {
		if source := manifest.DiskSource(vm, disk.Name); source != nil && !slices.Contains(names, source.ClaimName) {
			names = append(names, source.ClaimName)
		}
	}
	return names
}

// isAsMade reports whether each disk still has the PVC that a driver gave it.
func (r Record) isAsMade(vm *kubevirtv1.VirtualMachine) bool {
	if vm == nil || manifest.Restored(vm) || manifest.SavedInForm(vm) {
		return false
	}
	return !slices.ContainsFunc(r.Disks, func(disk spec.Disk) bool {
		source := manifest.DiskSource(vm, disk.Name)
		if source == nil {
			return true
		}
		_, named := r.diskNamedBy(source.ClaimName)
		replaced := r.ID != "" && !slices.Contains(r.originalPVCs(), source.ClaimName)
		return !named || replaced
	})
}

// Concerns reports whether DecideVolumes would rule on a PVC, so that a long list need not be kept.
func Concerns(r Record, w World, pvc *corev1.PersistentVolumeClaim) bool {
	return r.withIDOf(w.VM).judgeVolume(pvc, w).Fate != ""
}

// MayBeShared reports whether DecideVolumes needs the other VMs for a PVC that it would delete.
func MayBeShared(pvc *corev1.PersistentVolumeClaim, vm *kubevirtv1.VirtualMachine) bool {
	return pvc.DeletionTimestamp == nil && (RemovesAll(vm) || !exclusive(pvc, vm))
}

// exclusive reports whether Harvester's admission keeps every other VM from using a PVC of vm.
func exclusive(pvc *corev1.PersistentVolumeClaim, vm *kubevirtv1.VirtualMachine) bool {
	if !slices.Contains(manifest.AttachedPVCs(vm), pvc.Name) {
		return false
	}
	shared := slices.ContainsFunc(vm.Spec.Template.Spec.Domain.Devices.Disks, func(disk kubevirtv1.Disk) bool {
		return ptr.Deref(disk.Shareable, false)
	})
	onLonghorn := pvc.Annotations["volume.kubernetes.io/storage-provisioner"] == manifest.LonghornProvisioner
	isGuarded := onLonghorn || !slices.Contains(pvc.Spec.AccessModes, corev1.ReadWriteMany)
	return !shared && isGuarded
}
