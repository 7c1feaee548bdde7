package diagnose

import (
	"cmp"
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

// machine is one, as far as it could be seen.
type machine struct {
	// name and namespace are its VM's.
	name, namespace string
	policy          spec.AddressPolicy
	// isNamed says that the user has asked about it. Then the others are only there to be compared with.
	isNamed bool
	// isForeign marks a node that belongs to none of Rancher's machines on Harvester.
	isForeign bool
	// harvester is nil unless the VMs of its namespace were read.
	harvester *harvesterView
	status.Snapshot
	node *corev1.Node
	// record is nil when Rancher was not asked.
	record *record
	// visit is nil unless a look inside was tried.
	visit *visit
}

// record is what Rancher holds of a machine.
type record struct {
	*fleet.Machine
	pool string
	job  jobView
}

// isRemoving says that the remove job's turn has come.
func (r *record) isRemoving() bool { return r.DeletionTimestamp != nil }

// jobView is a machine's present job.
type jobView struct {
	// pod is the newest, and has none if there is none. refusal is why Kubernetes makes none.
	pod     rancher.JobPod
	refusal string
	// isCutOff says that it has failed, and Rancher cannot see that.
	isCutOff bool
	// failure is the end of what it has printed, if it has failed. log is the same while it runs.
	failure, log string
	// download is what came of trying a failed download again.
	download *problem.Problem
}

func (m *machine) isCalled(name string) bool {
	return m.name == name || m.node != nil && m.node.Name == name || m.record != nil && m.record.Name == name
}

// isLeaving goes by Rancher's word, if there is that: a VM that is deleted behind its back is a fault.
func (m *machine) isLeaving() bool {
	if m.record != nil {
		return m.record.Leaving
	}
	return m.VM != nil && m.VM.DeletionTimestamp != nil
}

// leavingSince is for one that is leaving.
func (m *machine) leavingSince() time.Time {
	if m.record != nil {
		return cmp.Or(m.record.Owner.DeletionTimestamp, m.record.DeletionTimestamp).Time
	}
	return m.VM.DeletionTimestamp.Time
}

func (m *machine) nodeName() string {
	if m.node != nil {
		return m.node.Name
	}
	return m.name
}

// hasWorked reports a machine that has once joined its cluster.
func (m *machine) hasWorked() bool {
	return m.record != nil && m.record.Joined || m.node != nil && m.node.Spec.ProviderID != "" &&
		!isUninitialized(m.node)
}

func (m *machine) isControlPlane() bool {
	return m.record != nil && m.record.ControlPlane || m.node != nil && hasControlPlaneRole(m.node)
}

// born is the zero time if it is not known.
func (m *machine) born() time.Time {
	switch {
	case m.record != nil:
		return m.record.CreationTimestamp.Time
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
		return readiness(m.node).Status == corev1.ConditionTrue && !isUninitialized(m.node)
	}
	return m.hasWorked()
}

// attachNodes gives each machine its node, and returns the nodes that are nobody's.
func attachNodes(machines []*machine, nodes []*corev1.Node) (strays []*corev1.Node) {
	var otherwiseNamed []*corev1.Node
	for _, node := range nodes {
		if i := slices.IndexFunc(machines, func(m *machine) bool { return m.name == node.Name }); i >= 0 {
			machines[i].node = node
		} else {
			otherwiseNamed = append(otherwiseNamed, node)
		}
	}
	for _, node := range otherwiseNamed {
		if i := slices.IndexFunc(machines, func(m *machine) bool { return m.node == nil && m.runs(node) }); i >= 0 {
			machines[i].node = node
		} else {
			strays = append(strays, node)
		}
	}
	return strays
}

// runs recognises a node that is not named after its VM.
func (m *machine) runs(node *corev1.Node) bool {
	if m.VM == nil {
		return false
	}
	reported := m.reported()
	return node.Spec.ProviderID == providerID(m.VM) ||
		slices.ContainsFunc(node.Status.Addresses, func(a corev1.NodeAddress) bool { return reported[a.Address] != "" })
}

func providerID(vm *kubevirtv1.VirtualMachine) string { return providerScheme + string(vm.UID) }

// reported has each address of the VM, with the name of its NIC, or "-" for a device that only the guest has.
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
