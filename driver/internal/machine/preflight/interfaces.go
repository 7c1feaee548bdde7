package preflight

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// InterfacesCheck is the name of the check of the NICs' names in the guest.
const InterfacesCheck = "NIC names"

// sighting is one NIC of a running machine, with its name in the guest.
type sighting struct {
	machine, cluster, network, name string
	index                           int
}

var (
	// A guest can report any text. A name of this form is safe in every network file and script.
	interfaceName = regexp.MustCompile(`^[A-Za-z][\w-]{2,14}$`)
	// KubeVirt matches by MAC, so it may report a device on top of the NIC. A new guest will make that device itself.
	deviceOnTop = regexp.MustCompile(`^(br|bond|team|vlan|macvlan|ipvlan|ovs|vip)`)
)

func sightingsIn(vmi *kubevirtv1.VirtualMachineInstance) (seen []sighting) {
	isNode := vmi.Labels[manifest.ClusterLabel] != "" || vmi.Labels[manifest.CreatorLabel] == manifest.Creator
	if !isNode || vmi.Status.Phase != kubevirtv1.Running {
		return nil
	}
	for index, network := range vmi.Spec.Networks {
		for _, nic := range vmi.Status.Interfaces {
			isNamed := interfaceName.MatchString(nic.InterfaceName) && !deviceOnTop.MatchString(nic.InterfaceName)
			if network.Multus != nil && nic.Name == network.Name && isNamed {
				seen = append(seen, sighting{
					machine: vmi.Name, cluster: vmi.Labels[manifest.ClusterLabel],
					index: index, name: nic.InterfaceName,
					network: manifest.QualifiedNetwork(vmi.Namespace, network.Multus),
				})
			}
		}
	}
	return seen
}

func where(seen []sighting, matches func(sighting) bool) []sighting {
	return slices.DeleteFunc(slices.Clone(seen), func(s sighting) bool { return !matches(s) })
}

// ofCluster selects by the cluster label. Machines from before Rancher 2.11 have none, and are matched by name.
func ofCluster(seen []sighting, cluster string) []sighting {
	return where(seen, func(s sighting) bool {
		matchesByName := s.cluster == "" && strings.HasPrefix(s.machine, cluster+"-")
		return s.cluster == cluster || matchesByName
	})
}

// namesAmong returns the NIC names, best first. It prefers an image's own name to ethN, which only this driver can
// assign, so that a mixed cluster becomes uniform as its machines are replaced. Next it prefers the most common name.
func namesAmong(seen []sighting) []string {
	scores := map[string]int{}
	for _, s := range seen {
		if scores[s.name]++; !strings.HasPrefix(s.name, "eth") {
			scores[s.name] += len(seen)
		}
	}
	return slices.SortedFunc(maps.Keys(scores), func(a, b string) int {
		return cmp.Or(scores[b]-scores[a], strings.Compare(a, b))
	})
}

// chooseInterfaces gives each NIC the name that the machines have on its network, or else at its position.
func chooseInterfaces(nics []spec.NIC, seen []sighting) map[string]string {
	chosen := map[string]string{}
	plain := make([]string, len(nics))
	for i := range plain {
		plain[i] = spec.PlainInterfaceName(i)
	}
	// Each NIC takes its best name that is still free. All NICs try one source of names before any tries the next.
	for _, candidates := range []func(int) []string{
		func(i int) []string {
			return namesAmong(where(seen, func(s sighting) bool {
				return s.network == nics[i].Network.String() && s.index == i
			}))
		},
		func(i int) []string {
			return namesAmong(where(seen, func(s sighting) bool { return s.network == nics[i].Network.String() }))
		},
		func(i int) []string { return namesAmong(where(seen, func(s sighting) bool { return s.index == i })) },
		func(i int) []string { return append([]string{plain[i]}, plain...) },
	} {
		for i, nic := range nics {
			for _, name := range candidates(i) {
				if chosen[nic.Name] == "" && !slices.Contains(slices.Collect(maps.Values(chosen)), name) {
					chosen[nic.Name] = name
				}
			}
		}
	}
	return chosen
}

// interfaces chooses NIC names that match the cluster's other machines. Harvester's cloud provider offers a network to
// load balancers only if the NIC on that network has the same name on all nodes.
func (i *inspector) interfaces(ctx context.Context, check *problem.Check) {
	all, err := i.shared.sightings.Common(i.client, i.Spec.Namespace, func() (seen []sighting, _ error) {
		vmis := i.client.VMIs(i.Spec.Namespace)
		_, err := vmis.List(ctx, kube.Selector{}, func(vmi *kubevirtv1.VirtualMachineInstance) bool {
			seen = append(seen, sightingsIn(vmi)...)
			return false
		})
		return seen, err
	})
	if kube.Forbidden(err) && i.Spec.NamesInterfaces() {
		check.Warn(problem.MixedInterfaceNames,
			"the NICs will be named eth0, eth1 and so on, which may differ from the cluster's other machines: %s",
			problem.From(err).Seen).
			Advise("Let the credential list VMIs.")
	}
	seen := ofCluster(all, i.Spec.ClusterName)
	if !readable(check, err) || len(seen) == 0 {
		return
	}
	i.result.Facts.Interfaces = chooseInterfaces(i.Spec.NICs, seen)
	for _, nic := range i.Spec.NICs {
		warnOfMixedNames(check, nic.Network, seen)
	}
}

func warnOfMixedNames(check *problem.Check, network spec.Ref, seen []sighting) {
	// A machine may have several NICs on one network. Its first one stands for it.
	firsts := slices.CompactFunc(where(seen, func(s sighting) bool { return s.network == network.String() }),
		func(a, b sighting) bool { return a.machine == b.machine })
	names := namesAmong(firsts)
	if len(names) < 2 {
		return
	}
	var others []string
	for _, s := range where(firsts, func(s sighting) bool { return s.name != names[0] }) {
		others = append(others, s.machine+" ("+s.name+")")
	}
	check.Warn(problem.MixedInterfaceNames, "the cluster's NICs on %s are named %s, but not those of %s",
		network, names[0], problem.Some(others)).
		Advise("If a load balancer must name this network, replace those machines one at a time. A new machine with an address range or an MTU names the NIC %s; any other keeps the name that its image chooses.", names[0])
}
