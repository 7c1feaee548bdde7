package machine

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	harvesterv1 "github.com/harvester/harvester/pkg/apis/harvesterhci.io/v1beta1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/local"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/rig"
)

// forBothDrivers runs a test on a machine with a root and a data disk that the stock driver made, and on one of ours.
func forBothDrivers(t *testing.T, test func(*rig.Fixture)) {
	t.Run("stock", func(t *testing.T) {
		f := rig.SetUp(t)
		f.MadeByStockDriver("every-option")
		test(f)
	})
	t.Run("ours", func(t *testing.T) {
		f := rig.SetUp(t)
		f.Reachable()
		f.Options["disk-info"] = rig.TwoDisks
		f.MustCreate()
		test(f)
	})
}

func saveInForm(f *rig.Fixture, edit func(*kubevirtv1.VirtualMachine)) {
	f.T.Helper()
	vm := f.StoredVM()
	require.NoError(f.T, f.SaveInForm(f.Ctx, vm, func() { edit(vm) }))
}

// ownPVCs names the PVCs of all the VM's disks.
func ownPVCs(f *rig.Fixture) (names []string) {
	for _, volume := range f.VMISpec().Volumes[1:] {
		names = append(names, volume.PersistentVolumeClaim.ClaimName)
	}
	return names
}

// removeInTheEnd is remove for a project in which the garbage collector has work too.
func removeInTheEnd(f *rig.Fixture, left ...string) string {
	f.T.Helper()
	output := f.Succeeds(f.Remove(f.Ctx))
	f.Eventually(func() bool {
		var restores harvesterv1.VirtualMachineRestoreList
		return f.Admin.List(f.Ctx, &restores, client.InNamespace(f.Namespace)) == nil && len(restores.Items) == 0 &&
			len(f.Held()) <= len(left)
	})
	bed.Sleep(f.Ctx, time.Second) // For it to take what it should not.
	f.Holds(left...)
	return output
}

func TestAVMThatWasSavedInHarvestersForm(t *testing.T) {
	t.Parallel()
	forBothDrivers(t, func(f *rig.Fixture) {
		saveInForm(f, func(*kubevirtv1.VirtualMachine) {})
		f.Succeeds(f.Run(f.Ctx, "status"), "Running")
		f.Succeeds(f.Run(f.Ctx, "stop"))
		f.Succeeds(f.Run(f.Ctx, "start"))
		f.MustRemove()
	})
}

func TestAVMThatWasRestoredUnderItsName(t *testing.T) {
	t.Parallel()
	forBothDrivers(t, func(f *rig.Fixture) {
		backup := f.MustBackUp()
		originals := ownPVCs(f)
		f.DeleteVMByHand()
		require.NoError(f.T, f.Restore(f.Ctx, backup, true))
		// Only now: a controller of Harvester's that lags would make them again,
		// or miss a request to delete them with the VM.
		for _, name := range originals {
			require.NoError(f.T, f.Admin.Delete(f.Ctx, f.PVC(name, nil)))
			f.Eventually(func() bool { return !slices.Contains(f.Held(), "PersistentVolumeClaim/"+name) })
		}
		require.Empty(f.T, f.StoredVM().Labels[clusterLabel])
		f.Succeeds(f.Run(f.Ctx, "status"), "Running")
		assert.NotContains(f.T, removeInTheEnd(f), "stays")
	})
}

func TestAVMThatWasRestoredInPlace(t *testing.T) {
	t.Parallel()
	forBothDrivers(t, func(f *rig.Fixture) {
		retained := ownPVCs(f)
		f.Add(f.PVC("archive", nil))
		f.ChangeVM(func(vm *kubevirtv1.VirtualMachine) { bed.Attach(vm, "archive", false) })
		require.NoError(f.T, f.Restore(f.Ctx, f.MustBackUp(), false))
		restored := ownPVCs(f)
		saved := f.Saved()
		require.NotEqual(f.T, retained[0], restored[0])

		// The garbage collector would take the copy of the user's volume with the VM.
		left := slices.Concat(retained, []string{"archive", restored[len(restored)-1]})
		output := removeInTheEnd(f, rig.PVCs(left...)...)
		for _, name := range append(retained, restored[len(restored)-1]) {
			assert.Contains(f.T, output, "volume "+name+" stays")
		}
		f.Save(saved)
		f.MustRemove(rig.PVCs(left...)...)
	})
}

func migrateDisk(f *rig.Fixture, index int) (source, target *corev1.PersistentVolumeClaim) {
	source = f.Disk(index)
	target = f.PVC("faster", nil)
	target.Spec.StorageClassName = ptr.To(bed.LonghornClass)
	target.Spec.VolumeMode = source.Spec.VolumeMode
	f.Add(target)
	require.NoError(f.T, f.MigrateStorage(f.Ctx, f.StoredVM(), source.Name, target.Name))
	return source, target
}

func TestAVMWhoseStorageWasMigrated(t *testing.T) {
	t.Parallel()
	forBothDrivers(t, func(f *rig.Fixture) {
		source, target := migrateDisk(f, 0)
		require.Equal(f.T, target.Name, f.Disk(0).Name)
		assert.Contains(f.T, f.MustRemove(rig.PVCs(source.Name)...), source.Name+" stays")
	})
}

func TestAVolumeThatAUserAttachedUnderADisksName(t *testing.T) {
	t.Parallel()
	forBothDrivers(t, func(f *rig.Fixture) {
		replaced := ownPVCs(f)[:2]
		f.Add(f.PVC("by-kubectl", nil), f.PVC("by-form", nil))
		saveInForm(f, func(vm *kubevirtv1.VirtualMachine) {
			vm.Spec.Template.Spec.Volumes[2].PersistentVolumeClaim.ClaimName = "by-form"
		})
		f.ChangeVM(func(vm *kubevirtv1.VirtualMachine) {
			vm.Spec.Template.Spec.Volumes[1].PersistentVolumeClaim.ClaimName = "by-kubectl"
		})
		assert.Contains(f.T, f.MustRemove(rig.PVCs(append(replaced, "by-kubectl", "by-form")...)...),
			"by-form stays, because it was attached in place of disk-1")
	})
}

func TestADataDiskThatWasDetachedToKeep(t *testing.T) {
	t.Parallel()
	forBothDrivers(t, func(f *rig.Fixture) {
		kept := f.Disk(1).Name
		saved := f.Saved()
		f.ChangeVM(rig.Detach("disk-1"))
		assert.Contains(f.T, f.MustRemove(rig.PVCs(kept)...), "Warning: LeftInPlace: volume "+kept+" stays")
		f.Save(saved)
		assert.Contains(f.T, f.MustRemove(rig.PVCs(kept)...), "Warning: LeftInPlace: volume "+kept+" stays")
	})
}

func TestTheDisksOfAVMThatWasDeletedByHand(t *testing.T) {
	f := rig.SetUp(t)
	f.Options["disk-info"] = rig.TwoDisks
	f.MustCreate()
	disks := rig.PVCs(f.Disk(0).Name, f.Disk(1).Name)
	f.DeleteVMByHand()
	assert.Contains(t, f.MustRemove(disks...), "may have kept this disk on purpose")
}

func TestOldStockStateAndANewMachineOfThatName(t *testing.T) {
	f := rig.SetUp(t)
	f.MadeByStockDriver("dashboard")
	f.DeleteVMByHand()
	f.Eventually(func() bool { return len(f.Held()) == 1 })
	f.Sibling(f.Name).MustCreate()
	assert.Contains(t, f.MustRemove(f.Held()...), "was not made for this machine")
}

func TestAVMWhoseOwnerIsUnknown(t *testing.T) {
	t.Parallel()
	for _, answer := range []string{"take", "leave"} {
		t.Run(answer, func(t *testing.T) {
			f := rig.SetUp(t)
			f.MadeByStockDriver("dashboard")
			saveInForm(f, func(vm *kubevirtv1.VirtualMachine) {
				vm.Spec.Template.Spec.Volumes[0].CloudInitNoCloud.UserData = "#cloud-config\n"
			})
			before := f.Held()
			f.Fails(f.Remove(f.Ctx), "OwnerUnknown",
				fmt.Sprintf("kubectl -n %s annotate --overwrite vm %s %sowner=take", f.Namespace, f.Name,
					rig.OurPrefix))
			f.Fails(f.Run(f.Ctx, "stop"), "OwnerUnknown")
			f.Holds(before...)

			f.ChangeVM(func(vm *kubevirtv1.VirtualMachine) { vm.Annotations[rig.OurPrefix+"owner"] = answer })
			f.MustRemove(map[string][]string{"leave": before}[answer]...)
		})
	}
}

// anotherHarvester is a project that answers as a Harvester does which has never seen this one's VMs.
func anotherHarvester(f *rig.Fixture) *rig.Fixture {
	other := rig.NewFixture(f.T)
	other.Intercept(func(w http.ResponseWriter, r *http.Request, call bed.Call, _ http.Handler) {
		w.Header().Set("Content-Type", "application/json")
		switch {
		case call.Resource == "settings":
			fmt.Fprint(w, `{"kind":"Setting","metadata":{"uid":"another"},"value":"v1.8.0"}`)
		case call.Verb == "list":
			fmt.Fprint(w, `{"metadata":{"resourceVersion":"1"},"items":[]}`)
		default:
			bed.WriteStatus(w, apierrors.NewNotFound(schema.GroupResource{Resource: call.Resource}, call.Name))
		}
	})
	return other
}

func TestGoneCountsOnlyFromTheMachinesOwnHarvester(t *testing.T) {
	t.Parallel()
	forBothDrivers(t, func(f *rig.Fixture) {
		f.Env["HARVESTER_KUBECONFIG_CONTENT"] = anotherHarvester(f).Kubeconfig()
		f.Fails(f.Remove(f.Ctx), "NotHarvester", "was created on")
		f.StoredVM()

		// Rancher has moved. The second rm finds no VM there, and may believe it.
		target, err := url.Parse(f.Server())
		require.NoError(f.T, err)
		proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: target.Scheme, Host: target.Host})
		proxy.Transport = f.CA.Client().Transport
		proxy.FlushInterval = -1
		proxy.ErrorLog = log.New(io.Discard, "", 0)
		moved := local.ServeTLS(f.CA.Issue("127.0.0.1"), proxy)
		defer moved.Close()
		f.Env["HARVESTER_KUBECONFIG_CONTENT"] = strings.Replace(f.Kubeconfig(), "https://"+target.Host, moved.URL, 1)
		saved := f.Saved()
		f.MustRemove()
		f.Save(saved)
		f.MustRemove()
	})
}

func TestTheSameHarvesterImportedAgain(t *testing.T) {
	f := rig.SetUp(t)
	f.MustCreate()
	f.DeleteVMAsAKilledRemoval()
	imported := rig.NewFixture(t)
	f.Add(&rbacv1.RoleBinding{
		ObjectMeta: f.Meta("imported"),
		Subjects:   imported.Subjects(),
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: "edit"},
	})
	f.Env["HARVESTER_KUBECONFIG_CONTENT"] = imported.Kubeconfig()
	f.MustRemove()
}

func TestStateWithoutTheNamesOfItsVolumes(t *testing.T) {
	t.Parallel()
	for _, vmIsGone := range []bool{false, true} {
		t.Run(strconv.FormatBool(vmIsGone), func(t *testing.T) {
			f := rig.SetUp(t)
			f.MustCreate()
			saved := f.Saved()
			delete(saved, "VolumeClaims")
			f.Save(saved)
			if !vmIsGone {
				f.MustRemove()
				return
			}
			root := f.Disk(0).Name
			f.DeleteVMByHand()
			assert.Contains(t, f.MustRemove(rig.PVCs(root)...), root+" stays, because someone else deleted the VM")
		})
	}
}

func TestEveryObjectSaysWhoseItIs(t *testing.T) {
	f := rig.SetUp(t)
	f.MustCreate()
	for _, object := range []client.Object{f.StoredVM(), f.StoredSecret(), f.Disk(0)} {
		labels := object.GetLabels()
		assert.Subset(t, labels, map[string]string{
			rig.OurPrefix + "cluster": "demo",
			rig.OurPrefix + "pool":    "web",
			rig.OurPrefix + "machine": f.Name,
		})
		assert.NotEmpty(t, labels[rig.OurPrefix+"version"])
	}
	assert.NotContains(t, f.Disk(0).Labels, clusterLabel, "a detached disk would go with the cluster")
}
