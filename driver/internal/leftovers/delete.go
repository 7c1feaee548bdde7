package leftovers

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// Deletable returns the items that the names stand for, or with no name all but the VMs.
// A name is NAME, KIND/NAME or NAMESPACE/KIND/NAME.
func (s Survey) Deletable(names []string) (chosen []*Item, _ error) {
	if len(names) == 0 {
		return slices.DeleteFunc(slices.Clone(s.Items), func(item *Item) bool { return item.Kind == VM }), nil
	}
	byName := map[string][]*Item{}
	for _, item := range s.Items {
		for _, name := range []string{item.Name, string(item.Kind) + "/" + item.Name, item.ID()} {
			byName[name] = append(byName[name], item)
		}
	}
	var report problem.Report
	for _, name := range names {
		switch found := byName[name]; {
		case len(found) == 0:
			report.Fail(problem.InvalidOption, "%s is not among the leftovers, so nothing was deleted", name).
				Advise("Name one that leftovers lists.")
		case len(found) > 1:
			report.Fail(problem.InvalidOption, "%s names both %s on %s and %s on %s",
				name, found[0].ID(), found[0].Harvester, found[1].ID(), found[1].Harvester).
				Advise("Write it in full, and choose the Harvester with --cluster.")
		case found[0].Kind == VM:
			report.Fail(problem.InvalidOption, "%s is a VM, which leftovers never deletes", name).
				Advise("If you are sure, delete it in Harvester.")
		case !slices.Contains(chosen, found[0]):
			chosen = append(chosen, found[0])
		}
	}
	return chosen, report.Err()
}

// Delete deletes those of the chosen items that a later survey has found too, and that have not changed since.
// It marks each that Harvester has agreed to delete, and tells of it.
func Delete(ctx context.Context, chosen []*Item, later Survey, tell func(*Item)) error {
	still := map[types.UID]*Item{}
	for _, item := range later.Items {
		still[item.seen.UID] = item
	}
	var report problem.Report
	for _, item := range chosen {
		now := still[item.seen.UID]
		if now == nil {
			report.Fail(problem.LeftInPlace, "%s was not deleted: a second look did not find it to be a leftover",
				item.ID())
			continue
		}
		err := now.delete(ctx)
		item.Deleted = err == nil
		if item.Deleted {
			tell(item)
		}
		report.Add(err)
	}
	return report.Err()
}

func (item *Item) delete(ctx context.Context) error {
	switch client := item.client; item.Kind {
	case Volume, CSIVolume:
		// Harvester deletes a cloned volume's DataVolume with it.
		return client.PVCs(item.Namespace).DeleteUnchanged(ctx, &item.seen)
	case DataVolume:
		return client.DataVolumes(item.Namespace).DeleteUnchanged(ctx, &item.seen)
	case Secret:
		return client.Secrets(item.Namespace).DeleteUnchanged(ctx, &item.seen)
	case AddressLease:
		return client.ConfigMaps(item.Namespace).DeleteUnchanged(ctx, &item.seen)
	default:
		return problem.New(problem.LeftInPlace, "%s is never deleted by this command", item.ID())
	}
}
