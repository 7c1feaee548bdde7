package listing

import (
	"cmp"
	"context"
	"slices"

	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/inventory"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ipam"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/parallel"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// sharedAddresses finds the machines that were given the same static address on one Harvester.
func sharedAddresses(machines []*Machine) error {
	var report problem.Report
	holders := map[string]*Machine{}
	for _, m := range machines {
		for _, address := range m.static {
			key := m.where.Harvester + " " + address
			if first := holders[key]; first != nil {
				report.Fail(problem.RangeOverlap, "machines %s/%s and %s/%s both have %s",
					first.Namespace, first.Name, m.Namespace, m.Name, address).
					Advise("Replace one of the two machines.")
			}
			holders[key] = m
		}
	}
	return report.Err()
}

// addRanges adds a row for each of a pool's ranges. Pools that share a range in one namespace share its row.
func (l *Listing) addRanges(pool *fleet.Pool, s *spec.Spec) {
	for _, nic := range s.NICs {
		for _, ends := range nic.Ranges {
			i := slices.IndexFunc(l.Ranges, func(r *Range) bool {
				return r.where == pool.Where() && r.nic.Network == nic.Network && r.ends == ends
			})
			if i < 0 {
				i = len(l.Ranges)
				l.Ranges = append(l.Ranges, &Range{
					Namespace: s.Namespace, Network: nic.Network.String(), Range: ends.String(),
					where: pool.Where(), nic: nic, ends: ends,
				})
			}
			l.Ranges[i].Pools = append(l.Ranges[i].Pools, pool.String())
		}
	}
}

// fill completes the rows of one namespace.
func (l *Listing) fill(ctx context.Context, client *kube.Client, where fleet.Where, addresses *ipam.Reader) error {
	held, err := inventory.Of(client, where.Namespace).Read(ctx)
	if err != nil {
		return err
	}
	for _, m := range l.Machines {
		if m.where == where {
			m.fill(held)
		}
	}
	ranges := slices.DeleteFunc(slices.Clone(l.Ranges), func(r *Range) bool { return r.where != where })
	return parallel.Try(ranges, parallel.Unlimited, func(r *Range) error {
		book, err := addresses.Read(ctx, client, where.Namespace, []spec.NIC{r.nic})
		if err == nil {
			used, free := book.Use(r.nic, r.ends)
			r.Used, r.Free = &used, &free
		}
		return err
	}).First()
}

func (m *Machine) fill(held *inventory.Namespace) {
	now := held.Snapshot(m.Name)
	if now.VM == nil {
		m.State = noVM
		return
	}
	m.State = cmp.Or(string(now.VM.Status.PrintableStatus), unread)
	if now.IsCutOff() && m.State == string(kubevirtv1.VirtualMachineStatusRunning) {
		m.State = cutOff
	}
	addresses := now.Addresses(m.policy)
	if address := cmp.Or(addresses.Primary(m.policy.Family), addresses.IPv6); address.IsValid() {
		m.Address = address.String()
	}
	if now.VMI != nil {
		m.Host = now.VMI.Status.NodeName
	}
	for nic, prefixes := range manifest.Allocated(now.VM) {
		for _, prefix := range prefixes {
			m.static = append(m.static, prefix.Addr().String()+" on "+manifest.NetworkOf(now.VM, nic))
		}
	}
	for _, name := range manifest.AttachedPVCs(now.VM) {
		volume := Volume{Name: name}
		if pvc := held.PVCs[name]; pvc != nil {
			volume.Bytes = pvc.Spec.Resources.Requests.Storage().Value()
			volume.image = pvc.Annotations[manifest.ImageAnnotation]
			m.Image = cmp.Or(m.Image, volume.image)
		}
		m.Volumes = append(m.Volumes, volume)
	}
	// A VM that was restored as a new one has lost its labels and our ID.
	switch origin := manifest.OriginOf(now.VM); {
	case origin.Ours:
		m.Driver = "this"
		m.Version = origin.Version
	case manifest.FromNodeDriver(now.VM) && !manifest.Restored(now.VM):
		m.Driver = "stock"
	}
}
