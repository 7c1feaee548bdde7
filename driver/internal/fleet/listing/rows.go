package listing

import (
	"cmp"
	"context"
	"slices"

	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/inventory"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ipam"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/parallel"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// machineRow and rangeRow pair a public row with what is needed to fill it in.
type (
	machineRow struct {
		*Machine
		policy spec.AddressPolicy
		// static has the machine's static addresses, each as "ADDRESS on NETWORK".
		static []string
	}
	rangeRow struct {
		*Range
		nic  spec.NIC
		ends spec.Range
	}
)

// namespaceRows are the rows that are filled in from one namespace.
type namespaceRows struct {
	machines []*machineRow
	ranges   []rangeRow
	pools    []*ipam.Claimant
}

// sharedAddresses finds the machines of one Harvester that were given the same static address.
func sharedAddresses(machines []*machineRow) error {
	var report problem.Report
	holders := map[string]*machineRow{}
	for _, m := range machines {
		for _, address := range m.static {
			if first := holders[address]; first != nil {
				report.Fail(problem.RangeOverlap, "machines %s/%s and %s/%s both have %s",
					first.Namespace, first.Name, m.Namespace, m.Name, address).
					Advise("Replace one of the two machines.")
			}
			holders[address] = m
		}
	}
	return report.Err()
}

// addRanges returns the rows that are new. Pools that share a range share its row.
func (p *namespaceRows) addRanges(pool string, s *spec.Spec) (added []*Range) {
	for _, nic := range s.NICs {
		for _, ends := range nic.Ranges {
			i := slices.IndexFunc(p.ranges, func(r rangeRow) bool {
				return r.nic.Network == nic.Network && r.ends == ends
			})
			if i < 0 {
				row := &Range{
					Namespace: s.Namespace,
					Network:   nic.Network.String(),
					Range:     ends.String(),
				}
				i = len(p.ranges)
				p.ranges = append(p.ranges, rangeRow{row, nic, ends})
				added = append(added, row)
			}
			p.ranges[i].Pools = append(p.ranges[i].Pools, pool)
		}
	}
	return added
}

func (p *namespaceRows) fill(ctx context.Context, client *kube.Client, namespace string, addresses *ipam.Reader) error {
	held, err := inventory.Of(client, namespace).Read(ctx)
	if err != nil {
		return err
	}
	for _, row := range p.machines {
		row.fill(held)
	}
	return parallel.Try(p.ranges, parallel.Unlimited, func(row rangeRow) error {
		book, err := addresses.Read(ctx, client, namespace, []spec.NIC{row.nic})
		if err == nil {
			used, free := book.Use(row.nic, row.ends)
			row.Used, row.Free = &used, &free
		}
		return err
	}).First()
}

func (row *machineRow) fill(held *inventory.Namespace) {
	now := held.Snapshot(row.Name)
	if now.VM == nil {
		row.State = noVM
		return
	}
	row.State = cmp.Or(string(now.VM.Status.PrintableStatus), unread)
	if now.IsCutOff() && row.State == string(kubevirtv1.VirtualMachineStatusRunning) {
		row.State = cutOff
	}
	if addresses := now.Addresses(row.policy); addresses.Primary(row.policy.Family).IsValid() {
		row.Address = addresses.Primary(row.policy.Family).String()
	} else if addresses.IPv6.IsValid() {
		row.Address = addresses.IPv6.String()
	}
	if now.VMI != nil {
		row.Host = now.VMI.Status.NodeName
	}
	for nic, prefixes := range manifest.Allocated(now.VM) {
		for _, prefix := range prefixes {
			row.static = append(row.static, prefix.Addr().String()+" on "+manifest.NetworkOf(now.VM, nic))
		}
	}
	for _, name := range manifest.AttachedPVCs(now.VM) {
		volume := Volume{Name: name}
		if pvc := held.PVCs[name]; pvc != nil {
			volume.Bytes = pvc.Spec.Resources.Requests.Storage().Value()
			volume.image = pvc.Annotations[manifest.ImageAnnotation]
			row.Image = cmp.Or(row.Image, volume.image)
		}
		row.Volumes = append(row.Volumes, volume)
	}
	// A VM that was restored as a new one has lost its labels and our ID.
	switch origin := manifest.OriginOf(now.VM); {
	case origin.Ours:
		row.Driver = "this"
		row.Version = origin.Version
	case manifest.FromNodeDriver(now.VM) && !manifest.Restored(now.VM):
		row.Driver = "stock"
	}
}
