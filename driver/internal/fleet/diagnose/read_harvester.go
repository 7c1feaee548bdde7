package diagnose

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/status"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// readHarvester reads the VMs that may matter. It returns nil if it could not look.
func (s *snapshot) readHarvester(ctx context.Context, request Request, settings spec.Settings) *harvesterView {
	check := s.reads[vmCheck]
	clusterName := request.Options[spec.OptClusterName]
	if len(request.Names) == 0 && clusterName == "" && s.guest == nil {
		check.Skip("no NAME or --harvester-cluster-name is given")
		return nil
	}
	wanted := func(vm *kubevirtv1.VirtualMachine) bool {
		isNode := func(node *corev1.Node) bool { return node.Name == vm.Name || node.Spec.ProviderID == providerID(vm) }
		hasClusterLabel := vm.Labels[manifest.ClusterLabel] == clusterName ||
			vm.Labels[manifest.ClusterAPILabel] == "controlplane-"+clusterName
		inCluster := clusterName != "" && hasClusterLabel
		return inCluster || slices.Contains(request.Names, vm.Name) ||
			slices.ContainsFunc(s.guest.allNodes(), isNode)
	}
	client, err := kube.ConnectImpatiently(settings.Access, problem.Harvester)
	var view *harvesterView
	if err == nil {
		view, err = readNamespace(ctx, client, settings.Namespace, wanted)
	}
	// If the user gave another source, the default kubeconfig may not be for Harvester at all.
	isNamed := settings.Access.Kubeconfig != nil || settings.Access.File != "" || settings.Access.Context != ""
	hasOtherSource := request.GuestKubeconfig != nil || request.KeyFile != "" || request.Store != ""
	mayBeAnotherCluster := hasOtherSource &&
		!problem.Is(err, problem.CredentialRejected, problem.ClusterForbidden, problem.ClusterUnknown)
	mayNotBeHarvester := problem.Is(err, problem.InvalidKubeconfig) || mayBeAnotherCluster
	if err != nil && !isNamed && mayNotBeHarvester {
		check.Skip("no --harvester-kubeconfig-content is given, and with the usual kubeconfig: %s",
			problem.From(err).Seen)
	} else {
		check.Add(err)
	}
	if view != nil && len(view.vms) > 0 {
		s.setClock(client)
		s.noteHarvester(view)
	}
	return view
}

func readNodes(ctx context.Context, client *kube.Client) ([]*corev1.Node, error) {
	return client.Nodes().List(ctx, kube.Selector{}, func(node *corev1.Node) bool {
		node.Status.Images = nil
		return true
	})
}

// noteHarvester records what could be read beside the VMs.
func (s *snapshot) noteHarvester(view *harvesterView) {
	s.noteRead(vmPodCheck, view.podErr, readInPart)
	s.noteRead(hostCheck, view.hostErr, "they could not be listed")
}

// readNamespace fails only if the VMs or their VMIs cannot be read.
func readNamespace(
	ctx context.Context, client *kube.Client, namespace string, wanted func(*kubevirtv1.VirtualMachine) bool,
) (*harvesterView, error) {
	view := &harvesterView{client: client, title: "Harvester", holders: map[string][]string{}, warnings: warnings{}}
	vms, err := client.VMs(namespace).List(ctx, kube.Selector{}, func(vm *kubevirtv1.VirtualMachine) bool {
		for _, claim := range manifest.AttachedPVCs(vm) {
			view.holders[claim] = append(view.holders[claim], vm.Name)
		}
		return wanted(vm)
	})
	if err != nil {
		return nil, err
	}
	var (
		vmis   []*kubevirtv1.VirtualMachineInstance
		events []*corev1.Event
	)
	vmsByName := byName(vms)
	isWanted := func(vmi *kubevirtv1.VirtualMachineInstance) bool { return vmsByName[vmi.Name] != nil }
	together(
		func() { vmis, err = client.VMIs(namespace).List(ctx, kube.Selector{}, isWanted) },
		// Events only add detail to a fault that shows without them.
		func() { events, _ = client.Events(namespace).List(ctx, kube.Warnings, nil) },
		func() { view.hosts, view.hostErr = readNodes(ctx, client) },
		func() { view.podErr = view.readPodsAndClaims(ctx, namespace) })
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(events, func(a, b *corev1.Event) int { return kube.LastSeen(a).Compare(kube.LastSeen(b)) })
	for _, event := range events {
		view.warnings.note(event)
	}
	for _, vm := range vms {
		snapshot := status.Snapshot{VM: vm}
		if vmi := named(vmis, vm.Name); vmi != nil && manifest.HasOwner(vmi, vm) {
			snapshot.VMI = vmi
		}
		for _, event := range events {
			snapshot = snapshot.WithWarning(event)
		}
		view.vms = append(view.vms, snapshot)
	}
	view.readConsoles(ctx)
	return view, nil
}

func (h *harvesterView) readPodsAndClaims(ctx context.Context, namespace string) error {
	claims, claimErr := h.client.PVCs(namespace).List(ctx, kube.Selector{}, nil)
	if claimErr == nil {
		h.claims = byName(claims)
	}
	pods, err := h.client.Pods(namespace).List(ctx, kube.Selector{Having: kubevirtv1.AppLabel}, keepSlimPod)
	if err != nil {
		return err
	}
	h.pods = map[string][]*corev1.Pod{}
	launchers := byName(pods)
	for _, pod := range pods {
		owner := ownerOf(pod)
		if launcher := launchers[owner.Name]; launcher != nil && isHotPlugger(pod) {
			owner = ownerOf(launcher)
		}
		h.pods[owner.Name] = append(h.pods[owner.Name], pod)
	}
	return claimErr
}

// named returns the object of that name, or nil.
func named[T metav1.Object](objects []T, name string) T {
	return first(objects, func(object T) bool { return object.GetName() == name })
}

func byName[T metav1.Object](objects []T) map[string]T {
	index := make(map[string]T, len(objects))
	for _, object := range objects {
		index[object.GetName()] = object
	}
	return index
}

// vm returns the named VM and its VMI, or an empty snapshot.
func (h *harvesterView) vm(name string) status.Snapshot {
	return first(h.vms, func(s status.Snapshot) bool { return s.VM.Name == name })
}
