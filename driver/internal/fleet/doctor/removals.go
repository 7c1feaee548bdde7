package doctor

import (
	"cmp"
	"context"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/inventory"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ownership"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// Removal is what rm would do for one machine. The JSON keys are public.
type Removal struct {
	Machine string `json:"machine"`
	// VM is nil if the machine has no VM.
	VM      *Ruling  `json:"vm,omitempty"`
	Volumes []Ruling `json:"volumes"`
	// Problem is why rm would fail. Skipped is why the removal could not be previewed.
	Problem *problem.Problem `json:"problem,omitempty"`
	Skipped string           `json:"skipped,omitempty"`

	// record and place come from the machine's saved state, and from its cloud credential.
	record ownership.SavedMachine
	place  fleet.Place
}

// Ruling says what rm would do with an object, and why. The fate is delete, keep or unknown.
type Ruling struct {
	Name   string         `json:"name"`
	Fate   ownership.Fate `json:"fate"`
	Reason string         `json:"reason"`
	// StockDeletes marks a volume that this driver keeps, and that the stock driver would delete.
	StockDeletes bool `json:"stockDeletes,omitempty"`
}

// ExamineWithRemovals is ExaminePools, and also previews the removal of each machine.
func (d *Doctor) ExamineWithRemovals(ctx context.Context) []*Exam {
	previews := make(chan map[*fleet.Machine]*Removal, 1)
	go func() { previews <- previewRemovals(ctx, d.Fleet) }()
	exams, removals := d.ExaminePools(ctx), <-previews
	for _, e := range exams {
		for _, machine := range e.Pool.Machines {
			e.Removals = append(e.Removals, removals[machine])
			e.OK = e.OK && removals[machine].Problem == nil
		}
	}
	return exams
}

func previewRemovals(ctx context.Context, f *fleet.Fleet) map[*fleet.Machine]*Removal {
	machines, removals := fleet.Machines(f.Chosen...), map[*fleet.Machine]*Removal{}
	for _, m := range machines {
		removals[m] = &Removal{
			Machine: m.VMName, Volumes: []Ruling{}, Skipped: "the machine's create job has saved no state yet",
		}
	}
	err := f.EachSaved(ctx, machines, func(m *fleet.Machine, saved fleet.Saved) {
		removals[m].load(saved, m.Credential)
	})

	var places []fleet.Place
	waiting := map[fleet.Where][]*Removal{}
	for _, m := range machines {
		if r := removals[m]; err != nil {
			r.Skipped, r.Problem = problem.From(err).Seen, nil
		} else if r.Skipped == "" && r.Problem == nil {
			places = append(places, r.place)
			waiting[r.place.Where()] = append(waiting[r.place.Where()], r)
		}
	}
	namespaces := fleet.Namespaces(places)
	fleet.EachNamespace(ctx, namespaces, func(ctx context.Context, i int) {
		n := namespaces[i]
		err := n.Read(func(client *kube.Client) error { return previewIn(ctx, client, n.Namespace, waiting[n.Where]) })
		if err != nil {
			for _, removal := range waiting[n.Where] {
				removal.Problem = problem.From(err)
			}
		}
	})
	return removals
}

// load opens the saved state with the current cloud credential, as a remove job does before it contacts Harvester.
func (r *Removal) load(saved fleet.Saved, credential *fleet.Credential) {
	if saved.State == nil && saved.Err == nil {
		return
	}
	r.Skipped = ""
	if saved.State != nil && saved.State.Refused {
		r.Skipped = "the machine was refused before anything was created, so there is nothing to delete"
		return
	}
	if err := cmp.Or(saved.Err, credential.Err); err != nil {
		r.Problem = problem.From(err)
		return
	}
	saved.State.RenewKubeconfig(credential.Access.Kubeconfig)
	settings, err := saved.State.Settings()
	if err != nil {
		r.Problem = problem.From(err)
	}
	r.record = saved.State.SavedMachine(true)
	r.place = fleet.Place{Credential: credential, Namespace: settings.Namespace}
}

func previewIn(ctx context.Context, client *kube.Client, namespace string, removals []*Removal) error {
	source := inventory.Of(client, namespace)
	cases := make([]*inventory.Case, len(removals))
	for i, removal := range removals {
		cases[i] = &inventory.Case{Machine: removal.record}
	}
	if err := source.ReadVMs(ctx, cases...); err != nil {
		return err
	}
	for i, removal := range removals {
		removal.judgeVM(&cases[i].World)
	}
	if err := source.ReadVolumes(ctx, cases...); err != nil {
		return err
	}
	for i, removal := range removals {
		if removal.Problem != nil {
			continue
		}
		for _, volume := range cases[i].Decide().Volumes {
			removal.Volumes = append(removal.Volumes, Ruling{
				Name: volume.PVC.Name, Fate: volume.Fate, Reason: volume.Reason,
				StockDeletes: volume.Fate != ownership.Delete && stockDeletes(cases[i].World.VM, volume.PVC.Name),
			})
		}
	}
	return nil
}

// judgeVM records what rm would do with the VM. It sets world.VM to nil unless the VM belongs to the machine.
func (r *Removal) judgeVM(world *ownership.World) {
	var ruling ownership.Ruling
	if world.VM != nil {
		ruling = r.record.JudgeVM(*world)
	}
	credential, namespace := r.place.Credential, r.place.Namespace
	err := r.record.Confirm(namespace, world.VM, ruling, func() (ownership.Harvester, error) {
		return ownership.Harvester{Server: credential.Server(), ID: credential.HarvesterID}, nil
	})
	if err != nil {
		r.Problem = problem.From(err)
	} else if ruling.Fate == ownership.Unknown {
		r.Problem = ownership.OwnerUnknown(namespace, r.record.Name, ruling)
	}
	if world.VM != nil && !problem.Is(err, problem.NotHarvester) {
		r.VM = &Ruling{Name: r.record.Name, Fate: ruling.Fate, Reason: ruling.Reason}
	}
	if ruling.Fate != ownership.Delete {
		world.VM = nil
	}
}
