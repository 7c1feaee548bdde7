package driver

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ownership"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// version1 is a machine as format 1 saves it, less the fields that only describe it.
const version1 = `{"MachineName":"web-1","IPAddress":"192.0.2.5","VMNamespace":"lab","ClusterName":"demo","DiskSize":"20","ImageName":"img",
	"StateVersion":1,"MachineID":"abc","VolumeClaims":["web-1-disk-1-12345"],"HasRanges":true,"CreatedOn":"https://harvester.example.com",
	"Options":{"insecure-skip-tls-verify":"true","remove-timeout":"7m","address-from":"nic-1","ip-family":"dual"}}`

func TestFormat1Opens(t *testing.T) {
	d := NewDriver("", "")
	require.NoError(t, json.Unmarshal([]byte(version1), d))
	assert.Equal(t, ownership.SavedMachine{
		Name: "web-1", ClusterName: "demo", ID: "abc", PVCs: []string{"web-1-disk-1-12345"},
		KnownAddresses: []string{"192.0.2.5"},
		Disks:          []spec.Disk{{Name: "disk-1", SizeGiB: 20, Image: spec.Ref{Name: "img"}}},
		HasRanges:      true, CreatedOn: "https://harvester.example.com",
	}, d.stored().SavedMachine(false))
	settings, err := d.stored().Settings()
	require.NoError(t, err)
	assert.Equal(t, spec.Settings{
		Namespace: "lab", Access: spec.Access{Insecure: true}, CreateTimeout: 15 * time.Minute,
		RemoveTimeout: 7 * time.Minute,
		Address:       spec.AddressPolicy{NIC: "nic-1", Family: spec.Dual},
	}, settings)
}

func TestOnlyUpdateConfigRenewsAndOnlyAccess(t *testing.T) {
	environment := map[string]string{
		"HARVESTER_KUBECONFIG_CONTENT": "from variable",
		"HARVESTER_VM_NAMESPACE":       "elsewhere",
		"HARVESTER_CA_CERT":            "ca",
	}
	getenv := func(name string) string { return environment[name] }
	assert.Empty(t, renewedValues([]string{"rm", "-y", "web-1"}, getenv))
	for _, flag := range [][]string{{"--harvester-kubeconfig-content", "a=b"}, {"--harvester-kubeconfig-content=a=b"}} {
		assert.Equal(t, spec.Values{"kubeconfig-content": "a=b", "ca-cert": "ca"},
			renewedValues(slices.Concat([]string{"rm", "--update-config"}, flag, []string{"web-1"}), getenv))
	}
}
