package ipam

import (
	"context"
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

// usage is what VMs show of a machine's ranges, whatever the claims say.
type usage struct {
	addresses    map[netip.Addr]bool
	liveMachines map[string]bool // By machine ID.
}

func (a *Allocator) survey(ctx context.Context) (usage, error) {
	var (
		vms       []*kubevirtv1.VirtualMachine
		instances []*kubevirtv1.VirtualMachineInstance
	)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		static := cluster.Selector{Labels: labels.Set{manifest.StaticLabel: "true"}}
		vms, err = a.Client.VMs(a.Spec.Namespace).List(ctx, static, nil)
		return err
	})
	group.Go(func() (err error) {
		instances, err = cluster.ListVisible(ctx, a.Client.Instances(a.Spec.Namespace), a.reportsFromRanges)
		if cluster.Hidden(err) {
			return nil
		}
		return err
	})
	if err := group.Wait(); err != nil {
		return usage{}, err
	}

	var others []netip.Addr
	for _, instance := range instances {
		for _, addr := range status.Reported(instance) {
			others = append(others, addr)
		}
	}
	for _, nic := range a.Spec.NICs {
		others = append(others, nic.DNS...)
	}
	return newUsage(vms, others), nil
}

func newUsage(vms []*kubevirtv1.VirtualMachine, others []netip.Addr) usage {
	used := usage{addresses: map[netip.Addr]bool{}, liveMachines: map[string]bool{}}
	for _, addr := range others {
		used.addresses[addr] = true
	}
	// After a foreground deletion, the claims go before their VM does.
	for _, vm := range vms {
		used.liveMachines[vm.Annotations[manifest.MachineID]] = true
		for _, prefixes := range manifest.Allocated(vm) {
			for _, prefix := range prefixes {
				used.addresses[prefix.Addr()] = true
			}
		}
	}
	return used
}

func (a *Allocator) reportsFromRanges(instance *kubevirtv1.VirtualMachineInstance) bool {
	for _, addr := range status.Reported(instance) {
		for _, nic := range a.Spec.NICs {
			if slices.ContainsFunc(nic.Ranges, func(r spec.Range) bool { return r.Contains(addr) }) {
				return true
			}
		}
	}
	return false
}

// choice is an address to claim, and the abandoned claim that must go first, if there is one.
type choice struct {
	addr  netip.Addr
	stale *corev1.ConfigMap
}

func (a *Allocator) choose(ctx context.Context, network spec.Ref, r spec.Range, used usage) (choice, error) {
	onNetwork := cluster.Selector{Labels: labels.Set{networkLabel: networkID(network)}}
	claims, err := a.store().List(ctx, onNetwork, func(claim *corev1.ConfigMap) bool { return r.Contains(addressOf(claim)) })
	if err != nil {
		return choice{}, err
	}
	taken := maps.Clone(used.addresses)
	stale := map[netip.Addr]*corev1.ConfigMap{}
	for _, claim := range claims {
		if abandoned(claim, used.liveMachines, a.began) {
			stale[addressOf(claim)] = claim
		} else {
			taken[addressOf(claim)] = true
		}
	}
	addr, found := pick(r, taken, mathrand.Uint64())
	if !found {
		return choice{}, rangeFull(r, network)
	}
	return choice{addr, stale[addr]}, nil
}

func rangeFull(r spec.Range, network spec.Ref) error {
	return problem.New(problem.RangeFull, "every address of %s on %s is in use", r, network)
}
