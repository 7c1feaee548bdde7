package e2e

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
)

const (
	removeAll    = "harvesterhci.io/removeAllPersistentVolumeClaims"
	clusterLabel = "guestcluster.harvesterhci.io/name"
	// These are named as the guest's CSI driver names a volume.
	csiVolume   = "pvc-00000000-0000-0000-0000-00000000000a"
	csiShared   = "pvc-00000000-0000-0000-0000-00000000000b"
	csiDetached = "pvc-00000000-0000-0000-0000-00000000000c"
	csiInUse    = "pvc-00000000-0000-0000-0000-00000000000d"
)

func pvcs(names ...string) (inventory []string) {
	for _, name := range names {
		inventory = append(inventory, "PersistentVolumeClaim/"+name)
	}
	return inventory
}

// attachForeignVolumes gives the machine a guest cluster's CSI volume and one attached by hand.
func (f *fixture) attachForeignVolumes() {
	f.add(f.PVC(csiVolume, nil), f.PVC("archive", nil))
	f.changeVM(func(vm *kubevirtv1.VirtualMachine) {
		bed.Attach(vm, csiVolume, true)
		bed.Attach(vm, "archive", false)
	})
}

func TestRemovesItsOwnDisksAndNoOthers(t *testing.T) {
	f := setUp(t)
	f.Options["disk-info"] = `{"disks":[{"imageName":"img","size":20},{"storageClassName":"fast","size":5,` +
		`"bus":"scsi","hotPlugAble":true}]}`
	f.create()
	f.attachForeignVolumes()
	// As a failed removal by the stock driver leaves it.
	f.changeVM(func(vm *kubevirtv1.VirtualMachine) {
		vm.Annotations["harvesterhci.io/removedPersistentVolumeClaims"] = "archive"
	})
	f.remove(pvcs(csiVolume, "archive")...)
}

func TestLeavesAVMThatOnlyHasTheName(t *testing.T) {
	f := setUp(t)
	f.create()
	f.deleteVMByHand()
	f.eventually(func() bool { return len(f.inventory()) == 1 })

	namesake := f.sibling(f.Name)
	namesake.create()
	theirs := slices.DeleteFunc(f.inventory(), func(name string) bool {
		return strings.Contains(name, f.saved()["VolumeClaims"].([]any)[0].(string))
	})
	f.sibling(f.Name).refused("NameTaken")
	f.fails(f.Run(f.ctx, "kill"), "VMMissing")
	assert.Contains(t, f.remove(theirs...), "was not made for this machine")
	namesake.remove()
}

func TestRemovesItsVMThoughAnEditDroppedTheID(t *testing.T) {
	f := setUp(t)
	f.create()
	f.changeVM(func(vm *kubevirtv1.VirtualMachine) {
		delete(vm.Annotations, "docker-machine-driver-harvester/machine-id")
	})
	f.remove()
}

func TestLeavesAVolumeThatOnlyHasTheName(t *testing.T) {
	f := setUp(t)
	f.create()
	pvc := f.pvc(0)
	f.deleteVMByHand()
	require.NoError(t, f.Admin.Delete(f.ctx, pvc))
	f.eventually(func() bool { return len(f.inventory()) == 0 })
	f.add(f.PVC(pvc.Name, nil), &corev1.Secret{ObjectMeta: f.Meta(f.Name + "-cloudinit")})
	f.remove("PersistentVolumeClaim/"+pvc.Name, "Secret/"+f.Name+"-cloudinit")

	f.fails(f.Create(f.ctx), "NameTaken", "Secret")
	f.remove("PersistentVolumeClaim/"+pvc.Name, "Secret/"+f.Name+"-cloudinit")
}

func TestRemovesThePVCOfAVMDeletedByHand(t *testing.T) {
	f := setUp(t)
	f.create()
	saved := f.saved()
	f.deleteVMByHand()
	f.remove()
	f.save(saved)
	f.remove()
}

func TestLeavesItsOwnDiskToAVMThatNowUsesIt(t *testing.T) {
	f := setUp(t)
	f.create()
	disk := f.pvc(0).Name
	f.deleteVMByHand()
	f.add(f.Bystander("rescue", disk))
	assert.Contains(t, f.remove("VirtualMachine/rescue", "PersistentVolumeClaim/"+disk), "VM rescue uses it")
}

func TestRemovesAVMThatRefusesUpdates(t *testing.T) {
	t.Parallel()
	for code, times := range map[int]int{http.StatusConflict: 1, http.StatusUnprocessableEntity: -1} {
		t.Run(strconv.Itoa(code), func(t *testing.T) {
			f := setUp(t)
			f.create()
			f.attachForeignVolumes()
			seen := f.answer("patch virtualmachines", times, withStatus(code, "refused"))
			f.remove(pvcs(csiVolume, "archive")...)
			assert.Positive(t, seen.Load())
		})
	}
}

func TestASecondRemovalFinishesWhatHarvesterWouldNot(t *testing.T) {
	t.Parallel()
	for name, hinder := range map[string]func(f *fixture){
		"its controller has not seen the VM": func(f *fixture) {
			f.Play(bed.Script{RefuseControllers: refuse("update virtualmachines$", -1, "etcd is down")})
			f.changeVM(func(vm *kubevirtv1.VirtualMachine) { controllerutil.RemoveFinalizer(vm, harvestersCleanup) })
		},
		"its webhook refuses to update the VM": func(f *fixture) {
			require.NoError(f.t, f.Admin.Delete(f.ctx, f.Network("net-a", "")))
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			f.Options["disk-info"] = `{"disks":[{"imageName":"img","size":20},{"storageClassName":"fast","size":5}]}`
			f.create()
			f.attachForeignVolumes()
			f.changeVM(func(vm *kubevirtv1.VirtualMachine) { vm.Annotations[removeAll] = "true" })
			hinder(f)
			job, kill := context.WithCancel(f.ctx)
			defer kill()
			f.answer("delete virtualmachines", 1,
				func(_ http.ResponseWriter, r *http.Request, call bed.Call, forward http.Handler) {
					takeEffect(r, call, forward)
					kill()
					<-r.Context().Done()
				})
			f.fails(f.Remove(job))

			f.Play(bed.Script{})
			require.NoError(t, client.IgnoreAlreadyExists(f.Bed.Create(f.ctx, f.Network("net-a", "mgmt"))))
			f.eventually(func() bool { return !slices.Contains(f.inventory(), "VirtualMachine/"+f.Name) })
			f.remove(pvcs("archive")...)
		})
	}
}

func TestOutlastsAVolumeWebhookThatHasNotSeenTheVMGo(t *testing.T) {
	f := setUp(t)
	f.create()
	f.deleteVMByHand()
	f.answer("delete persistentvolumeclaims", 2, withStatus(http.StatusConflict,
		`admission webhook "validator.harvesterhci.io" denied the request: `+
			`can not delete the volume which is currently attached to VM`))
	f.remove()
}

func TestRefusesWhenHarvesterWouldDeleteAForeignVolume(t *testing.T) {
	f := setUp(t)
	f.create()
	f.attachForeignVolumes()
	f.changeVM(func(vm *kubevirtv1.VirtualMachine) {
		vm.Annotations["harvesterhci.io/removedPersistentVolumeClaims"] = "archive"
	})
	before := f.inventory()
	// Harvester's real mutator now refuses every update of the VM.
	require.NoError(t, f.Admin.Delete(f.ctx, f.Network("net-a", "")))
	f.fails(f.Remove(f.ctx), "VolumeAtRisk", "archive")
	f.holds(before...)
}

func TestOnlyHarvestersWordCountsAsGone(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		request string
		answer  bed.Interceptor
	}{
		"a refusal that says not found": {
			"delete virtualmachines", withStatus(http.StatusInternalServerError,
				`admission webhook "x" denied the request: backup Not Found`),
		},
		"an ingress's 404":             {"", withText(http.StatusNotFound, "404 page not found")},
		"an ingress's 404 to a delete": {"delete", withText(http.StatusNotFound, "default backend - 404")},
		"Rancher has lost the cluster": {"", asRancher(bed.ClusterRemoved)},
		"a login page":                 {"", withText(http.StatusOK, "<html>Sign in</html>")},
		"a login page to a delete":     {"delete", withText(http.StatusOK, "<html>Sign in</html>")},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			f.create()
			f.answer(c.request, -1, c.answer)
			assert.NotContains(t, strings.ToLower(f.fails(f.Remove(f.ctx))), "not found")
			assert.NotEqual(t, 4, f.Run(f.ctx, "status").ExitCode)
			f.Intercept(nil)
			f.remove()
		})
	}
}

func TestAVMThatStillRunsIsNotReportedRemoved(t *testing.T) {
	f := setUp(t)
	f.Play(bed.Script{Shutdown: time.Hour})
	f.Options["remove-timeout"] = "3s"
	f.create()
	f.fails(f.Remove(f.ctx), "RemoveTimeout", `still has a VMI, which is Running on host "host-1"`)
}

func TestRemovesAVMBeforeAnyControllerHasSeenIt(t *testing.T) {
	f := setUp(t)
	f.Play(bed.Script{RefuseControllers: refuse("", -1, "etcd is down")})
	f.Options["create-timeout"] = "3s"
	f.fails(f.Create(f.ctx), "BootTimeout")
	assert.FileExists(t, f.File("id_rsa"))
	f.remove()
}

func TestUndoesACreateWhileHarvesterIsStillMakingTheVolume(t *testing.T) {
	f := setUp(t)
	making, undone := make(chan struct{}), make(chan struct{})
	begin := sync.OnceFunc(func() { close(making) })
	f.Play(bed.Script{RefuseControllers: func(call bed.Call) *apierrors.StatusError {
		if call.String() == "create persistentvolumeclaims" {
			begin()
			select {
			case <-undone:
			case <-time.After(2 * time.Second):
			}
		}
		return nil
	}})
	f.answer("patch secrets", -1, func(w http.ResponseWriter, r *http.Request, call bed.Call, forward http.Handler) {
		select {
		case <-making:
			withStatus(http.StatusForbidden, "refused")(w, r, call, forward)
		case <-r.Context().Done():
		}
	})
	f.fails(f.Create(f.ctx), "Undoing what was created")
	close(undone)
	time.Sleep(time.Second) // For a volume that comes too late.
	f.holds()
}

func TestAnExpiredToken(t *testing.T) {
	f := setUp(t)
	f.create()
	expired := f.Token()
	f.RenewToken()
	assert.NotContains(t, f.fails(f.Remove(f.ctx), "CredentialRejected", "cloudCredentialSecretName"), expired)

	f.Env["HARVESTER_KUBECONFIG_CONTENT"] = toBase64(f.Kubeconfig())
	f.fails(f.Run(f.ctx, "rm", "-y"), "CredentialRejected")
	f.remove()
}
