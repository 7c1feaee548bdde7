// Package status says what a VM is doing, and what holds it up. It does no I/O.
package status

import (
	"github.com/rancher/machine/libmachine/state"
	corev1 "k8s.io/api/core/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"
)

// Snapshot is a machine's objects at one moment. Either may be nil.
type Snapshot struct {
	VM       *kubevirtv1.VirtualMachine
	Instance *kubevirtv1.VirtualMachineInstance
	// Warnings are the latest warning events about the machine's pod and claims.
	Warnings []corev1.Event
}

// Power is a machine's state as libmachine names it. The VM must exist.
func (s Snapshot) Power() state.State {
	switch instance := s.Instance; {
	case s.VM.DeletionTimestamp != nil:
		return state.Stopping
	case instance == nil || instance.IsFinal():
		return s.powerWithoutGuest()
	case instance.DeletionTimestamp != nil || s.Halted():
		return state.Stopping
	case s.paused():
		return state.Paused
	case instance.IsRunning():
		return state.Running
	default:
		return state.Starting
	}
}

// Between two attempts a crash-looping VM has no instance either, yet is not stopped.
func (s Snapshot) powerWithoutGuest() state.State {
	switch {
	case s.Halted():
		return state.Stopped
	case s.VM.Status.StartFailure != nil:
		return state.Error
	case s.VM.Status.PrintableStatus == kubevirtv1.VirtualMachineStatusStopped && len(s.VM.Status.StateChangeRequests) == 0:
		return state.Stopped
	default:
		return state.Starting
	}
}

// Halted reports whether the VM's spec says that it must not run.
func (s Snapshot) Halted() bool {
	strategy, _ := s.VM.RunStrategy()
	return strategy == kubevirtv1.RunStrategyHalted
}

func (s Snapshot) paused() bool {
	return s.condition(string(kubevirtv1.VirtualMachineInstancePaused), corev1.ConditionTrue) != nil
}

type condition struct{ reason, message string }

// condition finds one with the given status. The VM mirrors its instance's conditions, but late.
func (s Snapshot) condition(kind string, wanted corev1.ConditionStatus) *condition {
	if s.Instance != nil {
		for _, c := range s.Instance.Status.Conditions {
			if string(c.Type) == kind && c.Status == wanted {
				return &condition{c.Reason, c.Message}
			}
		}
		return nil
	}
	for _, c := range s.VM.Status.Conditions {
		if string(c.Type) == kind && c.Status == wanted {
			return &condition{c.Reason, c.Message}
		}
	}
	return nil
}
