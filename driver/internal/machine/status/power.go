// Package status says what a VM is doing, and what holds it up. It does no I/O.
package status

import (
	"slices"

	"github.com/rancher/machine/libmachine/state"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
)

// Snapshot is a machine's objects at one moment. VM and VMI may each be nil.
type Snapshot struct {
	VM  *kubevirtv1.VirtualMachine
	VMI *kubevirtv1.VirtualMachineInstance
	// Warnings are the latest warning events about the machine's pod and PVCs.
	Warnings []corev1.Event
}

// Power is a machine's state as libmachine names it. The VM must exist.
func (s Snapshot) Power() state.State {
	switch vmi := s.VMI; {
	case s.VM.DeletionTimestamp != nil:
		return state.Stopping
	case vmi == nil || vmi.IsFinal():
		return s.powerWithoutGuest()
	case vmi.DeletionTimestamp != nil || s.Halted() || s.askedToStop(vmi):
		return state.Stopping
	case s.paused():
		return state.Paused
	case vmi.IsRunning():
		return state.Running
	default:
		return state.Starting
	}
}

func (s Snapshot) powerWithoutGuest() state.State {
	willStart := s.willStart()
	switch {
	case willStart && s.VM.Status.StartFailure != nil:
		return state.Error
	case willStart:
		return state.Starting
	case s.stopIsPending():
		return state.Stopping
	default:
		return state.Stopped
	}
}

// willStart reports whether KubeVirt is going to give the VM a new VMI. The printable status cannot
// tell: a stopped VM may show CrashLoopBackOff or WaitingForVolumeBinding for good.
func (s Snapshot) willStart() bool {
	strategy, _ := s.VM.RunStrategy()
	status := s.VM.Status
	switch {
	case strategy == kubevirtv1.RunStrategyAlways || s.requested(kubevirtv1.StartRequest):
		return true
	case strategy == kubevirtv1.RunStrategyHalted || s.requested(kubevirtv1.StopRequest):
		return false
	case s.VMI != nil:
		return strategy == kubevirtv1.RunStrategyRerunOnFailure && s.VMI.Status.Phase == kubevirtv1.Failed
	case status.PrintableStatus == kubevirtv1.VirtualMachineStatusStarting:
		return true
	case strategy == kubevirtv1.RunStrategyManual:
		return false
	case strategy == kubevirtv1.RunStrategyOnce:
		return true
	case status.RunStrategy != "":
		return status.RunStrategy != strategy // KubeVirt starts a VM once for each change of strategy.
	default: // The VM has never had a VMI, or KubeVirt is too old to record the strategy.
		seenByKubeVirt := s.vmCondition(kubevirtv1.VirtualMachineReady, corev1.ConditionFalse) != nil
		return !seenByKubeVirt || status.PrintableStatus != kubevirtv1.VirtualMachineStatusStopped || s.failure() != nil
	}
}

// StartIsPending reports whether the VM has no guest, and KubeVirt holds a request to start one.
func (s Snapshot) StartIsPending() bool {
	return (s.VMI == nil || s.VMI.IsFinal()) && s.requested(kubevirtv1.StartRequest)
}

// HasNewVMI reports whether there is a VMI that the earlier snapshot lacks.
func (s Snapshot) HasNewVMI(earlier Snapshot) bool {
	return s.VMI != nil && (earlier.VMI == nil || earlier.VMI.UID != s.VMI.UID)
}

// stopIsPending reports whether KubeVirt has yet to take note of a stop.
// Until it has, a start would be refused or lost.
func (s Snapshot) stopIsPending() bool {
	noted := s.VM.Status.RunStrategy
	haltIsNew := s.Halted() && noted != "" && noted != kubevirtv1.RunStrategyHalted
	return haltIsNew || s.requested(kubevirtv1.StopRequest)
}

func (s Snapshot) requested(action kubevirtv1.StateChangeRequestAction) bool {
	hasAction := func(request kubevirtv1.VirtualMachineStateChangeRequest) bool { return request.Action == action }
	return slices.ContainsFunc(s.VM.Status.StateChangeRequests, hasAction)
}

func (s Snapshot) askedToStop(vmi *kubevirtv1.VirtualMachineInstance) bool {
	stopsVMI := func(request kubevirtv1.VirtualMachineStateChangeRequest) bool {
		return request.Action == kubevirtv1.StopRequest && ptr.Deref(request.UID, "") == vmi.UID
	}
	return slices.ContainsFunc(s.VM.Status.StateChangeRequests, stopsVMI)
}

// Halted reports whether the VM's spec says that it must not run.
func (s Snapshot) Halted() bool {
	strategy, _ := s.VM.RunStrategy()
	return strategy == kubevirtv1.RunStrategyHalted
}

// IsCutOff reports whether KubeVirt still calls the guest running although its pod is not ready, as
// when its host is down.
func (s Snapshot) IsCutOff() bool {
	return s.VMI != nil && s.VMI.IsRunning() && !s.paused() &&
		s.condition(kubevirtv1.VirtualMachineInstanceReady, corev1.ConditionFalse) != nil
}

func (s Snapshot) paused() bool {
	return s.condition(kubevirtv1.VirtualMachineInstancePaused, corev1.ConditionTrue) != nil
}

type condition struct{ reason, message string }

// condition returns the condition of that kind and status, or nil. It prefers the VMI's, which the VM mirrors late.
func (s Snapshot) condition(
	kind kubevirtv1.VirtualMachineInstanceConditionType, wanted corev1.ConditionStatus,
) *condition {
	if s.VMI == nil {
		return s.vmCondition(kubevirtv1.VirtualMachineConditionType(kind), wanted)
	}
	for _, c := range s.VMI.Status.Conditions {
		if c.Type == kind && c.Status == wanted {
			return &condition{c.Reason, c.Message}
		}
	}
	return nil
}

func (s Snapshot) vmCondition(kind kubevirtv1.VirtualMachineConditionType, wanted corev1.ConditionStatus) *condition {
	for _, c := range s.VM.Status.Conditions {
		if c.Type == kind && c.Status == wanted {
			return &condition{c.Reason, c.Message}
		}
	}
	return nil
}
