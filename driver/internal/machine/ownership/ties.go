package ownership

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
)

// A Tie is a name, an ID or a UID. An object matters to a machine only if the two share a Tie.
// So a reader can discard all other objects, and deciding for all machines of a namespace takes linear time.
type Tie struct{ kind, value string }

func ties(kind string, values ...string) (all []Tie) {
	for _, value := range values {
		if value != "" {
			all = append(all, Tie{kind, value})
		}
	}
	return all
}

const (
	byPVC     = "pvc"
	bySecret  = "secret"
	byMachine = "machine"
	byID      = "id"
	byCluster = "cluster"
	byOwner   = "owner"
)

// PVCNames returns the PVCs that the machine's VM and saved state name. vm is the machine's own, or nil.
func (m SavedMachine) PVCNames(vm *kubevirtv1.VirtualMachine) []string {
	names := slices.Concat(m.withIDOf(vm).originalPVCs(), manifest.AttachedPVCs(vm))
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// TiesToPVCs returns the ties by which PVCs matter to the machine. w must have its own VM and the VM's restores.
func (m SavedMachine) TiesToPVCs(w World) []Tie {
	all := slices.Concat(ties(byPVC, m.PVCNames(w.VM)...), ties(byMachine, m.Name), ties(byID, m.withIDOf(w.VM).ID))
	if RemovesAll(w.VM) {
		all = append(all, ties(byCluster, m.ClusterName)...)
	}
	for _, restore := range w.Restores {
		all = append(all, ties(byOwner, string(restore.UID))...)
	}
	return all
}

// TiesOfPVC returns a PVC's ties, to match against TiesToPVCs.
func TiesOfPVC(pvc *corev1.PersistentVolumeClaim) []Tie {
	all := slices.Concat(
		ties(byPVC, pvc.Name),
		ties(byMachine, machineOfDisk(pvc.Name), pvc.Annotations[manifest.DeletingAnnotation]),
		ties(byID, pvc.Labels[manifest.MachineID]),
		ties(byCluster, pvc.Labels[manifest.ClusterLabel]))
	for _, owner := range pvc.OwnerReferences {
		all = append(all, ties(byOwner, string(owner.UID))...)
	}
	for _, source := range RestoreSources(pvc) {
		all = append(all, ties(byMachine, machineOfDisk(source))...)
	}
	return all
}

// TiesToVMs returns the ties by which other VMs matter to the machine. w must also have the machine's PVCs.
func (m SavedMachine) TiesToVMs(w World) []Tie {
	all := slices.Concat(ties(byPVC, m.PVCNames(w.VM)...), ties(bySecret, m.secretNames(w.VM)...))
	for _, pvc := range w.PVCs {
		all = append(all, ties(byPVC, pvc.Name)...)
	}
	if RemovesAll(w.VM) {
		all = append(all, ties(byCluster, m.ClusterName)...)
	}
	return all
}

// TiesOfVM returns a VM's ties, to match against TiesToVMs.
func TiesOfVM(vm *kubevirtv1.VirtualMachine) []Tie {
	return slices.Concat(ties(byPVC, manifest.UsedPVCs(vm)...), ties(bySecret, manifest.UsedSecrets(vm)...),
		ties(byCluster, vm.Labels[manifest.ClusterLabel]))
}
