package machine

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	machinessh "github.com/rancher/machine/libmachine/ssh"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/rig"
)

func TestLabelsAndAnnotations(t *testing.T) {
	f := rig.SetUp(t)
	f.Options["vm-labels"] = "harvesterhci.io/creator=me"
	f.Options["vm-annotations"] = "harvesterhci.io/removedPersistentVolumeClaims=archive"
	f.Refused("harvesterhci.io/creator cannot be set", "removedPersistentVolumeClaims cannot be set")

	f.Options["vm-labels"] = "tier=edge, tag.harvesterhci.io/team = db"
	f.Options["vm-annotations"] = `{"note":"a, b: Größe"}`
	f.MustCreate()
	for _, object := range []client.Object{f.StoredVM(), f.StoredVMI()} {
		assert.Subset(t, object.GetLabels(), map[string]string{"tier": "edge", "tag.harvesterhci.io/team": "db"})
		assert.Equal(t, "a, b: Größe", object.GetAnnotations()["note"])
	}
}

func TestDevicesAndFirmware(t *testing.T) {
	f := rig.SetUp(t)
	maps.Copy(f.Options, map[string]string{
		"host-devices":   "intel.com/x710, intel.com/x710,kubevirt.io/usb-key",
		"persistent-efi": "true",
		"persistent-tpm": "true",
	})
	withServerVersion(f, "v1.4.3")
	f.Refused("Unsupported", "need Harvester 1.5")
	f.Intercept(nil)
	f.MustCreate()
	domain := f.VMISpec().Domain
	assert.Equal(t, []kubevirtv1.HostDevice{
		{Name: "hostdevice-0", DeviceName: "intel.com/x710"}, {Name: "hostdevice-1", DeviceName: "intel.com/x710"},
		{Name: "hostdevice-2", DeviceName: "kubevirt.io/usb-key"},
	}, domain.Devices.HostDevices)
	assert.Equal(t, &kubevirtv1.EFI{SecureBoot: ptr.To(false), Persistent: ptr.To(true)},
		domain.Firmware.Bootloader.EFI)
	assert.True(t, *domain.Devices.TPM.Persistent)
}

// requiredHostLabels is the VM's one term of required node affinity, after Harvester's mutator.
func requiredHostLabels(f *rig.Fixture) (expressions []string) {
	terms := f.VMISpec().Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms
	require.Len(f.T, terms, 1)
	for _, expression := range terms[0].MatchExpressions {
		expressions = append(expressions, fmt.Sprintf("%s %s %s",
			expression.Key, expression.Operator, expression.Values))
	}
	return expressions
}

func TestPlacement(t *testing.T) {
	t.Parallel()
	for spread, want := range map[string][2]int{"soft": {0, 1}, "hard": {1, 1}, "off": {0, 0}} {
		t.Run(spread, func(t *testing.T) {
			f := rig.SetUp(t)
			maps.Copy(f.Options, map[string]string{
				"spread": spread, "node-selector": "rack=r1", "eviction-strategy": "None",
				"maintenance-strategy": "ShutdownAndRestartAfterDisable",
				"vm-affinity": `{"nodeAffinity":{"requiredDuringSchedulingIgnoredDuringExecution":{` +
					`"nodeSelectorTerms":[{"matchExpressions":[{"key":"zone","operator":"Exists"}]}]}}}`,
			})
			f.MustCreate()
			vmi := f.VMISpec()
			apart := ptr.Deref(vmi.Affinity.PodAntiAffinity, corev1.PodAntiAffinity{})
			assert.Equal(t, want, [2]int{
				len(apart.RequiredDuringSchedulingIgnoredDuringExecution),
				len(apart.PreferredDuringSchedulingIgnoredDuringExecution),
			})
			assert.Equal(t, want[0]+want[1], strings.Count(apart.String(), f.Namespace+"-demo-web"))
			assert.Subset(t, requiredHostLabels(f), []string{"zone Exists []", "rack In [r1]"})
			assert.Empty(t, vmi.NodeSelector, "Harvester would count the VM as unable to migrate")
			assert.NotContains(t, f.StoredVM().Spec.Template.ObjectMeta.Labels,
				"harvesterhci.io/maintain-mode-strategy")
			assert.Equal(t, kubevirtv1.EvictionStrategyNone, *vmi.EvictionStrategy)
			assert.Equal(t, "ShutdownAndRestartAfterDisable", f.StoredVM().Labels["harvesterhci.io/maintain-mode-strategy"])
		})
	}
}

func TestDiskSettingsAndDisplayNames(t *testing.T) {
	f := rig.SetUp(t)
	image := f.Image("image-x7k2p")
	twin := f.Image("image-q9z3m")
	image.Spec.DisplayName = "Ubuntu 24.04 (büro)"
	twin.Spec.DisplayName = "Ubuntu 24.04 (büro)"
	f.Add(image, twin)
	f.Options["disk-info"] = `{"disks":[{"imageName":"Ubuntu 24.04 (büro)","size":20},
		{"storageClassName":"fast","size":5,"accessMode":"ReadWriteOnce","volumeMode":"Filesystem","cache":"writeback","serial":"etcd-data"}]}`
	f.Refused("ImageAmbiguous", "image-x7k2p", "image-q9z3m")

	require.NoError(t, f.Admin.Delete(f.Ctx, twin))
	f.MustCreate()
	assert.Equal(t, f.Namespace+"/image-x7k2p", f.Disk(0).Annotations["harvesterhci.io/imageId"])
	pvc := f.Disk(1).Spec
	disk := f.VMISpec().Domain.Devices.Disks[2]
	assert.Equal(t, "[ReadWriteOnce] Filesystem writeback etcd-data", fmt.Sprintf("%s %s %s %s",
		pvc.AccessModes, *pvc.VolumeMode, disk.Cache, disk.Serial))
}

func TestVMPatch(t *testing.T) {
	f := rig.SetUp(t)
	f.Options["vm-patch"] = `{"metadata":{"name":"x","namespace":"y","annotations":null,` +
		`"ownerReferences":[{"kind":"Pod","name":"p"}]}}`
	f.Refused("cannot change metadata.name", "metadata.namespace", "metadata.ownerReferences", "machine-id")
	f.Options["vm-patch"] = "spec: {template: {spec: {tolerashuns: [{key: gpu}]}}}"
	f.Refused("unknown field", "spec.template.spec.tolerashuns")

	f.Options["vm-patch"] = rig.ToBase64(
		"spec:\n  template:\n    spec:\n      terminationGracePeriodSeconds: 30\n      domain: {devices: {rng: {}}}\n")
	f.MustCreate()
	assert.EqualValues(t, 30, *f.VMISpec().TerminationGracePeriodSeconds)
	assert.NotNil(t, f.VMISpec().Domain.Devices.Rng)
}

func TestMoreAuthorizedKeys(t *testing.T) {
	f := rig.SetUp(t)
	key, err := machinessh.NewKeyPair()
	require.NoError(t, err)
	f.Options["ssh-authorized-keys"] = string(key.PublicKey)
	f.MustCreate()
	assert.Contains(t, string(f.StoredSecret().Data["userdata"]), "more_keys='"+strings.TrimSpace(string(key.PublicKey))+"'")
}

func TestOptionsInComments(t *testing.T) {
	f := rig.SetUp(t)
	f.Options["user-data"] = "#cloud-config\n#harvester vm-lables: a=b\n#harvester spread:\n"
	f.Refused(`line 2: there is no option "vm-lables". Did you mean vm-labels?`, "line 3: spread has no value")

	f.Boot(rig.RunsWithoutAgent)
	f.Options["node-selector"] = "from=flag"
	f.Options["user-data"] = rig.ToBase64(
		"#cloud-config\r\n#harvester vm-labels: tier=edge\r\n#harvester node-selector: from=comment\r\n" +
			"#harvester ip-range: 198.51.100.10/24\r\n#harvester gateway: 198.51.100.1\r\n#harvester dns: 198.51.100.53\r\n#harvester remove-timeout: 7m\r\npackages: [jq]\r\n")
	f.MustCreate("is ready at 198.51.100.10", "HARVESTER_NODE_SELECTOR wins")
	assert.Equal(t, "edge", f.StoredVM().Labels["tier"])
	assert.Contains(t, requiredHostLabels(f), "from In [flag]")
	assert.Contains(t, string(f.StoredSecret().Data["networkdata"]), "198.51.100.53")
	assert.Equal(t, map[string]any{"remove-timeout": "7m"}, f.Saved()["Options"])
	f.MustRemove()
}

func TestStockOptionsInCommentsBeatTheDefaultsThatRancherSends(t *testing.T) {
	f := rig.SetUp(t)
	f.Options["user-data"] = `#cloud-config
#harvester enable-efi: true
#harvester enable-secure-boot: true
#harvester enable-tpm: true
#harvester cpu-pinning: true
#harvester isolate-emulator-thread: true
#harvester cpu-model: host-passthrough
#harvester vgpu-info: {"vGPURequests":[{"name":"gpu","deviceName":"nvidia.com/NVIDIA_A2-2Q"}]}
#harvester host-devices: host-1-000004000=nvidia.com/GA102GL_A10
`
	f.MustCreate()
	domain := f.VMISpec().Domain
	assert.True(t, *domain.Firmware.Bootloader.EFI.SecureBoot)
	assert.NotNil(t, domain.Devices.TPM)
	assert.True(t, domain.CPU.DedicatedCPUPlacement)
	assert.True(t, domain.CPU.IsolateEmulatorThread)
	assert.Equal(t, "host-passthrough", domain.CPU.Model)
	assert.Equal(t, []kubevirtv1.HostDevice{
		{Name: "gpu", DeviceName: "nvidia.com/NVIDIA_A2-2Q"},
		{Name: "host-1-000004000", DeviceName: "nvidia.com/GA102GL_A10"},
	}, domain.Devices.HostDevices)
	f.MustRemove()
}

func TestABlankDiskWithNoClassGetsTheDefaultOne(t *testing.T) {
	f := rig.SetUp(t)
	f.Options["disk-info"] = `{"disks":[{"imageName":"img","size":20},{"size":5}]}`
	f.Answer("list storageclasses", 1, rig.WithList[storagev1.StorageClass]())
	f.Refused("ClassMissing", "has no default one")

	f.MustCreate()
	assert.Equal(t, bed.LonghornClass, *f.Disk(1).Spec.StorageClassName)
	f.MustRemove()
}

func TestWaitForRunning(t *testing.T) {
	f := rig.SetUp(t)
	f.Boot(rig.RunsWithoutAgent)
	f.Options["wait-for"] = "running"
	f.MustCreate("not waiting for its address")
	assert.Empty(t, f.Saved()["IPAddress"])

	delete(f.Options, "wait-for")
	f.Eventually(func() bool { return f.Diagnose(f.Name).OK })
	require.NoError(t, f.Plugin().Restart(), "the saved state keeps the option")
	f.MustRemove()
}
