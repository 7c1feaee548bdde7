package webhook

import (
	"context"

	"golang.org/x/sync/singleflight"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/values"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// fromCluster reads the facts in Rancher's cluster.
type fromCluster struct {
	server    rancher.Server
	namespace string
	reading   singleflight.Group
}

// values reads them anew each time, so a change holds from the next job on, and needs no restart.
// Reviews that come together share one read.
func (f *fromCluster) values(ctx context.Context) (*values.Values, error) {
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

func (f *fromCluster) labelsOf(ctx context.Context, machine spec.Ref) (map[string]string, error) {
	found, err := f.server.HarvesterMachineNames(machine.Namespace).Get(ctx, machine.Name)
	if found == nil {
		return nil, err
	}
	return found.Labels, nil
}
