package machine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/cluster"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/debuglog"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/ipam"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/ownership"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/status"
)

// controllerGrace is how long a removal waits for Harvester's controller to take up a new VM.
const controllerGrace = 10 * time.Second

// Remove deletes the VM and what was created for it. It succeeds only on Harvester's word
// that the VM is gone and that the rest is gone or going, and can be run again at any point.
func (m *Machine) Remove(ctx context.Context) error {
	ctx, cancel := m.begin(ctx, m.settings.RemoveTimeout)
	defer cancel()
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
		m.log.Stage("The machine has no VM on %s. By that URL alone, this is taken to be the Harvester that made it",
			m.Server())
	}
	if err := m.removeWithVolumes(ctx, vm); err != nil {
		return err
	}
	m.log.Stage("Machine %s is removed", m)
	return nil
}

// removeWithVolumes deletes the machine's own VM, which is nil if it is gone already, and then all the rest.
func (m *Machine) removeWithVolumes(ctx context.Context, vm *kubevirtv1.VirtualMachine) error {
	if vm != nil && vm.DeletionTimestamp == nil && !manifest.SeenByHarvester(vm) {
		vm = m.awaitController(ctx, vm)
	}
	decision, err := m.decideVolumes(ctx, vm)
	if err != nil {
		return err
	}
	for _, volume := range decision.Volumes {
		debuglog.Decision("a volume's fate", volume.Reason, debuglog.Fields{
			"pvc": volume.PVC.Name, "fate": volume.Fate,
		})
	}
	if err := m.keepVolumes(ctx, decision.With(ownership.Keep)); err != nil {
		return err
	}
	if vm != nil {
		if err := m.recordDeletion(ctx, vm, decision.With(ownership.Delete)); err != nil {
			return err
		}
		if vm, err = m.deleteVM(ctx, vm); err != nil {
			return err
		}
	}
	var sweep errgroup.Group
	sweep.Go(func() error { return m.sweepVolumes(ctx, vm, decision) })
	sweep.Go(func() error { return m.removeSecretAndAddresses(ctx, vm) })
	return sweep.Wait()
}

// awaitController returns the VM as it was last seen. A VM with no finalizer vanishes at once when it is deleted,
// and the controllers that are still at work on it then create its volumes and its VMI for nobody.
func (m *Machine) awaitController(ctx context.Context, vm *kubevirtv1.VirtualMachine) *kubevirtv1.VirtualMachine {
	m.log.Stage("Waiting for Harvester's controller to take up VM %s", m)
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

// sweepVolumes looks again after a VM's deletion: Harvester's cleanup misses a VM that its
// controller has not seen, and Rancher may have asked for all volumes meanwhile.
func (m *Machine) sweepVolumes(
	ctx context.Context, deleted *kubevirtv1.VirtualMachine, decision ownership.Decision,
) (err error) {
	if err := m.deleteDataVolumes(ctx, decision.DataVolumes); err != nil {
		return err
	}
	if deleted != nil {
		if decision, err = m.decideVolumes(ctx, deleted); err != nil {
			return err
		}
	}
	return m.deleteVolumes(ctx, decision.With(ownership.Delete))
}

func (m *Machine) removeSecretAndAddresses(ctx context.Context, vm *kubevirtv1.VirtualMachine) error {
	if err := m.deleteSecret(ctx, vm); err != nil || !m.HasRanges || m.ID == "" {
		return err
	}
	return ipam.Release(ctx, m.client, m.settings.Namespace, m.ID)
}

// deleteVM returns the VM as it was last seen: Rancher may ask for all volumes only now.
func (m *Machine) deleteVM(ctx context.Context, vm *kubevirtv1.VirtualMachine) (*kubevirtv1.VirtualMachine, error) {
	m.log.Stage("Deleting VM %s", m)
	if err := m.vms().Delete(ctx, vm); err != nil {
		return nil, err
	}
	var holding string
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
		return holding == "", nil
	})
	if errors.Is(err, cluster.ErrTimeUp) {
		err = problem.New(problem.RemoveTimeout, "time is up, and VM %s %s", m, holding)
	}
	return vm, err
}

func (m *Machine) deleteSecret(ctx context.Context, vm *kubevirtv1.VirtualMachine) error {
	secret, err := m.secrets().Get(ctx, manifest.SecretName(m.Name))
	if secret == nil {
		if m.ID == "" && cluster.Forbidden(err) {
			return nil // The stock driver's Secret goes with its owner.
		}
		return err
	}
	hasOwnID := m.ID != "" && secret.Labels[manifest.MachineID] == m.ID
	if hasOwnID || manifest.HasOwner(secret, vm) {
		return m.secrets().Delete(ctx, secret)
	}
	return nil
}
