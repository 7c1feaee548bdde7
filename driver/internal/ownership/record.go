package ownership

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Record is what was saved about a machine, which is all that Remove can rely on:
// rancher-machine saves nothing after a failed Create.
type Record struct {
	Name        string
	ClusterName string
	// ID marks what this driver made for the machine. It is empty in the stock driver's state.
	ID string
	// PublicKey is the machine's, as a line of authorized_keys.
	PublicKey string
	// Claims are the names of the machine's own volumes. Without them, Disks must tell.
	Claims []string
	Disks  []spec.Disk
	// KnownAddresses is empty until a create has succeeded.
	KnownAddresses []string
}

// OwnsVM tells this machine's VM from one that merely has its name.
func (r Record) OwnsVM(vm *kubevirtv1.VirtualMachine) bool {
	id := vm.Annotations[manifest.MachineID]
	if r.ID != "" {
		// A VM that an edit has stripped of the ID is still known by its maker and its disks.
		hasOwnDisk := slices.ContainsFunc(manifest.TemplateClaims(vm), func(name string) bool { return slices.Contains(r.Claims, name) })
		return id == r.ID || id == "" && hasOwnDisk && vm.Labels[manifest.CreatorLabel] == manifest.Creator
	}
	// The stock driver drops our ID when it saves a machine that we made, which only a finished create can be.
	if id != "" && len(r.KnownAddresses) == 0 {
		return false
	}
	clusterName := vm.Labels[manifest.ClusterLabel]
	return vm.Labels[manifest.CreatorLabel] == manifest.Creator && (clusterName == "" || r.ClusterName == "" || clusterName == r.ClusterName)
}

// diskOf returns the saved disk that a claim is named after.
func (r Record) diskOf(claimName string) (spec.Disk, bool) {
	const suffixLength = 5
	for _, disk := range r.Disks {
		if suffix, named := strings.CutPrefix(claimName, r.Name+"-"+disk.Name+"-"); named && len(suffix) == suffixLength && !strings.Contains(suffix, "-") {
			return disk, true
		}
	}
	return spec.Disk{}, false
}

// ownClaimNames leaves out disks that were added later, though Harvester's UI names and lists them alike.
func (r Record) ownClaimNames(vm *kubevirtv1.VirtualMachine) []string {
	if r.ID != "" {
		return r.Claims
	}
	var names []string
	found := map[string]bool{}
	for _, name := range manifest.TemplateClaims(vm) {
		if disk, named := r.diskOf(name); named && !found[disk.Name] {
			names, found[disk.Name] = append(names, name), true
		}
	}
	return names
}

// ownsClaim tells a claim that bears one of ownClaimNames from one that was made later under that name.
func (r Record) ownsClaim(claim *corev1.PersistentVolumeClaim) bool {
	if r.ID == "" {
		return r.resemblesDisk(claim)
	}
	if id, labelled := claim.Labels[manifest.MachineID]; labelled {
		return id == r.ID
	}
	// CDI clones an image into a claim that has none of the template's labels.
	return clonedByCDI(claim)
}

func clonedByCDI(claim *corev1.PersistentVolumeClaim) bool {
	isDataVolume := func(owner metav1.OwnerReference) bool { return owner.Kind == "DataVolume" && owner.Name == claim.Name }
	return slices.ContainsFunc(claim.OwnerReferences, isDataVolume) || claim.Labels["app"] == "containerized-data-importer"
}

// resemblesDisk is all that can be known of the stock driver's claims, which carry no mark.
func (r Record) resemblesDisk(claim *corev1.PersistentVolumeClaim) bool {
	disk, named := r.diskOf(claim.Name)
	if !named || claim.Spec.Resources.Requests.Storage().CmpInt64(int64(disk.SizeGiB)<<30) < 0 {
		return false
	}
	if disk.Image.Name == "" {
		return claim.Annotations[manifest.ImageAnnotation] == ""
	}
	return claim.Annotations[manifest.ImageAnnotation] != "" || clonedByCDI(claim)
}

// RemovesAll reports whether Rancher is deleting the VM's whole cluster. vm may be nil.
func RemovesAll(vm *kubevirtv1.VirtualMachine) bool {
	return vm != nil && vm.Annotations[manifest.RemoveAllAnnotation] == "true"
}

// exclusive reports whether Harvester's admission keeps every other VM from using a claim of vm.
func exclusive(claim *corev1.PersistentVolumeClaim, vm *kubevirtv1.VirtualMachine) bool {
	if !slices.Contains(manifest.AttachedClaims(vm), claim.Name) {
		return false
	}
	shared := slices.ContainsFunc(vm.Spec.Template.Spec.Domain.Devices.Disks, func(disk kubevirtv1.Disk) bool { return ptr.Deref(disk.Shareable, false) })
	onLonghorn := claim.Annotations["volume.kubernetes.io/storage-provisioner"] == manifest.LonghornProvisioner
	return !shared && (onLonghorn || !slices.Contains(claim.Spec.AccessModes, corev1.ReadWriteMany))
}
