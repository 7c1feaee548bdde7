package spec

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/decode"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// Fields are those of a HarvesterConfig or a HarvesterMachine, as text.
type Fields map[string]string

// rancherFields stand beside the driver's, and never become flags.
var rancherFields = []string{"apiVersion", "kind", "metadata", "common", "status", "providerID"}

// ReadFields takes an object's texts and booleans, which are all the types that Rancher gives a driver's flags.
// It names the other members, but for those that are null.
func ReadFields(object []byte) (fields Fields, others []string, _ error) {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(object, &members); err != nil {
		return nil, nil, err
	}
	fields = Fields{}
	for name, member := range members {
		var text string
		switch literal := string(member); {
		case literal == "null":
		case literal == "true" || literal == "false":
			fields[name] = literal
		case json.Unmarshal(member, &text) == nil:
			fields[name] = text
		default:
			others = append(others, name)
		}
	}
	return fields, others, nil
}

// knownFields are those that either this driver or Rancher reads.
var knownFields = sync.OnceValue(func() []string {
	known := slices.Clone(rancherFields)
	for _, option := range Options {
		known = append(known, option.Field())
	}
	return known
})

// Values returns the options among the fields.
func (f Fields) Values() Values {
	values := Values{}
	for _, option := range Options {
		if value, given := f[option.Field()]; given {
			values[option.Name] = value
		}
	}
	return values
}

// Flags returns those of them that Rancher passes to the driver: it leaves out what is empty, or a false switch.
func (f Fields) Flags() Values {
	values := f.Values()
	for _, option := range Options {
		if value := values[option.Name]; value == "" || option.Kind == Bool && value == "false" {
			delete(values, option.Name)
		}
	}
	return values
}

// LackedByStock names the fields that Rancher would pass as flags which only this driver has.
func (f Fields) LackedByStock() (names []string) {
	for _, option := range Options[stockOptions:] {
		if f[option.Field()] != "" {
			names = append(names, option.Field())
		}
	}
	return names
}

// Unknown names the fields that Rancher would pass as flags which this driver lacks.
func (f Fields) Unknown() (names []string) {
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if isPassed := f[name] != "" && f[name] != "false"; isPassed && !slices.Contains(knownFields(), name) {
			names = append(names, name)
		}
	}
	return names
}

// Config is one HarvesterConfig of a file, with what is wrong with its fields.
type Config struct {
	Name   string
	Values Values
	problem.Report
}

const (
	configKind = "HarvesterConfig"
	maxConfigs = 5000
)

// ReadConfigs returns each HarvesterConfig in a file, as "kubectl get -o yaml" or "helm template" writes it.
// It skips other kinds.
func ReadConfigs(saved []byte) ([]Config, error) {
	configs, err := readConfigs(saved)
	if len(configs) > maxConfigs {
		err = fmt.Errorf("holds more than %d of %s", maxConfigs, configKind)
	}
	if err == nil && len(configs) == 0 {
		err = errors.New("holds no " + configKind)
	}
	if err != nil {
		return nil, problem.New(problem.InvalidOption, "the file of -f %v", err).
			Advise("Save it with: kubectl -n fleet-default get harvesterconfig NAME -o yaml")
	}
	return configs, nil
}

func readConfigs(saved []byte) (configs []Config, _ error) {
	objects, err := decode.Objects(saved)
	if err != nil {
		return nil, err
	}
	// The items of a List join the objects.
	for ; len(objects) > 0 && len(configs) <= maxConfigs; objects = objects[1:] {
		fields, others, err := ReadFields(objects[0])
		if err != nil {
			return nil, errors.New("holds a document that is no Kubernetes object")
		}
		var object struct {
			Metadata struct{ Name string }
			Items    []json.RawMessage
		}
		_ = json.Unmarshal(objects[0], &object) // Another kind may have other things under those keys.
		if fields["kind"] == configKind {
			configs = append(configs, newConfig(object.Metadata.Name, fields, others))
		}
		objects = slices.Insert(objects, 1, object.Items...)
	}
	return configs, nil
}

func newConfig(name string, fields Fields, others []string) Config {
	config := Config{Name: name, Values: fields.Values()}
	for _, option := range Options {
		if slices.Contains(others, option.Field()) {
			config.Fail(problem.InvalidOption, "the HarvesterConfig's %s must be text", option.Field()).
				Advise("Put it in quotes.")
		}
	}
	for _, field := range slices.Sorted(slices.Values(slices.AppendSeq(others, maps.Keys(fields)))) {
		if !slices.Contains(knownFields(), field) {
			config.Warn(problem.IgnoredOption, "the HarvesterConfig's field %q is ignored", field).
				Suggest(field, knownFields())
		}
	}
	return config
}
