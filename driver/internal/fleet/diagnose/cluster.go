package diagnose

import (
	"context"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// clusterView is the guest cluster's nodes, and the pods on which joining depends.
type clusterView struct {
	nodes []*corev1.Node
	pods  []*corev1.Pod
	// said is each pod's last words: its termination messages and logs.
	said map[*corev1.Pod]string
}

var (
	providerPods = regexp.MustCompile(`^harvester-cloud-provider`)
	networkPods  = regexp.MustCompile(
		`^(calico-typha|calico-node|tigera-operator|cilium-operator|rke2-canal|kube-flannel)`)
)

// readGivenCluster returns nil if it could not look.
func readGivenCluster(ctx context.Context, kubeconfig []byte, check, logCheck *problem.Check) (view *clusterView) {
	logCheck.Skip("it needs the guest cluster")
	if kubeconfig == nil {
		check.Skip("no --guest-kubeconfig is given")
		return nil
	}
	client, err := kube.ConnectImpatiently(spec.Access{Kubeconfig: kubeconfig}, problem.GuestCluster)
	if err == nil {
		view, err = readCluster(ctx, client, logCheck)
	}
	check.Add(err)
	return view
}

func readCluster(ctx context.Context, client *kube.Client, logCheck *problem.Check) (*clusterView, error) {
	nodes, err := client.Nodes().List(ctx, kube.Selector{}, nil)
	if err != nil {
		return nil, err
	}
	view := &clusterView{nodes: nodes, said: map[*corev1.Pod]string{}}
	for _, namespace := range []string{metav1.NamespaceSystem, "calico-system", "tigera-operator"} {
		pods, err := client.Pods(namespace).List(ctx, kube.Selector{}, func(pod *corev1.Pod) bool {
			return pod.DeletionTimestamp == nil &&
				(providerPods.MatchString(pod.Name) || networkPods.MatchString(pod.Name))
		})
		if err != nil {
			return nil, err
		}
		view.pods = append(view.pods, pods...)
	}
	logCheck.Skipped = ""
	view.readLogs(ctx, client, logCheck)
	return view, nil
}

func (c *clusterView) readLogs(ctx context.Context, client *kube.Client, check *problem.Check) {
	const enoughLogs = 8 // A fault of many pods shows in a few.
	logs := 0
	for _, pod := range c.pods {
		for _, container := range containers(pod) {
			isAwaitedProvider := providerPods.MatchString(pod.Name) && len(c.uninitialized()) > 0
			if !crashing(container) && !isAwaitedProvider {
				continue
			}
			if last := container.LastTerminationState.Terminated; last != nil {
				c.said[pod] += last.Message + "\n"
			}
			logs++
			if logs > enoughLogs {
				continue
			}
			text, err := client.Log(ctx, pod, container.Name, container.State.Waiting != nil &&
				container.RestartCount > 0)
			if err != nil {
				check.Skip("%s", problem.From(err).Seen)
			}
			c.said[pod] += client.Redact(text)
		}
	}
}

func (c *clusterView) allNodes() []*corev1.Node {
	if c == nil {
		return nil
	}
	return c.nodes
}

func (c *clusterView) podsNamed(pattern *regexp.Regexp) []*corev1.Pod {
	return slices.DeleteFunc(slices.Clone(c.pods), func(pod *corev1.Pod) bool { return !pattern.MatchString(pod.Name) })
}

func containers(pod *corev1.Pod) []corev1.ContainerStatus {
	return slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
}

func crashing(container corev1.ContainerStatus) bool {
	waiting := container.State.Waiting
	ended := container.State.Terminated
	isStuck := waiting != nil && waiting.Reason != "ContainerCreating" && waiting.Reason != "PodInitializing"
	hasFailed := ended != nil && ended.ExitCode != 0
	keepsRestarting := ended == nil && !container.Ready && container.RestartCount > 0
	return isStuck || hasFailed || keepsRestarting
}
