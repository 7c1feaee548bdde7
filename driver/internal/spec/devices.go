package spec

import (
	"encoding/json"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// VGPU is an entry of vgpu-info.
type VGPU struct {
	Name       string `json:"name"`
	DeviceName string `json:"deviceName"`
}

func (r *reader) vgpus() []VGPU {
	var info struct {
		Requests []json.RawMessage `json:"vGPURequests"`
	}
	if r.text("vgpu-info") == "" || !r.jsonOption("vgpu-info", &info) {
		return nil
	}
	var vgpus []VGPU
	eachEntry(r, "vgpu-info vGPURequests", info.Requests, func(_ int, where string, vgpu VGPU) {
		r.check(where+".deviceName", vgpu.DeviceName, isResourceName)
		vgpus = append(vgpus, vgpu)
	})
	return vgpus
}

func (r *reader) hostDevices() []string {
	devices := splitList(r.text("host-devices"))
	if len(devices) > maxDevices {
		r.invalid("host-devices", "has %d entries; the limit is %d", len(devices), maxDevices)
		return nil
	}
	for _, device := range devices {
		r.check("host-devices", device, isResourceName)
	}
	return devices
}

func isResourceName(name string) []string {
	if !strings.Contains(name, "/") {
		return []string{"a device is named by its resource name, such as nvidia.com/GA102GL_A10"}
	}
	return validation.IsQualifiedName(name)
}
