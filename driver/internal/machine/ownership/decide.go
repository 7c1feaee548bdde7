// Package ownership decides which objects are deleted with a machine, and says why. It does no I/O.
package ownership

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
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
	// NeedsMark means that the PVC stays, and is not yet marked as kept.
	NeedsMark bool
	// NeedsRelease means that the garbage collector would delete the PVC with the VM unless its owner is removed.
	NeedsRelease bool
	// AtRisk means that something would delete the PVC later if it cannot be marked.
	AtRisk bool
	// BelongsToGuest means that the guest cluster still uses the PVC, or that another of its machines will delete it.
	BelongsToGuest bool
	// LeftTo names the machine whose removal must delete the PVC. That removal learns of it only from an annotation.
	LeftTo string
}

// World is what Harvester holds in the machine's namespace. It may include unrelated objects.
type World struct {
	// VM has the machine's name. VM, VMI and CloudInit, the Secret with the user data, may each be nil.
	VM        *kubevirtv1.VirtualMachine
	VMI       *kubevirtv1.VirtualMachineInstance
	CloudInit *corev1.Secret
	// IsDeletedByThisRun is needed for a VM that refuses updates, and so cannot show who has deleted it.
	IsDeletedByThisRun bool
	PVCs               []*corev1.PersistentVolumeClaim
	// VMs are the namespace's VMs, and may include VM.
	VMs []*kubevirtv1.VirtualMachine
	// VMsUnknown means that the credential may not list VMs.
	VMsUnknown bool
	// Restores are the VirtualMachineRestores.
	Restores []*metav1.PartialObjectMetadata
	// BackedUpUnedited names the PVCs in backups of VMs that had never been saved in Harvester's form.
	BackedUpUnedited map[string]bool
}

// Decision is what removing a machine does beside deleting its VM.
type Decision struct {
	// Volumes lists the machine's own volumes first, and leaves out unrelated ones.
	Volumes []Volume
	// DataVolumes names the disks that have no PVC. CDI may still be trying to clone them.
	DataVolumes []string
	// SharedSecrets maps each of the machine's Secrets that another VM needs to that VM's name.
	SharedSecrets map[string]string
}

// With returns the volumes that have the fate.
func (d Decision) With(fate Fate) []Volume {
	return slices.DeleteFunc(slices.Clone(d.Volumes), func(v Volume) bool { return v.Fate != fate })
}

// DecideVolumes decides the fate of each volume. w.VM must be the machine's own VM, or nil.
func DecideVolumes(m SavedMachine, w World) (decision Decision) {
	m = m.withIDOf(w.VM)
	var others []Volume
	for _, pvc := range w.PVCs {
		switch volume := m.judgeVolume(pvc, w); {
		case volume.Fate == "":
		case m.mayOnceHaveBeenOwn(pvc):
			decision.Volumes = append(decision.Volumes, volume)
		default:
			others = append(others, volume)
		}
	}
	decision.Volumes = append(decision.Volumes, others...)
	decision.DataVolumes = m.disksWithoutPVC(w)
	decision.SharedSecrets = m.sharedSecrets(w)
	return decision
}

// Outcome merges the decisions from before and after the VM's deletion into what the removal did.
// Only first has the volumes that Harvester has deleted since, and the original reasons for keeping the others.
func Outcome(first, last Decision) Decision {
	outcome := Decision{Volumes: slices.Clone(last.Volumes)}
	for _, before := range first.Volumes {
		switch i := slices.IndexFunc(last.Volumes, func(v Volume) bool { return v.PVC.UID == before.PVC.UID }); {
		case i < 0 && before.Fate == Delete:
			outcome.Volumes = append(outcome.Volumes, before)
		case i >= 0 && last.Volumes[i].Fate == before.Fate:
			outcome.Volumes[i] = before
		}
	}
	return outcome
}

// otherVMs returns all VMs except the machine's own.
func (w World) otherVMs() []*kubevirtv1.VirtualMachine {
	return slices.DeleteFunc(slices.Clone(w.VMs), func(vm *kubevirtv1.VirtualMachine) bool {
		return w.VM != nil && vm.UID == w.VM.UID
	})
}

func (m SavedMachine) disksWithoutPVC(w World) (names []string) {
	for _, name := range m.pvcsOfDisks(w.VM) {
		disk, _ := m.diskNamedBy(name)
		exists := slices.ContainsFunc(w.PVCs, func(pvc *corev1.PersistentVolumeClaim) bool { return pvc.Name == name })
		if disk.Image.Name != "" && !exists && otherUser(name, w) == nil {
			names = append(names, name)
		}
	}
	return names
}

// DecidesAlike reports whether two versions of a VM lead to the same decision. It ignores the ever-changing status.
func DecidesAlike(a, b *kubevirtv1.VirtualMachine) bool {
	for _, key := range []string{
		manifest.MachineID, manifest.OwnerAnnotation, manifest.RemoveAllAnnotation, manifest.PVCTemplatesAnnotation,
		manifest.RemovedPVCsAnnotation,
	} {
		if a.Annotations[key] != b.Annotations[key] {
			return false
		}
	}
	return maps.Equal(a.Labels, b.Labels) && manifest.Restored(a) == manifest.Restored(b) &&
		IsDeletedByHand(a) == IsDeletedByHand(b) &&
		equality.Semantic.DeepEqual(manifest.VolumesOf(a), manifest.VolumesOf(b))
}
