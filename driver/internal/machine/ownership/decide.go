// Package ownership decides what goes with a machine, and says why. It does no I/O.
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
	// NeedsMark says that it stays, and is not yet marked as kept.
	NeedsMark bool
	// NeedsRelease says that it would go with the VM, by the garbage collector, unless it loses its owner.
	NeedsRelease bool
	// AtRisk says that something would delete it later if it cannot be marked.
	AtRisk bool
	// IsTheGuests says that its guest cluster goes on using it, or takes it with another of its machines.
	IsTheGuests bool
	// LeftTo names the machine whose removal is to delete it, and will know that only from a mark.
	LeftTo string
}

// World is what Harvester holds in the machine's namespace.
// Objects that have nothing to do with the machine do no harm.
type World struct {
	// VM is the one with the machine's name. It may be nil, as may its VMI and the Secret with its user data.
	VM        *kubevirtv1.VirtualMachine
	VMI       *kubevirtv1.VirtualMachineInstance
	CloudInit *corev1.Secret
	// IsDeletedByThisRun is needed for a VM that refuses updates, and so cannot show who has deleted it.
	IsDeletedByThisRun bool
	PVCs               []*corev1.PersistentVolumeClaim
	// VMs may have VM among them.
	VMs []*kubevirtv1.VirtualMachine
	// VMsUnknown says that the credential may not list them.
	VMsUnknown bool
	// Restores are the VirtualMachineRestores.
	Restores []*metav1.PartialObjectMetadata
	// BackedUpUnedited names the PVCs in backups of VMs that had never been saved in Harvester's form.
	BackedUpUnedited map[string]bool
	// Dependents is read only where the VM was deleted by hand.
	Dependents Dependents
}

// Dependents is what needs each PVC, other than a VM.
type Dependents struct {
	// Mounted has the name of a pod, and Copied words such as "snapshot nightly", by the PVC's name.
	Mounted, Copied map[string]string
	// AreComplete says that every kind has been read.
	AreComplete bool
}

// objection says why a PVC must stay, or nothing.
func (d Dependents) objection(pvc string) string {
	switch {
	case d.Mounted[pvc] != "":
		return "pod " + d.Mounted[pvc] + " uses it"
	case d.Copied[pvc] != "":
		return d.Copied[pvc] + " depends on it"
	case !d.AreComplete:
		return "some objects that may depend on it could not be read"
	default:
		return ""
	}
}

// Decision is what removing a machine does beside deleting its VM.
type Decision struct {
	// Volumes has the machine's own first, and leaves out those that have nothing to do with it.
	Volumes []Volume
	// DataVolumes names the disks that have no PVC. CDI may still be trying to clone them.
	DataVolumes []string
	// SharedSecrets has a VM's name for each of the machine's Secrets that another VM needs.
	SharedSecrets map[string]string
}

// With returns the volumes that have the fate.
func (d Decision) With(fate Fate) []Volume {
	return slices.DeleteFunc(slices.Clone(d.Volumes), func(v Volume) bool { return v.Fate != fate })
}

// DecideVolumes takes a world whose VM is known to be the machine's, or is nil.
func DecideVolumes(r Record, w World) (decision Decision) {
	r = r.withIDOf(w.VM)
	var others []Volume
	for _, pvc := range w.PVCs {
		switch volume := r.judgeVolume(pvc, w); {
		case volume.Fate == "":
		case r.mayOnceHaveBeenOwn(pvc):
			decision.Volumes = append(decision.Volumes, volume)
		default:
			others = append(others, volume)
		}
	}
	decision.Volumes = append(decision.Volumes, others...)
	decision.DataVolumes = r.disksWithoutPVC(w)
	decision.SharedSecrets = r.sharedSecrets(w)
	return decision
}

// Outcome is what a removal has done, from its decisions before and after the VM's deletion.
// The first has the volumes that Harvester has deleted since, and the reasons for the marks that it led to.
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

// otherVMs are all but the machine's own.
func (w World) otherVMs() []*kubevirtv1.VirtualMachine {
	return slices.DeleteFunc(slices.Clone(w.VMs), func(vm *kubevirtv1.VirtualMachine) bool {
		return w.VM != nil && vm.UID == w.VM.UID
	})
}

func (r Record) disksWithoutPVC(w World) (names []string) {
	for _, name := range r.pvcsOfDisks(w.VM) {
		disk, _ := r.diskNamedBy(name)
		exists := slices.ContainsFunc(w.PVCs, func(pvc *corev1.PersistentVolumeClaim) bool { return pvc.Name == name })
		if disk.Image.Name != "" && !exists && otherUser(name, w) == nil {
			names = append(names, name)
		}
	}
	return names
}

// DecidesAlike reports whether two readings of one VM give the same decision. Its status changes all the time.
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
