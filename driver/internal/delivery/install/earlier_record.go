package install

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

// recordAnnotation says what an earlier release's install has changed, on Rancher's Deployment and on its whitelist.
const recordAnnotation = "docker-machine-driver-harvester/install"

const recordFormat = 1

// deploymentRecord lists the install's changes. It is on the Deployment, so one write updates it with the variables.
type deploymentRecord struct {
	Format int `json:"format"`
	// Set has the fingerprint of each variable that install wrote. A variable with another value is the admin's.
	Set map[string]string `json:"set,omitempty"`
	// Replaced are the admin's own variables that install overwrote. They are put back exactly as they were.
	Replaced map[string]json.RawMessage `json:"replaced,omitempty"`
	// ImageSetting is the value that Rancher's setting for the job image had at first.
	ImageSetting string `json:"imageSetting,omitempty"`
}

func readRecord(annotation string) (*deploymentRecord, error) {
	if annotation == "" {
		return nil, nil
	}
	r := &deploymentRecord{}
	if json.Unmarshal([]byte(annotation), r) != nil || r.Format != recordFormat {
		return nil, problem.New(problem.InvalidState, "the annotation %s of Rancher's Deployment is damaged", recordAnnotation).
			Advise("Remove the annotation, and the variables that rancher install set on that Deployment.")
	}
	return r, nil
}

func fingerprint(value string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(value))) }

// marker describes the job image. It is in a variable, so that an install through Helm values has it too.
type marker struct {
	// Tag is what --image said, and Image what Rancher was told.
	Tag, Image string
	// Version is the driver's version, and Base the job image's base image.
	Version, Base string
	// RancherDefault is Rancher's default job image at the time of the install. An upgrade changes the default.
	RancherDefault string
	// Pushed says that the image was built elsewhere.
	Pushed bool
	// Holds is set if the image itself holds the job's variables.
	Holds string
}

// marker returns the marker, or nil if it is missing or cannot be parsed.
func (e environment) marker() *marker {
	m := &marker{}
	if json.Unmarshal([]byte(e.value(markerVariable)), m) != nil || m.Image == "" {
		return nil
	}
	return m
}

// activeMarker is nil unless Rancher's jobs are set to run the image that it describes.
func (p *rancherPod) activeMarker() *marker {
	if m := p.env.marker(); m != nil && p.env.value(imageVariable) == m.Image {
		return m
	}
	return nil
}

// owns reports whether a variable still has the value that the earlier install wrote.
func (p *rancherPod) owns(name string) bool {
	found := p.env.find(name)
	if p.record == nil || found == nil || found.ValueFrom != nil {
		return false
	}
	return p.record.Set[name] == fingerprint(p.env.value(name))
}

// recordedVariables returns the variables that the earlier install wrote and that are still there, in their order.
func (p *rancherPod) recordedVariables() (owned, edited []string) {
	for i, entry := range p.env {
		switch {
		case p.record == nil, p.record.Set[entry.Name] == "", p.env.index(entry.Name) != i:
		case p.owns(entry.Name):
			owned = append(owned, entry.Name)
		default:
			edited = append(edited, entry.Name)
		}
	}
	return owned, edited
}

// whitelistRecord says what the install added to Rancher's setting that names the variables which jobs get.
type whitelistRecord struct {
	Before string   `json:"before"`
	Added  []string `json:"added"`
}

// readWhitelistRecord returns nil if the install has not changed the setting.
func readWhitelistRecord(setting rancher.Setting) *whitelistRecord {
	recorded := &whitelistRecord{}
	if json.Unmarshal([]byte(setting.Annotations[recordAnnotation]), recorded) != nil {
		return nil
	}
	return recorded
}

// restoredWhitelist returns the value without the names that install added. Names that the admin added later stay.
func restoredWhitelist(setting rancher.Setting) string {
	recorded := readWhitelistRecord(setting)
	if recorded == nil {
		return setting.Value
	}
	own := without(splitNames(setting.Effective()), recorded.Added...)
	if slices.Equal(own, splitNames(cmp.Or(recorded.Before, setting.Default))) {
		return recorded.Before
	}
	return strings.Join(own, ",")
}
