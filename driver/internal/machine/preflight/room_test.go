package preflight

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

func amounts(pairs ...string) corev1.ResourceList {
	list := corev1.ResourceList{}
	for pair := range slices.Chunk(pairs, 2) {
		list[corev1.ResourceName(pair[0])] = resource.MustParse(pair[1])
	}
	return list
}

func TestAQuotaCountsWhatIsUsedAndEachMachine(t *testing.T) {
	const ofClass = "fast.storageclass.storage.k8s.io/requests.storage"
	quota := &corev1.ResourceQuota{}
	quota.Spec.Hard = amounts(ofClass, "120Gi")
	quota.Status.Used = amounts(ofClass, "40Gi")
	pvc := corev1.PersistentVolumeClaim{}
	pvc.Spec.StorageClassName = ptr.To("fast")
	pvc.Spec.Resources.Requests = amounts("storage", "40Gi")

	for count, fits := range map[int]bool{2: true, 3: false} {
		needs := StorageNeeds([]corev1.PersistentVolumeClaim{pvc})
		check := CheckQuotas("", []*corev1.ResourceQuota{quota}, needs, count)
		assert.Equal(t, fits, check.Err() == nil, check.Figures)
	}
}

func TestHowManyMachinesFitOnAHost(t *testing.T) {
	for name, c := range map[string]struct {
		options spec.Values
		change  func(*host)
		fits    int
		limit   string
	}{
		"memory": {fits: 3, limit: "12Gi memory free"},
		"a device": {
			options: spec.Values{"host-devices": "intel.com/x710"},
			fits:    2,
			limit:   "2 intel.com/x710 free",
		},
		"no device":     {options: spec.Values{"host-devices": "intel.com/other"}, limit: "0 intel.com/other free"},
		"hard spread":   {options: spec.Values{"spread": "hard"}, fits: 1, limit: "hard spread allows one"},
		"a label":       {options: spec.Values{"node-selector": "rack=r2"}, limit: "no label rack=r2"},
		"the label":     {options: spec.Values{"node-selector": "rack=r1"}, fits: 3, limit: "12Gi memory free"},
		"too many CPUs": {options: spec.Values{"cpu-count": "512"}, limit: "16 CPUs cannot run a VM with 512"},
		"cordoned":      {change: func(h *host) { h.Spec.Unschedulable = true }, limit: "cordoned"},
		"a taint": {change: func(h *host) {
			h.Spec.Taints = []corev1.Taint{{Key: "witness", Effect: "NoExecute"}}
		}, limit: "the taint witness"},
	} {
		values := spec.Values{"image-name": "img", "disk-size": "20", "network-name": "net"}
		maps.Copy(values, c.options)
		s, report := spec.Parse("shop-web-aaaaa-bbbbb", values)
		require.NoError(t, report.Err())
		facts := manifest.Facts{Volumes: map[string]manifest.Volume{spec.SingleDiskName: {}}}
		objects, err := manifest.Build(s, manifest.Identity{MachineID: "id", PublicKey: "key"}, facts, nil)
		require.NoError(t, err)

		h := &host{Node: &corev1.Node{}, requested: amounts("memory", "4Gi")}
		h.Labels = map[string]string{"rack": "r1"}
		h.Status.Allocatable = amounts("cpu", "16", "memory", "16Gi", "intel.com/x710", "2")
		if c.change != nil {
			c.change(h)
		}
		fits, limit := demandOf(objects.VM).spreadOver([]*host{h})(h)
		assert.Equal(t, c.fits, fits, name)
		assert.Equal(t, c.limit, limit, name)
	}
}

func TestSpreadOverRacks(t *testing.T) {
	vmOf := func(name, spread, label string) *kubevirtv1.VirtualMachine {
		s, report := spec.Parse(name, spec.Values{
			"image-name": "img", "disk-size": "20", "network-name": "net", "spread": spread, "spread-by": label,
		})
		require.NoError(t, report.Err())
		facts := manifest.Facts{Volumes: map[string]manifest.Volume{spec.SingleDiskName: {}}}
		objects, err := manifest.Build(s, manifest.Identity{MachineID: "id", PublicKey: "key"}, facts, nil)
		require.NoError(t, err)
		return objects.VM
	}
	var found hosts
	for i, rack := range []string{"r1", "r1", "r2", "r2", "r3", ""} {
		h := &host{Node: &corev1.Node{}}
		h.Name, h.Status.Allocatable = fmt.Sprint("host-", i), amounts("cpu", "16", "memory", "16Gi")
		if rack != "" {
			h.Labels = map[string]string{"rack": rack}
		}
		found.all = append(found.all, h)
	}
	runOn := func(h *host, name string) { h.vms = append(h.vms, demandOf(vmOf(name, "hard", "rack")).vm) }
	long := strings.Repeat("a", 48)
	runOn(found.all[1], long+"-web-bbbbbccccc")
	runOn(found.all[2], long+"-app-bbbbbccccc")

	check := found.check(demandOf(vmOf(long+"-web-bbbbbddddd", "hard", "rack")), 3)
	assert.Regexp(t, "2 of 3 machines fit.*host-0, host-1, host-3: hard spread allows one for each rack.*host-5: no label rack", check.Err())
	check = found.check(demandOf(vmOf("shop-web-bbbbb-ddddd", "soft", "rak")), 3)
	assert.ErrorContains(t, check.Warnings, "no host has the label rak")
}
