package webhook

import (
	"context"
	"log"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/lru"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/values"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// reviewer answers the API server. It reads what a decision needs in Rancher's cluster.
type reviewer struct {
	server    rancher.Server
	namespace string
	log       *log.Logger
	// pools caches the pool of each recently seen machine. A machine never changes its pool.
	pools *lru.Cache

	mutex      sync.Mutex // Guards what follows.
	readValues func() (*values.Values, error)
	readSince  time.Time
}

// poolRef is a machine's cluster and pool. The cluster is empty if it is not known.
type poolRef struct{ cluster, pool string }

func newReviewer(server rancher.Server, namespace string, logger *log.Logger) *reviewer {
	const mostMachines = 10_000
	return &reviewer{server: server, namespace: namespace, log: logger, pools: lru.New(mostMachines)}
}

// followMachines fills the cache, which saves each review a read. A miss is still read, so errors are ignored.
func (r *reviewer) followMachines(ctx context.Context) {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		r.server.MachineNames(rancher.HarvesterMachineKind, "").Stream(ctx, kube.Selector{},
			func(machine *kube.Named) { r.remember(machine) })
	}, time.Minute)
}

func (r *reviewer) remember(machine *kube.Named) poolRef {
	found := poolRef{machine.Labels[rancher.ClusterLabel], machine.Labels[rancher.PoolLabel]}
	if found.cluster != "" && found.pool != "" {
		r.pools.Add(rancher.RefOf(machine), found)
	}
	return found
}

// sharedFor is how long reviews that come together share one read of the values.
const sharedFor = 100 * time.Millisecond

// values reads the chart's values again for each job, so that a change needs no restart.
func (r *reviewer) values(ctx context.Context) (*values.Values, error) {
	r.mutex.Lock()
	if time.Since(r.readSince) > sharedFor {
		r.readSince = time.Now()
		r.readValues = sync.OnceValues(func() (*values.Values, error) { return r.read(context.WithoutCancel(ctx)) })
	}
	read := r.readValues
	r.mutex.Unlock()
	return read()
}

func (r *reviewer) read(ctx context.Context) (*values.Values, error) {
	ctx, cancel := context.WithTimeout(ctx, reviewTimeout)
	defer cancel()
	config, err := r.server.ConfigMaps(r.namespace).Get(ctx, values.Name)
	if err != nil {
		return nil, err
	}
	if config == nil {
		return nil, problem.New(problem.InstallAltered, "ConfigMap %s/%s is gone", r.namespace, values.Name)
	}
	return values.Read(config)
}

func (r *reviewer) poolOf(ctx context.Context, machine spec.Ref) (poolRef, error) {
	if known, isKnown := r.pools.Get(machine); isKnown {
		return known.(poolRef), nil
	}
	found, err := r.server.MachineNames(rancher.HarvesterMachineKind, machine.Namespace).Get(ctx, machine.Name)
	if found == nil {
		return poolRef{}, err
	}
	return r.remember(found), nil
}
