// Package listing tells which machines there are, and what belongs to each. Its JSON keys are public.
package listing

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"k8s.io/utils/ptr"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/inventory"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ipam"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Listing is all that was found. OK is false if there is a problem.
type Listing struct {
	OK       bool         `json:"ok"`
	Machines []*Machine   `json:"machines"`
	Ranges   []*Range     `json:"ranges"`
	Problems problem.List `json:"problems"`
}

// The states of a machine whose VM has none to give.
const (
	noVM   = "NoVM"
	unread = "Unknown"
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
	// Driver is the one that made the VM: this or stock.
	Driver  string `json:"driver"`
	Version string `json:"version,omitempty"`

	policy spec.AddressPolicy
	// static has the addresses that it was given, each as "ADDRESS on NETWORK".
	static []string
}

// Volume is a PVC that is attached to a machine. Bytes is 0 for one that does not exist.
type Volume struct {
	Name  string `json:"name"`
	Bytes int64  `json:"bytes"`
}

// Range is the use of a pool's static addresses. Without Rancher, it is that of a network, and its ends are not known.
type Range struct {
	Namespace string   `json:"namespace"`
	Network   string   `json:"network"`
	Range     string   `json:"range,omitempty"`
	Pools     []string `json:"pools,omitempty"`
	// Used and Free are nil when they are not known.
	Used *int `json:"used"`
	Free *int `json:"free"`

	nic  spec.NIC
	ends spec.Range
}

// part is the rows that one namespace decides.
type part struct {
	machines []*Machine
	ranges   []*Range
	pools    []*ipam.Pool
}

func newListing() Listing {
	return Listing{Machines: []*Machine{}, Ranges: []*Range{}, Problems: problem.List{}}
}

// OfFleet lists the chosen clusters. A namespace that cannot be read spoils only its own rows.
func OfFleet(ctx context.Context, f *fleet.Fleet) Listing {
	listing := newListing()
	namespaces := fleet.Namespaces(fleet.Places(f.Chosen))
	parts := map[fleet.Where]*part{}
	for _, n := range namespaces {
		parts[n.Where] = &part{}
	}
	for _, c := range f.Chosen {
		for _, pool := range c.Pools {
			parsed := spec.ParseLeniently(f.Options(c, pool.Fields))
			listing.Ranges = append(listing.Ranges, parts[pool.Where()].addRanges(c.String()+"/"+pool.Name, parsed)...)
			if parsed.HasRanges() {
				parts[pool.Where()].pools = append(parts[pool.Where()].pools, f.AddressPool(ctx, c, pool, parsed))
			}
			for _, m := range pool.Machines {
				row := &Machine{
					Workspace: c.Namespace, Cluster: c.Name, Pool: pool.Name, Name: m.VMName,
					Harvester: m.Credential.Server(), Namespace: m.Namespace,
					State: unread, Rancher: stage(m), Volumes: []Volume{}, policy: parsed.Address,
				}
				listing.Machines = append(listing.Machines, row)
				parts[m.Where()].machines = append(parts[m.Where()].machines, row)
			}
		}
	}
	var addresses ipam.Reader
	allPools := f.AddressPools(ctx)
	reports := make([]problem.Report, len(namespaces))
	fleet.EachNamespace(ctx, namespaces, func(ctx context.Context, i int) {
		n := namespaces[i]
		rows := parts[n.Where]
		reports[i].Add(n.Read(func(client *kube.Client) error { return rows.fill(ctx, client, n.Namespace, &addresses) }))
		for _, pool := range rows.pools {
			reports[i].Merge(addresses.CheckOverlaps(ctx, pool, allPools))
		}
	})
	var report problem.Report
	onHarvester := map[string][]*Machine{}
	for i, n := range namespaces {
		report.Merge(reports[i])
		onHarvester[n.Harvester] = append(onHarvester[n.Harvester], parts[n.Where].machines...)
	}
	for _, harvester := range slices.Sorted(maps.Keys(onHarvester)) {
		report.Add(sharedAddresses(onHarvester[harvester]))
	}
	return listing.with(report.Err())
}

func (l Listing) with(err error) Listing {
	if l.OK = err == nil; !l.OK {
		l.Problems = problem.All(err)
	}
	return l
}

// sharedAddresses finds the machines of one Harvester that were given the same static address.
func sharedAddresses(machines []*Machine) error {
	var report problem.Report
	holders := map[string]*Machine{}
	for _, m := range machines {
		for _, address := range m.static {
			if first := holders[address]; first != nil {
				report.Fail(problem.RangeOverlap, "machines %s/%s and %s/%s both have %s",
					first.Namespace, first.Name, m.Namespace, m.Name, address).
					Advise("Replace one of the two machines.")
			}
			holders[address] = m
		}
	}
	return report.Err()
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

// addRanges returns the rows that are new. Pools that share a range share its row.
func (p *part) addRanges(pool string, s *spec.Spec) (added []*Range) {
	for _, nic := range s.NICs {
		for _, ends := range nic.Ranges {
			i := slices.IndexFunc(p.ranges, func(r *Range) bool {
				return r.nic.Network == nic.Network && r.ends == ends
			})
			if i < 0 {
				row := &Range{
					Namespace: s.Namespace,
					Network:   nic.Network.String(),
					Range:     ends.String(),
					nic:       nic,
					ends:      ends,
				}
				i = len(p.ranges)
				p.ranges = append(p.ranges, row)
				added = append(added, row)
			}
			p.ranges[i].Pools = append(p.ranges[i].Pools, pool)
		}
	}
	return added
}

func (p *part) fill(ctx context.Context, client *kube.Client, namespace string, addresses *ipam.Reader) error {
	var reading errgroup.Group
	reading.Go(func() error {
		held, err := inventory.Of(client, namespace).Read(ctx)
		if err != nil {
			return err
		}
		for _, row := range p.machines {
			row.fill(held)
		}
		return nil
	})
	for _, row := range p.ranges {
		reading.Go(func() error {
			book, err := addresses.Read(ctx, client, namespace, []spec.NIC{row.nic})
			if err == nil {
				used, free := book.Use(row.nic, row.ends)
				row.Used, row.Free = &used, &free
			}
			return err
		})
	}
	return reading.Wait()
}

func (row *Machine) fill(held *inventory.Namespace) {
	now := held.Snapshot(row.Name)
	if now.VM == nil {
		row.State = noVM
		return
	}
	row.State = cmp.Or(string(now.VM.Status.PrintableStatus), unread)
	if addresses := now.Addresses(row.policy); addresses.Primary(row.policy.Family).IsValid() {
		row.Address = addresses.Primary(row.policy.Family).String()
	} else if addresses.IPv6.IsValid() {
		row.Address = addresses.IPv6.String()
	}
	if now.VMI != nil {
		row.Host = now.VMI.Status.NodeName
	}
	for nic, prefixes := range manifest.Allocated(now.VM) {
		for _, prefix := range prefixes {
			row.static = append(row.static, prefix.Addr().String()+" on "+manifest.NetworkOf(now.VM, nic))
		}
	}
	for _, name := range manifest.AttachedPVCs(now.VM) {
		volume := Volume{Name: name}
		if pvc := held.PVCs[name]; pvc != nil {
			volume.Bytes = pvc.Spec.Resources.Requests.Storage().Value()
		}
		row.Volumes = append(row.Volumes, volume)
	}
	// A VM that was restored as a new one has lost its labels and our ID.
	switch origin := manifest.OriginOf(now.VM); {
	case origin.Ours:
		row.Driver = "this"
		row.Version = origin.Version
	case manifest.FromNodeDriver(now.VM) && !manifest.Restored(now.VM):
		row.Driver = "stock"
	}
}

// OfNamespace lists the VMs that a node driver made there, by their labels.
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
	for _, vm := range held.VMs {
		if origin := manifest.OriginOf(vm); manifest.FromNodeDriver(vm) {
			row := &Machine{
				Cluster:   origin.Cluster,
				Pool:      origin.Pool,
				Name:      vm.Name,
				Harvester: client.Server,
				Namespace: namespace,
				Volumes:   []Volume{},
			}
			row.fill(held)
			listing.Machines = append(listing.Machines, row)
		}
	}
	slices.SortFunc(listing.Machines, func(a, b *Machine) int {
		return cmp.Or(strings.Compare(a.Cluster, b.Cluster), strings.Compare(a.Pool, b.Pool),
			strings.Compare(a.Name, b.Name))
	})
	leased := map[string]int{}
	live, _ := ipam.Sort(leases, namespace, slices.Collect(maps.Values(held.VMs)), now)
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
	return listing.with(sharedAddresses(listing.Machines)), nil
}
