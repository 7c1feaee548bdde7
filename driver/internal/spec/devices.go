package spec

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// VGPU is an entry of vgpu-info.
type VGPU struct {
	Name       string `json:"name"`
	DeviceName string `json:"deviceName"`
}

func (r *reader) vgpus() (vgpus []VGPU) {
	var info struct {
		Requests []json.RawMessage `json:"vGPURequests"`
	}
	if !r.jsonOption("vgpu-info", &info) {
		return nil
	}
	eachEntry(r, "vgpu-info vGPURequests", info.Requests, func(_ int, where string, vgpu VGPU) {
		r.check(where+".deviceName", vgpu.DeviceName, isResourceName)
		vgpus = append(vgpus, vgpu)
	})
	return vgpus
}

// HostDevice is an entry of host-devices or host-device-info.
type HostDevice struct {
	// Name is optional. If it names a PCIDevice, Harvester adds the other devices of that device's IOMMU group.
	Name     string `json:"name"`
	Resource string `json:"deviceName"`
	// Tag is passed on to the guest, in the metadata of its config drive.
	Tag string `json:"tag"`
}

// optHostDeviceInfo is an option of newer stock drivers. A Rancher that ships such a driver passes it to this one too.
const optHostDeviceInfo = "host-device-info"

func (r *reader) hostDeviceInfo() (devices []HostDevice) {
	var info struct {
		Devices []json.RawMessage `json:"hostDevices"`
	}
	if !r.jsonOption(optHostDeviceInfo, &info) {
		return nil
	}
	eachEntry(r, optHostDeviceInfo+" hostDevices", info.Devices, func(_ int, where string, device HostDevice) {
		r.check(where+".deviceName", device.Resource, isResourceName)
		devices = append(devices, device)
	})
	return devices
}

func (r *reader) hostDevices() (devices []HostDevice) {
	const option = "host-devices"
	items := splitList(spacedEquals.ReplaceAllString(r.text(option), "="))
	names := map[string]bool{}
	for _, item := range atMost(r, maxEntries, option, items) {
		device := HostDevice{Resource: item}
		if name, resource, isNamed := strings.Cut(item, "="); isNamed {
			device = HostDevice{Name: name, Resource: resource}
			if r.check(option, name, validation.IsDNS1123Subdomain) && names[name] {
				r.invalid(option, "the name %s is given twice", name)
			}
			names[name] = true
		}
		r.check(option, device.Resource, isResourceName)
		devices = append(devices, device)
	}
	if len(names) > 0 && slices.ContainsFunc(devices, func(device HostDevice) bool { return device.Name == "" }) {
		r.ignored(option, "a device has no name, so Harvester will not add the other devices of any IOMMU group").
			Advise("Write each device as NAME=RESOURCE.")
	}
	return devices
}

var spacedEquals = regexp.MustCompile(`\s*=\s*`)

func isResourceName(name string) []string {
	if !strings.Contains(name, "/") {
		return []string{"a device is named by its resource name, such as nvidia.com/GA102GL_A10"}
	}
	return validation.IsQualifiedName(name)
}
