package bed

import (
	"context"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// host stands in for all that needs a real node: storage, and what moves a VMI through its phases.
type host struct {
	*Bed
	vmis    map[types.UID]*VMI // Used by one event handler only.
	working sync.WaitGroup
}

func (b *Bed) startHost(ctx context.Context) error {
	h := &host{Bed: b, vmis: map[types.UID]*VMI{}}
	ctx, cancel := context.WithCancel(ctx)
	b.OnClose(func() {
		cancel()
		h.working.Wait()
	})
	for kind, handler := range map[client.Object]toolscache.ResourceEventHandlerFuncs{
		&corev1.PersistentVolumeClaim{}: {AddFunc: func(object any) { h.provide(ctx, object.(client.Object), h.bind) }},
		&cdiv1.DataVolume{}: {AddFunc: func(object any) {
			h.provide(ctx, object.(client.Object), h.clone)
		}},
		&kubevirtv1.VirtualMachineInstance{}: {
			AddFunc: func(object any) { h.launch(ctx, object.(*kubevirtv1.VirtualMachineInstance)) },
			UpdateFunc: func(_, object any) {
				h.heed(object.(*kubevirtv1.VirtualMachineInstance))
				h.releaseOrphan(ctx, object.(*kubevirtv1.VirtualMachineInstance))
			},
			DeleteFunc: h.forget,
		},
	} {
		informer, err := b.cache.GetInformer(ctx, kind)
		if err != nil {
			return err
		}
		must(informer.AddEventHandler(handler))
	}
	return nil
}

func (h *host) launch(ctx context.Context, object *kubevirtv1.VirtualMachineInstance) {
	project := h.project(object.Namespace)
	vm := &kubevirtv1.VirtualMachine{}
	if project == nil || h.Admin.Get(ctx, client.ObjectKeyFromObject(object), vm) != nil {
		return
	}
	script := project.script()
	i := &VMI{Project: project, VM: vm, object: object}
	i.PowerCut, i.cutPower = context.WithCancel(ctx)
	running, stop := context.WithCancel(i.PowerCut)
	i.stop = stop
	h.vmis[object.UID] = i
	h.working.Go(func() {
		if i.awaitVolumes(running) {
			script.Guest(running, i)
		}
		<-running.Done()
		if i.ran.Load() {
			Sleep(i.PowerCut, script.Shutdown)
		}
		// As in KubeVirt, only a guest that ran and then shut down by itself has succeeded.
		phase := kubevirtv1.Failed
		if i.ran.Load() && i.PowerCut.Err() == nil {
			phase = kubevirtv1.Succeeded
		}
		i.End(ctx, phase)
	})
	h.heed(object)
}

func (h *host) heed(object *kubevirtv1.VirtualMachineInstance) {
	i := h.vmis[object.UID]
	switch {
	case i == nil || object.DeletionTimestamp == nil:
	case ptr.Deref(object.Spec.TerminationGracePeriodSeconds, 1) == 0:
		i.cutPower()
	default:
		i.stop()
	}
}

// releaseOrphan does as KubeVirt's VMI controller: a VMI that has outlived its VM loses that VM's finalizer.
func (h *host) releaseOrphan(ctx context.Context, object *kubevirtv1.VirtualMachineInstance) {
	const finalizer = kubevirtv1.VirtualMachineControllerFinalizer
	isRunning := h.vmis[object.UID] != nil && !object.IsFinal()
	if object.DeletionTimestamp == nil || isRunning || !slices.Contains(object.Finalizers, finalizer) {
		return
	}
	h.working.Go(func() {
		vmi := object.DeepCopy()
		if apierrors.IsNotFound(h.Admin.Get(ctx, client.ObjectKeyFromObject(vmi), &kubevirtv1.VirtualMachine{})) {
			vmi.Finalizers = slices.DeleteFunc(vmi.Finalizers, func(name string) bool { return name == finalizer })
			_ = h.Admin.Update(ctx, vmi) // After a conflict, the other change calls this again.
		}
	})
}

func (h *host) forget(deleted any) {
	if object, known := deleted.(*kubevirtv1.VirtualMachineInstance); known && h.vmis[object.UID] != nil {
		h.vmis[object.UID].cutPower()
		delete(h.vmis, object.UID)
	}
}

// awaitVolumes holds the VMI back as its pod would be, and reports whether it may go on.
func (i *VMI) awaitVolumes(ctx context.Context) bool {
	stalled := false
	for began := time.Now(); ; {
		missing, bound := i.lookAtVolumes(ctx)
		if bound {
			break
		}
		// Harvester creates the PVCs at the same moment as KubeVirt does the VMI.
		if missing != "" && !stalled && time.Since(began) > 200*time.Millisecond {
			message := "PVC " + i.VM.Namespace + "/" + missing + " does not exist, waiting for it to appear"
			i.Stall(ctx, False("Synchronized", "FailedPvcNotFound", message),
				False("PodScheduled", "Unschedulable", message))
			stalled = true
		}
		if !Sleep(ctx, 10*time.Millisecond) {
			return false
		}
	}
	if stalled {
		i.Stall(ctx)
	}
	return true
}

func (i *VMI) lookAtVolumes(ctx context.Context) (missing string, bound bool) {
	bound = true
	for _, volume := range i.object.Spec.Volumes {
		source := volume.PersistentVolumeClaim
		if source == nil || source.Hotpluggable {
			continue
		}
		pvc := &corev1.PersistentVolumeClaim{}
		if i.cache.Get(ctx, client.ObjectKey{Namespace: i.VM.Namespace, Name: source.ClaimName}, pvc) != nil {
			return source.ClaimName, false
		}
		bound = bound && pvc.Status.Phase == corev1.ClaimBound
	}
	return "", bound
}
