package jobimage

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	registryv1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/bounded"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// ParseTarget reads the name under which the image is, or is to be, in a registry.
func ParseTarget(image string) (name.Tag, error) {
	tag, err := name.NewTag(image, name.StrictValidation)
	if err != nil {
		return tag, problem.New(problem.InvalidOption, "--image is not REGISTRY/REPOSITORY:TAG").
			Advise("Write it as registry.example.com/site/machine:harvester, with no https:// and no digest.")
	}
	return tag, nil
}

// Bases reads the base image's manifests, by architecture.
// As Docker does, it asks the mirrors first for an image on Docker Hub.
func (r *Registries) Bases(ctx context.Context, image string) (map[string]registryv1.Image, error) {
	origin, err := name.ParseReference(image, r.nameOptions()...)
	if err != nil {
		return nil, problem.New(problem.InvalidOption, "the base %q is not the name of an image", image)
	}
	if origin.Context().RegistryStr() == name.DefaultRegistry {
		for _, mirror := range r.mirrors {
			mirrored, err := name.ParseReference(mirror+strings.TrimPrefix(origin.Name(), name.DefaultRegistry),
				name.Insecure)
			if err != nil {
				return nil, problem.New(problem.InvalidOption, "the mirror %q is not the URL of a registry", mirror)
			}
			images, _, err := r.read(ctx, mirrored)
			if err == nil {
				return images, nil
			}
			r.access.Notice(problem.From(err).Advise("Trying the next source."))
		}
	}
	images, _, err := r.read(ctx, origin)
	return images, err
}

// Pushed describes an image that is in a registry already.
func (r *Registries) Pushed(ctx context.Context, target name.Tag) (*Image, error) {
	images, digest, err := r.read(ctx, r.tag(target, target.TagStr()))
	if err != nil {
		return nil, err
	}
	image, err := describeImages(images, digest)
	if err == nil && image.Version == "" {
		return nil, problem.New(problem.JobImageUnusable, "%s was not made by rancher install", target).
			Advise("Make it with --archive or --push-only, or leave out --pushed.")
	}
	return image, r.explain(err, "read", target)
}

func (r *Registries) read(
	ctx context.Context, image name.Reference,
) (images map[string]registryv1.Image, _ registryv1.Hash, err error) {
	found, err := remote.Get(image, r.options(ctx, r.access.PullSecrets)...)
	if err == nil {
		images, err = imagesOf(found)
	}
	if err != nil {
		return nil, registryv1.Hash{}, r.explain(err, "read", image)
	}
	return images, found.Digest, nil
}

func imagesOf(found *remote.Descriptor) (map[string]registryv1.Image, error) {
	if found.MediaType.IsIndex() {
		index, err := found.ImageIndex()
		if err != nil {
			return nil, err
		}
		return linuxImages(index)
	}
	image, err := found.Image()
	if err != nil {
		return nil, err
	}
	config, err := configOf(image)
	if err != nil {
		return nil, err
	}
	return map[string]registryv1.Image{config.Architecture: image}, nil
}

// Push stores the image under its tag. A second tag, made from its digest, keeps a registry
// from collecting the image that Rancher still uses once the first has moved on.
func (r *Registries) Push(ctx context.Context, image *Image, target name.Tag, progress func(sent, total int64)) error {
	updates := make(chan registryv1.Update)
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		for update := range updates {
			progress(update.Complete, update.Total)
		}
	}()
	const digits = 12
	lasting := target.TagStr() + "-" + strings.TrimPrefix(image.Digest, "sha256:")[:digits]
	err := remote.WriteIndex(r.tag(target, lasting), image.index,
		append(r.options(ctx, nil), remote.WithProgress(updates))...)
	<-drained
	if err == nil {
		err = remote.WriteIndex(r.tag(target, target.TagStr()), image.index, r.options(ctx, nil)...)
	}
	return r.explain(err, "push", target)
}

// explain names the cause of a failure, if there is one. action reads as in "cannot <action> <image>".
func (r *Registries) explain(err error, action string, image name.Reference) error {
	var (
		explained *problem.Problem
		answer    *transport.Error
	)
	switch {
	case err == nil:
		return nil
	case errors.As(err, &explained):
		return explained
	case !errors.As(err, &answer):
		failure := problem.Connection(err, image.Context().RegistryStr(), "--registry-ca-cert, or in Docker's certs.d")
		if errors.Is(err, http.ErrSchemeMismatch) {
			failure.Advise("Pass --registry-insecure for a registry that has no TLS.")
		}
		return failure
	}
	reason := http.StatusText(answer.StatusCode)
	if len(answer.Errors) > 0 {
		reason = answer.Errors[0].Message
	}
	failure := problem.New(problem.RegistryRefused, "cannot %s %s: HTTP %d: %s",
		action, image, answer.StatusCode, reason)
	if answer.StatusCode != http.StatusUnauthorized && answer.StatusCode != http.StatusForbidden {
		failure.Advise("Correct --image or --base, or create that repository in the registry.")
	}
	return failure
}

// configOf looks at the size first, since the library reads into memory as much as the manifest says.
func configOf(image registryv1.Image) (*registryv1.ConfigFile, error) {
	manifest, err := image.Manifest()
	if err != nil {
		return nil, err
	}
	if size := manifest.Config.Size; size < 0 || size > bounded.MaxObjectBytes {
		return nil, problem.New(problem.AnswerTooLarge, "the image's configuration cannot be read: %v",
			bounded.TooLargeError{Limit: bounded.MaxObjectBytes})
	}
	return image.ConfigFile()
}
