package webhook

import (
	"context"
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

// facts reads what a decision needs in Rancher's cluster.
type facts struct {
	server    rancher.Server
	namespace string
	// pools caches the pool of each recently seen machine. A machine never changes its pool.
	pools *lru.Cache

	mutex      sync.Mutex // Guards what follows.
	readValues func() (*values.Values, error)
	readSince  time.Time
}

// poolRef is a machine's cluster and pool. The cluster is empty if it is not known.
type poolRef struct{ cluster, pool string }

func newFacts(server rancher.Server, namespace string) *facts {
	const mostMachines = 10_000
	return &facts{server: server, namespace: namespace, pools: lru.New(mostMachines)}
}

// followMachines fills the cache, which saves each review a read. A miss is still read, so errors are ignored.
func (f *facts) followMachines(ctx context.Context) {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		f.server.MachineNames(rancher.HarvesterMachineKind, "").Stream(ctx, kube.Selector{},
			func(machine *kube.Named) { f.remember(machine) })
	}, time.Minute)
}

func (f *facts) remember(machine *kube.Named) poolRef {
	found := poolRef{machine.Labels[rancher.ClusterLabel], machine.Labels[rancher.PoolLabel]}
	if found.cluster != "" && found.pool != "" {
		f.pools.Add(spec.Ref{Namespace: machine.Namespace, Name: machine.Name}, found)
	}
	return found
}

// sharedFor is how long reviews that come together share one read of the values.
const sharedFor = 100 * time.Millisecond

// values reads the chart's values again for each job, so that a change needs no restart.
func (f *facts) values(ctx context.Context) (*values.Values, error) {
	f.mutex.Lock()
	if time.Since(f.readSince) > sharedFor {
		f.readSince = time.Now()
		f.readValues = sync.OnceValues(func() (*values.Values, error) { return f.read(context.WithoutCancel(ctx)) })
	}
	read := f.readValues
	f.mutex.Unlock()
	return read()
}

func (f *facts) read(ctx context.Context) (*values.Values, error) {
	ctx, cancel := context.WithTimeout(ctx, reviewTimeout)
	defer cancel()
	config, err := f.server.ConfigMaps(f.namespace).Get(ctx, values.Name)
	if err != nil {
		return nil, err
	}
	if config == nil {
		return nil, problem.New(problem.InstallAltered, "ConfigMap %s/%s is gone", f.namespace, values.Name)
	}
	return values.Read(config)
}

func (f *facts) poolOf(ctx context.Context, machine spec.Ref) (poolRef, error) {
	if known, isKnown := f.pools.Get(machine); isKnown {
		return known.(poolRef), nil
	}
	found, err := f.server.MachineNames(rancher.HarvesterMachineKind, machine.Namespace).Get(ctx, machine.Name)
	if found == nil {
		return poolRef{}, err
	}
	return f.remember(found), nil
}
