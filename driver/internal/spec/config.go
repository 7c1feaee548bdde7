package spec

import (
	"fmt"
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

// ReadConfig takes options from a HarvesterConfig, as "kubectl get -o yaml" saves it.
func ReadConfig(saved []byte) (Values, problem.Report) {
	var report problem.Report
	fields, err := configFields(saved)
	if err != nil {
		report.Fail(problem.InvalidOption, "the HarvesterConfig %v", err).Advise("Save it with: kubectl -n fleet-default get harvesterconfig NAME -o yaml")
		return nil, report
	}
	values, known := Values{}, slices.Clone(rancherFields)
	for _, option := range Options {
		known = append(known, option.Field())
		switch node, given := fields[option.Field()]; {
		case !given || node.Tag == "!!null":
		case node.Kind != yaml.ScalarNode:
			report.Fail(problem.InvalidOption, "the HarvesterConfig's %s, at line %d, must be text", option.Field(), node.Line).Advise("Put it in quotes.")
		default:
			values[option.Name] = node.Value
		}
	}
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		if !slices.Contains(known, field) {
			report.Warn(problem.IgnoredOption, "the HarvesterConfig's field %q is ignored", field).Suggest(field, known)
		}
	}
	return values, report
}

func configFields(saved []byte) (map[string]yaml.Node, error) {
	text, err := decode.Text(saved)
	if err != nil {
		return nil, err
	}
	var fields map[string]yaml.Node
	if err := yaml.Unmarshal(text, &fields); err != nil {
		return nil, fmt.Errorf("cannot be read as YAML%s", decode.WhereYAMLBreaks(err, string(text)))
	}
	if list := fields["items"]; list.Kind == yaml.SequenceNode {
		fields = nil
		if len(list.Content) != 1 || list.Content[0].Decode(&fields) != nil {
			return nil, fmt.Errorf("is a list of %d, and must be just one", len(list.Content))
		}
	}
	if kind := fields["kind"].Value; kind != "HarvesterConfig" {
		return nil, fmt.Errorf("is of the kind %q", kind)
	}
	return fields, nil
}
