package install

import (
	"context"
	"os"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/image"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/values"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/debuglog"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/release"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

// Source says where the driver's image comes from, and where it goes.
type Source struct {
	// Tag names the image in a registry.
	Tag string
	// Pushed uses the image that is already in the registry, instead of building one.
	Pushed bool
	// Release is the folder or URL with the binaries for other architectures.
	Release  string
	Registry image.Access
	// Progress is called during a push.
	Progress func(sent, total int64)
}

func (source Source) isGiven() bool { return source.Tag != "" || source.Pushed || source.Release != "" }

var errNoImage = problem.New(problem.InvalidOption, "--image is missing").
	Advise("Name a registry and repository that Rancher's cluster can pull from, such as registry.example.com/site/driver:1.")

func (source Source) build(ctx context.Context) (*image.Image, error) {
	scratch, err := os.MkdirTemp("", "harvester-driver-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	files := image.Release{Source: source.Release, CACert: source.Registry.CACert, Scratch: scratch}
	binaries, err := files.Binaries(ctx)
	if err != nil {
		return nil, err
	}
	return image.Build(binaries)
}

func describeArchitectures(built *image.Image) string {
	return "for " + strings.Join(built.Architectures, " and ")
}

// push does nothing if the registry has the image. It moves the target's own tag only if the user named it.
func (r *run) push(ctx context.Context, source Source, built *image.Image, target name.Tag, isNamed bool) error {
	registries, err := image.Open(source.Registry)
	if err != nil {
		return err
	}
	tags := []name.Tag{built.LastingTag(target)}
	if isNamed {
		tags = append(tags, target)
	}
	last := tags[len(tags)-1]
	if there, err := registries.Pushed(ctx, last); err == nil && there.Digest == built.Digest {
		debuglog.Decision("nothing is pushed", "the registry has this digest", debuglog.Fields{"digest": built.Digest})
		return nil
	}
	r.Show("Registry: push " + last.String() + " " + describeArchitectures(built))
	for _, tag := range tags {
		if err == nil && !r.DryRun {
			err = registries.Push(ctx, built, tag, source.Progress)
		}
	}
	return err
}

// logins returns the pull secrets of Rancher and of the chart. It skips any that cannot be read.
func (r *run) logins(ctx context.Context, s *site, v *values.Values) (logins [][]byte) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	add := func(namespace, name string) {
		if secret, _ := r.server.Secrets(namespace).Get(ctx, name); secret != nil {
			logins = append(logins, secret.Data[corev1.DockerConfigJsonKey])
		}
	}
	for _, name := range s.pullSecrets() {
		add(rancher.SystemNamespace, name)
	}
	for _, secret := range v.ImagePullSecrets {
		add(s.chart.namespace, secret.Name)
	}
	return logins
}

// chosenImage is a new image for the values. publish pushes it, unless the registry has it.
type chosenImage struct {
	*image.Image
	publish func() error
}

// chooseImage sets the image in v, and returns nil if the image stays the same.
// The image changes if a flag asks for that, or if the command has no flags and is not restoring a lost chart.
func (r *run) chooseImage(ctx context.Context, s *site, v *values.Values, request Request) (*chosenImage, error) {
	source := request.Source
	present, wasBuiltElsewhere := s.previousTag(v)
	isCurrent := v.IsPushed(v.Image) && !wasBuiltElsewhere && v.Pushed.Version == release.Version
	isUpgrade := request.isEmpty() && !isCurrent && !s.chart.isLost()
	switch isAsked := source.isGiven() || isUpgrade; {
	case source.Tag == "" && present == "":
		return nil, errNoImage
	case !isAsked && v.Image.Repository == "":
		return nil, problem.New(problem.InvalidOption, "an earlier release has installed the driver, and taking that over changes its version").
			Advise("Run rancher install with no flag first, or add --image.")
	case !isAsked:
		return nil, nil
	case source.Tag == "":
		source.Tag = present
		source.Pushed = source.Pushed || wasBuiltElsewhere && source.Release == ""
	}
	target, err := image.ParseTarget(source.Tag)
	if err != nil {
		return nil, err
	}
	source.Registry.PullSecrets = r.logins(ctx, s, v)
	chosen := &chosenImage{publish: func() error { return nil }}
	if source.Pushed {
		var registries *image.Registries
		if registries, err = image.Open(source.Registry); err == nil {
			chosen.Image, err = registries.Pushed(ctx, target)
		}
	} else {
		chosen.Image, err = source.build(ctx)
		chosen.publish = func() error { return r.push(ctx, source, chosen.Image, target, request.Source.Tag != "") }
	}
	if err != nil {
		return nil, err
	}
	// Pin the digest, so that a later push changes no job before the new image has been tested.
	v.Image.Repository = strings.TrimSuffix(source.Tag, ":"+target.TagStr())
	v.Image.Tag = values.Text(target.TagStr() + "@" + chosen.Digest)
	v.Pushed = values.Pushed{Digest: chosen.Digest, Version: chosen.Version, Elsewhere: source.Pushed}
	if chosen.LacksWatcher {
		v.Pushed.LacksWatcher = v.Image.String()
	}
	return chosen, nil
}

// previousTag returns the tag that the previous install was given, or "".
func (s *site) previousTag(v *values.Values) (tag string, wasBuiltElsewhere bool) {
	if v.Image.Repository != "" {
		tag, _, _ = strings.Cut(v.Image.String(), "@")
		return tag, v.IsPushed(v.Image) && v.Pushed.Elsewhere
	}
	if earlier := s.env.marker(); earlier != nil {
		return earlier.Tag, earlier.Pushed
	}
	return "", false
}

// Export builds the image without contacting a cluster. It writes an archive if one is named, and otherwise pushes.
func Export(ctx context.Context, source Source, archive string, options Options) (err error) {
	ctx, cancel := context.WithTimeout(ctx, registryTimeout)
	defer cancel()
	var target name.Tag
	if archive == "" && source.Tag == "" {
		return errNoImage
	} else if archive == "" {
		if target, err = image.ParseTarget(source.Tag); err != nil {
			return err
		}
	}
	built, err := source.build(ctx)
	if err != nil {
		return err
	}
	if archive == "" {
		return (&run{Options: options}).push(ctx, source, built, target, true)
	}
	options.Show("Archive: write " + archive + " " + describeArchitectures(built))
	if options.DryRun {
		return nil
	}
	return built.WriteArchive(archive)
}
