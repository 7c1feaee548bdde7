package doctor

import (
	"cmp"
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/cluster"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/inventory"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/ownership"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// Removal is what rm would do for one machine. The JSON keys are public.
type Removal struct {
	Machine string `json:"machine"`
	// VM is nil when there is none.
	VM      *Ruling  `json:"vm,omitempty"`
	Volumes []Ruling `json:"volumes"`
	// Problem is why rm would fail. Skipped is why nothing can be said.
	Problem *problem.Problem `json:"problem,omitempty"`
	Skipped string           `json:"skipped,omitempty"`

	machine   *fleet.Machine
	record    machine.Record
	namespace string
}

// Ruling is an object's fate: delete, keep or unknown.
type Ruling struct {
	Name   string         `json:"name"`
	Fate   ownership.Fate `json:"fate"`
	Reason string         `json:"reason"`
}

func previewRemovals(ctx context.Context, f *fleet.Fleet, removals []*Removal) {
	byMachine := map[*fleet.Machine]*Removal{}
	for _, removal := range removals {
		removal.Skipped = "its create job has saved no state yet"
		byMachine[removal.machine] = removal
	}
	err := f.EachSaved(ctx, slices.Collect(maps.Keys(byMachine)), func(m *fleet.Machine, saved fleet.Saved) {
		byMachine[m].load(saved)
	})

	var places []fleet.Place
	waiting := map[fleet.Where][]*Removal{}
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
		preview := func(client *cluster.Client) error {
			return previewIn(ctx, client, n.Namespace, waiting[n.Where])
		}
		if err := n.Read(preview); err != nil {
			for _, removal := range waiting[n.Where] {
				removal.Problem = problem.From(err)
			}
		}
	})
}

// load does what a remove job does before it asks Harvester: it opens the state,
// with the cloud credential as it is now.
func (r *Removal) load(saved fleet.Saved) {
	if saved.State == nil && saved.Err == nil {
		return
	}
	r.Skipped = ""
	if saved.State != nil && saved.State.Refused {
		r.Skipped = "it was refused before anything was created, so there is nothing to delete"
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
	r.record = saved.State.Record(true)
	r.namespace = settings.Namespace
}

func previewIn(ctx context.Context, client *cluster.Client, namespace string, removals []*Removal) error {
	held, err := inventory.Read(ctx, client, namespace)
	if err != nil {
		return err
	}
	// As rm does, this reads the cloud-init of a VM only if that leaves a doubt,
	// and restores only for one that was restored.
	all := ownership.World{
		PVCs: slices.Collect(maps.Values(held.PVCs)), OtherVMs: slices.Collect(maps.Values(held.VMs)),
	}
	doubted := map[string]bool{}
	restored := false
	for _, removal := range removals {
		if vm := held.VMs[removal.record.Name]; vm != nil {
			restored = restored || removal.record.Needs(vm).Restores
			if removal.record.JudgeVM(ownership.World{VM: vm}).Fate != ownership.Delete {
				doubted[manifest.UserDataSecret(vm)] = true
			}
		}
	}
	var secrets map[string]*corev1.Secret
	if len(doubted) > 0 {
		secrets, err = inventory.ByName(ctx, client.Secrets(namespace), func(secret *corev1.Secret) bool {
			return doubted[secret.Name]
		})
		if err != nil && !cluster.Forbidden(err) {
			return err
		}
	}
	if restored {
		if all.Restores, err = client.Restores(namespace).List(ctx, cluster.Selector{}, nil); err != nil {
			return err
		}
	}
	index := ownership.NewIndex(all)
	for _, removal := range removals {
		name := removal.record.Name
		world := ownership.World{
			VM:        held.VMs[name],
			VMI:       held.VMIs[name],
			CloudInit: secrets[manifest.UserDataSecret(held.VMs[name])],
		}
		removal.decide(index.Complete(removal.record.Record, world))
	}
	return nil
}

func (r *Removal) decide(world ownership.World) {
	credential := r.machine.Credential
	decision, err := r.record.PreviewRemoval(r.namespace, world, machine.Harvester{
		Server: credential.Server(), ID: credential.HarvesterID,
	})
	if err != nil {
		r.Problem = problem.From(err)
	}
	if decision.VM.Fate != "" {
		r.VM = &Ruling{Name: r.record.Name, Fate: decision.VM.Fate, Reason: decision.VM.Reason}
	}
	for _, volume := range decision.Volumes {
		r.Volumes = append(r.Volumes, Ruling{Name: volume.PVC.Name, Fate: volume.Fate, Reason: volume.Reason})
	}
	if decision.VM.Fate != ownership.Delete {
		return
	}
	// rm has no need to name these, and an operator wants to see that they stay.
	for _, name := range manifest.AttachedPVCs(world.VM) {
		isRuledOn := func(ruling Ruling) bool {
			return ruling.Name == name
		}
		if !slices.ContainsFunc(r.Volumes, isRuledOn) && !slices.Contains(decision.DataVolumes, name) {
			r.Volumes = append(r.Volumes, Ruling{
				Name:   name,
				Fate:   ownership.Keep,
				Reason: "it was attached, and is not one of the machine's disks",
			})
		}
	}
}
