package ownership

import (
	"slices"
	"strings"

	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// SavedMachine is what was saved about a machine before its create.
// A removal can rely on nothing else, because rancher-machine saves nothing after a failed create.
type SavedMachine struct {
	Name        string
	ClusterName string
	// NameIsUnique says that no other machine can have had the name, as with those that Rancher draws at random.
	NameIsUnique bool
	// ID marks what this driver made for the machine. State that the stock driver has saved has none.
	ID string
	// PublicKey is a line of authorized_keys.
	// KeyIsShared means that the user supplied it, so other VMs may have it too.
	PublicKey   string
	KeyIsShared bool
	// PVCs are the names that this driver gave to the disks' PVCs.
	PVCs  []string
	Disks []spec.Disk
	// KnownAddresses is empty until a create has succeeded.
	KnownAddresses []string
	// HasRanges means that the machine has address leases.
	HasRanges bool
	// LeaseNamespaces are the namespaces, other than the VM's, in which the machine may have address leases.
	LeaseNamespaces []string
	// HarvesterID identifies the machine's Harvester, whatever its URL. Older state has none.
	HarvesterID string
	// CreatedOn is the server's URL at the create. It is set only if the kubeconfig may have changed since.
	CreatedOn string
}

// withIDOf recovers the ID from the machine's own VM, which may be nil.
// The ID is lost when the stock driver saves the state.
func (m SavedMachine) withIDOf(vm *kubevirtv1.VirtualMachine) SavedMachine {
	if m.ID == "" && vm != nil {
		m.ID = vm.Annotations[manifest.MachineID]
	}
	return m
}

// originalPVCs names the PVCs that the machine was made with. They are known only if this driver made it.
func (m SavedMachine) originalPVCs() []string {
	if len(m.PVCs) > 0 || m.ID == "" {
		return m.PVCs
	}
	names := make([]string, len(m.Disks))
	for i, disk := range m.Disks {
		names[i] = manifest.PVCName(m.Name, m.ID, disk.Name)
	}
	return names
}

// diskNamedBy returns the disk that a PVC is named after.
// Both drivers, Harvester's form and its clones all write NAME-DISK-xxxxx.
func (m SavedMachine) diskNamedBy(pvcName string) (spec.Disk, bool) {
	const suffixLength = 5
	for _, disk := range m.Disks {
		suffix, named := strings.CutPrefix(pvcName, m.Name+"-"+disk.Name+"-")
		if named && len(suffix) == suffixLength && !strings.Contains(suffix, "-") {
			return disk, true
		}
	}
	return spec.Disk{}, false
}

// diskServedBy returns the machine's disk that a PVC is attached as. vm may be nil.
func (m SavedMachine) diskServedBy(pvcName string, vm *kubevirtv1.VirtualMachine) (spec.Disk, bool) {
	for _, disk := range m.Disks {
		if source := manifest.DiskSource(vm, disk.Name); source != nil && source.ClaimName == pvcName {
			return disk, true
		}
	}
	return spec.Disk{}, false
}

// pvcsOfDisks names the PVCs that the machine's disks were made with, and those that they have now.
func (m SavedMachine) pvcsOfDisks(vm *kubevirtv1.VirtualMachine) []string {
	names := slices.Clone(m.originalPVCs())
	for _, disk := range m.Disks {
		if source := manifest.DiskSource(vm, disk.Name); source != nil && !slices.Contains(names, source.ClaimName) {
			names = append(names, source.ClaimName)
		}
	}
	return names
}
