package machine

import (
	"context"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/cluster"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// claimGrace is how long rm watches a claim that Harvester has agreed to delete.
const claimGrace = 10 * time.Second

type claimSet map[string]*corev1.PersistentVolumeClaim

func (m *Machine) claims() cluster.Resource[corev1.PersistentVolumeClaim] {
	return m.client.Claims(m.settings.Namespace)
}

// doomedClaims finds the claims that go with the machine. vm is nil if it was gone before rm began.
func (m *Machine) doomedClaims(ctx context.Context, vm *kubevirtv1.VirtualMachine) (claimSet, error) {
	doomed := claimSet{}
	names := m.ownClaimNames(vm)
	if removesAll(vm) {
		names = slices.Concat(names, manifest.AttachedClaims(vm))
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		claim, err := m.claims().Get(ctx, name)
		if err != nil {
			return nil, err
		}
		if claim != nil && (m.ownsClaim(claim) || removesAll(vm) && slices.Contains(manifest.AttachedClaims(vm), name)) {
			doomed[name] = claim
		} else if claim != nil {
			m.log.Warn(problem.New(problem.LeftInPlace, "volume %s was not made for this machine, so it stays", name))
		}
	}

	var (
		more []*corev1.PersistentVolumeClaim
		err  error
	)
	if removesAll(vm) && m.ClusterName != "" {
		more, err = m.claims().List(ctx, cluster.Selector{Labels: labels.Set{manifest.ClusterLabel: m.ClusterName}}, nil)
	} else if vm == nil && m.ID == "" && len(m.KnownAddresses) > 0 {
		more, err = m.orphanedStockClaims(ctx)
	}
	if err != nil {
		return nil, err
	}
	for _, claim := range more {
		doomed[claim.Name] = claim
	}
	return doomed, m.spareClaimsInUse(ctx, doomed, vm)
}

// orphanedStockClaims finds the disks of a stock driver's VM that was deleted by hand. The stock
// driver saves no claim names, so a disk that two claims resemble is left to the user.
func (m *Machine) orphanedStockClaims(ctx context.Context) ([]*corev1.PersistentVolumeClaim, error) {
	found, err := m.claims().List(ctx, cluster.Selector{}, m.resemblesDisk)
	candidates := map[string]int{}
	for _, claim := range found {
		disk, _ := m.diskOf(claim.Name)
		candidates[disk.Name]++
	}
	return slices.DeleteFunc(found, func(claim *corev1.PersistentVolumeClaim) bool {
		disk, _ := m.diskOf(claim.Name)
		if candidates[disk.Name] > 1 {
			m.log.Warn(problem.New(problem.LeftInPlace, "volume %s is one of several that could be this machine's %s, so it stays", claim.Name, disk.Name))
		}
		return candidates[disk.Name] > 1
	}), err
}

// spareClaimsInUse takes out what another VM uses. A sibling that Rancher deletes later takes its own.
func (m *Machine) spareClaimsInUse(ctx context.Context, doomed claimSet, vm *kubevirtv1.VirtualMachine) error {
	mayBeShared := func(claim *corev1.PersistentVolumeClaim) bool {
		return claim.DeletionTimestamp == nil && (removesAll(vm) || !exclusive(claim, vm))
	}
	if !slices.ContainsFunc(slices.Collect(maps.Values(doomed)), mayBeShared) {
		return nil
	}
	users, err := m.vms().List(ctx, cluster.Selector{}, func(other *kubevirtv1.VirtualMachine) bool {
		goingToo := vm != nil && other.UID == vm.UID || other.DeletionTimestamp != nil && removesAll(other)
		return !goingToo && slices.ContainsFunc(manifest.UsedClaims(other), func(name string) bool { return doomed[name] != nil })
	})
	for _, user := range users {
		for _, name := range manifest.UsedClaims(user) {
			if doomed[name] != nil {
				m.log.Warn(problem.New(problem.LeftInPlace, "volume %s stays, because VM %s uses it", name, user.Name))
				delete(doomed, name)
			}
		}
	}
	return err
}

// deleteClaims looks again, because Harvester's cleanup misses a VM that is deleted very early.
func (m *Machine) deleteClaims(ctx context.Context, vm *kubevirtv1.VirtualMachine) error {
	doomed, err := m.doomedClaims(ctx, vm)
	if err != nil {
		return err
	}
	const atOnce = 8
	var deleting errgroup.Group
	deleting.SetLimit(atOnce)
	for _, claim := range doomed {
		if claim.DeletionTimestamp == nil {
			deleting.Go(func() error { return m.claims().Delete(ctx, claim) })
		}
	}
	if err := deleting.Wait(); err != nil {
		return err
	}

	ctx, cancel := context.WithTimeout(ctx, claimGrace)
	defer cancel()
	for name, claim := range doomed {
		gone := func(now *corev1.PersistentVolumeClaim) (bool, error) { return now == nil || now.UID != claim.UID, nil }
		if until(ctx, m.claims(), name, gone) != nil {
			m.log.Stage("Harvester is still deleting volume %s", name)
		}
	}
	return nil
}
