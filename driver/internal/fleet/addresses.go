package fleet

import (
	"context"
	"slices"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ipam"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Claimant describes the ranges of a pool's NICs. The pool's credential is tried only if it is needed.
func (f *Fleet) Claimant(ctx context.Context, pool *Pool, nics []spec.NIC) *ipam.Claimant {
	return &ipam.Claimant{
		Name: pool.String(), Namespace: pool.Namespace, NICs: nics,
		Connect: func() (*kube.Client, string, error) {
			f.Connect(ctx, pool.Credential)
			return pool.Credential.Client, pool.Credential.HarvesterID, pool.Credential.Err
		},
	}
}

// Claimants returns all pools that have a range, including pools that were not chosen.
func (f *Fleet) Claimants(ctx context.Context) (claimants []*ipam.Claimant) {
	for _, pool := range Pools(f.All) {
		if s := pool.Spec(); s.HasRanges() && !slices.Contains(pool.Unknown, "vmNamespace") {
			claimants = append(claimants, f.Claimant(ctx, pool, s.NICs))
		}
	}
	return claimants
}

// FreeAddresses is how many more machines the pool's ranges have room for. The pool must have ranges.
func (p *Pool) FreeAddresses(ctx context.Context, reader *ipam.Reader) (int, error) {
	if p.Credential.Err != nil {
		return 0, p.Credential.Err
	}
	nics := p.Spec().NICs
	book, err := reader.Read(ctx, p.Credential.Client, p.Namespace, nics)
	if err != nil {
		return 0, err
	}
	var free []int
	for _, nic := range nics {
		for _, ranges := range nic.RangesByFamily() {
			free = append(free, book.Free(nic, ranges))
		}
	}
	return slices.Min(free), nil
}
