package machine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/cluster"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/ipam"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/status"
)

// Remove deletes the VM and what was created for it. It succeeds only on Harvester's word
// that the VM is gone and that the rest is gone or going, and can be run again at any point.
func (m *Machine) Remove(ctx context.Context) error {
	ctx, cancel := m.begin(ctx, m.settings.RemoveTimeout)
	defer cancel()
	if err := m.remove(ctx, true); err != nil {
		return err
	}
	m.log.Stage("Machine %s is removed", m)
	return nil
}

// remove leaves volumes alone when there is no VM and, as in a create that failed to make it, never was.
func (m *Machine) remove(ctx context.Context, mayHaveExisted bool) error {
	vm, err := m.findForRemoval(ctx)
	if err != nil {
		return err
	}
	if vm != nil {
		if err := m.markClaims(ctx, vm); err != nil {
			return err
		}
		if vm, err = m.deleteVM(ctx, vm); err != nil {
			return err
		}
	}
	var sweep errgroup.Group
	if vm != nil || mayHaveExisted {
		sweep.Go(func() error { return m.deleteClaims(ctx, vm) })
	}
	sweep.Go(func() error { return m.deleteSecret(ctx, vm) })
	if m.HasRanges && m.ID != "" {
		sweep.Go(func() error { return ipam.Release(ctx, m.client, m.settings.Namespace, m.ID) })
	}
	return sweep.Wait()
}

func (m *Machine) findForRemoval(ctx context.Context) (*kubevirtv1.VirtualMachine, error) {
	vm, err := m.vms().Get(ctx, m.Name)
	if err != nil || vm != nil && m.OwnsVM(vm) {
		return vm, err
	}
	if m.CreatedOn != "" && m.CreatedOn != m.Server() {
		return nil, problem.New(problem.NotHarvester, "VM %s was created on %s, and the kubeconfig now points at %s", m, m.CreatedOn, m.Server())
	}
	if vm != nil {
		m.log.Warn(problem.New(problem.LeftInPlace, "VM %s was not made for this machine, so it stays", m))
	}
	return nil, nil
}

// markClaims has Harvester delete the claims with the VM, so that they go even if this job is killed.
// It also replaces any list that is there, since Harvester deletes whatever that names.
func (m *Machine) markClaims(ctx context.Context, vm *kubevirtv1.VirtualMachine) error {
	claims, err := m.doomedClaims(ctx, vm)
	if err != nil {
		return err
	}
	names := slices.Sorted(maps.Keys(claims))
	wanted, listed := strings.Join(names, ","), vm.Annotations[manifest.RemovedClaimsAnnotation]
	if wanted == listed {
		return nil
	}
	err = m.vms().Patch(ctx, vm, cluster.Change{Annotations: map[string]string{manifest.RemovedClaimsAnnotation: wanted}})
	if err == nil || ctx.Err() != nil {
		return err
	}
	// The update runs all of Harvester's admission, which a deleted network is enough to fail.
	for name := range strings.SplitSeq(listed, ",") {
		if name = strings.TrimSpace(name); name == "" || claims[name] != nil || vm.DeletionTimestamp != nil {
			continue
		}
		if claim, readErr := m.claims().Get(ctx, name); claim != nil || readErr != nil {
			return problem.New(problem.VolumeAtRisk, "deleting VM %s would also delete %s, which is not its own, because %s lists it and cannot be changed: %s",
				m, name, manifest.RemovedClaimsAnnotation, problem.From(err).Seen)
		}
	}
	m.log.Stage("The volumes will be deleted after the VM, which refused an update: %s", problem.From(err).Seen)
	return nil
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
		if now.Instance != nil && manifest.HasOwner(now.Instance, vm) {
			holding = fmt.Sprintf("still has an instance, which is %s on host %q", now.Instance.Status.Phase, now.Instance.Status.NodeName)
		}
		return holding == "", nil
	})
	if errors.Is(err, errTimeUp) {
		err = problem.New(problem.RemoveTimeout, "time is up, and VM %s %s", m, holding)
	}
	return vm, err
}

func (m *Machine) deleteSecret(ctx context.Context, vm *kubevirtv1.VirtualMachine) error {
	secret, err := m.secrets().Get(ctx, manifest.SecretName(m.Name))
	if secret == nil {
		if m.ID == "" && cluster.Hidden(err) {
			return nil // The stock driver's Secret goes with its owner.
		}
		return err
	}
	if m.ID != "" && secret.Labels[manifest.MachineID] == m.ID || manifest.HasOwner(secret, vm) {
		return m.secrets().Delete(ctx, secret)
	}
	return nil
}
