// Package image builds the driver's image and pushes it, with no container engine.
package image

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	registryv1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/webhook"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/release"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

const (
	driverName   = "docker-machine-driver-harvester"
	versionLabel = driverName + ".version"
	watcherLabel = driverName + ".has-watcher"
)

// Image holds the driver and nothing else, for one or more architectures.
type Image struct {
	// Version is the driver's version. It is empty for an image that Build did not make.
	Version       string
	Architectures []string
	Digest        string
	// LacksWatcher says that the driver is older than rancher watch.
	LacksWatcher bool

	index registryv1.ImageIndex
}

// Build makes an image of the release's Linux binaries. The same binaries always give the same digest.
func (r Release) Build(ctx context.Context) (*Image, error) {
	binaries, err := r.binaries(ctx)
	if err != nil {
		return nil, err
	}
	index := mutate.IndexMediaType(empty.Index, types.OCIImageIndex)
	architectures := slices.Sorted(maps.Keys(binaries))
	for _, architecture := range architectures {
		one, err := buildFor(architecture, binaries[architecture])
		if err != nil {
			return nil, err
		}
		platform := &registryv1.Platform{OS: "linux", Architecture: architecture}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{
			Add: one, Descriptor: registryv1.Descriptor{Platform: platform},
		})
	}
	digest, err := index.Digest()
	return &Image{Version: release.Version, Architectures: architectures, Digest: digest.String(), index: index}, err
}

func buildFor(architecture string, binary []byte) (registryv1.Image, error) {
	layer, err := layerOf(binary)
	if err != nil {
		return nil, err
	}
	bare, err := mutate.ConfigFile(empty.Image, &registryv1.ConfigFile{
		OS: "linux", Architecture: architecture, RootFS: registryv1.RootFS{Type: "layers"},
		Config: registryv1.Config{
			Entrypoint: []string{webhook.Program},
			User:       fmt.Sprintf("%d:%[1]d", rancher.JobUser),
			Labels:     map[string]string{versionLabel: release.Version, watcherLabel: "true"},
		},
	})
	if err != nil {
		return nil, err
	}
	bare = mutate.ConfigMediaType(mutate.MediaType(bare, types.OCIManifestSchema1), types.OCIConfigJSON)
	return mutate.AppendLayers(bare, layer)
}

func layerOf(binary []byte) (registryv1.Layer, error) {
	var packed bytes.Buffer
	writer := tar.NewWriter(&packed)
	if err := errors.Join(addFile(writer, driverName, 0o755, binary), writer.Close()); err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(packed.Bytes())), nil }
	return tarball.LayerFromOpener(open, tarball.WithMediaType(types.OCILayer), tarball.WithCompressedCaching)
}
