package doctor

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/guest/cloudinit"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// differences say how a pool's new machines will differ from the stock driver's, beyond what holds for every pool.
func differences(s *spec.Spec, facts manifest.Facts) []string {
	found := []string{}
	note := func(format string, args ...any) { found = append(found, fmt.Sprintf(format, args...)) }

	if added := s.IgnoredByStock(); len(added) > 0 {
		note("it gets options that the stock driver ignores: %s", strings.Join(added, ", "))
	}
	if s.HasRanges() && s.Given[spec.OptIPRange] == "" {
		note("its NICs get static addresses, where the stock driver leaves them to DHCP")
	}
	if s.ConfiguresNetwork() && !s.HasRanges() && s.Given[spec.OptMTU] == "" {
		note("its NICs get the mtu of network-info, which the stock driver ignores")
	}
	if manifest.SpreadsBesideAffinity(s) {
		note("its VMs are spread over hosts, which the stock driver does not do for a pool with vm-affinity")
	}
	if s.Ignition {
		note("its guests get an Ignition config on a config drive, where the stock driver sends cloud-config")
	}
	if !s.Ignition && !cloudinit.IsCloudConfig(s.UserData) {
		note("its user data is not plain cloud-config, and is delivered as it is")
	}
	for _, pvc := range manifest.PlannedPVCs(s, facts) {
		if access, mode := pvc.Spec.AccessModes[0], *pvc.Spec.VolumeMode; access != corev1.ReadWriteMany ||
			mode != corev1.PersistentVolumeBlock {
			note("a disk of class %s is %s and %s, where the stock driver makes it Block and ReadWriteMany",
				ptr.Deref(pvc.Spec.StorageClassName, "(default)"), mode, access)
		}
	}
	for _, disk := range s.Disks {
		if disk.Hotpluggable {
			note("%s goes with its machine, where the stock driver leaves a hot-pluggable disk behind", disk.Name)
		}
		if volume := facts.Volumes[disk.Name]; volume.ImageClass != "" && volume.Class != volume.ImageClass {
			note("%s is of class %s, where the stock driver uses the image's", disk.Name, disk.Class)
		}
	}
	var names []string
	for _, vgpu := range s.VGPUs {
		names = append(names, vgpu.Name)
	}
	slices.Sort(names)
	if len(slices.Compact(names)) < len(s.VGPUs) {
		note("its vGPUs get distinct names")
	}
	return slices.Compact(found)
}
