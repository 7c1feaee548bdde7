package preflight

import (
	"maps"
	"net/http"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/input"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/sshkey"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/testkit/standin"
)

const imported = `"conditions": [{"type": "Imported", "status": "True"}], "storageClassName": "image-class", "virtualSize": 10737418241`

var harvester = map[string]string{
	"settings/server-version":                `{"value": "v1.4.3"}`,
	"virtualmachineimages/img":               `{"spec": {"displayName": "Ubuntu"}, "status": {` + imported + `}}`,
	"virtualmachineimages/twin-a":            `{"spec": {"displayName": "Twin"}}`,
	"virtualmachineimages/twin-b":            `{"spec": {"displayName": "Twin"}}`,
	"virtualmachineimages/broken":            `{"status": {"conditions": [{"type": "RetryLimitExceeded", "status": "True"}]}}`,
	"network-attachment-definitions/net":     `{}`,
	"network-attachment-definitions/overlay": `{"metadata": {"labels": {"network.harvesterhci.io/type": "OverlayNetwork"}}}`,
	"storageclasses/lvm":                     `{"provisioner": "lvm.driver.harvesterhci.io"}`,
	"storageclasses/san":                     `{"provisioner": "san.example.com"}`,
	"storageclasses/longhorn": `{"provisioner": "driver.longhorn.io", "parameters": {"migratable": "true"},
		"metadata": {"annotations": {"storageclass.kubernetes.io/is-default-class": "true"}}}`,
	"storageprofiles/san": `{"status": {"claimPropertySets": [
		{"accessModes": ["ReadWriteOnce"], "volumeMode": "Block"}, {"accessModes": ["ReadWriteMany"], "volumeMode": "Filesystem"}]}}`,
	"virtualmachines/other": `{"spec": {"template": {"spec": {"networks": [{"name": "a", "multus": {"networkName": "net"}}],
		"domain": {"devices": {"interfaces": [{"name": "a", "macAddress": "02-00-00-00-00-0A"}]}}}}}}`,
}

func inspect(t *testing.T, api *standin.API, name string, changes spec.Values) Result {
	values := spec.Values{
		"kubeconfig-content": api.Kubeconfig(),
		"vm-namespace":       "lab",
		"image-name":         "img",
		"disk-size":          "11",
		"network-name":       "net",
	}
	maps.Copy(values, changes)
	in, checks := input.Load(name, values)
	require.Empty(t, problem.Combine(checks).Errors)
	client, err := kube.Connect(in.Spec.Access, problem.Harvester)
	require.NoError(t, err)
	return new(Shared).Inspect(t.Context(), client, in, ForCreate, 1)
}

func codesOf(problems problem.List) (codes []problem.Code) {
	for _, p := range problems {
		codes = append(codes, p.Code)
	}
	return codes
}

func TestWhatInspectRefuses(t *testing.T) {
	api := standin.Start(t, harvester)
	for code, changes := range map[problem.Code]spec.Values{
		problem.ImageMissing:   {"image-name": "imgg"},
		problem.ImageAmbiguous: {"image-name": "Twin"},
		problem.ImageFailed:    {"image-name": "broken"},
		problem.DiskTooSmall:   {"disk-size": "10"},
		problem.ClassMissing:   {"disk-info": `{"disks": [{"storageClassName": "none", "size": 1}]}`},
		problem.InvalidOption: {
			"disk-info": `{"disks": [{"storageClassName": "lvm", "size": 1}]}`, "eviction-strategy": "LiveMigrate",
		},
		problem.NetworkMissing: {"network-name": "nett"},
		problem.MACInUse: {
			"network-info": `{"interfaces": [{"networkName": "net", "macAddress": "02:00:00:00:00:0a"}]}`,
		},
		problem.Unsupported: {"network-name": "overlay", "ip-range": "198.51.100.10/24"},
	} {
		report := problem.Combine(inspect(t, api, "web-1", changes).Checks)
		assert.Equal(t, []problem.Code{code}, codesOf(report.Errors), changes)
	}
	report := problem.Combine(inspect(t, api, "other", nil).Checks)
	assert.Equal(t, []problem.Code{problem.NameTaken}, codesOf(report.Errors))
	assert.Empty(t, problem.Combine(inspect(t, api, "web-1", spec.Values{"image-name": "Ubuntu"}).Checks).Errors)
}

func TestEachDiskGetsItsClassAndThatClassesModes(t *testing.T) {
	disks := `{"disks": [{"imageName": "img", "size": 11}, {"storageClassName": "lvm", "size": 1}, {"storageClassName": "san", "size": 1}, {"size": 1}]}`
	assert.Equal(t, map[string]manifest.Volume{
		"disk-0": {Image: "lab/img", Class: "image-class", ImageClass: "image-class", AccessMode: "ReadWriteMany", VolumeMode: "Block"},
		"disk-1": {Class: "lvm", AccessMode: "ReadWriteOnce", VolumeMode: "Block"},
		"disk-2": {Class: "san", AccessMode: "ReadWriteMany", VolumeMode: "Filesystem"},
		"disk-3": {Class: "longhorn", AccessMode: "ReadWriteMany", VolumeMode: "Block"},
	}, inspect(t, standin.Start(t, harvester), "web-1", spec.Values{"disk-info": disks}).Facts.Volumes)
}

func TestAForbiddenReadSkipsACheckUnlessItIsOfTheImage(t *testing.T) {
	api := standin.Start(t, harvester)
	for _, plural := range []string{"settings", "network-attachment-definitions", "virtualmachineimages"} {
		api.Refuse("GET "+plural, http.StatusForbidden)
	}
	outcomes := map[string]string{}
	for _, check := range inspect(t, api, "web-1", nil).Checks {
		if check.Skipped != "" {
			outcomes[check.Name] = "skipped"
		} else if check.Err() != nil {
			outcomes[check.Name] = "failed"
		}
	}
	assert.Equal(t, map[string]string{
		"Harvester version":      "skipped",
		"nic-0 network":          "skipped",
		"disk-1 image and class": "failed",
	}, outcomes)
}

func TestFromHarvester19AnOverlayIsToldOfALeasedAddress(t *testing.T) {
	api := standin.Start(t, harvester)
	api.Put("settings/server-version", `{"value": "v1.9.0-rc6"}`)
	values := spec.Values{"network-name": "overlay", "ip-range": "198.51.100.10/24, 2001:db8::10/64", "image-name": "img", "disk-size": "20"}
	found := inspect(t, api, "web-1", values)
	require.Empty(t, problem.Combine(found.Checks).Errors)
	leased := spec.Allocation{"nic-0": {netip.MustParsePrefix("198.51.100.10/24"), netip.MustParsePrefix("2001:db8::10/64")}}
	objects, err := manifest.Build(spec.ParseLeniently(values), manifest.Identity{MachineID: "id", PublicKey: "key"}, found.Facts, leased)
	require.NoError(t, err)
	assert.Equal(t, "198.51.100.10,2001:db8::10", objects.VM.Annotations["static-ip.harvesterhci.io/nic-0"])
	assert.Len(t, manifest.AskedOfOverlays(objects.VM), 2)
}

func TestTheConditionsOfImagesAndKeyPairs(t *testing.T) {
	api := standin.Start(t, harvester)
	api.Put("virtualmachineimages/broken", `{"status": {"conditions": [
		{"type": "Imported", "status": "False", "message": "HTTP 404"}, {"type": "RetryLimitExceeded", "status": "True"}]}}`)
	report := problem.Combine(inspect(t, api, "web-1", spec.Values{"image-name": "broken"}).Checks)
	assert.ErrorContains(t, report.Err(), "image lab/broken is not usable (RetryLimitExceeded): HTTP 404")

	key, err := sshkey.Generate()
	require.NoError(t, err)
	for status, want := range map[string][]problem.Code{"True": nil, "False": {problem.KeyPairUnusable}} {
		api.Put("keypairs/admin", `{"spec": {"publicKey": "`+key.Public+`"},
			"status": {"conditions": [{"type": "validated", "status": "`+status+`"}]}}`)
		in := input.Input{Spec: &spec.Spec{}}
		in.Spec.SSH.KeyPair = spec.Ref{Namespace: "lab", Name: "admin"}
		client, err := kube.Connect(spec.Access{Kubeconfig: []byte(api.Kubeconfig())}, problem.Harvester)
		require.NoError(t, err)
		var check problem.Check
		(&inspector{Input: in, client: client}).keyPair(t.Context(), &check)
		assert.Equal(t, want, codesOf(check.Errors), status)
	}
}
