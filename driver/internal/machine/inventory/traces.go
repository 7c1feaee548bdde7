package inventory

import (
	"context"
	"slices"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ipam"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ownership"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/parallel"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// TracedNamespaces returns the namespaces in which a machine seems to have left something.
// After an error, the result is partial.
func TracedNamespaces(ctx context.Context, client *kube.Client) ([]string, error) {
	var (
		everywhere = Of(client, "")
		found      [5][]string
		report     problem.Report
	)
	for _, err := range parallel.All(
		findTraces(ctx, everywhere.PVCs, kube.Selector{}, &found[0]),
		findTraces(ctx, everywhere.VMs, kube.Selector{}, &found[1]),
		findTraces(ctx, everywhere.DataVolumes, kube.Selector{}, &found[2]),
		findTraces(ctx, everywhere.ConfigMaps, ipam.Leases, &found[3]),
		findTraces(ctx, everywhere.Secrets, kube.Selector{Having: manifest.MachineID}, &found[4]),
	) {
		if !kube.NotServed(err) {
			report.Add(err)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(found[:]...)))), report.Err()
}

func findTraces[T any, P object[T]](ctx context.Context, kind Kind[T], only kube.Selector, in *[]string) func() error {
	return func() error {
		_, err := kind.List(ctx, only, func(object *T) bool {
			if ownership.IsTrace(P(object)) {
				*in = append(*in, P(object).GetNamespace())
			}
			return false
		})
		return err
	}
}
