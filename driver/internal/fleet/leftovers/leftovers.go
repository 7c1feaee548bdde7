// Package leftovers finds what machines that are gone have left in Harvester. Its JSON keys are public.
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
	// Kept are the unused volumes that are marked as kept. No command deletes those.
	Kept []*Item `json:"kept"`
	// Skipped says what could not be looked for, and why.
	Skipped  []string     `json:"skipped"`
	Problems problem.List `json:"problems"`
}

// NewReport has no item and no problem yet.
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

// Survey is one look.
type Survey struct {
	Report
	scope   Scope
	rancher ownership.Rancher
	places  []*place
	finds   map[*Item]find
}

// place is what was read of one namespace.
type place struct {
	*fleet.Namespace
	client          *kube.Client
	held            ownership.Holdings
	leftovers, kept []ownership.Leftover
	// wasSearchedFor says that no pool leads to it, so the credential need not have rights there.
	wasSearchedFor bool
	skipped        []string
	err            error
	// unread is set if any read has failed, also one of a guest cluster. Nothing is deleted there then.
	unread bool
}

type find struct {
	ownership.Leftover
	place *place
}

// IsComplete reports whether no read has failed.
func (s *Survey) IsComplete() bool {
	return !slices.ContainsFunc(s.places, func(p *place) bool { return p.unread })
}

// Scope says where to look.
type Scope struct {
	// Read returns no fleet when there is no Rancher to ask.
	Read func(context.Context) (*fleet.Fleet, []*fleet.Namespace, error)
	// Everywhere adds each namespace in which Rancher's cloud credentials can see traces of machines.
	Everywhere bool
}

// Find fails only if its scope does. A namespace that cannot be read spoils only its own rows.
func Find(ctx context.Context, scope Scope) (*Survey, error) {
	f, namespaces, err := scope.Read(ctx)
	if err != nil {
		return nil, err
	}
	s := &Survey{scope: scope, Report: NewReport(), finds: map[*Item]find{}}
	ofPools := len(namespaces)
	if f == nil {
		s.Skipped = append(s.Skipped, "VMs that Rancher has forgotten: finding them needs --rancher-kubeconfig")
	} else if s.rancher = knownTo(f); scope.Everywhere {
		more, skipped := searchBeyond(ctx, f, namespaces)
		namespaces, s.Skipped = append(namespaces, more...), append(s.Skipped, skipped...)
	}
	networks := networkNamespaces(f)
	s.places = make([]*place, len(namespaces))
	fleet.EachNamespace(ctx, namespaces, func(ctx context.Context, i int) {
		p := &place{Namespace: namespaces[i], wasSearchedFor: i >= ofPools}
		p.err = p.Read(func(client *kube.Client) (err error) {
			source := inventory.Of(client, p.Where.Namespace)
			source.NetworkNamespaces = networks[p.Where.Namespace]
			p.client = client
			p.held, err = source.ReadHoldings(ctx)
			return err
		})
		p.unread = p.err != nil
		p.leftovers, p.kept = ownership.Leftovers(p.held, s.rancher), ownership.Kept(p.held, s.rancher)
		s.places[i] = p
	})
	// Only now, after Harvester: what is being made there is known to Rancher or its guest cluster already.
	dropGuestsVolumes(ctx, f, s.places)
	s.dropNewMachines(ctx, f)
	for _, p := range s.places {
		s.add(p)
	}
	for _, items := range [][]*Item{s.Items, s.Kept} {
		slices.SortFunc(items, func(a, b *Item) int {
			return cmp.Or(strings.Compare(a.Harvester, b.Harvester), strings.Compare(a.ID(), b.ID()))
		})
	}
	return s, nil
}

func (s *Survey) add(p *place) {
	if p.wasSearchedFor && (kube.Forbidden(p.err) || problem.Is(p.err, problem.InvalidOption)) {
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
		s.finds[item] = find{leftover, p}
	}
	for _, kept := range p.kept {
		s.Kept = append(s.Kept, p.itemOf(kept))
	}
}

func (s *Survey) has(leftover ownership.Leftover) bool {
	return slices.ContainsFunc(s.Items, func(item *Item) bool {
		return s.finds[item].Object.GetUID() == leftover.Object.GetUID()
	})
}

func (p *place) itemOf(leftover ownership.Leftover) *Item {
	created := leftover.Object.GetCreationTimestamp().UTC()
	return &Item{
		Harvester: p.client.Server, Namespace: leftover.Object.GetNamespace(), Kind: leftover.Kind,
		Name: leftover.Object.GetName(), Bytes: leftover.Bytes, Proven: leftover.Proven, Evidence: leftover.Evidence,
		Created: created, AgeSeconds: max(0, int64(p.held.Now.Sub(created).Seconds())),
	}
}

// networkNamespaces has, for each namespace of VMs, the others in which its pools take shared leases. f may be nil.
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
		if isTaken && earlier.Cluster != pool.Cluster.Name { // As with pool b-c of a, and pool c of a-b.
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
	for _, p := range s.places {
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
