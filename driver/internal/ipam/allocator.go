package ipam

import (
	"context"
	"net/netip"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/cluster"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/debuglog"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

const (
	// LongestHold is how long a job may take from Allocate to creating its VM.
	LongestHold = 10 * time.Minute
	// leaseLife adds two minutes, since the request that creates the VM may still be under way when the job gives up.
	leaseLife = LongestHold + 2*time.Minute
)

// Allocator leases the addresses of one machine.
type Allocator struct {
	Client    *cluster.Client
	Spec      *spec.Spec
	MachineID string

	// began is the server's time just before the VMs were listed. Expiry is judged at that moment:
	// a lease that expired later may belong to a VM that is too new for the list.
	began  time.Time
	leases []*corev1.ConfigMap
}

func (a *Allocator) store() cluster.Resource[corev1.ConfigMap] {
	return a.Client.ConfigMaps(a.Spec.Namespace)
}

// Allocate leases one address for each NIC and IP family that has ranges. After a failure, call Release.
func (a *Allocator) Allocate(ctx context.Context) (spec.Allocation, error) {
	if !a.Spec.HasRanges() {
		return nil, nil
	}
	a.began = a.Client.ServerTime()
	used, err := a.survey(ctx)
	if err != nil {
		return nil, err
	}
	allocated := spec.Allocation{}
	for _, nic := range a.Spec.NICs {
		for _, ranges := range nic.RangesByFamily() {
			address, err := a.lease(ctx, nic.Network, ranges, used)
			if err != nil {
				return nil, err
			}
			used.addresses[address.Addr()] = true
			allocated[nic.Name] = append(allocated[nic.Name], address)
		}
	}
	return allocated, nil
}

// lease takes one free address. If another job gets there first, it rules that address out and
// chooses again, so the loop ends at the latest when the ranges are full.
func (a *Allocator) lease(ctx context.Context, network spec.Ref, ranges spec.Ranges, used Usage) (netip.Prefix, error) {
	for {
		chosen, err := a.choose(ctx, network, ranges, used)
		if err != nil {
			return netip.Prefix{}, err
		}
		if chosen.stale != nil {
			if err := a.store().DeleteUnchanged(ctx, chosen.stale); err != nil && !problem.Is(err, problem.Conflict) {
				return netip.Prefix{}, err
			}
		}
		wanted := a.newLease(network, chosen.address.Addr(), a.Client.ServerTime().Add(leaseLife))
		holder, err := a.store().CreateOrGet(ctx, wanted)
		if err != nil {
			return netip.Prefix{}, err
		}
		fields := debuglog.Fields{
			"address":      chosen.address.String(),
			"network":      network.String(),
			"wasAbandoned": chosen.stale != nil,
		}
		if holder.Labels[manifest.MachineID] == a.MachineID {
			debuglog.Decision("an address is leased", "no VM or lease has it", fields)
			a.leases = append(a.leases, holder)
			return chosen.address, nil
		}
		debuglog.Decision("trying another address", "another job leased this one first", fields)
		used.addresses[chosen.address.Addr()] = true
	}
}

// Bind makes the leases go with vm, however that is deleted. It fails if one was taken back meanwhile.
func (a *Allocator) Bind(ctx context.Context, vm *kubevirtv1.VirtualMachine) error {
	for _, lease := range a.leases {
		err := a.store().Patch(ctx, lease, cluster.Change{Owners: manifest.OwnedBy(vm)})
		if problem.Is(err, problem.Conflict) || apierrors.IsInvalid(err) {
			return problem.New(problem.AddressLost, "the lease on %s expired before VM %s was created",
				addressOf(lease), vm.Name)
		} else if err != nil {
			return err
		}
	}
	return nil
}
