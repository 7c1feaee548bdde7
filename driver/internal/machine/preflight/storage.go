package preflight

import (
	"context"
	"slices"

	storagev1 "k8s.io/api/storage/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/debuglog"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

const defaultClassAnnotation = "storageclass.kubernetes.io/is-default-class"

// IsDefaultClass reports whether a storage class is marked as the default.
func IsDefaultClass(class *storagev1.StorageClass) bool {
	return class.Annotations[defaultClassAnnotation] == "true"
}

func (i *inspector) disk(ctx context.Context, check *problem.Check, disk spec.Disk) {
	if disk.Image.Name == "" && disk.Class == "" && !disk.DefaultClass {
		check.Skip("the disk has no valid image or storage class")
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
			if class.Provisioner == manifest.LonghornProvisioner {
				setLonghornModes(check, disk, &volume, class.Parameters[migratableParameter])
			} else {
				volume.AccessMode, volume.VolumeMode = bestModes(i.offeredModes(ctx, class, volume.Image != ""))
			}
		}
	}
	checkModes(check, disk, volume, classDecides, i.Spec.Placement.Eviction)
	reason := "the disk's class decides"
	if !classDecides {
		reason = "a Longhorn backing image has its own class"
	}
	debuglog.Decision("a disk's storage", reason, debuglog.Fields{
		"disk":       disk.Name,
		"class":      volume.Class,
		"accessMode": accessOf(disk, volume),
	})
	i.note(func(f *Result) { f.Facts.Volumes[disk.Name] = volume })
}

// findClass returns the named storage class, or the default class if name is empty.
// It returns nil if there is none, or if the class cannot be read.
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
	defaults, err := classes.List(ctx, kube.Selector{}, IsDefaultClass)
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
