package decode

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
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

// BrokenYAML is a parser's error, without what it quotes.
func BrokenYAML(err error, text string) error {
	if strings.Contains(err.Error(), "exceeded max depth") {
		return errTooDeep
	}
	return fmt.Errorf("is broken YAML%s", WhereYAMLBreaks(err, text))
}

// YAMLToJSON takes one document, with no key twice and nothing after its end. Its errors quote nothing of the text.
func YAMLToJSON(text []byte, maxBytes int) ([]byte, error) {
	if err := CheckYAML(text, maxBytes); err != nil {
		return nil, err
	}
	documents := yaml.NewDecoder(bytes.NewReader(text))
	for i := 0; ; i++ {
		var document yaml.Node
		if err := documents.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil || (i > 0 && document.Content[0].Tag != "!!null") {
			return nil, errors.New("has more text after its end, such as an extra bracket or a second document")
		}
	}
	converted, err := k8syaml.YAMLToJSONStrict(text)
	if err != nil {
		return nil, fmt.Errorf("has a key twice, or a key or a value that JSON cannot hold%s", WhereYAMLBreaks(err, ""))
	}
	return converted, nil
}
