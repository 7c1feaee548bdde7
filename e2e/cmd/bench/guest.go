package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/fleet"
)

// The guest cluster's size. At worst, as here, all of its pods are system components.
const (
	guestName     = "large"
	guestNodes    = 100
	podsOfNode    = 50
	volumesOfNode = 20
)

// guestCluster measures diagnose, for which the bed's API server is the guest cluster's too.
// It has a bed of its own, or the other parts' volumes would count as the guest cluster's.
func (s *subject) guestCluster(ctx context.Context) error {
	if s.name != "ours" {
		return nil
	}
	ownBed, err := bed.Start()
	if err != nil {
		return err
	}
	defer ownBed.Close()
	alone := &subject{Bed: ownBed, name: s.name, dir: s.dir}
	defer func() { s.figures = append(s.figures, alone.figures...) }()
	f, err := alone.newSite(ctx)
	if err != nil {
		return err
	}
	project, err := f.project(ctx, guestName)
	if err != nil {
		return err
	}
	project.Intercept(func(w http.ResponseWriter, r *http.Request, call bed.Call, forward http.Handler) {
		if call.String() == "get pods/log" { // There is no kubelet.
			forward = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				fmt.Fprint(w, strings.Repeat(`level=info msg="GRPC call: /csi.v1.Node/NodeGetVolumeStats for pvc-0"`+"\n", 200))
			})
		}
		delayed(w, r, call, forward)
	})
	f.projects = append(f.projects, project)
	kubeconfig := filepath.Join(f.Dir, "guest.kubeconfig")
	pods, err := f.addGuestCluster(ctx, project)
	attachments, volumeErr := f.addVolumes(ctx, project, pods)
	if err := errors.Join(err, volumeErr, project.Grant(ctx, "cluster-admin"),
		os.WriteFile(kubeconfig, []byte(project.Kubeconfig()), 0o600)); err != nil {
		return err
	}
	// diagnose gives an attachment's error two minutes to pass, and a test cannot make an object older.
	overdue := time.Now().Add(2 * time.Minute)
	for _, state := range []struct {
		name       string
		wanted     []string
		status     corev1.ContainerStatus
		attachment storagev1.VolumeAttachmentStatus
	}{
		{
			"healthy", []string{"passed  nodes and pods", "passed  volumes and load balancers"},
			corev1.ContainerStatus{Ready: true}, storagev1.VolumeAttachmentStatus{Attached: true},
		},
		{
			"all failing", []string{"Cause: ComponentUnhealthy", "VolumeStuck"},
			corev1.ContainerStatus{State: corev1.ContainerState{
				Waiting: &corev1.ContainerStateWaiting{Reason: "CreateContainerConfigError", Message: "no such secret"},
			}},
			storagev1.VolumeAttachmentStatus{AttachError: &storagev1.VolumeError{Message: "no such disk"}},
		},
	} {
		state.status.Name = "main"
		err := inParallel(pods, func(pod *corev1.Pod) error {
			pod.Status.Phase, pod.Status.ContainerStatuses = corev1.PodRunning, []corev1.ContainerStatus{state.status}
			return f.Admin.Status().Update(ctx, pod)
		})
		err = errors.Join(err, inParallel(attachments, func(attachment *storagev1.VolumeAttachment) error {
			attachment.Status = state.attachment
			return f.Admin.Status().Update(ctx, attachment)
		}))
		if err != nil {
			return err
		}
		if !state.attachment.Attached {
			bed.Sleep(ctx, time.Until(overdue))
		}
		for range 3 {
			title := fmt.Sprintf("diagnose of %d pods and %d volumes, %s", len(pods), len(attachments), state.name)
			output, err := f.measure(ctx, title,
				"diagnose", "--cluster", guestName, "--guest-kubeconfig", kubeconfig, "--details")
			for _, wanted := range state.wanted {
				if !strings.Contains(output, wanted) {
					return fmt.Errorf("diagnose has not printed %q: %w\n%.2000s", wanted, err, output)
				}
			}
		}
	}
	return nil
}

func inParallel[T any](items []T, do func(T) error) error {
	var doing errgroup.Group
	doing.SetLimit(8)
	for _, item := range items {
		doing.Go(func() error { return do(item) })
	}
	return doing.Wait()
}

func (f *site) addGuestCluster(ctx context.Context, project *bed.Project) (pods []*corev1.Pod, _ error) {
	pool := fleet.Pool{Name: "web", Fields: map[string]string{"vmNamespace": project.Namespace}}
	err := f.Create(ctx, fleet.ClusterObjects(fleet.Workspace, guestName, project.Kubeconfig(), pool)...)
	for i := range guestNodes {
		err = errors.Join(err, f.addMachine(ctx, project, guestName, pool.Name, i))
	}
	var vms kubevirtv1.VirtualMachineList
	err = errors.Join(err, f.Admin.List(ctx, &vms, client.InNamespace(project.Namespace)))
	for _, vm := range vms.Items {
		err = errors.Join(err, f.Create(ctx, &corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Name: vm.Name},
			Spec:       corev1.NodeSpec{ProviderID: "harvester://" + string(vm.UID)},
			Status: corev1.NodeStatus{Addresses: []corev1.NodeAddress{{Type: corev1.NodeInternalIP,
				Address: "127.0.0.1"}}},
		}))
		pods = append(pods, daemonPod("harvester-csi-driver", vm.Name),
			daemonPod("harvester-csi-driver-controllers", vm.Name))
		for i := range podsOfNode - 2 {
			pods = append(pods, daemonPod(fmt.Sprint("component-", i), vm.Name))
		}
	}
	return pods, errors.Join(err, inParallel(pods, func(pod *corev1.Pod) error { return f.Create(ctx, pod) }))
}

// daemonPod is about 8 KB of JSON once it is stored, as a CNI's is.
func daemonPod(component, node string) *corev1.Pod {
	container := corev1.Container{Name: "main", Image: "registry.example.com/" + component}
	for i := range 40 {
		container.Env = append(container.Env,
			corev1.EnvVar{Name: fmt.Sprint("SETTING_", i), Value: strings.Repeat("v", 60)})
	}
	// The owner's kind is unknown to the garbage collector, which therefore leaves the pod alone.
	owner := metav1.OwnerReference{APIVersion: "example.com/v1", Kind: "DaemonSet", Name: component, UID: "1",
		Controller: ptr.To(true)}
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: metav1.NamespaceSystem, Name: component + "-" + node,
			OwnerReferences: []metav1.OwnerReference{owner},
		},
		Spec: corev1.PodSpec{NodeName: node, Containers: []corev1.Container{container}},
	}
}

// addVolumes gives each node its volumes. A claim in the VMs' namespace is both the guest's, and Harvester's PVC.
func (f *site) addVolumes(
	ctx context.Context, project *bed.Project, pods []*corev1.Pod,
) (attachments []*storagev1.VolumeAttachment, _ error) {
	const driver = "driver.harvesterhci.io"
	var objects []client.Object
	for i, pod := range pods {
		if i%podsOfNode >= volumesOfNode {
			continue
		}
		name := fmt.Sprint("pvc-", i)
		claim := project.PVC(name, nil)
		attachment := &storagev1.VolumeAttachment{
			ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("csi-", i)},
			Spec: storagev1.VolumeAttachmentSpec{
				Attacher: driver, NodeName: pod.Spec.NodeName,
				Source: storagev1.VolumeAttachmentSource{PersistentVolumeName: &name},
			},
		}
		attachments = append(attachments, attachment)
		objects = append(objects, claim, attachment, &corev1.PersistentVolume{
			ObjectMeta: metav1.ObjectMeta{Name: name},
			Spec: corev1.PersistentVolumeSpec{
				Capacity:    claim.Spec.Resources.Requests,
				AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
				ClaimRef:    &corev1.ObjectReference{Namespace: claim.Namespace, Name: name},
				PersistentVolumeSource: corev1.PersistentVolumeSource{
					CSI: &corev1.CSIPersistentVolumeSource{Driver: driver, VolumeHandle: name},
				},
			},
		})
	}
	return attachments, inParallel(objects, func(object client.Object) error { return f.Create(ctx, object) })
}
