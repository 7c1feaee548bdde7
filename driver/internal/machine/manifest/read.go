package manifest

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/guest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/decode"
)

// AttachedPVCs names the PVCs that a VM's spec uses. vm may be nil.
func AttachedPVCs(vm *kubevirtv1.VirtualMachine) []string {
	var names []string
	for _, volume := range VolumesOf(vm) {
		if volume.PersistentVolumeClaim != nil {
			names = append(names, volume.PersistentVolumeClaim.ClaimName)
		}
		if volume.DataVolume != nil {
			names = append(names, volume.DataVolume.Name)
		}
	}
	return names
}

// UsedPVCs names every PVC that a VM needs, attached or not. Harvester makes a missing one anew from its template.
func UsedPVCs(vm *kubevirtv1.VirtualMachine) []string {
	names := PVCsOutsideTemplates(vm)
	for _, template := range fromAnnotation[[]pvcTemplate](vm, PVCTemplatesAnnotation) {
		names = append(names, template.Name)
	}
	return names
}

// PVCsOutsideTemplates is UsedPVCs without the PVCs that appear only in the VM's PVC templates.
func PVCsOutsideTemplates(vm *kubevirtv1.VirtualMachine) []string {
	names := AttachedPVCs(vm)
	for _, request := range vm.Status.VolumeRequests {
		adding := request.AddVolumeOptions
		if adding != nil && adding.VolumeSource != nil && adding.VolumeSource.PersistentVolumeClaim != nil {
			names = append(names, adding.VolumeSource.PersistentVolumeClaim.ClaimName)
		}
	}
	for _, volume := range VolumesOf(vm) {
		if volume.Ephemeral != nil && volume.Ephemeral.PersistentVolumeClaim != nil {
			names = append(names, volume.Ephemeral.PersistentVolumeClaim.ClaimName)
		}
		if volume.MemoryDump != nil {
			names = append(names, volume.MemoryDump.ClaimName)
		}
	}
	return names
}

// pvcTemplate is an entry of PVCTemplatesAnnotation.
type pvcTemplate struct {
	metav1.ObjectMeta `json:"metadata"`
	// TargetVolume is set while the storage is being migrated.
	TargetVolume string `json:"targetVolume"`
}

// fromAnnotation decodes an annotation that holds JSON. It returns the zero value if that is absent or malformed.
func fromAnnotation[T any](vm *kubevirtv1.VirtualMachine, key string) (zero T) {
	var value T
	if json.Unmarshal([]byte(vm.Annotations[key]), &value) != nil {
		return zero
	}
	return value
}

// PVCTemplates are the PVCs that Harvester is to make for a VM.
func PVCTemplates(vm *kubevirtv1.VirtualMachine) []corev1.PersistentVolumeClaim {
	return fromAnnotation[[]corev1.PersistentVolumeClaim](vm, PVCTemplatesAnnotation)
}

// FromNodeDriver reports a VM that a node driver made, or a copy of one.
// Harvester's form replaces the creator only on the VM itself.
func FromNodeDriver(vm *kubevirtv1.VirtualMachine) bool {
	inTemplate := vm.Spec.Template != nil && vm.Spec.Template.ObjectMeta.Labels[CreatorLabel] == Creator
	return inTemplate || vm.Labels[CreatorLabel] == Creator
}

// DiskSource returns the PVC that is attached under a disk's name, or nil. vm may be nil.
func DiskSource(vm *kubevirtv1.VirtualMachine, disk string) *kubevirtv1.PersistentVolumeClaimVolumeSource {
	for _, volume := range VolumesOf(vm) {
		if volume.Name == disk {
			return volume.PersistentVolumeClaim
		}
	}
	return nil
}

// VolumesOf returns a VM's volumes. vm may be nil.
func VolumesOf(vm *kubevirtv1.VirtualMachine) []kubevirtv1.Volume {
	if vm == nil || vm.Spec.Template == nil {
		return nil
	}
	return vm.Spec.Template.Spec.Volumes
}

// Restored reports a VM or PVC that Harvester has restored from a backup or snapshot.
func Restored(object metav1.Object) bool { return object.GetAnnotations()[restoreAnnotation] != "" }

// SavedInForm reports whether Harvester's form may have rewritten the VM. It always replaces the creator.
func SavedInForm(vm metav1.Object) bool { return vm.GetLabels()[CreatorLabel] != Creator }

// MigratedTo reports whether a storage migration has put the PVC behind a disk.
// Being in the PVC templates does not show it: the form and hot-plugging list a user's own volume there too.
func MigratedTo(vm *kubevirtv1.VirtualMachine, disk string) bool {
	source := DiskSource(vm, disk)
	templates := fromAnnotation[[]pvcTemplate](vm, PVCTemplatesAnnotation)
	return slices.ContainsFunc(templates, func(template pvcTemplate) bool {
		// Only the end of a migration copies a bound PVC's annotations into its template.
		copiedByMigration := template.Annotations["pv.kubernetes.io/bind-completed"] != ""
		listed := template.Name == source.ClaimName && (copiedByMigration || !MayBeAttachedByUser(vm, disk))
		return listed || template.TargetVolume == source.ClaimName
	})
}

// MayBeAttachedByUser reports whether Harvester's UI may have put a volume behind a disk.
// Harvester migrates only what the PVC templates list, and a volume that was attached with kubectl is not there.
func MayBeAttachedByUser(vm *kubevirtv1.VirtualMachine, disk string) bool {
	return SavedInForm(vm) || DiskSource(vm, disk).Hotpluggable
}

// The CSI driver names a volume after the UID of the guest cluster's PVC.
var csiName = regexp.MustCompile(`^pvc-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// HasCSIName reports whether a guest cluster's CSI driver may have chosen the PVC's name.
func HasCSIName(pvc string) bool { return csiName.MatchString(pvc) }

// CSIVolumes names the PVCs that the guest's CSI driver has hot-plugged. vm may be nil.
// Every release of that driver names the disk after its PVC, and Harvester's form keeps the name.
func CSIVolumes(vm *kubevirtv1.VirtualMachine) (names []string) {
	for _, volume := range VolumesOf(vm) {
		source := volume.PersistentVolumeClaim
		isLikeCSI := source != nil && source.Hotpluggable && volume.Name == source.ClaimName && HasCSIName(volume.Name)
		if isLikeCSI && !wasHotPluggedByPerson(vm, volume.Name) {
			names = append(names, volume.Name)
		}
	}
	return names
}

// wasHotPluggedByPerson looks for what the CSI driver never leaves. virtctl always gives the disk a serial number.
// Harvester's UI lists the volume in the PVC templates, but so does its form for every volume that is attached.
func wasHotPluggedByPerson(vm *kubevirtv1.VirtualMachine, name string) bool {
	hasSerial := func(disk kubevirtv1.Disk) bool { return disk.Name == name && disk.Serial != "" }
	isListed := func(template pvcTemplate) bool { return template.Name == name }
	if slices.ContainsFunc(vm.Spec.Template.Spec.Domain.Devices.Disks, hasSerial) {
		return true
	}
	return !SavedInForm(vm) && slices.ContainsFunc(fromAnnotation[[]pvcTemplate](vm, PVCTemplatesAnnotation), isListed)
}

// ListedForDeletion returns the PVCs that Harvester will delete with the VM. hasList is true for an empty list too.
func ListedForDeletion(vm *kubevirtv1.VirtualMachine) (names []string, hasList bool) {
	list, hasList := vm.Annotations[RemovedPVCsAnnotation]
	return strings.Fields(strings.ReplaceAll(list, ",", " ")), hasList
}

// HasRemovalsList reports whether the driver's removal, and not a person, wrote the VM's RemovedPVCsAnnotation.
func HasRemovalsList(vm *kubevirtv1.VirtualMachine) bool {
	listed, wasWritten := vm.Annotations[ListedAnnotation]
	return wasWritten && listed == vm.Annotations[RemovedPVCsAnnotation]
}

// UserDataSecret names the Secret from which a VM reads its user data, or is empty.
func UserDataSecret(vm *kubevirtv1.VirtualMachine) string {
	return nameIn(cloudInitOf(vm).UserDataSecretRef)
}

func nameIn(reference *corev1.LocalObjectReference) string {
	return ptr.Deref(reference, corev1.LocalObjectReference{}).Name
}

// UsedSecrets names the Secrets from which a VM gets cloud-init data or a disk.
func UsedSecrets(vm *kubevirtv1.VirtualMachine) (names []string) {
	for _, volume := range VolumesOf(vm) {
		if source := cloudInitIn(volume); source != nil {
			names = append(names, nameIn(source.UserDataSecretRef), nameIn(source.NetworkDataSecretRef))
		}
		if volume.Secret != nil {
			names = append(names, volume.Secret.SecretName)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// UserData returns a VM's user data as text.
// secret is the one that UserDataSecret names, or nil if it could not be read.
func UserData(vm *kubevirtv1.VirtualMachine, secret *corev1.Secret) (text []byte, known bool) {
	var saved []byte
	switch source := cloudInitOf(vm); {
	case source.UserDataSecretRef == nil:
		saved = append([]byte(source.UserData), decode.Base64(source.UserDataBase64)...)
	case secret == nil:
		return nil, false
	default:
		saved = slices.Concat(secret.Data[guest.UserDataKey], secret.Data["userData"]) // KubeVirt takes either key.
	}
	text, err := decode.UserData(saved)
	return text, err == nil
}

// cloudInitIn returns a volume's NoCloud source or config drive, which have the same fields, or nil.
func cloudInitIn(volume kubevirtv1.Volume) *kubevirtv1.CloudInitNoCloudSource {
	return cmp.Or(volume.CloudInitNoCloud, (*kubevirtv1.CloudInitNoCloudSource)(volume.CloudInitConfigDrive))
}

// cloudInitOf returns the cloud-init source that KubeVirt uses, which is the first. It is empty if the VM has none.
func cloudInitOf(vm *kubevirtv1.VirtualMachine) kubevirtv1.CloudInitNoCloudSource {
	for _, volume := range VolumesOf(vm) {
		if source := cloudInitIn(volume); source != nil {
			return *source
		}
	}
	return kubevirtv1.CloudInitNoCloudSource{}
}

// NetworkData returns a VM's inline network data, or else the name of the Secret that configures its network.
func NetworkData(vm *kubevirtv1.VirtualMachine) (inline []byte, secret string) {
	if hasConfigDrive(vm) {
		return nil, UserDataSecret(vm) // An Ignition config holds the network settings too.
	}
	source := cloudInitOf(vm)
	if source.NetworkDataSecretRef != nil {
		return nil, source.NetworkDataSecretRef.Name
	}
	return append([]byte(source.NetworkData), decode.Base64(source.NetworkDataBase64)...), ""
}

// NetworkOf returns the namespace/name of the VM network that a NIC is on, or nothing.
func NetworkOf(vm *kubevirtv1.VirtualMachine, nic string) string {
	if vm.Spec.Template == nil {
		return ""
	}
	for _, network := range vm.Spec.Template.Spec.Networks {
		if network.Name == nic && network.Multus != nil {
			return QualifiedNetwork(vm.Namespace, network.Multus)
		}
	}
	return ""
}

// QualifiedNetwork is the namespace/name of a network that a VM in that namespace names.
func QualifiedNetwork(namespace string, network *kubevirtv1.MultusNetwork) string {
	if strings.Contains(network.NetworkName, "/") {
		return network.NetworkName
	}
	return namespace + "/" + network.NetworkName
}

// hasConfigDrive reports whether a VM gets its user data from a config drive, as this driver's Ignition guests do.
func hasConfigDrive(vm *kubevirtv1.VirtualMachine) bool {
	isConfigDrive := func(volume kubevirtv1.Volume) bool { return volume.CloudInitConfigDrive != nil }
	return slices.ContainsFunc(VolumesOf(vm), isConfigDrive)
}

// UsesIgnition reports a VM to which this driver gave an Ignition config.
func UsesIgnition(vm *kubevirtv1.VirtualMachine) bool {
	return vm.Annotations[MachineID] != "" && hasConfigDrive(vm)
}

// AgentIsOptional reports a VM that was made with wait-for running.
func AgentIsOptional(vm *kubevirtv1.VirtualMachine) bool {
	return vm.Annotations[waitForAnnotation] != ""
}

// SeenByHarvester reports whether Harvester's VM controller has put a finalizer on the VM. It does that
// after it has created the PVCs. The finalizer's whole name depends on Harvester's version.
func SeenByHarvester(vm *kubevirtv1.VirtualMachine) bool {
	isHarvesters := func(finalizer string) bool { return strings.Contains(finalizer, "/VMController.") }
	return slices.ContainsFunc(vm.Finalizers, isHarvesters)
}

// HasCleanup reports whether Harvester will delete the PVCs in RemovedPVCsAnnotation with the VM.
// Its controller adds this finalizer some time after the VM is made.
func HasCleanup(vm *kubevirtv1.VirtualMachine) bool {
	return slices.Contains(vm.Finalizers, "wrangler.cattle.io/VMController.CleanupPVCAndSnapshot")
}
