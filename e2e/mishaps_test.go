package e2e

import (
	"context"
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
)

func (f *fixture) dropQueries() {
	f.Intercept(func(w http.ResponseWriter, r *http.Request, _ bed.Call, forward http.Handler) {
		r.URL.RawQuery = ""
		forward.ServeHTTP(w, r)
	})
}

func TestAProxyThatDropsQueries(t *testing.T) {
	f := setUp(t)
	f.add(f.PVC("archive", nil), &corev1.ConfigMap{ObjectMeta: f.Meta("address-book")}, f.Bystander("a-bystander"))
	foreign := f.inventory()
	f.dropQueries()
	machine := f.member(f.Name, "198.51.100.10/24")
	machine.create()
	machine.changeVM(func(vm *kubevirtv1.VirtualMachine) { vm.Annotations[removeAll] = "true" })
	machine.remove(foreign...)

	f.fails(f.Tool(f.ctx, "doctor", f.Name), "the dry run was stored", "removed again")
	f.holds(foreign...)
}

func TestThePluginStopsWhenRancherMachineIsKilled(t *testing.T) {
	f := setUp(t)
	started := make(chan *os.Process, 1)
	abandoned := make(chan bool, 1)
	f.answer("create secrets", 1, func(w http.ResponseWriter, r *http.Request, _ bed.Call, forward http.Handler) {
		assert.NoError(t, (<-started).Kill())
		// libmachine's heartbeat would end the plugin too, but only after 5 to 10 s.
		abandoned <- !bed.Sleep(r.Context(), 4*time.Second)
		forward.ServeHTTP(w, r)
	})
	command := f.CreateCommand(f.ctx)
	require.NoError(t, command.Start())
	started <- command.Process
	require.Error(t, command.Wait())
	require.True(t, <-abandoned)
	f.remove()
}

func TestACloneThatCDICannotMake(t *testing.T) {
	f := setUp(t)
	image := f.Image("cloned")
	image.Spec.Backend = harvesterv1.VMIBackendCDI
	f.add(image)
	f.Play(bed.Script{NoStorage: true})
	f.Options["disk-info"] = `{"disks":[{"imageName":"cloned","size":20}]}`
	f.Options["create-timeout"] = "8s"
	f.answer("watch events", 1, func(w http.ResponseWriter, r *http.Request, _ bed.Call, forward http.Handler) {
		f.Warn(f.ctx, "DataVolume", f.ownPVCs()[0], "ErrClaimNotValid", "no accessMode specified in StorageProfile")
		forward.ServeHTTP(w, r)
	})
	f.fails(f.Create(f.ctx), "VolumeNotReady", "no accessMode specified")
	f.eventually(func() bool { return slices.Contains(f.inventory(), "DataVolume/"+f.ownPVCs()[0]) })
	f.remove()
}

func TestTheSecretOfAKilledCreateIsTakenBack(t *testing.T) {
	f := setUp(t)
	job, kill := context.WithCancel(f.ctx)
	defer kill()
	f.answer("create virtualmachines", 1, func(_ http.ResponseWriter, r *http.Request, _ bed.Call, _ http.Handler) {
		kill()
		<-r.Context().Done()
	})
	f.fails(f.Create(job))
	left := f.secret()

	user := f.Bystander("borrower")
	user.Spec.Template.Spec.Domain.Devices.Disks = []kubevirtv1.Disk{{Name: "seed"}}
	user.Spec.Template.Spec.Volumes = []kubevirtv1.Volume{{Name: "seed", VolumeSource: kubevirtv1.VolumeSource{
		CloudInitNoCloud: &kubevirtv1.CloudInitNoCloudSource{
			UserDataSecretRef: &corev1.LocalObjectReference{Name: left.Name},
		},
	}}}
	f.addUntouched(user)
	f.fails(f.sibling(f.Name).Create(f.ctx), "NameTaken")
	require.NoError(t, f.Admin.Delete(f.ctx, user))

	again := f.sibling(f.Name)
	again.create("which an earlier create has left")
	assert.NotEqual(t, left.UID, again.secret().UID)
	again.remove()
}
