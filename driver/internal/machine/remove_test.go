package machine

import (
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rancher/machine/libmachine/state"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ownership"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/testkit/standin"
)

const (
	vmKey       = "virtualmachines/web-1"
	diskKey     = "persistentvolumeclaims/web-1-disk-0-abcde"
	attachedKey = "persistentvolumeclaims/attached"
	csiKey      = "persistentvolumeclaims/" + csiName
	csiName     = "pvc-00000000-0000-0000-0000-000000000001"
	secretKey   = "secrets/web-1-cloudinit"
	settingKey  = "settings/server-version"
)

const harvestersFinalizer = "wrangler.cattle.io/VMController.CleanupPVCAndSnapshot"

// vmWith is a VM with its own disk, a CSI volume and an attached one. annotations is the inside of a JSON object.
func vmWith(annotations string) string {
	return `{"metadata": {"labels": {"harvesterhci.io/creator": "docker-machine-driver-harvester"},
			"finalizers": ["` + harvestersFinalizer + `"], "annotations": {` + annotations + `}},
		"spec": {"runStrategy": "Halted", "template": {"spec": {"volumes": [
			{"name": "disk-0", "persistentVolumeClaim": {"claimName": "web-1-disk-0-abcde"}},
			{"name": "` + csiName + `", "persistentVolumeClaim": {"claimName": "` + csiName + `", "hotpluggable": true}},
			{"name": "extra", "persistentVolumeClaim": {"claimName": "attached"}}]}}}}`
}

const ownID = `"docker-machine-driver-harvester/machine-id": "id-1"`

// machineOn returns the machine id-1, and a stand-in that holds its parts and this VM, unless that is empty.
func machineOn(t *testing.T, vm string) (*Machine, *standin.API) {
	labelled := `{"metadata": {"labels": {` + ownID + `}}}`
	objects := map[string]string{diskKey: labelled, secretKey: labelled, attachedKey: "{}", csiKey: "{}", settingKey: "{}"}
	if vm != "" {
		objects[vmKey] = vm
	}
	api := standin.Start(t, objects)
	settings, report := spec.ParseSettings(spec.Values{
		"kubeconfig-content": api.Kubeconfig(),
		"vm-namespace":       "lab",
		"remove-timeout":     "20s",
	})
	require.NoError(t, report.Err())
	m, err := New(settings, NewLog(t.Output()))
	require.NoError(t, err)
	m.SavedMachine = ownership.SavedMachine{
		HarvesterID: settingKey,
		Name:        "web-1",
		ID:          "id-1",
		PVCs:        []string{path.Base(diskKey)},
		Disks:       []spec.Disk{{Name: "disk-0", Image: spec.Ref{Name: "img"}}},
	}
	return m, api
}

func codeOf(err error) problem.Code {
	if err == nil {
		return ""
	}
	return problem.From(err).Code
}

func TestWhatARemovalDeletes(t *testing.T) {
	const listsAttached = ownID + `, "harvesterhci.io/removedPersistentVolumeClaims": "attached"`
	refusesUpdates := map[string]int{"PATCH virtualmachines": http.StatusUnprocessableEntity}
	ownParts := []string{vmKey, diskKey, secretKey}
	for name, c := range map[string]struct {
		vm      string
		refuse  map[string]int
		code    problem.Code
		deleted []string
	}{
		"its own VM": {vm: vmWith(ownID), deleted: ownParts},
		"no VM":      {deleted: []string{secretKey}},
		"another machine's VM": {
			vm: vmWith(`"docker-machine-driver-harvester/machine-id": "id-2"`), deleted: []string{secretKey},
		},
		"a VM in doubt":     {vm: vmWith(""), code: problem.OwnerUnknown},
		"one that is taken": {vm: vmWith(`"docker-machine-driver-harvester/owner": "take"`), deleted: ownParts},
		"the whole cluster": {
			vm:      vmWith(ownID + `, "harvesterhci.io/removeAllPersistentVolumeClaims": "true"`),
			deleted: append(ownParts, csiKey),
		},
		"a VM that refuses updates": {vm: vmWith(ownID), refuse: refusesUpdates, deleted: ownParts},
		"and would take another's volume": {
			vm:     vmWith(listsAttached),
			refuse: refusesUpdates,
			code:   problem.VolumeAtRisk,
		},
		"a volume that stays, and may not be marked": {
			vm: vmWith(ownID), refuse: map[string]int{"PATCH persistentvolumeclaims": 403}, deleted: ownParts,
		},
		"a list of volumes that fails": {
			vm: vmWith(ownID), refuse: map[string]int{"GET persistentvolumeclaims": 400}, code: problem.Denied,
		},
		"a listed volume that cannot be read": {
			vm:     vmWith(ownID + `, "harvesterhci.io/removedPersistentVolumeClaims": "unknown"`),
			refuse: map[string]int{"PATCH virtualmachines": 422, "GET persistentvolumeclaims/unknown": 403},
			code:   problem.VolumeAtRisk,
		},
		"a VM that may not be deleted": {
			vm: vmWith(ownID), refuse: map[string]int{"DELETE virtualmachines": 403}, code: problem.Forbidden,
		},
		"a VM that may not be read": {
			vm:     vmWith(ownID),
			refuse: map[string]int{"GET virtualmachines": 403},
			code:   problem.Forbidden,
		},
		"a volume that may not be deleted": {
			vm: vmWith(ownID), refuse: map[string]int{"DELETE persistentvolumeclaims": 403},
			code: problem.Forbidden, deleted: []string{vmKey, secretKey},
		},
	} {
		t.Run(name, func(t *testing.T) {
			m, api := machineOn(t, c.vm)
			for request, status := range c.refuse {
				api.Refuse(request, status)
			}
			before := api.Keys()

			err := m.Remove(t.Context())
			assert.Equal(t, c.code, codeOf(err), err)
			assert.ElementsMatch(t, c.deleted, slices.DeleteFunc(before, func(key string) bool {
				return slices.Contains(api.Keys(), key)
			}))
		})
	}
}

func TestOnlyAVMThatHarvesterHasNotSeenIsWaitedFor(t *testing.T) {
	for finalizer, isAwaited := range map[string]bool{
		harvestersFinalizer:                             false,
		"harvesterhci.io/VMController.UnsetOwnerOfPVCs": false, // From an older Harvester.
		"kubevirt.io/virtualMachineControllerFinalize":  true,
	} {
		m, api := machineOn(t, strings.Replace(vmWith(ownID), harvestersFinalizer, finalizer, 1))
		var output strings.Builder
		m.log = NewLog(&output)
		m.settings.RemoveTimeout = 4 * time.Second

		require.NoError(t, m.Remove(t.Context()), "the wait must leave time for the removal")
		assert.NotContains(t, api.Keys(), vmKey)
		assert.Equal(t, isAwaited, strings.Contains(output.String(), "Waiting for Harvester's controller"), finalizer)
	}
}

func TestGoneCountsOnlyFromTheMachinesOwnHarvester(t *testing.T) {
	m, api := machineOn(t, "")
	m.HarvesterID = "another"
	assert.Equal(t, problem.NotHarvester, codeOf(m.Remove(t.Context())))
	assert.Contains(t, api.Keys(), diskKey)
}

func TestAVMInDoubtCanBeLookedAtButNotStopped(t *testing.T) {
	m, _ := machineOn(t, vmWith(""))
	power, err := m.State(t.Context())
	require.NoError(t, err)
	assert.Equal(t, state.Stopped, power)

	assert.Equal(t, problem.OwnerUnknown, codeOf(m.Stop(t.Context(), false)))
	_, err = m.Restart(t.Context())
	assert.Equal(t, problem.OwnerUnknown, codeOf(err))
}

func TestAWaitEndsAtOnceWhenAQuotaHaltsTheVM(t *testing.T) {
	m, _ := machineOn(t, vmWith(ownID+`, "harvesterhci.io/insufficient-resource-quota": "limits.memory"`))
	m.vmUID = vmKey
	_, err := m.awaitAddress(t.Context(), "")
	assert.Equal(t, problem.QuotaExceeded, codeOf(err))
}
