package preflight

import (
	"cmp"
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

const (
	lvmProvisioner  = "lvm.driver.harvesterhci.io"
	modesAnnotation = "cdi.harvesterhci.io/storageProfileVolumeModeAccessModes"
)

// modes are those that a storage class offers. With none, Longhorn's apply: Block and ReadWriteMany.
type modes map[corev1.PersistentVolumeMode][]corev1.PersistentVolumeAccessMode

// modesOfClass reports whether the class itself tells them.
func modesOfClass(class *storagev1.StorageClass) (offered modes, isKnown bool) {
	switch {
	case json.Unmarshal([]byte(class.Annotations[modesAnnotation]), &offered) == nil:
		return offered, true
	case class.Provisioner == lvmProvisioner:
		return modes{corev1.PersistentVolumeBlock: {corev1.ReadWriteOnce}}, true
	default:
		return nil, class.Provisioner == manifest.LonghornProvisioner
	}
}

func modesOfProfile(sets []corev1.PersistentVolumeClaimSpec) modes {
	offered := modes{}
	for _, set := range sets {
		mode := ptr.Deref(set.VolumeMode, corev1.PersistentVolumeFilesystem)
		offered[mode] = append(offered[mode], set.AccessModes...)
	}
	return offered
}

// bestModes prefers what can migrate, and then what is faster.
func bestModes(offered modes) (corev1.PersistentVolumeAccessMode, corev1.PersistentVolumeMode) {
	for _, access := range []corev1.PersistentVolumeAccessMode{corev1.ReadWriteMany, corev1.ReadWriteOnce} {
		for _, mode := range []corev1.PersistentVolumeMode{
			corev1.PersistentVolumeBlock, corev1.PersistentVolumeFilesystem,
		} {
			if slices.Contains(offered[mode], access) {
				return access, mode
			}
		}
	}
	return "", ""
}

func accessOf(disk spec.Disk, volume manifest.Volume) corev1.PersistentVolumeAccessMode {
	return cmp.Or(disk.AccessMode, volume.AccessMode, corev1.ReadWriteMany)
}

func checkModes(
	check *problem.Check, disk spec.Disk, volume manifest.Volume, classDecides bool,
	eviction kubevirtv1.EvictionStrategy,
) {
	if volume.Image != "" && classDecides && (disk.AccessMode != "" || disk.VolumeMode != "") {
		check.Warn(problem.IgnoredOption,
			"Harvester clones %s from its image with the modes of its class, whatever accessMode and volumeMode say",
			disk.Name)
	}
	access := accessOf(disk, volume)
	if access != corev1.ReadWriteMany && eviction == kubevirtv1.EvictionStrategyLiveMigrate {
		check.Fail(problem.InvalidOption,
			"--harvester-eviction-strategy: %s is %s and cannot migrate, "+
				"so LiveMigrate would block every drain of its host", disk.Name, access).
			Advise("Use LiveMigrateIfPossible.")
	}
}
