package leftovers

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ownership"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// Choice holds the items that are selected for deletion.
type Choice struct {
	Items    []*Item
	areNamed bool
}

// Choose selects items by name: NAME, KIND/NAME or NAMESPACE/KIND/NAME.
// With no names, it selects the proven leftovers of the clusters in scope.
func (s *Survey) Choose(names []string) (Choice, error) {
	if len(names) == 0 {
		return Choice{Items: slices.DeleteFunc(slices.Clone(s.Items), func(item *Item) bool {
			return !s.rancher.DeletesByDefault(s.sources[item].Leftover)
		})}, nil
	}
	var chosen []*Item
	byName := map[string][]*Item{}
	for _, item := range slices.Concat(s.Items, s.Kept) {
		for _, name := range []string{item.Name, string(item.Kind) + "/" + item.Name, item.ID()} {
			byName[name] = append(byName[name], item)
		}
	}
	var report problem.Report
	for _, name := range names {
		switch found := byName[name]; {
		case len(found) == 0:
			report.Fail(problem.InvalidOption, "%s is not among the leftovers, so nothing was deleted", name).
				Advise("Use a name from the output of the leftovers command.")
		case len(found) > 1:
			report.Fail(problem.InvalidOption, "%s names both %s on %s and %s on %s",
				name, found[0].ID(), found[0].Harvester, found[1].ID(), found[1].Harvester).
				Advise("Use the full name, and select the Harvester with --cluster.")
		case slices.Contains(s.Kept, found[0]):
			report.Fail(problem.InvalidOption, "%s is marked as kept, so nothing was deleted", name).
				Advise("If you are sure, first remove its annotation %s.", manifest.KeptAnnotation)
		case found[0].Kind == ownership.VMKind:
			report.Fail(problem.InvalidOption, "%s is a VM, which the leftovers command never deletes", name).
				Advise("If you are sure, delete it in Harvester.")
		case !slices.Contains(chosen, found[0]):
			chosen = append(chosen, found[0])
		}
	}
	return Choice{Items: chosen, areNamed: true}, report.Err()
}

// Delete surveys again, and deletes each chosen item that still qualifies and does not change meanwhile.
// It sets Deleted and calls onDeleted for each deletion that Harvester accepts.
func (s *Survey) Delete(ctx context.Context, choice Choice, onDeleted func(*Item)) error {
	later, err := Find(ctx, s.scope)
	if err != nil {
		return err
	}
	still := map[types.UID]locatedLeftover{}
	for _, found := range later.sources {
		if choice.areNamed || later.rancher.DeletesByDefault(found.Leftover) {
			still[found.Object.GetUID()] = found
		}
	}
	unread := map[fleet.Where]bool{}
	for _, p := range slices.Concat(s.namespaces, later.namespaces) {
		unread[p.Where] = unread[p.Where] || p.unread
	}

	report := problem.Report{Errors: later.Problems}
	for _, item := range choice.Items {
		first := s.sources[item]
		switch now, isStill := still[first.Object.GetUID()]; {
		case unread[first.namespace.Where]:
			report.Add(problem.New(problem.LeftInPlace, "nothing was deleted in %s on %s, because a read has failed",
				item.Namespace, item.Harvester).Advise("Fix the failed read, and run the command again."))
		case !isStill:
			report.Fail(problem.LeftInPlace, "%s was not deleted: a second check no longer showed it as a leftover",
				item.ID())
		default:
			err := now.delete(ctx)
			report.Add(err)
			if item.Deleted = err == nil; item.Deleted {
				onDeleted(item)
			}
		}
	}
	return report.Err()
}

func (f locatedLeftover) delete(ctx context.Context) error {
	switch client, namespace := f.namespace.client, f.Object.GetNamespace(); f.Kind {
	case ownership.VolumeKind, ownership.CSIVolumeKind:
		// Harvester deletes a cloned volume's DataVolume with it.
		return client.PVCs(namespace).DeleteUnchanged(ctx, f.Object)
	case ownership.DataVolumeKind:
		return client.DataVolumes(namespace).DeleteUnchanged(ctx, f.Object)
	case ownership.SecretKind:
		return client.Secrets(namespace).DeleteUnchanged(ctx, f.Object)
	case ownership.AddressLeaseKind:
		return client.ConfigMaps(namespace).DeleteUnchanged(ctx, f.Object)
	default:
		return problem.New(problem.LeftInPlace, "%s is never deleted by this command", f.Object.GetName())
	}
}
