package e2e

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	machinessh "github.com/rancher/machine/libmachine/ssh"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func TestLabelsAndAnnotations(t *testing.T) {
	f := setUp(t)
	f.Options["vm-labels"] = "harvesterhci.io/creator=me"
	f.Options["vm-annotations"] = "harvesterhci.io/removedPersistentVolumeClaims=archive"
	f.refused("harvesterhci.io/creator cannot be set", "removedPersistentVolumeClaims cannot be set")

	f.Options["vm-labels"], f.Options["vm-annotations"] = "tier=edge, tag.harvesterhci.io/team = db", `{"note":"a, b: Größe"}`
	f.create()
	for _, object := range []client.Object{f.vm(), f.instance()} {
		assert.Subset(t, object.GetLabels(), map[string]string{"tier": "edge", "tag.harvesterhci.io/team": "db"})
		assert.Equal(t, "a, b: Größe", object.GetAnnotations()["note"])
	}
}

func TestDevicesAndFirmware(t *testing.T) {
	f := setUp(t)
	maps.Copy(f.Options, map[string]string{"host-devices": "intel.com/x710, intel.com/x710,kubevirt.io/usb-key", "persistent-efi": "true", "persistent-tpm": "true"})
	f.withServerVersion("v1.4.3")
	f.refused("Unsupported", "need Harvester 1.5")
	f.Intercept(nil)
	f.create()
	domain := f.instanceSpec().Domain
	assert.Equal(t, []kubevirtv1.HostDevice{
		{Name: "hostdevice-0", DeviceName: "intel.com/x710"}, {Name: "hostdevice-1", DeviceName: "intel.com/x710"}, {Name: "hostdevice-2", DeviceName: "kubevirt.io/usb-key"},
	}, domain.Devices.HostDevices)
	assert.Equal(t, &kubevirtv1.EFI{SecureBoot: ptr.To(false), Persistent: ptr.To(true)}, domain.Firmware.Bootloader.EFI)
	assert.True(t, *domain.Devices.TPM.Persistent)
}

func TestPlacement(t *testing.T) {
	for spread, want := range map[string][2]int{"soft": {0, 1}, "hard": {1, 1}, "off": {0, 0}} {
		t.Run(spread, func(t *testing.T) {
			f := setUp(t)
			maps.Copy(f.Options, map[string]string{
				"spread": spread, "node-selector": "rack=r1", "eviction-strategy": "None", "maintenance-strategy": "ShutdownAndRestartAfterDisable",
				"vm-affinity": `{"nodeAffinity":{"requiredDuringSchedulingIgnoredDuringExecution":{"nodeSelectorTerms":[{"matchExpressions":[{"key":"zone","operator":"Exists"}]}]}}}`,
			})
			f.create()
			instance := f.instanceSpec()
			apart := ptr.Deref(instance.Affinity.PodAntiAffinity, corev1.PodAntiAffinity{})
			assert.Equal(t, want, [2]int{len(apart.RequiredDuringSchedulingIgnoredDuringExecution), len(apart.PreferredDuringSchedulingIgnoredDuringExecution)})
			assert.Equal(t, want[0]+want[1], strings.Count(apart.String(), f.Namespace+"-demo-web"))
			assert.Contains(t, instance.Affinity.NodeAffinity.String(), "zone")
			assert.Equal(t, map[string]string{"rack": "r1"}, instance.NodeSelector)
			assert.Equal(t, kubevirtv1.EvictionStrategyNone, *instance.EvictionStrategy)
			assert.Equal(t, "ShutdownAndRestartAfterDisable", f.vm().Labels["harvesterhci.io/maintain-mode-strategy"])
		})
	}
}

func TestDiskSettingsAndDisplayNames(t *testing.T) {
	f := setUp(t)
	image, twin := f.Image("image-x7k2p"), f.Image("image-q9z3m")
	image.Spec.DisplayName, twin.Spec.DisplayName = "Ubuntu 24.04 (büro)", "Ubuntu 24.04 (büro)"
	f.add(image, twin)
	f.Options["disk-info"] = `{"disks":[{"imageName":"Ubuntu 24.04 (büro)","size":20},
		{"storageClassName":"fast","size":5,"accessMode":"ReadWriteOnce","volumeMode":"Filesystem","cache":"writeback","serial":"etcd-data"}]}`
	f.refused("ImageAmbiguous", "image-x7k2p", "image-q9z3m")

	require.NoError(t, f.Admin.Delete(f.ctx, twin))
	f.create()
	assert.Equal(t, f.Namespace+"/image-x7k2p", f.claim(0).Annotations["harvesterhci.io/imageId"])
	claim, disk := f.claim(1).Spec, f.instanceSpec().Domain.Devices.Disks[2]
	assert.Equal(t, "[ReadWriteOnce] Filesystem writeback etcd-data", fmt.Sprintf("%s %s %s %s", claim.AccessModes, *claim.VolumeMode, disk.Cache, disk.Serial))
}

func TestVMPatch(t *testing.T) {
	f := setUp(t)
	f.Options["vm-patch"] = `{"metadata":{"name":"x","namespace":"y","annotations":null,"ownerReferences":[{"kind":"Pod","name":"p"}]}}`
	f.refused("cannot change metadata.name", "metadata.namespace", "metadata.ownerReferences", "machine-id")
	f.Options["vm-patch"] = "spec: {template: {spec: {tolerashuns: [{key: gpu}]}}}"
	f.refused("unknown field", "spec.template.spec.tolerashuns")

	f.Options["vm-patch"] = toBase64("spec:\n  template:\n    spec:\n      terminationGracePeriodSeconds: 30\n      domain: {devices: {rng: {}}}\n")
	f.create()
	assert.EqualValues(t, 30, *f.instanceSpec().TerminationGracePeriodSeconds)
	assert.NotNil(t, f.instanceSpec().Domain.Devices.Rng)
}

func TestMoreAuthorizedKeys(t *testing.T) {
	f := setUp(t)
	key, err := machinessh.NewKeyPair()
	require.NoError(t, err)
	f.Options["ssh-authorized-keys"] = string(key.PublicKey)
	f.create()
	assert.Contains(t, string(f.secret().Data["userdata"]), "more_keys='"+strings.TrimSpace(string(key.PublicKey))+"'")
}

func TestOptionsInComments(t *testing.T) {
	f := setUp(t)
	f.Options["user-data"] = "#cloud-config\n#harvester vm-lables: a=b\n#harvester insecure-skip-tls-verify: true\n"
	f.refused(`line 2: there is no option "vm-lables". Did you mean vm-labels?`, "line 3: insecure-skip-tls-verify cannot be set in a comment")

	f.guest(runsWithoutAgent)
	f.Options["node-selector"] = "from=flag"
	f.Options["user-data"] = toBase64("#cloud-config\r\n#harvester vm-labels: tier=edge\r\n#harvester node-selector: from=comment\r\n" +
		"#harvester ip-range: 198.51.100.10/24\r\n#harvester gateway: 198.51.100.1\r\n#harvester dns: 198.51.100.53\r\n#harvester remove-timeout: 7m\r\npackages: [jq]\r\n")
	f.create("is ready at 198.51.100.10")
	assert.Equal(t, "edge", f.vm().Labels["tier"])
	assert.Equal(t, map[string]string{"from": "flag"}, f.instanceSpec().NodeSelector)
	assert.Contains(t, string(f.secret().Data["networkdata"]), "198.51.100.53")
	assert.Equal(t, map[string]any{"remove-timeout": "7m"}, f.saved()["Options"])
	f.remove()
}
