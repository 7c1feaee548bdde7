package diagnose

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// removedBy returns the part that removes a taint, or "" for a permanent taint.
func removedBy(taint corev1.Taint) part {
	switch {
	case taint.Key == uninitializedTaint.Key:
		return providerPart
	case strings.HasPrefix(taint.Key, "node.kubernetes.io/"):
		return nodePart
	case strings.HasPrefix(taint.Key, "node.cilium.io/"):
		return podNetwork
	default:
		return ""
	}
}

// barrier is the taints that keep a pod off a node.
type barrier struct {
	node                 string
	temporary, permanent []corev1.Taint
}

// lowestBarrier returns the barrier of the node closest to accepting the pod. It is empty if the pod selects no node.
func (g *guestView) lowestBarrier(pod corev1.PodSpec) (lowest barrier) {
	selects := nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: pod})
	for _, node := range g.nodes {
		if isSelected, _ := selects.Match(node); !isSelected {
			continue
		}
		b := barrier{node: node.Name}
		for _, taint := range node.Spec.Taints {
			switch {
			case taint.Effect == corev1.TaintEffectPreferNoSchedule:
			case scheduling.TolerationsTolerateTaint(pod.Tolerations, &taint):
			case removedBy(taint) == "":
				b.permanent = append(b.permanent, taint)
			default:
				b.temporary = append(b.temporary, taint)
			}
		}
		if lowest.node == "" || slices.Compare(b.height(), lowest.height()) < 0 {
			lowest = b
		}
	}
	return lowest
}

func (b barrier) height() []int { return []int{len(b.permanent), len(b.temporary)} }

func (b barrier) awaits(p part) bool {
	return slices.ContainsFunc(b.temporary, func(taint corev1.Taint) bool { return removedBy(taint) == p })
}

func tolerationsFor(taints []corev1.Taint) string {
	toleration := func(taint corev1.Taint) string {
		return "{key: " + taint.Key + ", operator: Exists, effect: " + string(taint.Effect) + "}"
	}
	return strings.Join(mapEach(taints, toleration), " and ")
}

// explainScheduling completes the observation of a pod that has no node. It waits for whatever lifts the taints.
func (j *judging) explainScheduling(o *observation, pod *corev1.Pod, message string) {
	b := j.guest.lowestBarrier(pod.Spec)
	o.awaits = []part{nodePart, poolPart, apiPart}
	for _, taint := range b.temporary {
		o.awaits = append(o.awaits, removedBy(taint))
	}
	isCNI := o.part == cniPart || o.part == cniControlPart
	lacking := b.permanent
	switch {
	case isCNI && b.awaits(providerPart) && j.providerNeedsCNI():
		lacking = append(lacking, uninitializedTaint)
		o.Problem = problem.New(problem.CNIDeadlock,
			"pod %s does not tolerate the taint %s, which only the cloud provider removes, and the cloud provider needs the CNI",
			o.name, uninitializedTaint.Key)
		o.awaits, o.nextStep = nil, "Or run the cloud provider with hostNetwork and its chart's own tolerations."
	case strings.Contains(message, "Insufficient"):
		o.kind = failure
		return
	// The other components may wait for a worker, but no worker joins without these.
	case len(lacking) == 0, !isCNI && o.part != providerPart:
		return
	}
	o.kind = failure // If it also waits for a cloud provider that has an error, that error comes first.
	o.facts["tolerations"] = tolerationsFor(lacking)
	o.said = joinLines(o.said, "Node "+b.node+" has taints that it does not tolerate")
	o.Advise("Add to the tolerations of %s, in its chart's values: %s.", o.subject, o.facts["tolerations"])
}

// providerNeedsCNI is false for the provider as its chart runs it:
// on the host's network, and on a node that is not ready.
func (j *judging) providerNeedsCNI() bool {
	return slices.ContainsFunc(j.guest.podsOf(providerComponent), func(pod *corev1.Pod) bool {
		if !pod.Spec.HostNetwork || pod.Spec.NodeName != "" {
			return !pod.Spec.HostNetwork
		}
		b := j.guest.lowestBarrier(pod.Spec)
		return b.awaits(nodePart) || b.awaits(podNetwork)
	})
}

// observeDaemonSets finds a DaemonSet that selects some nodes, but is kept off all of them by taints.
func (j *judging) observeDaemonSets() {
	lacksNode := func(m *machine) bool { return m.node == nil }
	for _, set := range j.guest.daemonSets {
		if set.Status.DesiredNumberScheduled > 0 || set.Status.ObservedGeneration != set.Generation {
			continue
		}
		b := j.guest.lowestBarrier(set.Spec.Template.Spec)
		taints := slices.Concat(b.permanent, b.temporary)
		if len(taints) == 0 {
			continue
		}
		o := observation{
			Problem: problem.New(problem.ComponentUnhealthy, "DaemonSet %s/%s runs nowhere: node %s has the taint %s",
				set.Namespace, set.Name, b.node, taints[0].Key),
			name: set.Name, part: partOf(set.Name),
		}
		switch {
		case len(b.permanent) == 0:
			o.kind, o.awaits = usual, []part{removedBy(b.temporary[0])}
		case len(set.Spec.Template.Spec.NodeSelector) == 0 && slices.ContainsFunc(j.machines, lacksNode):
			o.kind, o.awaits = usual, []part{nodePart} // A worker may be on its way.
		}
		o.Advise("Add to its tolerations, in its chart's values: %s.", tolerationsFor(b.permanent))
		j.reviews[nodeCheck].see(o)
	}
}
