package ownership

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// judgeVolume gives no fate to a PVC that has nothing to do with the machine.
func (r Record) judgeVolume(pvc *corev1.PersistentVolumeClaim, w World) Volume {
	volume := Volume{PVC: pvc, Ruling: r.judgeWithoutVM(pvc, w)}
	if w.VM != nil {
		volume.Ruling = r.judgeBesideVM(pvc, w)
	}
	if volume.Fate == Delete && w.isDeletedByHand() {
		volume.Ruling = r.followDeletionByHand(volume, w)
	}
	isDoomed := volume.Fate == Delete && !manifest.IsKept(pvc)
	user := otherUser(pvc.Name, w)
	switch {
	case pvc.DeletionTimestamp != nil && volume.Fate != Delete:
		return Volume{}
	case pvc.DeletionTimestamp != nil || volume.Fate != Delete:
	case user != nil:
		volume.Ruling = Ruling{Keep, "VM " + user.Name + " uses it"}
	case manifest.IsKept(pvc):
		volume.Ruling = Ruling{Keep, "it is marked as kept"}
	case w.VMsUnknown && !isExclusive(pvc, w.VM):
		volume.Ruling = Ruling{Keep, "another VM may use it, and the credential may not list VMs"}
	}
	if volume.Fate == Delete {
		return volume
	}

	volume.NeedsRelease = goesWithRestore(pvc, w)
	if volume.NeedsRelease && volume.Fate == "" {
		volume.Ruling = Ruling{Keep, "it is the restored copy of a volume that was attached to the VM"}
	}
	isCSI := slices.Contains(manifest.CSIVolumes(w.VM), pvc.Name)
	goesWithCluster := (isCSI && RemovesAll(w.VM)) || r.wasLeftToMachine(pvc, w.VM)
	switch isSiblings := isDoomed && goesWithCluster && r.isSibling(user); {
	case isSiblings && onlyListsInTemplates(user, pvc.Name):
		volume.IsTheGuests, volume.LeftTo = true, user.Name
	case isSiblings:
		volume.IsTheGuests = slices.Contains(manifest.CSIVolumes(user), pvc.Name)
	default:
		volume.IsTheGuests = isCSI && !RemovesAll(w.VM)
	}
	isLeft := volume.Fate == Keep && !volume.IsTheGuests && !manifest.IsKept(pvc)
	volume.NeedsMark = isLeft && (volume.NeedsRelease || !r.isStranger(pvc, w))
	isOwnSystemDisk := r.isOriginal(pvc) && r.isSystemPVC(pvc)
	hasDeletableMark := pvc.Labels[manifest.SystemDiskLabel] != "" || pvc.Annotations[manifest.DeletingAnnotation] != ""
	volume.AtRisk = volume.NeedsRelease || isOwnSystemDisk || hasDeletableMark
	return volume
}

// judgeBesideVM rules on a PVC while the machine's VM is there to show what serves as its disks.
func (r Record) judgeBesideVM(pvc *corev1.PersistentVolumeClaim, w World) Ruling {
	disk, serves := r.diskServedBy(pvc.Name, w.VM)
	isCSI := slices.Contains(manifest.CSIVolumes(w.VM), pvc.Name)
	switch {
	case serves:
		return r.judgeDisk(pvc, disk, w)
	case isCSI && RemovesAll(w.VM):
		return Ruling{Delete, "the guest's CSI driver attached it, and Rancher is deleting the whole cluster"}
	case isCSI:
		return Ruling{Keep, "the guest's CSI driver attached it"}
	case slices.Contains(manifest.AttachedPVCs(w.VM), pvc.Name):
		return Ruling{Keep, "it was attached, and is not one of the machine's disks"}
	case r.wasLeftToMachine(pvc, w.VM):
		return Ruling{Delete, "it is a CSI volume of a deleted cluster, and an earlier removal left it to this machine"}
	case r.mayOnceHaveBeenOwn(pvc) && r.isStranger(pvc, w):
		return Ruling{Keep, "it is only named like one of the machine's disks"}
	case r.mayOnceHaveBeenOwn(pvc):
		return Ruling{Keep, "it no longer serves as one of the machine's disks"}
	case RemovesAll(w.VM) && r.ClusterName != "" && pvc.Labels[manifest.ClusterLabel] == r.ClusterName:
		return r.judgeLabelled(pvc, w)
	default:
		return Ruling{}
	}
}

// followDeletionByHand rules on a volume that would go if this driver were the one to delete the VM.
func (r Record) followDeletionByHand(volume Volume, w World) Ruling {
	pvc := volume.PVC
	ticked, hasList := manifest.ListedForDeletion(w.VM)
	_, isDisk := r.diskServedBy(pvc.Name, w.VM)
	isOffered := slices.Contains(manifest.AttachedPVCs(w.VM), pvc.Name)
	switch {
	case hasList && isOffered && !slices.Contains(ticked, pvc.Name):
		return Ruling{Keep, "whoever is deleting the VM chose to keep it"}
	case hasList || !isDisk:
		return volume.Ruling
	}
	// kubectl leaves every disk, so the result must be the same as once the VM is gone.
	return cmp.Or(r.judgeWithoutVM(pvc, w), Ruling{Keep, "the VM is being deleted by hand, which leaves its disks"})
}

// judgeLabelled rules on a detached PVC with the label of a cluster that is being deleted.
// Clusters in other workspaces and other Ranchers may have the same name.
func (r Record) judgeLabelled(pvc *corev1.PersistentVolumeClaim, w World) Ruling {
	if !manifest.HasCSIName(pvc.Name) {
		return Ruling{Keep, "it has the cluster's label, but the guest's CSI driver did not make it"}
	}
	for _, other := range w.otherVMs() {
		if other.Labels[manifest.ClusterLabel] == r.ClusterName && !RemovesAll(other) {
			return Ruling{Keep, "VM " + other.Name + " has the same cluster's label, and is not being deleted"}
		}
	}
	return Ruling{Delete, "it is a CSI volume with the cluster's label, and Rancher is deleting the whole cluster"}
}

// judgeWithoutVM rules on a PVC when the VM is gone. Nothing then shows whether it was in use or had been set aside.
func (r Record) judgeWithoutVM(pvc *corev1.PersistentVolumeClaim, w World) Ruling {
	disk, _ := r.diskNamedBy(pvc.Name)
	switch objection := w.Dependents.objection(pvc.Name); {
	case r.wasAboutToDelete(pvc) && !isCopy(pvc): // A copy may have the mark too.
		return Ruling{Delete, "an earlier removal was about to delete it"}
	case !r.mayOnceHaveBeenOwn(pvc):
		return Ruling{}
	case pvc.DeletionTimestamp != nil:
		return Ruling{Delete, "it is being deleted already"}
	case !r.isOriginal(pvc):
		return Ruling{Keep, "the VM is gone, and nothing proves that it is this machine's"}
	case !r.isSystemPVC(pvc):
		return Ruling{Keep, "the VM is gone, and this data disk may have been kept on purpose"}
	case objection != "":
		return Ruling{Keep, objection}
	default:
		return Ruling{Delete, "it was the machine's " + disk.Name}
	}
}

func (r Record) wasAboutToDelete(pvc *corev1.PersistentVolumeClaim) bool {
	machine, isMarked := pvc.Annotations[manifest.DeletingAnnotation]
	return isMarked && machine == r.Name
}

// wasLeftToMachine reports a CSI volume that the VM's templates list, and that has Volume.LeftTo as its mark.
func (r Record) wasLeftToMachine(pvc *corev1.PersistentVolumeClaim, vm *kubevirtv1.VirtualMachine) bool {
	isListed := vm != nil && slices.Contains(manifest.UsedPVCs(vm), pvc.Name)
	return isListed && manifest.HasCSIName(pvc.Name) && r.wasAboutToDelete(pvc)
}

func (r Record) isSystemPVC(pvc *corev1.PersistentVolumeClaim) bool {
	disk, _ := r.diskNamedBy(pvc.Name)
	return spec.IsSystemDisk(r.Disks, disk)
}

// isStranger reports a PVC that only a name or a cluster's label ties to the machine. It may be anyone's,
// so nothing is written to it. For the stock driver's disks a name is all that there is.
func (r Record) isStranger(pvc *corev1.PersistentVolumeClaim, w World) bool {
	hasOwnID := r.ID != "" && pvc.Labels[manifest.MachineID] == r.ID
	switch {
	case slices.Contains(manifest.AttachedPVCs(w.VM), pvc.Name), r.isOriginal(pvc), r.wasAboutToDelete(pvc):
		return false
	case otherUser(pvc.Name, w) != nil:
		return !hasOwnID
	case r.ID == "" || hasOwnID || manifest.Restored(pvc):
		return !r.mayOnceHaveBeenOwn(pvc)
	default:
		return true
	}
}

// otherUser returns a VM that needs a PVC, and by preference one that does more than list it in its templates.
// A VM that is being deleted needs no template, nor a CSI volume that it takes with it.
func otherUser(pvc string, w World) (lister *kubevirtv1.VirtualMachine) {
	for _, other := range w.otherVMs() {
		isGoing := other.DeletionTimestamp != nil
		switch {
		case !slices.Contains(manifest.UsedPVCs(other), pvc):
		case isGoing && RemovesAll(other) && slices.Contains(manifest.CSIVolumes(other), pvc):
		case !onlyListsInTemplates(other, pvc):
			return other
		case !isGoing || !manifest.HasCSIName(pvc):
			lister = cmp.Or(lister, other)
		}
	}
	return lister
}

// onlyListsInTemplates is for a VM that needs the PVC. Harvester's form lists each CSI volume that a VM has at
// that moment, and the entry stays when the volume moves on.
func onlyListsInTemplates(vm *kubevirtv1.VirtualMachine, pvc string) bool {
	return !slices.Contains(manifest.PVCsOutsideTemplates(vm), pvc)
}

// isSibling reports a VM that goes with the machine's cluster. vm may be nil.
func (r Record) isSibling(vm *kubevirtv1.VirtualMachine) bool {
	isInCluster := vm != nil && r.ClusterName != "" && vm.Labels[manifest.ClusterLabel] == r.ClusterName
	return isInCluster || RemovesAll(vm)
}

// isExclusive reports whether Harvester's admission keeps every other VM from attaching a PVC of vm, which may be nil.
func isExclusive(pvc *corev1.PersistentVolumeClaim, vm *kubevirtv1.VirtualMachine) bool {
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

// goesWithRestore follows the owners that a restore sets up to Harvester 1.8:
// the VM owns the restore, and that owns each PVC that it made.
func goesWithRestore(pvc *corev1.PersistentVolumeClaim, w World) bool {
	return slices.ContainsFunc(w.Restores, func(restore *metav1.PartialObjectMetadata) bool {
		isRestore := func(owner metav1.OwnerReference) bool { return owner.UID == restore.UID }
		return manifest.HasOwner(restore, w.VM) && slices.ContainsFunc(pvc.OwnerReferences, isRestore)
	})
}

// RemovesAll reports whether Rancher is deleting the VM's whole cluster. vm may be nil.
func RemovesAll(vm *kubevirtv1.VirtualMachine) bool {
	return vm != nil && vm.Annotations[manifest.RemoveAllAnnotation] == "true"
}

// IsDeletedByHand reports a VM that is being deleted, and shows no sign that a removal did that. vm may be nil.
func IsDeletedByHand(vm *kubevirtv1.VirtualMachine) bool {
	return vm != nil && vm.DeletionTimestamp != nil && !manifest.HasRemovalsList(vm)
}

func (w World) isDeletedByHand() bool { return !w.IsDeletedByThisRun && IsDeletedByHand(w.VM) }
