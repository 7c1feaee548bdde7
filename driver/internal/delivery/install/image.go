package install

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/jobimage"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/debuglog"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/release"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

// Source says where the job image comes from, and where it goes.
type Source struct {
	// Tag names the image in a registry. Base is for one other than Rancher's own.
	Tag, Base string
	// Pushed takes the image that is there, and builds none.
	Pushed bool
	// Release is the folder or URL with the binaries for other architectures.
	Release  string
	Registry jobimage.Access
	// Progress hears of a push.
	Progress func(sent, total int64)
}

// completed fills in what an earlier install was told, and else what Rancher uses.
func (source Source) completed(s *site) Source {
	if earlier := s.env.marker(); earlier != nil {
		if source.Tag == "" && earlier.Pushed {
			source.Pushed = true
		}
		source.Tag = cmp.Or(source.Tag, earlier.Tag)
		if earlier.RancherDefault == s.rancherDefault() {
			source.Base = cmp.Or(source.Base, earlier.Base)
		}
	}
	source.Base = cmp.Or(source.Base, s.registryPrefix()+s.rancherDefault())
	return source
}

func (source Source) target() (name.Tag, error) {
	if source.Tag == "" {
		return name.Tag{}, problem.New(problem.InvalidOption, "--image is missing").
			Advise(
				"Name a place in a registry that Rancher's cluster can pull from, " +
					"such as registry.example.com/site/machine:harvester.")
	}
	target, err := jobimage.ParseTarget(source.Tag)
	if base, baseErr := name.ParseReference(source.Base); err == nil && baseErr == nil && base.Name() == target.Name() {
		err = problem.New(problem.InvalidOption, "--image would overwrite Rancher's own job image, %s", source.Base).
			Advise("Choose another tag.")
	}
	return target, err
}

func (source Source) build(
	ctx context.Context, registries *jobimage.Registries, variables map[string]string,
) (*jobimage.Image, error) {
	bases, err := registries.Bases(ctx, source.Base)
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "harvester-driver-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	files := jobimage.Release{Source: source.Release, CACert: source.Registry.CACert, Scratch: scratch}
	binaries, err := files.Binaries(ctx, slices.Sorted(maps.Keys(bases)))
	if err != nil {
		return nil, err
	}
	return jobimage.Build(jobimage.Recipe{
		BaseName:  source.Base,
		Bases:     bases,
		Binaries:  binaries,
		Variables: variables,
	})
}

func (source Source) describe(image *jobimage.Image) string {
	return "for " + strings.Join(image.Architectures, " and ") + ", built on " + source.Base
}

// push leaves a registry alone that has the image.
func (r *run) push(ctx context.Context, source Source, registries *jobimage.Registries, image *jobimage.Image) error {
	target, err := source.target()
	if err != nil {
		return err
	}
	if there, err := registries.Pushed(ctx, target); err == nil && there.Digest == image.Digest {
		debuglog.Decision("nothing is pushed", "the registry has this digest", debuglog.Fields{"digest": image.Digest})
		return nil
	}
	r.Show("Registry: push " + source.Tag + " " + source.describe(image))
	if r.DryRun {
		return nil
	}
	return registries.Push(ctx, image, target, source.Progress)
}

// pullSecrets are Rancher's logins to its registries. One that cannot be read is only not tried.
func (r *run) pullSecrets(ctx context.Context, s *site) (logins [][]byte) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	for _, name := range s.pullSecrets() {
		if secret, _ := r.server.Secrets(rancher.SystemNamespace).Get(ctx, name); secret != nil {
			logins = append(logins, secret.Data[corev1.DockerConfigJsonKey])
		}
	}
	return logins
}

// chosenImage is the one that jobs are to run. publish puts it into the registry, if it is not there.
type chosenImage struct {
	marker
	publish func() error
}

// chooseImage writes nothing. variables are those that the image itself must hold.
func (r *run) chooseImage(
	ctx context.Context, s *site, given Source, variables map[string]string,
) (*chosenImage, error) {
	chosen := &chosenImage{publish: func() error { return nil }}
	if len(variables) > 0 {
		chosen.Holds = fingerprint(toJSON(variables))
	}
	if present := s.activeMarker(); present != nil && given.keeps(s, *present, chosen.Holds) {
		debuglog.Decision("the job image stays", "it is current, and no other was asked for",
			debuglog.Fields{"image": present.Image})
		chosen.marker = *present
		return chosen, nil
	}

	source := given.completed(s)
	target, err := source.target()
	if err != nil {
		return nil, err
	}
	forRancher, err := s.nameForRancher(source.Tag)
	if err != nil {
		return nil, err
	}
	source.Registry.PullSecrets = r.pullSecrets(ctx, s)
	registries, err := jobimage.Open(source.Registry)
	if err != nil {
		return nil, err
	}
	var image *jobimage.Image
	if source.Pushed {
		image, err = registries.Pushed(ctx, target)
		if err == nil {
			err = source.checkPushed(image, variables)
		}
	} else {
		r.Say("Building the image on " + source.Base)
		image, err = source.build(ctx, registries, variables)
		chosen.publish = func() error { return r.push(ctx, source, registries, image) }
	}
	if err != nil {
		return nil, err
	}
	// By its digest, so that a later push changes no job before it has been tried.
	chosen.Tag = source.Tag
	chosen.Image = forRancher + "@" + image.Digest
	chosen.Version = image.Version
	chosen.Architectures = image.Architectures
	chosen.Base = image.Base
	chosen.RancherDefault = s.rancherDefault()
	chosen.Pushed = source.Pushed
	return chosen, nil
}

// keeps reports whether the present image will do, so that widening a canary needs no registry.
func (source Source) keeps(s *site, present marker, holds string) bool {
	asksForAnother := source.Tag != "" || source.Base != "" || source.Release != "" || source.Pushed
	isCurrent := present.Version == release.Version && present.RancherDefault == s.rancherDefault()
	return !asksForAnother && isCurrent && present.Holds == holds
}

func (source Source) checkPushed(image *jobimage.Image, variables map[string]string) error {
	tagOf := func(image string) string { return image[strings.LastIndex(image, ":")+1:] }
	switch {
	case len(variables) > 0:
		return problem.New(problem.VariableTaken, "%s decides which variables jobs get, and lacks some of %s",
			whitelistVariable, strings.Join(slices.Sorted(maps.Keys(variables)), ",")).
			Advise("Add them to that variable in your Helm values, and run helm upgrade.")
	case image.HoldsVariables:
		return problem.New(problem.JobImageUnusable, "%s holds the variables of an earlier install", source.Tag).
			Advise("Make one without them, with --archive or --push-only.")
	case tagOf(image.Base) != tagOf(source.Base):
		return problem.New(problem.JobImageStale, "%s was built on %s, and this Rancher uses %s",
			source.Tag, image.Base, source.Base).
			Advise("Build it again on that image, or pass its own with --base to use it anyway.")
	default:
		return nil
	}
}

// Export builds the image and changes no Rancher. It writes an archive if one is named, and otherwise pushes.
// connect is called only when Rancher must name the base.
func Export(
	ctx context.Context, connect func() (rancher.Server, error), source Source, archive string, options Options,
) (err error) {
	ctx, cancel := context.WithTimeout(ctx, registryTimeout)
	defer cancel()
	r := &run{Options: options}
	if source.Base == "" {
		if r.server, err = connect(); err != nil {
			return err
		}
		s, err := r.read(ctx)
		if err != nil {
			return err
		}
		source = source.completed(s)
		source.Registry.PullSecrets = r.pullSecrets(ctx, s)
	}
	registries, err := jobimage.Open(source.Registry)
	if err != nil {
		return err
	}
	r.Say("Building the image on " + source.Base)
	image, err := source.build(ctx, registries, nil)
	if err != nil {
		return err
	}
	if archive == "" {
		return r.push(ctx, source, registries, image)
	}
	r.Show("Archive: write " + archive + " " + source.describe(image))
	if r.DryRun {
		return nil
	}
	return image.WriteArchive(archive)
}
