package machine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	harvesterv1 "github.com/harvester/harvester/pkg/apis/harvesterhci.io/v1beta1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ownership"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/status"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/parallel"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

const (
	// controllerGrace is how long a removal waits for Harvester's controller to process a new VM.
	controllerGrace = 10 * time.Second
	// mostRounds is how often a removal starts again for a VM that others keep writing to.
	mostRounds = 20
)

// errChanged says that the VM is no longer the one that was judged.
var errChanged = problem.New(problem.Conflict, "the VM kept changing while it was being removed")

// errVanished says that the VM that was judged is gone, and that someone else may have deleted it.
var errVanished = errors.New("the VM is gone")

// Remove deletes the VM and what was created for it. It succeeds only when Harvester confirms that the VM is gone and
// that the rest is gone or being deleted. It can be run again at any point.
func (m *Machine) Remove(ctx context.Context) error {
	ctx, cancel := m.begin(ctx, m.settings.RemoveTimeout)
	defer cancel()
	if err := m.untilUnchanged(func() error { return m.judgeAndRemove(ctx) }); err != nil {
		return err
	}
	m.log.Stage("Machine %s is removed", m)
	return nil
}

func (m *Machine) untilUnchanged(remove func() error) error {
	for range mostRounds {
		if err := remove(); !errors.Is(err, errChanged) {
			return err
		}
		m.log.Stage("VM %s has changed, so the removal checks it again", m)
	}
	return errChanged
}

func (m *Machine) judgeAndRemove(ctx context.Context) error {
	vm, err := m.vms().Get(ctx, m.Name)
	if err != nil {
		return err
	}
	ruling, err := m.identify(ctx, vm)
	switch {
	case err != nil:
		return err
	case ruling.Fate == ownership.Unknown:
		return m.ownerUnknown(ruling)
	case ruling.Fate == ownership.Keep:
		m.log.Warn(problem.New(problem.LeftInPlace, "VM %s was not made for this machine, so it stays: %s",
			m, ruling.Reason))
		vm = nil
	}
	if vm == nil && m.HarvesterID == "" {
		m.log.Stage("The machine has no VM on %s. Its state has no Harvester ID, so the driver assumes from the URL that it was created there",
			m.Server())
	}
	return m.removeWithVolumes(ctx, vm)
}

// removeWithVolumes deletes the machine's own VM, which is nil if it is gone already, and then all the rest.
func (m *Machine) removeWithVolumes(ctx context.Context, vm *kubevirtv1.VirtualMachine) error {
	if vm != nil && vm.DeletionTimestamp == nil && !manifest.SeenByHarvester(vm) {
		vm = m.awaitController(ctx, vm)
	}
	c := m.newCase(vm)
	if err := m.source().ReadVolumes(ctx, c); err != nil {
		return err
	}
	decision, err := m.decide(ctx, c)
	if err != nil {
		return err
	}
	byThisRun := !ownership.IsDeletedByHand(vm)
	if vm != nil {
		if vm, err = m.deleteAndAwait(ctx, vm, decision); errors.Is(err, errVanished) {
			return m.removeWithVolumes(ctx, nil)
		} else if err != nil {
			return err
		}
	}
	return parallel.All(
		func() error { return m.sweepVolumes(ctx, vm, byThisRun, decision) },
		func() error { return m.removeSecretAndAddresses(ctx, vm, decision) }).First()
}

// awaitController returns the VM as it was last seen. A VM with no finalizer vanishes at once when it is deleted,
// and the controllers that are still at work on it then create orphaned volumes and an orphaned VMI.
func (m *Machine) awaitController(ctx context.Context, vm *kubevirtv1.VirtualMachine) *kubevirtv1.VirtualMachine {
	m.log.Stage("Waiting for Harvester's controller to process VM %s", m)
	ctx, cancel := context.WithTimeout(ctx, min(controllerGrace, m.settings.RemoveTimeout/2))
	defer cancel()
	// A controller that is down creates nothing, so the removal goes on however this wait ends.
	_ = m.vms().Until(ctx, m.Name, func(now *kubevirtv1.VirtualMachine) (bool, error) {
		if now == nil || now.UID != vm.UID {
			return true, nil
		}
		vm = now
		return vm.DeletionTimestamp != nil || manifest.SeenByHarvester(vm), nil
	})
	return vm
}

// deleteAndAwait returns the VM as it was last seen, since Rancher may set RemoveAllAnnotation during the deletion.
func (m *Machine) deleteAndAwait(
	ctx context.Context, vm *kubevirtv1.VirtualMachine, decision ownership.Decision,
) (_ *kubevirtv1.VirtualMachine, err error) {
	if err := m.keepSharedSecrets(ctx, vm, decision); err != nil {
		return nil, err
	}
	if ownership.IsDeletedByHand(vm) {
		m.log.Stage("VM %s is being deleted already", m)
	} else if vm, err = m.deleteAsJudged(ctx, vm, decision.With(ownership.Delete)); err != nil {
		return nil, err
	}
	return m.awaitDeletion(ctx, vm)
}

// deleteAsJudged goes on after a conflict only if the change makes no difference to the decision.
func (m *Machine) deleteAsJudged(
	ctx context.Context, vm *kubevirtv1.VirtualMachine, toDelete []ownership.Volume,
) (*kubevirtv1.VirtualMachine, error) {
	m.log.Stage("Deleting VM %s", m)
	for round := 1; ; round++ {
		recorded, err := m.recordDeletion(ctx, vm, toDelete)
		if vm = cmp.Or(recorded, vm); err == nil && vm.DeletionTimestamp == nil {
			err = m.vms().DeleteUnchanged(ctx, vm)
		}
		if !problem.Is(err, problem.Conflict) || round == mostRounds {
			return vm, err
		}
		switch now, err := m.vms().Get(ctx, m.Name); {
		case err != nil:
			return nil, err
		case now == nil || now.UID != vm.UID:
			return nil, errVanished
		case !ownership.DecidesAlike(vm, now):
			return nil, errChanged
		default:
			vm = now
		}
	}
}

func (m *Machine) awaitDeletion(
	ctx context.Context, vm *kubevirtv1.VirtualMachine,
) (*kubevirtv1.VirtualMachine, error) {
	var (
		holding   string
		lastCheck = time.Now()
	)
	err := m.await(ctx, false, func(now status.Snapshot) (bool, error) {
		holding = ""
		if now.VM != nil && now.VM.UID == vm.UID {
			vm = now.VM
			holding = fmt.Sprintf("is held by the finalizers %v", vm.Finalizers)
		}
		if now.VMI != nil && manifest.HasOwner(now.VMI, vm) {
			holding = fmt.Sprintf("still has a VMI, which is %s on host %q",
				now.VMI.Status.Phase, now.VMI.Status.NodeName)
		}
		if holding != "" && time.Since(lastCheck) > settleTime {
			lastCheck = time.Now()
			return false, m.checkSnapshots(ctx, vm)
		}
		return holding == "", nil
	})
	if errors.Is(err, kube.ErrTimeUp) {
		err = cmp.Or[error](m.checkSnapshots(ctx, vm),
			problem.New(problem.RemoveTimeout, "the removal timed out, and VM %s %s", m, holding))
	}
	return vm, err
}

// checkSnapshots fails if a snapshot of the VM holds a volume that is gone, which blocks Harvester's finalizer for
// ever. It only explains a long wait, so it ignores failed reads.
func (m *Machine) checkSnapshots(ctx context.Context, vm *kubevirtv1.VirtualMachine) error {
	if !manifest.HasCleanup(vm) {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastLookTimeout)
	defer cancel()
	snapshots, _ := m.client.Backups(vm.Namespace).List(ctx, kube.Selector{}, func(backup *kube.Backup) bool {
		return backup.Spec.Source.Name == vm.Name && backup.Spec.Type == harvesterv1.Snapshot
	})
	for _, snapshot := range snapshots {
		for _, name := range snapshot.PVCs() {
			if pvc, err := m.pvcs().Get(ctx, name); pvc == nil && err == nil {
				return problem.New(problem.RemoveTimeout,
					"Harvester cannot finish deleting VM %s, because its snapshot %s holds volume %s, which is gone",
					m, snapshot.Name, name).
					// The kind is written in full because KubeVirt 1.7 has one of the same name.
					Advise("Delete that snapshot, which would be deleted with the VM anyway, and retry the removal: kubectl -n %s delete virtualmachinebackups.harvesterhci.io %s",
						vm.Namespace, snapshot.Name)
			}
		}
	}
	return nil
}
