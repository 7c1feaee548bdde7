package preflight

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

const (
	lvmProvisioner  = "lvm.driver.harvesterhci.io"
	modesAnnotation = "cdi.harvesterhci.io/storageProfileVolumeModeAccessModes"
)

// modes are the volume and access modes that a storage class offers. With none, a disk is Block and ReadWriteMany.
type modes map[corev1.PersistentVolumeMode][]corev1.PersistentVolumeAccessMode

// offeredModes returns the modes that a class's annotation, its provisioner or else CDI's profile of it implies.
func (i *inspector) offeredModes(ctx context.Context, class *storagev1.StorageClass, isClonedImage bool) modes {
	var offered modes
	switch {
	case json.Unmarshal([]byte(class.Annotations[modesAnnotation]), &offered) == nil:
		return offered
	case class.Provisioner == lvmProvisioner:
		return modes{corev1.PersistentVolumeBlock: {corev1.ReadWriteOnce}}
	case isClonedImage:
		return nil
	}
	// Project members may not read profiles, and CDI may be absent.
	profile, _ := i.client.Profiles().Get(ctx, class.Name)
	offered = modes{}
	for _, set := range cmp.Or(profile, &kube.StorageProfile{}).Status.ClaimPropertySets {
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

const migratableParameter = "migratable"

// setLonghornModes fills in the modes that a disk leaves unset. Longhorn shares a migratable volume as a block device,
// and any other over NFS. migratable is the class's parameter of that name.
func setLonghornModes(check *problem.Check, disk spec.Disk, volume *manifest.Volume, migratable string) {
	isMigratable, _ := strconv.ParseBool(migratable) // Longhorn's default is false.
	shared := corev1.PersistentVolumeFilesystem
	if isMigratable {
		shared = corev1.PersistentVolumeBlock
	}
	volume.VolumeMode = cmp.Or(disk.VolumeMode, corev1.PersistentVolumeBlock)
	if disk.AccessMode == corev1.ReadWriteMany {
		volume.VolumeMode = cmp.Or(disk.VolumeMode, shared)
	}
	volume.AccessMode = cmp.Or(disk.AccessMode, corev1.ReadWriteOnce)
	if isMigratable && volume.VolumeMode == shared {
		volume.AccessMode = cmp.Or(disk.AccessMode, corev1.ReadWriteMany)
	}
	isSharedInWrongMode := volume.AccessMode == corev1.ReadWriteMany && volume.VolumeMode != shared
	if volume.AccessMode == corev1.ReadOnlyMany || isSharedInWrongMode {
		check.Fail(problem.Unsupported, "Longhorn cannot serve %s as %s and %s from class %s, whose parameter migratable is %t",
			disk.Name, volume.VolumeMode, volume.AccessMode, volume.Class, isMigratable).
			Advise("Leave out the disk's accessMode.")
	}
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
			"--harvester-eviction-strategy: %s is %s and cannot migrate, so LiveMigrate would block every drain of its host", disk.Name, access).
			Advise("Use LiveMigrateIfPossible.")
	}
}
