package ownership_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/inventory"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ownership"
)

func TestTheRemovalOfARestoredVMNeedsTheListOfPVCs(t *testing.T) {
	s := newScene(byToday)
	s.restore(0)
	read := &inventory.Case{Machine: s.record, World: ownership.World{VM: s.vm.VirtualMachine}}
	assert.ErrorContains(t, s.source("PVCs").ReadVolumes(t.Context(), read), "cannot list PVCs")
}

func TestWhichUnfinishedClonesGo(t *testing.T) {
	for name, c := range map[string]struct {
		arrange func(*scene)
		goes    bool
	}{
		"one with no PVC":          {func(s *scene) { s.drop(s.root) }, true},
		"not one that has its PVC": {func(s *scene) { s.drop(s.data) }, false},
		"nor one that another VM uses": {func(s *scene) {
			s.drop(s.root)
			s.newVM("other").attach("root", s.root.Name, false)
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(byToday)
			c.arrange(s)
			clones := ownership.DecideVolumes(s.record, s.world()).DataVolumes
			assert.Equal(t, c.goes, slices.Equal(clones, []string{s.root.Name}), clones)
			assert.Equal(t, c.goes, len(clones) > 0)
		})
	}
}

func TestWhoseSecretItIs(t *testing.T) {
	s := newScene(byToday)
	for name, c := range map[string]struct {
		meta metav1.ObjectMeta
		want ownership.Fate
	}{
		"it has the machine's ID": {metav1.ObjectMeta{Labels: s.data.Labels}, ownership.Delete},
		"the VM owns it":          {metav1.ObjectMeta{OwnerReferences: manifest.OwnedBy(s.vm.VirtualMachine)}, ownership.Delete},
		"it has another ID":       {metav1.ObjectMeta{Labels: map[string]string{manifest.MachineID: "other"}}, ""},
		"it only has the name":    {metav1.ObjectMeta{}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			ruling := s.record.JudgeSecret(&corev1.Secret{ObjectMeta: c.meta}, s.vm.VirtualMachine, ownership.Decision{})
			assert.Equal(t, c.want, ruling.Fate)
		})
	}
}

func TestWhichChangesOfAVMNeedANewDecision(t *testing.T) {
	for name, change := range map[string]func(*scene){
		"an edit in the form": func(s *scene) { s.vm.Labels[manifest.CreatorLabel] = "harvester" },
		"a restore":           func(s *scene) { s.vm.Annotations[restoreName] = "back" },
		"a detached disk":     (*scene).detachData,
		"Rancher's request":   (*scene).deleteCluster,
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(byToday)
			before := s.vm.DeepCopy()
			s.vm.Status.Ready = true
			assert.True(t, ownership.DecidesAlike(before, s.vm.VirtualMachine))
			change(s)
			assert.False(t, ownership.DecidesAlike(before, s.vm.VirtualMachine))
		})
	}
}
