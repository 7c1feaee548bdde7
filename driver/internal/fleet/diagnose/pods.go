package diagnose

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

// systemNamespaces are where RKE2, K3s and Rancher put what a cluster needs.
var systemNamespaces = []string{
	metav1.NamespaceSystem, "calico-system", "tigera-operator", "kube-flannel", "cattle-system", "cattle-fleet-system",
}

const (
	helmJobPrefix     = "helm-install-"
	providerComponent = "harvester-cloud-provider"
	csiComponent      = "harvester-csi-driver"
	kubeVIPComponent  = "kube-vip"
)

// componentParts are in the order in which a cluster comes up.
var componentParts = []part{
	apiPart, proxyPart, providerPart, cniControlPart, cniPart, dnsPart, agentPart, csiPart, kubeVIPPart, addOnPart,
}

// partsByName maps a component's name to its part. A Helm job has the part of its chart.
var partsByName = []struct {
	part  part
	names *regexp.Regexp
}{
	{apiPart, regexp.MustCompile(`^(etcd|kube-apiserver|kube-scheduler|kube-controller-manager)\b`)},
	{providerPart, regexp.MustCompile(`^(harvester-cloud-provider|cloud-controller-manager)`)},
	{csiPart, regexp.MustCompile(`^harvester-csi-driver`)},
	{kubeVIPPart, regexp.MustCompile(`^kube-vip`)},
	{addOnPart, regexp.MustCompile(`^calico-kube-controllers`)},
	{cniControlPart, regexp.MustCompile(`^(calico-typha|tigera|cilium-operator)`)},
	{cniPart, regexp.MustCompile(`^(rke2-)?(calico|canal|cilium|(kube-)?flannel|multus)`)},
	{proxyPart, regexp.MustCompile(`^kube-proxy`)},
	{dnsPart, regexp.MustCompile(`^(rke2-)?(coredns$|coredns-rke2-coredns$|node-local-dns)`)},
	{agentPart, regexp.MustCompile(`^cattle-cluster-agent`)},
}

func partOf(component string) part {
	chart, isHelmJob := strings.CutPrefix(component, helmJobPrefix)
	for _, known := range partsByName {
		if !known.names.MatchString(chart) {
			continue
		}
		if isHelmJob && known.part == cniPart { // It installs the CNI for every node.
			return cniControlPart
		}
		return known.part
	}
	return addOnPart
}

var generatedSuffix = regexp.MustCompile(`(-[0-9b-df-hj-np-tv-z]{5,10})?-[0-9a-z]{5}$`)

func ownerOf(pod *corev1.Pod) metav1.OwnerReference {
	return *cmp.Or(metav1.GetControllerOfNoCopy(pod), &metav1.OwnerReference{})
}

// componentOf is the name that a pod shares with its replicas.
func componentOf(pod *corev1.Pod) string {
	switch owner := ownerOf(pod); owner.Kind {
	case "":
		return generatedSuffix.ReplaceAllString(strings.TrimSuffix(pod.Name, "-"+pod.Spec.NodeName), "")
	case "Node":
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

func (g *guestView) podsOf(component string) []*corev1.Pod {
	return filter(g.pods, func(pod *corev1.Pod) bool {
		return strings.HasPrefix(pod.Name, component) && componentOf(pod) == component
	})
}

// trouble is what is wrong with a pod, from its status alone.
type trouble struct {
	// state reads as in "the pod is ...". message is Kubernetes' own.
	state, message string
	// isError is false for a state that any pod has while it starts.
	isError bool
	// container is the container whose log may say more. hasRestarted says that the previous run's log is needed.
	container    string
	hasRestarted bool
	endedAt      time.Time
}

// The states that rules test for.
const (
	unscheduled = "not scheduled"
	oomKilled   = "OOM-killed"
	notReady    = "running, and not ready"
)

const (
	// restartsOfAStart is how often a component may fail at start while it waits for its dependencies.
	restartsOfAStart = 2
	// manyRestarts is more than upgrades and reboots usually cause.
	manyRestarts = 5
)

// aboutPreemption ends each message of the scheduler's, and adds nothing.
var aboutPreemption = regexp.MustCompile(`(?s) (no new claims to deallocate|preemption:).*`)

// troubleOf returns nil for a pod that is healthy, or has done its work.
func troubleOf(pod *corev1.Pod, now time.Time) *trouble {
	switch {
	case pod.Status.Phase == corev1.PodSucceeded:
		return nil
	case pod.Spec.NodeName == "":
		_, message := rancher.Obstacle(pod)
		return &trouble{state: unscheduled, message: aboutPreemption.ReplaceAllString(message, "")}
	case pod.Status.Phase == corev1.PodFailed && pod.Status.Reason != "":
		return &trouble{state: pod.Status.Reason, message: pod.Status.Message, isError: true}
	}
	var starting *trouble
	for _, container := range containersOf(pod) {
		found := troubleOfContainer(container, now)
		if found != nil && found.isError {
			return found
		}
		starting = cmp.Or(starting, found)
	}
	if starting == nil && pod.Status.Phase == corev1.PodPending {
		return &trouble{state: "Pending"}
	}
	return starting
}

func containersOf(pod *corev1.Pod) []corev1.ContainerStatus {
	return slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
}

func troubleOfContainer(c corev1.ContainerStatus, now time.Time) *trouble {
	waiting, ended := c.State.Waiting, cmp.Or(c.State.Terminated, c.LastTerminationState.Terminated)
	// A reboot of the node ends containers with the reason Unknown.
	hasFailed := ended != nil && ended.ExitCode != 0 && ended.Reason != "Unknown"
	keepsRestarting := hasFailed && c.RestartCount >= manyRestarts && now.Sub(ended.FinishedAt.Time) < joiningTime
	runsForLong := c.State.Running != nil && now.Sub(c.State.Running.StartedAt.Time) > joiningTime
	switch {
	case c.Ready && !keepsRestarting:
		return nil
	case c.State.Terminated != nil && ended.ExitCode == 0 && c.RestartCount == 0:
		return nil
	case isBeingCreated(c):
		return &trouble{state: waiting.Reason}
	case waiting != nil && waiting.Reason != "CrashLoopBackOff":
		return &trouble{state: waiting.Reason, message: waiting.Message, isError: true}
	case c.State.Terminated != nil && ended.Reason == "Unknown":
		return &trouble{state: "not running since its node restarted"}
	case waiting == nil && ended == nil, runsForLong:
		return &trouble{state: notReady, container: c.Name}
	}
	found := &trouble{
		state: "crashing", message: fmt.Sprintf("Container %s has restarted %d times", c.Name, c.RestartCount),
		isError: c.RestartCount > restartsOfAStart, container: c.Name,
		hasRestarted: c.State.Terminated == nil && c.RestartCount > 0,
	}
	if ended != nil {
		found.message = fmt.Sprintf("%s, and last ended with code %d. %s", found.message, ended.ExitCode, ended.Message)
		found.endedAt = ended.FinishedAt.Time
		if ended.Reason == "OOMKilled" {
			found.state, found.isError = oomKilled, true
		}
	}
	return found
}

func isBeingCreated(c corev1.ContainerStatus) bool {
	waiting := c.State.Waiting
	return waiting != nil && (waiting.Reason == "ContainerCreating" || waiting.Reason == "PodInitializing")
}

// isCreating reports a pod that has a node, and none of whose containers has started.
func isCreating(pod *corev1.Pod) bool {
	hasBegun := func(c corev1.ContainerStatus) bool { return !isBeingCreated(c) }
	return pod.Status.Phase == corev1.PodPending && pod.Spec.NodeName != "" && pod.DeletionTimestamp == nil &&
		!slices.ContainsFunc(containersOf(pod), hasBegun)
}

// podFault is the pods of one component that are unhealthy in the same way. The first pod represents all.
type podFault struct {
	*trouble
	component string
	pods      []*corev1.Pod
	// event is the first pod's warning, if that is about its present state.
	event   *corev1.Event
	isYoung bool
	// isSpare says that another replica works. blocksUpdate says that only replicas of an older version do.
	isSpare, blocksUpdate bool
}

// podFaults groups the unhealthy pods. It ignores pods that were replaced, and pods on a silent node.
func (g *guestView) podFaults(now time.Time) (found []*podFault) {
	nodes, helmJobs := byName(g.nodes), byName(g.helmJobs)
	works, alike := map[string]bool{}, map[string]*podFault{}
	for _, pod := range g.pods {
		f := &podFault{trouble: troubleOf(pod, now), component: componentOf(pod)}
		node, job := nodes[pod.Spec.NodeName], helmJobs[f.component]
		if (node != nil && isSilent(node)) || (job != nil && job.Has("Complete")) || isOneOff(pod) {
			continue
		}
		if f.trouble == nil {
			works[f.component], works[ownerOf(pod).Name] = true, true
			continue
		}
		f.isYoung = now.Sub(pod.CreationTimestamp.Time) < startingTime
		reason := ""
		event := g.warnings.about("Pod", &pod.ObjectMeta)
		isRecent := event != nil && now.Sub(kube.LastSeen(event)) < startingTime
		stillApplies := event != nil && (isCreating(pod) || event.Reason == "Unhealthy")
		if isRecent || stillApplies {
			f.event, reason = event, event.Reason
		}
		key := fmt.Sprint(f.component, f.state, reason, f.isYoung, f.isError)
		if alike[key] == nil {
			alike[key], found = f, append(found, f)
		}
		alike[key].pods = append(alike[key].pods, pod)
	}
	slices.SortStableFunc(found, func(a, b *podFault) int {
		return slices.Index(componentParts, partOf(a.component)) - slices.Index(componentParts, partOf(b.component))
	})
	for _, f := range found {
		f.isSpare = works[f.component] && f.state == unscheduled && !isOnEachNode(f.pods[0])
		f.blocksUpdate = f.isSpare && !works[ownerOf(f.pods[0]).Name]
	}
	isReplaced := func(f *podFault) bool { return works[f.component] && f.pods[0].Status.Phase == corev1.PodFailed }
	return slices.DeleteFunc(found, isReplaced)
}

// isOneOff reports whether a pod runs a task, such as a backup or a helm-operation, and is not a component.
func isOneOff(pod *corev1.Pod) bool {
	if ownerOf(pod).Kind == "Job" {
		return !strings.HasPrefix(pod.Name, helmJobPrefix)
	}
	return ownerOf(pod).Kind == "" && pod.Spec.RestartPolicy == corev1.RestartPolicyNever
}

func isOnEachNode(pod *corev1.Pod) bool {
	return ownerOf(pod).Kind == "DaemonSet" || ownerOf(pod).Kind == "Node"
}

// wantedLog is a log that the rules need. within is 0 for the end of the log, however old.
type wantedLog struct {
	pod        *corev1.Pod
	container  string
	isPrevious bool
	within     time.Duration
}

// watchedPods returns a few healthy pods of each core component, since those stay ready even when they fail.
func (g *guestView) watchedPods(now time.Time) (watched []*corev1.Pod) {
	const podsOfEach, podsOfCSI = 3, 16 // Any pod of the CSI driver may be the one that serves its controller.
	counts := map[string]int{}
	for _, pod := range g.pods {
		component := componentOf(pod)
		hasEnough := counts[component] >= podsOfCSI || (counts[component] >= podsOfEach && component != csiComponent)
		isWatched := !strings.HasPrefix(component, helmJobPrefix) && !hasEnough
		if isWatched && troubleOf(pod, now) == nil && len(pod.Spec.Containers) > 0 && partOf(component) != addOnPart {
			counts[component]++
			watched = append(watched, pod)
		}
	}
	return watched
}

// wantedLogs returns one log for each fault, and the logs of the watched pods.
func (g *guestView) wantedLogs(now time.Time) (wanted []wantedLog) {
	const mostFaults = 24
	for _, f := range g.podFaults(now) {
		if f.container != "" && (len(wanted) < mostFaults || partOf(f.component) != addOnPart) {
			wanted = append(wanted, wantedLog{pod: f.pods[0], container: f.container, isPrevious: f.hasRestarted})
		}
	}
	for _, pod := range g.watchedPods(now) {
		for _, container := range pod.Spec.Containers {
			wanted = append(wanted, wantedLog{pod: pod, container: container.Name, within: recentLog})
		}
	}
	return wanted
}
