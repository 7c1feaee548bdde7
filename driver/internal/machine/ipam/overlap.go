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

// Claimant is what a machine pool claims of addresses.
type Claimant struct {
	Name, Namespace string
	NICs            []spec.NIC
	// Connect returns its client, and its Harvester's ID if that may be read.
	Connect func() (client *kube.Client, harvesterID string, err error)
}

// CheckOverlaps finds the pools that could give out an address of this one's, since they cannot share its leases.
// Those of one namespace always can.
func (r *Reader) CheckOverlaps(ctx context.Context, pool *Claimant, all []*Claimant) (report problem.Report) {
	for _, other := range all {
		for _, nic := range pool.NICs {
			for _, otherNIC := range other.NICs {
				overlaps := func(r spec.Range) bool { return slices.ContainsFunc(otherNIC.Ranges, r.Overlaps) }
				if other.Namespace != pool.Namespace && slices.ContainsFunc(nic.Ranges, overlaps) {
					r.checkPair(ctx, user{pool, nic}, user{other, otherNIC}, &report)
				}
			}
		}
	}
	return report
}

// user is one NIC of a pool.
type user struct {
	*Claimant
	nic spec.NIC
}

func (r *Reader) checkPair(ctx context.Context, ours, theirs user, report *problem.Report) {
	clashes, err := r.clashes(ctx, ours, theirs)
	// In a fixed order, so that both pools tell of it in the same words.
	if theirs.Name < ours.Name {
		ours, theirs = theirs, ours
	}
	both := fmt.Sprintf("%s and %s", ours, theirs)
	switch {
	case err != nil:
		report.Warn(problem.RangeOverlap, "%s overlap, and may be on one VLAN: %s", both, problem.From(err).Seen)
	case clashes == cannotShare:
		report.Fail(problem.RangeOverlap, "%s overlap on one VLAN, and cannot share their address leases", both)
	case clashes == mayShare:
		r.checkShared(ctx, ours, theirs, report)
		r.checkShared(ctx, theirs, ours, report)
	}
}

func (u user) String() string {
	return fmt.Sprintf("pool %s (%s on %s, from namespace %s)",
		u.Name, spec.Ranges(u.nic.Ranges), u.nic.Network, u.Namespace)
}

// clash is how two NICs with overlapping ranges stand to each other.
type clash int

const (
	apart clash = iota
	mayShare
	cannotShare
)

// clashes connects the other pool only where the answer turns on it.
func (r *Reader) clashes(ctx context.Context, ours, theirs user) (clash, error) {
	client, id, err := ours.Connect()
	if err != nil {
		return apart, err
	}
	isOneNetwork := ours.nic.Network == theirs.nic.Network
	ourVLAN, err := r.vlanOf(ctx, client, ours.nic.Network)
	isIsolated := !isOneNetwork && ourVLAN.only.Name != ""
	if err != nil || isIsolated {
		return apart, err
	}
	theirClient, theirID, err := theirs.Connect()
	if err != nil {
		return apart, err
	}
	hasSameID := id != "" && id == theirID
	if !hasSameID && client.Server != theirClient.Server {
		return apart, nil
	}

	if isOneNetwork {
		namespace := ours.nic.Network.Namespace
		for _, each := range []*kube.Client{client, theirClient} {
			may, err := r.mayLease.Own(each, namespace, func() (bool, error) {
				return mayLeaseIn(ctx, each, namespace)
			})
			if !may {
				return cannotShare, err
			}
		}
		return mayShare, nil
	}
	theirVLAN, err := r.vlanOf(ctx, theirClient, theirs.nic.Network)
	if err == nil && (ourVLAN == unknownVLAN || theirVLAN == unknownVLAN) {
		err = problem.New(problem.Forbidden, "one of the networks cannot be read")
	}
	if ourVLAN == theirVLAN {
		return cannotShare, err
	}
	return apart, err
}

func mayLeaseIn(ctx context.Context, client *kube.Client, namespace string) (bool, error) {
	return client.Allowed(ctx, authorizationv1.ResourceAttributes{
		Namespace: namespace, Verb: "create", Resource: "configmaps",
	})
}

// checkShared finds the holder's addresses that the taker would take for free ones. A machine that was made
// before its credential had the right, or by a release without shared leases, has none.
func (r *Reader) checkShared(ctx context.Context, holder, taker user, report *problem.Report) {
	network := holder.nic.Network
	client, _, _ := holder.Connect() // It has succeeded before.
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

// readUnshared returns the addresses in use in a namespace for which it has no lease in the network's.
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
	inUse := own.book.taken(spec.NIC{})
	if len(inUse) == 0 {
		return nil, nil
	}
	// Last, since a create takes the shared lease first.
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
