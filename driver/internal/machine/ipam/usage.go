package ipam

import (
	"cmp"
	"maps"
	"net/netip"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/guest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// usage holds the addresses that some namespaces use.
// An address counts on every network, since two networks may be the same VLAN.
type usage struct {
	addresses sets.Set[netip.Addr]
	leases    map[types.UID]*corev1.ConfigMap
	// copies are the Secrets of VMs that were restored or cloned, each with its VM's networks.
	// Harvester drops our annotation from such a VM, and keeps the network data that sets the address.
	copies map[spec.Ref][]string

	machineIDs map[string]bool
	vms        map[spec.Ref]bool
	// vmsReadAt is the server's time just before each namespace's VMs were listed. The key "" means all namespaces.
	vmsReadAt map[string]time.Time
	// leasesReadIn has the namespaces whose leases were listed, where "" also means all.
	leasesReadIn map[string]bool
}

func newUsage() usage {
	return usage{
		addresses: sets.New[netip.Addr](), leases: map[types.UID]*corev1.ConfigMap{}, copies: map[spec.Ref][]string{},
		machineIDs: map[string]bool{}, vms: map[spec.Ref]bool{}, vmsReadAt: map[string]time.Time{},
		leasesReadIn: map[string]bool{},
	}
}

func (u usage) merge(other usage) {
	maps.Copy(u.addresses, other.addresses)
	maps.Copy(u.leases, other.leases)
	maps.Copy(u.copies, other.copies)
	maps.Copy(u.machineIDs, other.machineIDs)
	maps.Copy(u.vms, other.vms)
	maps.Copy(u.vmsReadAt, other.vmsReadAt)
	maps.Copy(u.leasesReadIn, other.leasesReadIn)
}

// addVM counts a VM's addresses even if they have no lease. A foreground deletion removes the leases before the VM.
func (u usage) addVM(vm *kubevirtv1.VirtualMachine) {
	u.machineIDs[vm.Annotations[manifest.MachineID]] = true
	u.vms[spec.Ref{Namespace: vm.Namespace, Name: vm.Name}] = true
	u.addresses.Insert(manifest.AskedOfOverlays(vm)...)
	allocated := manifest.Allocated(vm)
	for _, prefixes := range allocated {
		for _, prefix := range prefixes {
			u.addresses.Insert(prefix.Addr())
		}
	}

	isCopy := manifest.Restored(vm) || vm.Labels[manifest.StaticLabel] != ""
	if allocated != nil || !isCopy {
		return
	}
	inline, secret := manifest.NetworkData(vm)
	u.addresses.Insert(guest.StaticAddresses(map[string][]byte{guest.NetworkDataKey: inline})...)
	if secret == "" {
		return
	}
	ref := spec.Ref{Namespace: vm.Namespace, Name: secret}
	for _, network := range vm.Spec.Template.Spec.Networks {
		u.copies[ref] = append(u.copies[ref], manifest.NetworkOf(vm, network.Name))
	}
}

// isAbandoned reports whether a lease's job is over and its VM, if any, is known to be gone. Expiry is judged at the
// time when the VMs were read: a lease that expired later may belong to a VM that is too new for the list.
func (u usage) isAbandoned(lease *corev1.ConfigMap) bool {
	vm := spec.Ref{Namespace: NamespaceOfVM(lease), Name: lease.Data[machineKey]}
	now := cmp.Or(u.vmsReadAt[vm.Namespace], u.vmsReadAt[""])
	isOld := now.After(lease.CreationTimestamp.Add(leaseLife))
	// A lease with an owner is left to the garbage collector.
	if !isOld || len(lease.OwnerReferences) > 0 || u.machineIDs[lease.Labels[manifest.MachineID]] {
		return false
	}
	if isShared := lease.Data[namespaceKey] != ""; isShared {
		return !u.vms[vm] // A restore drops the ID.
	}
	expires, err := time.Parse(time.RFC3339, lease.Data[expiresKey])
	return err == nil && now.After(expires)
}
