package manifest

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	utilversion "k8s.io/apimachinery/pkg/util/version"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/guest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Identity is what sets a machine apart from the others of its pool.
type Identity struct {
	MachineID string
	// PublicKey is a line of authorized_keys.
	PublicKey     string
	DriverVersion string
}

// Facts are what Harvester contributes to a machine's objects.
type Facts struct {
	// Server is Harvester's version, or nil to assume the newest.
	Server  *utilversion.Version
	Volumes map[string]Volume // By disk name.
	// OnOverlay has the NICs that have a range and are on an overlay network, which must be told their addresses.
	OnOverlay map[string]bool
	// Interfaces has the name in the guest for each NIC, if the cluster's running machines report any.
	Interfaces map[string]string
}

// Since reports whether Harvester is at least version 1.minor.
func (f Facts) Since(minor uint) bool {
	return f.Server == nil || f.Server.AtLeast(utilversion.MajorMinor(1, minor))
}

// Objects are what create stores.
type Objects struct {
	VM     *kubevirtv1.VirtualMachine
	Secret *corev1.Secret
}

// Build makes a machine's objects. It fails if any input that they need is missing.
func Build(s *spec.Spec, identity Identity, facts Facts, addresses spec.Allocation) (Objects, error) {
	if lacking := firstLacking(s, identity, facts, addresses); lacking != "" {
		return Objects{}, problem.New(problem.Unexpected, "the VM cannot be built without %s", lacking).
			Advise("Please report this.")
	}
	var report problem.Report
	login := spec.Login{MachineID: identity.MachineID, PublicKey: identity.PublicKey}
	nics := NICs(s, identity.MachineID)
	for i, nic := range nics {
		nics[i].Interface = cmp.Or(facts.Interfaces[nic.Name], nic.Interface)
	}
	data, err := guest.SecretData(s, login, spec.Links(nics, addresses, s.Address))
	report.Add(err)
	vm, err := buildVM(s, identity, facts, addresses)
	report.Add(err)
	return Objects{VM: vm, Secret: buildSecret(s, identity, data)}, report.Err()
}

func firstLacking(s *spec.Spec, identity Identity, facts Facts, addresses spec.Allocation) string {
	if identity.MachineID == "" || identity.PublicKey == "" {
		return "an ID and a key"
	}
	for _, disk := range s.Disks {
		if _, resolved := facts.Volumes[disk.Name]; !resolved {
			return "the storage class of " + disk.Name
		}
	}
	for _, nic := range s.NICs {
		if len(addresses[nic.Name]) != len(nic.RangesByFamily()) {
			return "the addresses of " + nic.Name
		}
	}
	return ""
}

// Check finds the labels, annotations and patches that Build would refuse, before Harvester has been asked anything.
func Check(s *spec.Spec) error {
	_, err := buildVM(s, Identity{}, Facts{}, nil)
	return err
}
