package diagnose

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

func (j *judging) observeGuestCluster() {
	v := j.reviews[nodeCheck]
	switch {
	case j.guestErr != nil:
		o := observation{
			Problem: problem.New(problem.GuestAPIDown, "the guest cluster does not answer: %s",
				problem.From(j.guestErr).Seen),
			kind: overdue, part: apiPart, awaits: []part{apiPart, plannerPart},
		}
		for _, m := range j.machines {
			if m.isControlPlane() || j.rancher == nil {
				o.awaitsOthers = append(o.awaitsOthers, needsOf([]string{m.name}, runningGuest)...)
			}
		}
		v.see(o)
	case j.guest == nil:
	case len(j.guest.nodes) == 0 && len(j.machines) == 0 && j.rancher == nil:
		v.see(observation{Problem: problem.New(problem.NodeMissing, "the guest cluster has no node"), part: nodePart})
	case !j.guest.isPartial:
		isOfCSI := func(pod *corev1.Pod) bool { return partOf(componentOf(pod)) == csiPart }
		j.csiLog = j.guest.logs.of(filter(j.guest.pods, isOfCSI))
		for _, f := range j.guest.podFaults(j.now) {
			j.observePodFault(f)
		}
		j.observeHelmJobs()
		j.observeRefusedPods()
		j.observeDaemonSets()
		j.observeAbsentProvider()
		j.observeAbsentProxies()
		j.observeSandboxes()
		j.observeLogs()
		j.observeAbsentCSI()
		j.observeClaims()
		j.observeVolumes()
		j.observeBalancers()
	}
}

// machinesOf returns the machines that run the pods. isAsked says that the pods matter to the requested machines.
func (j *judging) machinesOf(pods ...*corev1.Pod) (names []string, isAsked bool) {
	for _, pod := range pods {
		m := j.byNode[pod.Spec.NodeName]
		if m != nil && m.isLeaving() {
			continue
		}
		if m != nil {
			names = append(names, m.name)
		}
		isAsked = isAsked || m == nil || m.isNamed || j.asksAboutAll()
	}
	return distinct(names), isAsked
}

func podName(pod *corev1.Pod) string {
	return strings.TrimSuffix(fmt.Sprintf("%s/%s on node %s", pod.Namespace, pod.Name, pod.Spec.NodeName), " on node ")
}

// aboutPod is the start of any observation of a component.
func (j *judging) aboutPod(pod *corev1.Pod, machines []string) observation {
	component := componentOf(pod)
	return observation{
		name: podName(pod), machines: machines, part: partOf(component), log: j.guest.logs[pod],
		origin: fromPod, subject: component,
		facts: facts{
			"namespace": pod.Namespace, "pod": pod.Name, "component": component, "node": pod.Spec.NodeName,
			"usesPodNetwork": factIf(!pod.Spec.HostNetwork),
		},
	}
}

// transientMountError is what the kubelet reports for a service account's volume while the API server is slow.
var transientMountError = regexp.MustCompile(`failed to sync \w+ cache|kube-api-access`)

func (f *podFault) hasErrorEvent() bool {
	hasFailed := f.event != nil && strings.HasPrefix(f.event.Reason, "Failed")
	return hasFailed && !transientMountError.MatchString(f.event.Message)
}

// command returns the kubectl arguments that show the pod's log or events.
func (f *podFault) command() string {
	switch name := f.pods[0].Name; {
	case f.container == "":
		return "describe pod " + name
	case f.hasRestarted:
		return "logs " + name + " -c " + f.container + " --previous"
	default:
		return "logs " + name + " -c " + f.container
	}
}

// observePodFault is the general rule: it reports any unhealthy component, with its last errors.
func (j *judging) observePodFault(f *podFault) {
	pod := f.pods[0]
	machines, isAsked := j.machinesOf(f.pods...)
	o := j.aboutPod(pod, machines)
	affectsOthers := len(machines) > 0 && slices.Contains(sharedParts, o.part) && o.part != addOnPart
	if !isAsked && !affectsOthers {
		return
	}
	code, isProvider := problem.ComponentUnhealthy, f.component == providerComponent
	switch {
	case f.state == unscheduled && isProvider:
		code = problem.CloudProviderUnschedulable
	case f.state == oomKilled:
		code = problem.OutOfMemory
	case isProvider && f.container != "":
		code = problem.CloudProviderCrashing
	}
	o.Problem = problem.New(code, "pod %s is %s", o.name, f.state)
	o.said = joinLines(f.message, describeEvent(f.event))
	o.Problem = readMore(o.Problem, "run in the guest cluster: kubectl -n %s %s", pod.Namespace, f.command())

	isJoining := len(machines) > 0 && !slices.ContainsFunc(f.pods, func(p *corev1.Pod) bool {
		return j.byNode[p.Spec.NodeName] == nil || !j.isJoining(j.byNode[p.Spec.NodeName])
	})
	switch {
	case f.isYoung && strings.HasPrefix(f.component, helmJobPrefix): // It fails until what its chart needs is there.
		o.kind = usual
	case f.isError, f.hasErrorEvent() && !f.isYoung:
		o.kind, o.awaits = failure, j.awaitedByFailing(o.part, pod, f.event)
	default:
		o.kind, o.awaits = waitIf(f.isYoung || isJoining), awaitedByStarting(o.part)
	}
	if f.state == unscheduled {
		j.explainScheduling(&o, pod, f.message)
	}
	switch {
	case f.blocksUpdate:
		o.Seen += ", so its update does not finish, while the old pod works"
		o.part, o.facts["blocksUpdate"] = addOnPart, "yes"
	case f.isSpare && o.kind != usual:
		o.Seen += ", and another replica works"
		o.kind, o.part, o.origin = risk, addOnPart, ""
	case !isAsked:
		o.kind = max(o.kind, risk)
	}
	j.reviews[nodeCheck].see(o)
}

// awaitedByStarting are the parts without which a component's pod does not become ready.
func awaitedByStarting(p part) []part {
	switch p {
	case apiPart, proxyPart:
		return []part{runningGuest, apiPart}
	case providerPart:
		return []part{runningGuest, apiPart, providerConfigPart}
	case cniPart, cniControlPart:
		return []part{runningGuest, apiPart, proxyPart, cniControlPart}
	default:
		return []part{runningGuest, apiPart, podNetwork, dnsPart}
	}
}

// awaitedByFailing are the parts whose own errors would make a pod fail, whatever it says.
func (j *judging) awaitedByFailing(p part, pod *corev1.Pod, event *corev1.Event) []part {
	awaited := []part{guestPart}
	if p == providerPart || p == csiPart {
		awaited = append(awaited, providerConfigPart)
	}
	if event != nil && event.Reason == sandboxFailed {
		awaited = append(awaited, podNetwork, packagesPart)
	}
	// A node has no address until the cloud provider has initialized it.
	if m := j.byNode[pod.Spec.NodeName]; m != nil && isUninitialized(m.node) && p != providerPart && p != apiPart {
		awaited = append(awaited, providerPart)
	}
	return awaited
}

const sandboxFailed = "FailedCreatePodSandBox"

// observeSandboxes finds a CNI that fails only for new pods, which the components that already run do not show.
func (j *judging) observeSandboxes() {
	for _, pod := range j.guest.workloads {
		event := j.guest.warnings.about("Pod", &pod.ObjectMeta)
		machines, isAsked := j.machinesOf(pod)
		lacksSandbox := event != nil && event.Reason == sandboxFailed && isCreating(pod)
		if !lacksSandbox || !isAsked || !j.isOverdue(pod.CreationTimestamp, false) {
			continue
		}
		o := j.aboutPod(pod, machines)
		o.Problem = readMore(problem.New(problem.ComponentUnhealthy, "pod %s gets no network", o.name),
			"run in the guest cluster: kubectl -n %s describe pod %s", pod.Namespace, pod.Name)
		o.part, o.awaits, o.said = addOnPart, []part{guestPart, podNetwork, packagesPart}, describeEvent(event)
		j.reviews[nodeCheck].see(o)
	}
}

// observeLogs checks the logs of the components that stay ready even when they fail at their work.
func (j *judging) observeLogs() {
	for _, pod := range j.guest.watchedPods(j.now) {
		o, code := j.aboutPod(pod, nil), problem.ComponentUnhealthy
		if o.subject == providerComponent {
			code = problem.CloudProviderCrashing
		}
		o.kind = hint
		o.Problem = readMore(problem.New(code, "pod %s runs, and logs errors", o.name),
			"run in the guest cluster: kubectl -n %s logs %s --all-containers", pod.Namespace, pod.Name)
		callsOutside := slices.Contains([]part{providerPart, csiPart, kubeVIPPart, agentPart}, o.part)
		o.isNoisy = !callsOutside
		if m := j.byNode[pod.Spec.NodeName]; m != nil && !slices.Contains(sharedParts, o.part) {
			o.machines = []string{m.name}
		}
		if o.log != "" {
			j.reviews[logCheck].see(o)
		}
	}
}
