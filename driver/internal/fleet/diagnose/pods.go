package diagnose

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

// systemNamespaces are where RKE2, K3s and Rancher put what a cluster needs.
var systemNamespaces = []string{
	metav1.NamespaceSystem, "calico-system", "tigera-operator", "kube-flannel", "cattle-system", "cattle-fleet-system",
}

const helmJobPrefix = "helm-install-"

// layers tell a component's layer by its name. A Helm job has that of its chart.
var layers = []struct {
	stage stage
	names *regexp.Regexp
}{
	{controlPlane, regexp.MustCompile(`^(etcd|kube-apiserver|kube-scheduler|kube-controller-manager)\b`)},
	{cloudProvider, regexp.MustCompile(`^(harvester-cloud-provider|cloud-controller-manager)`)},
	{addOn, regexp.MustCompile(`^calico-kube-controllers`)},
	{network, regexp.MustCompile(`^(rke2-)?(calico|tigera|canal|cilium|(kube-)?flannel|multus|kube-proxy)`)},
	{nameService, regexp.MustCompile(`^(rke2-)?(coredns$|coredns-rke2-coredns$|node-local-dns)`)},
	{agent, regexp.MustCompile(`^cattle-cluster-agent`)},
}

func layerOf(component string) stage {
	for _, layer := range layers {
		if layer.names.MatchString(strings.TrimPrefix(component, helmJobPrefix)) {
			return layer.stage
		}
	}
	return addOn
}

var drawnEnding = regexp.MustCompile(`(-[0-9b-df-hj-np-tv-z]{5,10})?-[0-9a-z]{5}$`)

// componentOf is the name that a pod shares with its replicas.
func componentOf(pod *corev1.Pod) string {
	switch owner := metav1.GetControllerOf(pod); {
	case owner == nil:
		return drawnEnding.ReplaceAllString(strings.TrimSuffix(pod.Name, "-"+pod.Spec.NodeName), "")
	case owner.Kind == "Node":
		return strings.TrimSuffix(pod.Name, "-"+owner.Name)
	default:
		return componentOwnedBy(owner.Kind, owner.Name)
	}
}

func componentOwnedBy(kind, name string) string {
	if kind == "ReplicaSet" {
		return name[:max(0, strings.LastIndex(name, "-"))]
	}
	return name
}

// podsOf leaves out the Helm jobs that install the layer, and RKE2's own cloud controller.
func (g *guestView) podsOf(layer stage) []*corev1.Pod {
	return slices.DeleteFunc(slices.Clone(g.pods), func(pod *corev1.Pod) bool {
		return strings.HasPrefix(pod.Name, helmJobPrefix) || strings.HasPrefix(pod.Name, "cloud-controller-manager") ||
			layerOf(componentOf(pod)) != layer
	})
}

// trouble is what is wrong with a pod, from its status alone.
type trouble struct {
	// state reads as in "the pod is ...". message is Kubernetes' own.
	state, message string
	// container is the one whose log may say more, and hasRestarted says that its last run's does.
	container    string
	hasRestarted bool
	// isOwn and mayPass are as for a finding, and for one that any pod has while it starts.
	isOwn, mayPass bool
}

const (
	unscheduled = "not scheduled"
	oomKilled   = "OOM-killed"
	// restartsOfAStart is how often a component may fail while it waits for those that it needs.
	restartsOfAStart = 2
)

// aboutPreemption ends each message of the scheduler's, and adds nothing.
var aboutPreemption = regexp.MustCompile(`(?s) (no new claims to deallocate|preemption:).*`)

// troubleOf returns nil for a pod that is healthy, or has done its work.
func troubleOf(pod *corev1.Pod) *trouble {
	switch {
	case pod.Status.Phase == corev1.PodSucceeded:
		return nil
	case pod.Spec.NodeName == "":
		_, message := rancher.Obstacle(pod)
		return &trouble{state: unscheduled, message: aboutPreemption.ReplaceAllString(message, ""), mayPass: true}
	case pod.Status.Phase == corev1.PodFailed && pod.Status.Reason != "":
		return &trouble{state: pod.Status.Reason, message: pod.Status.Message}
	}
	var starting *trouble
	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if found := troubleOfContainer(container); found != nil && !found.mayPass {
			return found
		} else if starting == nil {
			starting = found
		}
	}
	if starting == nil && pod.Status.Phase == corev1.PodPending {
		return &trouble{state: "Pending", mayPass: true}
	}
	return starting
}

func troubleOfContainer(c corev1.ContainerStatus) *trouble {
	waiting, ended := c.State.Waiting, cmp.Or(c.State.Terminated, c.LastTerminationState.Terminated)
	switch {
	case c.Ready, c.State.Terminated != nil && ended.ExitCode == 0 && c.RestartCount == 0:
		return nil
	case waiting != nil && (waiting.Reason == "ContainerCreating" || waiting.Reason == "PodInitializing"):
		return &trouble{state: waiting.Reason, mayPass: true}
	case waiting != nil && waiting.Reason != "CrashLoopBackOff":
		return &trouble{state: waiting.Reason, message: waiting.Message, isOwn: true}
	case waiting == nil && ended == nil:
		return &trouble{state: "running, and not ready", container: c.Name, mayPass: true}
	}
	found := &trouble{
		state: fmt.Sprintf("crashing, after %d restarts", c.RestartCount), container: c.Name,
		hasRestarted: c.State.Terminated == nil && c.RestartCount > 0, mayPass: c.RestartCount <= restartsOfAStart &&
			waiting == nil,
	}
	if ended != nil {
		found.message = ended.Message
		if ended.Reason == "OOMKilled" {
			found.state, found.isOwn, found.mayPass = oomKilled, true, false
		}
	}
	return found
}

// ailment is a pod that is not healthy, and that matters.
type ailment struct {
	*trouble
	pod       *corev1.Pod
	component string
	layer     stage
}

// ailments are in the order of their layers. It leaves out the pods that another has replaced or can stand in for,
// and those of a node that is silent.
func (g *guestView) ailments() (found []ailment) {
	silent, works, done := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, node := range g.nodes {
		silent[node.Name] = isSilent(node)
	}
	for _, job := range g.helmJobs {
		done[job.Name] = job.Has("Complete")
	}
	for _, pod := range g.pods {
		component := componentOf(pod)
		if t := troubleOf(pod); t != nil && !silent[pod.Spec.NodeName] && !done[component] && !isOneOff(pod) {
			found = append(found, ailment{t, pod, component, layerOf(component)})
		} else if t == nil && !silent[pod.Spec.NodeName] {
			works[component] = true
		}
	}
	found = slices.DeleteFunc(found, func(a ailment) bool {
		return works[a.component] &&
			(a.pod.Status.Phase == corev1.PodFailed || a.state == unscheduled && !isOnEachNode(a.pod))
	})
	slices.SortStableFunc(found, func(a, b ailment) int { return places()[a.layer].rank - places()[b.layer].rank })
	return found
}

func ownerKind(pod *corev1.Pod) string {
	return cmp.Or(metav1.GetControllerOf(pod), &metav1.OwnerReference{}).Kind
}

// isOneOff reports a pod of some task that is no component, such as a backup or one of Rancher's helm-operations.
func isOneOff(pod *corev1.Pod) bool {
	return ownerKind(pod) == "Job" && !strings.HasPrefix(pod.Name, helmJobPrefix) ||
		ownerKind(pod) == "" && pod.Spec.RestartPolicy == corev1.RestartPolicyNever
}

func isOnEachNode(pod *corev1.Pod) bool {
	return ownerKind(pod) == "DaemonSet" || ownerKind(pod) == "Node"
}

// wantedLog is one that the rules will ask for.
type wantedLog struct {
	pod          *corev1.Pod
	container    string
	hasRestarted bool
}

// wantedLogs are one for each component that is not healthy, and those of the cloud provider,
// which stays ready whatever it fails to do.
func (g *guestView) wantedLogs() (wanted []wantedLog) {
	const enough = 16
	for _, pod := range g.podsOf(cloudProvider) {
		if troubleOf(pod) == nil && len(pod.Spec.Containers) > 0 {
			wanted = append(wanted, wantedLog{pod: pod, container: pod.Spec.Containers[0].Name})
		}
	}
	has := map[string]bool{}
	for _, a := range g.ailments() {
		if a.container != "" && !has[a.component] {
			has[a.component] = true
			wanted = append(wanted, wantedLog{a.pod, a.container, a.hasRestarted})
		}
	}
	return wanted[:min(len(wanted), enough)]
}
