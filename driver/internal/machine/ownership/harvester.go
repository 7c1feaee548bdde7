package ownership

import (
	"regexp"

	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// Harvester identifies the server that was asked about a machine. ID is empty if the credential may not read it.
type Harvester struct{ Server, ID string }

// Confirm fails unless vm, which may be nil, was read from the Harvester that made the machine. On another Harvester
// the VM would seem to be gone, and a restored copy would seem to be the machine's. It calls ask only when in doubt.
func (m SavedMachine) Confirm(
	namespace string, vm *kubevirtv1.VirtualMachine, ruling Ruling, ask func() (Harvester, error),
) error {
	if ruling.Fate == Delete && (m.HarvesterID == "" || vm.Annotations[manifest.MachineID] == m.ID) {
		return nil
	}
	const advice = "Point the kubeconfig at the machine's Harvester. If that Harvester is gone for good, force the removal: in Rancher, annotate the HarvesterMachine with provisioning.cattle.io/force-machine-remove=true. Without Rancher, run rancher-machine rm -f %s."
	asked, err := ask()
	switch hasIDs := m.HarvesterID != "" && asked.ID != ""; {
	case err != nil:
		return err
	case hasIDs && asked.ID != m.HarvesterID:
		return problem.New(problem.NotHarvester, "VM %s/%s was created on another Harvester than the one at %s",
			namespace, m.Name, asked.Server).Advise(advice, m.Name)
	case !hasIDs && m.CreatedOn != "" && !SameCluster(m.CreatedOn, asked.Server):
		return problem.New(problem.NotHarvester, "VM %s/%s was created on %s, and the kubeconfig now points at %s",
			namespace, m.Name, m.CreatedOn, asked.Server).Advise(advice, m.Name)
	default:
		return nil
	}
}

// Rancher draws these IDs at random. Every Harvester calls itself "local".
var rancherClusterID = regexp.MustCompile(`/k8s/clusters/c-[a-z0-9-]+`)

// SameCluster compares two URLs. Behind a Rancher that has moved, a cluster keeps its ID.
func SameCluster(a, b string) bool {
	id := rancherClusterID.FindString(a)
	hasSameID := id != "" && id == rancherClusterID.FindString(b)
	return a == b || hasSameID
}

// OwnerUnknown returns the problem for a VM whose ruling is Unknown.
func OwnerUnknown(namespace, name string, ruling Ruling) *problem.Problem {
	return problem.New(problem.OwnerUnknown, "VM %s/%s may or may not be this machine's: %s",
		namespace, name, ruling.Reason).
		Advise("If it is this machine's, run this on Harvester and try again: kubectl -n %s annotate --overwrite vm %s %s=%s (or =%s, if it is not).",
			namespace, name, manifest.OwnerAnnotation, manifest.Take, manifest.Leave)
}
