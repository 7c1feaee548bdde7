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

// Index cuts a whole namespace down to what can matter to one machine, so that ruling on all machines takes linear time.
type Index struct {
	claims map[string]*corev1.PersistentVolumeClaim
	// tied has the names of PVCs under everything that may tie them to a machine: names, IDs and owners.
	tied map[string][]string
	// users has the VMs by the PVCs that they need.
	users map[string][]*kubevirtv1.VirtualMachine
	// restores are by the UID of their owner.
	restores map[string][]*metav1.PartialObjectMetadata
}

// NewIndex takes a namespace's PVCs, VMs and restores from the world's Claims, OtherVMs and Restores.
func NewIndex(all World) Index {
	x := Index{
		claims:   map[string]*corev1.PersistentVolumeClaim{},
		tied:     map[string][]string{},
		users:    map[string][]*kubevirtv1.VirtualMachine{},
		restores: map[string][]*metav1.PartialObjectMetadata{},
	}
	for _, claim := range all.Claims {
		x.claims[claim.Name] = claim
		for _, tie := range ties(claim) {
			x.tied[tie] = append(x.tied[tie], claim.Name)
		}
	}
	delete(x.tied, "")
	for _, vm := range all.OtherVMs {
		for _, name := range manifest.UsedClaims(vm) {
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

func ties(claim *corev1.PersistentVolumeClaim) []string {
	found := []string{
		MachineOfDisk(claim.Name), claim.Labels[manifest.MachineID], claim.Labels[manifest.ClusterLabel], claim.Annotations[manifest.DeletingAnnotation],
	}
	for _, owner := range claim.OwnerReferences {
		found = append(found, string(owner.UID))
	}
	if source := claim.Spec.DataSource; source != nil {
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
func MachineOfDisk(claimName string) string {
	if match := diskOfMachine.FindStringSubmatch(claimName); match != nil {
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
	names := slices.Concat(r.Claims, manifest.AttachedClaims(w.VM))
	for _, key := range keys {
		names = append(names, x.tied[key]...)
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if claim := x.claims[name]; claim != nil {
			w.Claims = append(w.Claims, claim)
			w.OtherVMs = append(w.OtherVMs, x.users[name]...)
		}
	}
	return w
}
