package webhook

import (
	"context"
	"time"

	"golang.org/x/sync/singleflight"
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
	reading   singleflight.Group
	// places has the place of each machine that was seen lately. A machine never changes its place.
	places *lru.Cache
}

// place is a machine's cluster and pool. The cluster is empty if it is not known.
type place struct{ cluster, pool string }

func newFacts(server rancher.Server, namespace string) *facts {
	const mostMachines = 10_000
	return &facts{server: server, namespace: namespace, places: lru.New(mostMachines)}
}

// followMachines saves each review a read. Whatever it misses is still read, so it may fail in silence.
func (f *facts) followMachines(ctx context.Context) {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		f.server.HarvesterMachineNames("").Stream(ctx, kube.Selector{},
			func(machine *kube.Named) { f.remember(machine) })
	}, time.Minute)
}

func (f *facts) remember(machine *kube.Named) place {
	found := place{machine.Labels[rancher.ClusterLabel], machine.Labels[rancher.PoolLabel]}
	if found.cluster != "" && found.pool != "" {
		f.places.Add(spec.Ref{Namespace: machine.Namespace, Name: machine.Name}, found)
	}
	return found
}

// values reads them anew each time, so a change holds from the next job on, and needs no restart.
// Reviews that come together share one read.
func (f *facts) values(ctx context.Context) (*values.Values, error) {
	read, err, _ := f.reading.Do("", func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), reviewTimeout)
		defer cancel()
		config, err := f.server.ConfigMaps(f.namespace).Get(ctx, values.Name)
		if err != nil {
			return nil, err
		}
		if config == nil {
			return nil, problem.New(problem.InstallAltered, "ConfigMap %s/%s is gone", f.namespace, values.Name)
		}
		return values.Read(config)
	})
	if err != nil {
		return nil, err
	}
	return read.(*values.Values), nil
}

func (f *facts) placeOf(ctx context.Context, machine spec.Ref) (place, error) {
	if known, isKnown := f.places.Get(machine); isKnown {
		return known.(place), nil
	}
	found, err := f.server.HarvesterMachineNames(machine.Namespace).Get(ctx, machine.Name)
	if found == nil {
		return place{}, err
	}
	return f.remember(found), nil
}
