package image

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	registryv1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/webhook"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/bounded"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// ParseTarget parses the value of --image.
func (a Access) ParseTarget(image string) (name.Tag, error) {
	options := []name.Option{name.StrictValidation}
	if a.Insecure {
		options = append(options, name.Insecure)
	}
	tag, err := name.NewTag(image, options...)
	switch {
	case image == "":
		return tag, problem.New(problem.InvalidOption, "--image is missing").
			Advise("Name a registry and repository that Rancher's cluster can pull from, such as registry.example.com/site/driver:1.")
	case err != nil:
		return tag, problem.New(problem.InvalidOption, "--image is not REGISTRY/REPOSITORY:TAG").
			Advise("Write it as registry.example.com/site/driver:1, with no https:// and no digest.")
	}
	return tag, nil
}

// Pushed describes an image that is in a registry already.
func (a Access) Pushed(ctx context.Context, target name.Tag) (*Image, error) {
	found, err := remote.Get(target, a.options(ctx, a.PullSecrets)...)
	if err != nil {
		return nil, explain(err, "read", target)
	}
	images, err := imagesOf(found)
	pushed := &Image{Digest: found.Digest.String()}
	for _, one := range images {
		var config *registryv1.ConfigFile
		if config, err = configOf(one); err != nil {
			break
		}
		// The job image of earlier releases has the label too.
		if config.OS == "linux" && slices.Equal(config.Config.Entrypoint, []string{webhook.Program}) {
			pushed.Version = problem.OneLine(config.Config.Labels[versionLabel])
			pushed.LacksWatcher = config.Config.Labels[watcherLabel] == ""
			pushed.Architectures = append(pushed.Architectures, config.Architecture)
		}
	}
	if err == nil && pushed.Version == "" {
		return nil, problem.New(problem.JobImageUnusable, "%s was not made by rancher install, or is the job image of an earlier release", target).
			Advise("Make it with --archive or --push-only, or leave out --pushed.")
	}
	return pushed, explain(err, "read", target)
}

// imagesOf returns the images of an index. A copy of only one architecture is a single image, with no index.
func imagesOf(found *remote.Descriptor) (images []registryv1.Image, _ error) {
	if !found.MediaType.IsIndex() {
		only, err := found.Image()
		if err != nil {
			return nil, err
		}
		return []registryv1.Image{only}, nil
	}
	index, err := found.ImageIndex()
	if err != nil {
		return nil, err
	}
	return partial.FindImages(index, func(registryv1.Descriptor) bool { return true })
}

// LastingTag is a second tag for the image, made from its digest.
// It keeps the registry's garbage collection from deleting an image that is in use after the first tag has moved.
func (image *Image) LastingTag(target name.Tag) name.Tag {
	const digits = 12
	return target.Tag(target.TagStr() + "-" + strings.TrimPrefix(image.Digest, "sha256:")[:digits])
}

// Push stores the image under one tag.
func (a Access) Push(ctx context.Context, image *Image, target name.Tag, progress func(sent, total int64)) error {
	updates := make(chan registryv1.Update)
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		for update := range updates {
			progress(update.Complete, update.Total)
		}
	}()
	err := remote.WriteIndex(target, image.index, append(a.options(ctx, nil), remote.WithProgress(updates))...)
	<-drained
	return explain(err, "push", target)
}

// explain turns a registry's error into a problem, and returns nil for nil. action reads "cannot <action> <image>".
func explain(err error, action string, image name.Reference) error {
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
		failure.Advise("Correct --image, or create that repository in the registry.")
	}
	return failure
}

// configOf returns an image's config. It checks the size first, because the library trusts the manifest's figure.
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
