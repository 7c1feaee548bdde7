package leftovers

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ownership"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// guestTimeout limits the wait for a guest cluster that does not answer.
const guestTimeout = 30 * time.Second

// guestVolumes are one guest cluster's volumes.
// Harvester does not record which cluster owns a CSI volume, so each cluster must be asked.
type guestVolumes struct {
	volumes map[string]bool
	err     error
}

func isCSI(leftover ownership.Leftover) bool { return leftover.Kind == ownership.CSIVolumeKind }

// dropGuestsVolumes removes from the leftovers each CSI volume that a guest cluster may still use. f may be nil.
func dropGuestsVolumes(ctx context.Context, f *fleet.Fleet, namespaces []*scannedNamespace) {
	owners := map[*scannedNamespace][]spec.Ref{}
	handMade := sync.OnceValues(func() ([]spec.Ref, error) { return f.Server.ClustersOfHandMadeNodes(ctx) })
	for _, p := range namespaces {
		switch unknownNode := nodeOfUnknownCluster(f, p); {
		case !slices.ContainsFunc(p.leftovers, isCSI):
		case f == nil:
			p.skipCSI("only Rancher knows which guest clusters could own them; pass --rancher-kubeconfig")
		case unknownNode != "":
			p.skipCSI("VM " + unknownNode + " may be a node of a cluster that this Rancher does not know")
		default:
			likely, err := likelyOwners(f, p, handMade)
			if err != nil {
				p.unread = true
				p.skipCSI(problem.From(err).Seen)
			} else {
				owners[p] = likely
			}
		}
	}
	if len(owners) == 0 {
		return
	}

	// A cluster whose pools have moved to another namespace keeps its volumes, so all are asked.
	asked := slices.Concat(slices.Collect(maps.Values(owners))...)
	for _, c := range f.All {
		asked = append(asked, c.Ref())
	}
	slices.SortFunc(asked, spec.Ref.Compare)
	guests := readGuests(ctx, f, slices.Compact(asked))
	for p, likely := range owners {
		p.dropOwnedCSI(likely, guests)
	}
}

func (p *scannedNamespace) skipCSI(reason string) {
	before := len(p.leftovers)
	p.leftovers = slices.DeleteFunc(p.leftovers, isCSI)
	p.skipped = append(p.skipped, fmt.Sprintf("detached CSI volumes (%d): %s", before-len(p.leftovers), reason))
}

func (p *scannedNamespace) dropOwnedCSI(likely []spec.Ref, guests map[spec.Ref]guestVolumes) {
	for _, owner := range likely {
		if err := guests[owner].err; err != nil {
			p.unread = true
			p.skipCSI("cluster " + owner.Name + " could own them, and cannot be read: " + problem.From(err).Seen)
			return
		}
	}
	var unread []string
	for ref, guest := range guests {
		p.leftovers = slices.DeleteFunc(p.leftovers, func(leftover ownership.Leftover) bool {
			return isCSI(leftover) && guest.volumes[leftover.Object.GetName()]
		})
		if guest.err != nil {
			unread = append(unread, ref.Name)
		}
	}
	evidence := ", and no guest cluster that was read has a PV or PVC for it"
	if slices.Sort(unread); len(unread) > 0 {
		evidence += "; these clusters could not be read, but have no pool in its namespace now: " + strings.Join(unread, ", ")
	}
	for i := range p.leftovers {
		if isCSI(p.leftovers[i]) {
			p.leftovers[i].Evidence += evidence
		}
	}
}

// nodeOfUnknownCluster returns the name of a VM that looks like a cluster node but has no machine in Rancher, or "".
func nodeOfUnknownCluster(f *fleet.Fleet, p *scannedNamespace) string {
	for _, vm := range p.held.VMs {
		if f != nil && !f.VMNames[vm.Name] && looksLikeNode(vm) {
			return vm.Name
		}
	}
	return ""
}

func looksLikeNode(vm *kubevirtv1.VirtualMachine) bool {
	isMarked := manifest.FromNodeDriver(vm) || vm.Labels[manifest.ClusterLabel] != "" ||
		vm.Labels[manifest.ClusterAPILabel] != ""
	isTrial := vm.Labels[manifest.TrialLabel] != ""
	hasCSIVolume := slices.ContainsFunc(manifest.AttachedPVCs(vm), manifest.HasCSIName)
	return hasCSIVolume || (isMarked && !isTrial)
}

// likelyOwners returns the clusters that the user named, or that have a pool or a machine in the namespace.
// If the namespace has other VMs, it adds the custom and imported clusters, since those VMs may be their nodes.
func likelyOwners(
	f *fleet.Fleet, p *scannedNamespace, handMade func() ([]spec.Ref, error),
) (owners []spec.Ref, _ error) {
	for _, c := range f.All {
		isHere := slices.ContainsFunc(fleet.Places([]*fleet.Cluster{c}), func(place fleet.Place) bool {
			// A pool whose credential was not tried, or names no server, may be on this Harvester too.
			server := place.Credential.Server()
			mayBeThisHarvester := place.Where() == p.Where || server == "" || server == p.Server()
			return place.Namespace == p.Where.Namespace && mayBeThisHarvester
		})
		isNamed := f.IsNarrowed && f.IsChosen(c)
		if isHere || isNamed {
			owners = append(owners, c.Ref())
		}
	}
	if !slices.ContainsFunc(p.held.VMs, func(vm *kubevirtv1.VirtualMachine) bool { return !f.VMNames[vm.Name] }) {
		return owners, nil
	}
	custom, err := handMade()
	return append(owners, custom...), err
}

func readGuests(ctx context.Context, f *fleet.Fleet, refs []spec.Ref) map[spec.Ref]guestVolumes {
	read := make([]guestVolumes, len(refs))
	fleet.Each(ctx, refs, func(spec.Ref) string { return "" }, func(ctx context.Context, i int) {
		ctx, cancel := context.WithTimeout(ctx, guestTimeout)
		defer cancel()
		read[i].volumes = map[string]bool{}
		read[i].err = readGuest(ctx, f, refs[i], read[i].volumes)
	})
	guests := map[spec.Ref]guestVolumes{}
	for i, ref := range refs {
		guests[ref] = read[i]
	}
	return guests
}

// readGuest adds the Harvester names of a cluster's volumes to owned.
// It reads both PVCs and PVs, because a PVC exists before its PV, and a PV may outlast its PVC.
func readGuest(ctx context.Context, f *fleet.Fleet, c spec.Ref, owned map[string]bool) error {
	client, err := f.Guest(ctx, c)
	if err != nil {
		return err
	}
	_, err = client.PVCs("").List(ctx, kube.Selector{}, func(pvc *corev1.PersistentVolumeClaim) bool {
		owned["pvc-"+string(pvc.UID)] = true
		return false
	})
	if err != nil {
		return err
	}
	_, err = client.Volumes().List(ctx, kube.Selector{}, func(volume *corev1.PersistentVolume) bool {
		if source := volume.Spec.CSI; source != nil {
			owned[source.VolumeHandle] = true
		}
		return false
	})
	return err
}
