package diagnose

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

func (j *judging) judgeGuestCluster() {
	switch {
	case j.guestErr != nil:
		j.nodes.find("", problem.GuestAPIDown, "the guest cluster does not answer: %s", problem.From(j.guestErr).Seen)
	case j.guest == nil:
	case len(j.guest.nodes) == 0 && len(j.machines) == 0 && j.rancher == nil:
		j.nodes.find("", problem.NodeMissing, "the guest cluster has no node")
	case !j.guest.isPartial:
		ailments := j.guest.ailments()
		j.judgeComponents(ailments)
		j.judgeHelmJobs()
		j.judgeRefusedPods()
		j.judgeDaemonSets()
		j.judgeCloudProvider(ailments)
	}
}

// machineOf is the one that a pod runs on, or nil.
func (j *judging) machineOf(pod *corev1.Pod) *machine {
	runsIt := func(m *machine) bool { return m.node != nil && m.node.Name == pod.Spec.NodeName }
	if i := slices.IndexFunc(j.machines, runsIt); i >= 0 {
		return j.machines[i]
	}
	return nil
}

var (
	serviceUnreachable = regexp.MustCompile(`.*dial tcp (\S+:443): connect: network is unreachable.*`)
	// ownEvents are a kubelet's reasons that no other component of the cluster can have caused.
	ownEvents = []string{"FailedMount", "FailedAttachVolume"}
	// The kubelet cannot mount a service account while the API server is slow.
	passingMount = regexp.MustCompile(`failed to sync \w+ cache|kube-api-access`)
)

// judgeComponents is the general rule: whatever is wrong with a component, it is named with its own last words.
func (j *judging) judgeComponents(ailments []ailment) {
	told := map[[2]string]bool{}
	for _, a := range ailments {
		m := cmp.Or(j.machineOf(a.pod), &machine{})
		spreads := a.layer != addOn && (a.layer == controlPlane || !isOnEachNode(a.pod))
		isAsked := m.name == "" || slices.Contains(j.asked, m)
		if told[[2]string{a.component, m.name}] || m.isLeaving() || !isAsked && !spreads {
			continue
		}
		told[[2]string{a.component, m.name}] = true
		found := j.describe(a, m.name)
		found.spreads = spreads
		isYoung := j.isWithin(startingTime, a.pod.CreationTimestamp.Time)
		if a.mayPass && isYoung && (j.rolling || !found.isOwn) || !isAsked {
			found.weight = incidental
		}
		if match := serviceUnreachable.FindStringSubmatch(j.guest.logs[podObject(a.pod)]); match != nil &&
			a.layer == network {
			j.nodes.find("", problem.ServiceNetworkUnreachable,
				"%s on node %s cannot reach the Kubernetes service at %s",
				a.pod.Name, a.pod.Spec.NodeName, match[1]).showing(match[0])
		}
	}
}

func (j *judging) describe(a ailment, machine string) *Finding {
	pod := a.pod
	code, where := problem.ComponentUnhealthy, " on node "+pod.Spec.NodeName
	isProvider := a.layer == cloudProvider && strings.HasPrefix(a.component, "harvester-")
	switch {
	case a.state == unscheduled:
		where = ""
		if isProvider {
			code = problem.CloudProviderUnschedulable
		}
	case a.state == oomKilled:
		code = problem.OutOfMemory
	case isProvider && a.container != "":
		code = problem.CloudProviderCrashing
	}
	found := j.nodes.find(machine, code, "pod %s/%s%s is %s", pod.Namespace, pod.Name, where, a.state)
	found.stage, found.component = a.layer, a.component
	found.isOwn = a.isOwn || a.state == unscheduled && strings.Contains(a.message, "Insufficient")
	state, _, _ := strings.Cut(a.state, ", after ") // Each pod has its own count of restarts.
	found.likeness = a.component + state

	words := a.message
	if log := j.guest.logs[podObject(pod)]; strings.TrimSpace(log) != "" {
		words = lastWords(a.message + "\n" + log)
	}
	event := j.guest.warnings[podObject(pod)]
	if event != nil && event.Reason != "BackOff" && (words == "" || a.mayPass && a.state != unscheduled) {
		words = event.Reason + ": " + event.Message + "\n" + words
		found.isOwn = found.isOwn || slices.Contains(ownEvents, event.Reason) &&
			!passingMount.MatchString(event.Message)
	}
	found.showing(words)

	switch {
	case code == problem.CloudProviderUnschedulable:
		found.stage = ""
	case code == problem.OutOfMemory:
		found.Advise("Raise the memory limit of %s in its chart's values, or the pool's memory.", a.component)
	case a.state == unscheduled:
		found.likeness = a.message
		found.Advise("Give it a node that fits. All its events: kubectl -n %s describe pod %s", pod.Namespace, pod.Name)
	case rancher.CannotPull(a.state):
		found.likeness = "pulling"
		found.Advise("Let the nodes reach that registry, with its login and CA under the cluster's Registries in " +
			"Rancher.")
	case code != problem.ComponentUnhealthy:
	case a.container != "":
		found.Advise("Mend what it says. Its whole log: kubectl -n %s logs %s -c %s%s",
			pod.Namespace, pod.Name, a.container, map[bool]string{true: " --previous"}[a.hasRestarted])
	default:
		found.Advise("Mend what it says. All its events: kubectl -n %s describe pod %s", pod.Namespace, pod.Name)
	}
	return found
}
