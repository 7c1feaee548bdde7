package ownership

import (
	"slices"
	"strings"

	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Record is what was saved about a machine, which is all that its removal can rely on:
// rancher-machine saves nothing after a failed create.
type Record struct {
	Name        string
	ClusterName string
	// NameIsUnique says that no other machine can have had the name, as with those that Rancher draws at random.
	NameIsUnique bool
	// ID marks what this driver made for the machine. State that the stock driver has saved has none.
	ID string
	// PublicKey is the machine's, as a line of authorized_keys. One that the user supplied may be in any number of VMs.
	PublicKey   string
	KeyIsShared bool
	// PVCs names those that this driver gave the disks.
	PVCs  []string
	Disks []spec.Disk
	// KnownAddresses is empty until a create has succeeded.
	KnownAddresses []string
	// HasRanges says that it has address leases.
	HasRanges bool
	// LeaseNamespaces are those, other than the VM's, in which it may have address leases.
	LeaseNamespaces []string
	// HarvesterID tells the machine's Harvester from any other, whatever its URL. Older state has none.
	HarvesterID string
	// CreatedOn is the server's URL at the time, if the kubeconfig can have changed since.
	CreatedOn string
}

// withIDOf takes the ID back from the machine's own VM, which may be nil,
// after the stock driver has saved the state without it.
func (r Record) withIDOf(vm *kubevirtv1.VirtualMachine) Record {
	if r.ID == "" && vm != nil {
		r.ID = vm.Annotations[manifest.MachineID]
	}
	return r
}

// originalPVCs names the PVCs that the machine was made with. They are known only if this driver made it.
func (r Record) originalPVCs() []string {
	if len(r.PVCs) > 0 || r.ID == "" {
		return r.PVCs
	}
	names := make([]string, len(r.Disks))
	for i, disk := range r.Disks {
		names[i] = manifest.PVCName(r.Name, r.ID, disk.Name)
	}
	return names
}

// diskNamedBy returns the disk that a PVC is named after.
// Both drivers, Harvester's form and its clones all write NAME-DISK-xxxxx.
func (r Record) diskNamedBy(pvcName string) (spec.Disk, bool) {
	const suffixLength = 5
	for _, disk := range r.Disks {
		suffix, named := strings.CutPrefix(pvcName, r.Name+"-"+disk.Name+"-")
		if named && len(suffix) == suffixLength && !strings.Contains(suffix, "-") {
			return disk, true
		}
	}
	return spec.Disk{}, false
}

// diskServedBy returns the machine's disk that a PVC is attached as. vm may be nil.
func (r Record) diskServedBy(pvcName string, vm *kubevirtv1.VirtualMachine) (spec.Disk, bool) {
	for _, disk := range r.Disks {
		if source := manifest.DiskSource(vm, disk.Name); source != nil && source.ClaimName == pvcName {
			return disk, true
		}
	}
	return spec.Disk{}, false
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
