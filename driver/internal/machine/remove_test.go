package machine

import (
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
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
	m.Record = ownership.Record{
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
		"no VM":      {deleted: []string{diskKey, secretKey}},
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
		"no VM, and a list of snapshots that fails": {
			refuse: map[string]int{"GET volumesnapshots": 400}, code: problem.Denied,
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
			maps.Copy(api.Refuse, c.refuse)
			before := api.Keys()

			err := m.Remove(t.Context())
			assert.Equal(t, c.code, codeOf(err), err)
			assert.ElementsMatch(t, c.deleted, slices.DeleteFunc(before, func(key string) bool {
				return slices.Contains(api.Keys(), key)
			}))
		})
	}
}

const (
	keptMark    = `"docker-machine-driver-harvester/kept":"web-1"`
	detachesAll = `{"spec": {"template": {"spec": {"volumes": []}}}}`
)

// removal runs rm, and returns its output.
func removal(t *testing.T, m *Machine) (string, error) {
	var output strings.Builder
	m.log = NewLog(&output)
	err := m.Remove(t.Context())
	return output.String(), err
}

// once runs act before the first such request.
func once(api *standin.API, request string, act func()) {
	act = sync.OnceFunc(act)
	api.Before = func(now string) {
		if now == request {
			act()
		}
	}
}

func TestARemovalMarksAndNamesWhatItLeaves(t *testing.T) {
	m, api := machineOn(t, vmWith(ownID))
	output, err := removal(t, m)
	require.NoError(t, err)
	assert.Contains(t, api.Object(attachedKey), keptMark)
	assert.Contains(t, output, "volume attached stays")
	assert.Contains(t, output, "Deleted volume web-1-disk-0-abcde")
	assert.NotContains(t, api.Object(csiKey), keptMark, "the guest goes on using it")
	assert.NotContains(t, output, csiName)
}

func TestARootDiskThatCannotBeMarkedStopsTheRemoval(t *testing.T) {
	m, api := machineOn(t, vmWith(ownID))
	api.Put(vmKey, detachesAll)
	api.Refuse["PATCH persistentvolumeclaims"] = http.StatusForbidden
	assert.Equal(t, problem.Forbidden, codeOf(m.Remove(t.Context())))
	assert.Contains(t, api.Keys(), vmKey)
}

func TestOnlyTheVMThatWasJudgedIsDeleted(t *testing.T) {
	annotates := func(pair string) string { return `{"metadata": {"annotations": {` + pair + `}}}` }
	for name, c := range map[string]struct {
		before, change   string
		stays            []string
		isJudgedOnlyOnce bool
	}{
		"a disk is detached before the delete": {"DELETE virtualmachines", detachesAll, []string{diskKey}, false},
		"or before the update":                 {"PATCH virtualmachines", detachesAll, []string{diskKey}, false},
		"it becomes another machine's": {
			"DELETE virtualmachines", annotates(`"docker-machine-driver-harvester/machine-id": "id-2"`),
			[]string{vmKey, diskKey}, false,
		},
		"another volume is listed for Harvester to delete": {
			"DELETE virtualmachines", annotates(`"harvesterhci.io/removedPersistentVolumeClaims": "attached"`), nil, false,
		},
		"only its status changes": {"DELETE virtualmachines", `{"status": {"ready": true}}`, nil, true},
	} {
		t.Run(name, func(t *testing.T) {
			m, api := machineOn(t, vmWith(ownID))
			once(api, c.before, func() { api.Put(vmKey, c.change) })
			output, err := removal(t, m)
			require.NoError(t, err)
			assert.ElementsMatch(t, append(c.stays, attachedKey, csiKey, settingKey), api.Keys())
			assert.Equal(t, c.isJudgedOnlyOnce, !strings.Contains(output, "judged again"))
		})
	}
}

func TestTheOutputIsWhatHappened(t *testing.T) {
	const siblingKey = "virtualmachines/web-2"
	removesAll := vmWith(ownID + `, "harvesterhci.io/removeAllPersistentVolumeClaims": "true"`)
	for name, siblingGoesMeanwhile := range map[string]bool{"its sibling goes meanwhile": true, "or later": false} {
		t.Run(name, func(t *testing.T) {
			m, api := machineOn(t, removesAll)
			api.Put(siblingKey, strings.ReplaceAll(removesAll, "web-1-disk", "web-2-disk"))
			if siblingGoesMeanwhile {
				once(api, "DELETE virtualmachines", func() {
					api.Put(siblingKey, `{"metadata": {"deletionTimestamp": "2026-03-02T12:00:00Z"}}`)
				})
			}
			output, err := removal(t, m)
			require.NoError(t, err)
			assert.NotContains(t, output, csiName+" stays")
			assert.Equal(t, siblingGoesMeanwhile, strings.Contains(output, "Deleted volume "+csiName))
			assert.Equal(t, siblingGoesMeanwhile, api.Object(csiKey) == "")
			assert.Equal(t, !siblingGoesMeanwhile, strings.Contains(output, csiName+" is left to the removal of another"))
		})
	}
}

func TestADiskThatAnotherVMTakesMeanwhileStays(t *testing.T) {
	m, api := machineOn(t, vmWith(ownID))
	once(api, "DELETE virtualmachines", func() { api.Put("virtualmachines/rescue", vmWith("")) })
	output, err := removal(t, m)
	require.NoError(t, err)
	assert.Contains(t, api.Object(diskKey), keptMark)
	assert.Contains(t, output, "web-1-disk-0-abcde stays, because VM rescue uses it")
	assert.NotContains(t, output, "Deleted volume")
}

func TestASecretThatAnotherVMUsesStays(t *testing.T) {
	m, api := machineOn(t, vmWith(ownID))
	api.Put(secretKey, `{"metadata": {"ownerReferences": [{"uid": "`+vmKey+`"}]}}`)
	api.Put("virtualmachines/twin", `{"spec": {"template": {"spec": {"volumes": [
		{"cloudInitConfigDrive": {"secretRef": {"name": "web-1-cloudinit"}}}]}}}}`)
	once(api, "DELETE virtualmachines", func() {
		assert.NotContains(t, api.Object(secretKey), vmKey, "the garbage collector would take it")
	})
	output, err := removal(t, m)
	require.NoError(t, err)
	assert.Contains(t, output, "Secret web-1-cloudinit stays, because VM twin uses it")

	api.Put("virtualmachines/twin", detachesAll)
	require.NoError(t, m.Remove(t.Context()))
	assert.Contains(t, api.Object(secretKey), keptMark)
}

func TestASnapshotThatHoldsUpTheRemovalIsNamed(t *testing.T) {
	m, api := machineOn(t, vmWith(ownID))
	m.settings.RemoveTimeout = time.Second
	api.Put(vmKey, `{"metadata": {"deletionTimestamp": "2026-03-02T12:00:00Z"}}`)
	backup := func(kind, vm, pvc string) string {
		return fmt.Sprintf(`{"spec": {"type": %q, "source": {"name": %q}},
			"status": {"volumeBackups": [{"persistentVolumeClaim": {"metadata": {"name": %q}}}]}}`, kind, vm, pvc)
	}
	api.Put("virtualmachinebackups/a-remote-one", backup("backup", "web-1", "gone"))
	api.Put("virtualmachinebackups/a-whole-one", backup("snapshot", "web-1", "attached"))
	api.Put("virtualmachinebackups/anothers", backup("snapshot", "web-2", "gone"))
	api.Put("virtualmachinebackups/before-upgrade", backup("snapshot", "web-1", "gone"))
	assert.ErrorContains(t, m.Remove(t.Context()), "kubectl -n lab delete virtualmachinebackup before-upgrade")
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
