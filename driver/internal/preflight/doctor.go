package preflight

import (
	"context"
	"slices"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/cluster"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/ipam"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// The checks of Connect, in order.
var connectionChecks = []string{"connection", "certificate", "credential"}

// Connect tries Harvester once, and tells how far it got. The client is nil unless it is usable.
func Connect(ctx context.Context, access spec.Access) (*cluster.Client, []problem.Check) {
	client, err := cluster.ConnectImpatiently(access, problem.Harvester)
	if err == nil {
		_, err = client.Allowed(ctx, authorizationv1.ResourceAttributes{Verb: "get", Resource: "pods"})
	}
	failed := len(connectionChecks)
	switch {
	case err == nil, cluster.Hidden(err):
		err = nil
	case problem.Is(err, problem.CredentialRejected):
		failed = 2
	case problem.Is(err, problem.UnknownCA, problem.WrongCertificateName, problem.CertificateExpired, problem.TLSFailed):
		failed = 1
	default:
		failed = 0
	}
	checks := make([]problem.Check, len(connectionChecks))
	for n, name := range connectionChecks {
		checks[n].Name = name
		if n == failed {
			checks[n].Add(err)
		} else if n > failed {
			checks[n].Skip("the %s check failed", connectionChecks[failed])
		}
	}
	if failed > 1 && client.Insecure {
		checks[1].Skip("verification is turned off")
	}
	if err != nil {
		return nil, checks
	}
	return client, checks
}

// Examine is all of the pre-create check, and the slower checks that create leaves to Harvester.
func Examine(ctx context.Context, in *Input, local []problem.Check) []problem.Check {
	client, connection := Connect(ctx, in.Spec.Access)
	checks := slices.Concat(local, connection)
	i := newInspector(client, in)
	more := []step{{"permissions to create", i.mayCreate}, {"permissions to remove", i.mayRemove}, {"quota headroom", i.quota}}
	if in.Spec.HasRanges() {
		more = append(more, step{"free addresses", i.freeAddresses})
	}
	steps, dryRun := append(i.steps(), more...), problem.Check{Name: "server-side dry run"}

	switch {
	case client == nil:
		checks = append(checks, skipAll(steps, "Harvester cannot be asked")...)
	case !in.Spec.Addressable():
		checks = append(checks, skipAll(steps, "the machine's name or namespace is not valid")...)
	default:
		checks = append(checks, runAtOnce(ctx, steps)...)
	}
	if len(problem.Combine(checks).Errors) > 0 {
		dryRun.Skip("it needs the other checks to pass")
	} else if vm, _, err := in.Objects(i.findings.Facts); err != nil {
		dryRun.Add(err)
	} else {
		_, err = client.VMs(in.Spec.Namespace).DryRun(ctx, vm)
		dryRun.Add(err)
	}
	return append(checks, dryRun)
}

func skipAll(steps []step, reason string) []problem.Check {
	checks := make([]problem.Check, len(steps))
	for n, s := range steps {
		checks[n] = problem.Check{Name: s.name, Skipped: reason}
	}
	return checks
}

func (i *inspector) freeAddresses(ctx context.Context, check *problem.Check) {
	allocated, err := (&ipam.Allocator{Client: i.client, Spec: i.Spec, MachineID: i.MachineID}).Preview(ctx)
	check.Add(err)
	i.note(func(f *Findings) { f.Facts.Allocated = allocated })
}

// Preview builds the objects that create would store now.
func Preview(ctx context.Context, client *cluster.Client, in *Input) (*kubevirtv1.VirtualMachine, *corev1.Secret, problem.Report) {
	i := newInspector(client, in)
	report := problem.Combine(runAtOnce(ctx, append(i.steps(), step{"free addresses", i.freeAddresses})))
	// One may well ask what an existing machine's options would give today.
	report.Errors = slices.DeleteFunc(report.Errors, func(p *problem.Problem) bool { return p.Code == problem.NameTaken })
	vm, secret, err := in.Objects(i.findings.Facts)
	report.Add(err)
	return vm, secret, report
}
