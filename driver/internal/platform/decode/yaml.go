package decode

import (
	"fmt"
	"regexp"
	"strings"
)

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

// BrokenYAML is a parser's error, without what it quotes.
func BrokenYAML(err error, text string) error {
	if strings.Contains(err.Error(), "exceeded max depth") {
		return errTooDeep
	}
	return fmt.Errorf("is broken YAML%s", WhereYAMLBreaks(err, text))
}
