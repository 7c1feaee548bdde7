package machine

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/testkit/standin"
)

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
	api.Before(func(now string) {
		if now == request {
			act()
		}
	})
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

func TestADiskThatMustStayButIsMarkedForDeletionStopsTheRemovalIfItCannotBeMarkedAsKept(t *testing.T) {
	m, api := machineOn(t, vmWith(ownID))
	api.Put(diskKey, `{"metadata": {"annotations": {"docker-machine-driver-harvester/deleting": "web-1"}}}`)
	api.Put(vmKey, detachesAll)
	api.Refuse("PATCH persistentvolumeclaims", http.StatusForbidden)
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
			"DELETE virtualmachines", annotates(`"harvesterhci.io/removedPersistentVolumeClaims": "attached"`),
			nil, false,
		},
		"only its status changes": {"DELETE virtualmachines", `{"status": {"ready": true}}`, nil, true},
	} {
		t.Run(name, func(t *testing.T) {
			m, api := machineOn(t, vmWith(ownID))
			once(api, c.before, func() { api.Put(vmKey, c.change) })
			output, err := removal(t, m)
			require.NoError(t, err)
			assert.ElementsMatch(t, append(c.stays, attachedKey, csiKey, settingKey), api.Keys())
			assert.Equal(t, c.isJudgedOnlyOnce, !strings.Contains(output, "checks it again"))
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
			isLeftToSibling := strings.Contains(output, csiName+" is left to the removal of another")
			assert.Equal(t, !siblingGoesMeanwhile, isLeftToSibling)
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
	api.Put(secretKey, `{"metadata": {"ownerReferences": [{"uid": "`+vmKey+`"}, {"uid": "another owner"}]}}`)
	api.Put("virtualmachines/twin", `{"spec": {"template": {"spec": {"volumes": [
		{"cloudInitConfigDrive": {"secretRef": {"name": "web-1-cloudinit"}}}]}}}}`)
	once(api, "DELETE virtualmachines", func() {
		assert.NotContains(t, api.Object(secretKey), vmKey, "the garbage collector would take it")
		assert.Contains(t, api.Object(secretKey), "another owner")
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
	assert.ErrorContains(t, m.Remove(t.Context()), "kubectl -n lab delete virtualmachinebackups.harvesterhci.io before-upgrade")
}

func TestACopyThatARestoreOwnsIsFreedFromIt(t *testing.T) {
	m, api := machineOn(t, vmWith(ownID+`, "restore.harvesterhci.io/name": "back"`))
	api.Put("virtualmachinerestores/back", `{"metadata": {"ownerReferences": [{"uid": "`+vmKey+`"}]}}`)
	api.Put(attachedKey, `{"metadata": {"annotations": {`+keptMark+`},
		"ownerReferences": [{"uid": "virtualmachinerestores/back"}]}}`)
	require.NoError(t, m.Remove(t.Context()))
	assert.NotContains(t, api.Object(attachedKey), "virtualmachinerestores/back")
}

func TestAVolumeThatTurnsUpWhileTheVMGoesIsMarked(t *testing.T) {
	m, api := machineOn(t, vmWith(ownID))
	api.Before(func(request string) {
		if request == "DELETE virtualmachines" {
			api.Put("persistentvolumeclaims/late", `{"metadata": {"labels": {`+ownID+`}}}`)
			api.Put(diskKey, `{"metadata": {"deletionTimestamp": "2026-03-02T12:00:00Z"}}`)
		}
	})
	m.settings.RemoveTimeout = time.Second
	output, _ := removal(t, m)
	assert.Contains(t, api.Object("persistentvolumeclaims/late"), keptMark, output)
}

func TestVolumesAreMarkedWhereHarvesterWouldNotDeleteThem(t *testing.T) {
	const oldFinalizer = "harvesterhci.io/VMController.UnsetOwnerOfPVCs"
	for finalizer, isMarked := range map[string]bool{harvestersFinalizer: false, oldFinalizer: true} {
		t.Run(finalizer, func(t *testing.T) {
			m, api := machineOn(t, strings.Replace(vmWith(ownID), harvestersFinalizer, finalizer, 1))
			api.Refuse("DELETE persistentvolumeclaims", http.StatusForbidden)
			require.Error(t, m.Remove(t.Context()))
			assert.Equal(t, isMarked, strings.Contains(api.Object(diskKey), "/deleting"))
		})
	}
}

func TestAVMThatHasTakenTheNameMeanwhileStays(t *testing.T) {
	m, api := machineOn(t, vmWith(ownID))
	once(api, "DELETE virtualmachines", func() { api.Put(vmKey, `{"metadata": {"uid": "another"}}`) })
	require.NoError(t, m.Remove(t.Context()))
	assert.Subset(t, api.Keys(), []string{vmKey, diskKey})
}

// deletedInDialog is what Harvester's dialog does with no disk ticked.
const deletedInDialog = `{"metadata": {"deletionTimestamp": "2026-03-02T12:00:00Z",
	"annotations": {"harvesterhci.io/removedPersistentVolumeClaims": ""}}}`

func TestADeletionByHandThatBeginsAtAnyMomentKeepsItsChoice(t *testing.T) {
	for _, moment := range []string{"GET virtualmachines", "PATCH virtualmachines", "DELETE virtualmachines"} {
		t.Run("before "+moment, func(t *testing.T) {
			m, api := machineOn(t, vmWith(ownID))
			begin := sync.OnceFunc(func() { api.Put(vmKey, deletedInDialog) })
			api.Before(func(request string) {
				if request == moment {
					begin()
				} else if request == "GET virtualmachineinstances" && api.Object(vmKey) != "" { // rm now waits.
					assert.Contains(t, api.Object(vmKey), `removedPersistentVolumeClaims":""`)
					api.Remove(vmKey)
				}
			})
			output, err := removal(t, m)
			require.NoError(t, err)
			assert.Contains(t, api.Object(diskKey), keptMark)
			assert.Contains(t, output, "web-1-disk-0-abcde stays, because whoever is deleting the VM chose to keep it")
		})
	}
}

func TestAPersonsTextInTheKeptAnnotationStays(t *testing.T) {
	m, api := machineOn(t, vmWith(ownID+`, "restore.harvesterhci.io/name": "back"`))
	api.Put("virtualmachinerestores/back", `{"metadata": {"ownerReferences": [{"uid": "`+vmKey+`"}]}}`)
	api.Put(diskKey, `{"metadata": {"annotations": {"docker-machine-driver-harvester/kept": "for the audit"},
		"ownerReferences": [{"uid": "virtualmachinerestores/back"}]}}`)
	require.NoError(t, m.Remove(t.Context()))
	assert.Contains(t, api.Object(diskKey), "for the audit")
}

func TestAKeptDataVolumeStays(t *testing.T) {
	const key = "datavolumes/web-1-disk-0-abcde"
	m, api := machineOn(t, vmWith(ownID))
	api.Remove(diskKey)
	api.Put(key, `{"metadata": {"annotations": {"docker-machine-driver-harvester/kept": ""}}}`)
	require.NoError(t, m.Remove(t.Context()))
	assert.Contains(t, api.Keys(), key)
}

func TestAHarvesterWithoutCDIHoldsNothingUp(t *testing.T) {
	m, api := machineOn(t, "")
	api.Remove(diskKey)
	api.Refuse("GET datavolumes", http.StatusForbidden)
	api.Unserve("cdi.kubevirt.io")
	output, err := removal(t, m)
	require.NoError(t, err)
	assert.NotContains(t, output, "stays")
}

func TestARootDiskThatWasUntickedInHarvestersDialogStaysOnceTheVMIsGone(t *testing.T) {
	m, api := machineOn(t, "")
	output, err := removal(t, m)
	require.NoError(t, err)
	assert.Contains(t, api.Object(diskKey), keptMark)
	assert.Contains(t, output, "web-1-disk-0-abcde stays, because someone else deleted the VM")
}
