// Package diagnose finds why a cluster is stuck or broken. It takes one snapshot of what Rancher, Harvester,
// the guest cluster and the guests show. Then, with no I/O, it observes each object that is not in its good state,
// looks up its messages in the table of known causes, and orders the findings by what each one waits for.
package diagnose

import (
	"cmp"
	"context"
	"net/url"
	"slices"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/status"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Request says where to look. Every source is optional.
type Request struct {
	// TryDownload fetches a file as a job would, and keeps nothing.
	TryDownload func(ctx context.Context, source *url.URL, sha256, caCert string) error
	// Witnessed are create jobs that the caller has seen fail. Rancher deletes such a job with its machine.
	Witnessed []FailedJob

	Names           []string
	Options         spec.Values
	GuestKubeconfig []byte
	// KeyFile or Store gives SSH keys, and Address overrides where the guest is.
	KeyFile, Store, Address string
	// SSH takes the keys from Rancher.
	SSH bool
	// Kubeconfig and Context are kubectl's flags, for Harvester.
	Kubeconfig, Context string

	// probe, if set, stands in for SSH in tests.
	probe func(machine string) (output string, _ error)
}

// Run diagnoses a cluster without Rancher.
func Run(ctx context.Context, request Request) Diagnosis {
	settings, report := spec.ParseSettings(request.Options)
	if report.Err() != nil {
		return Diagnosis{Checks: []problem.Check{{Name: "options", Report: report}}}
	}
	settings.Access = settings.Access.From(request.Kubeconfig, request.Context)
	s := newSnapshot()
	s.readGivenCluster(ctx, request.GuestKubeconfig)
	harvester := s.readHarvester(ctx, request, settings)
	vms := cmp.Or(harvester, &harvesterView{}).vms
	s.pair(request.Names, vms)
	// A pool's ranges decide its IP family too. Its other faults are doctor's to report.
	policy := spec.ParseLeniently(request.Options).Address
	for _, m := range s.machines {
		m.namespace, m.policy, m.harvester = settings.Namespace, policy, harvester
	}
	switch hasNone := harvester != nil && len(vms) == 0; {
	case hasNone && s.guest != nil:
		s.reads[vmCheck].Skip("no VM is known to be the cluster's")
	case hasNone && len(s.machines) == 0:
		s.reads[vmCheck].Fail(problem.VMMissing, "namespace %s has no VM of cluster %q",
			settings.Namespace, request.Options[spec.OptClusterName]).
			Advise("Correct --harvester-vm-namespace or --harvester-cluster-name.")
	}

	s.readDetails(ctx)
	if request.KeyFile == "" && request.Store == "" {
		s.reads[visitCheck].Skip("no --ssh-key or --storage-path is given")
	} else {
		guests := s.asked()
		s.visit(ctx, request, guests,
			func(name string) (login, error) { return savedLogin(request, name, len(guests) > 1) })
	}
	checks, findings := conclude(observe(s))
	if !slices.ContainsFunc(checks, func(c problem.Check) bool { return c.Status() != problem.Skipped }) {
		nothing := problem.Check{Name: "sources"}
		nothing.Fail(problem.InvalidOption, "nothing could be looked at").
			Advise("Give Harvester's kubeconfig, --guest-kubeconfig or --ssh-key.")
		checks = append(checks, nothing)
	}
	return Diagnosis{Checks: checks, Findings: findings}
}

// pair creates a machine for each VM with its node, each node without a VM, and each name that matches neither.
func (s *snapshot) pair(names []string, vms []status.Snapshot) {
	for _, vm := range vms {
		s.machines = append(s.machines, &machine{name: vm.VM.Name, Snapshot: vm})
	}
	for _, node := range attachNodes(s.machines, s.guest.allNodes()) {
		s.machines = append(s.machines, &machine{name: node.Name, node: node})
	}
	for _, name := range names {
		if m := first(s.machines, func(m *machine) bool { return m.isCalled(name) }); m != nil {
			m.isNamed = true
		} else {
			s.machines = append(s.machines, &machine{name: name, isNamed: true})
		}
	}
}
