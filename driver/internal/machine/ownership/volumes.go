package ownership

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
)

// judgeVolume returns a PVC's fate, or no fate if the PVC has nothing to do with the machine.
func (m SavedMachine) judgeVolume(pvc *corev1.PersistentVolumeClaim, w World) Volume {
	volume := Volume{PVC: pvc, Ruling: m.judgeWithoutVM(pvc)}
	if w.VM != nil {
		volume.Ruling = m.judgeWithVM(pvc, w)
	}
	if volume.Fate == Delete && w.isDeletedByHand() {
		volume.Ruling = m.followDeletionByHand(volume, w)
	}
	wouldBeDeleted := volume.Fate == Delete && !manifest.IsKept(pvc)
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
	goesWithCluster := (isCSI && RemovesAll(w.VM)) || m.wasLeftToMachine(pvc, w.VM)
	switch isLeftToSibling := wouldBeDeleted && goesWithCluster && m.isSibling(user); {
	case isLeftToSibling && onlyListsInTemplates(user, pvc.Name):
		volume.BelongsToGuest, volume.LeftTo = true, user.Name
	case isLeftToSibling:
		volume.BelongsToGuest = slices.Contains(manifest.CSIVolumes(user), pvc.Name)
	default:
		volume.BelongsToGuest = isCSI && !RemovesAll(w.VM)
	}
	isLeft := volume.Fate == Keep && !volume.BelongsToGuest && !manifest.IsKept(pvc)
	volume.NeedsMark = isLeft && (volume.NeedsRelease || !m.isWeaklyTied(pvc, w))
	volume.AtRisk = volume.NeedsRelease || pvc.Annotations[manifest.DeletingAnnotation] != ""
	return volume
}

// judgeWithVM rules on a PVC while the machine's VM exists and shows which PVCs are its disks.
func (m SavedMachine) judgeWithVM(pvc *corev1.PersistentVolumeClaim, w World) Ruling {
	disk, serves := m.diskServedBy(pvc.Name, w.VM)
	isCSI := slices.Contains(manifest.CSIVolumes(w.VM), pvc.Name)
	switch {
	case serves:
		return m.judgeDisk(pvc, disk, w)
	case isCSI && RemovesAll(w.VM):
		return Ruling{Delete, "the guest's CSI driver attached it, and Rancher is deleting the whole cluster"}
	case isCSI:
		return Ruling{Keep, "the guest's CSI driver attached it"}
	case slices.Contains(manifest.AttachedPVCs(w.VM), pvc.Name):
		return Ruling{Keep, "it was attached, and is not one of the machine's disks"}
	case m.wasLeftToMachine(pvc, w.VM):
		return Ruling{Delete, "it is a CSI volume of a deleted cluster, and an earlier removal left it to this machine"}
	case m.mayOnceHaveBeenOwn(pvc) && m.isWeaklyTied(pvc, w):
		return Ruling{Keep, "it is only named like one of the machine's disks"}
	case m.mayOnceHaveBeenOwn(pvc):
		return Ruling{Keep, "it no longer serves as one of the machine's disks"}
	case RemovesAll(w.VM) && m.ClusterName != "" && pvc.Labels[manifest.ClusterLabel] == m.ClusterName:
		return m.judgeLabelled(pvc, w)
	default:
		return Ruling{}
	}
}

// followDeletionByHand rules on a volume that the driver would delete, when someone else is deleting the VM.
func (m SavedMachine) followDeletionByHand(volume Volume, w World) Ruling {
	pvc := volume.PVC
	ticked, hasList := manifest.ListedForDeletion(w.VM)
	_, isDisk := m.diskServedBy(pvc.Name, w.VM)
	isOffered := slices.Contains(manifest.AttachedPVCs(w.VM), pvc.Name)
	switch {
	case hasList && isOffered && !slices.Contains(ticked, pvc.Name):
		return Ruling{Keep, "whoever is deleting the VM chose to keep it"}
	case hasList || !isDisk:
		return volume.Ruling
	}
	// kubectl leaves every disk, so the result must be the same as once the VM is gone.
	return cmp.Or(m.judgeWithoutVM(pvc), Ruling{Keep, "the VM is being deleted by hand, which leaves its disks"})
}

// judgeLabelled rules on a detached PVC with the label of a cluster that is being deleted.
// Clusters in other workspaces and other Ranchers may have the same name.
func (m SavedMachine) judgeLabelled(pvc *corev1.PersistentVolumeClaim, w World) Ruling {
	if !manifest.HasCSIName(pvc.Name) {
		return Ruling{Keep, "it has the cluster's label, but the guest's CSI driver did not make it"}
	}
	for _, other := range w.otherVMs() {
		if other.Labels[manifest.ClusterLabel] == m.ClusterName && !RemovesAll(other) {
			return Ruling{Keep, "VM " + other.Name + " has the same cluster's label, and is not being deleted"}
		}
	}
	return Ruling{Delete, "it is a CSI volume with the cluster's label, and Rancher is deleting the whole cluster"}
}

// judgeWithoutVM rules on a PVC when the VM is gone. Nothing then shows whether someone chose to keep the PVC:
// Harvester's delete dialog leaves no trace of which disks were unticked.
func (m SavedMachine) judgeWithoutVM(pvc *corev1.PersistentVolumeClaim) Ruling {
	switch {
	case m.wasAboutToDelete(pvc) && !isCopy(pvc): // A copy may have the mark too.
		return Ruling{Delete, "an earlier removal was about to delete it"}
	case !m.mayOnceHaveBeenOwn(pvc):
		return Ruling{}
	case pvc.DeletionTimestamp != nil:
		return Ruling{Delete, "it is being deleted already"}
	case !m.isOriginal(pvc):
		return Ruling{Keep, "the VM is gone, and nothing proves that it is this machine's"}
	default:
		return Ruling{Keep, "someone else deleted the VM, and may have kept this disk on purpose"}
	}
}

func (m SavedMachine) wasAboutToDelete(pvc *corev1.PersistentVolumeClaim) bool {
	machine, isMarked := pvc.Annotations[manifest.DeletingAnnotation]
	return isMarked && machine == m.Name
}

// wasLeftToMachine reports whether another machine's removal left a CSI volume to this one: see Volume.LeftTo.
func (m SavedMachine) wasLeftToMachine(pvc *corev1.PersistentVolumeClaim, vm *kubevirtv1.VirtualMachine) bool {
	isListed := vm != nil && slices.Contains(manifest.UsedPVCs(vm), pvc.Name)
	return isListed && manifest.HasCSIName(pvc.Name) && m.wasAboutToDelete(pvc)
}

// isWeaklyTied reports whether only a name or a cluster label ties a PVC to the machine. Such a PVC may be anyone's, so
// nothing is written to it. The stock driver's disks are an exception, since they have nothing but a name.
func (m SavedMachine) isWeaklyTied(pvc *corev1.PersistentVolumeClaim, w World) bool {
	hasOwnID := m.ID != "" && pvc.Labels[manifest.MachineID] == m.ID
	switch {
	case slices.Contains(manifest.AttachedPVCs(w.VM), pvc.Name), m.isOriginal(pvc), m.wasAboutToDelete(pvc):
		return false
	case otherUser(pvc.Name, w) != nil:
		return !hasOwnID
	case m.ID == "" || hasOwnID || manifest.Restored(pvc):
		return !m.mayOnceHaveBeenOwn(pvc)
	default:
		return true
	}
}

// otherUser returns another VM that needs the PVC, preferring a VM that does more than list it in its templates.
// A VM that is being deleted needs no template, and no CSI volume that is deleted with it.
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

// onlyListsInTemplates reports whether a VM that needs the PVC names it only in its PVC templates. Harvester's form
// lists every CSI volume that is attached when it saves, and the entry stays after the volume moves to another VM.
func onlyListsInTemplates(vm *kubevirtv1.VirtualMachine, pvc string) bool {
	return !slices.Contains(manifest.PVCsOutsideTemplates(vm), pvc)
}

// isSibling reports whether vm is in the machine's cluster, or is being deleted with its cluster. vm may be nil.
func (m SavedMachine) isSibling(vm *kubevirtv1.VirtualMachine) bool {
	isInCluster := vm != nil && m.ClusterName != "" && vm.Labels[manifest.ClusterLabel] == m.ClusterName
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

// goesWithRestore reports whether the garbage collector would delete a restored PVC with the VM.
// Up to Harvester 1.8, the VM owns the restore, and the restore owns each PVC that it made.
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

// IsDeletedByHand reports whether someone other than the driver seems to be deleting the VM. vm may be nil.
func IsDeletedByHand(vm *kubevirtv1.VirtualMachine) bool {
	return vm != nil && vm.DeletionTimestamp != nil && !manifest.HasRemovalsList(vm)
}

func (w World) isDeletedByHand() bool { return !w.IsDeletedByThisRun && IsDeletedByHand(w.VM) }
