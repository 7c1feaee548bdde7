package values

import (
	"cmp"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/decode"
)

// FileToJSON reads a file of values as it was typed: the tag 1.10 does not become 1.1, nor the label yes true.
func FileToJSON(saved []byte) ([]byte, error) {
	text, err := decode.Text(saved)
	if err != nil {
		return nil, err
	}
	plain, err := decode.YAMLToJSON(text, decode.MaxBytes)
	var document yaml.Node
	if err != nil || yaml.Unmarshal(text, &document) != nil || len(document.Content) == 0 {
		return plain, err
	}
	quoteText(&document, "")
	if text, err = yaml.Marshal(&document); err != nil {
		return nil, err
	}
	return k8syaml.YAMLToJSON(text)
}

// holdsText matches the path of a value that is text, or has only text below it. Each step ends in a space.
var holdsText = regexp.MustCompile(`^(image|imagePullSecrets|clusters|exceptClusters|knownPools|defaults|overrides|` +
	`(webhook|watch) (nodeSelector|priorityClassName)|watch \S+ labels) `)

// optionIn finds the name of the option that a path leads into.
var optionIn = regexp.MustCompile(`^(?:defaults|overrides \S+ (?:pools \S+ )?options) (\S+) (.*)`)

func quoteText(node *yaml.Node, path string) {
	node = cmp.Or(node.Alias, node)
	option := optionIn.FindStringSubmatch(path)
	switch {
	case option != nil && slices.Contains(typedOptions, option[1]):
	case option != nil && option[2] == "" && isSwitch(option[1]):
	case node.Kind == yaml.ScalarNode:
		if holdsText.MatchString(path) && node.Tag != "!!null" && node.Tag != "!!merge" {
			node.Tag, node.Style = "!!str", yaml.DoubleQuotedStyle
		}
	case node.Kind == yaml.MappingNode:
		for pair := range slices.Chunk(node.Content, 2) {
			quoteText(pair[0], path)
			if pair[0].Tag == "!!merge" {
				quoteText(pair[1], path)
			} else {
				quoteText(pair[1], path+pair[0].Value+" ")
			}
		}
	default:
		for _, child := range node.Content {
			quoteText(child, path)
		}
	}
}

// isSwitch reports whether YAML's yes and no are booleans for an option. The chart's schema has the same list.
var isSwitch = regexp.MustCompile(
	`^(guest-packages|spread|persistent-.*|enable-.*|cpu-pinning|isolate-emulator-thread)$`).MatchString
