package install

import "encoding/json"

// markerVariable describes the job image. It is a variable, so that an install through Helm values has it too.
const markerVariable = "HARVESTER_DRIVER_INSTALL"

type marker struct {
	// Tag is what --image said, and Image what Rancher was told.
	Tag   string `json:"tag"`
	Image string `json:"image"`
	// Version is the driver's.
	Version       string   `json:"version"`
	Architectures []string `json:"architectures"`
	Base          string   `json:"base"`
	// RancherDefault is the job image that Rancher had as its own then. It changes when Rancher is upgraded.
	RancherDefault string `json:"rancherDefault"`
	// Pushed says that the image was built elsewhere.
	Pushed bool `json:"pushed,omitempty"`
	// Holds is the fingerprint of the job's variables, if the image itself holds them.
	Holds string `json:"holds,omitempty"`
}

// marker returns nil if there is none that can be read.
func (e environment) marker() *marker {
	m := &marker{}
	if json.Unmarshal([]byte(e.value(markerVariable)), m) != nil || m.Image == "" {
		return nil
	}
	return m
}
