package inventory

import (
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ownership"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/parallel"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// ReadHoldings reads every object that a machine can leave in the namespace, and every object that may depend on one.
// After a failure it returns a partial result, or none if the PVCs or the VMs could not be read.
func (s Source) ReadHoldings(ctx context.Context) (ownership.Holdings, error) {
	var (
		h      ownership.Holdings
		leases []*corev1.ConfigMap
		pvcErr error
	)
	isOfMachine := func(secret *corev1.Secret) bool { return strings.HasSuffix(secret.Name, manifest.SecretSuffix) }
	failures := parallel.All(
		func() error {
			h.PVCs, pvcErr = s.PVCs.List(ctx, kube.Selector{}, nil)
			return nil
		},
		kube.ListInto(ctx, &h.Secrets, s.Secrets, isOfMachine),
		parallel.Into(ctx, &leases, s.readLeases))
	if pvcErr != nil {
		return ownership.Holdings{}, pvcErr
	}
	failures = append(failures, s.readDependents(ctx, &h)...)

	h.Now = s.Now()
	var err error
	if h.VMs, err = s.VMs.List(ctx, kube.Selector{}, nil); err != nil {
		return ownership.Holdings{}, err
	}
	h.Leases, err = s.abandonedLeases(ctx, leases, h)

	var report problem.Report
	for _, err := range append(failures, err) {
		report.Add(err)
	}
	if len(h.VMs)+len(h.PVCs)+len(h.Secrets) == 0 {
		report.Add(s.confirmNamespace(ctx))
	}
	h.IsComplete = report.Err() == nil
	return h, report.Err()
}

// confirmNamespace is needed because the lists of a namespace that does not exist are simply empty.
func (s Source) confirmNamespace(ctx context.Context) error {
	namespace, err := s.Namespaces.Get(ctx, s.Namespace)
	if err == nil && namespace == nil {
		return problem.New(problem.InvalidOption, "Harvester has no namespace %s", s.Namespace).
			Advise("Correct --namespace, or the pool's vmNamespace.")
	}
	return err
}
