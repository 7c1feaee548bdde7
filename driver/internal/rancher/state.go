package rancher

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"io"
	"path"

	wranglername "github.com/rancher/wrangler/v3/pkg/name"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/saved"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/bounded"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

const (
	stateSuffix = "-machine-state"
	// maxStateBytes is far above a Secret's 1 MiB of a real machine's files, unpacked.
	maxStateBytes = 32 << 20
)

// Saved is what rancher-machine has stored for a machine. State is nil if nothing is stored.
type Saved struct {
	State      *saved.State
	PrivateKey []byte
	Err        error
}

// ReadState unpacks a machine's Secret.
func ReadState(secret *corev1.Secret) Saved {
	archive := secret.Data["extractedConfig"]
	if len(archive) == 0 {
		return Saved{}
	}
	files, err := unpack(archive)
	if err != nil {
		return Saved{Err: problem.New(problem.InvalidState, "Secret %s cannot be unpacked: %v", RefOf(secret), err).
			Advise("Restore it from a backup of Rancher.")}
	}
	if files.Driver == nil {
		return Saved{}
	}
	// The store's path was inside the job. Of its files, only the key matters.
	files.Driver.StorePath = ""
	files.Driver.SSHPublicKey = cmp.Or(files.Driver.SSHPublicKey, string(files.publicKey))
	return Saved{State: files.Driver, PrivateKey: files.privateKey}
}

// machineFiles has the driver's part of config.json, and the SSH key.
type machineFiles struct {
	Driver                *saved.State
	privateKey, publicKey []byte
}

func unpack(archive []byte) (state machineFiles, _ error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return state, err
	}
	for files := tar.NewReader(bounded.NewReader(unzipped, maxStateBytes)); ; {
		file, err := files.Next()
		if errors.Is(err, io.EOF) {
			return state, nil
		} else if err != nil {
			return state, err
		}
		if file.Size > maxStateBytes { // A sparse file grows without anything being read.
			return state, bounded.TooLargeError{Limit: maxStateBytes}
		}
		switch path.Base(file.Name) {
		case "config.json":
			err = json.NewDecoder(files).Decode(&state)
		case "id_rsa":
			state.privateKey, err = io.ReadAll(files)
		case "id_rsa.pub":
			state.publicKey, err = io.ReadAll(files)
		}
		if err != nil {
			return state, err
		}
	}
}

// StateSecret names the Secret with a machine's state.
func StateSecret(workspace, machine string) spec.Ref {
	return spec.Ref{Namespace: workspace, Name: wranglername.SafeConcatName(machine + stateSuffix)}
}

// EachState calls visit for each of a workspace's Secrets with a machine's state.
// It makes one request, and keeps none of them.
func (s Server) EachState(ctx context.Context, workspace string, visit func(*corev1.Secret)) error {
	states := kube.Selector{Fields: fields.Set{"type": "rke.cattle.io/machine-state"}}
	_, err := s.Secrets(workspace).List(ctx, states, func(secret *corev1.Secret) bool {
		visit(secret)
		return false
	})
	return err
}
