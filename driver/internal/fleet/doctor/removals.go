package doctor

import (
	"cmp"
	"context"
	"maps"
	"slices"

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
}

// Ruling says what rm would do with an object, and why. The fate is delete, keep or unknown.
type Ruling struct {
	Name   string         `json:"name"`
	Fate   ownership.Fate `json:"fate"`
	Reason string         `json:"reason"`
	// StockDeletes marks a volume that this driver keeps, and that the stock driver would delete.
	StockDeletes bool `json:"stockDeletes,omitempty"`
}

// removalPreview is a Removal, with the data that is needed to fill it in.
type removalPreview struct {
	*Removal
	machine   *fleet.Machine
	record    ownership.SavedMachine
	namespace string
}

// ExamineWithRemovals is ExaminePools, and also previews the removal of each machine.
func (d *Doctor) ExamineWithRemovals(ctx context.Context) (exams []*Exam) {
	previews := make(chan map[*fleet.Machine]*removalPreview, 1)
	go func() { previews <- previewRemovals(ctx, d.Fleet) }()
	exams = d.ExaminePools(ctx)
	removal := <-previews
	for _, e := range exams {
		for _, machine := range e.Pool.Machines {
			e.Removals = append(e.Removals, removal[machine].Removal)
			e.OK = e.OK && removal[machine].Problem == nil
		}
	}
	return exams
}

func previewRemovals(ctx context.Context, f *fleet.Fleet) map[*fleet.Machine]*removalPreview {
	var removals []*removalPreview
	byMachine := map[*fleet.Machine]*removalPreview{}
	for _, m := range fleet.Machines(f.Chosen...) {
		byMachine[m] = &removalPreview{machine: m, Removal: &Removal{
			Machine: m.VMName, Volumes: []Ruling{}, Skipped: "the machine's create job has saved no state yet",
		}}
		removals = append(removals, byMachine[m])
	}
	err := f.EachSaved(ctx, slices.Collect(maps.Keys(byMachine)), func(m *fleet.Machine, saved fleet.Saved) {
		byMachine[m].load(saved)
	})

	var places []fleet.Place
	waiting := map[fleet.Where][]*removalPreview{}
	for _, removal := range removals {
		if err != nil {
			removal.Skipped = problem.From(err).Seen
			removal.Problem = nil
		} else if removal.Skipped == "" && removal.Problem == nil {
			place := fleet.Place{Credential: removal.machine.Credential, Namespace: removal.namespace}
			places = append(places, place)
			waiting[place.Where()] = append(waiting[place.Where()], removal)
		}
	}
	namespaces := fleet.Namespaces(places)
	fleet.EachNamespace(ctx, namespaces, func(ctx context.Context, i int) {
		n := namespaces[i]
		read := func(client *kube.Client) error {
			return previewIn(ctx, client, n.Namespace, waiting[n.Where])
		}
		if err := n.Read(read); err != nil {
			for _, removal := range waiting[n.Where] {
				removal.Problem = problem.From(err)
			}
		}
	})
	return byMachine
}

// load opens the saved state with the current cloud credential, as a remove job does before it contacts Harvester.
func (r *removalPreview) load(saved fleet.Saved) {
	if saved.State == nil && saved.Err == nil {
		return
	}
	r.Skipped = ""
	if saved.State != nil && saved.State.Refused {
		r.Skipped = "the machine was refused before anything was created, so there is nothing to delete"
		return
	}
	credential := r.machine.Credential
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
	r.namespace = settings.Namespace
}

func previewIn(ctx context.Context, client *kube.Client, namespace string, removals []*removalPreview) error {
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
func (r *removalPreview) judgeVM(world *ownership.World) {
	var ruling ownership.Ruling
	if world.VM != nil {
		ruling = r.record.JudgeVM(*world)
	}
	credential := r.machine.Credential
	err := r.record.Confirm(r.namespace, world.VM, ruling, func() (ownership.Harvester, error) {
		return ownership.Harvester{Server: credential.Server(), ID: credential.HarvesterID}, nil
	})
	if err != nil {
		r.Problem = problem.From(err)
	} else if ruling.Fate == ownership.Unknown {
		r.Problem = ownership.OwnerUnknown(r.namespace, r.record.Name, ruling)
	}
	if world.VM != nil && !problem.Is(err, problem.NotHarvester) {
		r.VM = &Ruling{Name: r.record.Name, Fate: ruling.Fate, Reason: ruling.Reason}
	}
	if ruling.Fate != ownership.Delete {
		world.VM = nil
	}
}
