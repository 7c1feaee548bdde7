package spec

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// optionLine is a line of user data that sets an option, or a comment that resembles such a line.
//
// A line counts as an option if it starts at the left margin with #harvester, followed by a name and ":" or "=". The
// name must be that of an option which a comment can set, or a typo of one.
type optionLine struct {
	number            int
	text, name, value string
	isOption          bool
	// fault says why an option line is refused.
	fault string
	// needsRange marks a malformed line for ip-range or a related option. In a pool with no range, such a line is
	// treated as an ordinary comment.
	needsRange bool
}

var (
	optionComment = regexp.MustCompile(`^#harvester:? +([\w-]+) *[:=](.*)$`)
	// looseForm also matches a name of several words, and a missing space after "#harvester:".
	looseForm = regexp.MustCompile(`^#harvester[: ]+([\w-]+(?: [\w-]+){0,2}) *[:=](.*)$`)
	// nearMiss captures the name in any comment that has "harvester" or a typo of it, then a name, and then ":",
	// "=" or a single value.
	nearMiss     = regexp.MustCompile(`(?i)(?:^harvester |(?:^| )(?:#+|//|\x{ff03}) *harv[ester]{3,6})[ :._-]*"?([\w\p{Pd} ]+?)"? *(?:[:=].*| [^\s:=]+)?$`)
	commentedOut = regexp.MustCompile(`^#+ +#`)
	twoWords     = regexp.MustCompile(`(?:^| )\pL+,? \pL+(?:[ .,]|$)`)
	// continuedValue matches text that looks like the rest of a value: JSON, an SSH key, or only words such
	// as 192.0.2.1, a=b or example.com/gpu.
	continuedValue = regexp.MustCompile(`^(?:[-,] *)?(?:[\[\]{}"]|(?:ssh|ecdsa|sk)-\S+ AAAA|(?:[\w-]+(?:(?:[.=/]|::?)[\w-]+)+[ ,;]*)+$)`)
)

var (
	rangeOptions = []string{"gateway", "dns", "dns-search", "exclude", "routes"}
	// otherLists are the other options that take a list. If such a list is wrapped, its first line alone is valid.
	otherLists = []string{
		OptIPRange, "address-from", OptVMLabels, OptVMAnnotations, "host-devices", "node-selector",
		"ssh-authorized-keys",
	}
)

// normalizeSpaces trims a line, turns every kind of whitespace into a plain space, and drops invisible characters.
func normalizeSpaces(line string) string {
	return strings.TrimSpace(strings.Map(func(c rune) rune {
		if unicode.IsSpace(c) {
			return ' '
		} else if unicode.Is(unicode.Cf, c) { // Such as a zero-width space.
			return -1
		}
		return c
	}, line))
}

// isOptionComment reports whether a line of user data has the form that sets an option.
func isOptionComment(line string) bool { return optionComment.MatchString(normalizeSpaces(line)) }

// intendedOption returns the option that a name spells or misspells. It returns "" if no option that a comment
// can set is close enough.
func intendedOption(name string) string {
	allowed := CommentableNames()
	name = strings.ReplaceAll(strings.ToLower(name), "_", "-")
	name = strings.TrimPrefix(strings.TrimLeft(name, "-"), "harvester-")
	bare := strings.NewReplacer("-", "", " ", "", "\u2010", "", "\u2011", "", "\u2013", "").Replace
	if i := slices.IndexFunc(allowed, func(each string) bool { return bare(each) == bare(name) }); i >= 0 {
		return allowed[i]
	}
	if problem.IsTypoOf(name, allowed) {
		return problem.Nearest(name, allowed)[0]
	}
	return ""
}

const (
	// maxOptionLines bounds the searches for an option, which cost far more than reading a line.
	maxOptionLines = 1000
	// maxScannedBytes is how much of a line is searched for a name, so that no pattern runs over megabytes.
	maxScannedBytes = 1000
)

func optionLines(text string) (found []optionLine, _ error) {
	lines := strings.Split(lineEnds.Replace(text)+"\n", "\n")
	isAtTop, margin, candidates, mentions := true, "", 0, 0
	for i, written := range lines {
		if i == 0 || (isAtTop && strings.TrimSpace(lines[i-1]) == "") {
			margin = indentOf(written) // A heredoc indents every line.
		}
		trimmed := strings.TrimSpace(written)
		isAtTop = isAtTop && (trimmed == "" || trimmed == "---" || strings.HasPrefix(trimmed, "#"))
		if !strings.Contains(strings.ToLower(written[:min(len(written), maxScannedBytes)]), "harv") {
			continue
		}
		line := optionLine{number: i + 1, text: normalizeSpaces(written)}
		// In the comments at the top, an indented line cannot be part of an embedded file or script.
		isAtMargin := isAtTop || len(indentOf(written)) <= len(margin)
		if match := looseForm.FindStringSubmatch(line.text); match != nil && isAtMargin {
			candidates++
			if candidates > maxOptionLines {
				return nil, fmt.Errorf("has more than %d #harvester lines", maxOptionLines)
			}
			line.read(match[1], match[2], lines[min(i+1, len(lines)-1)])
		}
		mentions++
		if line.isOption || (mentions <= maxOptionLines && line.resembles(isAtMargin)) {
			found = append(found, line)
		}
	}
	return found, nil
}

func indentOf(line string) string {
	return strings.TrimSuffix(line, strings.TrimLeftFunc(line, unicode.IsSpace))
}

// read fills in the line from the name and the rest that follow #harvester. next is the following line, unmodified.
func (l *optionLine) read(name, rest, next string) {
	meant := intendedOption(name)
	value, isGiven := readValue(rest)
	l.name, l.value, l.isOption = name, value, meant != ""
	switch {
	case !optionComment.MatchString(l.text):
		// Existing pools have such lines as ordinary comments: "#harvester ip range: ask the network team".
		lacksOnlySpace := name == meant && isGiven
		hasOneTypo := strings.HasPrefix(l.text, "#harvester ") || lacksOnlySpace
		l.isOption = l.isOption && hasOneTypo && !twoWords.MatchString(value)
		isRangeWithoutPrefix := meant == OptIPRange && !strings.Contains(value, "/")
		l.needsRange = slices.Contains(rangeOptions, meant) || isRangeWithoutPrefix
		l.name, l.fault = meant, "this looks like a line that sets "+meant+", but its syntax is wrong"
	case !isGiven:
		l.fault = name + ` has no value on its line; to clear the option, write ""`
	case strings.Contains(rest, " #harvester "):
		l.fault = "this line has a second #harvester in it"
	case isContinued(*l, normalizeSpaces(next)):
		l.fault = "the value of " + name + " continues on the next line, which is not read"
	}
}

// resembles reports whether a line that sets no option looks as if it were meant to. If so, it sets l.name to the
// option that was probably meant.
func (l *optionLine) resembles(isAtMargin bool) bool {
	start := l.text[:min(len(l.text), maxScannedBytes)]
	if match := nearMiss.FindStringSubmatch(start); match != nil && !commentedOut.MatchString(start) {
		// With no "#", ":" or "=", the line is a shell command.
		if meant := intendedOption(match[1]); meant != "" && strings.ContainsAny(start, "#:=") {
			l.name = meant
			return true
		}
	}
	words := strings.Fields(start)
	hasMarker := len(words) > 1 && words[0] == "#harvester"
	if hasMarker && isAtMargin && l.name == "" && slices.Contains(CommentableNames(), words[1]) {
		l.name = words[1] // Only the colon may be missing.
	}
	return isAtMargin && (l.name != "" || strings.TrimSuffix(start, ":") == "#harvester")
}

// readValue returns a value without a trailing " # comment", and without the quotes that YAML users put around it.
func readValue(text string) (value string, isGiven bool) {
	text = " " + strings.TrimSpace(text)
	quote := byte(0)
	for i := 1; i < len(text); i++ {
		switch c := text[i]; {
		case quote == '"' && c == '\\':
			i++
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && opensQuote(text, i):
			quote = c
		case quote == 0 && c == '#' && text[i-1] == ' ':
			text = text[:i]
		}
	}
	text = strings.TrimSpace(text)
	return unquote(text), text != ""
}

// opensQuote reports whether text[i] begins a quoted string, and is not an apostrophe. text begins with a space.
func opensQuote(text string, i int) bool {
	if text[i] != '\'' {
		return text[i] == '"'
	}
	quotesValueOfPair := text[i-1] == '=' && strings.Contains(text[i+1:], "'")
	return i == 1 || quotesValueOfPair
}

func unquote(value string) string {
	for _, quote := range []string{`"`, `'`} {
		if strings.Count(value, quote) == 2 && strings.HasPrefix(value, quote) && strings.HasSuffix(value, quote) {
			return value[1 : len(value)-1]
		}
	}
	return value
}

func isContinued(line optionLine, next string) bool {
	value := line.value
	if strings.HasSuffix(value, `\`) || slices.Contains([]string{"|", "|-", ">", ">-"}, value) {
		return true
	}
	rest, isComment := strings.CutPrefix(next, "#")
	rest = strings.TrimSpace(rest)
	isList := slices.Contains(rangeOptions, line.name) || slices.Contains(otherLists, line.name)
	isPlainComment := isComment && rest != "" && !strings.HasPrefix(rest, "#")
	if !isList || !isPlainComment || isOptionComment(next) || MarkedForm(next) != "" {
		return false
	}
	return strings.HasSuffix(value, ",") || continuedValue.MatchString(rest)
}
