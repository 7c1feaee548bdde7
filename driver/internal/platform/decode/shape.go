package decode

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// Limits on a YAML or JSON document. A parser needs hundreds of bytes for each entry, however short it is.
const (
	maxEntries = 300_000
	maxDepth   = 100
	// maxNodes allows a key and a value for each entry.
	maxNodes = 2 * maxEntries
	// nodesPerMiB scales the limit on nodes down for a document with a low limit on bytes.
	nodesPerMiB = 40_000
)

// CheckEntries refuses a document with too many entries, before it is parsed.
func CheckEntries(text string) error { return CheckCount(CountEntries(text)) }

// CheckCount is CheckEntries for the summed entries of several documents.
func CheckCount(entries int) error {
	if entries > maxEntries {
		return fmt.Errorf("has more than %d keys and list entries, counting each comma as one", maxEntries)
	}
	return nil
}

// CountEntries counts each mark that could begin an entry, also inside strings, which only a parser could tell apart.
func CountEntries(text string) (entries int) {
	for i := range len(text) {
		switch text[i] {
		case ',', '[', '{':
			entries++
		case ':', '-', '?':
			// These are marks only before a space or a line break, of which YAML knows some beyond ASCII.
			if i+1 == len(text) || text[i+1] <= ' ' || text[i+1] >= utf8.RuneSelf {
				entries++
			}
		}
	}
	return entries
}

var errTooDeep = fmt.Errorf("is nested more than %d levels deep", maxDepth)

// CheckDepth refuses a document that is nested too deeply. It does not follow aliases.
func CheckDepth(node *yaml.Node) error {
	if isDeeperThan(node, maxDepth) {
		return errTooDeep
	}
	return nil
}

func isDeeperThan(node *yaml.Node, levels int) bool {
	return levels < 0 || slices.ContainsFunc(node.Content, func(child *yaml.Node) bool {
		return isDeeperThan(child, levels-1)
	})
}

// expansion adds up what documents become once each alias is replaced by its value.
type expansion struct {
	maxBytes     int
	nodes, bytes int
}

// add fails as soon as a limit is passed, so it ends on any document.
func (e *expansion) add(node *yaml.Node, depth int) error {
	node = cmp.Or(node.Alias, node)
	e.nodes++
	e.bytes += len(node.Value)
	switch mostNodes := min(maxNodes, nodesPerMiB*max(1, e.maxBytes>>20)); {
	case depth > maxDepth:
		return errTooDeep
	case e.nodes > mostNodes:
		return fmt.Errorf("has more than %d keys and values once its aliases are expanded", mostNodes)
	case e.bytes > e.maxBytes:
		return fmt.Errorf("is larger than the limit of %d MiB once its aliases are expanded", e.maxBytes>>20)
	}
	for _, child := range node.Content {
		if err := e.add(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// CheckYAML refuses a document that is broken, or too large once expanded. Its errors quote nothing of the text.
func CheckYAML(text []byte, maxBytes int) error {
	if err := CheckEntries(string(text)); err != nil {
		return err
	}
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return brokenYAML(err, string(text))
	}
	return (&expansion{maxBytes: maxBytes}).add(&document, 0)
}

// CheckJSON applies the same limits to JSON. It leaves broken JSON for the parser to describe.
func CheckJSON(text []byte) error {
	if err := CheckEntries(string(text)); err != nil {
		return err
	}
	tokens := json.NewDecoder(bytes.NewReader(text))
	tokens.UseNumber()
	for depth := 0; depth <= maxDepth; {
		switch token, err := tokens.Token(); {
		case err != nil:
			return nil
		case token == json.Delim('['), token == json.Delim('{'):
			depth++
		case token == json.Delim(']'), token == json.Delim('}'):
			depth--
		}
	}
	return errTooDeep
}
