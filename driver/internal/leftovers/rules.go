package leftovers

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/cluster"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/ipam"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/ownership"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// createGrace is far more than a create takes from its Secret to its VM.
const createGrace = 30 * time.Minute

// holdings are one namespace's objects. The VMs were read last, so nothing here lacks its VM only for being new.
type holdings struct {
	pvcs        map[string]*corev1.PersistentVolumeClaim
	dataVolumes map[string]*cluster.DataVolume
	secrets     map[string]*corev1.Secret
	addresses   []ipam.Lease
	vms         map[string]*kubevirtv1.VirtualMachine
	// mounted names the PVCs of pods.
	mounted map[string]bool
	now     time.Time
}

// known is what Rancher holds. It is empty when there is no Rancher to ask.
type known struct {
	// machines are by their VMs' names.
	machines map[string]bool
	// pools has the names of each one's disks, by CLUSTER-POOL.
	pools map[string][]string
}

// judge applies the rules to one namespace. It does no I/O.
type judge struct {
	holdings
	rancher known
	// needed names the PVCs and Secrets that some VM refers to.
	needed map[string]bool
	// livePools are those of which the namespace has a VM.
	livePools map[string]bool
}

func newJudge(h holdings, rancher known) judge {
	j := judge{holdings: h, rancher: rancher, needed: map[string]bool{}, livePools: map[string]bool{}}
	for _, vm := range h.vms {
		for _, name := range slices.Concat(manifest.UsedPVCs(vm), manifest.UsedSecrets(vm)) {
			j.needed[name] = true
		}
		if manifest.FromNodeDriver(vm) && vm.Labels[manifest.VMNameLabel] == vm.Name &&
			vm.Labels[manifest.ClusterLabel] != "" {
			j.livePools[poolOf(vm.Name)] = true
		}
	}
	return j
}

var (
	// Rancher names a machine CLUSTER-POOL-SET-MACHINE. The set is five characters, or in older versions up to ten.
	machineName = regexp.MustCompile(`^(.+-.+)-([a-z0-9]{5}|[a-z0-9]{8,10})-([a-z0-9]{5})$`)
	// Kubernetes draws those from an alphabet with no vowel. Older Ranchers wrote the set in hexadecimal.
	randomEnding = regexp.MustCompile(`-([^aeiouy-]+|[0-9a-f]{8})-[^aeiouy-]{5}$`)
	// The CSI driver names a volume after the UID of the guest cluster's PVC.
	csiName = regexp.MustCompile(`^pvc-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
)

func poolOf(machine string) string {
	if match := machineName.FindStringSubmatch(machine); match != nil {
		return match[1]
	}
	return ""
}

// namedByRancher returns the evidence that Rancher chose a name, or "" if there is none.
// Harvester names the disks and Secrets of a user's own VM in the same way as the stock driver does,
// so only the machine's name can tell.
func (j judge) namedByRancher(machine string) string {
	pool := poolOf(machine)
	switch ending := strings.TrimPrefix(machine, pool); {
	case pool == "":
		return ""
	case j.rancher.pools[pool] != nil || j.livePools[pool]:
		return "it is named after " + machine + " of pool " + pool
	case randomEnding.MatchString(ending) && strings.ContainsFunc(ending, unicode.IsLetter):
		return "it is named after " + machine + ", which has the random ending of Rancher's machines"
	default:
		return ""
	}
}

// orphaned returns the evidence that an object was made for a machine that is gone, or nothing.
func (j judge) orphaned(object metav1.Object, machineByName string) string {
	machine := cmp.Or(object.GetLabels()[manifest.MachineLabel], machineByName)
	isInUse := j.needed[object.GetName()] || j.mounted[object.GetName()]
	machineExists := j.vms[machine] != nil || j.rancher.machines[machine]
	if machine == "" || isInUse || machineExists || object.GetDeletionTimestamp() != nil {
		return ""
	}
	evidence := j.namedByRancher(machine)
	if object.GetLabels()[manifest.MachineID] != "" {
		evidence = "this driver made it for " + machine
	}
	switch {
	case evidence == "":
		return ""
	case j.rancher.machines == nil:
		return evidence + "; no VM has that name or uses it"
	default:
		return evidence + "; no VM has that name or uses it, and Rancher has no such machine"
	}
}

// hasOtherOwner reports an object that something else looks after. A cloned PVC belongs to its DataVolume.
func hasOtherOwner(object metav1.Object) bool {
	return slices.ContainsFunc(object.GetOwnerReferences(), func(owner metav1.OwnerReference) bool {
		return owner.Kind != "DataVolume" || owner.Name != object.GetName()
	})
}

// isUsers reports a PVC that someone has set aside, or has made from another under a name like a machine's.
func isUsers(pvc *corev1.PersistentVolumeClaim) bool {
	source := pvc.Spec.DataSource
	isCopy := source != nil && (source.Kind == "PersistentVolumeClaim" || source.Kind == "VolumeSnapshot")
	isClonedImage := len(pvc.OwnerReferences) > 0
	isUsersCopy := isCopy && !isClonedImage
	return pvc.Annotations[manifest.KeptAnnotation] != "" || hasOtherOwner(pvc) || isUsersCopy
}

// orphanedDisk is orphaned for a PVC. Harvester gives a disk that someone adds to a VM the next name in the row,
// so a blank one without our label is the machine's own only if its pool has a disk of that name.
func (j judge) orphanedDisk(pvc *corev1.PersistentVolumeClaim, machine string) string {
	evidence := j.orphaned(pvc, machine)
	isFirst := strings.HasPrefix(pvc.Name, machine+"-"+spec.DiskName(0)+"-")
	isOnlyDisk := strings.HasPrefix(pvc.Name, machine+"-"+spec.SingleDiskName+"-") &&
		pvc.Annotations[manifest.ImageAnnotation] != ""
	if evidence == "" || isFirst || isOnlyDisk || pvc.Labels[manifest.MachineID] != "" {
		return evidence
	}
	isNamedAfter := func(disk string) bool { return strings.HasPrefix(pvc.Name, machine+"-"+disk+"-") }
	switch disks := j.rancher.pools[poolOf(machine)]; {
	case disks == nil:
		return evidence + "; its pool is not known, so someone may have added this disk by hand"
	case slices.ContainsFunc(disks, isNamedAfter):
		return evidence
	default:
		return ""
	}
}

// parts are what is left of machines that are gone.
func (j judge) parts() (items []*Item) {
	add := func(kind Kind, object metav1.Object, bytes int64, evidence string) {
		if evidence != "" {
			items = append(items, newItem(kind, object, bytes, evidence, j.now))
		}
	}
	for _, pvc := range j.pvcs {
		if machine := ownership.MachineOfDisk(pvc.Name); machine != "" && !isUsers(pvc) {
			add(Volume, pvc, sizeOf(pvc), j.orphanedDisk(pvc, machine))
		}
	}
	for _, volume := range j.dataVolumes {
		// One that has its PVC goes with that.
		if j.pvcs[volume.Name] == nil && !hasOtherOwner(volume) {
			add(DataVolume, volume, volume.Bytes(), j.orphaned(volume, ownership.MachineOfDisk(volume.Name)))
		}
	}
	for _, secret := range j.secrets {
		if len(secret.OwnerReferences) == 0 && j.now.Sub(secret.CreationTimestamp.Time) > createGrace {
			bytes := len(secret.Data["userdata"]) + len(secret.Data["networkdata"])
			add(Secret, secret, int64(bytes),
				j.orphaned(secret, strings.TrimSuffix(secret.Name, manifest.SecretSuffix)))
		}
	}
	for _, lease := range j.addresses {
		if lease.Abandoned && j.vms[lease.Machine] == nil && !j.rancher.machines[lease.Machine] {
			add(AddressLease, lease.Object, 0, fmt.Sprintf("it holds %s for %s, whose create ended with no VM",
				lease.Address, lease.Machine))
		}
	}
	return items
}

func sizeOf(pvc *corev1.PersistentVolumeClaim) int64 {
	if pvc == nil {
		return 0
	}
	return pvc.Spec.Resources.Requests.Storage().Value()
}

// forgotten are the VMs of machines that Rancher does not have.
func (j judge) forgotten() (items []*Item) {
	for _, vm := range j.vms {
		madeForName := manifest.FromNodeDriver(vm) && vm.Labels[manifest.VMNameLabel] == vm.Name
		if !madeForName || j.rancher.machines[vm.Name] || vm.DeletionTimestamp != nil ||
			j.namedByRancher(vm.Name) == "" {
			continue
		}
		var bytes int64
		for _, name := range manifest.AttachedPVCs(vm) {
			bytes += sizeOf(j.pvcs[name])
		}
		evidence := fmt.Sprintf(
			"a node driver made it, it is %s, and this Rancher has no such machine; another Rancher may",
			vm.Status.PrintableStatus)
		items = append(items, newItem(VM, vm, bytes, evidence, j.now))
	}
	return items
}

// detachedCSIVolumes are left over only if no guest cluster has them.
func (j judge) detachedCSIVolumes() (pvcs []*corev1.PersistentVolumeClaim) {
	for _, pvc := range j.pvcs {
		isInUse := j.needed[pvc.Name] || j.mounted[pvc.Name]
		if csiName.MatchString(pvc.Name) && !isInUse && pvc.DeletionTimestamp == nil && len(pvc.OwnerReferences) == 0 {
			pvcs = append(pvcs, pvc)
		}
	}
	return pvcs
}

// looksLikeNode reports a VM that is, by its marks or its volumes, a node of some guest cluster.
func looksLikeNode(vm *kubevirtv1.VirtualMachine) bool {
	isMarked := manifest.FromNodeDriver(vm) || vm.Labels[manifest.ClusterLabel] != "" ||
		vm.Labels[manifest.ClusterAPILabel] != ""
	return isMarked || slices.ContainsFunc(manifest.AttachedPVCs(vm), csiName.MatchString)
}
