package doctor

import (
	"context"
	"io"
	"slices"

	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/input"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ownership"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/preflight"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/release"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// checkDryRun also checks the hosts, because that check needs the resource requests that Harvester adds to the VM.
func checkDryRun(ctx context.Context, e *Exam, dryRun problem.Check) []problem.Check {
	hosts := problem.Check{
		Name:    preflight.HostsCheck,
		Skipped: "it needs the dry run, in which Harvester sets the VM's resource requests",
	}
	lacksAddresses := e.Input.Spec.HasRanges() && e.inspected.FreeAddresses == nil
	// A full quota or range does not prevent the dry run, so that one run shows every limit.
	isNotAboutRoom := func(p *problem.Problem) bool { return !problem.Is(p, problem.QuotaExceeded, problem.RangeFull) }
	if lacksAddresses || slices.ContainsFunc(e.Faults(), isNotAboutRoom) {
		dryRun.Skip("it needs the other checks to pass")
	} else if admitted, err := e.tryCreate(ctx); err != nil {
		dryRun.Add(err)
	} else {
		hosts = e.doctor.shared.CheckHosts(ctx, e.Client, admitted, e.count())
	}
	return []problem.Check{dryRun, hosts}
}

// tryCreate returns the VM as Harvester would store it.
func (e *Exam) tryCreate(ctx context.Context) (*kubevirtv1.VirtualMachine, error) {
	s, client, identity := e.Input.Spec, e.Client, exampleIdentity(e.Input)
	objects, err := manifest.Build(s, identity, e.inspected.Facts, e.inspected.FreeAddresses)
	if err != nil {
		return nil, err
	}
	answer, err := client.VMs(s.Namespace).DryRun(ctx, objects.VM)
	switch {
	case err != nil:
		return nil, err
	case answer.Spec.Template == nil:
		return nil, problem.New(problem.NotHarvester, "%s did not answer the dry run with a VM", client.Server)
	case answer.ResourceVersion == "":
		return answer, nil
	}
	// Only a stored object has a resource version, so the dry run has created a real VM.
	stored := problem.New(problem.NotHarvester,
		"the dry run was stored as a real VM, which means that a proxy in front of %s drops the query string from URLs", client.Server)
	if err := removeStored(ctx, s, identity.MachineID); err != nil {
		return nil, stored.Advise("Delete VM %s/%s and its volumes yourself. This command could not delete them: %s",
			s.Namespace, s.Name, problem.From(err).Seen)
	}
	return nil, stored.Advise("The VM has been removed again. Configure the proxy to forward query strings.")
}

func removeStored(ctx context.Context, s *spec.Spec, machineID string) error {
	m, err := machine.New(s.Settings, machine.NewLog(io.Discard))
	if err != nil {
		return err
	}
	m.SavedMachine = ownership.SavedMachine{Name: s.Name, ID: machineID, Disks: s.Disks}
	return m.Remove(context.WithoutCancel(ctx))
}

func exampleIdentity(in input.Input) manifest.Identity {
	identity := manifest.Identity{
		MachineID:     input.NewMachineID(),
		PublicKey:     "ssh-rsa MADE-AT-CREATE",
		DriverVersion: release.Version,
	}
	if in.Key != nil {
		identity.PublicKey = in.Key.Public
	}
	return identity
}
