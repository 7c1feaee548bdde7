package diagnose

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// grantedAddress is the annotation in which the cloud provider hands kube-vip the address, or 0.0.0.0 for DHCP.
const grantedAddress = "kube-vip.io/loadbalancerIPs"

// observeBalancers follows each Service from the cloud provider, which gets its address, to kube-vip, which serves it.
func (j *judging) observeBalancers() {
	for _, service := range j.guest.balancers {
		name := service.Namespace + "/" + service.Name
		event := j.guest.warnings.about("Service", &service.ObjectMeta)
		if event != nil && !j.isWithin(recentLog, kube.LastSeen(event)) {
			event = nil
		}
		hasAddress := !lacksAddress(service)
		// The cloud provider retries at least every five minutes, so an older error has ended.
		keepsFailing := event != nil && event.Count >= enoughRepeats && j.isWithin(2*startingTime, kube.LastSeen(event))
		j.observeNodesAt(service)
		granted := service.Annotations[grantedAddress]
		o := observation{
			kind: kindOf(describeEvent(event)), name: name, part: addOnPart,
			awaits: []part{providerPart, providerConfigPart}, said: describeEvent(event), origin: fromBalancer,
			facts: facts{
				"withoutKubeVIP":  factIf(len(j.guest.podsOf(kubeVIPComponent)) == 0),
				"withoutProvider": factIf(!j.usesProvider),
				"usesDHCP":        factIf(granted == "0.0.0.0"),
			},
		}
		switch deleted := service.DeletionTimestamp; {
		case !j.asksAboutAll(), service.Spec.LoadBalancerClass != nil:
			continue
		case deleted != nil && j.isOverdue(*deleted, event != nil):
			o.Problem = problem.New(problem.LoadBalancerStuck, "Service %s was deleted, and is still there", name)
		case deleted != nil, hasAddress && !keepsFailing, !j.isOverdue(service.CreationTimestamp, event != nil):
			continue
		case hasAddress:
			o.Problem = problem.New(problem.LoadBalancerStuck,
				"the load balancer of Service %s cannot be updated", name)
		case granted != "" && !keepsFailing:
			o.Problem = problem.New(problem.LoadBalancerStuck,
				"Service %s has no address: the cloud provider has done its part, and kube-vip has published none",
				name)
			o.kind, o.said, o.awaits = overdue, "", []part{kubeVIPPart}
		default:
			o.Problem = problem.New(problem.LoadBalancerStuck, "Service %s gets no address from the cloud provider", name)
		}
		if !hasAddress {
			j.addHarvesterErrors(&o, service)
		}
		o.Problem = readMore(o.Problem, "run in the guest cluster: kubectl -n %s describe service %s",
			service.Namespace, service.Name)
		j.reviews[workloadCheck].see(o)
	}
}

func lacksAddress(service *corev1.Service) bool {
	isReal := func(ingress corev1.LoadBalancerIngress) bool { return ingress.IP != "0.0.0.0" }
	return !slices.ContainsFunc(service.Status.LoadBalancer.Ingress, isReal)
}

// addHarvesterErrors quotes the errors of the Service's load balancer in Harvester, and of its controller.
func (j *judging) addHarvesterErrors(o *observation, service *corev1.Service) {
	m := j.anyWithVM()
	if m == nil {
		return
	}
	// The cloud provider names it after the cluster, or "kubernetes" if it is not told that name. It cuts a long name.
	const longestStem = 55
	for _, cluster := range distinct([]string{m.VM.Labels[manifest.ClusterLabel], "kubernetes"}) {
		whole := cluster + "-" + service.Namespace + "-" + service.Name + "-"
		stem := whole[:min(len(whole), longestStem)]
		o.log += errorsAbout(j.balancerLog, false, m.namespace+"/"+whole)
		for _, balancer := range j.balancers {
			serves := balancer.Labels["cloudprovider.harvesterhci.io/serviceName"]
			isForService := strings.HasPrefix(balancer.Name, stem) && serves == service.Name
			for _, c := range balancer.Status.Troubles() {
				if isForService && c.Message != "" && !strings.Contains(o.said, problem.OneLine(c.Message)) {
					o.said += fmt.Sprintf("\nIn Harvester, load balancer %s: %s",
						balancer.Name, problem.OneLine(c.Message))
				}
			}
		}
	}
}

// observeNodesAt finds a node that uses a Service's address, which kube-vip serves on it, as its own address.
func (j *judging) observeNodesAt(service *corev1.Service) {
	for _, m := range j.asked {
		own, holder := m.clusterAddress()
		isNodeAddress := func(ingress corev1.LoadBalancerIngress) bool { return own != "" && ingress.IP == own }
		hasTakenIt := slices.ContainsFunc(service.Status.LoadBalancer.Ingress, isNodeAddress)
		if !hasTakenIt || service.Annotations[grantedAddress] == "" {
			continue
		}
		conflict := problem.New(problem.AddressConflict, "%s %s, which is also that of Service %s/%s",
			holder, own, service.Namespace, service.Name).
			Advise("If the VM has another address of its own, set that address as the node's node-ip. Otherwise remove the shared address from the IPPool.")
		j.reviews[workloadCheck].seeOn(m.name, observation{Problem: conflict, part: conflictPart})
	}
}
