package decode

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	k8syaml "sigs.k8s.io/yaml"
)

var lineNumber = regexp.MustCompile(`line \d+`)

// WhereYAMLBreaks returns the line of a parser's error, and a likely cause. The error itself may quote a secret.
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

// brokenYAML is a parser's error, without what it quotes.
func brokenYAML(err error, text string) error {
	if strings.Contains(err.Error(), "exceeded max depth") {
		return errTooDeep
	}
	return fmt.Errorf("is broken YAML%s", WhereYAMLBreaks(err, text))
}

// Documents returns the documents of a text, up to the first that is broken. Call CheckEntries first. The error is the
// parser's own, and may quote a secret.
func Documents(text string) (documents []*yaml.Node, _ error) {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return documents, err
		}
		documents = append(documents, &document)
	}
}

// YAMLToJSON takes one document, with no key twice and nothing after its end. Its errors quote nothing of the text.
func YAMLToJSON(text []byte, maxBytes int) ([]byte, error) {
	if err := CheckYAML(text, maxBytes); err != nil {
		return nil, err
	}
	documents, err := Documents(string(text))
	hasContent := func(document *yaml.Node) bool { return document.Content[0].Tag != "!!null" }
	if err != nil || (len(documents) > 1 && slices.ContainsFunc(documents[1:], hasContent)) {
		return nil, errors.New("has more text after its end, such as an extra bracket or a second document")
	}
	converted, err := k8syaml.YAMLToJSONStrict(text)
	if err != nil {
		return nil, fmt.Errorf("has a key twice, or a key or a value that JSON cannot hold%s", WhereYAMLBreaks(err, ""))
	}
	return converted, nil
}
