package diagnose

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/cluster"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/status"
)

// clusterAPILabel marks the control-plane VMs of Cluster API's provider. Its workers have no such mark.
const clusterAPILabel = "harvestercluster/machinetype"

// readHarvester returns the VMs that may matter, or nil if it could not look.
func readHarvester(ctx context.Context, request Request, settings spec.Settings, guestCluster *clusterView, check *problem.Check) []status.Snapshot {
	clusterName := request.Options["cluster-name"]
	if len(request.Names) == 0 && clusterName == "" && guestCluster == nil {
		check.Skip("no NAME or --harvester-cluster-name is given")
		return nil
	}
	wanted := func(vm *kubevirtv1.VirtualMachine) bool {
		isNode := func(node *corev1.Node) bool { return node.Name == vm.Name || node.Spec.ProviderID == providerID(vm) }
		inCluster := clusterName != "" && (vm.Labels[manifest.ClusterLabel] == clusterName || vm.Labels[clusterAPILabel] == "controlplane-"+clusterName)
		return inCluster || slices.Contains(request.Names, vm.Name) || slices.ContainsFunc(guestCluster.allNodes(), isNode)
	}
	vms, err := readVMs(ctx, settings, wanted)
	if err != nil && settings.Access.Kubeconfig == nil {
		// The user may have meant to give no Harvester at all.
		check.Skip("no --harvester-kubeconfig-content is given, and with the usual kubeconfig: %s", problem.From(err).Seen)
	} else {
		check.Add(err)
	}
	return vms
}

func readVMs(ctx context.Context, settings spec.Settings, wanted func(*kubevirtv1.VirtualMachine) bool) ([]status.Snapshot, error) {
	client, err := cluster.ConnectImpatiently(settings.Access, problem.Harvester)
	if err != nil {
		return nil, err
	}
	vms, err := client.VMs(settings.Namespace).List(ctx, cluster.Selector{}, wanted)
	if err != nil {
		return nil, err
	}
	snapshots := make([]status.Snapshot, len(vms))
	for i, vm := range vms {
		snapshots[i].VM = vm
	}
	_, err = client.Instances(settings.Namespace).List(ctx, cluster.Selector{}, func(instance *kubevirtv1.VirtualMachineInstance) bool {
		if i := slices.IndexFunc(vms, func(vm *kubevirtv1.VirtualMachine) bool { return manifest.HasOwner(instance, vm) }); i >= 0 {
			snapshots[i].Instance = instance
		}
		return false
	})
	if err != nil {
		return nil, err
	}
	// Events only add detail to a fault that shows without them.
	_, _ = client.Events(settings.Namespace).List(ctx, cluster.Warnings, func(event *corev1.Event) bool {
		for i := range snapshots {
			snapshots[i] = snapshots[i].WithWarning(event)
		}
		return false
	})
	return snapshots, nil
}

func (v *verdict) judgeVM(s subject, settings spec.Settings) {
	name := settings.Namespace + "/" + s.name
	if s.VM == nil {
		// A node with no VM is for the node's rules, unless it says that it had one.
		if s.node == nil || strings.HasPrefix(s.node.Spec.ProviderID, providerScheme) {
			v.find(s.name, problem.VMMissing, "there is no VM %s", name).Advise("Check --harvester-vm-namespace, and the log of the machine's provisioning job.")
		}
		return
	}
	progress := s.Boot(name, settings.Address)
	if progress.Obstacle != nil {
		// A node that has joined has an address, in whichever family and on whichever NIC.
		v.add(s.name, progress.Obstacle).incidental = s.node != nil && problem.Is(progress.Obstacle, problem.NoAddress, problem.GuestAgentMissing)
	}
}
