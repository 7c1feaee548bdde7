package inventory

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ipam"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ownership"
)

// readLeases returns the namespace's leases, and its VMs' shared leases wherever the credential can see them.
func (s Source) readLeases(ctx context.Context) ([]*corev1.ConfigMap, error) {
	belongs := func(lease *corev1.ConfigMap) bool {
		return lease.Namespace == s.Namespace || ipam.NamespaceOfVM(lease) == s.Namespace
	}
	leases, err := s.In("").ConfigMaps.List(ctx, ipam.Leases, belongs)
	if !kube.Forbidden(err) {
		return leases, err
	}
	if leases, err = s.ConfigMaps.List(ctx, ipam.Leases, nil); err != nil {
		return nil, err
	}
	for _, namespace := range s.NetworkNamespaces {
		shared, err := s.In(namespace).ConfigMaps.List(ctx, ipam.Leases, belongs)
		if err != nil && !kube.Forbidden(err) { // Without rights there, the credential has taken no lease there.
			return nil, err
		}
		leases = append(leases, shared...)
	}
	return leases, nil
}

// abandonedLeases checks each lease against the VMs in its machine's namespace.
// It skips a lease if the credential may not list those VMs.
func (s Source) abandonedLeases(
	ctx context.Context, leases []*corev1.ConfigMap, h ownership.Holdings,
) (found []ownership.AbandonedLease, _ error) {
	byNamespace := map[string][]*corev1.ConfigMap{}
	for _, lease := range leases {
		byNamespace[ipam.NamespaceOfVM(lease)] = append(byNamespace[ipam.NamespaceOfVM(lease)], lease)
	}
	for _, namespace := range slices.Sorted(maps.Keys(byNamespace)) {
		vms := h.VMs
		if namespace != s.Namespace {
			// The name comes from a ConfigMap, so it may be any text.
			if len(validation.IsDNS1123Label(namespace)) > 0 {
				continue
			}
			var err error
			if vms, err = s.In(namespace).VMs.List(ctx, kube.Selector{}, nil); kube.Forbidden(err) {
				continue
			} else if err != nil {
				return nil, err
			}
		}
		_, abandoned := ipam.Classify(byNamespace[namespace], namespace, vms, h.Now)
		for _, lease := range abandoned {
			each := ownership.AbandonedLease{Object: lease.Object, Address: lease.Address, Machine: lease.Machine}
			if lease.Object.Namespace != namespace {
				each.VMNamespace = namespace
			}
			found = append(found, each)
		}
	}
	return found, nil
}
