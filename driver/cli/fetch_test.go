package cli_test

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/cli"
)

func TestFetchInstallsOnlyWhatItHasVerified(t *testing.T) {
	t.Parallel()
	const name = "docker-machine-driver-example"
	program, err := os.ReadFile("/bin/sh")
	require.NoError(t, err)
	var archive bytes.Buffer
	packer := zip.NewWriter(&archive)
	require.NoError(t, errors.Join(packer.AddFS(fstest.MapFS{name: {Data: program}}), packer.Close()))
	files := fstest.MapFS{name: {Data: program}, name + ".zip": {Data: archive.Bytes()}, name + "-page": {Data: []byte("<html>")}}
	server := httptest.NewUnstartedServer(http.FileServerFS(files))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	trusted := "--ca-cert=" + string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))

	for title, test := range map[string]struct{ file, sumOf, trust, refusal string }{
		"a binary with a private CA": {name, name, trusted, ""},
		"a zip with insecure TLS":    {name + ".zip", name + ".zip", "--insecure", ""},
		"an unknown CA":              {name, name, "--insecure=false", "UnknownCA"},
		"another file's checksum":    {name, name + "-page", trusted, "ChecksumMismatch"},
		"a web page":                 {name + "-page", name + "-page", trusted, "InvalidArchive"},
		"a file that is not there":   {name + "-none", name, trusted, "404"},
	} {
		t.Run(title, func(t *testing.T) {
			folder := t.TempDir()
			var stdout, stderr bytes.Buffer
			code := cli.Run([]string{
				"fetch", server.URL + "/" + test.file, test.trust, "--output-dir", folder,
				fmt.Sprintf("--sha256=%x", sha256.Sum256(files[test.sumOf].Data)),
			}, &stdout, &stderr)
			if test.refusal != "" {
				assert.Equal(t, 1, code)
				assert.Contains(t, stderr.String(), test.refusal)
				left, _ := os.ReadDir(folder)
				assert.Empty(t, left)
				return
			}
			require.Zero(t, code, &stderr)
			assert.Equal(t, "Installed "+filepath.Join(folder, name)+"\n", stdout.String())
			installed, err := os.ReadFile(filepath.Join(folder, name))
			require.NoError(t, err)
			assert.True(t, bytes.Equal(program, installed))
		})
	}
}
