package leftovers

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/cluster"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// csiOwners knows which guest clusters could own a namespace's CSI volumes. Nothing in Harvester says which one does.
type csiOwners struct {
	fleet     *fleet.Fleet
	clusterOf map[string]spec.Ref // By VM name.
	// places are by the namespace's name.
	places map[string][]placeOfCluster

	handMadeOnce sync.Once
	handMade     []spec.Ref
	handMadeErr  error
}

type placeOfCluster struct {
	fleet.Place
	cluster spec.Ref
}

func newCSIOwners(f *fleet.Fleet) *csiOwners {
	o := &csiOwners{fleet: f, clusterOf: map[string]spec.Ref{}, places: map[string][]placeOfCluster{}}
	for _, c := range f.All {
		for _, pool := range c.Pools {
			o.places[pool.Namespace] = append(o.places[pool.Namespace], placeOfCluster{pool.Place, c.Ref()})
		}
		for _, machine := range c.Machines() {
			o.clusterOf[machine.VMName] = c.Ref()
		}
	}
	return o
}

// unowned returns the volumes that no guest cluster has, or why that cannot be told. o may be nil.
func (o *csiOwners) unowned(
	ctx context.Context, n *fleet.Namespace, j judge, detached []*corev1.PersistentVolumeClaim,
) (items []*Item, reason string) {
	if o == nil {
		return nil, "only Rancher knows which guest clusters could own them; pass --rancher-kubeconfig"
	}
	owners, reason := o.possible(ctx, n, j)
	if reason != "" {
		return nil, reason
	}
	owned := map[string]bool{}
	names := []string{}
	for _, owner := range owners {
		// Only now, after Harvester: a volume that is being made already has its PVC in the guest cluster.
		if err := o.readGuest(ctx, owner, owned); err != nil {
			return nil, "cluster " + owner.Name + " could own them, and cannot be read: " + problem.From(err).Seen
		}
		names = append(names, owner.Name)
	}
	evidence := "the CSI driver named it, no VM uses it, and no PV or PVC has it in " + strings.Join(names, ", ")
	if len(names) == 0 {
		evidence = "the CSI driver named it, no VM uses it, and no cluster of Rancher's could have a node in its " +
			"namespace"
	}
	for _, pvc := range detached {
		if !owned[pvc.Name] {
			items = append(items, newItem(CSIVolume, pvc, sizeOf(pvc), evidence, j.now))
		}
	}
	return items, ""
}

func (o *csiOwners) possible(ctx context.Context, n *fleet.Namespace, j judge) (_ []spec.Ref, reason string) {
	owners := map[spec.Ref]bool{}
	for _, place := range o.places[n.Namespace] {
		// One whose credential was not tried, or names no server, may be on this Harvester too.
		if place.Where() == n.Where || place.Credential.Server() == "" || place.Credential.Server() == n.Server() {
			owners[place.cluster] = true
		}
	}
	hasOtherVMs := false
	for _, name := range slices.Sorted(maps.Keys(j.vms)) {
		owner, isMachine := o.clusterOf[name]
		switch {
		case isMachine:
			owners[owner] = true
		case looksLikeNode(j.vms[name]):
			return nil, "VM " + name + " may be a node of a cluster that this Rancher does not know"
		default:
			hasOtherVMs = true
		}
	}
	if hasOtherVMs {
		o.handMadeOnce.Do(func() { o.handMade, o.handMadeErr = o.fleet.Server.ClustersOfHandMadeNodes(ctx) })
		if o.handMadeErr != nil {
			return nil, problem.From(o.handMadeErr).Seen
		}
		for _, owner := range o.handMade {
			owners[owner] = true
		}
	}
	return slices.SortedFunc(maps.Keys(owners), func(a, b spec.Ref) int {
		return strings.Compare(a.String(), b.String())
	}), ""
}

// readGuest adds the names that a cluster's volumes have in Harvester.
// A PVC comes before its PV, and a PV may outlast its PVC.
func (o *csiOwners) readGuest(ctx context.Context, c spec.Ref, owned map[string]bool) error {
	client, err := o.fleet.Guest(ctx, c)
	if err != nil {
		return err
	}
	_, err = client.PVCs("").List(ctx, cluster.Selector{}, func(pvc *corev1.PersistentVolumeClaim) bool {
		owned["pvc-"+string(pvc.UID)] = true
		return false
	})
	if err != nil {
		return err
	}
	_, err = client.Volumes().List(ctx, cluster.Selector{}, func(volume *corev1.PersistentVolume) bool {
		if source := volume.Spec.CSI; source != nil {
			owned[source.VolumeHandle] = true
		}
		return false
	})
	return err
}
