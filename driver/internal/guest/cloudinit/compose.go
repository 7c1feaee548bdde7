// Package cloudinit builds the guest's user and network data. It does no I/O.
//
// The user's documents are not merged here, because cloud-init reads YAML 1.1, and templates and includes are resolved
// only in the guest. Each document becomes a part of one MIME message. The driver's own steps are script parts that run
// before and after them, and that no merge can drop.
package cloudinit

import (
	"bytes"
	"compress/gzip"
	"slices"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// appendToEarlierParts is a merge type that appends a part's lists to the user's. For other values, the user's win.
const appendToEarlierParts = "list(append)+dict(no_replace,recurse_list)+str()"

// Compose returns the user data for a machine, compressed if it would be larger than maxBytes.
func Compose(s *spec.Spec, login spec.Login, links []spec.Link, maxBytes int) ([]byte, problem.Report) {
	r := &partReader{option: spec.OptUserData}
	parts := r.read(s.UserData)

	r.option = spec.OptCloudConfig
	file, err := ReadRancherFile(s.CloudConfig)
	r.report.Add(err)
	for _, p := range r.read(file.Rest) {
		parts = append(parts, p.appending())
	}

	steps := driverParts(s, login, file.InstallScript)
	userData := encodeMultipart(slices.Concat(parts, routeParts(s, links), steps))
	if len(userData) > maxBytes {
		userData = compress(userData)
	}
	return userData, r.report
}

func compress(data []byte) []byte {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = packer.Write(data) // Writes to memory cannot fail.
	_ = packer.Close()
	return packed.Bytes()
}
