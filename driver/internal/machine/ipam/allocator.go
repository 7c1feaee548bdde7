package ipam

import (
	"cmp"
	"context"
	mathrand "math/rand/v2"
	"net/netip"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/debuglog"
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
	Client    *kube.Client
	Spec      *spec.Spec
	MachineID string
	// Warn is called for each address conflict that could not be ruled out.
	Warn func(...*problem.Problem)

	book   Book
	leases []*corev1.ConfigMap
}

// Allocate leases one address for each NIC and IP family that has ranges. After a failure, call Release.
func (a *Allocator) Allocate(ctx context.Context) (_ spec.Allocation, err error) {
	if !a.Spec.HasRanges() {
		return nil, nil
	}
	if a.book, err = new(Reader).Read(ctx, a.Client, a.Spec.Namespace, a.Spec.NICs); err != nil {
		return nil, err
	}
	a.Warn(a.book.Warnings...)
	return a.book.allocate(a.Spec, mathrand.Uint64, func(network spec.Ref, address netip.Prefix) (bool, error) {
		isOurs, err := a.lease(ctx, network, address.Addr())
		fields := debuglog.Fields{"address": address.String(), "network": network.String()}
		if isOurs {
			debuglog.Decision("an address is leased", "no VM or lease has it", fields)
		} else if err == nil {
			debuglog.Decision("trying another address", "another job leased this one first", fields)
		}
		return isOurs, err
	})
}

// lease takes an address in the network's namespace, where the credential may, and then in the VM's.
// It keeps neither lease unless it has both.
func (a *Allocator) lease(ctx context.Context, network spec.Ref, addr netip.Addr) (isOurs bool, _ error) {
	var held []*corev1.ConfigMap
	for _, namespace := range slices.Compact([]string{network.Namespace, a.Spec.Namespace}) {
		lease, err := a.create(ctx, namespace, network, addr)
		switch {
		case err != nil && namespace != a.Spec.Namespace:
			if err := a.allowWithoutSharedLease(ctx, network, addr, err); err != nil {
				return false, err
			}
		case err != nil:
			return false, err
		case lease == nil:
			return false, a.giveBack(ctx, held)
		default:
			held = append(held, lease)
		}
	}
	if hasRival, err := a.hasRival(ctx, addr); err != nil || hasRival {
		return false, cmp.Or(err, a.giveBack(ctx, held))
	}
	a.leases = append(a.leases, held...)
	return true, nil
}

// allowWithoutSharedLease returns nil only if the credential lacks the permission to create the shared lease.
// With that permission the lease is required, because doctor has told other pools that they can rely on it.
func (a *Allocator) allowWithoutSharedLease(
	ctx context.Context, network spec.Ref, addr netip.Addr, refusal error,
) error {
	if kube.Forbidden(refusal) {
		switch hasRight, err := mayLeaseIn(ctx, a.Client, network.Namespace); {
		case err != nil:
			return err
		case !hasRight:
			a.Warn(problem.New(problem.RangeOverlap,
				"%s has no shared lease, because the credential may not create ConfigMaps in namespace %s, so a pool of another namespace could take it too", addr, network.Namespace).
				Advise("Grant that permission, or make sure that no pool in another namespace uses this range."))
			return nil
		}
	}
	if !problem.Is(refusal, problem.Forbidden, problem.Denied, problem.QuotaExceeded) {
		return refusal
	}
	return problem.New(problem.From(refusal).Code, "the shared lease on %s cannot be written: %s",
		addr, problem.From(refusal).Seen).
		Advise("Change the quota or policy of namespace %s to allow one ConfigMap for each address.", network.Namespace)
}

// create returns the new lease, or nil if another machine has it.
func (a *Allocator) create(
	ctx context.Context, namespace string, network spec.Ref, addr netip.Addr,
) (*corev1.ConfigMap, error) {
	store := a.Client.ConfigMaps(namespace)
	wanted := a.newLease(namespace, network, addr, a.Client.ServerTime())
	if stale := a.book.abandonedLease(namespace, wanted.Name); stale != nil {
		// If the stale lease cannot be deleted, Create below finds the name taken.
		err := store.DeleteUnchanged(ctx, stale)
		if err != nil && !problem.Is(err, problem.Conflict) && !kube.Forbidden(err) {
			return nil, err
		}
	}
	lease, err := store.Create(ctx, wanted)
	if !apierrors.IsAlreadyExists(err) {
		return lease, err
	}
	// The existing lease is ours if the reply to an earlier attempt was lost.
	switch lease, err = store.Get(ctx, wanted.Name); {
	case lease != nil && lease.Labels[manifest.MachineID] == a.MachineID:
		return lease, nil
	case kube.Forbidden(err):
		return nil, nil
	default:
		return nil, err
	}
}

// hasRival reports whether another machine has just leased the address in another namespace or on another
// network, where the names do not collide. Each job writes before it looks, so if two jobs can see each other's
// leases, at least one gives way.
func (a *Allocator) hasRival(ctx context.Context, addr netip.Addr) (bool, error) {
	for namespace := range a.book.used.leasesReadIn {
		rivals, err := a.Client.ConfigMaps(namespace).List(ctx, Leases, func(lease *corev1.ConfigMap) bool {
			isNew := a.book.used.leases[lease.UID] == nil
			return isNew && addressOf(lease) == addr && lease.Labels[manifest.MachineID] != a.MachineID
		})
		if err != nil || len(rivals) > 0 {
			return len(rivals) > 0, err
		}
	}
	return false, nil
}

func (a *Allocator) giveBack(ctx context.Context, leases []*corev1.ConfigMap) error {
	for _, lease := range leases {
		if err := a.Client.ConfigMaps(lease.Namespace).Delete(ctx, lease); err != nil && !kube.Forbidden(err) {
			return err
		}
	}
	return nil
}

// Bind makes the VM own the leases in its namespace, so that they are deleted with it. An owner cannot be in another
// namespace, so a shared lease lasts until rm. Bind fails if any lease was reclaimed meanwhile.
func (a *Allocator) Bind(ctx context.Context, vm *kubevirtv1.VirtualMachine) error {
	for _, lease := range a.leases {
		var (
			store  = a.Client.ConfigMaps(lease.Namespace)
			isLost bool
			err    error
		)
		if lease.Namespace == vm.Namespace {
			_, err = store.Patch(ctx, lease, kube.Change{Owners: manifest.OwnedBy(vm)})
			isLost = problem.Is(err, problem.Conflict) || apierrors.IsInvalid(err)
		} else if now, readErr := store.Get(ctx, lease.Name); !kube.Forbidden(readErr) {
			err, isLost = readErr, readErr == nil && (now == nil || now.UID != lease.UID)
		}
		if isLost {
			return problem.New(problem.AddressLost, "the lease on %s expired before VM %s was created",
				addressOf(lease), vm.Name)
		} else if err != nil {
			return err
		}
	}
	return nil
}
