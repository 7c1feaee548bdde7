package diagnose

import (
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

func ofType(addresses []corev1.NodeAddress, kind corev1.NodeAddressType) (found []string) {
	for _, address := range addresses {
		if address.Type == kind {
			found = append(found, address.Address)
		}
	}
	return found
}

// clusterAddress returns the address by which the cluster knows a machine, or "", and a phrase that names its source.
func (m *machine) clusterAddress() (address, holder string) {
	if m.node != nil {
		if internal := ofType(m.node.Status.Addresses, corev1.NodeInternalIP); len(internal) > 0 {
			return internal[0], "node " + m.node.Name + " has the internal address"
		}
	}
	if m.inRancher != nil {
		if internal := ofType(m.inRancher.NodeAddresses, corev1.NodeInternalIP); len(internal) > 0 {
			return internal[0], "machine " + m.inRancher.Name + " joined with the address"
		}
	}
	return "", ""
}

// observeAddresses compares what Harvester, Rancher, the node and the CNI take for a machine's address.
func (j *judging) observeAddresses(m *machine) {
	reported, onNICs := m.reported(), m.nicAddresses()
	address, holder := m.clusterAddress()
	if address != "" && len(onNICs) > 0 && reported[address] == "" {
		changed := problem.New(problem.NodeAddressMismatch, "%s %s, and its VM now reports %s",
			holder, address, strings.Join(onNICs, ", "))
		if m.hasWorked() && m.isControlPlane() {
			changed.Advise("etcd knows its members by address. Give the VM %s again, as by a DHCP reservation, and restart it. Use --harvester-ip-range to prevent this.", address)
		}
		j.reviews[vmCheck].seeOn(m.name, observation{Problem: changed, part: guestPart, awaits: []part{conflictPart}})
	}
	if m.node == nil {
		return
	}
	o := observation{part: guestPart}
	switch external := ofType(m.node.Status.Addresses, corev1.NodeExternalIP); {
	case len(ofType(m.node.Status.Addresses, corev1.NodeInternalIP)) > 0:
		j.observeCNIAddress(m, address)
		return
	case isUninitialized(m.node): // The cloud provider sets the addresses when it lifts that taint.
		return
	case len(external) > 0:
		o.Problem = problem.New(problem.NoInternalAddress, "node %s has only the external address %s",
			m.node.Name, external[0])
	default:
		o.Problem = problem.New(problem.NoInternalAddress, "node %s has no internal address", m.node.Name)
		if len(onNICs) > 0 && j.usesProvider {
			o.Seen += ": the cloud provider has set none, though the VM reports " + strings.Join(onNICs, ", ")
			o.Advise("Read the log of harvester-cloud-provider. Some of its versions set no address for a kubelet without node-ip, as in a dual-stack cluster. With several NICs, set its --management-network.")
		}
		o.kind, o.awaits = waitIf(j.isJoining(m)), []part{providerPart, vmPart}
	}
	j.reviews[nodeCheck].seeOn(m.name, o)
}

// cniAnnotations are where Calico, and Flannel in Canal and K3s, note the address that they use.
var cniAnnotations = []string{"projectcalico.org/IPv4Address", "flannel.alpha.coreos.com/public-ip"}

// observeCNIAddress allows for a CNI that is meant to use another NIC, or a tunnel inside the guest.
func (j *judging) observeCNIAddress(m *machine, own string) {
	reported := m.reported()
	for _, key := range cniAnnotations {
		written := m.node.Annotations[key]
		used, _, _ := strings.Cut(written, "/")
		if used == "" || slices.Contains(ofType(m.node.Status.Addresses, corev1.NodeInternalIP), used) {
			continue
		}
		prefix, _ := netip.ParsePrefix(written)
		address, _ := netip.ParseAddr(own)
		isOnSameNIC := reported[used] != "" && reported[used] == reported[own]
		isOnSameNetwork := prefix.IsSingleIP() || prefix.Contains(address) || isOnSameNIC
		isGone := len(reported) > 0 && reported[used] == "" &&
			!slices.Contains(ofType(m.node.Status.Addresses, corev1.NodeExternalIP), used)
		if address.Is4() && (isOnSameNetwork || isGone) {
			j.reviews[nodeCheck].seeOn(m.name, observation{
				Problem: problem.New(problem.CNIAddressMismatch, "node %s has the address %s, and its %s is %s",
					m.node.Name, own, key, written),
				part: cniPart, awaits: []part{guestPart},
			})
		}
	}
}

// observeConflicts compares each machine's own address, and not the floating ones that a guest may also report.
func (j *judging) observeConflicts() {
	type networkAddress struct{ network, address string }
	holders := map[networkAddress][]string{}
	var shared []networkAddress
	for _, m := range j.machines {
		known, _ := m.clusterAddress()
		taken := networkAddress{address: known}
		if m.VM != nil {
			own := m.Addresses(m.policy, known).Primary(m.policy.Family)
			taken = networkAddress{manifest.NetworkOf(m.VM, m.reported()[own.String()]), own.String()}
			if taken.network == "" || !own.IsGlobalUnicast() { // On the pod network, all VMs have the same address.
				continue
			}
		} else if known == "" || m.harvester != nil {
			continue
		}
		if holders[taken] = append(holders[taken], m.name); len(holders[taken]) == 2 {
			shared = append(shared, taken)
		}
	}
	for _, taken := range shared {
		names := holders[taken]
		if slices.ContainsFunc(j.asked, func(m *machine) bool { return slices.Contains(names, m.name) }) {
			j.reviews[vmCheck].see(observation{
				Problem: problem.New(problem.AddressConflict, "%s all have the address %s",
					problem.Some(names), taken.address),
				machines: names, part: conflictPart,
			})
		}
	}
}
