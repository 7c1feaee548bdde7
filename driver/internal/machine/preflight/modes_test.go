package preflight

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/testkit/standin"
)

func TestTheModesOfAClass(t *testing.T) {
	api := standin.Start(t, map[string]string{"storageprofiles/class": `{"status": {"claimPropertySets": [
		{"volumeMode": "Block", "accessModes": ["ReadWriteOnce"]}, {"accessModes": ["ReadWriteMany"]}]}}`})
	client, err := kube.Connect(spec.Access{Kubeconfig: []byte(api.Kubeconfig())}, problem.Harvester)
	require.NoError(t, err)
	for name, c := range map[string]struct{ provisioner, annotation, want string }{
		"LVM":                              {lvmProvisioner, "", "ReadWriteOnce Block"},
		"an annotation wins":               {lvmProvisioner, `{"Filesystem":["ReadWriteOnce"]}`, "ReadWriteOnce Filesystem"},
		"of a profile's, what can migrate": {"san.example.com", "", "ReadWriteMany Filesystem"},
	} {
		t.Run(name, func(t *testing.T) {
			class := &storagev1.StorageClass{Provisioner: c.provisioner}
			class.Annotations = map[string]string{modesAnnotation: c.annotation}
			class.Name = "class"
			access, mode := bestModes((&inspector{client: client}).offeredModes(t.Context(), class, false))
			assert.Equal(t, c.want, fmt.Sprintf("%s %s", access, mode))
		})
	}
}

func TestADiskThatCannotMigrateMayNotBlockADrain(t *testing.T) {
	for eviction, errors := range map[kubevirtv1.EvictionStrategy]int{"LiveMigrate": 1, "LiveMigrateIfPossible": 0} {
		t.Run(string(eviction), func(t *testing.T) {
			var check problem.Check
			checkModes(&check, spec.Disk{}, manifest.Volume{AccessMode: corev1.ReadWriteOnce}, true, eviction)
			assert.Len(t, check.Errors, errors)
		})
	}
}

func TestTheModesThatLonghornCanServe(t *testing.T) {
	for _, c := range []struct{ migratable, access, mode, want string }{
		{"true", "", "", "ReadWriteMany Block"},
		{"true", "ReadWriteOnce", "", "ReadWriteOnce Block"},
		{"true", "", "Filesystem", "ReadWriteOnce Filesystem"},
		{"true", "ReadWriteMany", "Filesystem", "refused"},
		{"true", "ReadOnlyMany", "", "refused"},
		{"false", "", "", "ReadWriteOnce Block"},
		{"", "", "", "ReadWriteOnce Block"},
		{"false", "ReadWriteMany", "", "ReadWriteMany Filesystem"},
		{"false", "", "Filesystem", "ReadWriteOnce Filesystem"},
		{"false", "ReadWriteMany", "Block", "refused"},
	} {
		var (
			check  problem.Check
			volume manifest.Volume
		)
		disk := spec.Disk{AccessMode: corev1.PersistentVolumeAccessMode(c.access), VolumeMode: corev1.PersistentVolumeMode(c.mode)}
		setLonghornModes(&check, disk, &volume, c.migratable)
		got := fmt.Sprintf("%s %s", volume.AccessMode, volume.VolumeMode)
		if check.Err() != nil {
			got = "refused"
		}
		assert.Equal(t, c.want, got, c)
	}
}
