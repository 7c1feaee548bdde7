// Package preflight checks a machine before anything is written, and resolves the facts that its objects need.
package preflight

import (
	"crypto/rand"
	"errors"
	"os"
	"strings"

	corev1 "k8s.io/api/core/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/cloudinit"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/sshkey"
)

// PlaceholderKey stands for the machine's key where none has been made yet.
const PlaceholderKey = "ssh-rsa MADE-AT-CREATE"

// Input is a machine's options, with the local files that they name.
type Input struct {
	Spec      *spec.Spec
	MachineID string
	// Key is the user's own, or nil when one must be made.
	Key         *sshkey.Pair
	cloudConfig []byte
}

// Load checks all that can be checked without Harvester.
func Load(name string, given spec.Values) (*Input, []problem.Check) {
	options, cloudInit := problem.Check{Name: "options"}, problem.Check{Name: "cloud-init"}
	in := &Input{MachineID: strings.ToLower(rand.Text())}
	in.Spec, options.Report = spec.Parse(name, given)

	_, err := manifest.VM(in.Spec, manifest.Facts{MachineID: in.MachineID})
	options.Add(err)
	if path := in.Spec.SSH.PrivateKeyPath; path != "" {
		in.Key, err = sshkey.Read(path)
		options.Add(err)
	}

	if path := in.Spec.CloudConfigPath; path != "" {
		if in.cloudConfig, err = os.ReadFile(path); err != nil {
			// Not the path: it may be the content, with its secrets.
			cloudInit.Fail(problem.InvalidOption, "--harvester-cloud-config: its file cannot be read: %v", errors.Unwrap(err)).
				Advise("This option takes a path; --harvester-user-data takes the content.")
		}
	}
	_, report := cloudinit.Compose(in.Spec, in.cloudConfig, PlaceholderKey)
	cloudInit.Merge(report)
	cloudInit.Merge(cloudinit.CheckNetworkData(in.Spec.NetworkData))
	return in, []problem.Check{options, cloudInit}
}

// Objects builds what create stores, and what render and doctor show and try.
func (in *Input) Objects(facts manifest.Facts) (*kubevirtv1.VirtualMachine, *corev1.Secret, error) {
	publicKey := PlaceholderKey
	if in.Key != nil {
		publicKey = in.Key.Public
	}
	userData, report := cloudinit.Compose(in.Spec, in.cloudConfig, publicKey)
	networkData := in.Spec.NetworkData
	if in.Spec.HasRanges() {
		var err error
		networkData, err = cloudinit.StaticNetworkData(manifest.NICs(in.Spec, in.MachineID), facts.Allocated)
		report.Add(err)
	}
	vm, err := manifest.VM(in.Spec, facts)
	report.Add(err)
	return vm, manifest.Secret(in.Spec, in.MachineID, userData, networkData), report.Err()
}
