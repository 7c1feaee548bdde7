package ipam

import (
	"context"
	"fmt"
	"maps"
	"net/netip"
	"slices"

	authorizationv1 "k8s.io/api/authorization/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Claimant is a machine pool, with the NICs whose address ranges it uses.
type Claimant struct {
	Name, Namespace string
	NICs            []spec.NIC
	// Connect returns the pool's client, and its Harvester's ID if the credential may read it.
	Connect func() (client *kube.Client, harvesterID string, err error)
}

// CheckOverlaps reports the pools that could give out the same address as pool, because they cannot share its leases.
// Pools in the same namespace always share their leases.
func (r *Reader) CheckOverlaps(ctx context.Context, pool *Claimant, all []*Claimant) (report problem.Report) {
	for _, other := range all {
		for _, nic := range pool.NICs {
			for _, otherNIC := range other.NICs {
				overlaps := func(r spec.Range) bool { return slices.ContainsFunc(otherNIC.Ranges, r.Overlaps) }
				if other.Namespace != pool.Namespace && slices.ContainsFunc(nic.Ranges, overlaps) {
					r.checkPair(ctx, poolNIC{pool, nic}, poolNIC{other, otherNIC}, &report)
				}
			}
		}
	}
	return report
}

// poolNIC is one NIC of a pool.
type poolNIC struct {
	*Claimant
	nic spec.NIC
}

func (r *Reader) checkPair(ctx context.Context, ours, theirs poolNIC, report *problem.Report) {
	onOneVLAN, err := r.onOneVLAN(ctx, ours, theirs)
	if !onOneVLAN && err == nil {
		return
	}
	mayShare := false
	if err == nil && ours.nic.Network == theirs.nic.Network {
		mayShare, err = r.mayAllLease(ctx, ours, theirs)
	}
	// Sort the pair, so that both pools report the overlap in the same words.
	if theirs.Name < ours.Name {
		ours, theirs = theirs, ours
	}
	switch {
	case err != nil:
		report.Warn(problem.RangeOverlap, "%s and %s overlap, and may be on one VLAN: %s",
			ours, theirs, problem.From(err).Seen)
	case !mayShare:
		report.Fail(problem.RangeOverlap, "%s and %s overlap on one VLAN, and cannot share their address leases",
			ours, theirs)
	default:
		r.checkShared(ctx, ours, theirs, report)
		r.checkShared(ctx, theirs, ours, report)
	}
}

func (u poolNIC) String() string {
	return fmt.Sprintf("pool %s (%s on %s, from namespace %s)",
		u.Name, spec.Ranges(u.nic.Ranges), u.nic.Network, u.Namespace)
}

// onOneVLAN reports whether two NICs reach each other directly.
// It connects to the other pool's Harvester only if the answer depends on it.
func (r *Reader) onOneVLAN(ctx context.Context, ours, theirs poolNIC) (bool, error) {
	client, id, err := ours.Connect()
	if err != nil {
		return false, err
	}
	isOneNetwork := ours.nic.Network == theirs.nic.Network
	ourVLAN, err := r.vlanOf(ctx, client, ours.nic.Network)
	isIsolated := !isOneNetwork && ourVLAN.nonVLAN.Name != ""
	if err != nil || isIsolated {
		return false, err
	}
	theirClient, theirID, err := theirs.Connect()
	if err != nil {
		return false, err
	}
	isOneHarvester := (id != "" && id == theirID) || client.Server == theirClient.Server
	if !isOneHarvester || isOneNetwork {
		return isOneHarvester, nil
	}
	theirVLAN, err := r.vlanOf(ctx, theirClient, theirs.nic.Network)
	if err == nil && (ourVLAN == unknownVLAN || theirVLAN == unknownVLAN) {
		err = problem.New(problem.Forbidden, "one of the networks cannot be read")
	}
	return ourVLAN == theirVLAN, err
}

// mayAllLease reports whether each pool's credential may take shared leases in its network's namespace.
func (r *Reader) mayAllLease(ctx context.Context, pools ...poolNIC) (bool, error) {
	for _, pool := range pools {
		client, _, _ := pool.Connect() // onOneVLAN has already connected successfully.
		namespace := pool.nic.Network.Namespace
		may, err := r.mayLease.Own(client, namespace, func() (bool, error) {
			return mayLeaseIn(ctx, client, namespace)
		})
		if !may {
			return false, err
		}
	}
	return true, nil
}

func mayLeaseIn(ctx context.Context, client *kube.Client, namespace string) (bool, error) {
	return client.Allowed(ctx, authorizationv1.ResourceAttributes{
		Namespace: namespace, Verb: "create", Resource: "configmaps",
	})
}

// checkShared reports the holder's addresses that have no shared lease, and so look free to the taker.
// A machine has no shared lease if it was made before its credential had the permission, or by an older release.
func (r *Reader) checkShared(ctx context.Context, holder, taker poolNIC, report *problem.Report) {
	network := holder.nic.Network
	client, _, _ := holder.Connect() // onOneVLAN has already connected successfully.
	unshared, err := r.unshared.Own(client, holder.Namespace+" "+network.String(), func() ([]netip.Addr, error) {
		return r.readUnshared(ctx, client, holder.Namespace, holder.nic)
	})
	if err != nil {
		report.Warn(problem.RangeOverlap, "%s overlaps %s, and its machines are not known to have shared leases: %s",
			holder, taker, problem.From(err).Seen)
	}
	var atRisk []string
	for _, addr := range unshared {
		givesOut := func(r spec.Range) bool { return r.Contains(addr) && usable(r, addr) }
		if slices.ContainsFunc(taker.nic.Ranges, givesOut) {
			atRisk = append(atRisk, addr.String())
		}
	}
	if len(atRisk) > 0 {
		report.Fail(problem.RangeOverlap,
			"%s could give out addresses that are in use in namespace %s, and have no shared lease: %s",
			taker, holder.Namespace, problem.Some(atRisk)).
			Advise("In pool %s, add these addresses to the option exclude until the machines that use them are replaced.",
				taker.Name)
	}
}

// readUnshared returns the addresses that are in use in a namespace and have no lease in the network's namespace.
func (r *Reader) readUnshared(
	ctx context.Context, client *kube.Client, namespace string, nic spec.NIC,
) ([]netip.Addr, error) {
	own := &reading{Reader: r, client: client, namespace: namespace, nics: []spec.NIC{nic}, book: NewBook()}
	for _, read := range []func(context.Context, string) (usage, error){own.readLeases, own.readVMs, own.readVMIs} {
		found, err := read(ctx, namespace)
		if err != nil {
			return nil, err
		}
		own.book.used.merge(found)
	}
	if err := own.readCopies(ctx); err != nil {
		return nil, err
	}
	inUse := own.book.taken()
	if len(inUse) == 0 {
		return nil, nil
	}
	// Read the shared leases last, since a create takes its shared lease first.
	shared, err := own.readLeases(ctx, nic.Network.Namespace)
	if err != nil {
		return nil, err
	}
	for _, lease := range shared.leases {
		if NamespaceOfVM(lease) == namespace && lease.Name == leaseName(nic.Network, addressOf(lease)) {
			delete(inUse, addressOf(lease))
		}
	}
	return slices.SortedFunc(maps.Keys(inUse), netip.Addr.Compare), nil
}
