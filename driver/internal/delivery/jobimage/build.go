// Package jobimage builds Rancher's job image with this driver in it, with no container engine.
package jobimage

import (
	"archive/tar"
	"bytes"
	_ "embed"
	"io"
	"maps"
	"os"
	"slices"

	registryv1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/release"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

//go:embed download_driver.sh
var downloadScript []byte

const (
	driverName = "docker-machine-driver-harvester"
	// JobUser is the user and group that Rancher runs each job as.
	JobUser = 1000
)

// Labels by which an image that was pushed earlier is known.
const (
	versionLabel   = driverName + ".version"
	baseLabel      = "org.opencontainers.image.base.name"
	variablesLabel = driverName + ".holds-variables"
)

// Image is a job image for one or more architectures.
type Image struct {
	// Version is the driver's, and Base names the image beneath it.
	Version, Base string
	Architectures []string
	Digest        string
	// HoldsVariables says that the job's variables are part of the image.
	HoldsVariables bool

	index registryv1.ImageIndex
}

// Recipe is all that an image is made of. One recipe always gives one digest.
type Recipe struct {
	BaseName string
	// Bases and Binaries are by architecture. A binary is the path of a file.
	Bases    map[string]registryv1.Image
	Binaries map[string]string
	// Variables are for a Rancher that cannot be made to pass them on.
	Variables map[string]string
}

// Build adds one layer to the base, for each architecture that has a binary.
func Build(recipe Recipe) (*Image, error) {
	index := mutate.IndexMediaType(empty.Index, types.OCIImageIndex)
	for _, architecture := range slices.Sorted(maps.Keys(recipe.Binaries)) {
		if recipe.Bases[architecture] == nil {
			continue
		}
		image, platform, err := recipe.build(architecture)
		if err != nil {
			return nil, err
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{
			Add: image, Descriptor: registryv1.Descriptor{Platform: platform},
		})
	}
	return describe(index)
}

// ociLayers gives Docker's layers the names that they have in an OCI image, which is what an archive must hold.
var ociLayers = map[types.MediaType]types.MediaType{
	types.DockerLayer: types.OCILayer, types.DockerUncompressedLayer: types.OCIUncompressedLayer,
}

func (r Recipe) build(architecture string) (registryv1.Image, *registryv1.Platform, error) {
	base := r.Bases[architecture]
	layers, err := base.Layers()
	if err != nil {
		return nil, nil, err
	}
	config, err := configOf(base)
	if err != nil {
		return nil, nil, err
	}
	layer, err := driverLayer(r.Binaries[architecture])
	if err != nil {
		return nil, nil, err
	}
	diffID, err := layer.DiffID()
	if err != nil {
		return nil, nil, err
	}

	image := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	for _, each := range append(layers, layer) {
		kind, err := each.MediaType()
		if err == nil {
			image, err = mutate.Append(image, mutate.Addendum{Layer: each, MediaType: ociLayers[kind]})
		}
		if err != nil {
			return nil, nil, err
		}
	}
	config = config.DeepCopy()
	config.RootFS.DiffIDs = append(config.RootFS.DiffIDs, diffID)
	if len(config.History) > 0 {
		config.History = append(config.History, registryv1.History{
			Created: config.Created, CreatedBy: driverName + " rancher install",
		})
	}
	r.label(&config.Config)
	image, err = mutate.ConfigFile(image, config)
	return image, config.Platform(), err
}

func (r Recipe) label(config *registryv1.Config) {
	if config.Labels == nil {
		config.Labels = map[string]string{}
	}
	config.Labels[versionLabel] = release.Version
	config.Labels[baseLabel] = r.BaseName
	for _, name := range slices.Sorted(maps.Keys(r.Variables)) {
		config.Env = append(config.Env, name+"="+r.Variables[name])
		config.Labels[variablesLabel] = "true"
	}
}

func driverLayer(binaryFile string) (registryv1.Layer, error) {
	binary, err := os.ReadFile(binaryFile)
	if err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	writer := tar.NewWriter(&packed)
	for _, entry := range []struct {
		name    string
		owner   int
		content []byte
	}{
		{name: "opt/"},
		{name: "opt/harvester-driver/"},
		{name: "opt/harvester-driver/" + driverName, content: binary},
		{name: "usr/"},
		{name: "usr/local/"},
		// The job puts its driver here. Some runtimes give a folder to root unless the layer names its owner.
		{name: "usr/local/bin/", owner: JobUser},
		{name: "usr/local/bin/download_driver.sh", content: downloadScript},
	} {
		if err := writer.WriteHeader(&tar.Header{
			Name: entry.name,
			Mode: 0o755,
			Uid:  entry.owner,
			Size: int64(len(entry.content)),
		}); err != nil {
			return nil, err
		}
		if _, err := writer.Write(entry.content); err != nil {
			return nil, err
		}
	}
	if err := writer.Close(); err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(packed.Bytes())), nil }
	return tarball.LayerFromOpener(open, tarball.WithMediaType(types.OCILayer), tarball.WithCompressedCaching)
}

// linuxImages returns an index's images by architecture, without its attestations and other systems.
func linuxImages(index registryv1.ImageIndex) (map[string]registryv1.Image, error) {
	manifest, err := index.IndexManifest()
	if err != nil {
		return nil, err
	}
	images := map[string]registryv1.Image{}
	for _, entry := range manifest.Manifests {
		if entry.Platform == nil || entry.Platform.OS != "linux" {
			continue
		}
		if images[entry.Platform.Architecture], err = index.Image(entry.Digest); err != nil {
			return nil, err
		}
	}
	return images, nil
}

func describe(index registryv1.ImageIndex) (*Image, error) {
	images, err := linuxImages(index)
	if err != nil {
		return nil, err
	}
	digest, err := index.Digest()
	if err != nil {
		return nil, err
	}
	image, err := describeImages(images, digest)
	if err == nil {
		image.index = index
	}
	return image, err
}

func describeImages(images map[string]registryv1.Image, digest registryv1.Hash) (*Image, error) {
	architectures := slices.Sorted(maps.Keys(images))
	if len(architectures) == 0 {
		return nil, problem.New(problem.JobImageUnusable,
			"the image would have no architecture: there is no driver binary for any of the base's").
			Advise("Pass --release with the folder or URL of the release's files.")
	}
	config, err := configOf(images[architectures[0]])
	if err != nil {
		return nil, err
	}
	labels := config.Config.Labels
	return &Image{
		Version:        labels[versionLabel],
		Base:           labels[baseLabel],
		Architectures:  architectures,
		Digest:         digest.String(),
		HoldsVariables: labels[variablesLabel] != "",
	}, nil
}
