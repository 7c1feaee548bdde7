// Package ownership decides what goes with a machine, and says why. It does no I/O.
package ownership

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/manifest"
)

// Fate is what removing a machine does with one object.
type Fate string

// The fates. An object that is unknown is neither deleted nor reported as removed.
const (
	Delete  Fate = "delete"
	Keep    Fate = "keep"
	Unknown Fate = "unknown"
)

// Ruling is a fate, with the evidence for it.
type Ruling struct {
	Fate   Fate
	Reason string
}

// Volume is the ruling on one PVC.
type Volume struct {
	Ruling
	PVC *corev1.PersistentVolumeClaim
	// NeedsMark says that a later rm, with the VM gone, would delete this PVC unless it is marked as kept.
	NeedsMark bool
	// NeedsRelease says that this PVC would go with the VM, by the garbage collector, unless it loses its owner.
	NeedsRelease bool
}

// World is what Harvester holds in the machine's namespace.
// Objects that have nothing to do with the machine do no harm.
type World struct {
	// VM is the one with the machine's name. It may be nil, as may its VMI and the Secret with its user data.
	VM        *kubevirtv1.VirtualMachine
	VMI       *kubevirtv1.VirtualMachineInstance
	CloudInit *corev1.Secret
	PVCs      []*corev1.PersistentVolumeClaim
	OtherVMs  []*kubevirtv1.VirtualMachine
	// Restores are the VirtualMachineRestores.
	Restores []*metav1.PartialObjectMetadata
}

// Decision is what removing a machine does.
type Decision struct {
	// VM has no fate when there is none.
	VM Ruling
	// Volumes leaves out those that have nothing to do with the machine.
	Volumes []Volume
	// DataVolumes names the disks that have no PVC. CDI may still be trying to clone them.
	DataVolumes []string
}

// With returns the volumes that have the fate.
func (d Decision) With(fate Fate) []Volume {
	return slices.DeleteFunc(slices.Clone(d.Volumes), func(v Volume) bool { return v.Fate != fate })
}

// Decide rules on the VM and on each volume. While the VM is unknown, it rules on nothing else.
func Decide(r Record, w World) Decision {
	var ruling Ruling
	if w.VM != nil {
		ruling = r.JudgeVM(w)
	}
	switch ruling.Fate {
	case Unknown:
		return Decision{VM: ruling}
	case Keep:
		w.OtherVMs = append(slices.Clone(w.OtherVMs), w.VM)
		w.VM = nil
	}
	decision := DecideVolumes(r, w)
	decision.VM = ruling
	return decision
}

// DecideVolumes is the second half of Decide, for a world whose VM is known to be the machine's, or is nil.
func DecideVolumes(r Record, w World) (decision Decision) {
	r = r.withIDOf(w.VM)
	for _, pvc := range w.PVCs {
		if volume := r.judgeVolume(pvc, w); volume.Fate != "" {
			decision.Volumes = append(decision.Volumes, volume)
		}
	}
	decision.DataVolumes = r.disksWithoutPVC(w)
	return decision
}

func (r Record) judgeVolume(pvc *corev1.PersistentVolumeClaim, w World) Volume {
	volume := Volume{PVC: pvc, Ruling: r.judgeWithoutVM(pvc)}
	if w.VM != nil {
		volume.NeedsMark = volume.Fate == Delete
		volume.Ruling = r.judgeBesideVM(pvc, w.VM)
	}
	if user := otherUser(pvc, w); user != nil && volume.Fate == Delete {
		volume.Ruling = Ruling{Keep, "VM " + user.Name + " uses it"}
	}
	volume.NeedsRelease = volume.Fate != Delete && goesWithRestore(pvc, w)
	if volume.NeedsRelease && volume.Fate == "" {
		volume.Ruling = Ruling{Keep, "it is the restored copy of a volume that was attached to the VM"}
	}
	if volume.NeedsMark && volume.Fate == "" {
		volume.Ruling = Ruling{Keep, "it is no longer attached to the VM"}
	}
	volume.NeedsMark = volume.NeedsMark && volume.Fate == Keep && pvc.DeletionTimestamp == nil
	return volume
}

// otherUser returns a VM that needs the PVC and is not going too.
// A sibling that Rancher deletes later takes its own volumes.
func otherUser(pvc *corev1.PersistentVolumeClaim, w World) *kubevirtv1.VirtualMachine {
	for _, other := range w.OtherVMs {
		isSelf := w.VM != nil && other.UID == w.VM.UID
		goesWithCluster := other.DeletionTimestamp != nil && RemovesAll(other)
		if !isSelf && !goesWithCluster && slices.Contains(manifest.UsedPVCs(other), pvc.Name) {
			return other
		}
	}
	return nil
}

// goesWithRestore follows the owners that a restore sets: the VM owns the restore, and that owns each PVC that it made.
func goesWithRestore(pvc *corev1.PersistentVolumeClaim, w World) bool {
	return slices.ContainsFunc(w.Restores, func(restore *metav1.PartialObjectMetadata) bool {
		isRestore := func(owner metav1.OwnerReference) bool { return owner.UID == restore.UID }
		return manifest.HasOwner(restore, w.VM) && slices.ContainsFunc(pvc.OwnerReferences, isRestore)
	})
}

func (r Record) disksWithoutPVC(w World) (names []string) {
	for _, name := range r.pvcsOfDisks(w.VM) {
		disk, _ := r.diskNamedBy(name)
		exists := slices.ContainsFunc(w.PVCs, func(pvc *corev1.PersistentVolumeClaim) bool { return pvc.Name == name })
		if disk.Image.Name != "" && !exists {
			names = append(names, name)
		}
	}
	return names
}
