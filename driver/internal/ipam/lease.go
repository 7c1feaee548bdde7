// Package ipam gives machines static addresses from a range.
//
// A lease is a ConfigMap named after the network and the address, so the API server
// lets only one machine of the namespace create it.
package ipam

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net/netip"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/cluster"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// The form of a lease is stored in users' clusters, so it never changes.
const (
	networkLabel = manifest.Prefix + "network"

	addressKey = "address"
	networkKey = "network"
	machineKey = "machine"
	// expiresKey is when a lease whose VM does not exist may be taken back.
	expiresKey = "expires"
)

// networkID stands for a network in names and labels, where its own name may not fit.
func networkID(network spec.Ref) string {
	digest := sha256.Sum256([]byte(network.String()))
	return hex.EncodeToString(digest[:8])
}

func leaseName(network spec.Ref, addr netip.Addr) string {
	hyphenated := strings.NewReplacer(".", "-", ":", "-").Replace(addr.StringExpanded())
	return "address-" + networkID(network) + "-" + hyphenated
}

func (a *Allocator) newLease(network spec.Ref, addr netip.Addr, expires time.Time) *corev1.ConfigMap {
	return &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{
			Name:   leaseName(network, addr),
			Labels: map[string]string{networkLabel: networkID(network), manifest.MachineID: a.MachineID},
		},
		Data: map[string]string{
			addressKey: addr.String(),
			networkKey: network.String(),
			machineKey: a.Spec.Name,
			expiresKey: expires.UTC().Format(time.RFC3339),
		},
	}
}

func addressOf(lease *corev1.ConfigMap) netip.Addr {
	addr, _ := netip.ParseAddr(lease.Data[addressKey])
	return addr
}

// abandoned reports whether a lease's job is over and its VM, if it made one, is gone. now is the server's time.
func abandoned(lease *corev1.ConfigMap, liveMachines map[string]bool, now time.Time) bool {
	expires, err := time.Parse(time.RFC3339, lease.Data[expiresKey])
	// Earlier releases wrote that time by their own clock, which may have been behind.
	expired := err == nil && now.After(expires) && now.After(lease.CreationTimestamp.Add(leaseLife))
	// A lease with an owner is the garbage collector's.
	return expired && len(lease.OwnerReferences) == 0 && !liveMachines[lease.Labels[manifest.MachineID]]
}

// Release frees all of a machine's addresses. Its VM must be gone.
func Release(ctx context.Context, client *cluster.Client, namespace, machineID string) error {
	store := client.ConfigMaps(namespace)
	leases, err := store.List(ctx, cluster.Selector{Labels: labels.Set{manifest.MachineID: machineID}}, nil)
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
