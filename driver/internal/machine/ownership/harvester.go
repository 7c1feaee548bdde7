package ownership

import (
	"regexp"

	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// Harvester is one that was asked about a machine. Its ID is empty if that may not be read.
type Harvester struct{ Server, ID string }

// Confirm fails unless the Harvester that has given this VM, which may be nil, made the machine. On another one the VM
// would seem to be gone, and a copy that was restored there would seem to be the machine's. It asks only in doubt.
func (r Record) Confirm(
	namespace string, vm *kubevirtv1.VirtualMachine, ruling Ruling, ask func() (Harvester, error),
) error {
	if ruling.Fate == Delete && (r.HarvesterID == "" || vm.Annotations[manifest.MachineID] == r.ID) {
		return nil
	}
	const advice = "Point the kubeconfig at the machine's Harvester. If that Harvester is gone for good, force the removal: in Rancher, annotate the HarvesterMachine with provisioning.cattle.io/force-machine-remove=true. Without Rancher, run rancher-machine rm -f %s."
	asked, err := ask()
	switch hasIDs := r.HarvesterID != "" && asked.ID != ""; {
	case err != nil:
		return err
	case hasIDs && asked.ID != r.HarvesterID:
		return problem.New(problem.NotHarvester, "VM %s/%s was created on another Harvester than the one at %s",
			namespace, r.Name, asked.Server).Advise(advice, r.Name)
	case !hasIDs && r.CreatedOn != "" && !SameCluster(r.CreatedOn, asked.Server):
		return problem.New(problem.NotHarvester, "VM %s/%s was created on %s, and the kubeconfig now points at %s",
			namespace, r.Name, r.CreatedOn, asked.Server).Advise(advice, r.Name)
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

// OwnerUnknown is why a command leaves a VM alone whose ruling is Unknown.
func OwnerUnknown(namespace, name string, ruling Ruling) *problem.Problem {
	return problem.New(problem.OwnerUnknown, "VM %s/%s may or may not be this machine's: %s",
		namespace, name, ruling.Reason).
		Advise("If it is this machine's, run this on Harvester and try again: kubectl -n %s annotate --overwrite vm %s %s=%s (or =%s, if it is not).",
			namespace, name, manifest.OwnerAnnotation, manifest.Take, manifest.Leave)
}
