// Package manifest builds a machine's objects in Harvester, and reads our marks back from them.
// It does no I/O.
package manifest

import (
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Harvester's labels and annotations.
const (
	CreatorLabel     = "harvesterhci.io/creator"
	ClusterLabel     = "guestcluster.harvesterhci.io/name"
	VMNameLabel      = "harvesterhci.io/vmName"
	machineSetLabel  = "harvesterhci.io/machineSetName"
	poolLabel        = "nodepool.harvesterhci.io/name"
	maintenanceLabel = "harvesterhci.io/maintain-mode-strategy"

	PVCTemplatesAnnotation   = "harvesterhci.io/volumeClaimTemplates"
	RemovedPVCsAnnotation    = "harvesterhci.io/removedPersistentVolumeClaims"
	RemoveAllAnnotation      = "harvesterhci.io/removeAllPersistentVolumeClaims"
	ImageAnnotation          = "harvesterhci.io/imageId"
	QuotaAnnotation          = "harvesterhci.io/insufficient-resource-quota"
	MACsAnnotation           = "harvesterhci.io/mac-address"
	restoreAnnotation        = "restore.harvesterhci.io/name"
	reservedMemoryAnnotation = "harvesterhci.io/reservedMemory"
	sshNamesAnnotation       = "harvesterhci.io/sshNames"
	waitForLeaseAnnotation   = "harvesterhci.io/waitForLeaseInterfaceNames"

	// StaticIPPrefix, with a NIC's name, is the annotation by which a VM asks an overlay network for an address.
	StaticIPPrefix = "static-ip.harvesterhci.io/"

	// ClusterNetworkLabel and VLANLabel are on a VM network.
	ClusterNetworkLabel = "network.harvesterhci.io/clusternetwork"
	VLANLabel           = "network.harvesterhci.io/vlan-id"
	// NetworkTypeLabel is on a VM network too. On an OverlayNetwork, the network assigns each address.
	NetworkTypeLabel = "network.harvesterhci.io/type"
	OverlayNetwork   = "OverlayNetwork"
	// ClusterAPILabel marks the control-plane VMs of Cluster API's provider. Its workers have no such mark.
	ClusterAPILabel = "harvestercluster/machinetype"

	// Creator is the value by which Harvester and its cloud provider know a node driver's VM.
	Creator = "docker-machine-driver-harvester"
)

// The driver's own marks. They are stored in users' clusters, so they never change.
const (
	// Prefix begins every key that is the driver's.
	Prefix = Creator + "/"
	// MachineID is an annotation on the VM, and a label on everything else that the driver made for it.
	MachineID = Prefix + "machine-id"
	// StaticLabel marks a VM that has addressesAnnotation.
	StaticLabel         = Prefix + "static-addresses"
	addressesAnnotation = Prefix + "addresses"
	// waitForAnnotation marks a VM whose user expects no guest agent in it.
	waitForAnnotation = Prefix + "wait-for"
	// KeptAnnotation marks a PVC or Secret that a removal has left in place, or that a person wants to keep.
	KeptAnnotation = Prefix + "kept"
	// DeletingAnnotation marks a PVC that a removal is about to delete, and that Harvester would not delete
	// if the job were killed.
	DeletingAnnotation = Prefix + "deleting"
	// ListedAnnotation, on a VM, repeats what a removal wrote into RemovedPVCsAnnotation.
	// If the two differ, a person wrote the list.
	ListedAnnotation = Prefix + "listed"
	// OwnerAnnotation lets a user decide, with Take or Leave, about a VM whose owner the driver cannot determine.
	OwnerAnnotation = Prefix + "owner"
	Take, Leave     = "take", "leave"

	// longPoolLabel holds CLUSTER-POOL on a VM and its VMI, if the machine's name was truncated.
	longPoolLabel = Prefix + "long-pool"

	// TrialLabel marks a trial's VM and its marker ConfigMap.
	TrialLabel = Prefix + "trial"

	// These labels name an object's owner. With Harvester's cluster label, it would be deleted with the cluster.
	OwnClusterLabel = Prefix + "cluster"
	ownPoolLabel    = Prefix + "pool"
	MachineLabel    = Prefix + "machine"
	ownVersionLabel = Prefix + "version"
)

// IsKept reports whether an object has KeptAnnotation, even with an empty value.
func IsKept(object metav1.Object) bool {
	_, isKept := object.GetAnnotations()[KeptAnnotation]
	return isKept
}

// SecretSuffix is appended to the machine's name to name its Secret, by this driver and the stock one.
const SecretSuffix = "-cloudinit"

// SecretName names the Secret that holds a machine's cloud-init data.
func SecretName(machine string) string { return machine + SecretSuffix }

// PVCName names a disk's PVC as the stock driver does. The suffix comes from the machine's ID,
// so that the name is known, and saved, before anything is created.
func PVCName(machine, machineID, disk string) string {
	digest := sha256.Sum256([]byte(machineID + "/" + disk))
	return fmt.Sprintf("%s-%s-%s", machine, disk, strings.ToLower(base32.HexEncoding.EncodeToString(digest[:])[:5]))
}

// Allocated returns the static addresses that the driver gave a VM.
func Allocated(vm *kubevirtv1.VirtualMachine) spec.Allocation {
	return fromAnnotation[spec.Allocation](vm, addressesAnnotation)
}

// AskedOfOverlays returns the addresses that any VM asks its overlay networks for.
func AskedOfOverlays(vm *kubevirtv1.VirtualMachine) (addresses []netip.Addr) {
	for key, list := range vm.Annotations {
		if !strings.HasPrefix(key, StaticIPPrefix) {
			continue
		}
		for text := range strings.SplitSeq(list, ",") {
			if address, err := netip.ParseAddr(strings.TrimSpace(text)); err == nil {
				addresses = append(addresses, address)
			}
		}
	}
	return addresses
}

// OwnedBy returns the owner reference that gets an object deleted with vm.
func OwnedBy(vm *kubevirtv1.VirtualMachine) []metav1.OwnerReference {
	kind := kubevirtv1.VirtualMachineGroupVersionKind
	return []metav1.OwnerReference{
		{APIVersion: kind.GroupVersion().String(), Kind: kind.Kind, Name: vm.Name, UID: vm.UID},
	}
}

// HasOwner reports whether object has a reference to vm, which may be nil.
func HasOwner(object metav1.Object, vm *kubevirtv1.VirtualMachine) bool {
	return vm != nil && slices.ContainsFunc(object.GetOwnerReferences(), func(owner metav1.OwnerReference) bool {
		return owner.UID == vm.UID
	})
}
