package spec

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/decode"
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

const configKind = "HarvesterConfig"

// ReadConfigs returns each HarvesterConfig in a file, as "kubectl get -o yaml" or "helm template" writes it. It skips other kinds.
func ReadConfigs(saved []byte) ([]Config, error) {
	objects, err := readObjects(saved)
	var configs []Config
	for _, fields := range objects {
		if fields["kind"].Value == configKind {
			configs = append(configs, readConfig(fields))
		}
	}
	if err == nil && len(configs) == 0 {
		err = errors.New("holds no " + configKind)
	}
	if err != nil {
		return nil, problem.New(problem.InvalidOption, "the file of -f %v", err).Advise("Save it with: kubectl -n fleet-default get harvesterconfig NAME -o yaml")
	}
	return configs, nil
}

func readConfig(fields map[string]yaml.Node) Config {
	var metadata struct{ Name string }
	node := fields["metadata"]
	_ = node.Decode(&metadata) // The name is only for the report.
	config, known := Config{Name: metadata.Name, Values: Values{}}, slices.Clone(rancherFields)
	for _, option := range Options {
		known = append(known, option.Field())
		node, given := fields[option.Field()]
		if node.Kind == yaml.AliasNode {
			node = *node.Alias
		}
		switch {
		case !given || node.Tag == "!!null":
		case node.Kind != yaml.ScalarNode:
			config.Fail(problem.InvalidOption, "the HarvesterConfig's %s, at line %d, must be text", option.Field(), node.Line).Advise("Put it in quotes.")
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

// readObjects returns the fields of each document, and of each item of a List.
func readObjects(saved []byte) (objects []map[string]yaml.Node, _ error) {
	text, err := decode.Text(saved)
	if err != nil {
		return nil, err
	}
	for documents := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var (
			fields map[string]yaml.Node
			items  []map[string]yaml.Node
		)
		err := documents.Decode(&fields)
		if list := fields["items"]; err == nil && list.Kind == yaml.SequenceNode {
			err = list.Decode(&items)
		}
		if errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, fmt.Errorf("cannot be read as YAML%s", decode.WhereYAMLBreaks(err, string(text)))
		}
		objects = append(append(objects, fields), items...)
	}
}
