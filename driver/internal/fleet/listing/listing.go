// Package listing tells which machines there are, and what belongs to each. Its JSON keys are public.
package listing

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/inventory"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ipam"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// Listing is all that was found. OK is false if there is a problem.
type Listing struct {
	OK       bool         `json:"ok"`
	Machines []*Machine   `json:"machines"`
	Ranges   []*Range     `json:"ranges"`
	Problems problem.List `json:"problems"`
}

// The states of a machine whose VM is missing, could not be read, or reports a stale status.
const (
	noVM   = "NoVM"
	unread = "Unknown"
	cutOff = "NotReady"
)

// Machine is one row.
type Machine struct {
	Workspace string `json:"workspace,omitempty"`
	Cluster   string `json:"cluster"`
	Pool      string `json:"pool"`
	Name      string `json:"name"`
	Harvester string `json:"harvester"`
	Namespace string `json:"namespace"`
	// State is the VM's, as KubeVirt prints it. Rancher is Joined, Creating, Joining, Failed or Removing.
	State   string   `json:"state"`
	Rancher string   `json:"rancher,omitempty"`
	Address string   `json:"address"`
	Host    string   `json:"host"`
	Volumes []Volume `json:"volumes"`
	// Image is the source of the first disk that was made from an image, as NAMESPACE/NAME.
	Image string `json:"image"`
	// Driver says which driver made the VM: "this" or "stock".
	Driver  string `json:"driver"`
	Version string `json:"version,omitempty"`
}

// Volume is a PVC that is attached to a machine. Bytes is 0 if the PVC does not exist.
type Volume struct {
	Name  string `json:"name"`
	Bytes int64  `json:"bytes"`
	image string
}

// Range is the usage of a pool's static addresses. Without Rancher, it covers a whole network and has no bounds.
type Range struct {
	Namespace string   `json:"namespace"`
	Network   string   `json:"network"`
	Range     string   `json:"range,omitempty"`
	Pools     []string `json:"pools,omitempty"`
	// Used and Free are nil when they are not known.
	Used *int `json:"used"`
	Free *int `json:"free"`
}

func newListing() Listing {
	return Listing{Machines: []*Machine{}, Ranges: []*Range{}, Problems: problem.List{}}
}

// OfFleet lists the chosen clusters. An unreadable namespace affects only its own rows.
func OfFleet(ctx context.Context, f *fleet.Fleet) Listing {
	listing := newListing()
	namespaces := fleet.Namespaces(fleet.Places(f.Chosen))
	rowsIn := map[fleet.Where]*namespaceRows{}
	for _, n := range namespaces {
		rowsIn[n.Where] = &namespaceRows{}
	}
	for _, pool := range fleet.Pools(f.Chosen) {
		parsed := pool.Spec()
		listing.Ranges = append(listing.Ranges, rowsIn[pool.Where()].addRanges(pool.String(), parsed)...)
		if parsed.HasRanges() {
			rowsIn[pool.Where()].pools = append(rowsIn[pool.Where()].pools, f.Claimant(ctx, pool, parsed.NICs))
		}
		for _, m := range pool.Machines {
			row := &Machine{
				Workspace: pool.Cluster.Namespace, Cluster: pool.Cluster.Name, Pool: pool.Name, Name: m.VMName,
				Harvester: m.Credential.Server(), Namespace: m.Namespace,
				State: unread, Rancher: stage(m), Volumes: []Volume{},
			}
			listing.Machines = append(listing.Machines, row)
			rows := rowsIn[m.Where()]
			rows.machines = append(rows.machines, &machineRow{Machine: row, policy: parsed.Address})
		}
	}
	var addresses ipam.Reader
	allPools := f.Claimants(ctx)
	reports := make([]problem.Report, len(namespaces))
	fleet.EachNamespace(ctx, namespaces, func(ctx context.Context, i int) {
		n := namespaces[i]
		rows := rowsIn[n.Where]
		reports[i].Add(n.Read(func(client *kube.Client) error {
			return rows.fill(ctx, client, n.Namespace, &addresses)
		}))
		for _, pool := range rows.pools {
			reports[i].Merge(addresses.CheckOverlaps(ctx, pool, allPools))
		}
	})
	var report problem.Report
	onHarvester := map[string][]*machineRow{}
	for i, n := range namespaces {
		report.Merge(reports[i])
		onHarvester[n.Harvester] = append(onHarvester[n.Harvester], rowsIn[n.Where].machines...)
	}
	for _, harvester := range slices.Sorted(maps.Keys(onHarvester)) {
		report.Add(sharedAddresses(onHarvester[harvester]))
	}
	return listing.withError(report.Err())
}

func (l Listing) withError(err error) Listing {
	if l.OK = err == nil; !l.OK {
		l.Problems = problem.All(err)
	}
	return l
}

func stage(m *fleet.Machine) string {
	switch {
	case m.Failure != "":
		return "Failed"
	case m.DeletionTimestamp != nil:
		return "Removing"
	case m.Joined:
		return "Joined"
	case m.Created:
		return "Joining"
	default:
		return "Creating"
	}
}

// OfNamespace lists the namespace's VMs whose labels show that a node driver made them.
func OfNamespace(ctx context.Context, client *kube.Client, namespace string) (Listing, error) {
	listing := newListing()
	now := client.ServerTime()
	leases, err := client.ConfigMaps(namespace).List(ctx, ipam.Leases, nil)
	if err != nil {
		return listing, err
	}
	held, err := inventory.Of(client, namespace).Read(ctx)
	if err != nil {
		return listing, err
	}
	var rows []*machineRow
	for _, vm := range held.VMs {
		if origin := manifest.OriginOf(vm); manifest.FromNodeDriver(vm) {
			row := &machineRow{Machine: &Machine{
				Cluster:   origin.Cluster,
				Pool:      origin.Pool,
				Name:      vm.Name,
				Harvester: client.Server,
				Namespace: namespace,
				Volumes:   []Volume{},
			}}
			row.fill(held)
			rows = append(rows, row)
		}
	}
	slices.SortFunc(rows, func(a, b *machineRow) int {
		return cmp.Or(cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Pool, b.Pool), cmp.Compare(a.Name, b.Name))
	})
	for _, row := range rows {
		listing.Machines = append(listing.Machines, row.Machine)
	}
	leased := map[string]int{}
	live, _ := ipam.Classify(leases, namespace, slices.Collect(maps.Values(held.VMs)), now)
	for _, lease := range live {
		leased[lease.Network]++
	}
	for _, network := range slices.Sorted(maps.Keys(leased)) {
		listing.Ranges = append(listing.Ranges, &Range{
			Namespace: namespace,
			Network:   network,
			Used:      ptr.To(leased[network]),
		})
	}
	return listing.withError(sharedAddresses(rows)), nil
}
