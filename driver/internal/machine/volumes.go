package machine

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/cluster"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/ownership"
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
	decision, err := m.decide(ctx, ownership.World{VM: vm})
	for _, kept := range decision.With(ownership.Keep) {
		m.log.Warn(problem.New(problem.LeftInPlace, "volume %s stays, because %s", kept.Claim.Name, kept.Reason))
	}
	doomed := claimSet{}
	for _, volume := range decision.With(ownership.Delete) {
		doomed[volume.Claim.Name] = volume.Claim
	}
	return doomed, err
}

// decide reads no more of the namespace than the decision needs.
func (m *Machine) decide(ctx context.Context, world ownership.World) (_ ownership.Decision, err error) {
	names, others := m.ClaimsToRead(world.VM)
	for _, name := range names {
		claim, err := m.claims().Get(ctx, name)
		if err != nil {
			return ownership.Decision{}, err
		}
		if claim != nil {
			world.Claims = append(world.Claims, claim)
		}
	}
	if others {
		more, err := m.claims().List(ctx, cluster.Selector{}, func(claim *corev1.PersistentVolumeClaim) bool {
			alone := ownership.World{VM: world.VM, Claims: []*corev1.PersistentVolumeClaim{claim}}
			return !slices.Contains(names, claim.Name) && len(ownership.Decide(m.Record.Record, alone).Volumes) > 0
		})
		if err != nil {
			return ownership.Decision{}, err
		}
		world.Claims = append(world.Claims, more...)
	}
	doomed := ownership.Decide(m.Record.Record, world).With(ownership.Delete)
	if slices.ContainsFunc(doomed, func(v ownership.Volume) bool { return ownership.MayBeShared(v.Claim, world.VM) }) {
		world.OtherVMs, err = m.vms().List(ctx, cluster.Selector{}, func(other *kubevirtv1.VirtualMachine) bool {
			used := manifest.UsedClaims(other)
			return slices.ContainsFunc(doomed, func(v ownership.Volume) bool { return slices.Contains(used, v.Claim.Name) })
		})
	}
	return ownership.Decide(m.Record.Record, world), err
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
