// Package ipam gives machines static addresses from a range.
//
// A lease is a ConfigMap named after the network and the address, so the API server lets only one machine
// create it. There is one in the VM's namespace, and a shared one in the network's, seen by all its users.
package ipam

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net/netip"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// The form of a lease is stored in users' clusters, so it never changes.
const (
	networkLabel = manifest.Prefix + "network"

	addressKey = "address"
	networkKey = "network"
	machineKey = "machine"
	// expiresKey is when a lease whose VM does not exist may be reclaimed.
	expiresKey = "expires"
	// namespaceKey is the namespace of a shared lease's VM.
	// A shared lease has no expiresKey, so that older releases, which do not look in that namespace, never reclaim it.
	namespaceKey = "namespace"
)

// Leases selects the leases among a namespace's ConfigMaps.
var Leases = kube.Selector{Having: networkLabel}

// networkID stands for a network in names and labels, where its own name may not fit.
func networkID(network spec.Ref) string {
	digest := sha256.Sum256([]byte(network.String()))
	return hex.EncodeToString(digest[:8])
}

func leaseName(network spec.Ref, addr netip.Addr) string {
	hyphenated := strings.NewReplacer(".", "-", ":", "-").Replace(addr.StringExpanded())
	return "address-" + networkID(network) + "-" + hyphenated
}

func (a *Allocator) newLease(namespace string, network spec.Ref, addr netip.Addr, now time.Time) *corev1.ConfigMap {
	lease := &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{
			Name:   leaseName(network, addr),
			Labels: map[string]string{networkLabel: networkID(network), manifest.MachineID: a.MachineID},
		},
		Data: map[string]string{addressKey: addr.String(), networkKey: network.String(), machineKey: a.Spec.Name},
	}
	if a.Spec.ClusterName != "" {
		lease.Labels[manifest.OwnClusterLabel] = a.Spec.ClusterName
	}
	if namespace == a.Spec.Namespace {
		lease.Data[expiresKey] = now.Add(leaseLife).UTC().Format(time.RFC3339)
	} else {
		lease.Data[namespaceKey] = a.Spec.Namespace
	}
	return lease
}

// SharedNamespaces returns the namespaces, other than the VM's, in which a machine leases addresses.
func SharedNamespaces(namespace string, nics []spec.NIC) (shared []string) {
	for _, nic := range nics {
		if at := nic.Network.Namespace; len(nic.Ranges) > 0 && at != namespace && !slices.Contains(shared, at) {
			shared = append(shared, at)
		}
	}
	return shared
}

// NamespaceOfVM returns the namespace of a lease's VM. Only a shared lease is in a different namespace.
func NamespaceOfVM(lease *corev1.ConfigMap) string {
	return cmp.Or(lease.Data[namespaceKey], lease.Namespace)
}

func addressOf(lease *corev1.ConfigMap) netip.Addr { return parseAddr(lease.Data[addressKey]) }

// Lease describes an address lease.
type Lease struct {
	Object           *corev1.ConfigMap
	Address          netip.Addr
	Network, Machine string
}

// Classify splits leases into live ones and abandoned ones, which any create may reclaim.
// vms must be all VMs of the namespace, and now the server's time from before they were read.
func Classify(
	leases []*corev1.ConfigMap, namespace string, vms []*kubevirtv1.VirtualMachine, now time.Time,
) (live, abandoned []Lease) {
	used := newUsage()
	used.vmsReadAt[namespace] = now
	for _, vm := range vms {
		used.addVM(vm)
	}
	for _, object := range leases {
		lease := Lease{object, addressOf(object), object.Data[networkKey], object.Data[machineKey]}
		switch {
		case !lease.Address.IsValid():
		case used.isAbandoned(object):
			abandoned = append(abandoned, lease)
		default:
			live = append(live, lease)
		}
	}
	return live, abandoned
}

// Release frees all of a machine's addresses. Its VM must be gone.
func Release(ctx context.Context, client *kube.Client, machineID, namespace string, shared []string) error {
	for _, at := range shared {
		// If this is forbidden, the machine never had a lease there, or a later create will reclaim it.
		if err := releaseIn(ctx, client.ConfigMaps(at), machineID); err != nil && !kube.Forbidden(err) {
			return err
		}
	}
	return releaseIn(ctx, client.ConfigMaps(namespace), machineID)
}

func releaseIn(ctx context.Context, store kube.Resource[corev1.ConfigMap], machineID string) error {
	leases, err := store.List(ctx, kube.Selector{Labels: labels.Set{manifest.MachineID: machineID}}, nil)
	if err != nil {
		return err
	}
	for _, lease := range leases {
		if err := store.Delete(ctx, lease); err != nil {
			return err
		}
	}
	return nil
}
