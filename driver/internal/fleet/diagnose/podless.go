package diagnose

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

func (j *judging) observeAbsentProvider() {
	hasOne := slices.ContainsFunc(j.guest.pods, func(pod *corev1.Pod) bool {
		return strings.Contains(pod.Name, providerComponent) && pod.Status.Phase != corev1.PodSucceeded
	})
	if !hasOne && slices.ContainsFunc(j.guest.nodes, isUninitialized) {
		j.reviews[nodeCheck].see(observation{
			Problem: problem.New(problem.CloudProviderAbsent, "nodes wait for a cloud provider, and there is no %s pod", providerComponent),
			kind:    risk, part: providerPart, awaits: []part{providerPart},
		})
	}
}

// observeAbsentProxies finds nodes that lack kube-proxy while other nodes have it.
func (j *judging) observeAbsentProxies() {
	hasOne := map[string]bool{}
	for _, pod := range j.guest.podsOf("kube-proxy") {
		hasOne[pod.Spec.NodeName] = true
	}
	for _, m := range j.asked {
		if len(hasOne) > 0 && m.node != nil && !hasOne[m.node.Name] && !j.isChanging(m) && !isSilent(m.node) {
			j.reviews[nodeCheck].seeOn(m.name, observation{
				Problem: readMore(
					problem.New(problem.ComponentUnhealthy, "node %s has no kube-proxy pod, while other nodes do", m.node.Name),
					"read the kubelet's log in the guest."),
				kind: risk, part: proxyPart, awaits: []part{runningGuest},
			})
		}
	}
}

// observeHelmJobs finds unfinished Helm jobs that have no pod to show the error.
func (j *judging) observeHelmJobs() {
	for _, job := range j.guest.helmJobs {
		if job.Has("Complete") || len(j.guest.podsOf(job.Name)) > 0 {
			continue
		}
		state := "has made no pod"
		if job.Has("Failed") {
			state = "has given up"
		}
		o := observation{
			Problem: problem.New(problem.HelmJobStuck, "job %s/%s %s", job.Namespace, job.Name, state),
			name:    job.Name, part: partOf(job.Name), awaits: []part{apiPart},
			said: describeEvent(j.guest.warnings.about("Job", &job.ObjectMeta)),
		}
		o.Advise("Fix the error in the job's event, if there is one. Then delete the job in the guest cluster, which creates it again: kubectl -n %s delete job %s",
			job.Namespace, job.Name)
		if j.isWithin(startingTime, job.CreationTimestamp.Time) {
			o.kind = usual
		}
		j.reviews[nodeCheck].see(o)
	}
}

// observeRefusedPods finds the components whose pods the API server refuses, as for Pod Security or a quota.
func (j *judging) observeRefusedPods() {
	byName := func(a, b object) int { return cmp.Compare(a.name, b.name) }
	for _, owner := range slices.SortedFunc(maps.Keys(j.guest.warnings), byName) {
		event, component := j.guest.warnings[owner], componentOwnedBy(owner.kind, owner.name)
		isRefusal := event.Reason == "FailedCreate" && j.isWithin(recentLog, kube.LastSeen(event))
		if !isRefusal || owner.kind == "Job" || !slices.Contains(systemNamespaces, owner.namespace) {
			continue
		}
		isLater := func(pod *corev1.Pod) bool { return !pod.CreationTimestamp.Time.Before(kube.LastSeen(event)) }
		if !slices.ContainsFunc(j.guest.podsOf(component), isLater) {
			j.reviews[nodeCheck].see(observation{
				Problem: problem.New(problem.ComponentUnhealthy, "%s %s/%s cannot create a pod",
					owner.kind, owner.namespace, owner.name).
					Advise("Fix what rejects its pods; Kubernetes then retries by itself."),
				name: owner.name, part: partOf(component), said: event.Message, origin: fromPod, subject: component,
			})
		}
	}
}
