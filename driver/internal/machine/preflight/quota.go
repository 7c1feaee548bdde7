package preflight

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

const quotaCheck = "quota headroom"

// quota looks for what a dry run misses: Harvester accepts a VM past its quota, and then halts it or makes no volume.
func (i *inspector) quota(ctx context.Context, check *problem.Check) {
	quotas, err := i.client.Quotas(i.Spec.Namespace).List(ctx, kube.Selector{}, nil)
	if !readable(check, err) {
		return
	}
	needed := StorageNeeds(manifest.PlannedPVCs(i.Spec, i.result.Facts))
	// The pod's memory overhead, which depends on the cluster, comes on top.
	needed[corev1.ResourceLimitsCPU] = *resource.NewQuantity(int64(i.Spec.CPU.Count), resource.DecimalSI)
	needed[corev1.ResourceLimitsMemory] = manifest.Gibibytes(i.Spec.MemoryGiB)
	*check = CheckQuotas(check.Name, quotas, needed, i.count)
}

// StorageNeeds is what PVCs count for in a quota: all together, and for each storage class.
func StorageNeeds(pvcs []corev1.PersistentVolumeClaim) corev1.ResourceList {
	needed := corev1.ResourceList{}
	for _, pvc := range pvcs {
		for _, scope := range []corev1.ResourceName{
			"", corev1.ResourceName(ptr.Deref(pvc.Spec.StorageClassName, "")) + ".storageclass.storage.k8s.io/",
		} {
			addTo(needed, scope+corev1.ResourceRequestsStorage, *pvc.Spec.Resources.Requests.Storage())
			addTo(needed, scope+corev1.ResourcePersistentVolumeClaims, resource.MustParse("1"))
		}
		addTo(needed, "count/"+corev1.ResourcePersistentVolumeClaims, resource.MustParse("1"))
	}
	return needed
}

func addTo(list corev1.ResourceList, name corev1.ResourceName, more resource.Quantity) {
	sum := list[name].DeepCopy()
	sum.Add(more)
	list[name] = sum
}

// CheckQuotas checks whether the quotas have room for count machines. each is what one machine needs.
func CheckQuotas(name string, quotas []*corev1.ResourceQuota, each corev1.ResourceList, count int) problem.Check {
	check := problem.Check{Name: name}
	var figures []string
	for _, quota := range quotas {
		for _, name := range slices.Sorted(maps.Keys(each)) {
			hard, limited := quota.Spec.Hard[name]
			if !limited {
				continue
			}
			left := hard.DeepCopy()
			needed := each[name].DeepCopy()
			left.Sub(quota.Status.Used[name])
			needed.Mul(int64(count))
			figures = append(figures, fmt.Sprintf("%s: %s needed, %s left", name, &needed, &left))
			if left.Cmp(needed) < 0 {
				check.Fail(problem.QuotaExceeded, "quota %s has %s of %s left, and %s %s",
					quota.Name, &left, name, machinesNeed(count), &needed)
			}
		}
	}
	check.Figures = strings.Join(figures, "; ")
	return check
}

func machinesNeed(count int) string {
	if count == 1 {
		return "the machine needs"
	}
	return fmt.Sprintf("%d machines need", count)
}
