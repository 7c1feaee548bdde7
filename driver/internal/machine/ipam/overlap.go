package ipam

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	authorizationv1 "k8s.io/api/authorization/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Pool is a machine pool, as far as its addresses go.
type Pool struct {
	Name, Namespace string
	NICs            []spec.NIC
	// Connect returns its client, and its Harvester's ID if that may be read.
	Connect func() (client *kube.Client, harvesterID string, err error)
}

// CheckOverlaps finds the pools that could give out an address of this one's, since they cannot share its leases.
// Those of one namespace always can.
func (r *Reader) CheckOverlaps(ctx context.Context, pool *Pool, all []*Pool) (report problem.Report) {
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
	*Pool
	nic spec.NIC
}

func (r *Reader) checkPair(ctx context.Context, ours, theirs user, report *problem.Report) {
	clashes, err := r.clashes(ctx, ours, theirs)
	// In a fixed order, so that both pools tell of it in the same words.
	if theirs.Name < ours.Name {
		ours, theirs = theirs, ours
	}
	describe := func(u user) string {
		return fmt.Sprintf("pool %s (%s on %s, from namespace %s)",
			u.Name, spec.Ranges(u.nic.Ranges), u.nic.Network, u.Namespace)
	}
	if err != nil {
		report.Warn(problem.RangeOverlap, "%s and %s overlap, and may be on one VLAN: %s",
			describe(ours), describe(theirs), problem.From(err).Seen)
	} else if clashes {
		report.Fail(problem.RangeOverlap, "%s and %s overlap on one VLAN, and cannot share their address leases",
			describe(ours), describe(theirs))
	}
}

// clashes connects the other pool only where the answer turns on it.
func (r *Reader) clashes(ctx context.Context, ours, theirs user) (bool, error) {
	client, id, err := ours.Connect()
	if err != nil {
		return false, err
	}
	isOneNetwork := ours.nic.Network == theirs.nic.Network
	ourVLAN, err := r.vlanOf(ctx, client, ours.nic.Network)
	if err != nil || !isOneNetwork && ourVLAN.only.Name != "" {
		return false, err
	}
	theirClient, theirID, err := theirs.Connect()
	if err != nil {
		return false, err
	}
	if isOneHarvester := id == theirID && id != "" || client.Server == theirClient.Server; !isOneHarvester {
		return false, nil
	}

	if isOneNetwork {
		weMay, err := r.mayLeaseIn(ctx, client, ours.nic.Network.Namespace)
		theyMay, theirErr := r.mayLeaseIn(ctx, theirClient, ours.nic.Network.Namespace)
		return !weMay || !theyMay, cmp.Or(err, theirErr)
	}
	theirVLAN, err := r.vlanOf(ctx, theirClient, theirs.nic.Network)
	if err == nil && (ourVLAN == unknownVLAN || theirVLAN == unknownVLAN) {
		err = problem.New(problem.Forbidden, "one of the networks cannot be read")
	}
	return ourVLAN == theirVLAN, err
}

func (r *Reader) mayLeaseIn(ctx context.Context, client *kube.Client, namespace string) (bool, error) {
	return r.mayLease.Own(client, namespace, func() (bool, error) {
		return client.Allowed(ctx, authorizationv1.ResourceAttributes{
			Namespace: namespace, Verb: "create", Resource: "configmaps",
		})
	})
}
