package ownership

import (
	"fmt"
	mathrand "math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/manifest"
)

func randomHistory(seed uint64) *namespace {
	n := &namespace{random: mathrand.New(mathrand.NewPCG(seed, 11)), vms: map[string]*modelVM{}}
	by := maker(n.random.IntN(3))
	inRancher := n.chance(2)
	key := machineKey
	// Rancher's jobs have no file from which to take a user's key.
	if !inRancher && n.chance(3) {
		key = usersKey
	}
	vm, record := n.create(machineName, by, "firstmachineid", key, ownDisk)
	vm.isTheMachine = true
	record.NameIsUnique = inRancher
	n.record = record
	n.history = []string{
		fmt.Sprintf("seed %d: maker %d, in Rancher %t, shared key %t", seed, by, inRancher, record.KeyIsShared),
	}
	for range n.random.IntN(7) {
		if vm := n.vms[machineName]; vm != nil {
			operation := operations[n.random.IntN(len(operations))]
			n.history = append(n.history, operation.name)
			operation.do(n, vm)
		}
	}
	return n
}

// remove does what rm does with a decision.
func (n *namespace) remove(decision Decision) {
	for _, kept := range decision.With(Keep) {
		if kept.NeedsMark || kept.NeedsRelease {
			kept.PVC.Annotations[manifest.KeptAnnotation] = machineName
		}
		if kept.NeedsRelease {
			kept.PVC.OwnerReferences = nil
		}
	}
	if decision.VM.Fate == Delete {
		n.deleteVM(n.vms[machineName])
	}
	n.volumes = slices.DeleteFunc(n.volumes, func(v *volume) bool { return fateOf(decision, v) == Delete })
}

func fateOf(decision Decision, v *volume) Fate {
	for _, ruled := range decision.Volumes {
		if ruled.PVC.Name == v.Name {
			return ruled.Fate
		}
	}
	return ""
}

// serves reports whether the volume is now one of the machine's own disks.
func (n *namespace) serves(v *volume) bool {
	vm := n.vms[machineName]
	return vm != nil && vm.isTheMachine && v.role == ownDisk &&
		slices.Contains(manifest.AttachedPVCs(vm.VirtualMachine), v.Name)
}

// decideVM checks the ruling on the VM, and answers truthfully if asked.
// It returns the first ruling and the final decision.
func (n *namespace) decideVM(t *testing.T) (Fate, Decision) {
	decision := Decide(n.record, n.world())
	vm := n.vms[machineName]
	first := decision.VM.Fate
	if vm == nil {
		require.Empty(t, first, n.history)
		return first, decision
	}
	if first == Unknown {
		require.Empty(t, decision.Volumes, n.history)
		require.False(t, vm.isTheMachine && !vm.isEdited && !n.record.KeyIsShared, "its own key is proof: %v",
			n.history)
		vm.Annotations[manifest.OwnerAnnotation] = map[bool]string{
			true: manifest.Take, false: manifest.Leave,
		}[vm.isTheMachine]
		decision = Decide(n.record, n.world())
	}
	require.Equal(t, map[bool]Fate{true: Delete, false: Keep}[vm.isTheMachine], decision.VM.Fate, "%s: %v",
		decision.VM.Reason, n.history)
	if alone := n.record.JudgeVM(World{VM: vm.VirtualMachine}); alone.Fate == Delete && first != Unknown {
		require.True(t, vm.isTheMachine, "rm reads no further: %v", n.history)
	}
	return first, decision
}

func TestRandomHistories(t *testing.T) {
	const histories = 10_000
	outcomes := map[string]int{}
	for seed := range uint64(histories) {
		n := randomHistory(seed)
		first, decision := n.decideVM(t)
		outcomes["VM "+string(first)]++
		n.checkNeeds(t, decision)
		n.checkIndex(t, decision)

		var mustStay []*volume
		for _, v := range n.volumes {
			fate := fateOf(decision, v)
			serves := n.serves(v)
			isRootOfAGoneVM := v.role == ownDisk && v.disk == "disk-0" && decision.VM.Fate != Delete
			// With the VM gone, a root disk that was replaced cannot be told from one that was in use.
			mayGo := serves || isRootOfAGoneVM
			if !mayGo || fate == Keep {
				mustStay = append(mustStay, v)
			}
			if serves || (v.role == ownDisk && !v.unmarked) {
				require.NotEmpty(t, fate, "%s stays in silence: %v", v.Name, n.history)
			}
			if serves && !v.unmarked {
				require.Equal(t, Delete, fate, "%s leaks: %v", v.Name, n.history)
			}
			if serves {
				outcomes["own disk "+string(fate)]++
			}
		}
		n.remove(decision)
		n.remove(Decide(n.record, n.world()))
		for _, v := range mustStay {
			require.True(t, slices.Contains(n.volumes, v), "%s is lost: %v", v.Name, n.history)
		}
	}
	t.Log(outcomes)
	for _, outcome := range []string{"VM delete", "VM keep", "VM unknown", "VM "} {
		assert.Greater(t, outcomes[outcome], histories/50, outcome)
	}
}

// checkNeeds shows that what rm reads gives the same deletions as the whole namespace does.
func (n *namespace) checkNeeds(t *testing.T, decision Decision) {
	w := n.world()
	if decision.VM.Fate != Delete {
		w.VM = nil
	}
	needs := n.record.Needs(w.VM)
	if !needs.Restores {
		w.Restores = nil
	}
	w.PVCs = slices.DeleteFunc(w.PVCs, func(pvc *corev1.PersistentVolumeClaim) bool {
		return !slices.Contains(needs.PVCs, pvc.Name) && (!needs.AllPVCs || !Concerns(n.record, w, pvc))
	})
	acted := func(d Decision) (names []string) {
		for _, v := range d.Volumes {
			if v.Fate == Delete || v.NeedsRelease {
				names = append(names, string(v.Fate)+" "+v.PVC.Name)
			}
		}
		return names
	}
	require.Equal(t, acted(decision), acted(DecideVolumes(n.record, w)), n.history)
}

// checkIndex shows that a preview, which cuts the namespace down, rules as the whole namespace does.
func (n *namespace) checkIndex(t *testing.T, decision Decision) {
	whole := n.world()
	indexed := Decide(n.record,
		NewIndex(whole).Complete(n.record, World{VM: whole.VM, VMI: whole.VMI, CloudInit: whole.CloudInit}))
	rulings := func(d Decision) map[string]Ruling {
		byName := map[string]Ruling{"VM": d.VM}
		for _, v := range d.Volumes {
			byName[v.PVC.Name] = v.Ruling
		}
		return byName
	}
	require.Equal(t, rulings(decision), rulings(indexed), n.history)
}
