// Package diagnose finds why a machine has not joined its cluster. It gathers what Harvester,
// the guest cluster and the guests show, and then applies rules that do no I/O.
package diagnose

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/status"
)

// Request says where to look. Every source is optional.
type Request struct {
	Names           []string
	Options         spec.Values
	GuestKubeconfig []byte
	// KeyFile or Store gives SSH keys, and Address overrides where the guest is.
	KeyFile, Store, Address string
}

// subject is one machine, as far as it could be seen.
type subject struct {
	name string
	status.Snapshot
	node *corev1.Node
}

// Run returns what was and was not looked at, and the root causes with their consequences.
func Run(ctx context.Context, request Request) ([]problem.Check, []*Finding) {
	settings, report := spec.ParseSettings(request.Options)
	if report.Err() != nil {
		return []problem.Check{{Name: "options", Report: report}}, nil
	}
	vmCheck, nodeCheck, logCheck := &verdict{}, &verdict{}, &verdict{}
	vmCheck.Name, nodeCheck.Name, logCheck.Name = "VMs in Harvester", "nodes and pods of the guest cluster", "logs of the cloud provider and CNI"

	guestCluster := readCluster(ctx, request.GuestKubeconfig, &nodeCheck.Check, &logCheck.Check)
	vms := readHarvester(ctx, request, settings, guestCluster, &vmCheck.Check)
	subjects := pair(request.Names, vms, guestCluster)
	for _, s := range subjects {
		if vms != nil {
			vmCheck.judgeVM(s, settings)
		}
		if guestCluster != nil {
			nodeCheck.judgeNode(s, guestCluster, vms != nil)
		}
	}
	if guestCluster != nil {
		nodeCheck.judgeAddOns(guestCluster)
	}
	if vms != nil && len(subjects) == 0 {
		vmCheck.Fail(problem.VMMissing, "namespace %s has no VM of cluster %q", settings.Namespace, request.Options["cluster-name"]).
			Advise("Check --harvester-vm-namespace and --harvester-cluster-name.")
	}
	return conclude(append([]*verdict{vmCheck, nodeCheck, logCheck}, visitGuests(ctx, request, settings, subjects)...))
}

func conclude(verdicts []*verdict) ([]problem.Check, []*Finding) {
	var (
		checks []problem.Check
		all    []*Finding
	)
	for _, v := range verdicts {
		all = append(all, v.findings...)
	}
	roots, kept := arrange(all)
	for _, v := range verdicts {
		for _, f := range v.findings {
			if kept[f] {
				v.Errors = append(v.Errors, f.Problem)
			}
		}
		checks = append(checks, v.Check)
	}
	if !slices.ContainsFunc(checks, func(c problem.Check) bool { return c.Skipped == "" }) {
		nothing := problem.Check{Name: "sources"}
		nothing.Fail(problem.InvalidOption, "nothing could be looked at").Advise("Give Harvester's kubeconfig, --guest-kubeconfig or --ssh-key.")
		checks = append(checks, nothing)
	}
	return checks, roots
}

// pair matches VMs with nodes. With no names, it takes all of both.
func pair(names []string, vms []status.Snapshot, guestCluster *clusterView) []subject {
	var subjects []subject
	for _, vm := range vms {
		subjects = append(subjects, subject{name: vm.VM.Name, Snapshot: vm})
	}
	var strays []*corev1.Node
	for _, node := range guestCluster.allNodes() {
		if i := slices.IndexFunc(subjects, func(s subject) bool { return s.name == node.Name }); i >= 0 {
			subjects[i].node = node
		} else {
			strays = append(strays, node)
		}
	}
	for _, node := range strays {
		if i := slices.IndexFunc(subjects, func(s subject) bool { return s.node == nil && runsOn(node, s.Snapshot) }); i >= 0 {
			subjects[i].node = node
		} else {
			subjects = append(subjects, subject{name: node.Name, node: node})
		}
	}
	if len(names) == 0 {
		return subjects
	}
	named := make([]subject, len(names))
	for n, name := range names {
		named[n].name = name
		if i := slices.IndexFunc(subjects, func(s subject) bool { return s.name == name || s.node != nil && s.node.Name == name }); i >= 0 {
			named[n] = subjects[i]
		}
	}
	return named
}

// runsOn recognises a node that is not named after its VM.
func runsOn(node *corev1.Node, vm status.Snapshot) bool {
	if vm.VM == nil {
		return false
	}
	reported := reportedAddresses(vm)
	return node.Spec.ProviderID == providerID(vm.VM) ||
		slices.ContainsFunc(node.Status.Addresses, func(a corev1.NodeAddress) bool { return slices.Contains(reported, a.Address) })
}

func providerID(vm *kubevirtv1.VirtualMachine) string { return providerScheme + string(vm.UID) }

func reportedAddresses(vm status.Snapshot) []string {
	var addresses []string
	for _, addr := range status.Reported(vm.Instance) {
		addresses = append(addresses, addr.String())
	}
	return slices.Compact(slices.Sorted(slices.Values(addresses)))
}
