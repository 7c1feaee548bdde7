package spec

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// ReadConfig takes options from a HarvesterConfig, as "kubectl get -o yaml" saves it.
func ReadConfig(saved []byte) (Values, problem.Report) {
	var report problem.Report
	fields, err := configFields(saved)
	if err != nil {
		report.Fail(problem.InvalidOption, "the HarvesterConfig %v", err).Advise("Save it with: kubectl -n fleet-default get harvesterconfig NAME -o yaml")
		return nil, report
	}
	values, known := Values{}, []string{"apiVersion", "kind", "metadata", "common", "status"}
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
	text, err := DecodeText(saved)
	if err != nil {
		return nil, err
	}
	var fields map[string]yaml.Node
	if err := yaml.Unmarshal(text, &fields); err != nil {
		return nil, fmt.Errorf("cannot be read as YAML%s", WhereYAMLBreaks(err, string(text)))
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

var lineNumber = regexp.MustCompile(`line \d+`)

// WhereYAMLBreaks is what is safe to print of a parser's error, which may quote a secret: its line, and a likely cause.
func WhereYAMLBreaks(err error, text string) string {
	where := ""
	if line := lineNumber.FindString(err.Error()); line != "" {
		where = " at " + line
	}
	return where + WhitespaceHint(text)
}

// WhitespaceHint names whitespace that YAML refuses and that the eye cannot tell from a space, or is empty.
func WhitespaceHint(text string) string {
	switch {
	case strings.Contains("\n"+text, "\n\t"):
		return " (YAML must indent with spaces, not tabs)"
	case strings.Contains(text, "\u00a0"):
		return " (it holds a no-break space, as text pasted from a web page may)"
	default:
		return ""
	}
}
