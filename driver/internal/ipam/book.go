package ipam

import (
	"context"
	"maps"
	"math"
	"math/big"
	"net/netip"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/cluster"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Book is one reading of the addresses that a namespace has in use, for commands that lease none.
type Book struct {
	used   Usage
	leases []*corev1.ConfigMap
	now    time.Time
}

// ReadLeases returns a namespace's address leases.
func ReadLeases(ctx context.Context, client *cluster.Client, namespace string) ([]*corev1.ConfigMap, error) {
	return client.ConfigMaps(namespace).
		List(ctx, cluster.Selector{Having: networkLabel}, func(lease *corev1.ConfigMap) bool {
			return addressOf(lease).IsValid()
		})
}

// NewBook takes the namespace's leases, what VMs use, the addresses that VMIs report,
// and the server's time from before the VMs were read.
func NewBook(leases []*corev1.ConfigMap, used Usage, reported []netip.Addr, now time.Time) Book {
	used.add(reported)
	return Book{used: used, leases: leases, now: now}
}

// Lease describes an address lease.
type Lease struct {
	Object           *corev1.ConfigMap
	Address          netip.Addr
	Network, Machine string
	// Abandoned says that its job is over and its VM is gone, so that any create may take it back.
	Abandoned bool
}

// Leases returns them all.
func (b Book) Leases() (leases []Lease) {
	for _, lease := range b.leases {
		leases = append(leases, Lease{
			Object: lease, Address: addressOf(lease), Network: lease.Data[networkKey], Machine: lease.Data[machineKey],
			Abandoned: abandoned(lease, b.used.liveMachines, b.now),
		})
	}
	return leases
}

// taken returns the addresses of a range that a create could not get.
func (b Book) taken(nic spec.NIC, r spec.Range) map[netip.Addr]bool {
	taken := map[netip.Addr]bool{}
	take := func(addr netip.Addr) {
		if r.Contains(addr) && usable(r, addr) {
			taken[addr] = true
		}
	}
	for addr := range b.used.addresses {
		take(addr)
	}
	for _, server := range nic.Servers() {
		take(server)
	}
	network := networkID(nic.Network)
	for _, lease := range b.leases {
		if lease.Labels[networkLabel] == network && !abandoned(lease, b.used.liveMachines, b.now) {
			take(addressOf(lease))
		}
	}
	return taken
}

// Use counts a range's addresses. One of IPv6 may have more than fit any integer, so free stops at 2³¹−1.
func (b Book) Use(nic spec.NIC, r spec.Range) (used, free int) {
	size := new(big.Int).Sub(new(big.Int).SetBytes(r.Last.AsSlice()), new(big.Int).SetBytes(r.First.AsSlice()))
	used = len(b.taken(nic, r))
	if size.Cmp(big.NewInt(math.MaxInt32)) >= 0 {
		return used, math.MaxInt32
	}
	free = int(size.Int64()) + 1 - used
	// Only these can be a subnet's own address, its broadcast address or the gateway.
	for addr := range map[netip.Addr]bool{r.First: true, r.Last: true, r.Gateway: true} {
		if r.Contains(addr) && !usable(r, addr) {
			free--
		}
	}
	return used, free
}

// Example returns addresses that a machine could get now.
func (b Book) Example(s *spec.Spec) (spec.Allocation, error) {
	allocated := spec.Allocation{}
	chosen := map[netip.Addr]bool{}
	for _, nic := range s.NICs {
		for _, ranges := range nic.RangesByFamily() {
			taken := maps.Clone(chosen)
			for _, r := range ranges {
				maps.Copy(taken, b.taken(nic, r))
			}
			address, found := pickFromFirst(ranges, taken, 0)
			if !found {
				return nil, rangeFull(ranges, nic.Network)
			}
			chosen[address.Addr()] = true
			allocated[nic.Name] = append(allocated[nic.Name], address)
		}
	}
	return allocated, nil
}
