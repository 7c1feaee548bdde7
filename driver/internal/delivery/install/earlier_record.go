package install

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// recordAnnotation says what an earlier release's install has changed, on Rancher's Deployment and on its whitelist.
const recordAnnotation = "docker-machine-driver-harvester/install"

const recordFormat = 1

// deploymentRecord lists the install's changes. It is on the Deployment, so one write updates it with the variables.
type deploymentRecord struct {
	Format int `json:"format"`
	// Set has the fingerprint of each variable that install wrote. A variable with another value is the admin's.
	Set map[string]string `json:"set,omitempty"`
	// Replaced are the admin's own variables that install overwrote.
	Replaced map[string]variable `json:"replaced,omitempty"`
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

// state is all that an earlier install has changed on the Deployment. Its methods are pure.
type state struct {
	env environment
	// record is nil if the install has changed nothing.
	record *deploymentRecord
}

// activeMarker is nil unless Rancher's jobs are set to run the image that it describes.
func (s state) activeMarker() *marker {
	if m := s.env.marker(); m != nil && s.env.value(imageVariable) == m.Image {
		return m
	}
	return nil
}

func (s state) owns(name string) bool {
	found := s.env.find(name)
	if s.record == nil || found == nil || found.ValueFrom != nil {
		return false
	}
	return s.record.Set[name] == fingerprint(found.text())
}

// uninstalled returns the state with our variables removed and the admin's restored. Edited variables stay.
// An emptied record stays too, since it tells a second run that there is work left.
func (s state) uninstalled() state {
	if s.record == nil {
		return s
	}
	next := state{env: s.env, record: &deploymentRecord{Format: recordFormat, ImageSetting: s.record.ImageSetting}}
	for name := range s.record.Set {
		if !s.owns(name) {
			continue
		}
		if original, replaced := s.record.Replaced[name]; replaced {
			next.env = next.env.with(name, &original)
		} else {
			next.env = next.env.with(name, nil)
		}
	}
	return next
}

// differences returns the names of the variables that differ between the two states.
func (s state) differences(other state) (names []string) {
	for _, entry := range slices.Concat(other.env, s.env) {
		if toJSON(s.env.find(entry.Name)) != toJSON(other.env.find(entry.Name)) && !slices.Contains(names, entry.Name) {
			names = append(names, entry.Name)
		}
	}
	return names
}
