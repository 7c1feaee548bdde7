package ownership

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Kind is the kind of a leftover. The values are public.
type Kind string

// The kinds. A VM is listed, but never deleted.
const (
	VolumeKind       Kind = "volume"
	CSIVolumeKind    Kind = "csi-volume"
	DataVolumeKind   Kind = "datavolume"
	SecretKind       Kind = "secret"
	AddressLeaseKind Kind = "address-claim"
	VMKind           Kind = "vm"
)

// createGrace is far longer than the time between a create's Secret and its VM.
const createGrace = 30 * time.Minute

// Holdings are a whole namespace's objects. The VMs are read last, so that a new object's VM is not missed.
type Holdings struct {
	VMs         []*kubevirtv1.VirtualMachine
	PVCs        []*corev1.PersistentVolumeClaim
	Secrets     []*corev1.Secret
	DataVolumes []DataVolume
	Leases      []AbandonedLease
	// Mounted has the names of the PVCs that pods use.
	Mounted map[string]bool
	// Copies maps a PVC's name to a copy that depends on it, such as "the snapshot nightly".
	Copies map[string]string
	Now    time.Time
	// IsComplete says that no read has failed.
	IsComplete bool
}

// DataVolume is a disk that CDI clones.
type DataVolume struct {
	metav1.Object
	Bytes int64
}

// AbandonedLease is an address lease whose job is over, and whose VM is gone.
type AbandonedLease struct {
	metav1.Object
	Address netip.Addr
	Machine string
	// VMNamespace is set for a shared lease, whose VM was in another namespace than the lease.
	VMNamespace string
}

// Leftover is an object that a removed machine seems to have left.
type Leftover struct {
	Kind   Kind
	Object metav1.Object
	Bytes  int64
	// Proven says that this driver marked it, that rm would delete it, and that nothing depends on it.
	Proven   bool
	Evidence string
	// Cluster is empty if it is unknown.
	Cluster string
}

// sweep applies the rules to one namespace.
type sweep struct {
	Holdings
	rancher Rancher
	pvcs    map[string]*corev1.PersistentVolumeClaim
	vms     map[string]*kubevirtv1.VirtualMachine
	// used has the ties of all VMs to PVCs and Secrets.
	used map[Tie]bool
	// livePools are the pools that have a VM in the namespace.
	livePools map[string]bool
}

// Leftovers returns the namespace's leftovers, except those of clusters outside the scope.
// For a CSI volume, it checks only that nothing in Harvester uses the volume.
func Leftovers(h Holdings, rancher Rancher) (found []Leftover) {
	s := newSweep(h, rancher)
	add := func(leftover Leftover) {
		if leftover.Evidence != "" && !rancher.OtherClusters[leftover.Cluster] {
			found = append(found, leftover)
		}
	}
	for _, pvc := range h.PVCs {
		add(s.volume(pvc))
	}
	for _, volume := range h.DataVolumes {
		// A DataVolume that has a PVC is deleted with that PVC.
		name := volume.GetName()
		if s.pvcs[name] == nil && s.isUnused(volume) && !hasOtherOwner(volume) && !manifest.IsKept(volume) {
			add(s.orphan(DataVolumeKind, volume.Object, volume.Bytes, machineOfDisk(name)))
		}
	}
	for _, secret := range h.Secrets {
		add(s.secret(secret))
	}
	for _, lease := range h.Leases {
		add(s.lease(lease))
	}
	for _, vm := range h.VMs {
		add(s.forgotten(vm))
	}
	return found
}

func newSweep(h Holdings, rancher Rancher) sweep {
	s := sweep{
		Holdings: h, rancher: rancher, used: map[Tie]bool{}, livePools: map[string]bool{},
		pvcs: map[string]*corev1.PersistentVolumeClaim{}, vms: map[string]*kubevirtv1.VirtualMachine{},
	}
	for _, pvc := range h.PVCs {
		s.pvcs[pvc.Name] = pvc
	}
	for _, vm := range h.VMs {
		s.vms[vm.Name] = vm
		for _, tie := range TiesOfVM(vm) {
			s.used[tie] = true
		}
		if isMadeForItsName(vm) && vm.Labels[manifest.ClusterLabel] != "" {
			s.livePools[poolOf(vm.Name)] = true
		}
	}
	return s
}

func isMadeForItsName(vm *kubevirtv1.VirtualMachine) bool {
	return manifest.FromNodeDriver(vm) && vm.Labels[manifest.VMNameLabel] == vm.Name
}

// isUnused reports a PVC or DataVolume that no VM or pod needs, and that is not being deleted.
func (s sweep) isUnused(volume metav1.Object) bool {
	name := volume.GetName()
	return !s.used[Tie{byPVC, name}] && !s.Mounted[name] && volume.GetDeletionTimestamp() == nil
}

func (s sweep) volume(pvc *corev1.PersistentVolumeClaim) Leftover {
	// A restored copy's name does not identify its machine, and nobody chose to keep each copy, so it is listed.
	isOurRestored := manifest.Restored(pvc) && pvc.Labels[manifest.MachineID] != ""
	switch {
	case !s.isUnused(pvc), hasOtherOwner(pvc), manifest.IsKept(pvc):
		return Leftover{}
	case isOurRestored:
		leftover := s.orphan(VolumeKind, pvc, sizeOf(pvc), machineOfDisk(cmp.Or(RestoreSources(pvc)...)))
		return leftover.unproven("it was restored from a backup or snapshot")
	case manifest.HasCSIName(pvc.Name):
		return Leftover{
			Kind: CSIVolumeKind, Object: pvc, Bytes: sizeOf(pvc), Evidence: "the CSI driver named it, no VM uses it",
		}
	}

	condemnedBy := pvc.Annotations[manifest.DeletingAnnotation]
	leftover := s.orphan(VolumeKind, pvc, sizeOf(pvc), cmp.Or(condemnedBy, machineOfDisk(pvc.Name)))
	dependent := s.Copies[pvc.Name]
	if dependent != "" {
		leftover = leftover.unproven(dependent + " depends on it")
	}
	switch {
	case condemnedBy == "" && pvc.Labels[manifest.MachineID] == "":
		return s.unmarkedDisk(leftover, pvc)
	case dependent != "":
		return leftover
	case condemnedBy == "" || isCopy(pvc): // A copy may have taken the mark along.
		return leftover.unproven("someone may have kept this disk on purpose")
	default:
		return s.proven(leftover)
	}
}

// unmarkedDisk judges a PVC by its name, which is all that the stock driver leaves. Harvester gives a disk that someone
// adds the next name in the sequence, so a blank disk is the machine's own only if its pool has that disk.
func (s sweep) unmarkedDisk(leftover Leftover, pvc *corev1.PersistentVolumeClaim) Leftover {
	machine, disk := splitDiskName(pvc.Name)
	if isCopy(pvc) {
		return Leftover{} // Someone has made it from another volume.
	}
	isSingleImageDisk := disk == spec.SingleDiskName && pvc.Annotations[manifest.ImageAnnotation] != ""
	isRoot := disk == spec.DiskName(0) || isSingleImageDisk
	switch pool, isKnown := s.rancher.Pools[poolOf(machine)]; {
	case isRoot, slices.Contains(pool.Disks, disk):
		return leftover
	case !isKnown:
		return leftover.unproven("its pool is not known, so someone may have added this disk by hand")
	default:
		return Leftover{}
	}
}

func (s sweep) secret(secret *corev1.Secret) Leftover {
	mayBeOfARunningCreate := s.Now.Sub(secret.CreationTimestamp.Time) <= createGrace
	isInUse := s.used[Tie{bySecret, secret.Name}] || len(secret.OwnerReferences) > 0
	if isInUse || mayBeOfARunningCreate || manifest.IsKept(secret) {
		return Leftover{}
	}
	saved := SavedMachine{
		Name: strings.TrimSuffix(secret.Name, manifest.SecretSuffix), ID: secret.Labels[manifest.MachineID],
	}
	bytes := len(secret.Data["userdata"]) + len(secret.Data["networkdata"])
	leftover := s.orphan(SecretKind, secret, int64(bytes), saved.Name)
	// A copy that someone has made under another name has the labels too.
	isUnderItsName := cmp.Or(secret.Labels[manifest.MachineLabel], saved.Name) == saved.Name
	if isUnderItsName && saved.JudgeSecret(secret, nil, Decision{}).Fate == Delete {
		return s.proven(leftover)
	}
	return leftover
}

func (s sweep) lease(lease AbandonedLease) Leftover {
	if s.machineExists(lease.Machine) {
		return Leftover{}
	}
	end := "whose create ended with no VM"
	if lease.VMNamespace != "" {
		end = "which has no VM in namespace " + lease.VMNamespace
	}
	return s.proven(Leftover{
		Kind: AddressLeaseKind, Object: lease.Object, Cluster: s.clusterOf(lease, lease.Machine),
		Evidence: fmt.Sprintf("it holds %s for %s, %s", lease.Address, lease.Machine, end),
	})
}

// forgotten returns a leftover for the VM of a trial, or of a machine that Rancher does not have.
func (s sweep) forgotten(vm *kubevirtv1.VirtualMachine) Leftover {
	leftover := Leftover{Kind: VMKind, Object: vm, Cluster: s.clusterOf(vm, vm.Name)}
	switch isUnknown := s.rancher.Machines != nil && !s.rancher.Machines[vm.Name]; {
	case vm.DeletionTimestamp != nil:
	case vm.Labels[manifest.TrialLabel] != "":
		leftover.Evidence = "the try command made it; once that run has ended, try --clean removes it"
	case isUnknown && isMadeForItsName(vm) && s.namedByRancher(vm.Name) != "":
		leftover.Evidence = fmt.Sprintf(
			"a node driver made it, it is %s, and this Rancher has no such machine; another Rancher may own it",
			vm.Status.PrintableStatus)
	}
	for _, name := range manifest.AttachedPVCs(vm) {
		leftover.Bytes += sizeOf(s.pvcs[name])
	}
	return leftover
}

// orphan returns a leftover if the object was made for a machine that is gone, and otherwise the zero value.
func (s sweep) orphan(kind Kind, object metav1.Object, bytes int64, machineByName string) Leftover {
	machine := cmp.Or(object.GetLabels()[manifest.MachineLabel], machineByName)
	if machine == "" || s.machineExists(machine) || object.GetDeletionTimestamp() != nil {
		return Leftover{}
	}
	evidence := s.namedByRancher(machine)
	if object.GetLabels()[manifest.MachineID] != "" {
		evidence = "this driver made it for " + machine
	} else if object.GetAnnotations()[manifest.DeletingAnnotation] != "" {
		evidence = "the removal of " + machine + " was about to delete it"
	}
	if evidence == "" {
		return Leftover{}
	}
	evidence += "; no VM has that name or uses it"
	if s.rancher.Machines != nil {
		evidence += ", and Rancher has no such machine"
	}
	return Leftover{Kind: kind, Object: object, Bytes: bytes, Evidence: evidence, Cluster: s.clusterOf(object, machine)}
}

func (s sweep) machineExists(name string) bool { return s.vms[name] != nil || s.rancher.Machines[name] }

func (s sweep) clusterOf(object metav1.Object, machine string) string {
	return cmp.Or(object.GetLabels()[manifest.OwnClusterLabel], s.rancher.Pools[poolOf(machine)].Cluster)
}

// namedByRancher returns the evidence that Rancher chose a name, or nothing. Harvester names the disks
// and Secrets of a user's own VM in the same way as the stock driver does, so only the machine's name can tell.
func (s sweep) namedByRancher(machine string) string {
	pool, looksRandom := spec.RanchersPool(machine)
	switch _, isKnown := s.rancher.Pools[pool]; {
	case pool == "":
		return ""
	case isKnown || s.livePools[pool]:
		return "it is named after " + machine + " of pool " + pool
	case looksRandom:
		return "it is named after " + machine + ", which has the random ending of Rancher's machines"
	default:
		return ""
	}
}

func (s sweep) proven(leftover Leftover) Leftover {
	if !s.IsComplete {
		return leftover.unproven("part of the namespace could not be read")
	}
	leftover.Proven = true
	return leftover
}

// unproven appends a doubt to the evidence. It leaves a leftover without evidence unchanged.
func (l Leftover) unproven(doubt string) Leftover {
	if l.Evidence != "" {
		l.Evidence += "; " + doubt
	}
	return l
}

// hasOtherOwner reports whether an object has an owner other than the DataVolume of the same name.
func hasOtherOwner(object metav1.Object) bool {
	return slices.ContainsFunc(object.GetOwnerReferences(), func(owner metav1.OwnerReference) bool {
		return owner.Kind != "DataVolume" || owner.Name != object.GetName()
	})
}

func sizeOf(pvc *corev1.PersistentVolumeClaim) int64 {
	if pvc == nil {
		return 0
	}
	return pvc.Spec.Resources.Requests.Storage().Value()
}
