package machine

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/inventory"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ownership"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/debuglog"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/parallel"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// pvcGrace is how long rm watches a PVC that Harvester has agreed to delete.
const pvcGrace = 10 * time.Second

func (m *Machine) pvcs() kube.Resource[corev1.PersistentVolumeClaim] {
	return m.client.PVCs(m.settings.Namespace)
}

// decide rules on the volumes, and marks those that stay so that neither the VM's deletion nor
// a later command deletes them.
func (m *Machine) decide(ctx context.Context, c *inventory.Case) (ownership.Decision, error) {
	decision := c.Decide()
	for _, volume := range decision.Volumes {
		fields := debuglog.Fields{"pvc": volume.PVC.Name, "fate": volume.Fate}
		debuglog.Decision("a volume's fate", volume.Reason, fields)
		if err := m.markIfKept(ctx, volume); err != nil {
			return decision, err
		}
		if volume.LeftTo != "" {
			if err := m.markForDeletion(ctx, volume, volume.LeftTo); err != nil {
				return decision, err
			}
		}
	}
	return decision, nil
}

// keptMark returns the change that marks an object as kept.
// It leaves an existing mark, which a person may have written.
func (m *Machine) keptMark(object metav1.Object) kube.Change {
	if manifest.IsKept(object) {
		return kube.Change{}
	}
	return kube.Change{Annotations: map[string]string{manifest.KeptAnnotation: m.Name}}
}

// markForDeletion lets the named machine's next removal delete the volume. It fails only if ctx has ended.
func (m *Machine) markForDeletion(ctx context.Context, volume ownership.Volume, machine string) error {
	if volume.PVC.Annotations[manifest.DeletingAnnotation] == machine {
		return nil
	}
	mark := kube.Change{Annotations: map[string]string{manifest.DeletingAnnotation: machine}}
	if _, err := m.pvcs().Patch(ctx, volume.PVC, mark); ctx.Err() != nil {
		return err
	}
	return nil
}

func (m *Machine) markIfKept(ctx context.Context, volume ownership.Volume) error {
	if !volume.NeedsMark && !volume.NeedsRelease {
		return nil
	}
	change := m.keptMark(volume.PVC)
	if volume.NeedsRelease {
		change.Owners = []metav1.OwnerReference{}
	}
	_, err := m.pvcs().Patch(ctx, volume.PVC, change)
	if err == nil || volume.AtRisk || ctx.Err() != nil {
		return err
	}
	m.log.Stage("Volume %s could not be marked as kept: %s", volume.PVC.Name, problem.From(err).Seen)
	return nil
}

// sweepVolumes deletes the volumes that remain after the VM's deletion. Harvester's cleanup misses a VM that its
// controller has not seen, and Rancher may have set RemoveAllAnnotation meanwhile.
func (m *Machine) sweepVolumes(
	ctx context.Context, deleted *kubevirtv1.VirtualMachine, byThisRun bool, first ownership.Decision,
) error {
	if err := m.deleteDataVolumes(ctx, first.DataVolumes); err != nil {
		return err
	}
	last := first
	if deleted != nil {
		c := m.newCase(deleted)
		c.World.IsDeletedByThisRun = byThisRun
		err := m.source().ReadWhatRemains(ctx, c)
		if err == nil {
			last, err = m.decide(ctx, c)
		}
		if err != nil {
			return err
		}
	}
	if err := m.deleteVolumes(ctx, last.With(ownership.Delete)); err != nil {
		return err
	}
	m.logOutcome(ownership.Outcome(first, last), ownership.RemovesAll(deleted))
	return nil
}

// logOutcome runs last, so that it reports what really happened. The volumes that stay are printed at the very end.
func (m *Machine) logOutcome(outcome ownership.Decision, isClusterDeleted bool) {
	for _, volume := range outcome.With(ownership.Delete) {
		m.log.Stage("Deleted volume %s: %s", volume.PVC.Name, volume.Reason)
	}
	for _, volume := range outcome.With(ownership.Keep) {
		switch {
		case !volume.BelongsToGuest:
			m.log.Warn(problem.New(problem.LeftInPlace, "volume %s stays, because %s", volume.PVC.Name, volume.Reason))
		case isClusterDeleted:
			m.log.Stage("Volume %s is left to the removal of another of the cluster's machines: %s",
				volume.PVC.Name, volume.Reason)
		}
	}
}

// recordDeletion makes sure that the volumes are deleted even if this job is killed once the VM is gone: by Harvester's
// cleanup, or else by the next rm. It returns the updated VM.
func (m *Machine) recordDeletion(
	ctx context.Context, vm *kubevirtv1.VirtualMachine, toDelete []ownership.Volume,
) (*kubevirtv1.VirtualMachine, error) {
	listed, err := m.listForDeletion(ctx, vm, toDelete)
	harvesterWillDelete := listed != nil && manifest.HasCleanup(listed)
	if err != nil || harvesterWillDelete {
		return listed, err
	}
	for _, volume := range toDelete {
		if err := m.markForDeletion(ctx, volume, m.Name); err != nil {
			return nil, err
		}
	}
	return cmp.Or(listed, vm), nil
}

// listForDeletion writes the volumes into the annotation that Harvester's cleanup reads, and returns the VM with it,
// or nil if it could not. It replaces any list that is there, since Harvester deletes whatever that names.
// It fails with a conflict if the VM has changed, since someone may have begun to delete it with a list of their own.
func (m *Machine) listForDeletion(
	ctx context.Context, vm *kubevirtv1.VirtualMachine, toDelete []ownership.Volume,
) (*kubevirtv1.VirtualMachine, error) {
	var names []string
	for _, volume := range toDelete {
		names = append(names, volume.PVC.Name)
	}
	slices.Sort(names)
	wanted := strings.Join(names, ",")
	if manifest.HasRemovalsList(vm) && vm.Annotations[manifest.RemovedPVCsAnnotation] == wanted {
		return vm, nil
	}
	patched, err := m.vms().Patch(ctx, vm, kube.Change{
		Annotations: map[string]string{manifest.RemovedPVCsAnnotation: wanted, manifest.ListedAnnotation: wanted},
		IfUnchanged: true,
	})
	if err == nil || ctx.Err() != nil || problem.Is(err, problem.Conflict) {
		return patched, err
	}
	// The update runs all of Harvester's admission, which a deleted network is enough to fail.
	listed, _ := manifest.ListedForDeletion(vm)
	for _, name := range listed {
		if slices.Contains(names, name) || vm.DeletionTimestamp != nil {
			continue
		}
		if pvc, readErr := m.pvcs().Get(ctx, name); pvc != nil || readErr != nil {
			return nil, problem.New(problem.VolumeAtRisk,
				"deleting VM %s would also delete %s, which is not its own, because the annotation %s lists that volume and cannot be changed: %s",
				m, name, manifest.RemovedPVCsAnnotation, problem.From(err).Seen)
		}
	}
	m.log.Stage("The VM could not be updated, so the driver will delete its volumes after it: %s", problem.From(err).Seen)
	return nil, nil
}

func (m *Machine) deleteVolumes(ctx context.Context, toDelete []ownership.Volume) error {
	const atOnce = 8
	isGoing := func(volume ownership.Volume) bool { return volume.PVC.DeletionTimestamp != nil }
	deleteOne := func(volume ownership.Volume) error { return m.pvcs().Delete(ctx, volume.PVC) }
	if err := parallel.Try(slices.DeleteFunc(slices.Clone(toDelete), isGoing), atOnce, deleteOne).First(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, pvcGrace)
	defer cancel()
	for _, volume := range toDelete {
		gone := func(now *corev1.PersistentVolumeClaim) (bool, error) {
			return now == nil || now.UID != volume.PVC.UID, nil
		}
		if m.pvcs().Until(ctx, volume.PVC.Name, gone) != nil {
			m.log.Stage("Harvester is still deleting volume %s", volume.PVC.Name)
		}
	}
	return nil
}

// deleteDataVolumes deletes the clones that never got a PVC. Harvester deletes a DataVolume only with its PVC.
func (m *Machine) deleteDataVolumes(ctx context.Context, names []string) error {
	dataVolumes := m.client.DataVolumes(m.settings.Namespace)
	for _, name := range names {
		volume, err := dataVolumes.Get(ctx, name)
		if volume != nil && !manifest.IsKept(volume) {
			err = dataVolumes.Delete(ctx, volume)
		}
		switch {
		case kube.Forbidden(err):
			m.log.Warn(problem.New(problem.LeftInPlace, "if there is a DataVolume %s, it stays: %s",
				name, problem.From(err).Seen))
		case volume == nil && kube.NotServed(err): // Before 1.5, Harvester has no such kind.
		case err != nil:
			return err
		}
	}
	return nil
}
