package ownership

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/manifest"
)

// Index cuts a whole namespace down to what can matter to one machine,
// so that ruling on all machines takes linear time.
type Index struct {
	pvcs map[string]*corev1.PersistentVolumeClaim
	// tied has the names of PVCs under everything that may tie them to a machine: names, IDs and owners.
	tied map[string][]string
	// users has the VMs by the PVCs that they need.
	users map[string][]*kubevirtv1.VirtualMachine
	// restores are by the UID of their owner.
	restores map[string][]*metav1.PartialObjectMetadata
}

// NewIndex takes a namespace's PVCs, VMs and restores from the world's PVCs, OtherVMs and Restores.
func NewIndex(all World) Index {
	x := Index{
		pvcs:     map[string]*corev1.PersistentVolumeClaim{},
		tied:     map[string][]string{},
		users:    map[string][]*kubevirtv1.VirtualMachine{},
		restores: map[string][]*metav1.PartialObjectMetadata{},
	}
	for _, pvc := range all.PVCs {
		x.pvcs[pvc.Name] = pvc
		for _, tie := range ties(pvc) {
			x.tied[tie] = append(x.tied[tie], pvc.Name)
		}
	}
	delete(x.tied, "")
	for _, vm := range all.OtherVMs {
		for _, name := range manifest.UsedPVCs(vm) {
			x.users[name] = append(x.users[name], vm)
		}
	}
	for _, restore := range all.Restores {
		for _, owner := range restore.OwnerReferences {
			x.restores[string(owner.UID)] = append(x.restores[string(owner.UID)], restore)
		}
	}
	return x
}

func ties(pvc *corev1.PersistentVolumeClaim) []string {
	found := []string{
		MachineOfDisk(pvc.Name), pvc.Labels[manifest.MachineID], pvc.Labels[manifest.ClusterLabel],
		pvc.Annotations[manifest.DeletingAnnotation],
	}
	for _, owner := range pvc.OwnerReferences {
		found = append(found, string(owner.UID))
	}
	if source := pvc.Spec.DataSource; source != nil {
		// The snapshot is BACKUP-volume-PVC, and either name may hold that word too.
		for rest, more := strings.TrimSuffix(source.Name, "-snap-revise"), true; more; {
			_, rest, more = strings.Cut(rest, "-volume-")
			found = append(found, MachineOfDisk(rest))
		}
	}
	return found
}

var diskOfMachine = regexp.MustCompile(`^(.+)-disk-\d+-[^-]{5}$`)

// MachineOfDisk returns the NAME in a PVC's name of the form NAME-disk-N-xxxxx, or else nothing.
func MachineOfDisk(pvcName string) string {
	if match := diskOfMachine.FindStringSubmatch(pvcName); match != nil {
		return match[1]
	}
	return ""
}

// Complete adds to a world that has only the VM with the machine's name, its VMI and its cloud-init.
func (x Index) Complete(r Record, w World) World {
	keys := []string{r.Name, r.withIDOf(w.VM).ID}
	if RemovesAll(w.VM) {
		keys = append(keys, r.ClusterName)
	}
	if w.VM != nil {
		w.Restores = x.restores[string(w.VM.UID)]
	}
	for _, restore := range w.Restores {
		keys = append(keys, string(restore.UID))
	}
	names := slices.Concat(r.PVCs, manifest.AttachedPVCs(w.VM))
	for _, key := range keys {
		names = append(names, x.tied[key]...)
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if pvc := x.pvcs[name]; pvc != nil {
			w.PVCs = append(w.PVCs, pvc)
			w.OtherVMs = append(w.OtherVMs, x.users[name]...)
		}
	}
	return w
}
