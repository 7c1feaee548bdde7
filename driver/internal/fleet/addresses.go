package fleet

import (
	"context"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ipam"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// AddressPool describes a pool that has these options. Its credential is tried only if that is needed.
func (f *Fleet) AddressPool(ctx context.Context, c *Cluster, pool *Pool, options *spec.Spec) *ipam.Pool {
	return &ipam.Pool{
		Name: c.String() + "/" + pool.Name, Namespace: pool.Namespace, NICs: options.NICs,
		Connect: func() (*kube.Client, string, error) {
			f.connect(ctx, pool.Credential)
			return pool.Credential.Client, pool.Credential.HarvesterID, pool.Credential.Err
		},
	}
}

// AddressPools are all of Rancher's pools that have a range, also those that were not asked about.
func (f *Fleet) AddressPools(ctx context.Context) (pools []*ipam.Pool) {
	for _, c := range f.All {
		for _, pool := range c.Pools {
			if options := spec.ParseLeniently(f.Options(c, pool)); pool.Fields != nil && options.HasRanges() {
				pools = append(pools, f.AddressPool(ctx, c, pool, options))
			}
		}
	}
	return pools
}
