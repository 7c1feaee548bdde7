package doctor

import (
	"context"
	"reflect"
	"slices"
	"time"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/input"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ipam"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// poolTimeout bounds the work on one pool of a file.
const poolTimeout = 3 * time.Minute

// written is a pool of a file, with the checks that need no cluster.
type written struct {
	*Pool
	draft Draft
	input input.Input
}

// load returns the checks of the files' clusters too.
func (d *Doctor) load(files Files, machine string) (pools []written, checks []problem.Check) {
	specs := map[*rancher.Cluster]map[string]*spec.Spec{}
	for _, c := range files.Clusters {
		specs[c] = map[string]*spec.Spec{}
	}
	for _, draft := range files.Drafts {
		pool := written{Pool: &Pool{Name: draft.Name}, draft: draft}
		pool.Differences = []string{}
		pool.input, pool.Checks = draft.Load(machine, d.Count)
		if c := draft.Cluster; c != nil {
			pool.Workspace, pool.Cluster, pool.Name = c.Namespace, c.Name, draft.Pool.Name
			specs[c][pool.Name] = pool.input.Spec
		}
		pools = append(pools, pool)
	}
	for _, c := range files.Clusters {
		checks = append(checks, CheckProvider(c, specs[c], files.Secret))
	}
	return pools, checks
}

func (w written) hasRanges() bool { return w.input.Spec != nil && w.input.Spec.HasRanges() }

// ExamineOffline asks no cluster, and lists no check that would need one.
func (d *Doctor) ExamineOffline(files Files, machine string) (pools []*Pool, _ []problem.Check) {
	loaded, checks := d.load(files, machine)
	var ranged []Ranged
	for _, pool := range loaded {
		if pool.hasRanges() {
			ranged = append(ranged, Ranged{pool.draft.String(), pool.input.Spec})
		}
	}
	for _, pool := range loaded {
		if pool.hasRanges() && len(loaded) > 1 {
			pool.Checks = append(pool.Checks, Clashes(Ranged{pool.draft.String(), pool.input.Spec}, ranged))
		}
		pools = append(pools, pool.Pool)
	}
	return pools, checks
}

// ExamineFiles asks Harvester too. file and kubeContext are kubectl's flags.
func (d *Doctor) ExamineFiles(
	ctx context.Context, files Files, machine, file, kubeContext string,
) (pools []*Pool, _ []problem.Check) {
	loaded, checks := d.load(files, machine)
	var (
		addressPools []*ipam.Pool
		checked      []*Pool
		connections  connections
	)
	for _, pool := range loaded {
		pools = append(pools, pool.Pool)
		s := pool.input.Spec
		if s == nil {
			continue
		}
		ctx, cancel := context.WithTimeout(ctx, poolTimeout)
		s.Access = s.Access.From(file, kubeContext)
		client, connection := connections.to(ctx, s.Access)
		pool.Result = d.examine(ctx, client, pool.input, slices.Concat(pool.Checks, connection))
		cancel()
		if client != nil && s.HasRanges() && len(loaded) > 1 {
			checked = append(checked, pool.Pool)
			addressPools = append(addressPools, &ipam.Pool{
				Name: pool.draft.String(), Namespace: s.Namespace, NICs: s.NICs,
				Connect: func() (*kube.Client, string, error) { return client, "", nil },
			})
		}
	}
	ctx, cancel := context.WithTimeout(ctx, poolTimeout)
	defer cancel()
	for i, pool := range checked {
		pool.Checks = append(pool.Checks, d.checkOverlaps(ctx, addressPools[i], addressPools))
	}
	return pools, checks
}

// connections are those that were tried, so that a silent Harvester costs its wait only once.
type connections []connection

type connection struct {
	access spec.Access
	client *kube.Client
	checks []problem.Check
}

func (tried *connections) to(ctx context.Context, access spec.Access) (*kube.Client, []problem.Check) {
	i := slices.IndexFunc(*tried, func(c connection) bool { return reflect.DeepEqual(c.access, access) })
	if i < 0 {
		client, checks := Connect(ctx, access)
		i, *tried = len(*tried), append(*tried, connection{access, client, checks})
	}
	return (*tried)[i].client, (*tried)[i].checks
}
