// Package ownership decides what goes with a machine, and says why. It does no I/O.
package ownership

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/manifest"
)

// Fate is what removing a machine does with one object.
type Fate string

// The fates.
const (
	Delete Fate = "delete"
	Keep   Fate = "keep"
)

// Ruling is a fate, with the evidence for it.
type Ruling struct {
	Fate   Fate
	Reason string
}

// Volume is the ruling on one PVC.
type Volume struct {
	Ruling
	Claim *corev1.PersistentVolumeClaim
}

// World is what Harvester holds in the machine's namespace. Objects that have nothing to do with the machine do no harm.
type World struct {
	// VM is the one with the machine's name, or nil.
	VM       *kubevirtv1.VirtualMachine
	Claims   []*corev1.PersistentVolumeClaim
	OtherVMs []*kubevirtv1.VirtualMachine
}

// Decision is what removing a machine does. Volumes that were never the machine's are not listed.
type Decision struct {
	// VM has no fate when there is none.
	VM      Ruling
	Volumes []Volume
}

// With returns the volumes that have the fate.
func (d Decision) With(fate Fate) []Volume {
	return slices.DeleteFunc(slices.Clone(d.Volumes), func(v Volume) bool { return v.Fate != fate })
}

// Decide rules on the VM and on each volume.
func Decide(r Record, w World) Decision {
	var decision Decision
	vm := w.VM
	switch {
	case vm == nil:
	case r.OwnsVM(vm):
		decision.VM = Ruling{Delete, "it has the machine's marks"}
	default:
		decision.VM, vm = Ruling{Keep, "was not made for this machine"}, nil
	}
	for _, claim := range w.Claims {
		ruling := r.judgeClaim(claim, vm, w.Claims)
		if user := otherUser(claim, vm, w.OtherVMs); user != nil && ruling.Fate == Delete {
			ruling = Ruling{Keep, "VM " + user.Name + " uses it"}
		}
		if ruling.Fate != "" {
			decision.Volumes = append(decision.Volumes, Volume{ruling, claim})
		}
	}
	return decision
}

func (r Record) judgeClaim(claim *corev1.PersistentVolumeClaim, vm *kubevirtv1.VirtualMachine, all []*corev1.PersistentVolumeClaim) Ruling {
	named := slices.Contains(r.ownClaimNames(vm), claim.Name)
	labelled := r.ClusterName != "" && claim.Labels[manifest.ClusterLabel] == r.ClusterName
	switch {
	case named && r.ownsClaim(claim):
		return Ruling{Delete, "it is one of the machine's disks"}
	case RemovesAll(vm) && (labelled || slices.Contains(manifest.AttachedClaims(vm), claim.Name)):
		return Ruling{Delete, "Rancher is deleting the whole cluster"}
	case named:
		return Ruling{Keep, "it was not made for this machine"}
	case !r.seeksOrphans(vm) || !r.resemblesDisk(claim):
		return Ruling{}
	}
	disk, _ := r.diskOf(claim.Name)
	for _, other := range all {
		if twin, _ := r.diskOf(other.Name); other != claim && twin.Name == disk.Name && r.resemblesDisk(other) {
			return Ruling{Keep, "it is one of several that could be this machine's " + disk.Name}
		}
	}
	return Ruling{Delete, "it is the only one that resembles the machine's " + disk.Name}
}

// seeksOrphans reports a stock driver's machine whose VM was deleted by hand. That driver saves no names of volumes.
func (r Record) seeksOrphans(vm *kubevirtv1.VirtualMachine) bool {
	return vm == nil && r.ID == "" && len(r.KnownAddresses) > 0
}

// otherUser returns a VM that needs the claim and is not going too. A sibling that Rancher deletes later takes its own volumes.
func otherUser(claim *corev1.PersistentVolumeClaim, own *kubevirtv1.VirtualMachine, others []*kubevirtv1.VirtualMachine) *kubevirtv1.VirtualMachine {
	for _, other := range others {
		isSelf := own != nil && other.UID == own.UID
		goesWithCluster := other.DeletionTimestamp != nil && RemovesAll(other)
		if !isSelf && !goesWithCluster && slices.Contains(manifest.UsedClaims(other), claim.Name) {
			return other
		}
	}
	return nil
}

// ClaimsToRead names the PVCs that Decide needs, and reports whether it needs the namespace's others too.
func (r Record) ClaimsToRead(vm *kubevirtv1.VirtualMachine) (names []string, others bool) {
	names = r.ownClaimNames(vm)
	if RemovesAll(vm) {
		names = slices.Concat(names, manifest.AttachedClaims(vm))
	}
	return slices.Compact(slices.Sorted(slices.Values(names))), r.seeksOrphans(vm) || RemovesAll(vm) && r.ClusterName != ""
}

// MayBeShared reports whether Decide needs the other VMs for a volume that it would delete.
func MayBeShared(claim *corev1.PersistentVolumeClaim, vm *kubevirtv1.VirtualMachine) bool {
	return claim.DeletionTimestamp == nil && (RemovesAll(vm) || !exclusive(claim, vm))
}
