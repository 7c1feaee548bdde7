package preflight

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	podresource "k8s.io/component-helpers/resource"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// HostsCheck is the name of the check that CheckHosts makes.
const HostsCheck = "host capacity"

// host is a Harvester node, with what its pods have taken.
type host struct {
	*corev1.Node
	requested corev1.ResourceList
	// vms are the metadata of the pods that run VMs.
	vms []metav1.ObjectMeta
}

type hosts struct {
	all []*host
	// podsUnread is why the pods could not be listed. The hosts then seem empty.
	podsUnread string
}

func readHosts(ctx context.Context, client *kube.Client) (found hosts, _ error) {
	nodes, err := client.Nodes().List(ctx, kube.Selector{}, nil)
	if err != nil {
		return found, err
	}
	byName := map[string]*host{}
	for _, node := range nodes {
		byName[node.Name] = &host{Node: node, requested: corev1.ResourceList{}}
		found.all = append(found.all, byName[node.Name])
	}
	counted := map[types.UID]bool{} // A list that is tried again repeats its pods.
	_, err = client.Pods("").List(ctx, kube.Selector{}, func(pod *corev1.Pod) bool {
		hasEnded := pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
		if h := byName[pod.Spec.NodeName]; h != nil && !hasEnded && !counted[pod.UID] {
			counted[pod.UID] = true
			h.add(pod)
		}
		return false
	})
	if kube.Forbidden(err) {
		found.podsUnread = problem.From(err).Seen
		err = nil
	}
	return found, err
}

func (h *host) add(pod *corev1.Pod) {
	for name, amount := range podresource.PodRequests(pod, podresource.PodResourcesOptions{}) {
		addTo(h.requested, name, amount)
	}
	if pod.Labels[kubevirtv1.AppLabel] == "virt-launcher" {
		h.vms = append(h.vms, metav1.ObjectMeta{Namespace: pod.Namespace, Labels: pod.Labels})
	}
}

// CheckHosts checks whether the hosts have room for count VMs like vm.
// vm must have passed Harvester's admission, which sets its resource requests.
func (s *Shared) CheckHosts(
	ctx context.Context, client *kube.Client, vm *kubevirtv1.VirtualMachine, count int,
) problem.Check {
	check := problem.Check{Name: HostsCheck}
	found, err := s.hosts.Common(client, "", func() (hosts, error) { return readHosts(ctx, client) })
	switch {
	case kube.Forbidden(err):
		check.Skip("the pool's credential may not list Harvester's hosts")
	case err != nil:
		check.Add(err)
	case len(found.all) == 0:
		check.Skip("Harvester lists no host")
	default:
		check = found.check(demandOf(vm), count)
	}
	return check
}

func (found hosts) check(d demand, count int) problem.Check {
	check := problem.Check{Name: HostsCheck}
	room := 0
	mostCPUs := int64(0)
	limits := map[string][]string{} // Hosts, by what limits them.
	roomOn := d.spreadOver(found.all)
	for _, h := range found.all {
		fits, limit := roomOn(h)
		room += fits
		limits[limit] = append(limits[limit], h.Name)
		if fits > 0 {
			mostCPUs = max(mostCPUs, h.Status.Allocatable.Cpu().Value())
		}
	}
	var details []string
	for limit, names := range limits {
		details = append(details, strings.Join(names, ", ")+": "+limit)
	}
	slices.Sort(details)
	check.Figures = fmt.Sprintf("%d more fit, at %s each", room, d)
	antiAffinity := ptr.Deref(d.affinity.PodAntiAffinity, corev1.PodAntiAffinity{})
	for _, preferred := range antiAffinity.PreferredDuringSchedulingIgnoredDuringExecution {
		label := preferred.PodAffinityTerm.TopologyKey
		hasLabel := func(h *host) bool { return h.Labels[label] != "" }
		if label != corev1.LabelHostname && !slices.ContainsFunc(found.all, hasLabel) {
			check.Warn(problem.IgnoredOption, "no host has the label %s, so nothing is spread by it", label).
				Advise("Label the hosts, or correct --harvester-spread-by.")
		}
	}
	switch {
	case room < count:
		check.Fail(problem.Unschedulable, "%d of %d machines fit, at %s each (%s)",
			room, count, d, strings.Join(details, "; "))
	case found.podsUnread != "":
		check.Skip("only the hosts' sizes and labels were checked, not what is free on them: %s", found.podsUnread)
	case d.unchecked:
		check.Skip("the machines fit, but the required pod affinity and anti-affinity terms in --harvester-vm-affinity were not checked")
	case d.vCPUs > mostCPUs:
		check.Warn(problem.Unschedulable,
			"the machine has %d CPUs, and no host has more than %d, so it fits only by overcommit", d.vCPUs, mostCPUs).
			Advise("Lower --harvester-cpu-count.")
	}
	return check
}
