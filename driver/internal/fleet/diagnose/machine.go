package diagnose

import (
	"cmp"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/status"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// machine is all that could be read of one machine.
type machine struct {
	// name and namespace are those of its VM.
	name, namespace string
	policy          spec.AddressPolicy
	// isNamed says that the user has named this machine. The others are then only used for comparison.
	isNamed bool
	// isForeign marks a node that belongs to none of Rancher's machines on Harvester.
	isForeign bool
	// harvester is nil unless the VMs of its namespace were read.
	harvester *harvesterView
	status.Snapshot
	node *corev1.Node
	// inRancher is nil when Rancher was not asked.
	inRancher *rancherMachine
	// visit is nil unless SSH was tried.
	visit *visit
}

// rancherMachine is what Rancher holds of a machine.
type rancherMachine struct {
	*fleet.Machine
	pool string
	job  jobView
}

// isRemoving reports whether the removal has reached Rancher's remove job.
func (r *rancherMachine) isRemoving() bool { return r.DeletionTimestamp != nil }

// jobView is a machine's present job.
type jobView struct {
	rancher.Work
	// failure is the end of a failed job's output, and log the end of a running job's.
	failure, log string
	// download is the result of retrying a failed download.
	download *problem.Problem
}

func (m *machine) isCalled(name string) bool {
	return m.name == name || (m.node != nil && m.node.Name == name) || (m.inRancher != nil && m.inRancher.Name == name)
}

// isLeaving reports whether the machine is being removed. Rancher decides, if known: any other deletion is a fault.
func (m *machine) isLeaving() bool {
	if m.inRancher != nil {
		return m.inRancher.Leaving
	}
	return m.VM != nil && m.VM.DeletionTimestamp != nil
}

// leavingSince returns when the removal began. The machine must be leaving.
func (m *machine) leavingSince() time.Time {
	if m.inRancher != nil {
		return cmp.Or(m.inRancher.Owner.DeletionTimestamp, m.inRancher.DeletionTimestamp).Time
	}
	return m.VM.DeletionTimestamp.Time
}

func (m *machine) nodeName() string {
	if m.node != nil {
		return m.node.Name
	}
	return m.name
}

// hasWorked reports whether the machine has ever joined its cluster.
func (m *machine) hasWorked() bool {
	hasJoined := m.inRancher != nil && m.inRancher.Joined
	hasInitializedNode := m.node != nil && m.node.Spec.ProviderID != "" && !isUninitialized(m.node)
	return hasJoined || hasInitializedNode
}

func (m *machine) isControlPlane() bool {
	return (m.inRancher != nil && m.inRancher.ControlPlane) || (m.node != nil && hasControlPlaneRole(m.node))
}

// born returns when the machine was created, or the zero time if that is not known.
func (m *machine) born() time.Time {
	switch {
	case m.inRancher != nil:
		return m.inRancher.CreationTimestamp.Time
	case m.VM != nil:
		return m.VM.CreationTimestamp.Time
	case m.node != nil:
		return m.node.CreationTimestamp.Time
	default:
		return time.Time{}
	}
}

func (m *machine) isHealthy() bool {
	if m.node != nil {
		return isReady(m.node) && !isUninitialized(m.node)
	}
	return m.hasWorked()
}

// attachNodes gives each machine its node, and returns the nodes that belong to no machine.
func attachNodes(machines []*machine, nodes []*corev1.Node) (strays []*corev1.Node) {
	var otherwiseNamed []*corev1.Node
	for _, node := range nodes {
		if m := first(machines, func(m *machine) bool { return m.name == node.Name }); m != nil {
			m.node = node
		} else {
			otherwiseNamed = append(otherwiseNamed, node)
		}
	}
	for _, node := range otherwiseNamed {
		if m := first(machines, func(m *machine) bool { return m.node == nil && m.runs(node) }); m != nil {
			m.node = node
		} else {
			strays = append(strays, node)
		}
	}
	return strays
}

// runs reports whether the VM runs a node that is not named after it.
func (m *machine) runs(node *corev1.Node) bool {
	if m.VM == nil {
		return false
	}
	reported := m.reported()
	return node.Spec.ProviderID == providerID(m.VM) ||
		slices.ContainsFunc(node.Status.Addresses, func(a corev1.NodeAddress) bool { return reported[a.Address] != "" })
}

func providerID(vm *kubevirtv1.VirtualMachine) string { return providerScheme + string(vm.UID) }

// reported maps each of the VM's addresses to the name of its NIC, or to "-" for a device that only the guest has.
func (m *machine) reported() map[string]string {
	nics := map[string]string{}
	for nic, addr := range status.Reported(m.VMI) {
		if !addr.IsLinkLocalUnicast() && (nic != "" || nics[addr.String()] == "") {
			nics[addr.String()] = cmp.Or(nic, guestDevice)
		}
	}
	return nics
}

const guestDevice = "-"

// nicAddresses returns the addresses on the VM's NICs, in order.
func (m *machine) nicAddresses() []string {
	reported := m.reported()
	maps.DeleteFunc(reported, func(_, nic string) bool { return nic == guestDevice })
	return slices.Sorted(maps.Keys(reported))
}
