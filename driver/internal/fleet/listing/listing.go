// Package listing tells which machines there are, and what belongs to each. Its JSON keys are public.
package listing

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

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

	where  fleet.Where
	policy spec.AddressPolicy
	// static has the machine's static addresses, each as "ADDRESS on NETWORK".
	static []string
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

	where fleet.Where
	nic   spec.NIC
	ends  spec.Range
}

// Of lists the machines of the fleet's chosen clusters. An unreadable namespace affects only its own rows.
// If f is nil, it lists the VMs in the namespaces whose labels show that a node driver made them.
func Of(ctx context.Context, f *fleet.Fleet, namespaces []*fleet.Namespace) *Listing {
	l := &Listing{Machines: []*Machine{}, Ranges: []*Range{}}
	var report problem.Report
	if f != nil {
		report = l.readFleet(ctx, f)
	} else {
		report.Add(l.readNamespace(ctx, namespaces[0]))
	}
	report.Add(sharedAddresses(l.Machines))
	l.OK, l.Problems = report.Err() == nil, append(problem.List{}, report.Errors...)
	return l
}

func (l *Listing) readFleet(ctx context.Context, f *fleet.Fleet) problem.Report {
	claimantsIn := map[fleet.Where][]*ipam.Claimant{}
	for _, pool := range fleet.Pools(f.Chosen) {
		s := pool.Spec()
		l.addRanges(pool, s)
		claimantsIn[pool.Where()] = append(claimantsIn[pool.Where()], f.Claimant(ctx, pool, s.NICs))
		for _, m := range pool.Machines {
			l.Machines = append(l.Machines, &Machine{
				Workspace: pool.Cluster.Namespace, Cluster: pool.Cluster.Name, Pool: pool.Name, Name: m.VMName,
				Harvester: m.Credential.Server(), Namespace: m.Namespace,
				State: unread, Rancher: stage(m), Volumes: []Volume{},
				where: m.Where(), policy: s.Address,
			})
		}
	}
	var addresses ipam.Reader
	allClaimants, namespaces := f.Claimants(ctx), fleet.Namespaces(fleet.Places(f.Chosen))
	checks := make([]problem.Check, len(namespaces))
	fleet.EachNamespace(ctx, namespaces, func(ctx context.Context, i int) {
		n := namespaces[i]
		checks[i].Add(n.Read(func(client *kube.Client) error { return l.fill(ctx, client, n.Where, &addresses) }))
		for _, pool := range claimantsIn[n.Where] {
			checks[i].Merge(addresses.CheckOverlaps(ctx, pool, allClaimants))
		}
	})
	return problem.Combine(checks)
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

func (l *Listing) readNamespace(ctx context.Context, n *fleet.Namespace) error {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	defer cancel()
	client := n.Credentials[0].Client
	now := client.ServerTime()
	leases, err := client.ConfigMaps(n.Namespace).List(ctx, ipam.Leases, nil)
	if err != nil {
		return err
	}
	held, err := inventory.Of(client, n.Namespace).Read(ctx)
	if err != nil {
		return err
	}
	for _, vm := range held.VMs {
		if origin := manifest.OriginOf(vm); manifest.FromNodeDriver(vm) {
			m := &Machine{
				Cluster:   origin.Cluster,
				Pool:      origin.Pool,
				Name:      vm.Name,
				Harvester: client.Server,
				Namespace: n.Namespace,
				Volumes:   []Volume{},
			}
			m.fill(held)
			l.Machines = append(l.Machines, m)
		}
	}
	slices.SortFunc(l.Machines, func(a, b *Machine) int {
		return cmp.Or(cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Pool, b.Pool), cmp.Compare(a.Name, b.Name))
	})
	leased := map[string]int{}
	live, _ := ipam.Classify(leases, n.Namespace, slices.Collect(maps.Values(held.VMs)), now)
	for _, lease := range live {
		leased[lease.Network]++
	}
	for _, network := range slices.Sorted(maps.Keys(leased)) {
		l.Ranges = append(l.Ranges, &Range{Namespace: n.Namespace, Network: network, Used: ptr.To(leased[network])})
	}
	return nil
}
