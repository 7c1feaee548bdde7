package ownership

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// madeWithVM is far longer than Harvester takes to create a new VM's PVCs.
const madeWithVM = 5 * time.Minute

// judgeDisk tells a PVC that was made to be this disk from one that a user has attached under the disk's name.
func (m SavedMachine) judgeDisk(pvc *corev1.PersistentVolumeClaim, disk spec.Disk, w World) Ruling {
	var (
		own      = Ruling{Delete, "it is the machine's " + disk.Name}
		attached = Ruling{Keep, "it was attached in place of " + disk.Name}
		erased   = Ruling{Keep, "it serves as " + disk.Name + ", but Harvester has erased where it came from"}
	)
	id, isLabelled := pvc.Labels[manifest.MachineID]
	named, _ := m.diskNamedBy(pvc.Name)
	switch {
	case isLabelled && m.ID != "": // A restore keeps the label.
		return either(id == m.ID, own, attached)
	case manifest.Restored(pvc):
		source := m.restoredFrom(pvc)
		sourceDisk, _ := m.diskNamedBy(source)
		// The form could have made a data disk of that name.
		nameIsProof := m.ID == "" && (isLabelled || spec.IsSystemDisk(m.Disks, disk) || w.BackedUpUnedited[source])
		wasOwn := sourceDisk.Name == disk.Name && (nameIsProof || slices.Contains(m.originalPVCs(), source))
		return either(wasOwn, own, erased)
	case named.Name == disk.Name:
		return either(m.isOriginal(pvc) || m.cameWithVM(pvc, disk, w), own, attached)
	case manifest.MigratedTo(w.VM, disk.Name):
		isOwn := spec.IsSystemDisk(m.Disks, disk) && !manifest.MayBeAttachedByUser(w.VM, disk.Name)
		return either(isOwn, own, erased)
	default:
		return attached
	}
}

func either(condition bool, then, otherwise Ruling) Ruling {
	if condition {
		return then
	}
	return otherwise
}

// cameWithVM reports whether a PVC that is only named like a disk was created with the VM.
// Harvester's form gives the same kind of name to a volume that someone adds later.
func (m SavedMachine) cameWithVM(pvc *corev1.PersistentVolumeClaim, disk spec.Disk, w World) bool {
	afterVM := func(pvc *corev1.PersistentVolumeClaim) time.Duration {
		return pvc.CreationTimestamp.Sub(w.VM.CreationTimestamp.Time)
	}
	// A PVC that is older than the VM may be from an earlier machine of the same name.
	mayBeAnothers := afterVM(pvc) < 0 && !m.NameIsUnique
	wasAdded := manifest.SavedInForm(w.VM) && afterVM(pvc) > madeWithVM
	replacesAnother := slices.ContainsFunc(w.PVCs, func(other *corev1.PersistentVolumeClaim) bool {
		otherDisk, _ := m.diskNamedBy(other.Name)
		isEarlier := m.isOriginal(other) || afterVM(other) < afterVM(pvc)
		return otherDisk.Name == disk.Name && afterVM(other) >= 0 && isEarlier
	})
	return resembles(pvc, disk) && !mayBeAnothers && !wasAdded && !replacesAnother
}

// isOriginal reports a PVC that this driver made for the machine, and not a later one of that name.
func (m SavedMachine) isOriginal(pvc *corev1.PersistentVolumeClaim) bool {
	if !slices.Contains(m.originalPVCs(), pvc.Name) {
		return false
	}
	if id, labelled := pvc.Labels[manifest.MachineID]; labelled {
		return id == m.ID
	}
	return clonedByCDI(pvc)
}

// mayOnceHaveBeenOwn reports whether a PVC may have been one of the machine's disks.
// The output names such a PVC if it stays.
func (m SavedMachine) mayOnceHaveBeenOwn(pvc *corev1.PersistentVolumeClaim) bool {
	if id, labelled := pvc.Labels[manifest.MachineID]; labelled && m.ID != "" {
		return id == m.ID
	}
	_, named := m.diskNamedBy(pvc.Name)
	return named || m.restoredFrom(pvc) != ""
}

// restoredFrom returns the name of the machine's PVC from which pvc was restored, or "".
func (m SavedMachine) restoredFrom(pvc *corev1.PersistentVolumeClaim) string {
	for _, source := range RestoreSources(pvc) {
		if _, named := m.diskNamedBy(source); named {
			return source
		}
	}
	return ""
}

// RestoreSources returns the possible names of the PVC from which pvc was restored.
// Harvester names the snapshot BACKUP-volume-PVC, and either part may contain "-volume-" too.
func RestoreSources(pvc *corev1.PersistentVolumeClaim) (names []string) {
	if !manifest.Restored(pvc) || pvc.Spec.DataSource == nil {
		return nil
	}
	rest := strings.TrimSuffix(pvc.Spec.DataSource.Name, "-snap-revise")
	for {
		_, after, found := strings.Cut(rest, "-volume-")
		if !found {
			return names
		}
		names, rest = append(names, after), after
	}
}

// resembles reports whether a PVC could be the disk. A disk cannot shrink, and a blank disk has no image.
func resembles(pvc *corev1.PersistentVolumeClaim, disk spec.Disk) bool {
	largeEnough := pvc.Spec.Resources.Requests.Storage().Cmp(manifest.Gibibytes(disk.SizeGiB)) >= 0
	return largeEnough && (disk.Image.Name != "" || pvc.Annotations[manifest.ImageAnnotation] == "")
}

// clonedByCDI reports whether CDI made the PVC. Such a PVC has none of its template's labels and annotations.
func clonedByCDI(pvc *corev1.PersistentVolumeClaim) bool {
	isDataVolume := func(owner metav1.OwnerReference) bool {
		return owner.Kind == "DataVolume" && owner.Name == pvc.Name
	}
	return slices.ContainsFunc(pvc.OwnerReferences, isDataVolume) || pvc.Labels["app"] == "containerized-data-importer"
}

// isCopy reports a PVC that was restored or cloned from another volume than an image's.
func isCopy(pvc *corev1.PersistentVolumeClaim) bool {
	return pvc.Spec.DataSource != nil && !clonedByCDI(pvc)
}
