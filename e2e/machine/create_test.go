package machine

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	mathrand "math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	harvesterv1 "github.com/harvester/harvester/pkg/apis/harvesterhci.io/v1beta1"
	machinessh "github.com/rancher/machine/libmachine/ssh"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/rig"
)

func TestBadInputIsRefusedAllAtOnce(t *testing.T) {
	f := rig.SetUp(t)
	maps.Copy(f.Options, map[string]string{
		"cpu-count":      "0",
		"create-timeout": "10",
		"disk-info":      `{"disks":[{"size":0,"bus":"ide"},null]}`,
		"network-info":   `{"interfaces":[{"networkName":"net-a","macAddress":"nope"}]}`,
		"user-data":      "#cloud-config\npassword: hunter2\nruncmd: [a\n",
		"network-data":   "ethernets: {}",
	})
	output := f.Refused("cpu-count", "create-timeout", "disks[0].size", "disks[0].bus", "disks[1]", "macAddress",
		"InvalidUserData: --harvester-user-data: broken YAML at or just after line", "InvalidNetworkData")
	assert.NotContains(t, output, "hunter2")
}

func TestMissingObjectsAreRefusedAllAtOnce(t *testing.T) {
	f := rig.SetUp(t)
	f.Options["disk-info"] = `{"disks":[{"imageName":"imh","size":20},{"storageClassName":"fats",` +
		`"size":1},{"imageName":"img","size":5}]}`
	f.Options["network-info"] = `{"interfaces":[{"networkName":"net-c"}]}`
	f.Refused("ImageMissing", "Did you mean img?", "ClassMissing", "Did you mean fast?", "NetworkMissing",
		"net-a or net-b", "DiskTooSmall", "at least 10 GiB")
}

func TestBareNamesAreInTheVMsNamespace(t *testing.T) {
	f := rig.SetUp(t)
	f.Options["network-info"] = `{"interfaces":[{"networkName":"net-a"}]}`
	f.Options["disk-info"] = `{"disks":[{"imageName":"img","size":20,"bootOder":1}]}`
	f.MustCreate(`the unknown key "bootOder" has no effect. Did you mean bootOrder?`)
	assert.Equal(t, f.Namespace+"/net-a", f.VMISpec().Networks[0].Multus.NetworkName)
}

func TestVolumeModesFollowTheClass(t *testing.T) {
	f := rig.SetUp(t)
	nfs := &storagev1.StorageClass{Provisioner: "nfs.example.com", ObjectMeta: metav1.ObjectMeta{
		Name: "nfs", Annotations: map[string]string{
			"cdi.harvesterhci.io/storageProfileVolumeModeAccessModes": `{"Filesystem":["ReadWriteOnce",` +
				`"ReadWriteMany"]}`,
		},
	}}
	f.Add(nfs)
	f.Options["disk-info"] = `{"disks":[{"imageName":"img","size":20},{"storageClassName":"lvm",` +
		`"size":5},{"storageClassName":"nfs","size":5}]}`
	f.Options["eviction-strategy"] = "LiveMigrate"
	f.Refused("disk-1 is ReadWriteOnce and cannot migrate")

	delete(f.Options, "eviction-strategy")
	f.MustCreate()
	for index, want := range []string{"[ReadWriteMany] Block", "[ReadWriteOnce] Block", "[ReadWriteMany] Filesystem"} {
		pvc := f.Disk(index)
		assert.Equal(t, want, fmt.Sprint(pvc.Spec.AccessModes, " ", *pvc.Spec.VolumeMode))
	}
	assert.Equal(t, kubevirtv1.EvictionStrategyLiveMigrateIfPossible, *f.VMISpec().EvictionStrategy)
	f.MustRemove()
}

func TestRootDiskWithAnotherClass(t *testing.T) {
	f := rig.SetUp(t)
	f.Options["disk-info"] = `{"disks":[{"imageName":"img","storageClassName":"lvm","size":20}]}`
	f.MustCreate("cannot use class lvm")
	assert.Equal(t, bed.ImageClass, *f.Disk(0).Spec.StorageClassName)
	f.MustRemove()

	cloned := f.Image("cloned")
	cloned.Spec.Backend = harvesterv1.VMIBackendCDI
	f.Add(cloned)
	f.Options["disk-info"] = `{"disks":[{"imageName":"cloned","storageClassName":"lvm","size":20}]}`
	assert.NotContains(t, f.MustCreate(), "Warning")
	assert.Equal(t, bed.LVMClass, *f.Disk(0).Spec.StorageClassName)
	f.MustRemove()
}

func importingImage(f *rig.Fixture) *harvesterv1.VirtualMachineImage {
	image := f.Image("new")
	image.Status = harvesterv1.VirtualMachineImageStatus{
		Progress:   40,
		Conditions: []harvesterv1.Condition{{Type: harvesterv1.ImageImported, Status: corev1.ConditionUnknown}},
	}
	f.Add(image)
	f.Options["disk-info"] = `{"disks":[{"imageName":"new","size":20}]}`
	return image
}

func TestWaitsForAnImport(t *testing.T) {
	f := rig.SetUp(t)
	image := importingImage(f)
	f.Answer("watch virtualmachineimages", 1,
		func(w http.ResponseWriter, r *http.Request, _ bed.Call, forward http.Handler) {
			assert.NoError(t, f.Change(f.Ctx, image, func() { image.Status = f.Image("new").Status }))
			forward.ServeHTTP(w, r)
		})
	f.MustCreate("40% imported")
	assert.Equal(t, bed.ImageClass, *f.Disk(0).Spec.StorageClassName)
}

func TestAnImportThatStallsOrFails(t *testing.T) {
	f := rig.SetUp(t)
	image := importingImage(f)
	f.Options["create-timeout"] = "3s"
	f.Refused("ImageNotReady: after 3s")
	f.MustRemove()

	require.NoError(t, f.Change(f.Ctx, image, func() {
		image.Status.Conditions = []harvesterv1.Condition{
			{
				Type:    harvesterv1.ImageRetryLimitExceeded,
				Status:  corev1.ConditionTrue,
				Message: "got 404 from the mirror",
			},
		}
	}))
	f.Refused("ImageFailed", "got 404 from the mirror")
}

func TestAnImportedImageThatOnceLackedItsBackingImage(t *testing.T) {
	f := rig.SetUp(t)
	image := f.Image("img")
	require.NoError(t, f.Change(f.Ctx, image, func() {
		image.Status.Conditions = append(image.Status.Conditions,
			harvesterv1.Condition{
				Type:    harvesterv1.BackingImageMissing,
				Status:  corev1.ConditionTrue,
				Message: "Failed to get backing image",
			})
	}))
	f.MustCreate("Warning: ImageFailed", "Failed to get backing image")
}

// withServerVersion answers for the setting, which all projects share.
func withServerVersion(f *rig.Fixture, version string) {
	f.Answer("get settings", -1, func(w http.ResponseWriter, _ *http.Request, _ bed.Call, _ http.Handler) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"kind":"Setting","value":%q}`, version)
	})
}

func TestVGPUsSuitTheServerVersion(t *testing.T) {
	t.Parallel()
	for version, asHostDevices := range map[string]bool{
		"v1.8.0":    true,
		"dev":       true,
		"forbidden": true,
		"v1.7.1":    false,
	} {
		t.Run(version, func(t *testing.T) {
			f := rig.SetUp(t)
			withServerVersion(f, version)
			if version == "forbidden" {
				f.Answer("get settings", -1, rig.WithStatus(http.StatusForbidden, "no"))
			}
			f.Options["vgpu-info"] = `{"vGPURequests":[{"name":"provisioned",` +
				`"deviceName":"nvidia.com/a"},{"name":"provisioned","deviceName":"nvidia.com/a"}]}`
			f.MustCreate()
			devices := f.VMISpec().Domain.Devices
			if asHostDevices {
				assert.Equal(t, []kubevirtv1.HostDevice{
					{Name: "provisioned", DeviceName: "nvidia.com/a"}, {
						Name: "provisioned-2", DeviceName: "nvidia.com/a",
					},
				}, devices.HostDevices)
				return
			}
			require.Len(t, devices.GPUs, 2)
			assert.Equal(t, "provisioned-2", devices.GPUs[1].Name)
			assert.Nil(t, devices.GPUs[0].VirtualGPUOptions)
			assert.False(t, *devices.GPUs[1].VirtualGPUOptions.Display.RamFB.Enabled)
		})
	}
}

func TestShortAndLongNames(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"solo", "demo-" + strings.Repeat("p", 46) + "-aaaaa-bbbbb", strings.Repeat("x", 63)} {
		t.Run(name, func(t *testing.T) {
			f := rig.SetUp(t)
			f.Name = name
			f.Options["spread"] = "hard"
			f.MustCreate()
			assert.Equal(t, "demo", f.StoredVM().Labels["guestcluster.harvesterhci.io/name"])
			f.MustRemove()
		})
	}
}

func TestForbiddenOptionalReadsAreSkipped(t *testing.T) {
	f := rig.SetUp(t)
	elsewhere := rig.NewFixture(t)
	f.Options["network-info"] = `{"interfaces":[{"networkName":"` + elsewhere.Namespace +
		`/net-a","macAddress":"02:00:00:02:00:01"}]}`
	f.Options["disk-info"] = `{"disks":[{"imageName":"img","size":20},{"storageClassName":"fast","size":1}]}`
	f.Intercept(func(w http.ResponseWriter, r *http.Request, call bed.Call, forward http.Handler) {
		if slices.Contains([]string{"storageclasses", "settings", "events"}, call.Resource) {
			rig.WithStatus(http.StatusForbidden, "no")(w, r, call, forward)
			return
		}
		forward.ServeHTTP(w, r)
	})
	f.MustCreate("Warning: Forbidden: VM network " + elsewhere.Namespace + "/net-a cannot be read")
	f.MustRemove()
}

func TestTheUsersOwnKeyAndAKeyPair(t *testing.T) {
	f := rig.SetUp(t)
	own := filepath.Join(f.Store, "own")
	other := filepath.Join(f.Store, "other")
	require.NoError(t, errors.Join(machinessh.GenerateSSHKey(own), machinessh.GenerateSSHKey(other),
		os.Rename(own+".pub", own+".public")))
	pair := &harvesterv1.KeyPair{
		ObjectMeta: f.Meta("ops"), Spec: harvesterv1.KeyPairSpec{PublicKey: string(f.Read(own + ".public"))},
	}
	f.Add(pair)

	f.Options["key-pair-name"] = "ops"
	f.Refused("needs --harvester-ssh-private-key-path")
	f.Options["ssh-private-key-path"] = other
	f.Refused("has not validated")
	require.NoError(t, f.Change(f.Ctx, pair, func() {
		pair.Status.Conditions = []harvesterv1.Condition{
			{Type: harvesterv1.KeyPairValidated, Status: corev1.ConditionTrue},
		}
	}))
	f.Refused("is not the private half")

	f.Options["ssh-private-key-path"] = own
	f.Reachable()
	f.MustCreate()
	assert.Equal(t, f.Read(own), f.Read(f.File("id_rsa")))
	assert.JSONEq(t, `["`+f.Namespace+`/ops"]`, f.StoredVM().Spec.Template.ObjectMeta.Annotations["harvesterhci.io/sshNames"])
	f.Succeeds(f.SSH(f.Ctx, "true"))
}

func TestSecretsStayInTheSecret(t *testing.T) {
	f := rig.SetUp(t)
	networkData := "version: 2\r\nethernets: {eth0: {dhcp4: true}}\r\n" + strings.Repeat("# Größe\r\n", 300)
	maps.Copy(f.Options, map[string]string{
		"ssh-password": "a: b #c",
		"user-data":    "password: hunter2\nhostname: fixed",
		"network-data": rig.ToBase64(networkData),
		"memory-size":  "2",
	})
	f.Env["MACHINE_DEBUG"] = "1"
	result := f.Create(f.Ctx)
	require.NoError(t, result.Err())
	assert.Contains(t, result.Output, "FixedHostname")
	assert.Contains(t, result.Output, "SmallMachine")
	vm, err := json.Marshal(f.StoredVM())
	require.NoError(t, err)
	for _, secret := range []string{"a: b #c", "hunter2", f.Token(), "PRIVATE KEY", "joining the cluster"} {
		assert.NotContains(t, result.Output+string(vm), secret)
	}
	assert.Contains(t, string(f.StoredSecret().Data["userdata"]), "password='a: b #c'")
	assert.Equal(t, networkData, string(f.StoredSecret().Data["networkdata"]))
}

func TestCloudInitPastTheSecretsLimit(t *testing.T) {
	f := rig.SetUp(t)
	noise := make([]byte, 1_100_000)
	_, _ = mathrand.NewChaCha8([32]byte{}).Read(noise)
	f.Options["cloud-config"] = f.Write("large.yaml",
		[]byte("#cloud-config\nwrite_files: [{path: /a, content: "+rig.ToBase64(string(noise))+"}]\n"))
	f.Refused("CloudInitTooLarge")
}

func TestAFixedMACThatAnotherVMHas(t *testing.T) {
	f := rig.SetUp(t)
	f.Add(f.Network("apart", "storage"))
	f.Options["network-info"] = `{"interfaces":[{"networkName":"net-a","macAddress":"02:00:00:03:00:0A"}]}`
	f.MustCreate()
	second := f.Sibling("demo-web-aaaaa-ccccc")
	second.Options["network-info"] = `{"interfaces":[{"networkName":"net-b","macAddress":"02-00-00-03-00-0a"}]}`
	second.Refused("MACInUse", f.Namespace+"/"+f.Name)
	second.Options["network-info"] = strings.Replace(second.Options["network-info"], "net-b", "apart", 1)
	second.MustCreate()
}
