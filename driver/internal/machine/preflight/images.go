package preflight

import (
	"cmp"
	"context"
	"strings"

	harvesterv1 "github.com/harvester/harvester/pkg/apis/harvesterhci.io/v1beta1"
	"github.com/rancher/wrangler/v3/pkg/condition"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// ImageState reports whether an image is ready. It returns an error if the image will never be usable.
func ImageState(image *harvesterv1.VirtualMachineImage) (ready bool, err error) {
	name := image.Namespace + "/" + image.Name
	isImported := harvesterv1.ImageImported.IsTrue(image)
	failures := []condition.Cond{harvesterv1.ImageRetryLimitExceeded}
	if !isImported {
		failures = append(failures, harvesterv1.BackingImageMissing)
	}
	for _, failure := range failures {
		if failure.IsTrue(image) {
			message := cmp.Or(failure.GetMessage(image), harvesterv1.ImageImported.GetMessage(image))
			return false, problem.New(problem.ImageFailed, "image %s is not usable (%s): %s",
				name, failure, cmp.Or(message, failure.GetReason(image)))
		}
	}
	if image.DeletionTimestamp != nil {
		return false, problem.New(problem.ImageFailed, "image %s is being deleted", name)
	}
	return isImported && image.Status.StorageClassName != "", nil
}

// LeastGiB is the size of the smallest disk that can hold an image.
func LeastGiB(image *harvesterv1.VirtualMachineImage) int64 {
	const gibibyte = 1 << 30
	return (max(image.Status.VirtualSize, image.Status.Size) + gibibyte - 1) / gibibyte
}

// findImage looks for an object's name first, and then for a display name.
func (i *inspector) findImage(ctx context.Context, ref spec.Ref) (*harvesterv1.VirtualMachineImage, error) {
	images := i.client.Images(ref.Namespace)
	if len(validation.IsDNS1123Subdomain(ref.Name)) == 0 {
		if image, err := images.Get(ctx, ref.Name); image != nil || err != nil {
			return image, err
		}
	}
	all, err := images.List(ctx, kube.Selector{}, nil)
	if err != nil && !kube.Forbidden(err) {
		return nil, err
	}
	var (
		match        *harvesterv1.VirtualMachineImage
		named, known []string
	)
	for _, image := range all {
		known = append(known, image.Name, image.Spec.DisplayName)
		if image.Spec.DisplayName == ref.Name {
			match = image
			named = append(named, image.Namespace+"/"+image.Name)
		}
	}
	switch len(named) {
	case 0:
		missing := problem.New(problem.ImageMissing, "there is no image %s", ref)
		if len(known) == 0 && err == nil {
			missing.Advise("Namespace %s has no images: change --harvester-vm-namespace, or name the image as namespace/name.",
				ref.Namespace)
		}
		return nil, missing.SuggestOrList(ref.Name, known)
	case 1:
		return match, nil
	default:
		return nil, problem.New(problem.ImageAmbiguous, "%q is the display name of %s",
			ref.Name, strings.Join(named, " and "))
	}
}

// imageVolume resolves a disk that starts as an image, and reports whether its class decides its modes.
func (i *inspector) imageVolume(
	ctx context.Context, check *problem.Check, disk spec.Disk,
) (volume manifest.Volume, cloned bool) {
	image, err := i.findImage(ctx, disk.Image)
	if err != nil {
		check.Add(err)
		return volume, false
	}
	ref := spec.Ref{Namespace: image.Namespace, Name: image.Name}
	ready, err := ImageState(image)
	check.Add(err)
	if !ready && err == nil {
		check.Warn(problem.ImageNotReady, "image %s is still being imported (%d%%)", ref, image.Status.Progress).
			Advise("The driver waits for the import before it creates the VM.")
		i.note(func(f *Result) { f.Importing = append(f.Importing, ref) })
	}
	// Harvester never clears this condition, so it may be out of date.
	if lost := harvesterv1.BackingImageMissing; ready && lost.IsTrue(image) {
		check.Warn(problem.ImageFailed, "Harvester reported earlier that the backing image of image %s was missing: %s", ref, lost.GetMessage(image)).
			Advise("If the disk is not created, import the image again.")
	}
	if least := LeastGiB(image); disk.SizeGiB > 0 && int64(disk.SizeGiB) < least {
		check.Fail(problem.DiskTooSmall, "%s has %d GiB, which cannot hold image %s", disk.Name, disk.SizeGiB, ref).
			Advise("Give it at least %d GiB.", least)
	}

	volume = manifest.Volume{
		Image:      ref.String(),
		Class:      image.Status.StorageClassName,
		ImageClass: image.Status.StorageClassName,
	}
	if image.Spec.Backend == harvesterv1.VMIBackendCDI {
		volume.Class = cmp.Or(disk.Class, volume.Class)
		return volume, volume.Class != ""
	}
	if ready && disk.Class != "" && disk.Class != volume.Class {
		check.Warn(problem.IgnoredOption,
			"%s cannot use class %s, because image %s is a Longhorn backing image with its own class",
			disk.Name, disk.Class, ref).
			Advise("Upload the image again with the class that you want.")
	}
	// Harvester makes the image's class from these, and has it migratable unless they say otherwise.
	setLonghornModes(check, disk, &volume, cmp.Or(image.Spec.StorageClassParameters[migratableParameter], "true"))
	return volume, false
}
