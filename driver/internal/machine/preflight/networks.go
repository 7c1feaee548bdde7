package preflight

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"slices"
	"strings"

	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// NetworkCheck ends the name of each NIC's check.
const NetworkCheck = " network"

func (i *inspector) network(ctx context.Context, check *problem.Check, nic spec.NIC) {
	if nic.Network.Name == "" {
		check.Skip("its name is not valid")
		return
	}
	networks := i.client.Networks(nic.Network.Namespace)
	network, err := networks.Get(ctx, nic.Network.Name)
	if readable(check, err) && network == nil {
		check.Fail(problem.NetworkMissing, "there is no VM network %s", nic.Network).
			SuggestOrList(nic.Network.Name, networks.Names(ctx))
	}
	if kube.Forbidden(err) {
		check.Warn(problem.Forbidden,
			"VM network %s cannot be read, so it may not exist, or may not be meant for this project", nic.Network).
			Advise("Correct its name, or make the credential's user a member of its project.")
	}
	if network != nil && network.Labels[manifest.NetworkTypeLabel] == manifest.OverlayNetwork && len(nic.Ranges) > 0 {
		i.note(func(f *Result) { f.Facts.OnOverlay[nic.Name] = true })
	}
	if nic.MAC == "" {
		return
	}
	// Harvester refuses a duplicate too, but does not say who has it.
	hasMAC := func(vm *kubevirtv1.VirtualMachine) bool { return networkOfMAC(vm, nic.MAC) != "" }
	holders, err := kube.ListVisible(ctx, i.client.VMs(i.Spec.Namespace), kube.Selector{}, hasMAC)
	if !readable(check, err) {
		return
	}
	for _, vm := range holders {
		if !i.onOtherClusterNetwork(ctx, network, networkOfMAC(vm, nic.MAC)) {
			check.Fail(problem.MACInUse, "VM %s/%s has the MAC address %s already", vm.Namespace, vm.Name, nic.MAC)
		}
	}
}

// checkOverlays needs both the version and the networks, which are read side by side.
func (i *inspector) checkOverlays(checks []problem.Check) {
	for _, nic := range i.Spec.NICs {
		if !i.result.Facts.OnOverlay[nic.Name] || i.result.Facts.Since(9) {
			continue
		}
		at := slices.IndexFunc(checks, func(check problem.Check) bool { return check.Name == nic.Name+NetworkCheck })
		checks[at].Fail(problem.Unsupported,
			"%s has an address range, but %s is an overlay network, which before Harvester 1.9 assigns each address itself", nic.Name, nic.Network).
			Advise("Remove --harvester-ip-range, or the NIC's ipRange.")
	}
}

// onOtherClusterNetwork reports whether theirs is known to be on another cluster network, and so may reuse a MAC.
func (i *inspector) onOtherClusterNetwork(ctx context.Context, ours *kube.Network, theirs string) bool {
	namespace, name, _ := strings.Cut(theirs, "/")
	if ours == nil || theirs == ours.Namespace+"/"+ours.Name {
		return false
	}
	other, _ := i.client.Networks(namespace).Get(ctx, name)
	return other != nil && other.Labels[manifest.ClusterNetworkLabel] != ours.Labels[manifest.ClusterNetworkLabel]
}

// networkOfMAC returns the namespace/name of the network on which vm has mac, or "".
func networkOfMAC(vm *kubevirtv1.VirtualMachine, mac string) string {
	if vm.Spec.Template == nil {
		return ""
	}
	var observed map[string]string
	_ = json.Unmarshal([]byte(vm.Annotations[manifest.MACsAnnotation]), &observed) // Absent before Harvester 1.6.
	for _, nic := range vm.Spec.Template.Spec.Domain.Devices.Interfaces {
		has, _ := net.ParseMAC(cmp.Or(nic.MacAddress, observed[nic.Name])) // An invalid one matches nothing.
		if network := manifest.NetworkOf(vm, nic.Name); has.String() == mac && network != "" {
			return network
		}
	}
	return ""
}

func (i *inspector) freeAddresses(ctx context.Context, check *problem.Check) {
	book, err := i.shared.Addresses.Read(ctx, i.client, i.Spec.Namespace, i.Spec.NICs)
	check.Add(err)
	check.Warnings = append(check.Warnings, book.Warnings...)
	if err != nil {
		return
	}
	i.result.FreeAddresses, err = book.Example(i.Spec)
	check.Add(err)
	var figures []string
	for _, nic := range i.Spec.NICs {
		for _, ranges := range nic.RangesByFamily() {
			free := book.Free(nic, ranges)
			figures = append(figures, fmt.Sprintf("%s: %d needed, %d free", ranges, i.count, free))
			if free > 0 && free < i.count {
				check.Fail(problem.RangeFull, "%s on %s has %d free addresses, and %s %d",
					ranges, nic.Network, free, machinesNeed(i.count), i.count)
			}
		}
	}
	check.Figures = strings.Join(figures, "; ")
}
