// Package cloudinit builds the guest's user and network data. It does no I/O.
//
// The user's documents are not merged here: cloud-init reads YAML 1.1, and
// templates and includes take shape only in the guest. They become parts of one MIME message,
// and the driver's own steps are script parts around them, which no merge can drop.
package cloudinit

import (
	"bytes"
	"compress/gzip"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// MaxBytes is the most that user and network data may hold together. It leaves
// room in a Secret's 1 MiB for what is added after the check: a key and addresses.
const MaxBytes = 1_000_000

// appendToEarlierParts adds a part's lists to the user's, whose other values win.
const appendToEarlierParts = "list(append)+dict(no_replace,recurse_list)+str()"

// Check finds what is wrong with a machine's user and network data, before it has a key.
func Check(s *spec.Spec) problem.Report {
	_, report := Compose(s, "", "")
	report.Merge(CheckNetworkData(s.NetworkData))
	return report
}

// Compose returns the user data for a machine.
func Compose(s *spec.Spec, machineID, publicKey string) ([]byte, problem.Report) {
	users := &partReader{option: "user-data", warnOfHostname: true}
	parts := users.read(s.UserData)
	report := users.report

	ranchers := &partReader{option: "cloud-config"}
	fileParts, installScript := ranchers.readRancherFile(s.CloudConfig)
	report.Merge(ranchers.report)
	for _, p := range fileParts {
		parts = append(parts, p.appending())
	}

	userData := encodeMultipart(append(parts, driverParts(s, machineID, publicKey, installScript)...))
	if len(userData)+len(s.NetworkData) > MaxBytes {
		userData = compress(userData)
	}
	if size := len(userData) + len(s.NetworkData); size > MaxBytes {
		report.Fail(problem.CloudInitTooLarge, "user and network data take %d bytes even when compressed, and their Secret can hold %d", size, MaxBytes)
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
