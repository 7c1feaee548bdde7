package machine

import (
	"context"
	"errors"

	"github.com/rancher/machine/libmachine/state"
	"k8s.io/apimachinery/pkg/types"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/status"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// Start makes the machine run, and waits for its address.
func (m *Machine) Start(ctx context.Context) (status.Addresses, error) { return m.boot(ctx, false) }

// Restart is like Start, but replaces a running VMI with a new one.
func (m *Machine) Restart(ctx context.Context) (status.Addresses, error) { return m.boot(ctx, true) }

func (m *Machine) boot(ctx context.Context, restart bool) (status.Addresses, error) {
	ctx, cancel := m.begin(ctx, m.settings.CreateTimeout)
	defer cancel()
	ifUnknown := warnOfDoubt
	if restart {
		ifUnknown = failOnDoubt
	}
	now, err := m.existing(ctx, ifUnknown)
	if err != nil {
		return status.Addresses{}, err
	}
	// previous is a VMI that is on its way out, whose address must not count.
	var previous types.UID
	if now.VMI != nil {
		previous = now.VMI.UID
	}
	switch power := now.Power(); {
	case power == state.Stopping || power == state.Stopped:
		err = m.startOnceOff(ctx, now)
	case restart && now.VMI != nil && !now.VMI.IsFinal():
		m.log.Stage("Restarting VM %s", m)
		err = m.unlessUnderWay(ctx, now, m.client.Restart(ctx, m.settings.Namespace, m.Name))
	default:
		previous = ""
	}
	if err != nil {
		return status.Addresses{}, err
	}
	return m.awaitAddress(ctx, previous)
}

// startOnceOff waits for a shutdown to end, and then starts the VM.
// If the shutdown was part of a restart, KubeVirt starts the VM itself.
func (m *Machine) startOnceOff(ctx context.Context, now status.Snapshot) (err error) {
	if now.Power() == state.Stopping {
		now, err = m.awaitPower(ctx, func(s status.Snapshot) bool { return s.Power() != state.Stopping })
	}
	if err != nil || now.Power() != state.Stopped {
		return err
	}
	return m.unlessUnderWay(ctx, now, m.client.Start(ctx, m.settings.Namespace, m.Name))
}

// unlessUnderWay ignores a conflict if the VM's state has changed since before. KubeVirt answers with a conflict
// both when it refuses a request, and when a retry repeats one that it has accepted.
func (m *Machine) unlessUnderWay(ctx context.Context, before status.Snapshot, refusal error) error {
	if !problem.Is(refusal, problem.Conflict) {
		return refusal
	}
	now, err := m.existing(ctx, warnOfDoubt)
	if err != nil {
		return err
	}
	if now.HasNewVMI(before) || now.Power() != before.Power() {
		return nil
	}
	return problem.From(refusal).
		Advise("Set the VM's run strategy to RerunOnFailure in Harvester, and run the command again.")
}

// Stop shuts the machine down, or with force cuts its power, and waits until it is off.
func (m *Machine) Stop(ctx context.Context, force bool) error {
	ctx, cancel := m.begin(ctx, m.settings.RemoveTimeout)
	defer cancel()
	now, err := m.existing(ctx, failOnDoubt)
	for err == nil && now.Power() != state.Stopped {
		if now.StartIsPending() {
			// KubeVirt refuses to stop such a VM, and undoes a halt. It starts a crashed VM again within five minutes.
			m.log.Stage("KubeVirt is about to start VM %s again, and cannot stop it until it has started", m)
			now, err = m.awaitPower(ctx, func(s status.Snapshot) bool { return !s.StartIsPending() })
		} else {
			now, err = m.stopVMI(ctx, now, force)
		}
	}
	if err == nil {
		m.log.Stage("VM %s is stopped", m)
	}
	return err
}

// stopVMI stops the VM. It returns when the VM is off, or when KubeVirt has begun another start first.
func (m *Machine) stopVMI(ctx context.Context, before status.Snapshot, force bool) (status.Snapshot, error) {
	err := m.client.Stop(ctx, m.settings.Namespace, m.Name, force)
	stoppedWhileStarting := err == nil && before.Power() == state.Starting
	// KubeVirt refuses to stop a VM that has no VMI yet, and counts a stop during a start as a crash.
	// Halting the VM, as Harvester's own Stop does, settles both.
	if problem.Is(err, problem.Conflict) || stoppedWhileStarting {
		_, err = m.vms().Patch(ctx, before.VM, kube.Change{Spec: manifest.Halted()})
	}
	if err != nil {
		return before, err
	}
	return m.awaitPower(ctx, func(now status.Snapshot) bool {
		return now.Power() == state.Stopped || now.StartIsPending() || now.HasNewVMI(before)
	})
}

// awaitPower waits for a VM that should be stopping to reach a state that is accepted.
func (m *Machine) awaitPower(
	ctx context.Context, accepted func(status.Snapshot) bool,
) (last status.Snapshot, err error) {
	m.log.Stage("Waiting for VM %s to stop", m)
	err = m.await(ctx, false, func(now status.Snapshot) (bool, error) {
		last = m.own(now)
		if last.VM == nil {
			return false, m.missing()
		}
		return accepted(last), nil
	})
	if errors.Is(err, kube.ErrTimeUp) {
		err = problem.New(problem.StopTimeout, "VM %s has not stopped in time", m)
	}
	return last, err
}
