// Package input reads a machine's options, and the local files that they name.
package input

import (
	"crypto/rand"
	"strings"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/guest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/sshkey"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/bounded"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/debuglog"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/decode"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Input is all that the user has given for a machine.
type Input struct {
	Spec *spec.Spec
	// Key is the user's own SSH key, or nil if the driver must generate one.
	Key *sshkey.Pair
}

// Load checks all that can be checked without Harvester.
func Load(name string, given spec.Values) (Input, []problem.Check) {
	options := problem.Check{Name: "options"}
	userData := problem.Check{Name: "cloud-init"}
	var (
		in  Input
		err error
	)
	in.Spec, options.Report = spec.Parse(name, given)
	logOptions(in.Spec)
	options.Add(manifest.Check(in.Spec))
	if in.Spec.Ignition {
		userData.Name = "Ignition"
	}
	if path := in.Spec.SSH.PrivateKeyPath; path != "" {
		in.Key, err = sshkey.Read(path)
		options.Add(err)
	}

	if path := in.Spec.CloudConfigPath; path != "" {
		if in.Spec.CloudConfig, err = bounded.ReadFile(path, decode.MaxBytes); err != nil {
			userData.Fail(problem.InvalidOption, "--harvester-cloud-config: its file cannot be read: %v", err).
				Advise("This option takes a path; --harvester-user-data takes the content.")
		}
	}
	userData.Merge(guest.Check(in.Spec))
	return in, []problem.Check{options, userData}
}

// NewMachineID makes the ID that marks all of one machine's objects.
func NewMachineID() string { return strings.ToLower(rand.Text()) }

func logOptions(s *spec.Spec) {
	for _, option := range spec.Options {
		if source := s.SourceOf(option); source != "" {
			debuglog.Decision("option is set", "it comes from "+source, debuglog.Fields{"option": option.Name})
		}
	}
	if s.Ignition {
		debuglog.Decision("the guest gets Ignition", "guest-os or the user data asks for it", nil)
	} else {
		debuglog.Decision("the guest gets cloud-init", "neither guest-os nor the user data asks for Ignition", nil)
	}
}
