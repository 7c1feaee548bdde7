package doctor

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/guest/cloudinit"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/preflight"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// differences say how a pool's new machines will differ from the stock driver's, beyond what holds for every pool.
func differences(s *spec.Spec, inspected preflight.Result) []string {
	facts := inspected.Facts
	found := []string{}
	note := func(format string, args ...any) { found = append(found, fmt.Sprintf(format, args...)) }

	if added := s.IgnoredByStock(); len(added) > 0 {
		note("it gets options that the stock driver ignores: %s", strings.Join(added, ", "))
	}
	for _, check := range inspected.Checks {
		isUnread := func(p *problem.Problem) bool { return p.Code == problem.Forbidden }
		if strings.HasSuffix(check.Name, preflight.NetworkCheck) && slices.ContainsFunc(check.Warnings, isUnread) {
			note("the stock driver refuses it, since its credential cannot read the %s", check.Name)
		}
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

// stockDeletes is the stock driver's whole rule: it takes each volume of the VM that is not hot-pluggable.
func stockDeletes(vm *kubevirtv1.VirtualMachine, pvc string) bool {
	return slices.ContainsFunc(manifest.VolumesOf(vm), func(volume kubevirtv1.Volume) bool {
		claim := volume.PersistentVolumeClaim
		return claim != nil && claim.ClaimName == pvc && !claim.Hotpluggable
	})
}
