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

// differences lists how a pool's new machines will differ from the stock driver's. It omits what is true of every pool.
func differences(s *spec.Spec, inspected preflight.Result) []string {
	facts := inspected.Facts
	found := []string{}
	note := func(format string, args ...any) { found = append(found, fmt.Sprintf(format, args...)) }

	if added := s.IgnoredByStock(); len(added) > 0 {
		note("the pool has options that the stock driver ignores: %s", strings.Join(added, ", "))
	}
	for _, check := range inspected.Checks {
		isUnread := func(p *problem.Problem) bool { return p.Code == problem.Forbidden }
		if strings.HasSuffix(check.Name, preflight.NetworkCheck) && slices.ContainsFunc(check.Warnings, isUnread) {
			note("the stock driver refuses the pool, because the credential cannot read the %s", check.Name)
		}
	}
	if s.HasRanges() && s.Given[spec.OptIPRange] == "" {
		note("the NICs get static addresses, while the stock driver leaves them to DHCP")
	}
	if s.ConfiguresNetwork() && !s.HasRanges() && s.Given[spec.OptMTU] == "" {
		note("the NICs get the mtu of network-info, which the stock driver ignores")
	}
	if manifest.SpreadsBesideAffinity(s) {
		note("the VMs are spread over hosts, which the stock driver does not do for a pool with vm-affinity")
	}
	if s.Ignition {
		note("the guests get an Ignition config on a config drive, while the stock driver sends cloud-config")
	}
	if !s.Ignition && !cloudinit.IsCloudConfig(s.UserData) {
		note("the user data is not plain cloud-config, and is delivered unchanged")
	}
	for _, pvc := range manifest.PlannedPVCs(s, facts) {
		access, mode := pvc.Spec.AccessModes[0], *pvc.Spec.VolumeMode
		if access != corev1.ReadWriteMany || mode != corev1.PersistentVolumeBlock {
			note("a disk of class %s is %s and %s, while the stock driver makes it Block and ReadWriteMany",
				ptr.Deref(pvc.Spec.StorageClassName, "(default)"), mode, access)
		}
	}
	for _, disk := range s.Disks {
		if disk.Hotpluggable {
			note("%s is deleted with its machine, while the stock driver leaves a hot-pluggable disk behind", disk.Name)
		}
		if volume := facts.Volumes[disk.Name]; volume.ImageClass != "" && volume.Class != volume.ImageClass {
			note("%s is of class %s, while the stock driver uses the image's class", disk.Name, disk.Class)
		}
	}
	names := map[string]bool{}
	for _, vgpu := range s.VGPUs {
		names[vgpu.Name] = true
	}
	if len(names) < len(s.VGPUs) {
		note("the vGPUs get distinct names")
	}
	return slices.Compact(found)
}

// stockDeletes reports whether the stock driver would delete a PVC. It deletes each volume of the
// VM that is not hot-pluggable.
func stockDeletes(vm *kubevirtv1.VirtualMachine, pvc string) bool {
	return slices.ContainsFunc(manifest.VolumesOf(vm), func(volume kubevirtv1.Volume) bool {
		claim := volume.PersistentVolumeClaim
		return claim != nil && claim.ClaimName == pvc && !claim.Hotpluggable
	})
}
