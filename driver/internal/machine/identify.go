package machine

import (
	"context"

	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/inventory"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ownership"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/debuglog"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// identify decides whether vm, which has the machine's name and may be nil, belongs to the machine.
// It fails unless the client talks to the Harvester that made the machine.
func (m *Machine) identify(ctx context.Context, vm *kubevirtv1.VirtualMachine) (ruling ownership.Ruling, err error) {
	if vm != nil {
		c := m.newCase(vm)
		if err := m.source().ReadEvidence(ctx, c); err != nil {
			return ruling, err
		}
		ruling = m.JudgeVM(c.World)
		m.logRuling(ruling)
	}
	return ruling, m.Confirm(m.settings.Namespace, vm, ruling, func() (ownership.Harvester, error) {
		asked := ownership.Harvester{Server: m.Server()}
		if m.HarvesterID == "" {
			return asked, nil
		}
		setting, err := m.client.ServerVersion(ctx)
		if kube.Forbidden(err) {
			return asked, nil
		}
		if asked.ID = "none"; setting != nil {
			asked.ID = string(setting.UID)
		}
		return asked, err
	})
}

func (m *Machine) source() inventory.Source { return inventory.Of(m.client, m.settings.Namespace) }

func (m *Machine) newCase(vm *kubevirtv1.VirtualMachine) *inventory.Case {
	return &inventory.Case{Machine: m.SavedMachine, World: ownership.World{VM: vm}}
}

func (m *Machine) logRuling(ruling ownership.Ruling) {
	owner := map[ownership.Fate]string{
		ownership.Delete:  "this machine",
		ownership.Keep:    "another",
		ownership.Unknown: "unknown",
	}
	debuglog.Decision("whose VM it is", ruling.Reason, debuglog.Fields{"vm": m.String(), "owner": owner[ruling.Fate]})
}

func (m *Machine) ownerUnknown(ruling ownership.Ruling) *problem.Problem {
	return ownership.OwnerUnknown(m.settings.Namespace, m.Name, ruling)
}
