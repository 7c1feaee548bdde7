package ownership_test

import (
	"bytes"
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"maps"
	mathrand "math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/crypto/ssh"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/guest/cloudinit"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ownership"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// A model of one Harvester namespace, which knows what is really whose.

const (
	machineName = "shop-web-x7k2p-q9z3m"
	restoreName = "restore.harvesterhci.io/name"
)

// maker is the driver that made a VM.
type maker int

const (
	byStock   maker = iota
	byFormat1       // Commit 50d6be7.
	byRelease       // Commit 78341cf, whose rm did not mark all that it left.
	byToday
	makers
)

// role is what a PVC really is to the machine.
type role int

const (
	foreign role = iota
	// ownDisk was made to be one of the machine's disks. It may have been detached since.
	ownDisk
	// guests was made by the CSI driver of the machine's cluster.
	guests
	// neighbours is a disk of a machine of another cluster.
	neighbours
)

type volume struct {
	*corev1.PersistentVolumeClaim
	role role
	disk string
	// unmarked says that Harvester has left no trace of where it came from, so it cannot be found once it is detached.
	unmarked bool
	// isCondemned says that a killed rm was about to delete it. No other volume may be deleted once its VM is gone.
	isCondemned bool
	// wasKept says that rm has told that it stays.
	wasKept bool
	// isProtected says that a person has marked it as kept.
	isProtected      bool
	isMountedOrSaved bool
	copyOf           *volume
}

type modelVM struct {
	*kubevirtv1.VirtualMachine
	// isTheMachine says that it is the machine's VM, or a copy of it that has taken its place.
	isTheMachine bool
	userData     string
	// address is empty while it is stopped.
	address          string
	isCopy, isEdited bool
	// spared are the volumes that whoever is deleting the VM by hand means to keep.
	spared []*volume
}

type namespace struct {
	random    *mathrand.Rand
	record    ownership.SavedMachine
	madeBy    maker
	vms       map[string]*modelVM
	volumes   []*volume
	restores  []*metav1.PartialObjectMetadata
	secrets   []*corev1.Secret
	pods      []*corev1.Pod
	snapshots []*kube.VolumeSnapshot
	backups   []*kube.Backup
	// restoresOwnVolumes is so up to Harvester 1.8.
	restoresOwnVolumes bool
	// isRemoved says that Rancher no longer has the machine.
	isRemoved bool
	// now is in seconds.
	now     int64
	serial  int
	history []string
}

var machineDisks = []spec.Disk{
	{Name: "disk-0", SizeGiB: 20, Image: spec.Ref{Namespace: "lab", Name: "img"}},
	{Name: "disk-1", SizeGiB: 5, Class: "fast"},
}

// keys are the machine's, another machine's, and one that the user gives to many.
var machineKey, otherKey, usersKey = publicKey(1), publicKey(2), publicKey(3)

func publicKey(seed byte) string {
	key, _ := ssh.NewPublicKey(ed25519.NewKeyFromSeed(bytes.Repeat([]byte{seed}, ed25519.SeedSize)).Public())
	return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key)))
}

func (n *namespace) chance(oneIn int) bool { return n.random.IntN(oneIn) == 0 }

// meta names a new object, a second after the last.
func (n *namespace) meta(name string) metav1.ObjectMeta {
	n.serial++
	n.now++
	return metav1.ObjectMeta{
		Name: name, UID: types.UID(strconv.Itoa(n.serial)), CreationTimestamp: metav1.Unix(n.now, 0),
		Labels: map[string]string{}, Annotations: map[string]string{},
	}
}

func (n *namespace) suffix() string {
	n.serial++
	return fmt.Sprintf("%05d", n.serial)
}

func (n *namespace) newVolume(name string, sizeGiB int, r role, disk string) *volume {
	v := &volume{PersistentVolumeClaim: &corev1.PersistentVolumeClaim{ObjectMeta: n.meta(name)}, role: r, disk: disk}
	v.Spec.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: manifest.Gibibytes(sizeGiB)}
	n.volumes = append(n.volumes, v)
	return v
}

func (n *namespace) volume(name string) *volume {
	return n.volumes[slices.IndexFunc(n.volumes, func(v *volume) bool { return v.Name == name })]
}

func (n *namespace) newVM(name string) *modelVM {
	vm := &modelVM{
		VirtualMachine: &kubevirtv1.VirtualMachine{ObjectMeta: n.meta(name)},
		address:        fmt.Sprintf("2001:db8::%x", n.serial),
	}
	vm.Spec.Template = &kubevirtv1.VirtualMachineInstanceTemplateSpec{}
	vm.Spec.Template.Spec.Volumes = []kubevirtv1.Volume{{Name: "cloudinitdisk", VolumeSource: kubevirtv1.VolumeSource{
		CloudInitNoCloud: &kubevirtv1.CloudInitNoCloudSource{
			UserDataSecretRef: &corev1.LocalObjectReference{Name: n.newSecret(vm).Name},
		},
	}}}
	n.vms[name] = vm
	return vm
}

// newSecret makes one that goes with a VM.
func (n *namespace) newSecret(vm *modelVM) *corev1.Secret {
	secret := &corev1.Secret{ObjectMeta: n.meta("secret-" + n.suffix())}
	secret.OwnerReferences = manifest.OwnedBy(vm.VirtualMachine)
	n.secrets = append(n.secrets, secret)
	return secret
}

func (n *namespace) secretOf(vm *modelVM) *corev1.Secret {
	name := manifest.UserDataSecret(vm.VirtualMachine)
	return n.secrets[slices.IndexFunc(n.secrets, func(secret *corev1.Secret) bool { return secret.Name == name })]
}

// copySpec gives vm the other's spec, but for its Secret, which Harvester copies.
func (vm *modelVM) copySpec(other *modelVM) {
	cloudInit := vm.Spec.Template.Spec.Volumes[0]
	vm.Spec = *other.Spec.DeepCopy()
	vm.Spec.Template.Spec.Volumes[0] = cloudInit
}

func (vm *modelVM) attach(disk, pvc string, hotplugged bool) {
	source := &kubevirtv1.PersistentVolumeClaimVolumeSource{Hotpluggable: hotplugged}
	source.ClaimName = pvc
	volumes := &vm.Spec.Template.Spec.Volumes
	*volumes = append(*volumes, kubevirtv1.Volume{
		Name: disk, VolumeSource: kubevirtv1.VolumeSource{PersistentVolumeClaim: source},
	})
}

// disks are the VM's volumes, but for its cloud-init.
func (vm *modelVM) disks() []kubevirtv1.Volume { return vm.Spec.Template.Spec.Volumes[1:] }

func (vm *modelVM) templates() (templates []metav1.PartialObjectMetadata) {
	_ = json.Unmarshal([]byte(vm.Annotations[manifest.PVCTemplatesAnnotation]), &templates)
	return templates
}

func (vm *modelVM) setTemplates(templates []metav1.PartialObjectMetadata) {
	encoded, _ := json.Marshal(templates)
	vm.Annotations[manifest.PVCTemplatesAnnotation] = string(encoded)
}

func template(name string, annotations map[string]string) metav1.PartialObjectMetadata {
	return metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: annotations}}
}

func (vm *modelVM) listAllDisksInTemplates() {
	var templates []metav1.PartialObjectMetadata
	for _, disk := range vm.disks() {
		templates = append(templates, template(disk.PersistentVolumeClaim.ClaimName, nil))
	}
	vm.setTemplates(templates)
}

// userDataOf caches what today's driver really writes.
var userDataOf = map[[2]string]string{}

func composed(id, key string) string {
	if _, cached := userDataOf[[2]string{id, key}]; !cached {
		userData, _ := cloudinit.Compose(&spec.Spec{}, spec.Login{MachineID: id, PublicKey: key}, nil, 1<<20)
		userDataOf[[2]string{id, key}] = string(userData)
	}
	return userDataOf[[2]string{id, key}]
}

// create follows manifest.Build, and for the stock driver its recordings.
func (n *namespace) create(name string, by maker, id, key string, r role) (*modelVM, ownership.SavedMachine) {
	cluster, _, _ := strings.Cut(name, "-")
	vm := n.newVM(name)
	vm.Labels = map[string]string{
		manifest.CreatorLabel: manifest.Creator,
		manifest.VMNameLabel:  name,
		manifest.ClusterLabel: cluster,
	}
	vm.Spec.Template.ObjectMeta.Labels = maps.Clone(vm.Labels)
	record := ownership.SavedMachine{
		Name:           name,
		ClusterName:    cluster,
		PublicKey:      key,
		KeyIsShared:    key == usersKey,
		Disks:          machineDisks,
		KnownAddresses: []string{vm.address},
	}
	switch by {
	case byStock:
		vm.userData = "#cloud-config\nssh_authorized_keys:\n- " + strings.Replace(key, " ", "\n  ", 1) + "\n"
	case byFormat1:
		vm.userData = composed("", key)
	default:
		vm.userData = composed(id, key)
	}
	if by != byStock {
		record.ID = id
		vm.Annotations[manifest.MachineID] = id
	}

	for _, disk := range machineDisks {
		pvc := n.newVolume(name+"-"+disk.Name+"-"+n.suffix(), disk.SizeGiB, r, disk.Name)
		if by != byStock {
			pvc.Name = manifest.PVCName(name, id, disk.Name)
			pvc.Labels[manifest.MachineID] = id
			record.PVCs = append(record.PVCs, pvc.Name)
		}
		if by >= byRelease {
			pvc.Labels[manifest.MachineLabel], pvc.Labels[manifest.OwnClusterLabel] = name, cluster
		}
		if disk.Image.Name != "" {
			pvc.Annotations[manifest.ImageAnnotation] = disk.Image.String()
		}
		// Harvester's VMController.createDataVolume passes on nothing of the template but name, class and size.
		if disk.Image.Name != "" && n.chance(4) {
			pvc.Labels = map[string]string{"app": "containerized-data-importer"}
			pvc.Annotations = map[string]string{}
		}
		vm.attach(disk.Name, pvc.Name, disk.Image.Name == "" && n.chance(3))
	}
	vm.listAllDisksInTemplates()
	return vm, record
}

// deleteVM follows the garbage collector, which takes a VM's Secrets, its restores, and the PVCs that those own.
func (n *namespace) deleteVM(vm *modelVM) {
	delete(n.vms, vm.Name)
	n.secrets = slices.DeleteFunc(n.secrets, func(s *corev1.Secret) bool { return manifest.HasOwner(s, vm.VirtualMachine) })
	for _, restore := range n.restores {
		if manifest.HasOwner(restore, vm.VirtualMachine) {
			n.volumes = slices.DeleteFunc(n.volumes, func(v *volume) bool {
				return len(v.OwnerReferences) > 0 && v.OwnerReferences[0].UID == restore.UID
			})
		}
	}
}
