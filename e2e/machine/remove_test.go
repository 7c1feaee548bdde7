package machine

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
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/rig"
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

// attachForeignVolumes gives the machine a guest cluster's CSI volume and one attached by hand.
func attachForeignVolumes(f *rig.Fixture) {
	f.Add(f.PVC(csiVolume, nil), f.PVC("archive", nil))
	f.ChangeVM(func(vm *kubevirtv1.VirtualMachine) {
		bed.Attach(vm, csiVolume, true)
		bed.Attach(vm, "archive", false)
	})
}

func TestRemovesItsOwnDisksAndNoOthers(t *testing.T) {
	f := rig.SetUp(t)
	f.Options["disk-info"] = `{"disks":[{"imageName":"img","size":20},{"storageClassName":"fast","size":5,` +
		`"bus":"scsi","hotPlugAble":true}]}`
	f.MustCreate()
	attachForeignVolumes(f)
	// As a failed removal by the stock driver leaves it.
	f.ChangeVM(func(vm *kubevirtv1.VirtualMachine) {
		vm.Annotations["harvesterhci.io/removedPersistentVolumeClaims"] = "archive"
	})
	f.MustRemove(rig.PVCs(csiVolume, "archive")...)
}

func TestLeavesAVMThatOnlyHasTheName(t *testing.T) {
	f := rig.SetUp(t)
	f.MustCreate()
	root := f.Disk(0).Name
	f.DeleteVMByHand()
	f.Eventually(func() bool { return len(f.Held()) == 1 })

	namesake := f.Sibling(f.Name)
	namesake.MustCreate()
	held := f.Held()
	f.Sibling(f.Name).Refused("NameTaken")
	f.Fails(f.Run(f.Ctx, "kill"), "VMMissing")
	assert.Contains(t, f.MustRemove(held...), "was not made for this machine")
	namesake.MustRemove(rig.PVCs(root)...)
}

func TestRemovesItsVMThoughAnEditDroppedTheID(t *testing.T) {
	f := rig.SetUp(t)
	f.MustCreate()
	f.ChangeVM(func(vm *kubevirtv1.VirtualMachine) {
		delete(vm.Annotations, "docker-machine-driver-harvester/machine-id")
	})
	f.MustRemove()
}

func TestLeavesAVolumeThatOnlyHasTheName(t *testing.T) {
	f := rig.SetUp(t)
	f.MustCreate()
	pvc := f.Disk(0)
	f.DeleteVMByHand()
	require.NoError(t, f.Admin.Delete(f.Ctx, pvc))
	f.Eventually(func() bool { return len(f.Held()) == 0 })
	f.Add(f.PVC(pvc.Name, nil), &corev1.Secret{ObjectMeta: f.Meta(f.Name + "-cloudinit")})
	f.MustRemove("PersistentVolumeClaim/"+pvc.Name, "Secret/"+f.Name+"-cloudinit")

	f.Fails(f.Create(f.Ctx), "NameTaken", "Secret")
	f.MustRemove("PersistentVolumeClaim/"+pvc.Name, "Secret/"+f.Name+"-cloudinit")
}

func TestKeepsARootDiskThatWasUntickedInHarvestersDialog(t *testing.T) {
	f := rig.SetUp(t)
	f.MustCreate()
	saved, root := f.Saved(), f.Disk(0).Name
	f.ChangeVM(func(vm *kubevirtv1.VirtualMachine) {
		vm.Annotations["harvesterhci.io/removedPersistentVolumeClaims"] = ""
	})
	f.DeleteVMByHand()
	assert.Contains(t, f.MustRemove(rig.PVCs(root)...), root+" stays, because someone else deleted the VM")
	f.Save(saved)
	f.MustRemove(rig.PVCs(root)...)
}

func TestLeavesItsOwnDiskToAVMThatNowUsesIt(t *testing.T) {
	f := rig.SetUp(t)
	f.MustCreate()
	disk := f.Disk(0).Name
	f.DeleteVMAsAKilledRemoval()
	f.Add(f.Bystander("rescue", disk))
	assert.Contains(t, f.MustRemove("VirtualMachine/rescue", "PersistentVolumeClaim/"+disk), "VM rescue uses it")
}

func TestRemovesAVMThatRefusesUpdates(t *testing.T) {
	t.Parallel()
	for code, times := range map[int]int{http.StatusConflict: 1, http.StatusUnprocessableEntity: -1} {
		t.Run(strconv.Itoa(code), func(t *testing.T) {
			f := rig.SetUp(t)
			f.MustCreate()
			attachForeignVolumes(f)
			seen := f.Answer("patch virtualmachines", times, rig.WithStatus(code, "refused"))
			f.MustRemove(rig.PVCs(csiVolume, "archive")...)
			assert.Positive(t, seen.Load())
		})
	}
}

func TestASecondRemovalFinishesWhatHarvesterWouldNot(t *testing.T) {
	t.Parallel()
	for name, hinder := range map[string]func(f *rig.Fixture){
		"its controller has not seen the VM": func(f *rig.Fixture) {
			f.Play(bed.Script{RefuseControllers: rig.Refuse("update virtualmachines$", -1, "etcd is down")})
			f.ChangeVM(func(vm *kubevirtv1.VirtualMachine) { controllerutil.RemoveFinalizer(vm, rig.HarvestersCleanup) })
		},
		"its webhook refuses to update the VM": func(f *rig.Fixture) {
			require.NoError(f.T, f.Admin.Delete(f.Ctx, f.Network("net-a", "")))
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := rig.SetUp(t)
			f.Options["disk-info"] = `{"disks":[{"imageName":"img","size":20},{"storageClassName":"fast","size":5}]}`
			f.MustCreate()
			attachForeignVolumes(f)
			f.ChangeVM(func(vm *kubevirtv1.VirtualMachine) { vm.Annotations[removeAll] = "true" })
			hinder(f)
			job, kill := context.WithCancel(f.Ctx)
			defer kill()
			f.Answer("delete virtualmachines", 1,
				func(_ http.ResponseWriter, r *http.Request, call bed.Call, forward http.Handler) {
					rig.TakeEffect(r, call, forward)
					kill()
					<-r.Context().Done()
				})
			f.Fails(f.Remove(job))

			f.Play(bed.Script{})
			require.NoError(t, client.IgnoreAlreadyExists(f.Bed.Create(f.Ctx, f.Network("net-a", "mgmt"))))
			f.Eventually(func() bool { return !slices.Contains(f.Held(), "VirtualMachine/"+f.Name) })
			f.MustRemove(rig.PVCs("archive")...)
		})
	}
}

func TestOutlastsAVolumeWebhookThatHasNotSeenTheVMGo(t *testing.T) {
	f := rig.SetUp(t)
	f.MustCreate()
	f.DeleteVMAsAKilledRemoval()
	f.Answer("delete persistentvolumeclaims", 2, rig.WithStatus(http.StatusConflict,
		`admission webhook "validator.harvesterhci.io" denied the request: `+
			`can not delete the volume which is currently attached to VM`))
	f.MustRemove()
}

func TestRefusesWhenHarvesterWouldDeleteAForeignVolume(t *testing.T) {
	f := rig.SetUp(t)
	f.MustCreate()
	attachForeignVolumes(f)
	f.ChangeVM(func(vm *kubevirtv1.VirtualMachine) {
		vm.Annotations["harvesterhci.io/removedPersistentVolumeClaims"] = "archive"
	})
	before := f.Held()
	// Harvester's real mutator now refuses every update of the VM.
	require.NoError(t, f.Admin.Delete(f.Ctx, f.Network("net-a", "")))
	f.Fails(f.Remove(f.Ctx), "VolumeAtRisk", "archive")
	f.Holds(before...)
}

func TestOnlyHarvestersWordCountsAsGone(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		request string
		answer  bed.Interceptor
	}{
		"a refusal that says not found": {
			"delete virtualmachines", rig.WithStatus(http.StatusInternalServerError,
				`admission webhook "x" denied the request: backup Not Found`),
		},
		"an ingress's 404":             {"", rig.WithText(http.StatusNotFound, "404 page not found")},
		"an ingress's 404 to a delete": {"delete", rig.WithText(http.StatusNotFound, "default backend - 404")},
		"Rancher has lost the cluster": {"", rig.AsRancher(bed.ClusterRemoved)},
		"a login page":                 {"", rig.WithText(http.StatusOK, "<html>Sign in</html>")},
		"a login page to a delete":     {"delete", rig.WithText(http.StatusOK, "<html>Sign in</html>")},
	} {
		t.Run(name, func(t *testing.T) {
			f := rig.SetUp(t)
			f.MustCreate()
			f.Answer(c.request, -1, c.answer)
			assert.NotContains(t, strings.ToLower(f.Fails(f.Remove(f.Ctx))), "not found")
			assert.NotEqual(t, 4, f.Run(f.Ctx, "status").ExitCode)
			f.Intercept(nil)
			f.MustRemove()
		})
	}
}

func TestAVMThatStillRunsIsNotReportedRemoved(t *testing.T) {
	f := rig.SetUp(t)
	f.Play(bed.Script{Shutdown: time.Hour})
	f.Options["remove-timeout"] = "3s"
	f.MustCreate()
	f.Fails(f.Remove(f.Ctx), "RemoveTimeout", `still has a VMI, which is Running on host "host-1"`)
}

func TestRemovesAVMBeforeAnyControllerHasSeenIt(t *testing.T) {
	f := rig.SetUp(t)
	f.Play(bed.Script{RefuseControllers: rig.Refuse("", -1, "etcd is down")})
	f.Options["create-timeout"] = "3s"
	f.Fails(f.Create(f.Ctx), "BootTimeout")
	assert.FileExists(t, f.File("id_rsa"))
	f.MustRemove()
}

func TestUndoesACreateWhileHarvesterIsStillMakingTheVolume(t *testing.T) {
	f := rig.SetUp(t)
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
	f.Answer("patch secrets", -1, func(w http.ResponseWriter, r *http.Request, call bed.Call, forward http.Handler) {
		select {
		case <-making:
			rig.WithStatus(http.StatusForbidden, "refused")(w, r, call, forward)
		case <-r.Context().Done():
		}
	})
	f.Fails(f.Create(f.Ctx), "Undoing what was created")
	close(undone)
	time.Sleep(time.Second) // For a volume that comes too late.
	f.Holds()
}

func TestAnExpiredToken(t *testing.T) {
	f := rig.SetUp(t)
	f.MustCreate()
	expired := f.Token()
	f.RenewToken()
	assert.NotContains(t, f.Fails(f.Remove(f.Ctx), "CredentialRejected", "rancher credential"), expired)

	f.Env["HARVESTER_KUBECONFIG_CONTENT"] = rig.ToBase64(f.Kubeconfig())
	f.Fails(f.Run(f.Ctx, "rm", "-y"), "CredentialRejected")
	f.MustRemove()
}

func TestAVMThatSomeoneIsDeletingKeepsTheDisksThatTheyUnticked(t *testing.T) {
	f := rig.SetUp(t)
	f.Play(bed.Script{Shutdown: 3 * time.Second})
	f.Options["disk-info"] = rig.TwoDisks
	f.MustCreate()
	root, data := f.Disk(0).Name, f.Disk(1).Name
	// As Harvester's dialog does by default.
	f.ChangeVM(func(vm *kubevirtv1.VirtualMachine) {
		vm.Annotations["harvesterhci.io/removedPersistentVolumeClaims"] = root
	})
	require.NoError(t, f.Admin.Delete(f.Ctx, f.StoredVM()))
	assert.Contains(t, f.MustRemove(rig.PVCs(data)...),
		data+" stays, because whoever is deleting the VM chose to keep it")
	assert.Regexp(t, "Kept and unused(?s).*"+data+" +5Gi",
		f.CLI("", "leftovers", f.KubeconfigFlag(), "-n", f.Namespace).Stdout)
}
