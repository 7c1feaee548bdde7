package ipam

import (
	"context"
	"iter"
	"maps"
	mathrand "math/rand/v2"
	"net/netip"
	"slices"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/cluster"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/status"
)

// Usage is what VMs show of addresses, whatever the leases say.
type Usage struct {
	addresses    map[netip.Addr]bool
	liveMachines map[string]bool // By machine ID.
}

// UsageOf takes VMs that have been read already.
func UsageOf(vms iter.Seq[*kubevirtv1.VirtualMachine]) Usage {
	used := newUsage()
	for vm := range vms {
		used.addVM(vm)
	}
	return used
}

func newUsage() Usage {
	return Usage{addresses: map[netip.Addr]bool{}, liveMachines: map[string]bool{}}
}

// ReadUsage looks in every namespace that the user may list, since namespaces can share a network. It keeps no VM.
func ReadUsage(ctx context.Context, client *cluster.Client, namespace string) (Usage, error) {
	used := newUsage()
	static := cluster.Selector{Labels: labels.Set{manifest.StaticLabel: "true"}}
	_, err := cluster.ListVisible(ctx, client.VMs(namespace), static, func(vm *kubevirtv1.VirtualMachine) bool {
		used.addVM(vm)
		return false
	})
	return used, err
}

// addVM counts a VM's addresses even if they have no lease. A foreground deletion removes the leases before the VM.
func (u Usage) addVM(vm *kubevirtv1.VirtualMachine) {
	u.liveMachines[vm.Annotations[manifest.MachineID]] = true
	for _, prefixes := range manifest.Allocated(vm) {
		for _, prefix := range prefixes {
			u.addresses[prefix.Addr()] = true
		}
	}
}

func (u Usage) add(addresses []netip.Addr) {
	for _, addr := range addresses {
		u.addresses[addr] = true
	}
}

func (a *Allocator) survey(ctx context.Context) (used Usage, _ error) {
	var reported []netip.Addr
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		used, err = ReadUsage(ctx, a.Client, a.Spec.Namespace)
		return err
	})
	group.Go(func() error {
		_, err := cluster.ListVisible(ctx, a.Client.VMIs(a.Spec.Namespace), cluster.Selector{},
			func(vmi *kubevirtv1.VirtualMachineInstance) bool {
				for _, addr := range status.Reported(vmi) {
					reported = append(reported, addr)
				}
				return false
			})
		if cluster.Forbidden(err) {
			return nil
		}
		return err
	})
	if err := group.Wait(); err != nil {
		return Usage{}, err
	}
	used.add(reported)
	for _, nic := range a.Spec.NICs {
		used.add(nic.Servers())
	}
	return used, nil
}

// choice is an address to lease, and the abandoned lease that must go first, if there is one.
type choice struct {
	address netip.Prefix
	stale   *corev1.ConfigMap
}

func (a *Allocator) choose(ctx context.Context, network spec.Ref, ranges spec.Ranges, used Usage) (choice, error) {
	onNetwork := cluster.Selector{Labels: labels.Set{networkLabel: networkID(network)}}
	leases, err := a.store().List(ctx, onNetwork, func(lease *corev1.ConfigMap) bool {
		return slices.ContainsFunc(ranges, func(r spec.Range) bool { return r.Contains(addressOf(lease)) })
	})
	if err != nil {
		return choice{}, err
	}
	taken := maps.Clone(used.addresses)
	stale := map[netip.Addr]*corev1.ConfigMap{}
	for _, lease := range leases {
		if abandoned(lease, used.liveMachines, a.began) {
			stale[addressOf(lease)] = lease
		} else {
			taken[addressOf(lease)] = true
		}
	}
	address, found := pickFromFirst(ranges, taken, mathrand.Uint64())
	if !found {
		return choice{}, rangeFull(ranges, network)
	}
	return choice{address, stale[address.Addr()]}, nil
}

func rangeFull(ranges spec.Ranges, network spec.Ref) error {
	return problem.New(problem.RangeFull, "every address of %s on %s is in use", ranges, network)
}
