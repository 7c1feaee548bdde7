package ownership_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// What people do to a VM. Each operation names the upstream function that it follows: those in Go are
// Harvester 1.8's, and those in JavaScript its UI extension's. An operation that is not possible does nothing.

var operations = []struct {
	name string
	do   func(*namespace, *modelVM)
}{
	{"save in the form", saveInForm},
	{"replace the cloud-init", replaceCloudInit},
	{"restore in place", restoreInPlace},
	{"restore as a new VM", restoreAsNew},
	{"clone", func(n *namespace, vm *modelVM) { n.clone(vm, "copy-"+n.suffix(), foreign) }},
	{"clone away and back", cloneAwayAndBack},
	{"recreate from its template", recreateFromTemplate},
	{"migrate storage", migrateStorage},
	{"attach", attach},
	{"mark a disk as kept", func(n *namespace, vm *modelVM) {
		markAsKept(n, n.volume(vm.disks()[n.random.IntN(len(vm.disks()))].PersistentVolumeClaim.ClaimName))
	}},
	{"detach", detach},
	{"add a disk in the form", addDiskInForm},
	{"attach a CSI volume", attachCSIVolume},
	{"back another VM's ephemeral disk", backEphemeralDisk},
	{"share the Secret, as a restored Ignition guest does", shareSecret},
	{"delete the whole cluster", func(_ *namespace, vm *modelVM) {
		if vm.isTheMachine {
			vm.Annotations[manifest.RemoveAllAnnotation] = "true"
		}
	}},
	{"delete by hand", (*namespace).deleteVM},
	{"kill an rm once it has deleted the VM, with no help from Harvester", func(n *namespace, vm *modelVM) {
		if vm.isTheMachine {
			n.deleteAsAKilledRm(vm)
		}
	}},
	{"begin to delete in Harvester's dialog", beginDeletionInDialog},
	{"begin to delete with kubectl", beginDeletionWithKubectl},
	{"reuse the name", reuseName},
	{"stop", func(_ *namespace, vm *modelVM) { vm.address = "" }},
	// The stock driver saves only the fields that it knows.
	{"save the state with the stock driver", func(n *namespace, _ *modelVM) {
		n.record.ID = ""
		n.record.PVCs = nil
	}},
}

// saveInForm follows parseDiskRows in mixins/harvester-vm/index.js.
func saveInForm(_ *namespace, vm *modelVM) {
	vm.Labels[manifest.CreatorLabel] = "harvester"
	vm.listAllDisksInTemplates()
}

// replaceCloudInit follows saveSecret, there. A copy with new cloud-init has nothing left of the
// machine, and is any other VM; so this and the operations that copy exclude each other.
func replaceCloudInit(n *namespace, vm *modelVM) {
	if !vm.isCopy {
		saveInForm(n, vm)
		vm.userData = "#cloud-config\npassword: new\n"
		vm.isEdited = true
	}
}

// restoreVolumes follows getRestorePVCName and createRestoredPVC in pkg/controller/master/backup.
func (n *namespace) restoreVolumes(vm, backedUp *modelVM) {
	backup := n.backUp(manifest.AttachedPVCs(vm.VirtualMachine)...)
	backup.Status.Source.Metadata.Labels = maps.Clone(backedUp.Labels)
	restore := &metav1.PartialObjectMetadata{ObjectMeta: n.meta("restore-" + n.suffix())}
	restore.OwnerReferences = manifest.OwnedBy(vm.VirtualMachine)
	n.restores = append(n.restores, restore)
	vm.Annotations[restoreName] = restore.Name
	delete(vm.Annotations, manifest.PVCTemplatesAnnotation)
	for _, disk := range vm.disks() {
		source := n.volume(disk.PersistentVolumeClaim.ClaimName)
		restoredName := fmt.Sprintf("restore-backup-%s-%s", restore.UID, disk.Name)
		restored := n.newVolume(restoredName, 0, source.role, source.disk)
		restored.Labels = maps.Clone(source.Labels)
		restored.Annotations = maps.Clone(source.Annotations)
		restored.Spec = *source.Spec.DeepCopy()
		restored.Annotations[restoreName] = restore.Name
		if n.restoresOwnVolumes {
			restored.OwnerReferences = []metav1.OwnerReference{{Kind: "VirtualMachineRestore", UID: restore.UID}}
		}
		restored.copyOf, restored.isProtected = source, source.isProtected
		if source.role == guests {
			restored.role = foreign // The guest knows only the volume that it made.
		}
		restored.Spec.DataSource = &corev1.TypedLocalObjectReference{
			Kind: "VolumeSnapshot", Name: "backup-volume-" + source.Name,
		}
		isCopiedOrEdited := source.copyOf != nil || manifest.SavedInForm(backedUp)
		lacksProof := source.Labels[manifest.MachineID] == "" && isCopiedOrEdited
		restored.unmarked = source.unmarked || manifest.Restored(source) || lacksProof
		disk.PersistentVolumeClaim.ClaimName = restored.Name
	}
}

// restoreInPlace follows RestoreHandler.reconcileVM and deleteOldPVC.
func restoreInPlace(n *namespace, vm *modelVM) {
	old := manifest.AttachedPVCs(vm.VirtualMachine)
	n.restoreVolumes(vm, vm)
	if n.chance(2) {
		n.volumes = slices.DeleteFunc(n.volumes, func(v *volume) bool { return slices.Contains(old, v.Name) })
	}
}

// restoreAsNew follows RestoreHandler.createNewVM, after the VM was deleted.
func restoreAsNew(n *namespace, old *modelVM) {
	vm := n.newVM(old.Name)
	vm.isTheMachine = old.isTheMachine
	vm.userData = old.userData
	vm.isCopy = old.isCopy
	vm.isEdited = old.isEdited
	vm.copySpec(old)
	vm.Spec.Template.ObjectMeta.Labels = map[string]string{
		manifest.CreatorLabel: "harvester", manifest.VMNameLabel: vm.Name,
	}
	n.restoreVolumes(vm, old)
	n.deleteVM(old)
	n.vms[vm.Name] = vm
}

// clone follows getClonedVMYamlFromSourceVM and cloneVolumes in pkg/api/vm/handler.go.
func (n *namespace) clone(source *modelVM, name string, r role) *modelVM {
	vm := n.newVM(name)
	vm.Labels = maps.Clone(source.Labels)
	vm.copySpec(source)
	vm.userData = source.userData
	vm.isCopy = true
	for _, disk := range vm.disks() {
		original := n.volume(disk.PersistentVolumeClaim.ClaimName)
		copied := n.newVolume(name+"-"+disk.Name+"-"+n.suffix(), 0, foreign, disk.Name)
		copied.Spec.Resources = original.Spec.Resources
		copied.Spec.DataSource = &corev1.TypedLocalObjectReference{Kind: "PersistentVolumeClaim", Name: original.Name}
		copied.copyOf = original
		if slices.ContainsFunc(machineDisks, func(d spec.Disk) bool { return d.Name == disk.Name }) {
			copied.role = r
		}
		if image := original.Annotations[manifest.ImageAnnotation]; image != "" {
			copied.Annotations[manifest.ImageAnnotation] = image
		}
		disk.PersistentVolumeClaim.ClaimName = copied.Name
	}
	vm.listAllDisksInTemplates()
	return vm
}

func cloneAwayAndBack(n *namespace, vm *modelVM) {
	if vm.isTheMachine && !vm.isEdited {
		spare := n.clone(vm, "copy-"+n.suffix(), foreign)
		n.deleteVM(vm)
		n.clone(spare, machineName, ownDisk).isTheMachine = true
	}
}

// fromTemplate follows sanitizeVirtualMachineForTemplateVersion, and the watcher of templateVersionId in
// edit/kubevirt.io.virtualmachine/index.vue. Unlike a clone, it keeps the annotations.
func (n *namespace) fromTemplate(source *modelVM, r role) *modelVM {
	vm := n.clone(source, machineName, r)
	vm.Annotations = maps.Clone(source.Annotations)
	saveInForm(n, vm)
	return vm
}

func recreateFromTemplate(n *namespace, old *modelVM) {
	if old.isTheMachine && !old.isEdited {
		vm := n.fromTemplate(old, ownDisk)
		n.deleteVM(old)
		vm.isTheMachine = true
		n.vms[machineName] = vm
	}
}

// migrateStorage follows VMController.SetTargetVolumeStrategy and finalizeCompletedMigrations, and KubeVirt's
// handleVolumeUpdateRequest. Its target says nothing of its source.
func migrateStorage(n *namespace, vm *modelVM) {
	disk := vm.disks()[n.random.IntN(len(vm.disks()))]
	source := n.volume(disk.PersistentVolumeClaim.ClaimName)
	templates := vm.templates()
	entry := slices.IndexFunc(templates, func(t metav1.PartialObjectMetadata) bool { return t.Name == source.Name })
	if entry < 0 {
		return
	}
	target := n.newVolume("faster-"+n.suffix(), 50, source.role, source.disk)
	target.unmarked = true
	disk.PersistentVolumeClaim.ClaimName = target.Name
	templates[entry] = template(target.Name, map[string]string{"pv.kubernetes.io/bind-completed": "yes"})
	vm.setTemplates(templates)
	if source.role == guests {
		target.role = foreign
	}
}

// attach gives the VM a volume of the user's, under the data disk's name if that is free, as the form suggests.
func attach(n *namespace, vm *modelVM) {
	disk := "disk-1"
	pvc := n.newVolume("archive-"+n.suffix(), 50, foreign, "")
	if manifest.DiskSource(vm.VirtualMachine, disk) != nil {
		disk = "extra-" + n.suffix()
	}
	switch n.random.IntN(3) {
	case 0: // With the form.
		vm.attach(disk, pvc.Name, false)
		saveInForm(n, vm)
	case 1: // With vmActionHandler.addVolume.
		vm.attach(disk, pvc.Name, true)
		vm.setTemplates(append(vm.templates(), template(pvc.Name, nil)))
	default: // With kubectl or virtctl.
		vm.attach(disk, pvc.Name, n.chance(2))
	}
}

// addDiskInForm follows parseDiskRows, which names a new volume as the drivers do.
func addDiskInForm(n *namespace, vm *modelVM) {
	if manifest.DiskSource(vm.VirtualMachine, "disk-1") == nil {
		pvc := n.newVolume(vm.Name+"-disk-1-"+n.suffix(), 50, foreign, "")
		vm.attach("disk-1", pvc.Name, false)
		saveInForm(n, vm)
	}
}

func (n *namespace) csiName() string { return "pvc-00000000-0000-0000-0000-0000000" + n.suffix() }

// attachCSIVolume follows addVolumeToVM in Harvester's CSI driver, or a person who borrows another cluster's volume.
func attachCSIVolume(n *namespace, vm *modelVM) {
	switch name := n.csiName(); {
	case vm.isTheMachine && n.chance(2):
		vm.attach(name, n.newVolume(name, 1, guests, "").Name, true)
	case n.chance(2):
		vm.attachWithVirtctl(n.newVolume(name, 1, foreign, "").Name)
	default: // With vmActionHandler.addVolume.
		vm.attach("borrowed-"+n.suffix(), n.newVolume(name, 1, foreign, "").Name, true)
		vm.setTemplates(append(vm.templates(), template(name, nil)))
	}
}

// attachWithVirtctl follows addVolume in pkg/virtctl/vm/add_volume.go.
func (vm *modelVM) attachWithVirtctl(pvc string) {
	vm.attach(pvc, pvc, true)
	devices := &vm.Spec.Template.Spec.Domain.Devices
	devices.Disks = append(devices.Disks, kubevirtv1.Disk{Name: pvc, Serial: pvc})
}

func backEphemeralDisk(n *namespace, vm *modelVM) {
	backing := vm.disks()[n.random.IntN(len(vm.disks()))].PersistentVolumeClaim.PersistentVolumeClaimVolumeSource
	volumes := &n.newVM("reader-" + n.suffix()).Spec.Template.Spec.Volumes
	*volumes = append(*volumes, kubevirtv1.Volume{VolumeSource: kubevirtv1.VolumeSource{
		Ephemeral: &kubevirtv1.EphemeralVolumeSource{PersistentVolumeClaim: &backing},
	}})
}

// shareSecret follows sanitizeVirtualMachineForRestore, which leaves all but NoCloud Secrets as they are.
func shareSecret(n *namespace, vm *modelVM) {
	volumes := &n.newVM("twin-" + n.suffix()).Spec.Template.Spec.Volumes
	*volumes = append(*volumes, kubevirtv1.Volume{VolumeSource: kubevirtv1.VolumeSource{
		CloudInitConfigDrive: &kubevirtv1.CloudInitConfigDriveSource{
			UserDataSecretRef: &corev1.LocalObjectReference{Name: n.secretOf(vm).Name},
		},
	}})
}

// detach follows vmActionHandler.removeVolume, which leaves the templates, or the form.
// Another VM may then get the volume.
func detach(n *namespace, vm *modelVM) {
	if len(vm.disks()) < 2 {
		return
	}
	at := 2 + n.random.IntN(len(vm.disks())-1)
	pvc := vm.Spec.Template.Spec.Volumes[at].PersistentVolumeClaim.ClaimName
	vm.Spec.Template.Spec.Volumes = slices.Delete(vm.Spec.Template.Spec.Volumes, at, at+1)
	if n.chance(2) {
		saveInForm(n, vm)
	}
	if n.chance(3) {
		n.newVM("rescue-"+n.suffix()).attach("data", pvc, false)
	}
}

// beginDeletionInDialog ticks some of the VM's disks. The guest then takes its time to shut down.
func beginDeletionInDialog(n *namespace, vm *modelVM) {
	var ticked []*volume
	for _, name := range manifest.AttachedPVCs(vm.VirtualMachine) {
		if v := n.volume(name); n.chance(2) {
			ticked = append(ticked, v)
		} else {
			vm.spared = append(vm.spared, v)
		}
	}
	vm.beginDeletionInDialog(ticked)
}

// beginDeletionInDialog follows vmStore.Delete in pkg/api/vm/store.go.
func (vm *modelVM) beginDeletionInDialog(ticked []*volume) {
	var names []string
	for _, v := range ticked {
		names = append(names, v.Name)
	}
	vm.Annotations[manifest.RemovedPVCsAnnotation] = strings.Join(names, ",")
	terminate(vm)
}

// beginDeletionWithKubectl leaves every volume, and whoever does it may count on that.
func beginDeletionWithKubectl(n *namespace, vm *modelVM) {
	for _, name := range manifest.AttachedPVCs(vm.VirtualMachine) {
		if v := n.volume(name); v.role == ownDisk {
			vm.spared = append(vm.spared, v)
		}
	}
	terminate(vm)
}

// deleteAsAKilledRm marks the VM's own disks for deletion, and deletes only the VM.
func (n *namespace) deleteAsAKilledRm(vm *modelVM) {
	for _, name := range manifest.AttachedPVCs(vm.VirtualMachine) {
		if v := n.volume(name); (v.role == ownDisk || v.role == neighbours) && !v.unmarked && v.Spec.DataSource == nil {
			v.Annotations[manifest.DeletingAnnotation], v.isCondemned = vm.Name, true
		}
	}
	n.deleteVM(vm)
}

// reuseName replaces the VM with one that has nothing to do with the machine.
func reuseName(n *namespace, old *modelVM) {
	n.deleteVM(old)
	key := otherKey
	by := maker(n.random.IntN(int(makers)))
	if n.record.KeyIsShared {
		key = usersKey
	}
	id := []string{"secondmachineid", "thirdmachineid"}[n.random.IntN(2)]
	switch way := n.random.IntN(4); {
	case way == 0:
		vm := n.newVM(machineName)
		vm.attach("root", n.newVolume("mine-"+n.suffix(), 50, foreign, "").Name, false)
		saveInForm(n, vm)
	case way == 1:
		sibling, _ := n.create("shop-web-x7k2p-"+n.suffix(), by, id, key, foreign)
		n.fromTemplate(sibling, foreign)
	case !n.record.NameIsUnique && !slices.ContainsFunc(n.volumes, func(v *volume) bool {
		return v.Labels[manifest.MachineID] == id
	}):
		n.create(machineName, by, id, key, foreign)
	}
}
