package e2e

import (
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
)

// shareablePVC is one that Harvester lets several VMs attach, which it refuses for Longhorn's.
func (f *fixture) shareablePVC(name string) *corev1.PersistentVolumeClaim {
	pvc := f.PVC(name, nil)
	pvc.Spec.StorageClassName = ptr.To(bed.SharedClass)
	return pvc
}

func TestWholeClusterDeletion(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		clusterName, survivorsCluster string
		takesLabelled                 bool
	}{
		"a cluster":                      {clusterName: "demo", takesLabelled: true},
		"one from before Rancher 2.11":   {},
		"one that has a living namesake": {clusterName: "demo", survivorsCluster: "demo"},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			f.Options["cluster-name"] = c.clusterName
			f.create()
			disk := f.pvc(0).Name
			f.attachForeignVolumes()
			demo := map[string]string{clusterLabel: "demo"}
			survivor := f.Bystander("survivor", csiInUse, csiShared)
			survivor.Labels = map[string]string{clusterLabel: c.survivorsCluster}
			f.add(f.PVC(csiDetached, demo), f.PVC(csiInUse, demo), f.PVC("labelled", demo), f.shareablePVC(csiShared),
				f.PVC("unlabelled", nil), survivor)
			f.changeVM(func(vm *kubevirtv1.VirtualMachine) {
				bed.Attach(vm, csiShared, true)
				vm.Annotations[removeAll] = "true"
			})

			left := append(pvcs("archive", "labelled", "unlabelled", csiInUse, csiShared), "VirtualMachine/survivor")
			if !c.takesLabelled {
				left = append(left, pvcs(csiDetached)...)
			}
			output := f.remove(left...)
			for _, line := range []string{
				"Deleted volume " + disk, "Deleted volume " + csiVolume, "volume archive stays", csiShared + " stays",
			} {
				assert.Contains(t, output, line)
			}
		})
	}
}

func TestSiblingsDeletedTogetherTakeTheirSharedVolume(t *testing.T) {
	f := setUp(t)
	f.add(f.shareablePVC(csiShared))
	f.Play(bed.Script{Shutdown: time.Second})
	pool := []*fixture{f, f.sibling("demo-web-aaaaa-ccccc")}
	for _, machine := range pool {
		machine.create()
		machine.changeVM(func(vm *kubevirtv1.VirtualMachine) {
			bed.Attach(vm, csiShared, true)
			vm.Annotations[removeAll] = "true"
		})
	}
	var removing sync.WaitGroup
	for _, machine := range pool {
		removing.Go(func() { assert.NoError(t, machine.Remove(f.ctx).Err()) })
	}
	removing.Wait()
	f.holds()
}

func TestRancherAsksForAllVolumesDuringTheRemoval(t *testing.T) {
	f := setUp(t)
	f.Play(bed.Script{Shutdown: 2 * time.Second})
	f.create()
	f.attachForeignVolumes()
	f.answer("delete virtualmachines", 1,
		func(w http.ResponseWriter, r *http.Request, _ bed.Call, forward http.Handler) {
			f.changeVM(func(vm *kubevirtv1.VirtualMachine) { vm.Annotations[removeAll] = "true" })
			forward.ServeHTTP(w, r)
		})
	f.remove(pvcs("archive")...)
}
