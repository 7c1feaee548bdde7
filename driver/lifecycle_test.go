package driver

import (
	"encoding/json"
	"net/http"
	"os"
	"slices"
	"testing"

	"github.com/rancher/machine/libmachine/drivers"
	"github.com/rancher/machine/libmachine/state"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/testkit/standin"
)

// configured is a new machine's driver after libmachine's first call, and that call's error.
func configured(t *testing.T, harvester *standin.Harvester, image string) (*Driver, error) {
	d := NewDriver("web-1", t.TempDir())
	d.log = machine.NewLog(t.Output())
	return d, d.SetConfigFromFlags(&drivers.CheckDriverOptions{CreateFlags: d.GetCreateFlags(), FlagsValues: map[string]any{
		"harvester-kubeconfig-content": harvester.Kubeconfig(),
		"harvester-vm-namespace":       "lab",
		"harvester-image-name":         image,
		"harvester-disk-size":          20,
		"harvester-network-name":       "vlan10",
	}})
}

// reopened is the driver of a later process, which has only the saved state.
func reopened(t *testing.T, d *Driver) *Driver {
	saved, err := json.Marshal(d)
	require.NoError(t, err)
	later := NewDriver("", "")
	later.log = d.log
	require.NoError(t, json.Unmarshal(saved, later))
	return later
}

func TestAMachinesLife(t *testing.T) {
	harvester := standin.StartHarvester(t)
	before := harvester.Keys()
	d, err := configured(t, harvester, "ubuntu")
	require.NoError(t, err)
	require.NoError(t, d.PreCreateCheck())
	require.Equal(t, before, harvester.Keys(), "the check writes nothing")
	require.NoError(t, d.Create())
	d = reopened(t, d)
	isNow := func(t *testing.T, wanted state.State) {
		power, err := d.GetState()
		require.NoError(t, err)
		assert.Equal(t, wanted, power)
	}
	onPowerRequest := func(change func()) {
		harvester.Before(func(request string) {
			if request == "PUT virtualmachines" {
				change()
			}
		})
	}

	t.Run("it runs at its address", func(t *testing.T) {
		isNow(t, state.Running)
		url, err := d.GetURL()
		require.NoError(t, err)
		assert.Equal(t, "tcp://192.0.2.11:2376", url)
		_, err = d.GetIPv6()
		assert.ErrorContains(t, err, "NoAddress")
	})
	t.Run("a restart waits for the new guest's address", func(t *testing.T) {
		onPowerRequest(func() { harvester.Run("web-1", "192.0.2.20") })
		require.NoError(t, d.Restart())
		assert.Equal(t, "192.0.2.20", d.IPAddress)
	})
	t.Run("it stops", func(t *testing.T) {
		onPowerRequest(func() { harvester.Remove("virtualmachineinstances/web-1") })
		require.NoError(t, d.Stop())
		isNow(t, state.Stopped)
	})
	t.Run("it starts", func(t *testing.T) {
		onPowerRequest(func() { harvester.Run("web-1", "192.0.2.30") })
		require.NoError(t, d.Start())
		assert.Equal(t, "192.0.2.30", d.IPAddress)
	})
	t.Run("its removal leaves nothing", func(t *testing.T) {
		harvester.Remove("virtualmachineinstances/web-1")
		require.NoError(t, d.Remove())
		assert.Equal(t, before, harvester.Keys())
		_, err := d.GetState()
		assert.ErrorContains(t, err, "not found", "rancher-machine forgets a machine only on these words")
	})
}

func TestACreateThatHarvesterRefusesIsUndone(t *testing.T) {
	harvester := standin.StartHarvester(t)
	harvester.Refuse("POST virtualmachines", http.StatusUnprocessableEntity)
	before := harvester.Keys()
	d, err := configured(t, harvester, "ubuntu")
	require.NoError(t, err)
	assert.ErrorContains(t, d.Create(), "the stand-in refuses")
	assert.Equal(t, before, harvester.Keys())
}

func TestInRanchersJobARefusalWaitsUntilTheStateIsSaved(t *testing.T) {
	arguments := os.Args
	t.Cleanup(func() { os.Args = arguments })
	os.Args = append(slices.Clone(arguments), "--secret-name=web-1-machine-state")

	harvester := standin.StartHarvester(t)
	d, err := configured(t, harvester, "ubunto")
	require.NoError(t, err)
	require.NoError(t, d.PreCreateCheck())
	assert.ErrorContains(t, d.Create(), "ImageMissing")

	harvester.Before(func(request string) { t.Errorf("the removal of a refused machine sent %s", request) })
	assert.NoError(t, reopened(t, d).Remove())
}
