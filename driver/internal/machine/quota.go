package machine

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/preflight"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/status"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// storageQuota detects a PVC that a quota keeps from being created. Harvester reports that only in its own log.
type storageQuota struct {
	nextLook time.Time
	// exceeded is what the last look found.
	exceeded error
}

// look fails only when it finds the quota exceeded twice in a row, since a machine that is being removed may free room.
func (q *storageQuota) look(ctx context.Context, m *Machine, now status.Snapshot) error {
	const firstLook = 3 * time.Second // Every VM lacks its PVCs for a moment.
	switch {
	case !now.LacksPVC():
		*q = storageQuota{}
		return nil
	case q.nextLook.IsZero():
		q.nextLook = time.Now().Add(firstLook)
		return nil
	case time.Now().Before(q.nextLook):
		return nil
	}
	earlier := q.exceeded
	q.nextLook = time.Now().Add(settleTime)
	q.exceeded = m.storageShortfall(ctx, now.VM)
	if q.exceeded == nil || earlier != nil {
		return q.exceeded
	}
	m.log.Stage("Still waiting: %s: %s", problem.QuotaExceeded, problem.From(q.exceeded).Seen)
	return nil
}

// storageShortfall returns an error if the VM's missing PVCs exceed a quota. It returns nil if it cannot tell.
func (m *Machine) storageShortfall(ctx context.Context, vm *kubevirtv1.VirtualMachine) error {
	ctx, cancel := context.WithTimeout(ctx, lastLookTimeout)
	defer cancel()
	// The quotas come first, so that no PVC counts both as used and as missing.
	quotas, _ := m.client.Quotas(vm.Namespace).List(ctx, kube.Selector{}, nil)
	if len(quotas) == 0 {
		return nil
	}
	var missing []corev1.PersistentVolumeClaim
	for _, template := range manifest.PVCTemplates(vm) {
		if pvc, err := m.pvcs().Get(ctx, template.Name); pvc == nil && err == nil {
			missing = append(missing, template)
		}
	}
	check := preflight.CheckQuotas("", quotas, preflight.StorageNeeds(missing), 1)
	return check.Err()
}
