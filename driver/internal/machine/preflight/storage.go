package preflight

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/debuglog"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

const (
	lvmProvisioner         = "lvm.driver.harvesterhci.io"
	defaultClassAnnotation = "storageclass.kubernetes.io/is-default-class"
	modesAnnotation        = "cdi.harvesterhci.io/storageProfileVolumeModeAccessModes"
)

func (i *inspector) disk(ctx context.Context, check *problem.Check, disk spec.Disk) {
	if disk.Image.Name == "" && disk.Class == "" && !disk.DefaultClass {
		check.Skip("neither is given in a valid form")
		return
	}
	volume := manifest.Volume{Class: disk.Class}
	classDecides := true
	if disk.Image.Name != "" {
		volume, classDecides = i.imageVolume(ctx, check, disk)
	}
	if classDecides {
		if class := i.findClass(ctx, check, volume.Class); class != nil {
			volume.Class = class.Name
			i.resolveModes(ctx, class, &volume)
		}
	}
	if volume.Image != "" && classDecides && (disk.AccessMode != "" || disk.VolumeMode != "") {
		check.Warn(problem.IgnoredOption,
			"Harvester clones %s from its image with the modes of its class, whatever accessMode and volumeMode say",
			disk.Name)
	}
	access := cmp.Or(disk.AccessMode, volume.AccessMode, corev1.ReadWriteMany)
	if access != corev1.ReadWriteMany && i.Spec.Placement.Eviction == kubevirtv1.EvictionStrategyLiveMigrate {
		check.Fail(problem.InvalidOption,
			"--harvester-eviction-strategy: %s is %s and cannot migrate, "+
				"so LiveMigrate would block every drain of its host", disk.Name, access).
			Advise("Use LiveMigrateIfPossible.")
	}
	reason := "the disk's class decides"
	if !classDecides {
		reason = "a Longhorn backing image has its own class"
	}
	debuglog.Decision("a disk's storage", reason, debuglog.Fields{
		"disk":       disk.Name,
		"class":      volume.Class,
		"accessMode": access,
	})
	i.note(func(f *Result) { f.Facts.Volumes[disk.Name] = volume })
}

// findClass returns the named storage class, or the default one for no name. It is nil when that cannot be read.
func (i *inspector) findClass(ctx context.Context, check *problem.Check, name string) *storagev1.StorageClass {
	classes := i.client.Classes()
	if name != "" {
		class, err := classes.Get(ctx, name)
		if readable(check, err) && class == nil {
			check.Fail(problem.ClassMissing, "there is no storage class %s", name).
				SuggestOrList(name, classes.Names(ctx))
		}
		return class
	}
	defaults, err := classes.List(ctx, kube.Selector{}, func(class *storagev1.StorageClass) bool {
		return class.Annotations[defaultClassAnnotation] == "true"
	})
	if !readable(check, err) {
		return nil // The PVC then names no class, and Kubernetes fills in the default.
	}
	if len(defaults) == 0 {
		check.Fail(problem.ClassMissing, "a blank disk names no storage class, and Harvester has no default one").
			Advise("Give the disk a storageClassName.")
		return nil
	}
	// Of several, Kubernetes takes the newest.
	return slices.MaxFunc(defaults, func(a, b *storagev1.StorageClass) int {
		return a.CreationTimestamp.Compare(b.CreationTimestamp.Time)
	})
}

// resolveModes leaves the modes unset where Longhorn's, Block and ReadWriteMany, apply.
func (i *inspector) resolveModes(ctx context.Context, class *storagev1.StorageClass, volume *manifest.Volume) {
	var offered map[corev1.PersistentVolumeMode][]corev1.PersistentVolumeAccessMode
	if json.Unmarshal([]byte(class.Annotations[modesAnnotation]), &offered) != nil {
		offered = map[corev1.PersistentVolumeMode][]corev1.PersistentVolumeAccessMode{}
		switch {
		case class.Provisioner == lvmProvisioner:
			offered[corev1.PersistentVolumeBlock] = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
		case class.Provisioner != manifest.LonghornProvisioner && volume.Image == "":
			// Project members may not read profiles, and CDI may be absent.
			profile, _ := i.client.Profiles().Get(ctx, class.Name)
			for _, set := range cmp.Or(profile, &kube.StorageProfile{}).Status.ClaimPropertySets {
				mode := ptr.Deref(set.VolumeMode, corev1.PersistentVolumeFilesystem)
				offered[mode] = append(offered[mode], set.AccessModes...)
			}
		}
	}
	// What can migrate comes first, then what is faster.
	for _, access := range []corev1.PersistentVolumeAccessMode{corev1.ReadWriteMany, corev1.ReadWriteOnce} {
		for _, mode := range []corev1.PersistentVolumeMode{
			corev1.PersistentVolumeBlock, corev1.PersistentVolumeFilesystem,
		} {
			if slices.Contains(offered[mode], access) {
				volume.AccessMode = access
				volume.VolumeMode = mode
				return
			}
		}
	}
}
