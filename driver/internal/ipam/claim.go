// Package ipam gives machines static addresses from a range.
//
// A claim is a ConfigMap named after the network and the address, so the API server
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

// The form of a claim is stored in users' clusters, so it never changes.
const (
	networkLabel = manifest.Prefix + "network"

	addressKey = "address"
	networkKey = "network"
	machineKey = "machine"
	// expiresKey is when a claim whose VM does not exist may be taken back.
	expiresKey = "expires"
)

// networkID stands for a network in names and labels, where its own name may not fit.
func networkID(network spec.Ref) string {
	digest := sha256.Sum256([]byte(network.String()))
	return hex.EncodeToString(digest[:8])
}

func claimName(network spec.Ref, addr netip.Addr) string {
	return "address-" + networkID(network) + "-" + strings.NewReplacer(".", "-", ":", "-").Replace(addr.StringExpanded())
}

func (a *Allocator) newClaim(network spec.Ref, addr netip.Addr, expires time.Time) *corev1.ConfigMap {
	return &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{
			Name:   claimName(network, addr),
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

func addressOf(claim *corev1.ConfigMap) netip.Addr {
	addr, _ := netip.ParseAddr(claim.Data[addressKey])
	return addr
}

// abandoned reports whether a claim's job is over and its VM, if it made one, is gone. now is the server's time.
func abandoned(claim *corev1.ConfigMap, liveMachines map[string]bool, now time.Time) bool {
	expires, err := time.Parse(time.RFC3339, claim.Data[expiresKey])
	// Earlier releases wrote that time by their own clock, which may have been behind.
	expired := err == nil && now.After(expires) && now.After(claim.CreationTimestamp.Add(claimLife))
	// A claim with an owner is the garbage collector's.
	return expired && len(claim.OwnerReferences) == 0 && !liveMachines[claim.Labels[manifest.MachineID]]
}

// Release frees all of a machine's addresses. Its VM must be gone.
func Release(ctx context.Context, client *cluster.Client, namespace, machineID string) error {
	store := client.ConfigMaps(namespace)
	claims, err := store.List(ctx, cluster.Selector{Labels: labels.Set{manifest.MachineID: machineID}}, nil)
	if err != nil {
		return err
	}
	for _, claim := range claims {
		if err := store.Delete(ctx, claim); err != nil {
			return err
		}
	}
	return nil
}
