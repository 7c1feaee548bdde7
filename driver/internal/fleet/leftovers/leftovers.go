// Package leftovers finds the objects that removed machines have left in Harvester. Its JSON keys are public.
package leftovers

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/inventory"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ipam"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ownership"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/debuglog"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Item is one leftover, as the user sees it.
type Item struct {
	Harvester  string         `json:"harvester"`
	Namespace  string         `json:"namespace"`
	Kind       ownership.Kind `json:"kind"`
	Name       string         `json:"name"`
	Bytes      int64          `json:"bytes"`
	Created    time.Time      `json:"created"`
	AgeSeconds int64          `json:"ageSeconds"`
	Proven     bool           `json:"proven"`
	Evidence   string         `json:"evidence"`
	Deleted    bool           `json:"deleted,omitempty"`
}

// ID is how the user names an item.
func (item *Item) ID() string { return item.Namespace + "/" + string(item.Kind) + "/" + item.Name }

// Report is what the user sees of a survey. OK is false if there is a problem.
type Report struct {
	OK    bool    `json:"ok"`
	Items []*Item `json:"leftovers"`
	// Kept are the unused volumes that are marked as kept. No command deletes them.
	Kept []*Item `json:"kept"`
	// Skipped says what could not be looked for, and why.
	Skipped  []string     `json:"skipped"`
	Problems problem.List `json:"problems"`
}

// NewReport returns an empty report.
func NewReport() Report {
	return Report{OK: true, Items: []*Item{}, Kept: []*Item{}, Skipped: []string{}, Problems: problem.List{}}
}

// Fail adds a problem.
func (r *Report) Fail(err error) {
	report := problem.Report{Errors: r.Problems}
	report.Add(err)
	r.Problems = report.Errors
	r.OK = len(r.Problems) == 0
}

// Survey is the result of one search for leftovers.
type Survey struct {
	Report
	scope      Scope
	rancher    ownership.Rancher
	namespaces []*scannedNamespace
	sources    map[*Item]locatedLeftover
}

// scannedNamespace is what a survey has read from one namespace.
type scannedNamespace struct {
	*fleet.Namespace
	client          *kube.Client
	held            ownership.Holdings
	leftovers, kept []ownership.Leftover
	// isOutsidePools means that no pool uses the namespace, so the credential need not have rights there.
	isOutsidePools bool
	skipped        []string
	err            error
	// unread is set if any read has failed, including a guest cluster's. Nothing in the namespace is then deleted.
	unread bool
}

// locatedLeftover is a leftover with the namespace in whose scan it was found.
type locatedLeftover struct {
	ownership.Leftover
	namespace *scannedNamespace
}

// IsComplete reports whether no read has failed.
func (s *Survey) IsComplete() bool {
	return !slices.ContainsFunc(s.namespaces, func(p *scannedNamespace) bool { return p.unread })
}

// Scope says where to look.
type Scope struct {
	// Read returns no fleet when there is no Rancher to ask.
	Read func(context.Context) (*fleet.Fleet, []*fleet.Namespace, error)
	// Everywhere adds each namespace in which Rancher's cloud credentials can see traces of machines.
	Everywhere bool
}

// Find surveys the scope. It fails only if scope.Read does: an unreadable namespace affects only its own items.
func Find(ctx context.Context, scope Scope) (*Survey, error) {
	f, namespaces, err := scope.Read(ctx)
	if err != nil {
		return nil, err
	}
	s := &Survey{scope: scope, Report: NewReport(), sources: map[*Item]locatedLeftover{}}
	ofPools := len(namespaces)
	if f == nil {
		s.Skipped = append(s.Skipped, "VMs that Rancher has forgotten: finding them needs --rancher-kubeconfig")
	} else if s.rancher = knownTo(f); scope.Everywhere {
		more, skipped := searchBeyond(ctx, f, namespaces)
		namespaces, s.Skipped = append(namespaces, more...), append(s.Skipped, skipped...)
	}
	networks := networkNamespaces(f)
	s.namespaces = make([]*scannedNamespace, len(namespaces))
	fleet.EachNamespace(ctx, namespaces, func(ctx context.Context, i int) {
		p := &scannedNamespace{Namespace: namespaces[i], isOutsidePools: i >= ofPools}
		p.err = p.Read(func(client *kube.Client) (err error) {
			source := inventory.Of(client, p.Where.Namespace)
			source.NetworkNamespaces = networks[p.Where.Namespace]
			p.client = client
			p.held, err = source.ReadHoldings(ctx)
			return err
		})
		p.unread = p.err != nil
		p.leftovers, p.kept = ownership.Leftovers(p.held, s.rancher), ownership.Kept(p.held, s.rancher)
		s.namespaces[i] = p
	})
	// Ask Rancher and the guests after Harvester, so that they already know of anything that was being created there.
	dropGuestsVolumes(ctx, f, s.namespaces)
	s.dropNewMachines(ctx, f)
	for _, p := range s.namespaces {
		s.add(p)
	}
	for _, items := range [][]*Item{s.Items, s.Kept} {
		slices.SortFunc(items, func(a, b *Item) int {
			return cmp.Or(strings.Compare(a.Harvester, b.Harvester), strings.Compare(a.ID(), b.ID()))
		})
	}
	return s, nil
}

func (s *Survey) add(p *scannedNamespace) {
	if p.isOutsidePools && (kube.Forbidden(p.err) || problem.Is(p.err, problem.InvalidOption)) {
		p.skipped = append(p.skipped, "which no pool uses, some objects could not be read: "+problem.From(p.err).Seen)
	} else {
		s.Fail(p.err)
	}
	for _, reason := range p.skipped {
		s.Skipped = append(s.Skipped, "in "+p.Where.Namespace+", "+reason)
	}
	for _, leftover := range p.leftovers {
		// A shared lease is seen from its own namespace, and from that of its VM.
		if leftover.Kind == ownership.AddressLeaseKind && s.has(leftover) {
			continue
		}
		item := p.itemOf(leftover)
		debuglog.Decision("a leftover", item.Evidence, debuglog.Fields{"name": item.ID(), "proven": item.Proven})
		s.Items = append(s.Items, item)
		s.sources[item] = locatedLeftover{leftover, p}
	}
	for _, kept := range p.kept {
		s.Kept = append(s.Kept, p.itemOf(kept))
	}
}

func (s *Survey) has(leftover ownership.Leftover) bool {
	return slices.ContainsFunc(s.Items, func(item *Item) bool {
		return s.sources[item].Object.GetUID() == leftover.Object.GetUID()
	})
}

func (p *scannedNamespace) itemOf(leftover ownership.Leftover) *Item {
	created := leftover.Object.GetCreationTimestamp().UTC()
	return &Item{
		Harvester: p.client.Server, Namespace: leftover.Object.GetNamespace(), Kind: leftover.Kind,
		Name: leftover.Object.GetName(), Bytes: leftover.Bytes, Proven: leftover.Proven, Evidence: leftover.Evidence,
		Created: created, AgeSeconds: max(0, int64(p.held.Now.Sub(created).Seconds())),
	}
}

// networkNamespaces maps each VM namespace to the other namespaces in which its pools take shared leases. f may be nil.
func networkNamespaces(f *fleet.Fleet) map[string][]string {
	shared := map[string][]string{}
	for _, pool := range fleet.Pools(cmp.Or(f, &fleet.Fleet{}).All) {
		more := ipam.SharedNamespaces(pool.Namespace, pool.Spec().NICs)
		more = append(more, shared[pool.Namespace]...)
		shared[pool.Namespace] = slices.Compact(slices.Sorted(slices.Values(more)))
	}
	return shared
}

func knownTo(f *fleet.Fleet) ownership.Rancher {
	known := ownership.Rancher{Machines: f.VMNames, Pools: map[string]ownership.PoolDisks{}}
	for _, pool := range fleet.Pools(f.All) {
		name := spec.PoolInNames(rancher.VMName(pool.Cluster.Name + "-" + pool.Name))
		earlier, isTaken := known.Pools[name]
		entry := ownership.PoolDisks{Cluster: pool.Cluster.Name, Disks: earlier.Disks}
		// Pool b-c of cluster a, and pool c of cluster a-b, have the same prefix.
		if isTaken && earlier.Cluster != pool.Cluster.Name {
			entry.Cluster = ""
		}
		for _, disk := range spec.ParseLeniently(pool.Fields.Values()).Disks {
			entry.Disks = append(entry.Disks, disk.Name)
		}
		known.Pools[name] = entry
	}
	if !f.IsNarrowed {
		return known
	}
	known.NamedClusters, known.OtherClusters = map[string]bool{}, map[string]bool{}
	for _, c := range f.All {
		if f.IsChosen(c) {
			known.NamedClusters[c.Name] = true
		} else {
			known.OtherClusters[c.Name] = true
		}
	}
	return known
}

// dropNewMachines asks Rancher again, since it may have made a machine while Harvester was being read.
func (s *Survey) dropNewMachines(ctx context.Context, f *fleet.Fleet) {
	isVM := func(leftover ownership.Leftover) bool { return leftover.Kind == ownership.VMKind }
	readNames := sync.OnceValues(func() (map[string]bool, error) {
		machines, err := f.Server.HarvesterMachines(ctx)
		return fleet.VMNames(machines), err
	})
	for _, p := range s.namespaces {
		if f == nil || !slices.ContainsFunc(p.leftovers, isVM) {
			continue
		}
		names, err := readNames()
		s.Fail(err)
		p.unread = p.unread || err != nil
		p.leftovers = slices.DeleteFunc(p.leftovers, func(leftover ownership.Leftover) bool {
			return isVM(leftover) && (err != nil || names[leftover.Object.GetName()])
		})
	}
}
