// Package trust loads the CAs that users name.
package trust

import (
	"cmp"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/bounded"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/decode"
)

const maxFileBytes = 4 << 20

// Load returns the certificates in source: PEM, base64 of PEM, or the path of a file or folder.
// Anything else there, a private key above all, is left out.
func Load(source string) ([]byte, error) {
	if inline := Inline(source); inline != nil {
		return inline, nil
	}
	if strings.Contains(source, "-----") || len(source) > 1024 {
		return nil, errors.New("holds no readable PEM certificate")
	}
	info, err := os.Stat(source)
	if err != nil {
		return nil, fmt.Errorf("is neither a PEM certificate nor a readable path: %w", errors.Unwrap(err))
	}
	var found []byte
	if info.IsDir() {
		found = Folder(source)
	} else if found, err = file(source); err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", source, err)
	}
	if found == nil {
		return nil, fmt.Errorf("%s holds no PEM certificate", source)
	}
	return found, nil
}

// Inline returns the certificates in PEM or base64 text. It reads no file.
func Inline(text string) []byte { return certificates(decode.Base64(text)) }

// Folder returns the certificates of all files in a folder, whatever their names.
func Folder(folder string) []byte {
	entries, _ := os.ReadDir(folder)
	var found []byte
	for _, entry := range entries {
		// Such folders hold subfolders, dead links and sockets too.
		path := filepath.Join(folder, entry.Name())
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			some, _ := file(path)
			found = append(found, some...)
		}
	}
	return found
}

func file(path string) ([]byte, error) {
	content, err := bounded.ReadFile(path, maxFileBytes)
	return certificates(content), err
}

// certificateBlock also finds one that a form has put on one line, or that is indented.
var certificateBlock = regexp.MustCompile(`-----BEGIN CERTIFICATE-----([^-]+)-----END CERTIFICATE-----`)

func certificates(saved []byte) []byte {
	text, _ := decode.Text(saved)
	var found []byte
	for _, match := range certificateBlock.FindAllSubmatch(text, -1) {
		der := decode.Base64(strings.ReplaceAll(string(match[1]), `\n`, ""))
		if _, err := x509.ParseCertificate(der); err == nil {
			found = append(found, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})...)
		}
	}
	return found
}

// Pool returns base, or the system's roots when that is nil, with more certificates.
func Pool(base *x509.CertPool, more []byte) *x509.CertPool {
	if base == nil {
		system, _ := x509.SystemCertPool() // A minimal image has none.
		base = cmp.Or(system, x509.NewCertPool())
	}
	base.AppendCertsFromPEM(more)
	return base
}
