package machine

import (
	"net/http"
	"os"
	"slices"
	"testing"
	"time"

	harvesterv1 "github.com/harvester/harvester/pkg/apis/harvesterhci.io/v1beta1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/rig"
)

func dropQueries(f *rig.Fixture) {
	f.Intercept(func(w http.ResponseWriter, r *http.Request, _ bed.Call, forward http.Handler) {
		r.URL.RawQuery = ""
		forward.ServeHTTP(w, r)
	})
}

func TestAProxyThatDropsQueries(t *testing.T) {
	f := rig.SetUp(t)
	f.Add(f.PVC("archive", nil), &corev1.ConfigMap{ObjectMeta: f.Meta("address-book")}, f.Bystander("a-bystander"))
	foreign := f.Held()
	dropQueries(f)
	machine := member(f, f.Name, "198.51.100.10/24")
	machine.MustCreate()
	machine.ChangeVM(func(vm *kubevirtv1.VirtualMachine) { vm.Annotations[removeAll] = "true" })
	machine.MustRemove(foreign...)

	f.Fails(f.Tool(f.Ctx, "doctor", f.Name), "the dry run was stored", "removed again")
	f.Holds(foreign...)
}

func TestThePluginStopsWhenRancherMachineIsKilled(t *testing.T) {
	f := rig.SetUp(t)
	started := make(chan *os.Process, 1)
	abandoned := make(chan bool, 1)
	f.Answer("create secrets", 1, func(w http.ResponseWriter, r *http.Request, _ bed.Call, forward http.Handler) {
		assert.NoError(t, (<-started).Kill())
		// libmachine's heartbeat would end the plugin too, but only after 5 to 10 s.
		abandoned <- !bed.Sleep(r.Context(), 4*time.Second)
		forward.ServeHTTP(w, r)
	})
	command := f.CreateCommand(f.Ctx)
	require.NoError(t, command.Start())
	started <- command.Process
	require.Error(t, command.Wait())
	require.True(t, <-abandoned)
	f.MustRemove()
}

func TestACloneThatCDICannotMake(t *testing.T) {
	f := rig.SetUp(t)
	image := f.Image("cloned")
	image.Spec.Backend = harvesterv1.VMIBackendCDI
	f.Add(image)
	f.Play(bed.Script{NoStorage: true})
	f.Options["disk-info"] = `{"disks":[{"imageName":"cloned","size":20}]}`
	f.Options["create-timeout"] = "8s"
	f.Answer("watch events", 1, func(w http.ResponseWriter, r *http.Request, _ bed.Call, forward http.Handler) {
		f.Warn(f.Ctx, "DataVolume", ownPVCs(f)[0], "ErrClaimNotValid", "no accessMode specified in StorageProfile")
		forward.ServeHTTP(w, r)
	})
	f.Fails(f.Create(f.Ctx), "VolumeNotReady", "no accessMode specified")
	f.Eventually(func() bool { return slices.Contains(f.Held(), "DataVolume/"+ownPVCs(f)[0]) })
	f.MustRemove()
}

func TestTheSecretOfAKilledCreateIsTakenBack(t *testing.T) {
	f := rig.SetUp(t)
	f.KillCreateBeforeItsVM()
	left := f.StoredSecret()

	user := f.Bystander("borrower")
	user.Spec.Template.Spec.Domain.Devices.Disks = []kubevirtv1.Disk{{Name: "seed"}}
	user.Spec.Template.Spec.Volumes = []kubevirtv1.Volume{{Name: "seed", VolumeSource: kubevirtv1.VolumeSource{
		CloudInitNoCloud: &kubevirtv1.CloudInitNoCloudSource{
			UserDataSecretRef: &corev1.LocalObjectReference{Name: left.Name},
		},
	}}}
	addUntouched(f, user)
	f.Fails(f.Sibling(f.Name).Create(f.Ctx), "NameTaken")
	require.NoError(t, f.Admin.Delete(f.Ctx, user))

	again := f.Sibling(f.Name)
	again.MustCreate("left by an earlier create")
	assert.NotEqual(t, left.UID, again.StoredSecret().UID)
	again.MustRemove()
}
