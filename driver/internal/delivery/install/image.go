package install

import (
	"cmp"
	"context"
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

func (source Source) build(ctx context.Context) (*image.Image, error) {
	return image.Release{Source: source.Release, CACert: source.Registry.CACert}.Build(ctx)
}

func describeArchitectures(built *image.Image) string {
	return "for " + strings.Join(built.Architectures, " and ")
}

// push does nothing if the registry has the image. It moves the target's own tag only if the user named it.
func (r *run) push(ctx context.Context, source Source, built *image.Image, target name.Tag, isNamed bool) error {
	tags := []name.Tag{built.LastingTag(target)}
	if isNamed {
		tags = append(tags, target)
	}
	last := tags[len(tags)-1]
	if there, err := source.Registry.Pushed(ctx, last); err == nil && there.Digest == built.Digest {
		debuglog.Decision("nothing is pushed", "the registry has this digest", debuglog.Fields{"digest": built.Digest})
		return nil
	}
	r.Show("Registry: push " + last.String() + " " + describeArchitectures(built))
	if r.DryRun {
		return nil
	}
	for _, tag := range tags {
		if err := source.Registry.Push(ctx, built, tag, source.Progress); err != nil {
			return err
		}
	}
	return nil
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
	for _, name := range s.jobPullSecrets() {
		add(rancher.SystemNamespace, name)
	}
	for _, secret := range cmp.Or(s.deployment, &deployment{}).Spec.Template.Spec.ImagePullSecrets {
		add(rancher.SystemNamespace, secret.Name)
	}
	for _, secret := range v.ImagePullSecrets {
		add(s.chart.namespace, secret.Name)
	}
	return logins
}

// chooseImage sets the plan's image, if a flag asks for that, or if the command has no flags and is not restoring
// a lost chart. Otherwise the image stays the same.
func (r *run) chooseImage(ctx context.Context, p *plan, request Request) error {
	s, v, source := p.site, p.next, request.Source
	present, wasBuiltElsewhere := s.previousTag(v)
	isCurrent := v.IsPushed(v.Image) && !wasBuiltElsewhere && v.Pushed.Version == release.Version
	isUpgrade := request.isEmpty() && !isCurrent && !s.chart.isLost()
	switch isKept := present != "" && !source.isGiven() && !isUpgrade; {
	case isKept && v.Image.Repository == "":
		return problem.New(problem.InvalidOption, "an earlier release has installed the driver, and taking that over changes its version").
			Advise("Run rancher install with no flag first, or add --image.")
	case isKept:
		return nil
	case source.Tag == "":
		source.Tag = present
		source.Pushed = source.Pushed || wasBuiltElsewhere && source.Release == ""
	}
	target, err := source.Registry.ParseTarget(source.Tag)
	if err != nil {
		return err
	}
	source.Registry.PullSecrets = r.logins(ctx, s, v)
	var chosen *image.Image
	if source.Pushed {
		chosen, err = source.Registry.Pushed(ctx, target)
	} else {
		chosen, err = source.build(ctx)
		p.publish = func() error { return r.push(ctx, source, chosen, target, request.Source.Tag != "") }
	}
	if err != nil {
		return err
	}
	if lacking := without(p.architectures, chosen.Architectures...); len(lacking) > 0 {
		return problem.New(problem.JobImageUnusable, "Rancher's cluster has %s nodes, and the image is only %s",
			strings.Join(lacking, " and "), describeArchitectures(chosen)).
			Advise("Pass --release with the folder or URL of the release's files.")
	}
	// Pin the digest, so that a later push changes no job before the new image has been tested.
	v.Image.Repository = strings.TrimSuffix(source.Tag, ":"+target.TagStr())
	v.Image.Tag = values.Text(target.TagStr() + "@" + chosen.Digest)
	v.Pushed = values.Pushed{Digest: chosen.Digest, Version: chosen.Version, Elsewhere: source.Pushed}
	if chosen.LacksWatcher {
		v.Pushed.LacksWatcher = v.Image.String()
	}
	return nil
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
func Export(ctx context.Context, source Source, archive string, options Options) error {
	ctx, cancel := context.WithTimeout(ctx, registryTimeout)
	defer cancel()
	target, err := source.Registry.ParseTarget(source.Tag)
	if err != nil && archive == "" {
		return err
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
