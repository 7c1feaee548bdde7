package status

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Addresses are a machine's own, one for each IP family. Either may be unset.
type Addresses struct{ IPv4, IPv6 netip.Addr }

// Meet reports whether there is an address in each family that is asked for.
func (a Addresses) Meet(family spec.Family) bool {
	return (family == spec.IPv6 || a.IPv4.IsValid()) && (family == spec.IPv4 || a.IPv6.IsValid())
}

// Primary is the address to connect to.
func (a Addresses) Primary(family spec.Family) netip.Addr {
	if family == spec.IPv6 {
		return a.IPv6
	}
	return a.IPv4
}

// Addresses picks the machine's addresses.
// A known address is preferred while the guest reports it, so that a floating address cannot displace it.
func (s Snapshot) Addresses(policy spec.AddressPolicy, known ...string) Addresses {
	var chosen Addresses
	for _, addr := range s.candidates(policy) {
		slot := &chosen.IPv6
		if addr.Is4() {
			slot = &chosen.IPv4
		}
		if !addr.IsGlobalUnicast() && !addr.IsLoopback() {
			continue
		}
		beatsEarlier := slices.Contains(known, addr.String()) && !slices.Contains(known, slot.String())
		if !slot.IsValid() || beatsEarlier {
			*slot = addr
		}
	}
	return chosen
}

// candidates lists what the policy allows: allocated addresses, then reported ones.
func (s Snapshot) candidates(policy spec.AddressPolicy) []netip.Addr {
	allowed := func(nic string, addr netip.Addr) bool {
		if len(policy.Prefixes) == 0 {
			return nic == s.addressNIC(policy)
		}
		return slices.ContainsFunc(policy.Prefixes, func(prefix netip.Prefix) bool { return prefix.Contains(addr) })
	}
	var addrs []netip.Addr
	allocated := manifest.Allocated(s.VM)
	for _, nic := range slices.Sorted(maps.Keys(allocated)) {
		for _, prefix := range allocated[nic] {
			if allowed(nic, prefix.Addr()) {
				addrs = append(addrs, prefix.Addr())
			}
		}
	}
	for nic, addr := range Reported(s.VMI) {
		if allowed(nic, addr) {
			addrs = append(addrs, addr)
		}
	}
	return addrs
}

// addressNIC goes by the spec, because the status lists interfaces in any order.
func (s Snapshot) addressNIC(policy spec.AddressPolicy) string {
	if policy.NIC == "" && s.VM.Spec.Template != nil && len(s.VM.Spec.Template.Spec.Domain.Devices.Interfaces) > 0 {
		return s.VM.Spec.Template.Spec.Domain.Devices.Interfaces[0].Name
	}
	return cmp.Or(policy.NIC, "nic-0")
}

// Reported yields each address of a VMI, which may be nil, with its NIC's name.
// Devices that only the guest has, such as bridges, have no name.
func Reported(vmi *kubevirtv1.VirtualMachineInstance) iter.Seq2[string, netip.Addr] {
	return func(yield func(string, netip.Addr) bool) {
		if vmi == nil {
			return
		}
		for _, nic := range vmi.Status.Interfaces {
			for _, text := range slices.Compact(append([]string{nic.IP}, nic.IPs...)) {
				text, _, _ = strings.Cut(text, "/")
				if addr, err := netip.ParseAddr(text); err == nil && !yield(nic.Name, addr.Unmap().WithZone("")) {
					return
				}
			}
		}
	}
}

// AgentConnected reports whether the guest agent answers.
func (s Snapshot) AgentConnected() bool {
	return s.condition(kubevirtv1.VirtualMachineInstanceAgentConnected, corev1.ConditionTrue) != nil
}

// MissingAgent describes a guest whose agent has not connected, with the remedy for its kind.
func (s Snapshot) MissingAgent(format string, args ...any) *problem.Problem {
	missing := problem.New(problem.GuestAgentMissing, format, args...).AboutVM(s.VM.Namespace, s.VM.Name)
	if manifest.UsesIgnition(s.VM) {
		missing.Advise("The driver installs no agent in an Ignition guest: start one from the Ignition config, or set --harvester-wait-for=running. If Ignition fails, it stops the boot. To see the console: virtctl console -n %s %s",
			s.VM.Namespace, s.VM.Name)
	}
	return missing
}

func (s Snapshot) awaitingAddress(name string, policy spec.AddressPolicy, known []string) Progress {
	const stage = "The VM runs; waiting for its address"
	if s.paused() {
		return waiting(stage, MayClear, problem.VMPaused, "VM %s is paused%s", name,
			s.condition(kubevirtv1.VirtualMachineInstancePaused, corev1.ConditionTrue).quote())
	}
	addresses := s.Addresses(policy, known...)
	if addresses.Meet(policy.Family) || policy.Optional {
		return Progress{Addresses: addresses}
	}
	var reported []string
	for nic, addr := range Reported(s.VMI) {
		reported = append(reported, fmt.Sprintf("%s on %s", addr, cmp.Or(nic, "a guest device")))
	}
	source := s.addressNIC(policy)
	if len(policy.Prefixes) > 0 {
		source = fmt.Sprint(policy.Prefixes)
	}
	switch candidates := s.candidates(policy); {
	case len(reported) == 0 && !s.AgentConnected():
		return Progress{
			Stage: stage,
			Obstacle: s.MissingAgent(
				"VM %s runs, but qemu-guest-agent has not connected, so Harvester learns no address", name),
		}
	case len(candidates) > 0 && addresses == Addresses{}:
		return waiting(stage, Normal, problem.NoAddress, "VM %s got only a link-local address on %s: %v",
			name, source, candidates)
	default:
		return waiting(stage, Normal, problem.NoAddress, "VM %s has no %s address from %s; it reports %s",
			name, policy.Family, source, cmp.Or(strings.Join(reported, ", "), "none"))
	}
}
