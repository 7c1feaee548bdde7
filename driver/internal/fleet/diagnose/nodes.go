package diagnose

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

const providerScheme = "harvester://"

// leastMemory is what a guest sees of RKE2's minimum, less the share of its kernel and of Harvester.
const leastMemory = (spec.MinimumMemoryGiB << 30) * 85 / 100

// judgeNode applies the rules for one machine's node.
func (v *review) judgeNode(s subject, c *clusterView) {
	if s.node == nil {
		v.find(s.name, problem.NodeMissing, "machine %s has no node in the guest cluster", s.name)
		return
	}
	v.judgeProviderID(s, c)
	v.judgeAddresses(s)
	if isUninitialized(s.node) {
		v.find(s.name, problem.NodeUninitialized, "node %s still has the taint %s", s.node.Name, uninitializedTaint.Key)
	}
	for _, condition := range s.node.Status.Conditions {
		switch {
		case condition.Type == corev1.NodeReady && condition.Status != corev1.ConditionTrue:
			v.find(s.name, problem.NodeNotReady, "node %s is not ready: %s", s.node.Name, condition.Message)
		case condition.Type == corev1.NodeMemoryPressure && condition.Status == corev1.ConditionTrue:
			v.find(s.name, problem.OutOfMemory, "node %s is under memory pressure", s.node.Name).
				showing(condition.Message)
		}
	}
	v.judgeKilledPods(s, c)
	if _, isControlPlane := s.node.Labels["node-role.kubernetes.io/control-plane"]; isControlPlane {
		v.judgeSize(s.name, s.node.Status.Capacity.Cpu().Value(), s.node.Status.Capacity.Memory().Value())
	}
}

func (v *review) judgeSize(machine string, cpus, memory int64) {
	if cpus > 0 && (cpus < spec.MinimumCPUs || memory < leastMemory) {
		v.find(machine, problem.ControlPlaneTooSmall, "the control plane %s has %d CPU and %.1f GiB",
			machine, cpus, float64(memory)/(1<<30)).incidental = true
	}
}

func (v *review) judgeKilledPods(s subject, c *clusterView) {
	for _, pod := range c.pods {
		for _, container := range containers(pod) {
			last := cmp.Or(container.State.Terminated, container.LastTerminationState.Terminated)
			if pod.Spec.NodeName == s.node.Name && last != nil && last.Reason == "OOMKilled" {
				v.find(s.name, problem.OutOfMemory, "%s was OOM-killed on node %s",
					pod.Name, s.node.Name).incidental = !crashing(container)
				return
			}
		}
	}
}

func (v *review) judgeProviderID(s subject, c *clusterView) {
	id := s.node.Spec.ProviderID
	// Without Harvester's cloud provider, a cluster is free to have other IDs or none.
	usesProvider := len(c.podsNamed(providerPods)) > 0 ||
		slices.ContainsFunc(c.nodes, func(node *corev1.Node) bool {
			return strings.HasPrefix(node.Spec.ProviderID, providerScheme)
		})
	switch {
	case !usesProvider:
	case id == "" && s.sawVMs && s.VM == nil:
		v.find(s.name, problem.NodeNameMismatch, "node %s has no providerID, and no VM has its name", s.node.Name)
	case id == "" && s.VM != nil && s.VM.Name != s.node.Name && !foundByHostname(s):
		v.find(s.name, problem.NodeNameMismatch, "node %s has no providerID, and its VM has another name: %s",
			s.node.Name, s.VM.Name)
	case id == "" && !isUninitialized(s.node):
		v.find(s.name, problem.KubeletNotExternal,
			"node %s has neither a providerID nor the taint that asks the cloud provider for one", s.node.Name)
	case id != "" && s.VM != nil && id != providerID(s.VM):
		v.find(s.name, problem.WrongProviderID, "node %s has the providerID %s, and its VM's is %s",
			s.node.Name, id, providerID(s.VM))
	case id != "" && !strings.HasPrefix(id, providerScheme):
		v.find(s.name, problem.WrongProviderID, "node %s has the providerID %s, which is not %s<VM UID>",
			s.node.Name, id, providerScheme)
	}
}

// foundByHostname reports a VM that the cloud provider matches with its node by what the guest agent calls it.
func foundByHostname(s subject) bool {
	return s.VMI != nil && s.VMI.Labels[manifest.CreatorLabel] == manifest.Creator && s.AgentConnected()
}

func (v *review) judgeAddresses(s subject) {
	byType := map[corev1.NodeAddressType][]string{}
	for _, address := range s.node.Status.Addresses {
		byType[address.Type] = append(byType[address.Type], address.Address)
	}
	internal := byType[corev1.NodeInternalIP]
	external := byType[corev1.NodeExternalIP]
	reported := reportedAddresses(s.Snapshot)
	switch {
	case len(internal) == 0 && len(external) > 0:
		v.find(s.name, problem.NoInternalAddress, "node %s has only the external address %s", s.node.Name, external[0])
	case len(internal) == 0:
		v.find(s.name, problem.NoInternalAddress, "node %s has no internal address", s.node.Name)
	case len(reported) > 0 && !slices.Contains(reported, internal[0]):
		v.find(s.name, problem.NodeAddressMismatch, "node %s has the internal address %s, and its VM reports %s",
			s.node.Name, internal[0], strings.Join(reported, ", "))
	}
}
