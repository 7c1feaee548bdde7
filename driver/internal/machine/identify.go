package machine

import (
	"context"
	"regexp"

	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/cluster"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/ownership"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// judge rules on the VM with the machine's name. It reads the VM's cloud-init and VMI only if the VM itself leaves a doubt.
func (m *Machine) judge(ctx context.Context, vm *kubevirtv1.VirtualMachine) (ownership.Ruling, error) {
	world := ownership.World{VM: vm}
	if ruling := m.JudgeVM(world); ruling.Fate == ownership.Delete {
		return ruling, nil
	}
	var err error
	if name := manifest.UserDataSecret(vm); name != "" {
		if world.CloudInit, err = m.secrets().Get(ctx, name); err != nil && !cluster.Hidden(err) {
			return ownership.Ruling{}, err
		}
	}
	if ruling := m.JudgeVM(world); ruling.Fate == ownership.Delete {
		return ruling, nil
	}
	if world.Instance, err = m.instances().Get(ctx, m.Name); err != nil {
		return ownership.Ruling{}, err
	}
	return m.JudgeVM(world), nil
}

// identify is judge for a VM that may be nil. It fails unless the answer comes from the Harvester that made the machine.
func (m *Machine) identify(ctx context.Context, vm *kubevirtv1.VirtualMachine) (ruling ownership.Ruling, err error) {
	if vm != nil {
		if ruling, err = m.judge(ctx, vm); err != nil {
			return ruling, err
		}
	}
	switch {
	case ruling.Fate != ownership.Delete:
		err = m.confirmHarvester(ctx)
	case m.HarvesterID != "" && vm.Annotations[manifest.MachineID] != m.ID:
		err = m.confirmHarvester(ctx) // It could be a copy, restored on another Harvester.
	}
	return ruling, err
}

func (m *Machine) confirmHarvester(ctx context.Context) error {
	const advice = "Point the kubeconfig at the machine's Harvester. If that is gone for good, run rm with -f, " +
		"or in Rancher annotate the HarvesterMachine with provisioning.cattle.io/force-machine-remove=true."
	if m.HarvesterID != "" {
		setting, err := m.client.ServerVersion(ctx)
		switch {
		case cluster.Hidden(err):
		case err != nil:
			return err
		case setting != nil && string(setting.UID) == m.HarvesterID:
			return nil
		default:
			return problem.New(problem.NotHarvester, "VM %s was created on another Harvester than the one at %s", m, m.Server()).Advise(advice)
		}
	}
	if m.CreatedOn != "" && !sameCluster(m.CreatedOn, m.Server()) {
		return problem.New(problem.NotHarvester, "VM %s was created on %s, and the kubeconfig now points at %s", m, m.CreatedOn, m.Server()).Advise(advice)
	}
	return nil
}

// Rancher draws these IDs at random. Every Harvester calls itself "local".
var rancherClusterID = regexp.MustCompile(`/k8s/clusters/c-[a-z0-9-]+`)

// sameCluster compares two URLs. Behind a Rancher that has moved, a cluster keeps its ID.
func sameCluster(a, b string) bool {
	id := rancherClusterID.FindString(a)
	return a == b || id != "" && id == rancherClusterID.FindString(b)
}

func (m *Machine) ownerUnknown(ruling ownership.Ruling) *problem.Problem {
	return problem.New(problem.OwnerUnknown, "VM %s may or may not be this machine's: %s", m, ruling.Reason).
		Advise("If it is, run this on Harvester and try again: kubectl -n %s annotate --overwrite vm %s %s=%s (or =%s, if it is not).",
			m.settings.Namespace, m.Name, manifest.OwnerAnnotation, manifest.Take, manifest.Leave)
}
