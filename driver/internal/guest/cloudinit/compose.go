// Package cloudinit builds the guest's user and network data. It does no I/O.
//
// The user's documents are not merged here: cloud-init reads YAML 1.1, and
// templates and includes take shape only in the guest. They become parts of one MIME message,
// and the driver's own steps are script parts around them, which no merge can drop.
package cloudinit

import (
	"bytes"
	"compress/gzip"
	"slices"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// appendToEarlierParts adds a part's lists to the user's, whose other values win.
const appendToEarlierParts = "list(append)+dict(no_replace,recurse_list)+str()"

// Compose returns the user data for a machine. It compresses what would be larger than room.
func Compose(s *spec.Spec, login spec.Login, links []spec.Link, room int) ([]byte, problem.Report) {
	users := &partReader{option: spec.OptUserData, warnOfHostname: true}
	parts := users.read(s.UserData)
	report := users.report

	file, err := ReadRancherFile(s.CloudConfig)
	report.Add(err)
	ranchers := &partReader{option: spec.OptCloudConfig}
	for _, p := range ranchers.read(file.Rest) {
		parts = append(parts, p.appending())
	}
	report.Merge(ranchers.report)

	userData := encodeMultipart(slices.Concat(parts, routeParts(s, links),
		driverParts(s, login.MachineID, login.PublicKey, file.InstallScript)))
	if len(userData) > room {
		userData = compress(userData)
	}
	return userData, report
}

func compress(data []byte) []byte {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = packer.Write(data) // Writes to memory cannot fail.
	_ = packer.Close()
	return packed.Bytes()
}
