package manifest

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net"
	"slices"

	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// NICs returns the machine's NICs. If the driver configures the guest's network, it matches NICs by MAC address, so it
// gives each NIC one. Otherwise Harvester chooses the MAC addresses.
func NICs(s *spec.Spec, machineID string) []spec.NIC {
	nics := slices.Clone(s.NICs)
	for i, nic := range nics {
		if nic.MAC == "" && s.ConfiguresNetwork() {
			const localUnicast = 0x02
			digest := sha256.Sum256([]byte(machineID + "/" + nic.Name))
			digest[0] = localUnicast
			nics[i].MAC = net.HardwareAddr(digest[:6]).String()
		}
	}
	return nics
}

func addNICs(vmi *kubevirtv1.VirtualMachineInstanceSpec, nics []spec.NIC) {
	for _, nic := range nics {
		vmi.Domain.Devices.Interfaces = append(vmi.Domain.Devices.Interfaces, kubevirtv1.Interface{
			Name:                   nic.Name,
			Model:                  nic.Model,
			MacAddress:             nic.MAC,
			InterfaceBindingMethod: kubevirtv1.InterfaceBindingMethod{Bridge: &kubevirtv1.InterfaceBridge{}},
		})
		vmi.Networks = append(vmi.Networks, kubevirtv1.Network{
			Name: nic.Name,
			NetworkSource: kubevirtv1.NetworkSource{
				Multus: &kubevirtv1.MultusNetwork{NetworkName: nic.Network.String()},
			},
		})
	}
}

func addDevices(devices *kubevirtv1.Devices, s *spec.Spec, facts Facts) {
	// Rancher's form gives every vGPU the same name.
	taken := map[string]bool{}
	for _, device := range s.HostDevices {
		taken[device.Name] = true
	}
	distinct := func(wanted string) string {
		name := wanted
		for n := 2; taken[name]; n++ {
			name = fmt.Sprintf("%s-%d", wanted, n)
		}
		taken[name] = true
		return name
	}
	for i, vgpu := range s.VGPUs {
		name := distinct(cmp.Or(vgpu.Name, "vgpu"))
		if facts.Since(8) {
			device := kubevirtv1.HostDevice{Name: name, DeviceName: vgpu.DeviceName}
			devices.HostDevices = append(devices.HostDevices, device)
			continue
		}
		gpu := kubevirtv1.GPU{Name: name, DeviceName: vgpu.DeviceName}
		if i > 0 { // Only one may keep its boot display.
			gpu.VirtualGPUOptions = &kubevirtv1.VGPUOptions{
				Display: &kubevirtv1.VGPUDisplayOptions{RamFB: &kubevirtv1.FeatureState{Enabled: ptr.To(false)}},
			}
		}
		devices.GPUs = append(devices.GPUs, gpu)
	}
	for i, device := range s.HostDevices {
		name := device.Name
		hasSameName := func(earlier spec.HostDevice) bool { return earlier.Name == name }
		if name == "" || slices.ContainsFunc(s.HostDevices[:i], hasSameName) {
			name = distinct(cmp.Or(name, fmt.Sprintf("hostdevice-%d", i)))
		}
		devices.HostDevices = append(devices.HostDevices,
			kubevirtv1.HostDevice{Name: name, DeviceName: device.Resource, Tag: device.Tag})
	}
}
