package cloudinit

import (
	"cmp"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/decode"
)

var (
	lineNumber   = regexp.MustCompile(`^line (\d+):`)
	standardTags = []string{
		"!!str", "!!int", "!!float", "!!bool", "!!null", "!!map", "!!seq", "!!binary", "!!timestamp", "!!merge",
		"!!set", "!!omap", "!!pairs", "!!python/unicode",
	}
)

// parseYAML returns a document's root, or nil for an empty one. skipped is how many
// lines the user wrote before text. Errors never quote the text, which may hold secrets.
func parseYAML(text string, skipped int) (*yaml.Node, error) {
	if err := decode.CheckEntries(text); err != nil {
		return nil, err
	}
	documents, err := decode.Documents(strings.Repeat("\n", skipped) + text)
	switch {
	case len(documents) > 1:
		return nil, fmt.Errorf("line %d: a second YAML document begins, and cloud-init reads only one", documents[1].Line)
	case err != nil:
		return nil, describeYAMLError(err, text, skipped)
	case len(documents) == 0:
		return nil, nil
	}
	root := documents[0].Content[0]
	if err := decode.CheckDepth(root); err != nil {
		return nil, err
	}
	for node := range descendants(root) {
		if node.Style&yaml.TaggedStyle != 0 && !slices.Contains(standardTags, node.Tag) {
			return nil, fmt.Errorf("line %d: a value that begins with ! needs quotes", node.Line)
		}
	}
	// YAML reads a line that is indented with no-break spaces as a top-level key, so the
	// setting would be silently lost.
	for i, key := range root.Content {
		if root.Kind == yaml.MappingNode && i%2 == 0 && strings.HasPrefix(key.Value, "\u00a0") {
			return nil, fmt.Errorf("line %d is indented with no-break spaces, which often come from text pasted from a web page", key.Line)
		}
	}
	if root.Tag == "!!null" {
		return nil, nil
	}
	return root, nil
}

func describeYAMLError(err error, text string, skipped int) error {
	reason := strings.TrimPrefix(err.Error(), "yaml: ")
	if rest, isAlias := strings.CutPrefix(reason, "unknown anchor '"); isAlias {
		anchor, _, _ := strings.Cut(rest, "'")
		before, _, _ := strings.Cut(text, "*"+anchor)
		line := skipped + 1 + strings.Count(before, "\n")
		return fmt.Errorf("line %d: a value that begins with * needs quotes, or an anchor", line)
	}
	if !lineNumber.MatchString(reason) {
		// The parser gives no number for the first line, or for a character that YAML forbids.
		at := max(strings.IndexFunc(text, func(c rune) bool { return unicode.IsControl(c) && !unicode.IsSpace(c) }), 0)
		reason = fmt.Sprintf("line %d: %s", skipped+1+strings.Count(text[:at], "\n"), reason)
	}
	return fmt.Errorf("broken YAML at or just after %s%s", reason, decode.WhitespaceHint(text))
}

// descendants yields node and all below it. It does not follow aliases, so it always ends.
func descendants(node *yaml.Node) iter.Seq[*yaml.Node] {
	return func(yield func(*yaml.Node) bool) {
		for pending := []*yaml.Node{node}; len(pending) > 0; pending = pending[1:] {
			if !yield(pending[0]) {
				return
			}
			pending = append(pending, pending[0].Content...)
		}
	}
}

// child returns a mapping's value for key, or nil. The last one counts, as in cloud-init.
func child(mapping *yaml.Node, key string) *yaml.Node {
	if mapping == nil || mapping.Kind != yaml.MappingNode {
		return nil
	}
	for i := len(mapping.Content) - 2; i >= 0; i -= 2 {
		if mapping.Content[i].Value == key {
			return cmp.Or(mapping.Content[i+1].Alias, mapping.Content[i+1])
		}
	}
	return nil
}

// scalar returns a mapping's text for key, or "".
func scalar(mapping *yaml.Node, key string) string {
	if value := child(mapping, key); value != nil {
		return value.Value
	}
	return ""
}
