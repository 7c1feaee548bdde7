package diagnose

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

var (
	uninitializedTaint = corev1.Taint{
		Key:    "node.cloudprovider.kubernetes.io/uninitialized",
		Value:  "true",
		Effect: corev1.TaintEffectNoSchedule,
	}

	harvesterUnreachable = regexp.MustCompile(`.*dial tcp (\S+:6443): (?:i/o timeout|connect: [\w ]+).*`)
	nodeIPRefused        = regexp.MustCompile(`.*provided node ip for node \\?"([^"\\]+)\\?" is not valid.*`)
	serviceUnreachable   = regexp.MustCompile(`.*dial tcp (\S+:443): connect: network is unreachable.*`)
)

func isUninitialized(node *corev1.Node) bool {
	return slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool {
		return taint.Key == uninitializedTaint.Key && taint.Effect != corev1.TaintEffectPreferNoSchedule
	})
}

func (c *clusterView) uninitialized() []*corev1.Node {
	return slices.DeleteFunc(slices.Clone(c.nodes), func(node *corev1.Node) bool { return !isUninitialized(node) })
}

// judgeAddOns looks at the cloud provider and the CNI.
func (v *review) judgeAddOns(c *clusterView) {
	for _, pod := range c.podsNamed(networkPods) {
		if match := serviceUnreachable.FindStringSubmatch(c.said[pod]); match != nil {
			v.find("", problem.ServiceNetworkUnreachable, "%s on node %s cannot reach the Kubernetes service at %s",
				pod.Name, pod.Spec.NodeName, match[1]).showing(match[0])
			break
		}
	}
	if len(c.uninitialized()) > 0 {
		v.judgeDeadlock(c)
		v.judgeCloudProvider(c)
		v.judgeManagementNetwork(c)
	}
}

func (v *review) judgeManagementNetwork(c *clusterView) {
	for _, pod := range c.podsNamed(providerPods) {
		for _, match := range nodeIPRefused.FindAllStringSubmatch(c.said[pod], -1) {
			if slices.ContainsFunc(c.uninitialized(), func(node *corev1.Node) bool { return node.Name == match[1] }) {
				v.find("", problem.ManagementNetwork,
					"the node-ip of %s is not on the network that the cloud provider reports", match[1]).
					showing(match[0])
				return
			}
		}
	}
}

func (v *review) judgeDeadlock(c *clusterView) {
	for _, pod := range c.podsNamed(networkPods) {
		component := networkPods.FindString(pod.Name)
		hasScheduledReplica := slices.ContainsFunc(c.pods, func(other *corev1.Pod) bool {
			return strings.HasPrefix(other.Name, component) && other.Spec.NodeName != ""
		})
		tolerates := slices.ContainsFunc(pod.Spec.Tolerations, func(t corev1.Toleration) bool {
			return t.ToleratesTaint(&uninitializedTaint)
		})
		if hasScheduledReplica || tolerates {
			continue
		}
		v.find("", problem.CNIDeadlock,
			"%s does not tolerate the taint %s, which only the cloud provider lifts, and that needs the CNI",
			pod.Name, uninitializedTaint.Key).
			showing(whyUnscheduled(pod)).
			Advise("Give %s the toleration {key: %s, operator: Exists, effect: NoSchedule}. For typha in RKE2, "+
				"add it to installation.controlPlaneTolerations in the values of rke2-calico, "+
				"beside the two that are there.", component, uninitializedTaint.Key)
		return
	}
}

func (v *review) judgeCloudProvider(c *clusterView) {
	pods := c.podsNamed(providerPods)
	if len(pods) == 0 {
		v.find("", problem.CloudProviderAbsent,
			"nodes wait for a cloud provider, and there is no harvester-cloud-provider pod")
		return
	}
	if !slices.ContainsFunc(pods, func(pod *corev1.Pod) bool { return pod.Spec.NodeName != "" }) {
		v.find("", problem.CloudProviderUnschedulable, "%s has no node to run on", pods[0].Name).
			showing(whyUnscheduled(pods[0]))
	}
	for _, pod := range pods {
		match := harvesterUnreachable.FindStringSubmatch(c.said[pod])
		if match != nil {
			v.find("", problem.CloudProviderCutOff, "%s cannot reach Harvester at %s", pod.Name, match[1]).
				showing(match[0])
		}
		broken := slices.IndexFunc(containers(pod), crashing)
		if broken >= 0 {
			container := containers(pod)[broken]
			reason := ptr.Deref(container.State.Waiting, corev1.ContainerStateWaiting{Reason: "failing"}).Reason
			v.find("", problem.CloudProviderCrashing, "%s is %s after %d restarts",
				pod.Name, reason, container.RestartCount).showing(c.said[pod])
		}
		if match != nil || broken >= 0 {
			return
		}
	}
}

func whyUnscheduled(pod *corev1.Pod) string {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled {
			return condition.Message
		}
	}
	return ""
}
