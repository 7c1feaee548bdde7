// Package listing tells which machines there are, and what belongs to each. Its JSON keys are public.
package listing

import (
	"cmp"
	"context"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/cluster"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/inventory"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/ipam"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/status"
)

// Listing is all that was found. OK is false if a namespace could not be read.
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
	failures := make([]error, len(namespaces))
	fleet.EachNamespace(ctx, namespaces, func(ctx context.Context, i int) {
		n := namespaces[i]
		rows := parts[namespaces[i].Where]
		failures[i] = n.Read(func(client *cluster.Client) error {
			held, book, err := read(ctx, client, n.Namespace, len(rows.ranges) > 0)
			if err == nil {
				rows.fill(held, book)
			}
			return err
		})
	})
	var report problem.Report
	for _, err := range failures {
		report.Add(err)
	}
	listing.OK = report.Err() == nil
	listing.Problems = append(listing.Problems, report.Errors...)
	return listing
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

func read(
	ctx context.Context, client *cluster.Client, namespace string, withPVCs bool,
) (held *inventory.Namespace, _ ipam.Book, _ error) {
	var (
		reading errgroup.Group
		leases  []*corev1.ConfigMap
		now     = client.ServerTime()
	)
	reading.Go(func() (err error) {
		held, err = inventory.Read(ctx, client, namespace)
		return err
	})
	if withPVCs {
		reading.Go(func() (err error) {
			leases, err = ipam.ReadLeases(ctx, client, namespace)
			return err
		})
	}
	if err := reading.Wait(); err != nil {
		return nil, ipam.Book{}, err
	}
	var reported []netip.Addr
	for _, vmi := range held.VMIs {
		for _, addr := range status.Reported(vmi) {
			reported = append(reported, addr)
		}
	}
	return held, ipam.NewBook(leases, ipam.UsageOf(maps.Values(held.VMs)), reported, now), nil
}

func (p *part) fill(held *inventory.Namespace, book ipam.Book) {
	for _, row := range p.machines {
		row.fill(held)
	}
	for _, row := range p.ranges {
		used, free := book.Use(row.nic, row.ends)
		row.Used = &used
		row.Free = &free
	}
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
func OfNamespace(ctx context.Context, client *cluster.Client, namespace string) (Listing, error) {
	listing := newListing()
	held, book, err := read(ctx, client, namespace, true)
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
	for _, lease := range book.Leases() {
		if !lease.Abandoned {
			leased[lease.Network]++
		}
	}
	for _, network := range slices.Sorted(maps.Keys(leased)) {
		listing.Ranges = append(listing.Ranges, &Range{
			Namespace: namespace,
			Network:   network,
			Used:      ptr.To(leased[network]),
		})
	}
	listing.OK = true
	return listing, nil
}
