package diagnose

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/status"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// readHarvester returns the VMs that may matter, or nil if it could not look.
func readHarvester(
	ctx context.Context, request Request, settings spec.Settings, guestCluster *clusterView, check *problem.Check,
) []status.Snapshot {
	clusterName := request.Options[spec.OptClusterName]
	if len(request.Names) == 0 && clusterName == "" && guestCluster == nil {
		check.Skip("no NAME or --harvester-cluster-name is given")
		return nil
	}
	wanted := func(vm *kubevirtv1.VirtualMachine) bool {
		isNode := func(node *corev1.Node) bool { return node.Name == vm.Name || node.Spec.ProviderID == providerID(vm) }
		hasClusterLabel := vm.Labels[manifest.ClusterLabel] == clusterName ||
			vm.Labels[manifest.ClusterAPILabel] == "controlplane-"+clusterName
		inCluster := clusterName != "" && hasClusterLabel
		return inCluster || slices.Contains(request.Names, vm.Name) ||
			slices.ContainsFunc(guestCluster.allNodes(), isNode)
	}
	client, err := kube.ConnectImpatiently(settings.Access, problem.Harvester)
	var vms []status.Snapshot
	if err == nil {
		vms, err = readVMs(ctx, client, settings.Namespace, wanted)
	}
	// With another source, the usual kubeconfig may not be meant for Harvester at all.
	isNamed := settings.Access.Kubeconfig != nil || settings.Access.File != "" || settings.Access.Context != ""
	hasOtherSource := request.GuestKubeconfig != nil || request.KeyFile != "" || request.Store != ""
	mayBeAnotherCluster := hasOtherSource &&
		!problem.Is(err, problem.CredentialRejected, problem.ClusterForbidden, problem.ClusterUnknown)
	mayBeUnmeant := problem.Is(err, problem.InvalidKubeconfig) || mayBeAnotherCluster
	if err != nil && !isNamed && mayBeUnmeant {
		check.Skip("no --harvester-kubeconfig-content is given, and with the usual kubeconfig: %s",
			problem.From(err).Seen)
	} else {
		check.Add(err)
	}
	return vms
}

func readVMs(
	ctx context.Context, client *kube.Client, namespace string, wanted func(*kubevirtv1.VirtualMachine) bool,
) ([]status.Snapshot, error) {
	vms, err := client.VMs(namespace).List(ctx, kube.Selector{}, wanted)
	if err != nil {
		return nil, err
	}
	snapshots := make([]status.Snapshot, len(vms))
	byName := map[string]int{}
	for i, vm := range vms {
		snapshots[i].VM = vm
		byName[vm.Name] = i
	}
	_, err = client.VMIs(namespace).List(ctx, kube.Selector{}, func(vmi *kubevirtv1.VirtualMachineInstance) bool {
		if i, known := byName[vmi.Name]; known && manifest.HasOwner(vmi, vms[i]) {
			snapshots[i].VMI = vmi
		}
		return false
	})
	if err != nil {
		return nil, err
	}
	// Events only add detail to a fault that shows without them.
	_, _ = client.Events(namespace).List(ctx, kube.Warnings, func(event *corev1.Event) bool {
		for i := range snapshots {
			snapshots[i] = snapshots[i].WithWarning(event)
		}
		return false
	})
	return snapshots, nil
}

func (v *review) judgeVM(s subject) {
	name := s.namespace + "/" + s.name
	if s.VM == nil {
		// A node with no VM is for the node's rules, unless it says that it had one.
		if s.node == nil || strings.HasPrefix(s.node.Spec.ProviderID, providerScheme) {
			v.find(s.name, problem.VMMissing, "there is no VM %s", name).
				Advise(
					"Correct --harvester-vm-namespace, or run this command with --cluster, " +
						"which reads the machine's job.")
		}
		return
	}
	s.policy.Optional = s.policy.Optional || manifest.AgentIsOptional(s.VM)
	obstacle := s.Boot(name, s.policy).Obstacle
	switch {
	case obstacle != nil || s.AgentConnected():
	case s.policy.Optional && s.node != nil && isUninitialized(s.node):
		obstacle = problem.New(problem.GuestAgentMissing,
			"VM %s has no qemu-guest-agent, so Harvester's cloud provider finds no address for its node", name).
			Advise("Run the agent in the guest, or set the cluster's cloud provider to RKE2's embedded one.")
	// A static address is known without the guest's word, so it shows nothing of the guest.
	case !s.policy.Optional && manifest.Allocated(s.VM) != nil:
		obstacle = s.MissingAgent("VM %s runs with a static address, but qemu-guest-agent has not connected", name)
	}
	if obstacle != nil {
		hasJoined := s.node != nil || s.joined
		// A node that has joined has an address, in whichever family and on whichever NIC.
		v.add(s.name, obstacle).incidental = hasJoined &&
			problem.Is(obstacle, problem.NoAddress, problem.GuestAgentMissing)
	}
}
