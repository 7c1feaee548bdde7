package machine

import (
	"context"
	"regexp"

	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/inventory"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ownership"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/debuglog"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// identify rules on the VM with the machine's name, which may be nil.
// It fails unless the answer comes from the Harvester that made the machine.
func (m *Machine) identify(ctx context.Context, vm *kubevirtv1.VirtualMachine) (ruling ownership.Ruling, err error) {
	if vm != nil {
		c := m.newCase(vm)
		if err := m.source().ReadEvidence(ctx, c); err != nil {
			return ruling, err
		}
		ruling = m.JudgeVM(c.World)
		m.logRuling(ruling)
	}
	if !m.needsConfirming(vm, ruling) {
		return ruling, nil
	}
	asked := Harvester{Server: m.Server()}
	if m.HarvesterID != "" {
		switch setting, err := m.client.ServerVersion(ctx); {
		case kube.Forbidden(err):
		case err != nil:
			return ruling, err
		case setting == nil:
			asked.ID = "none"
		default:
			asked.ID = string(setting.UID)
		}
	}
	return ruling, m.confirm(m.settings.Namespace, asked)
}

func (m *Machine) source() inventory.Source { return inventory.Of(m.client, m.settings.Namespace) }

func (m *Machine) newCase(vm *kubevirtv1.VirtualMachine) *inventory.Case {
	return &inventory.Case{Record: m.Record.Record, World: ownership.World{VM: vm}}
}

func (m *Machine) logRuling(ruling ownership.Ruling) {
	owner := map[ownership.Fate]string{
		ownership.Delete:  "this machine",
		ownership.Keep:    "another",
		ownership.Unknown: "unknown",
	}
	debuglog.Decision("whose VM it is", ruling.Reason, debuglog.Fields{"vm": m.String(), "owner": owner[ruling.Fate]})
}

// Harvester is one that was asked about a machine. Its ID is empty if that may not be read.
type Harvester struct{ Server, ID string }

// needsConfirming reports whether the Harvester must be checked to be the machine's own. On another
// Harvester the VM would seem to be gone, and a copy that was restored there would seem to be the machine's.
func (r Record) needsConfirming(vm *kubevirtv1.VirtualMachine, ruling ownership.Ruling) bool {
	if ruling.Fate != ownership.Delete {
		return true
	}
	return r.HarvesterID != "" && vm.Annotations[manifest.MachineID] != r.ID
}

// confirm fails unless that Harvester made the machine.
func (r Record) confirm(namespace string, asked Harvester) error {
	const advice = "Point the kubeconfig at the machine's Harvester. If that is gone for good, run rm with -f, " +
		"or in Rancher annotate the HarvesterMachine with provisioning.cattle.io/force-machine-remove=true."
	switch hasIDs := r.HarvesterID != "" && asked.ID != ""; {
	case hasIDs && asked.ID != r.HarvesterID:
		return problem.New(problem.NotHarvester, "VM %s/%s was created on another Harvester than the one at %s",
			namespace, r.Name, asked.Server).Advise(advice)
	case !hasIDs && r.CreatedOn != "" && !sameCluster(r.CreatedOn, asked.Server):
		return problem.New(problem.NotHarvester, "VM %s/%s was created on %s, and the kubeconfig now points at %s",
			namespace, r.Name, r.CreatedOn, asked.Server).Advise(advice)
	default:
		return nil
	}
}

// Admit fails where Remove would, for a VM with this ruling. vm may be nil.
func (r Record) Admit(namespace string, vm *kubevirtv1.VirtualMachine, ruling ownership.Ruling, asked Harvester) error {
	if r.needsConfirming(vm, ruling) {
		if err := r.confirm(namespace, asked); err != nil {
			return err
		}
	}
	if ruling.Fate == ownership.Unknown {
		return ownerUnknown(namespace, r.Name, ruling)
	}
	return nil
}

// Rancher draws these IDs at random. Every Harvester calls itself "local".
var rancherClusterID = regexp.MustCompile(`/k8s/clusters/c-[a-z0-9-]+`)

// sameCluster compares two URLs. Behind a Rancher that has moved, a cluster keeps its ID.
func sameCluster(a, b string) bool {
	id := rancherClusterID.FindString(a)
	hasSameID := id != "" && id == rancherClusterID.FindString(b)
	return a == b || hasSameID
}

func (m *Machine) ownerUnknown(ruling ownership.Ruling) *problem.Problem {
	return ownerUnknown(m.settings.Namespace, m.Name, ruling)
}

func ownerUnknown(namespace, name string, ruling ownership.Ruling) *problem.Problem {
	return problem.New(problem.OwnerUnknown, "VM %s/%s may or may not be this machine's: %s",
		namespace, name, ruling.Reason).
		Advise(
			"If it is, run this on Harvester and try again: kubectl -n %s annotate --overwrite vm %s %s=%s (or =%s, "+
				"if it is not).",
			namespace, name, manifest.OwnerAnnotation, manifest.Take, manifest.Leave)
}
