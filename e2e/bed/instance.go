package bed

import (
	"cmp"
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

const (
	instanceFinalizer = "foregroundDeleteVirtualMachine"
	shownStatus       = "bed.test/printable-status"
)

// Script says how a project's VMs behave.
type Script struct {
	// Guest plays each instance. Its context ends when the instance is told to stop.
	Guest Guest
	// Shutdown is how long a stop takes, unless it is forced.
	Shutdown time.Duration
	// InstanceRefusal, if set, is why KubeVirt cannot create an instance.
	InstanceRefusal string
	// NoClaims has Harvester fail to create volumes, and Frozen has the controllers do nothing at all.
	NoClaims, Frozen bool
}

// Guest plays one instance, from its creation on.
type Guest func(ctx context.Context, i *Instance)

// Boots is a simulated guest that runs after a while, and then reports an address on its first NIC.
func Boots(after time.Duration, addresses ...string) Guest {
	return func(ctx context.Context, i *Instance) {
		i.Run(ctx)
		if Sleep(ctx, after) {
			i.Report(ctx, NIC("nic-0", addresses...))
		}
	}
}

// NIC is an interface as the guest agent reports it.
func NIC(name string, addresses ...string) kubevirtv1.VirtualMachineInstanceNetworkInterface {
	return kubevirtv1.VirtualMachineInstanceNetworkInterface{Name: name, IP: cmp.Or(addresses...), IPs: addresses}
}

// Instance is a guest's handle on its objects. A write that fails, because the instance is gone, is dropped.
type Instance struct {
	*Bed
	VM *kubevirtv1.VirtualMachine
	// PowerCut ends when the instance gets no more time to shut down.
	PowerCut context.Context

	object    *kubevirtv1.VirtualMachineInstance
	stop, cut context.CancelFunc
	off       chan struct{}
}

func (c *controller) launch(ctx context.Context, vm *kubevirtv1.VirtualMachine, script Script) error {
	object := &kubevirtv1.VirtualMachineInstance{ObjectMeta: *vm.Spec.Template.ObjectMeta.DeepCopy(), Spec: vm.Spec.Template.Spec}
	object.Namespace, object.Name, object.Finalizers = vm.Namespace, vm.Name, []string{instanceFinalizer}
	object.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(vm, kubevirtv1.VirtualMachineGroupVersionKind)}
	object.Status.Phase = kubevirtv1.Scheduling
	if err := c.Admin.Create(ctx, object); err != nil {
		return err
	}
	i := &Instance{Bed: c.Bed, VM: vm.DeepCopy(), object: object, off: make(chan struct{})}
	i.PowerCut, i.cut = context.WithCancel(ctx)
	ctx, i.stop = context.WithCancel(i.PowerCut)
	c.guests.Store(object.UID, i)
	c.running.Go(func() {
		script.Guest(ctx, i)
		<-ctx.Done()
		Sleep(i.PowerCut, script.Shutdown)
		close(i.off)
		c.queue.Add(client.ObjectKeyFromObject(vm))
	})
	return nil
}

func (c *controller) shutDown(ctx context.Context, object *kubevirtv1.VirtualMachineInstance) error {
	if guest, known := c.guests.Load(object.UID); known {
		guest.(*Instance).stop()
		select {
		case <-guest.(*Instance).off:
		default:
			return nil
		}
	}
	controllerutil.RemoveFinalizer(object, instanceFinalizer)
	return client.IgnoreNotFound(c.Admin.Update(ctx, object))
}

func (c *controller) cutPower(instance types.UID) {
	if guest, known := c.guests.Load(instance); known {
		guest.(*Instance).cut()
	}
}

// Update changes the instance.
func (i *Instance) Update(ctx context.Context, change func(*kubevirtv1.VirtualMachineInstance)) {
	object := &kubevirtv1.VirtualMachineInstance{ObjectMeta: metav1.ObjectMeta{Namespace: i.VM.Namespace, Name: i.VM.Name}}
	_ = i.Change(ctx, object, func() {
		if object.UID == i.object.UID {
			change(object)
		}
	})
}

// Run makes the instance run, with no guest agent yet.
func (i *Instance) Run(ctx context.Context) {
	i.Update(ctx, func(object *kubevirtv1.VirtualMachineInstance) {
		object.Status.Phase, object.Status.NodeName, object.Status.Conditions = kubevirtv1.Running, "host-1", nil
		delete(object.Annotations, shownStatus)
	})
}

// Report connects the guest agent, which lists these interfaces.
func (i *Instance) Report(ctx context.Context, interfaces ...kubevirtv1.VirtualMachineInstanceNetworkInterface) {
	i.Update(ctx, func(object *kubevirtv1.VirtualMachineInstance) {
		object.Status.Interfaces = interfaces
		object.Status.Conditions = []kubevirtv1.VirtualMachineInstanceCondition{{Type: kubevirtv1.VirtualMachineInstanceAgentConnected, Status: corev1.ConditionTrue}}
	})
}

// Stall gives the instance these conditions, and its VM this status.
func (i *Instance) Stall(ctx context.Context, shown kubevirtv1.VirtualMachinePrintableStatus, conditions ...kubevirtv1.VirtualMachineInstanceCondition) {
	i.Update(ctx, func(object *kubevirtv1.VirtualMachineInstance) {
		metav1.SetMetaDataAnnotation(&object.ObjectMeta, shownStatus, string(shown))
		object.Status.Conditions = conditions
	})
}

// HaltForQuota does what Harvester does to a VM that its project cannot afford.
func (i *Instance) HaltForQuota(ctx context.Context, message string) {
	_ = i.Change(ctx, i.VM, func() {
		i.VM.Annotations["harvesterhci.io/insufficient-resource-quota"] = message
		i.VM.Spec.RunStrategy = ptr.To(kubevirtv1.RunStrategyHalted)
	})
}

// Crash ends the instance as one more failed start. The next comes after backoff.
func (i *Instance) Crash(ctx context.Context, backoff time.Duration) {
	_ = i.ChangeStatus(ctx, i.VM, func() {
		failure := cmp.Or(i.VM.Status.StartFailure, &kubevirtv1.VirtualMachineStartFailure{})
		failure.ConsecutiveFailCount++
		failure.RetryAfterTimestamp = &metav1.Time{Time: time.Now().Add(backoff)}
		i.VM.Status.StartFailure = failure
	})
	_ = i.Admin.Delete(ctx, i.object)
}

// Warn records a warning event about an object of the namespace.
func (i *Instance) Warn(ctx context.Context, kind, name, reason, message string) {
	_ = i.Create(ctx, &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{Namespace: i.VM.Namespace, GenerateName: "event-"},
		InvolvedObject: corev1.ObjectReference{Kind: kind, Namespace: i.VM.Namespace, Name: name},
		Type:           corev1.EventTypeWarning, Reason: reason, Message: message,
	})
}
