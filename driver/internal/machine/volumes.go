package machine

import (
	"context"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/cluster"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/ownership"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// pvcGrace is how long rm watches a PVC that Harvester has agreed to delete.
const pvcGrace = 10 * time.Second

func (m *Machine) pvcs() cluster.Resource[corev1.PersistentVolumeClaim] {
	return m.client.PVCs(m.settings.Namespace)
}

// decideVolumes reads no more of the namespace than the decision needs. vm is the machine's own, or nil.
func (m *Machine) decideVolumes(ctx context.Context, vm *kubevirtv1.VirtualMachine) (ownership.Decision, error) {
	world, err := m.readVolumes(ctx, vm)
	if err != nil {
		return ownership.Decision{}, err
	}
	decision := ownership.DecideVolumes(m.Record.Record, world)
	doomed := decision.With(ownership.Delete)
	if !slices.ContainsFunc(doomed, func(v ownership.Volume) bool { return ownership.MayBeShared(v.PVC, vm) }) {
		return decision, nil
	}
	world.OtherVMs, err = m.vms().List(ctx, cluster.Selector{}, func(other *kubevirtv1.VirtualMachine) bool {
		used := manifest.UsedPVCs(other)
		return slices.ContainsFunc(doomed, func(v ownership.Volume) bool { return slices.Contains(used, v.PVC.Name) })
	})
	return ownership.DecideVolumes(m.Record.Record, world), err
}

func (m *Machine) readVolumes(ctx context.Context, vm *kubevirtv1.VirtualMachine) (world ownership.World, err error) {
	world.VM = vm
	needs := m.Needs(vm)
	if needs.Restores {
		isOwn := func(restore *cluster.Named) bool { return manifest.HasOwner(restore, vm) }
		world.Restores, err = m.client.Restores(m.settings.Namespace).List(ctx, cluster.Selector{}, isOwn)
		if err != nil {
			return world, err
		}
	}
	if needs.AllPVCs {
		world.PVCs, err = m.pvcs().List(ctx, cluster.Selector{}, func(pvc *corev1.PersistentVolumeClaim) bool {
			return slices.Contains(needs.PVCs, pvc.Name) || ownership.Concerns(m.Record.Record, world, pvc)
		})
		// Without the list, only the naming of what stays is lost, unless Harvester or Rancher would have more deleted.
		if !cluster.Forbidden(err) || needs.Restores || ownership.RemovesAll(vm) {
			return world, err
		}
	}
	for _, name := range needs.PVCs {
		pvc, err := m.pvcs().Get(ctx, name)
		if err != nil {
			return world, err
		}
		if pvc != nil {
			world.PVCs = append(world.PVCs, pvc)
		}
	}
	return world, nil
}

// keepVolumes names the volumes that stay, and sees to it that neither the VM's deletion nor a later rm takes them.
func (m *Machine) keepVolumes(ctx context.Context, kept []ownership.Volume) error {
	for _, volume := range kept {
		m.log.Warn(problem.New(problem.LeftInPlace, "volume %s stays, because %s", volume.PVC.Name, volume.Reason))
		if !volume.NeedsMark && !volume.NeedsRelease {
			continue
		}
		change := cluster.Change{Annotations: map[string]string{manifest.KeptAnnotation: m.Name}}
		if volume.NeedsRelease {
			change.Owners = []metav1.OwnerReference{}
		}
		if err := m.pvcs().Patch(ctx, volume.PVC, change); err != nil {
			return err
		}
	}
	return nil
}

// recordDeletion sees to it that the volumes go even if this job is killed once the VM is gone:
// by Harvester's cleanup, or else by the next rm.
func (m *Machine) recordDeletion(ctx context.Context, vm *kubevirtv1.VirtualMachine, doomed []ownership.Volume) error {
	listed, err := m.listForDeletion(ctx, vm, doomed)
	if err != nil {
		return err
	}
	if listed && manifest.HasCleanup(vm) {
		return nil
	}
	mark := cluster.Change{
		Annotations: map[string]string{manifest.DeletingAnnotation: m.Name, manifest.KeptAnnotation: ""},
	}
	for _, volume := range doomed {
		// The mark is a precaution, so a volume that refuses it does not hold up the removal.
		if err := m.pvcs().Patch(ctx, volume.PVC, mark); err != nil && ctx.Err() != nil {
			return err
		}
	}
	return nil
}

// listForDeletion writes the volumes into the annotation that Harvester's cleanup reads, and reports whether it could.
// It replaces any list that is there, since Harvester deletes whatever that names.
func (m *Machine) listForDeletion(
	ctx context.Context, vm *kubevirtv1.VirtualMachine, doomed []ownership.Volume,
) (bool, error) {
	var names []string
	for _, volume := range doomed {
		names = append(names, volume.PVC.Name)
	}
	slices.Sort(names)
	wanted := strings.Join(names, ",")
	listed := vm.Annotations[manifest.RemovedPVCsAnnotation]
	if wanted == listed {
		return true, nil
	}
	err := m.vms().Patch(ctx, vm, cluster.Change{
		Annotations: map[string]string{manifest.RemovedPVCsAnnotation: wanted},
	})
	if err == nil || ctx.Err() != nil {
		return err == nil, err
	}
	// The update runs all of Harvester's admission, which a deleted network is enough to fail.
	for name := range strings.SplitSeq(listed, ",") {
		name = strings.TrimSpace(name)
		if name == "" || slices.Contains(names, name) || vm.DeletionTimestamp != nil {
			continue
		}
		if pvc, readErr := m.pvcs().Get(ctx, name); pvc != nil || readErr != nil {
			return false, problem.New(problem.VolumeAtRisk,
				"deleting VM %s would also delete %s, which is not its own, "+
					"because %s lists it and cannot be changed: %s",
				m, name, manifest.RemovedPVCsAnnotation, problem.From(err).Seen)
		}
	}
	m.log.Stage("The volumes will be deleted after the VM, which refused an update: %s", problem.From(err).Seen)
	return false, nil
}

func (m *Machine) deleteVolumes(ctx context.Context, doomed []ownership.Volume) error {
	const atOnce = 8
	var deleting errgroup.Group
	deleting.SetLimit(atOnce)
	for _, volume := range doomed {
		if volume.PVC.DeletionTimestamp == nil {
			deleting.Go(func() error { return m.pvcs().Delete(ctx, volume.PVC) })
		}
	}
	if err := deleting.Wait(); err != nil {
		return err
	}

	ctx, cancel := context.WithTimeout(ctx, pvcGrace)
	defer cancel()
	for _, volume := range doomed {
		gone := func(now *corev1.PersistentVolumeClaim) (bool, error) {
			return now == nil || now.UID != volume.PVC.UID, nil
		}
		if m.pvcs().Until(ctx, volume.PVC.Name, gone) != nil {
			m.log.Stage("Harvester is still deleting volume %s", volume.PVC.Name)
		}
	}
	return nil
}

// deleteDataVolumes ends the clones that never got a PVC. Harvester deletes a DataVolume only together with that.
func (m *Machine) deleteDataVolumes(ctx context.Context, names []string) error {
	dataVolumes := m.client.DataVolumes(m.settings.Namespace)
	for _, name := range names {
		volume, err := dataVolumes.Get(ctx, name)
		if volume != nil {
			err = dataVolumes.Delete(ctx, volume)
		}
		switch {
		case cluster.Forbidden(err):
			m.log.Warn(problem.New(problem.LeftInPlace, "if there is a DataVolume %s, it stays: %s",
				name, problem.From(err).Seen))
		case volume == nil && cluster.NotServed(err): // Before 1.5, Harvester has no such kind.
		case err != nil:
			return err
		}
	}
	return nil
}
