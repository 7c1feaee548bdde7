package inventory

import (
	"cmp"
	"context"

	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ownership"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/parallel"
)

// readDependents adds the DataVolumes to h, and the pods, snapshots, backups and clones that need each of its PVCs.
func (s Source) readDependents(ctx context.Context, h *ownership.Holdings) (failures []error) {
	var (
		snapshots   []*kube.VolumeSnapshot
		backups     []*kube.Backup
		dataVolumes []*kube.DataVolume
	)
	failures = parallel.All(
		parallel.Into(ctx, &h.Mounted, s.mountedPVCs),
		kube.ListInto(ctx, &snapshots, s.Snapshots, nil),
		kube.ListInto(ctx, &backups, s.Backups, nil),
		func() (err error) {
			if dataVolumes, err = s.DataVolumes.List(ctx, kube.Selector{}, nil); kube.NotServed(err) {
				return nil // Before 1.5, Harvester has no such kind.
			}
			return err
		})

	h.Copies = map[string]string{}
	for _, pvc := range h.PVCs {
		if source := pvc.Spec.DataSource; source != nil && source.Kind == "PersistentVolumeClaim" {
			h.Copies[source.Name] = "the clone " + pvc.Name
		}
		for _, source := range ownership.RestoreSources(pvc) {
			h.Copies[source] = "the restored copy " + pvc.Name
		}
	}
	for _, volume := range dataVolumes {
		h.DataVolumes = append(h.DataVolumes, ownership.DataVolume{Object: volume, Bytes: volume.Bytes()})
		if source := volume.Spec.Source.PVC; cmp.Or(source.Namespace, s.Namespace) == s.Namespace {
			h.Copies[source.Name] = "the clone " + volume.Name
		}
	}
	for _, snapshot := range snapshots {
		h.Copies[snapshot.Spec.Source.PersistentVolumeClaimName] = "the snapshot " + snapshot.Name
	}
	for _, backup := range backups {
		for _, pvc := range backup.PVCs() {
			h.Copies[pvc] = "the VM " + cmp.Or(string(backup.Spec.Type), "backup") + " " + backup.Name
		}
	}
	return failures
}

// mountedPVCs returns the PVCs that pods use, which covers a VMI that no VM owns.
// It ignores a terminating pod, such as that of a VM just deleted.
func (s Source) mountedPVCs(ctx context.Context) (map[string]bool, error) {
	mounted := map[string]bool{}
	_, err := s.Pods.List(ctx, kube.Selector{}, func(pod *corev1.Pod) bool {
		for _, volume := range pod.Spec.Volumes {
			if source := volume.PersistentVolumeClaim; source != nil && pod.DeletionTimestamp == nil {
				mounted[source.ClaimName] = true
			}
		}
		return false
	})
	return mounted, err
}
