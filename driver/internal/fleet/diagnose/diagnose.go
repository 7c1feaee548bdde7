// Package diagnose finds why a machine has not joined its cluster. It gathers what Harvester,
// the guest cluster and the guests show, and then applies rules that do no I/O.
package diagnose

import (
	"context"
	"net/url"
	"slices"

	corev1 "k8s.io/api/core/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/status"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/debuglog"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Request says where to look. Every source is optional.
type Request struct {
	// TryDownload fetches a file as a job would, and keeps nothing.
	TryDownload func(ctx context.Context, source *url.URL, sha256, caCert string) error

	Names           []string
	Options         spec.Values
	GuestKubeconfig []byte
	// KeyFile or Store gives SSH keys, and Address overrides where the guest is.
	KeyFile, Store, Address string
	// SSH takes the keys from Rancher.
	SSH bool
	// Kubeconfig and Context are kubectl's flags, for Harvester.
	Kubeconfig, Context string
}

// subject is one machine, as far as it could be seen.
type subject struct {
	name, namespace string
	policy          spec.AddressPolicy
	// sawVMs tells a VM that is absent from one that was not looked for.
	sawVMs bool
	status.Snapshot
	node *corev1.Node
	// joined is Rancher's word, which counts where the node cannot be read.
	joined bool
}

func (s subject) isCalled(name string) bool {
	isNodesName := s.node != nil && s.node.Name == name
	return s.name == name || isNodesName
}

// The names of the checks.
const (
	jobCheckName  = "machines and jobs in Rancher"
	vmCheckName   = "VMs in Harvester"
	nodeCheckName = "nodes and pods of the guest cluster"
	logCheckName  = "logs of the cloud provider and CNI"
)

// Run returns what was and was not looked at, and the root causes with their consequences.
func Run(ctx context.Context, request Request) ([]problem.Check, []*Finding) {
	settings, report := spec.ParseSettings(request.Options)
	if report.Err() != nil {
		return []problem.Check{{Name: "options", Report: report}}, nil
	}
	settings.Access = settings.Access.From(request.Kubeconfig, request.Context)
	// A pool's ranges decide its IP family too. Its other faults are doctor's to report.
	whole := spec.ParseLeniently(request.Options)
	vmCheck := newReview(vmCheckName)
	nodeCheck := newReview(nodeCheckName)
	logCheck := newReview(logCheckName)

	guestCluster := readGivenCluster(ctx, request.GuestKubeconfig, &nodeCheck.Check, &logCheck.Check)
	vms := readHarvester(ctx, request, settings, guestCluster, &vmCheck.Check)
	subjects := pair(request.Names, vms, guestCluster)
	for i := range subjects {
		subjects[i].namespace = settings.Namespace
		subjects[i].policy = whole.Address
		subjects[i].sawVMs = vms != nil
	}
	judgeSubjects(subjects, guestCluster, vmCheck, nodeCheck)
	if len(subjects) == 0 && guestCluster != nil {
		nodeCheck.find("", problem.NodeMissing, "the guest cluster has no node")
	} else if len(subjects) == 0 && vms != nil {
		vmCheck.Fail(problem.VMMissing, "namespace %s has no VM of cluster %q",
			settings.Namespace, request.Options[spec.OptClusterName]).
			Advise("Correct --harvester-vm-namespace or --harvester-cluster-name.")
	}
	reviews := []*review{vmCheck, nodeCheck, logCheck}
	if request.KeyFile == "" && request.Store == "" {
		return conclude(append(reviews, skippedVisit("no --ssh-key or --storage-path is given")))
	}
	saved := func(name string) (login, error) { return savedLogin(request, name, len(subjects) > 1) }
	return conclude(append(reviews, visitGuests(ctx, request, subjects, saved)...))
}

func judgeSubjects(subjects []subject, guestCluster *clusterView, vmCheck, nodeCheck *review) {
	for _, s := range subjects {
		if s.sawVMs {
			vmCheck.judgeVM(s)
		}
		if guestCluster != nil {
			nodeCheck.judgeNode(s, guestCluster)
		}
	}
	if guestCluster != nil {
		nodeCheck.judgeAddOns(guestCluster)
	}
}

func conclude(reviews []*review) ([]problem.Check, []*Finding) {
	var (
		checks []problem.Check
		all    []*Finding
	)
	for _, v := range reviews {
		all = append(all, v.findings...)
	}
	roots, kept := arrange(all)
	for _, v := range reviews {
		for _, f := range v.findings {
			if kept[f] {
				v.Errors = append(v.Errors, f.Problem)
				debuglog.Decision("a finding", f.Seen, debuglog.Fields{
					"code": f.Code, "root": slices.Contains(roots, f),
				})
			} else {
				debuglog.Decision("a finding is left out", "a healthy machine may have it too",
					debuglog.Fields{"code": f.Code, "machine": f.Machine})
			}
		}
		checks = append(checks, v.Check)
	}
	if !slices.ContainsFunc(checks, func(c problem.Check) bool { return c.Skipped == "" }) {
		nothing := problem.Check{Name: "sources"}
		nothing.Fail(problem.InvalidOption, "nothing could be looked at").
			Advise("Give Harvester's kubeconfig, --guest-kubeconfig or --ssh-key.")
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
	for _, node := range attachNodes(subjects, guestCluster) {
		subjects = append(subjects, subject{name: node.Name, node: node})
	}
	if len(names) == 0 {
		return subjects
	}
	named := make([]subject, len(names))
	for n, name := range names {
		named[n].name = name
		if i := slices.IndexFunc(subjects, func(s subject) bool { return s.isCalled(name) }); i >= 0 {
			named[n] = subjects[i]
		}
	}
	return named
}

// attachNodes gives each subject its node, and returns the nodes that are nobody's.
func attachNodes(subjects []subject, guestCluster *clusterView) (strays []*corev1.Node) {
	var otherwiseNamed []*corev1.Node
	for _, node := range guestCluster.allNodes() {
		if i := slices.IndexFunc(subjects, func(s subject) bool { return s.name == node.Name }); i >= 0 {
			subjects[i].node = node
		} else {
			otherwiseNamed = append(otherwiseNamed, node)
		}
	}
	for _, node := range otherwiseNamed {
		hostsNode := func(s subject) bool {
			return s.node == nil && runsOn(node, s.Snapshot)
		}
		if i := slices.IndexFunc(subjects, hostsNode); i >= 0 {
			subjects[i].node = node
		} else {
			strays = append(strays, node)
		}
	}
	return strays
}

// runsOn recognises a node that is not named after its VM.
func runsOn(node *corev1.Node, vm status.Snapshot) bool {
	if vm.VM == nil {
		return false
	}
	reported := reportedAddresses(vm)
	return node.Spec.ProviderID == providerID(vm.VM) ||
		slices.ContainsFunc(node.Status.Addresses, func(a corev1.NodeAddress) bool {
			return slices.Contains(reported, a.Address)
		})
}

func providerID(vm *kubevirtv1.VirtualMachine) string { return providerScheme + string(vm.UID) }

func reportedAddresses(vm status.Snapshot) []string {
	var addresses []string
	for _, addr := range status.Reported(vm.VMI) {
		addresses = append(addresses, addr.String())
	}
	return slices.Compact(slices.Sorted(slices.Values(addresses)))
}
