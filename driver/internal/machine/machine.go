// Package machine holds the workflows: create, power and remove.
package machine

import (
	"context"
	"fmt"
	"time"

	"github.com/rancher/machine/libmachine/drivers"
	"github.com/rancher/machine/libmachine/state"
	"k8s.io/apimachinery/pkg/types"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ownership"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/status"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/debuglog"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/parallel"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Machine is one VM in Harvester, with what was saved about it.
type Machine struct {
	ownership.SavedMachine
	settings spec.Settings
	client   *kube.Client
	log      *Log
	// vmUID identifies the VM that this command has found to belong to the machine.
	vmUID types.UID
}

// New prepares to act on a machine. It sends no request.
func New(settings spec.Settings, log *Log) (*Machine, error) {
	client, err := kube.Connect(settings.Access, problem.Harvester)
	if err != nil {
		return nil, err
	}
	client.OnRetry = func(failure *problem.Problem) {
		log.Stage("Trying again after %s: %s", failure.Code, failure.Seen)
	}
	return &Machine{settings: settings, client: client, log: log}, nil
}

// Server is the URL of the machine's Harvester.
func (m *Machine) Server() string { return m.client.Server }

// AddressPolicy says which of the guest's addresses is the machine's.
func (m *Machine) AddressPolicy() spec.AddressPolicy { return m.settings.Address }

func (m *Machine) String() string { return m.settings.Namespace + "/" + m.Name }

func (m *Machine) vms() kube.Resource[kubevirtv1.VirtualMachine] {
	return m.client.VMs(m.settings.Namespace)
}

func (m *Machine) vmis() kube.Resource[kubevirtv1.VirtualMachineInstance] {
	return m.client.VMIs(m.settings.Namespace)
}

// begin sets a workflow's timeout, and warns if TLS is not verified.
func (m *Machine) begin(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	if m.client.Insecure {
		m.log.Warn(problem.New(problem.InsecureTLS, "the certificate of %s is not verified", m.client.Server))
	}
	return context.WithTimeout(ctx, timeout)
}

// read returns the objects that have the machine's name, whoever they belong to.
func (m *Machine) read(ctx context.Context) (now status.Snapshot, _ error) {
	err := parallel.All(m.vms().GetInto(ctx, &now.VM, m.Name), m.vmis().GetInto(ctx, &now.VMI, m.Name)).First()
	return now, err
}

// doubt is what a command does about a VM whose owner is unknown.
type doubt int

const (
	// warnOfDoubt is for commands that cannot harm another machine's VM.
	warnOfDoubt doubt = iota
	failOnDoubt
)

// existing returns the machine's own objects, or fails when it has no VM.
func (m *Machine) existing(ctx context.Context, ifUnknown doubt) (status.Snapshot, error) {
	now, err := m.read(ctx)
	if err != nil {
		return now, err
	}
	switch ruling, err := m.identify(ctx, now.VM); {
	case err != nil:
		return now, err
	case now.VM == nil || ruling.Fate == ownership.Keep:
		return now, m.missing()
	case ruling.Fate == ownership.Unknown && ifUnknown == failOnDoubt:
		return now, m.ownerUnknown(ruling)
	case ruling.Fate == ownership.Unknown:
		m.log.Warn(m.ownerUnknown(ruling))
	}
	m.vmUID = now.VM.UID
	now = m.own(now)
	reason := fmt.Sprintf("the VM's status is %q", now.VM.Status.PrintableStatus)
	debuglog.Decision("the power state", reason, debuglog.Fields{
		"state": now.Power().String(), "hasVMI": now.VMI != nil,
	})
	return now, nil
}

// own leaves out a VM or VMI that has the machine's name, but is not the one that this command has identified.
func (m *Machine) own(s status.Snapshot) status.Snapshot {
	if s.VM != nil && s.VM.UID != m.vmUID {
		s.VM = nil
	}
	if s.VMI != nil && !manifest.HasOwner(s.VMI, s.VM) {
		s.VMI = nil
	}
	return s
}

// missing must say "not found": rancher-machine recognizes a deleted machine by those words.
func (m *Machine) missing() error { return problem.New(problem.VMMissing, "VM %s was not found", m) }

// lookTimeout limits the read-only commands.
const lookTimeout = 30 * time.Second

// State returns the machine's power state.
func (m *Machine) State(ctx context.Context) (state.State, error) {
	ctx, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	now, err := m.existing(ctx, warnOfDoubt)
	if err != nil {
		return state.None, err
	}
	return now.Power(), nil
}

// Addresses returns the addresses of a running machine.
func (m *Machine) Addresses(ctx context.Context) (status.Addresses, error) {
	ctx, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	now, err := m.existing(ctx, warnOfDoubt)
	if err != nil {
		return status.Addresses{}, err
	}
	if now.Power() != state.Running {
		return status.Addresses{}, drivers.ErrHostIsNotRunning
	}
	return now.Addresses(m.settings.Address, m.KnownAddresses...), nil
}
