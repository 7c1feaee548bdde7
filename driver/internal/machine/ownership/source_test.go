package ownership_test

import (
	"context"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/inventory"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ownership"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// The model as the real reader sees it.

// kind is one kind of the model's objects. Each list of it fails if it has an error.
type kind[T any] struct {
	objects []*T
	err     error
}

func (k kind[T]) Get(_ context.Context, name string) (*T, error) {
	for _, object := range k.objects {
		if any(object).(metav1.Object).GetName() == name {
			return object, nil
		}
	}
	return nil, nil
}

func (k kind[T]) List(_ context.Context, _ kube.Selector, keep func(*T) bool) ([]*T, error) {
	if k.err != nil {
		return nil, k.err
	}
	return slices.DeleteFunc(slices.Clone(k.objects), func(object *T) bool { return keep != nil && !keep(object) }), nil
}

var sweptKinds = []string{"VMs", "PVCs", "Secrets", "leases", "pods", "backups", "snapshots", "DataVolumes"}

// source fails each list of the kind that is named, if any is.
func (n *namespace) source(failing string) inventory.Source {
	failures := map[string]error{failing: problem.New(problem.Forbidden, "cannot list %s", failing)}
	w := n.world()
	for _, vm := range n.vms {
		n.secretOf(vm).Data = map[string][]byte{"userdata": []byte(vm.userData)}
	}
	var vmis []*kubevirtv1.VirtualMachineInstance
	if w.VMI != nil {
		vmis = append(vmis, w.VMI)
	}
	return inventory.Source{
		Namespaces:  kind[kube.Named]{objects: []*kube.Named{{}}},
		VMs:         kind[kubevirtv1.VirtualMachine]{w.VMs, failures["VMs"]},
		VMIs:        kind[kubevirtv1.VirtualMachineInstance]{objects: vmis},
		PVCs:        kind[corev1.PersistentVolumeClaim]{w.PVCs, failures["PVCs"]},
		Secrets:     kind[corev1.Secret]{n.secrets, failures["Secrets"]},
		ConfigMaps:  kind[corev1.ConfigMap]{err: failures["leases"]},
		Pods:        kind[corev1.Pod]{n.pods, failures["pods"]},
		Restores:    kind[kube.Named]{objects: n.restores},
		Backups:     kind[kube.Backup]{n.backups, failures["backups"]},
		Snapshots:   kind[kube.VolumeSnapshot]{n.snapshots, failures["snapshots"]},
		DataVolumes: kind[kube.DataVolume]{err: failures["DataVolumes"]},
		In:          func(string) inventory.Source { return n.source(failing) },
		Now:         func() time.Time { return time.Unix(n.now, 0) },
	}
}

// world is the whole namespace, with no reader in between.
func (n *namespace) world() ownership.World {
	w := ownership.World{Restores: n.restores, BackedUpUnedited: map[string]bool{}}
	for _, backup := range n.backups {
		for _, pvc := range backup.PVCs() {
			w.BackedUpUnedited[pvc] = w.BackedUpUnedited[pvc] || !manifest.SavedInForm(&backup.Status.Source.Metadata)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(n.vms)) {
		w.VMs = append(w.VMs, n.vms[name].VirtualMachine)
	}
	for _, v := range n.volumes {
		w.PVCs = append(w.PVCs, v.PersistentVolumeClaim)
	}
	if vm := n.vms[machineName]; vm != nil {
		w.VM = vm.VirtualMachine
		w.CloudInit = &corev1.Secret{Data: map[string][]byte{"userdata": []byte(vm.userData)}}
		w.VMI = &kubevirtv1.VirtualMachineInstance{
			ObjectMeta: metav1.ObjectMeta{Name: machineName, OwnerReferences: manifest.OwnedBy(w.VM)},
		}
		w.VMI.Status.Interfaces = []kubevirtv1.VirtualMachineInstanceNetworkInterface{{IP: vm.address}}
	}
	return w
}

// hasDependent reports a volume that a pod uses, or of which there is a snapshot, a backup or a copy.
func (n *namespace) hasDependent(v *volume) bool {
	return v.isMountedOrSaved || slices.ContainsFunc(n.volumes, func(other *volume) bool { return other.copyOf == v })
}
