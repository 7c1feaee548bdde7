package preflight

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/cluster"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// quota looks for what a dry run misses: Harvester accepts a VM past its quota, and then halts it.
func (i *inspector) quota(ctx context.Context, check *problem.Check) {
	quotas, err := i.client.Quotas(i.Spec.Namespace).List(ctx, cluster.Selector{}, nil)
	if !readable(check, err) {
		return
	}
	storageGiB := 0
	for _, disk := range i.Spec.Disks {
		storageGiB += disk.SizeGiB
	}
	// The pod's memory overhead, which depends on the cluster, comes on top.
	needed := corev1.ResourceList{
		corev1.ResourceLimitsCPU:              *resource.NewQuantity(int64(i.Spec.CPU.Count), resource.DecimalSI),
		corev1.ResourceLimitsMemory:           manifest.Gibibytes(i.Spec.MemoryGiB),
		corev1.ResourceRequestsStorage:        manifest.Gibibytes(storageGiB),
		corev1.ResourcePersistentVolumeClaims: *resource.NewQuantity(int64(len(i.Spec.Disks)), resource.DecimalSI),
	}
	for _, quota := range quotas {
		for _, name := range slices.Sorted(maps.Keys(needed)) {
			left, limited := quota.Spec.Hard[name]
			left.Sub(quota.Status.Used[name])
			if need := needed[name]; limited && left.Cmp(need) < 0 {
				check.Fail(problem.QuotaExceeded, "quota %s has %s of %s left, and the machine needs %s", quota.Name, &left, name, &need)
			}
		}
	}
}
