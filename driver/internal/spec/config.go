package spec

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// Fields are those of a HarvesterConfig or a HarvesterMachine, as text.
type Fields map[string]string

// rancherFields stand beside the driver's, and never become flags.
var rancherFields = []string{"apiVersion", "kind", "metadata", "common", "status", "providerID"}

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

// Unknown names the fields that Rancher would pass as flags which this driver lacks.
func (f Fields) Unknown() (names []string) {
	for _, name := range slices.Sorted(maps.Keys(f)) {
		passed := f[name] != "" && f[name] != "false"
		known := slices.ContainsFunc(Options, func(option Option) bool { return option.Field() == name })
		if passed && !known && !slices.Contains(rancherFields, name) {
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
	objects, err := readObjects(saved)
	var configs []Config
	for _, fields := range objects {
		if fields.text("kind") == configKind && len(configs) <= maxConfigs {
			configs = append(configs, readConfig(fields))
		}
	}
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

func readConfig(fields mapping) Config {
	metadata, _ := readMapping(fields["metadata"]) // The name is only for the report.
	config := Config{Name: metadata.text("name"), Values: Values{}}
	known := slices.Clone(rancherFields)
	for _, option := range Options {
		known = append(known, option.Field())
		switch node := fields[option.Field()]; {
		case node == nil || node.Tag == "!!null":
		case node.Kind != yaml.ScalarNode:
			config.Fail(problem.InvalidOption, "the HarvesterConfig's %s, at line %d, must be text",
				option.Field(), node.Line).Advise("Put it in quotes.")
		default:
			config.Values[option.Name] = node.Value
		}
	}
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		if !slices.Contains(known, field) {
			config.Warn(problem.IgnoredOption, "the HarvesterConfig's field %q is ignored", field).Suggest(field, known)
		}
	}
	return config
}
