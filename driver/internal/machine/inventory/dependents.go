package inventory

import (
	"cmp"
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ownership"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/parallel"
)

// noteCopy records what a PVC was cloned or restored from.
func noteCopy(copies map[string]string, pvc *corev1.PersistentVolumeClaim) {
	if source := pvc.Spec.DataSource; source != nil && source.Kind == "PersistentVolumeClaim" {
		copies[source.Name] = "the clone " + pvc.Name
	}
	for _, source := range ownership.RestoreSources(pvc) {
		copies[source] = "the restored copy " + pvc.Name
	}
}

// readDependents finds the pods, snapshots, backups and clones that need each PVC, and adds to copies.
// It ignores the pods of the VMs in beingDeleted.
func (s Source) readDependents(
	ctx context.Context, copies map[string]string, beingDeleted map[string]bool,
) (_ ownership.Dependents, dataVolumes []*kube.DataVolume, failures []error) {
	var (
		mounted   = map[string]string{}
		snapshots []*kube.VolumeSnapshot
		backups   []*kube.Backup
	)
	failures = parallel.All(
		func() error {
			// This also covers a VMI that no VM owns, since every VMI has a pod.
			_, err := list(ctx, s.Pods, func(pod *corev1.Pod) bool {
				noteMounts(mounted, pod, beingDeleted)
				return false
			})
			return err
		},
		into(ctx, &snapshots, s.Snapshots, nil),
		into(ctx, &backups, s.Backups, nil),
		func() (err error) {
			if dataVolumes, err = list(ctx, s.DataVolumes, nil); kube.NotServed(err) {
				return nil // Before 1.5, Harvester has no such kind.
			}
			return err
		})

	for _, volume := range dataVolumes {
		if source := volume.Spec.Source.PVC; cmp.Or(source.Namespace, s.Namespace) == s.Namespace {
			copies[source.Name] = "the clone " + volume.Name
		}
	}
	for _, snapshot := range snapshots {
		copies[snapshot.Spec.Source.PersistentVolumeClaimName] = "the snapshot " + snapshot.Name
	}
	for _, backup := range backups {
		for _, pvc := range backup.PVCs() {
			copies[pvc] = "the VM " + cmp.Or(string(backup.Spec.Type), "backup") + " " + backup.Name
		}
	}
	dependents := ownership.Dependents{Mounted: mounted, Copied: copies, AreComplete: len(failures) == 0}
	return dependents, dataVolumes, failures
}

// noteMounts records the PVCs that a pod mounts. It ignores a terminating pod, such as that of a VM just deleted.
func noteMounts(mounted map[string]string, pod *corev1.Pod, beingDeleted map[string]bool) {
	owner := metav1.GetControllerOf(pod)
	if owner != nil && owner.Kind == "VirtualMachineInstance" && beingDeleted[owner.Name] {
		return
	}
	for _, volume := range pod.Spec.Volumes {
		if source := volume.PersistentVolumeClaim; source != nil && pod.DeletionTimestamp == nil {
			mounted[source.ClaimName] = pod.Name
		}
	}
}
