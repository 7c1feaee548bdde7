package preflight

import (
	"context"
	"net/netip"
	"sync"

	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/cluster"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/ipam"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/status"
)

// Shared keeps the large reads of one run, so that many pools cost little more than one. Its zero value is ready.
type Shared struct {
	reported memo[[]netip.Addr]
	books    memo[ipam.Book]
	hosts    memo[hosts]
	rights   memo[[]string]
}

// memo reads each thing once for each client.
// What one client has read from a server, the next may use too, if it asks to.
type memo[V any] struct{ reads, successes sync.Map }

type memoKey struct {
	client *cluster.Client
	what   string
}

func (m *memo[V]) own(client *cluster.Client, what string, read func() (V, error)) (V, error) {
	once, _ := m.reads.LoadOrStore(memoKey{client, what}, sync.OnceValues(read))
	return once.(func() (V, error))()
}

func (m *memo[V]) common(client *cluster.Client, what string, read func() (V, error)) (V, error) {
	key := client.Server + " " + what
	if value, known := m.successes.Load(key); known {
		return value.(V), nil
	}
	value, err := m.own(client, what, read)
	if err == nil {
		m.successes.Store(key, value)
	}
	return value, err
}

// reportedAddresses are those of the VMIs in a namespace, or in all for an empty one.
func (s *Shared) reportedAddresses(
	ctx context.Context, client *cluster.Client, namespace string,
) ([]netip.Addr, error) {
	return s.reported.common(client, namespace, func() (addresses []netip.Addr, err error) {
		_, err = client.VMIs(namespace).
			List(ctx, cluster.Selector{}, func(vmi *kubevirtv1.VirtualMachineInstance) bool {
				for _, addr := range status.Reported(vmi) {
					addresses = append(addresses, addr)
				}
				return false
			})
		return addresses, err
	})
}

// book reads what a create would before it leases an address.
func (s *Shared) book(ctx context.Context, client *cluster.Client, namespace string) (ipam.Book, error) {
	return s.books.common(client, namespace, func() (ipam.Book, error) {
		leases, err := ipam.ReadLeases(ctx, client, namespace)
		if err != nil {
			return ipam.Book{}, err
		}
		now := client.ServerTime()
		used, err := ipam.ReadUsage(ctx, client, namespace)
		if err != nil {
			return ipam.Book{}, err
		}
		reported, err := s.reportedAddresses(ctx, client, "")
		if cluster.Forbidden(err) {
			reported, err = s.reportedAddresses(ctx, client, namespace)
		}
		if cluster.Forbidden(err) {
			err = nil
		}
		return ipam.NewBook(leases, used, reported, now), err
	})
}
