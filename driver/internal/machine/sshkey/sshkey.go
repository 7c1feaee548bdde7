// Package sshkey reads and stores a machine's SSH key.
package sshkey

import (
	"encoding/pem"
	"errors"
	"os"
	"path/filepath"
	"strings"

	machinessh "github.com/rancher/machine/libmachine/ssh"
	"golang.org/x/crypto/ssh"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/bounded"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// Pair is a private key as saved, and its public half as a line of authorized_keys.
type Pair struct {
	Private []byte
	Public  string
}

// MaxBytes bounds the file of a key. The largest real one has 13 KB.
const MaxBytes = 1 << 20

// Read loads the user's own key.
func Read(path string) (*Pair, error) {
	private, err := bounded.ReadFile(path, MaxBytes)
	if err != nil {
		return nil, problem.New(problem.InvalidSSHKey, "the private key's file cannot be read: %v", err)
	}
	var locked *ssh.PassphraseMissingError
	switch signer, err := ssh.ParsePrivateKey(private); {
	case err == nil:
		return &Pair{private, Line(signer.PublicKey())}, nil
	case errors.As(err, &locked) && locked.PublicKey != nil:
		return &Pair{private, Line(locked.PublicKey)}, nil
	default:
		return nil, problem.New(problem.InvalidSSHKey, "%s holds no usable private key: %v", path, err)
	}
}

// Line writes a public key for authorized_keys, with no comment.
func Line(key ssh.PublicKey) string { return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key))) }

// Generate makes a key of the kind that every node driver makes.
func Generate() (*Pair, error) {
	generated, err := machinessh.NewKeyPair()
	if err != nil {
		return nil, err
	}
	private := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: generated.PrivateKey})
	return &Pair{private, strings.TrimSpace(string(generated.PublicKey))}, nil
}

// Store writes the pair to path and path.pub.
func (p *Pair) Store(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return errors.Join(os.WriteFile(path, p.Private, 0o600), os.WriteFile(path+".pub", []byte(p.Public+"\n"), 0o600))
}
