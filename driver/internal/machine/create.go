package machine

import (
	"context"
	"errors"
	"time"

	harvesterv1 "github.com/harvester/harvester/pkg/apis/harvesterhci.io/v1beta1"
	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/input"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/inventory"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ipam"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ownership"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/preflight"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/status"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/release"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// Plan is a machine that has passed its checks.
type Plan struct {
	input.Input
	preflight.Result
	deadline time.Time
}

// Check reads all that the machine needs from Harvester. The create timeout starts here.
func (m *Machine) Check(ctx context.Context, in input.Input) (*Plan, error) {
	ctx, cancel := m.begin(ctx, m.settings.CreateTimeout)
	defer cancel()
	plan := &Plan{Input: in}
	plan.deadline, _ = ctx.Deadline()
	m.log.Stage("Checking images, networks and storage in Harvester")
	return plan, m.inspect(ctx, plan)
}

func (m *Machine) inspect(ctx context.Context, plan *Plan) error {
	plan.Result = new(preflight.Shared).Inspect(ctx, m.client, plan.Input, preflight.ForCreate, 1)
	report := problem.Combine(plan.Checks)
	m.log.Warn(report.Warnings...)
	return report.Err()
}

// Create makes the VM and waits for its address. If a write fails, the earlier writes are undone.
// A VM that was made but does not boot stays, for inspection, until Remove.
func (m *Machine) Create(ctx context.Context, plan *Plan) (status.Addresses, error) {
	ctx, cancel := context.WithDeadline(ctx, plan.deadline)
	defer cancel()
	if err := m.awaitImages(ctx, plan); err != nil {
		return status.Addresses{}, err
	}
	if err := m.write(ctx, plan); err != nil {
		m.undo(ctx)
		return status.Addresses{}, err
	}
	addresses, err := m.awaitAddress(ctx, "")
	if err != nil && !problem.Is(err, problem.VMMissing) {
		m.log.Stage("Giving up; VM %s stays for inspection until the machine is removed", m)
	}
	return addresses, err
}

func (m *Machine) awaitImages(ctx context.Context, plan *Plan) error {
	for len(plan.Importing) > 0 {
		ref := plan.Importing[0]
		percent := 0
		err := m.client.Images(ref.Namespace).Until(ctx, ref.Name,
			func(image *harvesterv1.VirtualMachineImage) (bool, error) {
				if image == nil {
					return false, problem.New(problem.ImageMissing, "image %s was deleted during its import", ref)
				}
				percent = image.Status.Progress
				m.log.Stage("Waiting for image %s: %d%% imported", ref, percent/10*10)
				return preflight.ImageState(image)
			})
		if errors.Is(err, kube.ErrTimeUp) {
			return problem.New(problem.ImageNotReady, "after %s, image %s is %d%% imported",
				m.settings.CreateTimeout, ref, percent)
		}
		if err == nil {
			err = m.inspect(ctx, plan) // The image's size and class are known only now.
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// write creates the Secret before the VM, whose pod could not start without it.
func (m *Machine) write(ctx context.Context, plan *Plan) error {
	// Ctrl-C must not cancel a write, which might then arrive after the removal.
	// After LongestHold, another job may have been given the same addresses.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), min(time.Until(plan.deadline), ipam.LongestHold))
	defer cancel()
	allocator := &ipam.Allocator{Client: m.client, Spec: plan.Spec, MachineID: m.ID, Warn: m.log.Warn}
	addresses, err := allocator.Allocate(ctx)
	if err != nil {
		return err
	}
	identity := manifest.Identity{MachineID: m.ID, PublicKey: m.PublicKey, DriverVersion: release.Version}
	objects, err := manifest.Build(plan.Spec, identity, plan.Facts, addresses)
	if err != nil {
		return err
	}

	m.log.Stage("Creating VM %s", m)
	secret, err := m.createSecret(ctx, objects.Secret)
	if err != nil {
		return err
	}
	vm, err := m.vms().CreateOrGet(ctx, objects.VM)
	if err != nil {
		return err
	}
	if vm.Annotations[manifest.MachineID] != m.ID {
		return problem.New(problem.NameTaken, "VM %s exists already", m)
	}
	m.vmUID = vm.UID

	if _, err := m.secrets().Patch(ctx, secret, kube.Change{Owners: manifest.OwnedBy(vm)}); err != nil {
		return err
	}
	return allocator.Bind(ctx, vm)
}

// createSecret creates the Secret, and replaces one of the same name that a killed create left behind.
func (m *Machine) createSecret(ctx context.Context, wanted *corev1.Secret) (*corev1.Secret, error) {
	secret, err := m.secrets().CreateOrGet(ctx, wanted)
	if err == nil && secret.Labels[manifest.MachineID] != m.ID {
		err = m.deleteIfAbandoned(ctx, secret)
		if err == nil {
			secret, err = m.secrets().CreateOrGet(ctx, wanted)
		}
	}
	if err == nil && secret.Labels[manifest.MachineID] != m.ID {
		err = problem.New(problem.NameTaken, "Secret %s/%s exists already", secret.Namespace, secret.Name)
	}
	return secret, err
}

// deleteIfAbandoned deletes a Secret of this driver's that no VM owns or uses. That is safe even if the
// create that made it is still running: that create then fails to set the Secret's owner, and deletes its VM.
func (m *Machine) deleteIfAbandoned(ctx context.Context, secret *corev1.Secret) error {
	if len(secret.OwnerReferences) > 0 {
		return nil
	}
	earlier := &inventory.Case{Machine: ownership.SavedMachine{Name: m.Name, ID: secret.Labels[manifest.MachineID]}}
	if err := m.source().ReadVolumes(ctx, earlier); err != nil {
		return err
	}
	if earlier.World.VMsUnknown || earlier.Machine.JudgeSecret(secret, nil, earlier.Decide()).Fate != ownership.Delete {
		return nil
	}
	m.log.Stage("Deleting Secret %s, left by an earlier create", secret.Name)
	return m.secrets().DeleteUnchanged(ctx, secret)
}

// undo deletes what a failed create has made. It has its own timeout, because the create's may have expired.
func (m *Machine) undo(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), min(m.settings.RemoveTimeout, 3*lastLookTimeout))
	defer cancel()
	m.log.Stage("Undoing what was created")
	err := m.untilUnchanged(func() error {
		switch vm, err := m.vms().Get(ctx, m.Name); {
		case err != nil:
			return err
		case vm != nil && vm.Annotations[manifest.MachineID] == m.ID:
			return m.removeWithVolumes(ctx, vm)
		default: // The VM was never made, so neither was any volume.
			return m.removeSecretAndAddresses(ctx, nil, ownership.Decision{})
		}
	})
	if err != nil {
		reason := problem.From(err).Seen
		m.log.Warn(problem.New(problem.LeftInPlace, "the failed create could not be fully undone: %s", reason).
			Advise("Removing the machine deletes the rest. Without Rancher, run rancher-machine rm %s.", m.Name))
	}
}
