package cloudinit

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/decode"
)

// cloud-init reads YAML with PyYAML. Each of PyYAML and Go's parser accepts a few things that the other refuses.

// onlyPyYAMLReads lists what Go's parser would refuse, each with a replacement that keeps the line numbers.
var onlyPyYAMLReads = []struct {
	// mark is a substring of every match. Searching for it is far quicker than running the pattern.
	mark        string
	pattern     *regexp.Regexp
	replacement string
}{
	// JSON's escaped slash and surrogates.
	{`\`, regexp.MustCompile(`(\\\\)|\\(/|u[dD][89a-fA-F])`), "$1$2"},
	// Any minor version.
	{"%YAML", regexp.MustCompile(`(?m)^%YAML 1\.\d+`), "%YAML 1.1"},
	// A block that begins with a tab.
	{" \t", regexp.MustCompile(`(\s[|>][-+]?(?: +#.*)? *\r?\n(?: *\r?\n)* +)\t`), "${1}x"},
}

// checkYAML is parseYAML for a document that the guest gets unchanged. It accepts what PyYAML accepts, so the values in
// its result may differ from the document's.
func checkYAML(text string, skipped int) (*yaml.Node, error) {
	if err := decode.CheckEntries(text); err != nil { // Before the patterns, which are slow on a large text.
		return nil, err
	}
	for _, difference := range onlyPyYAMLReads {
		if strings.Contains(text, difference.mark) {
			text = difference.pattern.ReplaceAllString(text, difference.replacement)
		}
	}
	return parseYAML(text, skipped)
}

// hasStrayTab reports whether there is a tab outside blocks, quotes and comments. PyYAML refuses such a tab.
func hasStrayTab(text string, root *yaml.Node) bool {
	const enclosed = yaml.LiteralStyle | yaml.FoldedStyle | yaml.SingleQuotedStyle
	tabs := strings.Count(text, "\t")
	for node := range descendants(root) {
		tabs -= strings.Count(node.HeadComment+node.LineComment+node.FootComment, "\t")
		if node.Style&enclosed != 0 {
			tabs -= strings.Count(node.Value, "\t")
		}
	}
	return tabs > 0
}

// withoutStrayTabs serialises a document again if it has stray tabs, keeping each scalar's style. The stock driver does
// that to every document, so existing pools may have such tabs. In no other case is a user's YAML rewritten.
func withoutStrayTabs(text string) string {
	if !strings.Contains(text, "\t") {
		return text
	}
	root, _ := parseYAML(text, 0)
	if root == nil || !hasStrayTab(text, root) {
		return text
	}
	for node := range descendants(root) {
		node.HeadComment = ""
		node.LineComment = ""
		node.FootComment = ""
		// Go's encoder would quote some numbers inside brackets, and add line breaks to folded text.
		node.Style &^= yaml.FlowStyle
		if node.Style&yaml.FoldedStyle != 0 {
			node.Style = yaml.DoubleQuotedStyle
		}
	}
	rewritten, err := yaml.Marshal(root)
	if err != nil {
		return text
	}
	return string(rewritten)
}
