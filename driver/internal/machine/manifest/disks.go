package manifest

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/guest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// LonghornProvisioner makes the volumes of Harvester's own storage.
const LonghornProvisioner = "driver.longhorn.io"

// Volume is how a disk's PVC is provisioned.
type Volume struct {
	Image      string // namespace/name, or empty for a blank disk.
	Class      string
	AccessMode corev1.PersistentVolumeAccessMode
	VolumeMode corev1.PersistentVolumeMode
	// ImageClass is the image's storage class. A disk that CDI clones may have a different one.
	ImageClass string
}

// PlannedPVCs returns the PVCs that each machine of a pool would get.
func PlannedPVCs(s *spec.Spec, facts Facts) []corev1.PersistentVolumeClaim {
	return pvcTemplates(s, Identity{}, facts)
}

// pvcTemplates returns the templates from which Harvester creates the machine's volumes.
func pvcTemplates(s *spec.Spec, identity Identity, facts Facts) []corev1.PersistentVolumeClaim {
	var pvcs []corev1.PersistentVolumeClaim
	for _, disk := range s.Disks {
		volume := facts.Volumes[disk.Name]
		pvc := corev1.PersistentVolumeClaim{
			ObjectMeta: metav1.ObjectMeta{
				Name:   PVCName(s.Name, identity.MachineID, disk.Name),
				Labels: partLabels(s, identity),
			},
			Spec: corev1.PersistentVolumeClaimSpec{
				AccessModes: []corev1.PersistentVolumeAccessMode{
					cmp.Or(disk.AccessMode, volume.AccessMode, corev1.ReadWriteMany),
				},
				VolumeMode: ptr.To(cmp.Or(disk.VolumeMode, volume.VolumeMode, corev1.PersistentVolumeBlock)),
				Resources: corev1.VolumeResourceRequirements{
					Requests: corev1.ResourceList{corev1.ResourceStorage: Gibibytes(disk.SizeGiB)},
				},
			},
		}
		// An empty name would turn provisioning off, where none at all means the default class.
		if class := cmp.Or(volume.Class, disk.Class); class != "" {
			pvc.Spec.StorageClassName = &class
		}
		if volume.Image != "" {
			pvc.Annotations = map[string]string{ImageAnnotation: volume.Image}
		}
		pvcs = append(pvcs, pvc)
	}
	return pvcs
}

// addDisks puts the cloud-init disk first, as the stock driver does: users' scripts depend on device names.
func addDisks(vmi *kubevirtv1.VirtualMachineInstanceSpec, s *spec.Spec, machineID string) {
	add := func(disk kubevirtv1.Disk, source kubevirtv1.VolumeSource) {
		vmi.Domain.Devices.Disks = append(vmi.Domain.Devices.Disks, disk)
		vmi.Volumes = append(vmi.Volumes, kubevirtv1.Volume{Name: disk.Name, VolumeSource: source})
	}
	add(kubevirtv1.Disk{Name: "cloudinitdisk", DiskDevice: diskDevice(kubevirtv1.DiskBusVirtio, false)},
		guest.VolumeSource(s, SecretName(s.Name)))

	for _, disk := range s.Disks {
		device := kubevirtv1.Disk{
			Name:       disk.Name,
			DiskDevice: diskDevice(disk.Bus, disk.CDROM),
			Cache:      disk.Cache,
			Serial:     disk.Serial,
		}
		if disk.BootOrder != 0 {
			device.BootOrder = ptr.To(disk.BootOrder)
		}
		pvc := &kubevirtv1.PersistentVolumeClaimVolumeSource{Hotpluggable: disk.Hotpluggable}
		pvc.ClaimName = PVCName(s.Name, machineID, disk.Name)
		add(device, kubevirtv1.VolumeSource{PersistentVolumeClaim: pvc})
	}
}

func diskDevice(bus kubevirtv1.DiskBus, cdrom bool) kubevirtv1.DiskDevice {
	if cdrom {
		return kubevirtv1.DiskDevice{CDRom: &kubevirtv1.CDRomTarget{Bus: bus}}
	}
	return kubevirtv1.DiskDevice{Disk: &kubevirtv1.DiskTarget{Bus: bus}}
}
