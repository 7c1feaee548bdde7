package ownership

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// judgeBesideVM rules on a PVC while the machine's VM is there to show what serves as its disks.
func (r Record) judgeBesideVM(pvc *corev1.PersistentVolumeClaim, vm *kubevirtv1.VirtualMachine) Ruling {
	disk, serves := r.diskServedBy(pvc.Name, vm)
	attached := slices.Contains(manifest.AttachedPVCs(vm), pvc.Name)
	inCluster := r.ClusterName != "" && pvc.Labels[manifest.ClusterLabel] == r.ClusterName
	switch {
	case serves && r.isOwnDisk(pvc, disk, vm):
		return Ruling{Delete, "it is the machine's " + disk.Name}
	case RemovesAll(vm) && (attached || inCluster):
		return Ruling{Delete, "Rancher is deleting the whole cluster"}
	case serves:
		return Ruling{Keep, "it was attached in place of " + disk.Name}
	case r.mayOnceHaveBeenOwn(pvc):
		return Ruling{Keep, "it no longer serves as one of the machine's disks"}
	default:
		return Ruling{}
	}
}

// isOwnDisk tells a PVC that was made to be this disk from one that a user has attached under the disk's name.
func (r Record) isOwnDisk(pvc *corev1.PersistentVolumeClaim, disk spec.Disk, vm *kubevirtv1.VirtualMachine) bool {
	if id, labelled := pvc.Labels[manifest.MachineID]; labelled && r.ID != "" {
		return id == r.ID // A restore keeps the label.
	}
	if manifest.Restored(pvc) {
		source, _ := r.diskRestoredFrom(pvc)
		return source.Name == disk.Name || r.isSystemDisk(disk)
	}
	if named, _ := r.diskNamedBy(pvc.Name); named.Name == disk.Name {
		if r.isOriginal(pvc) {
			return true
		}
		// A PVC that is older than the VM may be from an earlier machine of the same name.
		mayBeAnothers := pvc.CreationTimestamp.Before(&vm.CreationTimestamp) && !r.NameIsUnique
		return resembles(pvc, disk) && !mayBeAnothers
	}
	return manifest.MigratedTo(vm, disk.Name)
}

// judgeWithoutVM rules on a PVC when the VM is gone. Nothing then shows whether it was in use or had been set aside.
func (r Record) judgeWithoutVM(pvc *corev1.PersistentVolumeClaim) Ruling {
	disk, _ := r.diskNamedBy(pvc.Name)
	kept := pvc.Annotations[manifest.KeptAnnotation] != ""
	switch {
	case pvc.Annotations[manifest.DeletingAnnotation] == r.Name && !kept:
		return Ruling{Delete, "an earlier removal was about to delete it"}
	case !r.mayOnceHaveBeenOwn(pvc):
		return Ruling{}
	case pvc.DeletionTimestamp != nil:
		return Ruling{Delete, "it is being deleted already"}
	case kept:
		return Ruling{Keep, "it no longer served as one of the machine's disks"}
	case !r.isOriginal(pvc):
		return Ruling{Keep, "the VM is gone, and nothing proves that it is this machine's"}
	case !r.isSystemDisk(disk):
		return Ruling{Keep, "the VM is gone, and this data disk may have been kept on purpose"}
	default:
		return Ruling{Delete, "it was the machine's " + disk.Name}
	}
}

// isOriginal reports a PVC that this driver made for the machine, and not a later one of that name.
func (r Record) isOriginal(pvc *corev1.PersistentVolumeClaim) bool {
	if !slices.Contains(r.originalPVCs(), pvc.Name) {
		return false
	}
	if id, labelled := pvc.Labels[manifest.MachineID]; labelled {
		return id == r.ID
	}
	return clonedByCDI(pvc)
}

// mayOnceHaveBeenOwn finds the PVCs that the output must name if they stay.
func (r Record) mayOnceHaveBeenOwn(pvc *corev1.PersistentVolumeClaim) bool {
	if id, labelled := pvc.Labels[manifest.MachineID]; labelled && r.ID != "" {
		return id == r.ID
	}
	_, named := r.diskNamedBy(pvc.Name)
	_, restored := r.diskRestoredFrom(pvc)
	return named || restored
}

// diskRestoredFrom reads the snapshot behind a restored PVC, which Harvester names BACKUP-volume-PVC.
func (r Record) diskRestoredFrom(pvc *corev1.PersistentVolumeClaim) (spec.Disk, bool) {
	if !manifest.Restored(pvc) || pvc.Spec.DataSource == nil {
		return spec.Disk{}, false
	}
	snapshot := strings.TrimSuffix(pvc.Spec.DataSource.Name, "-snap-revise")
	_, rest, found := strings.Cut(snapshot, "-volume-"+r.Name+"-")
	if !found {
		return spec.Disk{}, false
	}
	return r.diskNamedBy(r.Name + "-" + rest)
}

// resembles rules out a smaller disk, since none can shrink, and an image in place of a blank one.
func resembles(pvc *corev1.PersistentVolumeClaim, disk spec.Disk) bool {
	largeEnough := pvc.Spec.Resources.Requests.Storage().Cmp(manifest.Gibibytes(disk.SizeGiB)) >= 0
	return largeEnough && (disk.Image.Name != "" || pvc.Annotations[manifest.ImageAnnotation] == "")
}

// clonedByCDI reports a PVC that has none of its template's labels and annotations.
func clonedByCDI(pvc *corev1.PersistentVolumeClaim) bool {
	isDataVolume := func(owner metav1.OwnerReference) bool {
		return owner.Kind == "DataVolume" && owner.Name == pvc.Name
	}
	return slices.ContainsFunc(pvc.OwnerReferences, isDataVolume) || pvc.Labels["app"] == "containerized-data-importer"
}

// RemovesAll reports whether Rancher is deleting the VM's whole cluster. vm may be nil.
func RemovesAll(vm *kubevirtv1.VirtualMachine) bool {
	return vm != nil && vm.Annotations[manifest.RemoveAllAnnotation] == "true"
}
