package download

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"debug/elf"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

func TestDriverNamesAreThoseOfTheJobsScript(t *testing.T) {
	for file, want := range map[string]string{
		"docker-machine-driver-harvester-amd64.tar.gz": "docker-machine-driver-harvester",
		"docker-machine-driver-linode_linux-amd64.zip": "docker-machine-driver-linode",
		"docker-machine-driver-oci.tgz":                "docker-machine-driver-oci",
		"docker-machine-driver-..":                     "",
		"driver":                                       "",
	} {
		assert.Equal(t, want, driverName(&url.URL{Path: "/assets/" + file}))
	}
}

func TestSaveStopsAtItsLimit(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	assert.NoError(t, save(file, strings.NewReader("12345"), 5))
	assert.True(t, problem.Is(save(file, rand.Reader, 5), problem.DownloadTooLarge))
}

func TestExtractStopsAtTooLongAListOfFiles(t *testing.T) {
	var zipped, tarred bytes.Buffer
	zipper := zip.NewWriter(&zipped)
	gzipper := gzip.NewWriter(&tarred)
	tarrer := tar.NewWriter(gzipper)
	name := strings.Repeat("a", 60_000)
	for range maxIndexBytes/len(name) + 1 {
		_, err := zipper.Create(name)
		require.NoError(t, errors.Join(err, tarrer.WriteHeader(&tar.Header{Name: name})))
	}
	require.NoError(t, errors.Join(zipper.Close(), tarrer.Close(), gzipper.Close()))
	for _, archive := range []bytes.Buffer{zipped, tarred} {
		downloaded := filepath.Join(t.TempDir(), "download")
		require.NoError(t, os.WriteFile(downloaded, archive.Bytes(), 0o600))
		_, err := extract(t.Context(), downloaded, "driver")
		assert.ErrorContains(t, err, "its list of files is larger than the limit of 16 MiB")
	}
}

func FuzzExtract(f *testing.F) {
	const name = driverPrefix + "x"
	var zipped, tarred bytes.Buffer
	zipper := zip.NewWriter(&zipped)
	gzipper := gzip.NewWriter(&tarred)
	tarrer := tar.NewWriter(gzipper)
	for _, entry := range []string{"../" + name, name} {
		_, err := zipper.Create(entry)
		require.NoError(f, errors.Join(err, tarrer.WriteHeader(&tar.Header{Name: entry})))
	}
	require.NoError(f, errors.Join(zipper.Close(), tarrer.Close(), gzipper.Close()))
	f.Add(zipped.Bytes())
	f.Add(tarred.Bytes())
	f.Add([]byte(elf.ELFMAG))
	f.Fuzz(func(t *testing.T, content []byte) {
		outer := t.TempDir()
		downloaded := filepath.Join(outer, "scratch", "download")
		require.NoError(t, os.Mkdir(filepath.Dir(downloaded), 0o700))
		require.NoError(t, os.WriteFile(downloaded, content, 0o600))
		require.NotEmpty(t, mediaType(downloaded))
		if binary, err := extract(t.Context(), downloaded, name); err == nil {
			require.Equal(t, filepath.Dir(downloaded), filepath.Dir(binary))
		}
		outside, err := os.ReadDir(outer)
		require.NoError(t, err)
		require.Len(t, outside, 1)
	})
}
