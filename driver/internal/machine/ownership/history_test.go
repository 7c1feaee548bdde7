package ownership_test

import (
	"fmt"
	mathrand "math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/inventory"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ownership"
)

func TestRandomHistories(t *testing.T) {
	const histories = 10_000
	outcomes := map[string]int{}
	for seed := range uint64(histories) {
		n := newHistory(seed)
		for range n.random.IntN(8) {
			n.step()
			outcomes["swept"] += n.checkSweep(t)
		}
		n.checkRemoval(t, outcomes)
		for range 3 {
			outcomes["swept"] += n.checkSweep(t)
			n.step()
		}
	}
	t.Log(outcomes)
	for _, outcome := range []string{
		"VM delete", "VM keep", "VM unknown", "VM ", "own disk delete", "own disk keep", "swept",
	} {
		assert.Greater(t, outcomes[outcome], histories/100, outcome)
	}
}

func newHistory(seed uint64) *namespace {
	n := &namespace{random: mathrand.New(mathrand.NewPCG(seed, 11)), vms: map[string]*modelVM{}}
	n.madeBy = maker(n.random.IntN(int(makers)))
	n.restoresOwnVolumes = n.chance(2)
	inRancher := n.chance(2)
	key := machineKey
	// Rancher's jobs have no file from which to take a user's key.
	if !inRancher && n.chance(3) {
		key = usersKey
	}
	vm, record := n.create(machineName, n.madeBy, "firstmachineid", key, ownDisk)
	vm.isTheMachine = true
	record.NameIsUnique = inRancher
	n.record = record
	n.history = []string{
		fmt.Sprintf("seed %d: maker %d, in Rancher %t, shared key %t", seed, n.madeBy, inRancher, record.KeyIsShared),
	}
	return n
}

// step does one thing, an hour after the last.
func (n *namespace) step() {
	n.now += 3600
	if vm := n.vms[machineName]; vm != nil && vm.DeletionTimestamp == nil && !n.chance(4) {
		operation := operations[n.random.IntN(len(operations))]
		n.history = append(n.history, operation.name)
		operation.do(n, vm)
	} else if len(n.volumes) > 0 {
		happening, v := happenings[n.random.IntN(len(happenings))], n.volumes[n.random.IntN(len(n.volumes))]
		n.history = append(n.history, happening.name+" ("+v.Name+")")
		happening.do(n, v)
	}
}

// checkSweep plays leftovers --delete with no names, and returns how many it has deleted.
func (n *namespace) checkSweep(t *testing.T) (deleted int) {
	var (
		rancher ownership.Rancher
		failing string
	)
	if n.chance(2) {
		rancher.Machines = map[string]bool{machineName: n.record.NameIsUnique && !n.isRemoved}
		if n.chance(2) {
			rancher.NamedClusters = map[string]bool{"shop": true}
			rancher.OtherClusters = map[string]bool{"prod": n.chance(2)}
		}
	}
	if n.chance(4) {
		failing = sweptKinds[n.random.IntN(len(sweptKinds))]
	}
	held, err := n.source(failing).ReadHoldings(t.Context())
	require.Equal(t, failing != "", err != nil, n.history)

	for _, leftover := range ownership.Leftovers(held, rancher) {
		if leftover.Kind != ownership.VMKind {
			v := n.volume(leftover.Object.GetName())
			require.False(t, v.isProtected, "%s could be deleted by name, though a person has kept it: %v", v.Name, n.history)
		}
		if !rancher.DeletesByDefault(leftover) {
			continue
		}
		require.Equal(t, ownership.VolumeKind, leftover.Kind, n.history)
		v := n.volume(leftover.Object.GetName())
		machine := v.Labels[manifest.MachineLabel]
		for fault, isSo := range map[string]bool{
			"a read has failed":         failing != "",
			"it may hold data":          !v.isCondemned,
			"rm has said that it stays": v.wasKept,
			"a VM uses it":              n.isInUse(v),
			"something depends on it":   n.hasDependent(v),
			"its machine is there":      n.vms[machine] != nil || rancher.Machines[machine],
			"it is another cluster's":   v.role == neighbours && rancher.NamedClusters != nil,
		} {
			require.False(t, isSo, "%s is swept, though %s: %v", v.Name, fault, n.history)
		}
		n.volumes = slices.DeleteFunc(n.volumes, func(other *volume) bool { return other == v })
		deleted++
	}
	return deleted
}

func (n *namespace) checkRemoval(t *testing.T, outcomes map[string]int) {
	first, decision := n.decideVM(t)
	outcomes["VM "+string(first)]++
	n.history = append(n.history, "rm")

	var mustStay []*volume
	for _, v := range n.volumes {
		ruled := rulingOn(decision, v)
		mayGo, mustGo := n.fateOf(v, decision)
		if !mayGo || ruled.Fate == ownership.Keep {
			mustStay = append(mustStay, v)
		}
		if mayGo || v.role == ownDisk && !v.unmarked {
			require.NotEmpty(t, ruled.Fate, "%s stays in silence: %v", v.Name, n.history)
		}
		if mustGo {
			require.Equal(t, ownership.Delete, ruled.Fate, "%s leaks, because %s: %v", v.Name, ruled.Reason, n.history)
		}
		if n.serves(v) {
			outcomes["own disk "+string(ruled.Fate)]++
		}
	}
	// An earlier release's rm is played as one that marks nothing.
	marks := n.madeBy == byToday || n.chance(2)
	n.remove(t, decision, marks)
	if marks {
		n.remove(t, n.decide(t), marks)
	}
	for _, v := range mustStay {
		require.True(t, slices.Contains(n.volumes, v), "%s is lost: %v", v.Name, n.history)
	}
	n.isRemoved = true
}

// fateOf is the truth about a volume.
func (n *namespace) fateOf(v *volume, decision verdict) (mayGo, mustGo bool) {
	vm := n.vms[machineName]
	if v.isProtected || vm != nil && vm.isTheMachine && slices.Contains(vm.spared, v) {
		return false, false
	}
	for _, other := range n.vms {
		if (other != vm || !vm.isTheMachine) && slices.Contains(manifest.UsedPVCs(other.VirtualMachine), v.Name) {
			return false, false
		}
	}
	if decision.VM.Fate != ownership.Delete {
		return v.isCondemned && v.role == ownDisk, false
	}
	if v.role == guests && ownership.RemovesAll(vm.VirtualMachine) {
		isAttached := slices.Contains(manifest.AttachedPVCs(vm.VirtualMachine), v.Name)
		return isAttached, isAttached
	}
	if _, hasList := vm.Annotations[manifest.RemovedPVCsAnnotation]; vm.DeletionTimestamp != nil && !hasList {
		return false, false // As once the VM is gone.
	}
	return n.serves(v), n.serves(v) && !v.unmarked
}

// serves reports whether the volume is now one of the machine's own disks.
func (n *namespace) serves(v *volume) bool {
	vm := n.vms[machineName]
	return vm != nil && vm.isTheMachine && v.role == ownDisk &&
		slices.Contains(manifest.AttachedPVCs(vm.VirtualMachine), v.Name)
}

func rulingOn(decision verdict, v *volume) ownership.Volume {
	for _, ruled := range decision.Volumes {
		if ruled.PVC.Name == v.Name {
			return ruled
		}
	}
	return ownership.Volume{}
}

// verdict is on the VM, which has no fate when there is none, and on the rest.
type verdict struct {
	VM ownership.Ruling
	ownership.Decision
}

// decide has only what the real reader fetches, and checks that the whole namespace would give the same.
func (n *namespace) decide(t *testing.T) verdict {
	c := &inventory.Case{Machine: n.record}
	source := n.source("")
	require.NoError(t, source.ReadVMs(t.Context(), c))
	var ruling ownership.Ruling
	if c.World.VM != nil {
		ruling = n.record.JudgeVM(c.World)
	}
	if ruling.Fate == ownership.Unknown {
		return verdict{VM: ruling}
	}
	whole := n.world()
	if ruling.Fate == ownership.Keep {
		c.World.VM, whole.VM = nil, nil
	}
	require.NoError(t, source.ReadVolumes(t.Context(), c))
	decision := c.Decide()
	require.Equal(t, acts(ownership.DecideVolumes(n.record, whole)), acts(decision), n.history)
	return verdict{ruling, decision}
}

func acts(decision ownership.Decision) (all []string) {
	for _, v := range decision.Volumes {
		all = append(all, fmt.Sprint(v.PVC.Name, v.Fate, v.NeedsMark, v.NeedsRelease))
	}
	return append(all, fmt.Sprint(decision.SharedSecrets))
}

// decideVM checks the ruling on the VM, and answers truthfully if asked.
// It returns the first ruling and the final decision.
func (n *namespace) decideVM(t *testing.T) (ownership.Fate, verdict) {
	decision := n.decide(t)
	vm := n.vms[machineName]
	first := decision.VM.Fate
	if vm == nil {
		require.Empty(t, first, n.history)
		return first, decision
	}
	answer, fate := manifest.Leave, ownership.Keep
	if vm.isTheMachine {
		answer, fate = manifest.Take, ownership.Delete
	}
	if first == ownership.Unknown {
		hasOwnKey := vm.isTheMachine && !vm.isEdited && !n.record.KeyIsShared
		require.False(t, hasOwnKey, "its own key is proof: %v", n.history)
		vm.Annotations[manifest.OwnerAnnotation] = answer
		decision = n.decide(t)
	}
	require.Equal(t, fate, decision.VM.Fate, "%s: %v", decision.VM.Reason, n.history)
	return first, decision
}

// remove does what rm does with a decision.
func (n *namespace) remove(t *testing.T, decision verdict, marks bool) {
	for _, kept := range decision.With(ownership.Keep) {
		if v := n.volume(kept.PVC.Name); v.role != foreign {
			v.wasKept = true
		}
		if kept.NeedsMark && marks {
			kept.PVC.Annotations[manifest.KeptAnnotation] = machineName
		}
		if kept.NeedsRelease {
			kept.PVC.OwnerReferences = nil
		}
	}
	if vm := n.vms[machineName]; decision.VM.Fate == ownership.Delete {
		n.removeVM(t, vm, decision)
	}
	n.volumes = slices.DeleteFunc(n.volumes, func(v *volume) bool { return rulingOn(decision, v).Fate == ownership.Delete })
}

func (n *namespace) removeVM(t *testing.T, vm *modelVM, decision verdict) {
	secret := n.secretOf(vm)
	if n.record.JudgeSecret(secret, vm.VirtualMachine, decision.Decision).Fate == ownership.Keep {
		secret.OwnerReferences = []metav1.OwnerReference{}
	}
	n.deleteVM(vm)
	for _, other := range n.vms {
		isUsed := slices.Contains(manifest.UsedSecrets(other.VirtualMachine), secret.Name)
		if isUsed && !slices.Contains(n.secrets, secret) {
			require.Fail(t, "a Secret that another VM uses is lost", n.history)
		}
	}
}
