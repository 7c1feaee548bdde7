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

// madeWithVM is far more than Harvester takes from a VM to its PVCs.
const madeWithVM = 5 * time.Minute

// judgeDisk tells a PVC that was made to be this disk from one that a user has attached under the disk's name.
func (r Record) judgeDisk(pvc *corev1.PersistentVolumeClaim, disk spec.Disk, w World) Ruling {
	var (
		own      = Ruling{Delete, "it is the machine's " + disk.Name}
		attached = Ruling{Keep, "it was attached in place of " + disk.Name}
		erased   = Ruling{Keep, "it serves as " + disk.Name + ", but Harvester has erased where it came from"}
	)
	id, isLabelled := pvc.Labels[manifest.MachineID]
	named, _ := r.diskNamedBy(pvc.Name)
	switch {
	case isLabelled && r.ID != "": // A restore keeps the label.
		return either(id == r.ID, own, attached)
	case manifest.Restored(pvc):
		source := r.restoredFrom(pvc)
		sourceDisk, _ := r.diskNamedBy(source)
		// The form could have made a data disk of that name.
		nameIsProof := r.ID == "" && (isLabelled || spec.IsSystemDisk(r.Disks, disk) || w.BackedUpUnedited[source])
		wasOwn := sourceDisk.Name == disk.Name && (nameIsProof || slices.Contains(r.originalPVCs(), source))
		return either(wasOwn, own, erased)
	case named.Name == disk.Name:
		return either(r.isOriginal(pvc) || r.cameWithVM(pvc, disk, w), own, attached)
	case manifest.MigratedTo(w.VM, disk.Name):
		isOwn := spec.IsSystemDisk(r.Disks, disk) && !manifest.MayBeAttachedByUser(w.VM, disk.Name)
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

// cameWithVM is for a PVC that has only a disk's name. Harvester's form names a volume that someone adds just so.
func (r Record) cameWithVM(pvc *corev1.PersistentVolumeClaim, disk spec.Disk, w World) bool {
	afterVM := func(pvc *corev1.PersistentVolumeClaim) time.Duration {
		return pvc.CreationTimestamp.Sub(w.VM.CreationTimestamp.Time)
	}
	// A PVC that is older than the VM may be from an earlier machine of the same name.
	mayBeAnothers := afterVM(pvc) < 0 && !r.NameIsUnique
	wasAdded := manifest.SavedInForm(w.VM) && afterVM(pvc) > madeWithVM
	replacesAnother := slices.ContainsFunc(w.PVCs, func(other *corev1.PersistentVolumeClaim) bool {
		otherDisk, _ := r.diskNamedBy(other.Name)
		isEarlier := r.isOriginal(other) || afterVM(other) < afterVM(pvc)
		return otherDisk.Name == disk.Name && afterVM(other) >= 0 && isEarlier
	})
	return resembles(pvc, disk) && !mayBeAnothers && !wasAdded && !replacesAnother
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
	return named || r.restoredFrom(pvc) != ""
}

// restoredFrom returns the name of the machine's PVC that this one is a restored copy of, or nothing.
func (r Record) restoredFrom(pvc *corev1.PersistentVolumeClaim) string {
	for _, source := range RestoreSources(pvc) {
		if _, named := r.diskNamedBy(source); named {
			return source
		}
	}
	return ""
}

// RestoreSources reads the snapshot behind a restored PVC, which Harvester names BACKUP-volume-PVC.
// Either name may hold that word too, so there may be several readings.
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

// isCopy reports a PVC that was restored or cloned from another volume than an image's.
func isCopy(pvc *corev1.PersistentVolumeClaim) bool {
	return pvc.Spec.DataSource != nil && !clonedByCDI(pvc)
}
