package e2e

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
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
)

const twoDisks = `{"disks":[{"imageName":"img","size":20},{"storageClassName":"fast","size":5}]}`

// forBothDrivers runs a test on a machine with a root and a data disk that the stock driver made, and on one of ours.
func forBothDrivers(t *testing.T, test func(*fixture)) {
	t.Run("stock", func(t *testing.T) {
		f := setUp(t)
		f.madeByStockDriver("every-option")
		test(f)
	})
	t.Run("ours", func(t *testing.T) {
		f := setUp(t)
		f.reachable()
		f.Options["disk-info"] = twoDisks
		f.create()
		test(f)
	})
}

func (f *fixture) saveInForm(edit func(*kubevirtv1.VirtualMachine)) {
	f.t.Helper()
	vm := f.vm()
	require.NoError(f.t, f.SaveInForm(f.ctx, vm, func() { edit(vm) }))
}

// ownPVCs names the PVCs of all the VM's disks.
func (f *fixture) ownPVCs() (names []string) {
	for _, volume := range f.vmiSpec().Volumes[1:] {
		names = append(names, volume.PersistentVolumeClaim.ClaimName)
	}
	return names
}

func (f *fixture) backUp() *harvesterv1.VirtualMachineBackup {
	f.t.Helper()
	backup, err := f.BackUp(f.ctx, f.vm())
	require.NoError(f.t, err)
	return backup
}

// removeInTheEnd is remove for a project in which the garbage collector has work too.
func (f *fixture) removeInTheEnd(left ...string) string {
	f.t.Helper()
	output := f.succeeds(f.Remove(f.ctx))
	f.eventually(func() bool {
		var restores harvesterv1.VirtualMachineRestoreList
		return f.Admin.List(f.ctx, &restores, client.InNamespace(f.Namespace)) == nil && len(restores.Items) == 0 &&
			len(f.inventory()) <= len(left)
	})
	bed.Sleep(f.ctx, time.Second) // For it to take what it should not.
	f.holds(left...)
	return output
}

func detach(disk string) func(*kubevirtv1.VirtualMachine) {
	return func(vm *kubevirtv1.VirtualMachine) {
		vmi := &vm.Spec.Template.Spec
		vmi.Volumes = slices.DeleteFunc(vmi.Volumes, func(v kubevirtv1.Volume) bool { return v.Name == disk })
		vmi.Domain.Devices.Disks = slices.DeleteFunc(vmi.Domain.Devices.Disks, func(d kubevirtv1.Disk) bool {
			return d.Name == disk
		})
	}
}

func TestAVMThatWasSavedInHarvestersForm(t *testing.T) {
	t.Parallel()
	forBothDrivers(t, func(f *fixture) {
		f.saveInForm(func(*kubevirtv1.VirtualMachine) {})
		f.succeeds(f.Run(f.ctx, "status"), "Running")
		f.succeeds(f.Run(f.ctx, "stop"))
		f.succeeds(f.Run(f.ctx, "start"))
		f.remove()
	})
}

func TestAVMThatWasRestoredUnderItsName(t *testing.T) {
	t.Parallel()
	forBothDrivers(t, func(f *fixture) {
		backup := f.backUp()
		originals := f.ownPVCs()
		f.deleteVMByHand()
		require.NoError(f.t, f.Restore(f.ctx, backup, true))
		// Only now: a controller of Harvester's that lags would make them again,
		// or miss a request to delete them with the VM.
		for _, name := range originals {
			require.NoError(f.t, f.Admin.Delete(f.ctx, f.PVC(name, nil)))
			f.eventually(func() bool { return !slices.Contains(f.inventory(), "PersistentVolumeClaim/"+name) })
		}
		require.Empty(f.t, f.vm().Labels[clusterLabel])
		f.succeeds(f.Run(f.ctx, "status"), "Running")
		assert.NotContains(f.t, f.removeInTheEnd(), "stays")
	})
}

func TestAVMThatWasRestoredInPlace(t *testing.T) {
	t.Parallel()
	forBothDrivers(t, func(f *fixture) {
		retained := f.ownPVCs()
		f.add(f.PVC("archive", nil))
		f.changeVM(func(vm *kubevirtv1.VirtualMachine) { bed.Attach(vm, "archive", false) })
		require.NoError(f.t, f.Restore(f.ctx, f.backUp(), false))
		restored := f.ownPVCs()
		saved := f.saved()
		require.NotEqual(f.t, retained[0], restored[0])

		// The garbage collector would take the copy of the user's volume with the VM.
		left := slices.Concat(retained, []string{"archive", restored[len(restored)-1]})
		output := f.removeInTheEnd(pvcs(left...)...)
		for _, name := range append(retained, restored[len(restored)-1]) {
			assert.Contains(f.t, output, "volume "+name+" stays")
		}
		f.save(saved)
		f.remove(pvcs(left...)...)
	})
}

func TestAVMWhoseStorageWasMigrated(t *testing.T) {
	t.Parallel()
	forBothDrivers(t, func(f *fixture) {
		source := f.pvc(0)
		target := f.PVC("faster", nil)
		target.Spec.StorageClassName = ptr.To(bed.LonghornClass)
		target.Spec.VolumeMode = source.Spec.VolumeMode
		f.add(target)
		require.NoError(f.t, f.MigrateStorage(f.ctx, f.vm(), source.Name, target.Name))
		require.Equal(f.t, target.Name, f.pvc(0).Name)
		assert.Contains(f.t, f.remove(pvcs(source.Name)...), source.Name+" stays")
	})
}

func TestAVolumeThatAUserAttachedUnderADisksName(t *testing.T) {
	t.Parallel()
	forBothDrivers(t, func(f *fixture) {
		replaced := f.ownPVCs()[:2]
		f.add(f.PVC("by-kubectl", nil), f.PVC("by-form", nil))
		f.saveInForm(func(vm *kubevirtv1.VirtualMachine) {
			vm.Spec.Template.Spec.Volumes[2].PersistentVolumeClaim.ClaimName = "by-form"
		})
		f.changeVM(func(vm *kubevirtv1.VirtualMachine) {
			vm.Spec.Template.Spec.Volumes[1].PersistentVolumeClaim.ClaimName = "by-kubectl"
		})
		assert.Contains(f.t, f.remove(pvcs(append(replaced, "by-kubectl", "by-form")...)...),
			"by-form stays, because it was attached in place of disk-1")
	})
}

func TestADataDiskThatWasDetachedToKeep(t *testing.T) {
	t.Parallel()
	forBothDrivers(t, func(f *fixture) {
		kept := f.pvc(1).Name
		saved := f.saved()
		f.changeVM(detach("disk-1"))
		assert.Contains(f.t, f.remove(pvcs(kept)...), "Warning: LeftInPlace: volume "+kept+" stays")
		f.save(saved)
		assert.Contains(f.t, f.remove(pvcs(kept)...), "Warning: LeftInPlace: volume "+kept+" stays")
	})
}

func TestADataDiskOfAVMThatWasDeletedByHand(t *testing.T) {
	f := setUp(t)
	f.Options["disk-info"] = twoDisks
	f.create()
	data := f.pvc(1).Name
	f.deleteVMByHand()
	assert.Contains(t, f.remove(pvcs(data)...), "may have been kept on purpose")
}

func TestOldStockStateAndANewMachineOfThatName(t *testing.T) {
	f := setUp(t)
	f.madeByStockDriver("dashboard")
	f.deleteVMByHand()
	f.eventually(func() bool { return len(f.inventory()) == 1 })
	f.sibling(f.Name).create()
	assert.Contains(t, f.remove(f.inventory()...), "was not made for this machine")
}

func TestAVMWhoseOwnerIsUnknown(t *testing.T) {
	t.Parallel()
	for _, answer := range []string{"take", "leave"} {
		t.Run(answer, func(t *testing.T) {
			f := setUp(t)
			f.madeByStockDriver("dashboard")
			f.saveInForm(func(vm *kubevirtv1.VirtualMachine) {
				vm.Spec.Template.Spec.Volumes[0].CloudInitNoCloud.UserData = "#cloud-config\n"
			})
			before := f.inventory()
			f.fails(f.Remove(f.ctx), "OwnerUnknown",
				fmt.Sprintf("kubectl -n %s annotate --overwrite vm %s %sowner=take", f.Namespace, f.Name, ourPrefix))
			f.fails(f.Run(f.ctx, "stop"), "OwnerUnknown")
			f.holds(before...)

			f.changeVM(func(vm *kubevirtv1.VirtualMachine) { vm.Annotations[ourPrefix+"owner"] = answer })
			f.remove(map[string][]string{"leave": before}[answer]...)
		})
	}
}

// anotherHarvester is a project that answers as a Harvester does which has never seen this one's VMs.
func (f *fixture) anotherHarvester() *fixture {
	other := newFixture(f.t)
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
	forBothDrivers(t, func(f *fixture) {
		f.Env["HARVESTER_KUBECONFIG_CONTENT"] = f.anotherHarvester().Kubeconfig()
		f.fails(f.Remove(f.ctx), "NotHarvester", "was created on")
		f.vm()

		// Rancher has moved. The second rm finds no VM there, and may believe it.
		target, err := url.Parse(f.Server())
		require.NoError(f.t, err)
		proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: target.Scheme, Host: target.Host})
		proxy.Transport = f.CA.Client().Transport
		proxy.FlushInterval = -1
		proxy.ErrorLog = log.New(io.Discard, "", 0)
		moved := bed.ServeTLS(f.CA.Issue("127.0.0.1"), proxy)
		defer moved.Close()
		f.Env["HARVESTER_KUBECONFIG_CONTENT"] = strings.Replace(f.Kubeconfig(), "https://"+target.Host, moved.URL, 1)
		saved := f.saved()
		f.remove()
		f.save(saved)
		f.remove()
	})
}

func TestTheSameHarvesterImportedAgain(t *testing.T) {
	f := setUp(t)
	f.create()
	f.deleteVMByHand()
	imported := newFixture(t)
	f.add(&rbacv1.RoleBinding{
		ObjectMeta: f.Meta("imported"),
		Subjects:   imported.Subjects(),
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: "edit"},
	})
	f.Env["HARVESTER_KUBECONFIG_CONTENT"] = imported.Kubeconfig()
	f.remove()
}

func TestStateWithoutTheNamesOfItsVolumes(t *testing.T) {
	t.Parallel()
	for _, vmIsGone := range []bool{false, true} {
		t.Run(strconv.FormatBool(vmIsGone), func(t *testing.T) {
			f := setUp(t)
			f.create()
			saved := f.saved()
			delete(saved, "VolumeClaims")
			f.save(saved)
			if vmIsGone {
				f.deleteVMByHand()
			}
			f.remove()
		})
	}
}

func TestEveryObjectSaysWhoseItIs(t *testing.T) {
	f := setUp(t)
	f.create()
	for _, object := range []client.Object{f.vm(), f.secret(), f.pvc(0)} {
		labels := object.GetLabels()
		assert.Subset(t, labels, map[string]string{
			ourPrefix + "cluster": "demo",
			ourPrefix + "pool":    "web",
			ourPrefix + "machine": f.Name,
		})
		assert.NotEmpty(t, labels[ourPrefix+"version"])
	}
	assert.NotContains(t, f.pvc(0).Labels, clusterLabel, "a detached disk would go with the cluster")
}
