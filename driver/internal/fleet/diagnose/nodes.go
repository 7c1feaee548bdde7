package diagnose

import (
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

var uninitializedTaint = corev1.Taint{
	Key: "node.cloudprovider.kubernetes.io/uninitialized", Value: "true", Effect: corev1.TaintEffectNoSchedule,
}

func isUninitialized(node *corev1.Node) bool {
	return slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool {
		return taint.Key == uninitializedTaint.Key && taint.Effect != corev1.TaintEffectPreferNoSchedule
	})
}

func hasControlPlaneRole(node *corev1.Node) bool {
	_, hasAPI := node.Labels["node-role.kubernetes.io/control-plane"]
	_, hasEtcd := node.Labels["node-role.kubernetes.io/etcd"]
	return hasAPI || hasEtcd
}

// readiness returns a node's Ready condition. A node that has none yet counts as ready.
func readiness(node *corev1.Node) corev1.NodeCondition {
	for _, condition := range node.Status.Conditions {
		if condition.Type == corev1.NodeReady {
			return condition
		}
	}
	return corev1.NodeCondition{Status: corev1.ConditionTrue}
}

func isReady(node *corev1.Node) bool { return readiness(node).Status == corev1.ConditionTrue }

// isSilent reports a node whose kubelet has stopped reporting, so that the status of its pods is stale.
func isSilent(node *corev1.Node) bool { return readiness(node).Status == corev1.ConditionUnknown }

var badWhenTrue = []corev1.NodeConditionType{
	corev1.NodeMemoryPressure, corev1.NodeDiskPressure, corev1.NodePIDPressure, corev1.NodeNetworkUnavailable,
}

func (j *judging) observeNode(m *machine) {
	v, whileJoining := j.reviews[nodeCheck], waitIf(j.isJoining(m))
	if m.node == nil {
		o := observation{
			Problem: m.lookInside(problem.New(problem.NodeMissing,
				"machine %s has no node in the guest cluster", m.name)),
			kind: whileJoining, part: nodePart, awaits: []part{runningGuest, apiPart, joinPart},
		}
		if m.hasWorked() {
			o.Advise("Its node was deleted. Restart the VM, which registers it again, or " + replaceMachine)
			o.awaits = []part{runningGuest, providerPart}
		}
		v.seeOn(m.name, o)
		return
	}
	j.observeProviderID(m)
	if isUninitialized(m.node) {
		v.seeOn(m.name, observation{
			Problem: problem.New(problem.NodeUninitialized, "node %s still has the taint %s",
				m.node.Name, uninitializedTaint.Key),
			kind: whileJoining, part: nodePart,
			awaits: []part{providerPart, providerConfigPart, nodeNamePart, vmPart},
		})
	}
	for _, condition := range m.node.Status.Conditions {
		isTrue := condition.Status == corev1.ConditionTrue
		isNotReady := condition.Type == corev1.NodeReady && !isTrue
		if isNotReady || (isTrue && slices.Contains(badWhenTrue, condition.Type)) {
			v.seeOn(m.name, j.aboutCondition(m, condition))
		}
	}
	if hasControlPlaneRole(m.node) {
		v.observeSize(m.name, m.node.Status.Capacity.Cpu().Value(), m.node.Status.Capacity.Memory().Value())
	}
}

func (j *judging) aboutCondition(m *machine, c corev1.NodeCondition) observation {
	node := m.node.Name
	o := observation{part: guestPart, said: c.Message}
	switch c.Type {
	case corev1.NodeMemoryPressure:
		o.Problem = problem.New(problem.OutOfMemory, "node %s is under memory pressure", node)
		o.awaits = []part{sizePart}
	case corev1.NodeDiskPressure:
		o.Problem = problem.New(problem.DiskFull, "node %s is under disk pressure", node)
	case corev1.NodeReady:
		o.Problem, o.said = problem.New(problem.NodeNotReady, "node %s is not ready: %s", node, c.Message), ""
		o.kind, o.part, o.awaits = waitIf(j.isJoining(m)), nodePart, []part{runningGuest, podNetwork}
		o.Problem = readMore(o.Problem, "run in the guest cluster: kubectl describe node %s", node)
		if isSilent(m.node) {
			o.kind, o.awaits = overdue, []part{runningGuest, apiPart}
			m.lookInside(o.Problem)
		}
	default:
		o.Problem = readMore(problem.New(problem.NodeNotReady, "node %s has the condition %s", node, c.Type),
			"run in the guest cluster: kubectl describe node %s", node)
		o.kind, o.part, o.awaits = waitIf(j.isJoining(m)), nodePart, []part{podNetwork}
	}
	return o
}

func (v *review) observeSize(machine string, cpus, memory int64) {
	if cpus > 0 && (cpus < spec.MinimumCPUs || memory < leastMemory) {
		v.seeOn(machine, observation{
			Problem: problem.New(problem.ControlPlaneTooSmall, "the control plane %s has %d CPU and %.1f GiB",
				machine, cpus, float64(memory)/(1<<30)),
			kind: risk, part: sizePart,
		})
	}
}

func (j *judging) observeProviderID(m *machine) {
	id, node := m.node.Spec.ProviderID, m.node.Name
	o := observation{part: nodePart}
	lacksVM := m.harvester != nil && m.VM == nil
	switch {
	case !j.usesProvider, m.isForeign && !isUninitialized(m.node):
	case id == "" && (m.isForeign || lacksVM):
		o.Problem = problem.New(problem.NodeNameMismatch, "node %s has no providerID, and no VM has its name", node)
		o.nextStep = "If the node is not a Harvester VM, start its kubelet without cloud-provider=external."
	case id == "" && m.VM != nil && m.VM.Name != node && !foundByHostname(m):
		o.Problem = problem.New(problem.NodeNameMismatch, "node %s has no providerID, and its VM has another name: %s", node, m.VM.Name)
	case id == "" && !isUninitialized(m.node):
		o.Problem = problem.New(problem.KubeletNotExternal,
			"node %s has neither a providerID nor the taint that asks the cloud provider for one", node)
	case id != "" && m.VM != nil && id != providerID(m.VM):
		o.Problem = problem.New(problem.WrongProviderID, "node %s has the providerID %s, and its VM's is %s",
			node, id, providerID(m.VM))
	case id != "" && !strings.HasPrefix(id, providerScheme):
		o.Problem = problem.New(problem.WrongProviderID, "node %s has the providerID %s, which is not %s<VM UID>",
			node, id, providerScheme)
	}
	if o.Problem == nil {
		return
	}
	// A provider that works can still find the VM, as under Rancher's hostname limit.
	if o.Code == problem.NodeNameMismatch {
		o.part, o.awaits = nodeNamePart, []part{providerPart}
	}
	j.reviews[nodeCheck].seeOn(m.name, o)
}

// usesProvider is false for a cluster that is free to have other provider IDs, or none.
func (g *guestView) usesProvider() bool {
	hasItsID := func(node *corev1.Node) bool { return strings.HasPrefix(node.Spec.ProviderID, providerScheme) }
	return g != nil && (len(g.podsOf(providerComponent)) > 0 || slices.ContainsFunc(g.nodes, hasItsID))
}

// foundByHostname reports whether the cloud provider can find the VM by the hostname from its guest agent.
func foundByHostname(m *machine) bool {
	return m.VMI != nil && m.VMI.Labels[manifest.CreatorLabel] == manifest.Creator && m.AgentConnected()
}
