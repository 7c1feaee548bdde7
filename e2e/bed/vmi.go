package bed

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// VMI is a guest's handle on its VMI. A write that fails, because the VMI is gone, is dropped.
type VMI struct {
	*Project
	VM *kubevirtv1.VirtualMachine
	// PowerCut ends when the guest gets no more time to shut down.
	PowerCut context.Context

	object         *kubevirtv1.VirtualMachineInstance
	stop, cutPower context.CancelFunc
	ran            atomic.Bool
}

// Condition is a condition of a VMI.
type Condition = kubevirtv1.VirtualMachineInstanceCondition

// False is a condition that is not met.
func False(kind kubevirtv1.VirtualMachineInstanceConditionType, reason, message string) Condition {
	return Condition{Type: kind, Status: corev1.ConditionFalse, Reason: reason, Message: message}
}

var (
	ready          = Condition{Type: kubevirtv1.VirtualMachineInstanceReady, Status: corev1.ConditionTrue}
	agentConnected = Condition{Type: kubevirtv1.VirtualMachineInstanceAgentConnected, Status: corev1.ConditionTrue}
)

// update changes the VMI's status, unless the VMI has ended or been replaced.
func (i *VMI) update(ctx context.Context, change func(*kubevirtv1.VirtualMachineInstanceStatus)) {
	object := &kubevirtv1.VirtualMachineInstance{
		ObjectMeta: metav1.ObjectMeta{Namespace: i.VM.Namespace, Name: i.VM.Name},
	}
	_ = i.Change(ctx, object, func() {
		if object.UID != i.object.UID || object.IsFinal() {
			return
		}
		status := &object.Status
		before := object.Status.Phase
		// From these times KubeVirt tells a VM that has run from one that failed to start.
		change(status)
		if status.Phase != before {
			status.PhaseTransitionTimestamps = append(status.PhaseTransitionTimestamps,
				kubevirtv1.VirtualMachineInstancePhaseTransitionTimestamp{
					Phase: status.Phase, PhaseTransitionTimestamp: metav1.Now(),
				})
		}
	})
}

// Run makes the VMI run, with no guest agent yet.
func (i *VMI) Run(ctx context.Context) {
	i.ran.Store(true)
	i.update(ctx, func(status *kubevirtv1.VirtualMachineInstanceStatus) {
		status.Phase = kubevirtv1.Running
		status.NodeName = "host-1"
		status.Conditions = []Condition{ready}
	})
}

// Report connects the guest agent, which lists these interfaces.
func (i *VMI) Report(ctx context.Context, interfaces ...kubevirtv1.VirtualMachineInstanceNetworkInterface) {
	i.update(ctx, func(status *kubevirtv1.VirtualMachineInstanceStatus) {
		status.Interfaces = interfaces
		status.Conditions = []Condition{ready, agentConnected}
	})
}

// Stall gives the VMI these conditions.
func (i *VMI) Stall(ctx context.Context, conditions ...Condition) {
	i.update(ctx, func(status *kubevirtv1.VirtualMachineInstanceStatus) {
		status.Conditions = conditions
		if status.Phase == kubevirtv1.VmPhaseUnset {
			status.Phase = kubevirtv1.Scheduling
		}
	})
}

// ExceedQuota reports that a quota has refused the VMI's pod, for which Harvester halts the VM.
func (i *VMI) ExceedQuota(ctx context.Context, message string) {
	i.Stall(ctx, False("Synchronized", "FailedCreate", "exceeded quota: "+message))
}

// End gives the VMI its last phase.
func (i *VMI) End(ctx context.Context, phase kubevirtv1.VirtualMachineInstancePhase) {
	i.update(ctx, func(status *kubevirtv1.VirtualMachineInstanceStatus) {
		status.Phase = phase
		status.Conditions = nil
	})
}

// Crash fails the start. KubeVirt would wait from 10 s up before it tries again; here it waits for backoff.
func (i *VMI) Crash(ctx context.Context, backoff time.Duration) {
	ctx = context.WithoutCancel(ctx) // KubeVirt deletes the failed VMI, which ends ctx.
	// No real guest fails before KubeVirt has taken note of its start. One that does is never started again.
	_ = Eventually(ctx, 10*time.Second, func() error {
		vm := &kubevirtv1.VirtualMachine{}
		if err := i.Admin.Get(ctx, client.ObjectKeyFromObject(i.VM), vm); err != nil {
			return client.IgnoreNotFound(err)
		}
		if !vm.Status.Created || len(vm.Status.StateChangeRequests) > 0 {
			return errors.New("the start is not noted yet")
		}
		return nil
	})
	i.End(ctx, kubevirtv1.Failed)
	_ = Eventually(ctx, 10*time.Second, func() error {
		vm := &kubevirtv1.VirtualMachine{}
		if err := i.Admin.Get(ctx, client.ObjectKeyFromObject(i.VM), vm); err != nil {
			return client.IgnoreNotFound(err)
		}
		failure := vm.Status.StartFailure
		if failure == nil || failure.LastFailedVMIUID != i.object.UID {
			return errors.New("the failure is not counted yet")
		}
		failure.RetryAfterTimestamp = &metav1.Time{Time: time.Now().Add(backoff)}
		return i.Admin.Status().Update(ctx, vm)
	})
}

// Warn records a warning event about an object of the project.
func (p *Project) Warn(ctx context.Context, kind, name, reason, message string) {
	_ = p.Create(ctx, &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{Namespace: p.Namespace, GenerateName: "event-"},
		InvolvedObject: corev1.ObjectReference{Kind: kind, Namespace: p.Namespace, Name: name},
		Type:           corev1.EventTypeWarning, Reason: reason, Message: message,
	})
}
