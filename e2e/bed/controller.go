package bed

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"sync"
	"time"

	harvesterv1 "github.com/harvester/harvester/pkg/apis/harvesterhci.io/v1beta1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

const (
	harvesterFinalizer = "wrangler.cattle.io/VMController.CleanupPVCAndSnapshot"
	kubevirtFinalizer  = "kubevirt.io/virtualMachineControllerFinalize"
)

// controller stands in for Harvester's and KubeVirt's VM controllers. The project's Script says how its VMs behave.
type controller struct {
	*Bed
	queue   workqueue.TypedRateLimitingInterface[client.ObjectKey]
	locks   sync.Map // By key.
	stopped sync.Map // By VM UID: whether it was stopped, which leaves its run strategy alone.
	guests  sync.Map // By instance UID.
	running sync.WaitGroup
}

func (b *Bed) startController(ctx context.Context) error {
	c := &controller{Bed: b, queue: workqueue.NewTypedRateLimitingQueue(workqueue.NewTypedItemExponentialFailureRateLimiter[client.ObjectKey](5*time.Millisecond, time.Second))}
	b.controller = c
	enqueue := func(object any) {
		if name, err := toolscache.DeletionHandlingObjectToName(object); err == nil {
			c.queue.Add(name.AsNamespacedName())
		}
	}
	for _, kind := range []client.Object{&kubevirtv1.VirtualMachine{}, &kubevirtv1.VirtualMachineInstance{}} {
		informer, err := b.cache.GetInformer(ctx, kind)
		if err != nil {
			return err
		}
		must(informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{AddFunc: enqueue, DeleteFunc: enqueue, UpdateFunc: func(_, object any) { enqueue(object) }}))
	}
	ctx, cancel := context.WithCancel(ctx)
	for range 8 {
		c.running.Go(func() { c.work(ctx) })
	}
	b.onClose(func() {
		cancel()
		c.queue.ShutDown()
		c.guests.Range(func(uid, _ any) bool {
			c.cutPower(uid.(types.UID))
			return true
		})
		c.running.Wait()
	})
	return nil
}

func (c *controller) work(ctx context.Context) {
	for {
		key, closed := c.queue.Get()
		if closed {
			return
		}
		if err := c.reconcile(ctx, key); err != nil {
			c.queue.AddRateLimited(key)
		} else {
			c.queue.Forget(key)
		}
		c.queue.Done(key)
	}
}

func (c *controller) lock(key client.ObjectKey) (unlock func()) {
	mutex, _ := c.locks.LoadOrStore(key, &sync.Mutex{})
	mutex.(*sync.Mutex).Lock()
	return mutex.(*sync.Mutex).Unlock
}

func (c *controller) read(ctx context.Context, key client.ObjectKey) (*kubevirtv1.VirtualMachine, *kubevirtv1.VirtualMachineInstance, error) {
	vm, instance := &kubevirtv1.VirtualMachine{}, &kubevirtv1.VirtualMachineInstance{}
	vmErr, instanceErr := c.Admin.Get(ctx, key, vm), c.Admin.Get(ctx, key, instance)
	if vmErr != nil {
		vm = nil
	}
	if instanceErr != nil {
		instance = nil
	}
	return vm, instance, cmp.Or(client.IgnoreNotFound(vmErr), client.IgnoreNotFound(instanceErr))
}

func (c *controller) reconcile(ctx context.Context, key client.ObjectKey) error {
	defer c.lock(key)()
	project := c.project(key.Namespace)
	vm, instance, err := c.read(ctx, key)
	if project == nil || err != nil {
		return err
	}
	if instance != nil && instance.DeletionTimestamp != nil {
		if err := c.shutDown(ctx, instance); err != nil {
			return err
		}
	}
	script := project.script()
	switch {
	case vm == nil || script.Frozen:
		return nil
	case vm.DeletionTimestamp != nil:
		return c.finalize(ctx, vm, instance)
	case controllerutil.AddFinalizer(vm, kubevirtFinalizer):
		controllerutil.AddFinalizer(vm, harvesterFinalizer)
		return c.Admin.Update(ctx, vm)
	}
	if instance == nil && !script.NoClaims {
		if err := c.createClaims(ctx, vm); err != nil {
			return err
		}
	}
	stopped, _ := c.stopped.Load(vm.UID)
	backoff := time.Duration(0)
	if vm.Status.StartFailure != nil {
		backoff = time.Until(vm.Status.StartFailure.RetryAfterTimestamp.Time)
	}
	switch {
	case halted(vm) && instance != nil && instance.DeletionTimestamp == nil:
		return c.Admin.Delete(ctx, instance)
	case instance != nil || halted(vm) || stopped == true || script.InstanceRefusal != "":
	case backoff > 0:
		c.queue.AddAfter(key, backoff)
	default:
		return c.launch(ctx, vm, script)
	}
	return c.writeStatus(ctx, vm, instance, script)
}

func halted(vm *kubevirtv1.VirtualMachine) bool {
	return ptr.Deref(vm.Spec.RunStrategy, "") == kubevirtv1.RunStrategyHalted
}

func (c *controller) createClaims(ctx context.Context, vm *kubevirtv1.VirtualMachine) error {
	var templates []corev1.PersistentVolumeClaim
	_ = json.Unmarshal([]byte(vm.Annotations["harvesterhci.io/volumeClaimTemplates"]), &templates) // Admission has checked it.
	for _, claim := range templates {
		claim.Namespace = vm.Namespace
		class, image := &storagev1.StorageClass{}, &harvesterv1.VirtualMachineImage{}
		if err := c.Admin.Get(ctx, client.ObjectKey{Name: *claim.Spec.StorageClassName}, class); err != nil {
			return err
		}
		namespace, name, fromImage := strings.Cut(claim.Annotations["harvesterhci.io/imageId"], "/")
		if fromImage && c.Admin.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, image) != nil {
			continue
		}
		if image.Spec.Backend == harvesterv1.VMIBackendCDI {
			claim.Labels, claim.Annotations = map[string]string{"app": "containerized-data-importer"}, nil
		}
		metav1.SetMetaDataAnnotation(&claim.ObjectMeta, "volume.kubernetes.io/storage-provisioner", class.Provisioner)
		if err := c.Admin.Create(ctx, &claim); client.IgnoreAlreadyExists(err) != nil {
			return err
		}
	}
	return nil
}

// finalize deletes every claim that the annotation names, without asking whose it is, as Harvester does.
func (c *controller) finalize(ctx context.Context, vm *kubevirtv1.VirtualMachine, instance *kubevirtv1.VirtualMachineInstance) error {
	if instance != nil && instance.DeletionTimestamp == nil {
		if err := c.Admin.Delete(ctx, instance); err != nil {
			return err
		}
	}
	changed := instance == nil && controllerutil.RemoveFinalizer(vm, kubevirtFinalizer)
	if controllerutil.RemoveFinalizer(vm, harvesterFinalizer) {
		changed = true
		for _, name := range strings.FieldsFunc(vm.Annotations["harvesterhci.io/removedPersistentVolumeClaims"], func(c rune) bool { return c == ',' }) {
			claim := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Namespace: vm.Namespace, Name: name}}
			if err := c.Admin.Delete(ctx, claim); client.IgnoreNotFound(err) != nil {
				return err
			}
		}
	}
	if !changed {
		return nil
	}
	return client.IgnoreNotFound(c.Admin.Update(ctx, vm))
}

func (c *controller) writeStatus(ctx context.Context, vm *kubevirtv1.VirtualMachine, instance *kubevirtv1.VirtualMachineInstance, script Script) error {
	before := vm.Status.DeepCopy()
	running := instance != nil && instance.IsRunning()
	if running || halted(vm) {
		vm.Status.StartFailure = nil
	}
	vm.Status.Created, vm.Status.Ready, vm.Status.Conditions = instance != nil, running, nil
	switch {
	case instance == nil && vm.Status.StartFailure != nil:
		vm.Status.PrintableStatus = kubevirtv1.VirtualMachineStatusCrashLoopBackOff
	case instance == nil || instance.IsFinal():
		vm.Status.PrintableStatus = kubevirtv1.VirtualMachineStatusStopped
	case instance.DeletionTimestamp != nil:
		vm.Status.PrintableStatus = kubevirtv1.VirtualMachineStatusStopping
	case instance.Annotations[shownStatus] != "":
		vm.Status.PrintableStatus = kubevirtv1.VirtualMachinePrintableStatus(instance.Annotations[shownStatus])
	case running:
		vm.Status.PrintableStatus = kubevirtv1.VirtualMachineStatusRunning
	default:
		vm.Status.PrintableStatus = kubevirtv1.VirtualMachineStatusStarting
	}
	if instance == nil && script.InstanceRefusal != "" {
		vm.Status.Conditions = []kubevirtv1.VirtualMachineCondition{{Type: kubevirtv1.VirtualMachineFailure, Status: corev1.ConditionTrue, Reason: "FailedCreate", Message: script.InstanceRefusal}}
	}
	if equality.Semantic.DeepEqual(before, &vm.Status) {
		return nil
	}
	return c.Admin.Status().Update(ctx, vm)
}
