package machine

import (
	"context"
	"errors"

	"github.com/rancher/machine/libmachine/state"
	"k8s.io/apimachinery/pkg/types"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/cluster"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/status"
)

// Start makes the machine run, and waits for its address.
func (m *Machine) Start(ctx context.Context) (status.Addresses, error) { return m.boot(ctx, false) }

// Restart is Start, with a new instance in place of one that runs.
func (m *Machine) Restart(ctx context.Context) (status.Addresses, error) { return m.boot(ctx, true) }

func (m *Machine) boot(ctx context.Context, restart bool) (status.Addresses, error) {
	ctx, cancel := m.begin(ctx, m.settings.CreateTimeout)
	defer cancel()
	now, err := m.existing(ctx)
	if err != nil {
		return status.Addresses{}, err
	}
	var previous types.UID
	if now.Instance != nil {
		previous = now.Instance.UID
	}
	switch power := now.Power(); {
	case power == state.Stopping || power == state.Stopped:
		err = m.startOnceStopped(ctx, power)
	case restart && now.Instance != nil:
		m.log.Stage("Restarting VM %s", m)
		err = m.client.Restart(ctx, m.settings.Namespace, m.Name)
	default:
		previous = ""
	}
	// A conflict means that the same request, perhaps ours with its reply lost, is under way.
	if err != nil && !problem.Is(err, problem.Conflict) {
		return status.Addresses{}, err
	}
	return m.awaitAddress(ctx, previous)
}

func (m *Machine) startOnceStopped(ctx context.Context, power state.State) error {
	if power == state.Stopping {
		if err := m.awaitStopped(ctx); err != nil {
			return err
		}
	}
	return m.client.Start(ctx, m.settings.Namespace, m.Name)
}

// Stop shuts the machine down, or with force gives it no time to, and waits until it is off.
func (m *Machine) Stop(ctx context.Context, force bool) error {
	ctx, cancel := m.begin(ctx, m.settings.RemoveTimeout)
	defer cancel()
	now, err := m.existing(ctx)
	if err != nil || now.Power() == state.Stopped {
		return err
	}
	err = m.client.Stop(ctx, m.settings.Namespace, m.Name, force)
	// KubeVirt refuses to stop a VM between two crashes, and would go on trying to start it.
	if problem.Is(err, problem.Conflict) || err == nil && now.VM.Status.StartFailure != nil {
		err = m.vms().Patch(ctx, now.VM, cluster.Change{RunStrategy: kubevirtv1.RunStrategyHalted})
	}
	if err != nil {
		return err
	}
	if err := m.awaitStopped(ctx); err != nil {
		return err
	}
	m.log.Stage("VM %s is stopped", m)
	return nil
}

func (m *Machine) awaitStopped(ctx context.Context) error {
	m.log.Stage("Waiting for VM %s to stop", m)
	err := m.await(ctx, false, func(now status.Snapshot) (bool, error) {
		if now = m.own(now); now.VM == nil {
			return false, m.missing()
		}
		return now.Power() == state.Stopped, nil
	})
	if errors.Is(err, errTimeUp) {
		return problem.New(problem.StopTimeout, "VM %s has not stopped in time", m)
	}
	return err
}
