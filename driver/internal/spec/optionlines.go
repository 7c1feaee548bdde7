package spec

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// optionLine is a line that has the form "#harvester NAME: VALUE", or comes close to it for a real option.
type optionLine struct {
	number      int
	name, value string
	// fault says why it is not understood. isProse marks a sentence that only begins like such a line.
	fault   string
	isProse bool
	// needsRange marks a near miss that would set nothing in a pool with no range, and so may be a note.
	needsRange bool
	// isOrdinaryNote marks one such as "# Harvester MTU: 9000", which a user of the stock driver may write.
	isOrdinaryNote bool
}

func (l optionLine) mayBeNote() bool { return l.isProse || l.needsRange || l.isOrdinaryNote }

const nearStart = `(?i)(?:^|(?:^| )#+ *)(?:harvester[ :._-]*|harv[ester]{3,6}[ :._-]+)(?:harvester-)?`

var (
	optionComment = regexp.MustCompile(`^#harvester:? +([\w-]+) *[:=](.*)$`)
	// nearComments have a name, perhaps a mark, and a value. The first takes a name with spaces for its hyphens.
	nearComments = []*regexp.Regexp{
		regexp.MustCompile(nearStart + `([\w-]+(?: [\w-]+){1,2}) *([:=])(.*)$`),
		regexp.MustCompile(nearStart + `"?([\w-]+)"? *([:=]?)(.*)$`),
	}
	// lookalikes are what an editor, or another language's habits, put in the place of a line's own characters.
	lookalikes = strings.NewReplacer("\uff03", "#", "// ", "# ", "\u2010", "-", "\u2011", "-", "\u2013", "-")
	strayLine  = regexp.MustCompile(`^#harvester(?:[ :]|$)`)
	turnedOff  = regexp.MustCompile(`^#+ +#`)
	// spelledAsKey is a name that no one writes in a sentence: ip-range, ip_range or ipRange.
	spelledAsKey = regexp.MustCompile(`\w[-_]\w|^[a-z]{2,}[A-Z]`)
	twoWords     = regexp.MustCompile(`(?:^| )\pL+,? \pL+(?:[ .,]|$)`)
	// moreOfAValue is JSON, an SSH key, or only words such as 192.0.2.1, a=b or example.com/gpu.
	moreOfAValue = regexp.MustCompile(`^(?:[-,] *)?(?:[\[\]{}"]|(?:ssh|ecdsa|sk)-\S+ AAAA|` +
		`(?:[\w-]+(?:(?:[.=/]|::?)[\w-]+)+[ ,;]*)+$)`)
)

var (
	rangeCompanions = []string{"gateway", "dns", "dns-search", "exclude", "routes"}
	// otherLists are the other options whose first line would be valid without the rest.
	otherLists = []string{
		OptIPRange, "address-from", OptVMLabels, OptVMAnnotations, "host-devices", "node-selector",
		"ssh-authorized-keys",
	}
)

// plain trims a line, and turns what only looks like a space into one.
func plain(line string) string {
	return strings.TrimSpace(strings.Map(func(c rune) rune {
		if unicode.IsSpace(c) {
			return ' '
		} else if unicode.Is(unicode.Cf, c) { // Such as a zero-width space.
			return -1
		}
		return c
	}, line))
}

// IsOptionComment reports whether a line of user data has the form that sets an option.
func IsOptionComment(line string) bool { return optionComment.MatchString(plain(line)) }

// meantOption returns the one that a name is, or is a slip for, if that can be in a comment.
func meantOption(name string) string {
	allowed := CommentableNames()
	name = strings.ReplaceAll(strings.ToLower(name), "_", "-")
	name = strings.TrimPrefix(strings.TrimLeft(name, "-"), "harvester-")
	bare := strings.NewReplacer("-", "", " ", "").Replace
	if i := slices.IndexFunc(allowed, func(each string) bool { return bare(each) == bare(name) }); i >= 0 {
		return allowed[i]
	}
	if problem.IsTypoOf(name, allowed) {
		return problem.Nearest(name, allowed)[0]
	}
	return ""
}

const (
	// maxOptionLines is far more than there are options.
	maxOptionLines = 1000
	// longestStart is how much of a line is searched for a near miss. Embedded files make lines of megabytes.
	longestStart = 1000
)

func optionLines(text string) (found []optionLine, _ error) {
	lines := strings.Split(lineEnds.Replace(text)+"\n", "\n")
	isAtTop, margin, candidates := true, "", 0
	for i, written := range lines {
		if i == 0 || strings.TrimSpace(lines[i-1]) == "" && isAtTop {
			margin = indentOf(written) // A heredoc indents every line.
		}
		trimmed := strings.TrimSpace(written)
		isAtTop = isAtTop && (trimmed == "" || trimmed == "---" || strings.HasPrefix(trimmed, "#"))
		if !strings.Contains(strings.ToLower(written[:min(len(written), longestStart)]), "harv") {
			continue
		}
		line, isCandidate := readOptionLine(plain(written), lines[min(i+1, len(lines)-1)], &candidates)
		if candidates > maxOptionLines {
			return nil, fmt.Errorf("has more than %d lines that begin like #harvester lines", maxOptionLines)
		}
		if !isCandidate {
			continue
		}
		if isInBlock := !isAtTop && len(indentOf(written)) > len(margin); isInBlock && !line.isProse {
			if meantOption(line.name) == "" {
				continue
			}
			line.isOrdinaryNote = !IsOptionComment(written)
			line.fault = "this line is indented, so it may be part of a file or a script"
		}
		line.number = i + 1
		found = append(found, line)
	}
	return found, nil
}

func indentOf(line string) string {
	return strings.TrimSuffix(line, strings.TrimLeftFunc(line, unicode.IsSpace))
}

// readOptionLine takes a plain line, and the one after it as it is written. It counts each that costs a search for its
// option.
func readOptionLine(text, next string, searches *int) (line optionLine, isOne bool) {
	if match := optionComment.FindStringSubmatch(text); match != nil {
		*searches++
		line.name = match[1]
		var isGiven bool
		line.value, isGiven = readValue(match[2])
		switch {
		case meantOption(line.name) == "":
		case !isGiven:
			line.fault = line.name + ` has no value on its line; for none at all, write ""`
		case strings.Contains(match[2], " #harvester "):
			line.fault = "this line has a second #harvester in it"
		case isContinued(line, plain(next)):
			line.fault = "the value of " + line.name + " goes on in the next line, which is not read"
		}
		return line, true
	}
	text = text[:min(len(text), longestStart)]
	if strings.TrimSuffix(text, ":") == "#harvester" && strings.HasPrefix(next, "#") { // As if it were a heading.
		text += " " + strings.TrimLeft(plain(next[:min(len(next), longestStart)]), "# ")
	}
	if line, isOne = readNearMiss(lookalikes.Replace(text), searches); isOne || !strayLine.MatchString(text) {
		return line, isOne
	}
	*searches++
	return optionLine{fault: "this line begins with #harvester, and sets no option", isOrdinaryNote: true}, true
}

func readNearMiss(text string, searches *int) (line optionLine, isOne bool) {
	var near []string
	for _, pattern := range nearComments {
		if near = pattern.FindStringSubmatch(text); near != nil && !turnedOff.MatchString(text) {
			*searches++
			if line.name = meantOption(near[1]); line.name != "" {
				break
			}
		}
	}
	if line.name == "" {
		return line, false
	}
	value, isGiven := readValue(near[3])
	isComment, hasMark := strings.Contains(text, "#"), near[2] != ""
	line.isProse = !isGiven && !hasMark || twoWords.MatchString(value)
	line.needsRange = slices.Contains(rangeCompanions, line.name) || line.name == OptIPRange &&
		!strings.Contains(value, "/")
	hasRightStart := strings.Contains(text, "#harvester ")
	hasRightRest := near[1] == line.name && hasMark && isGiven
	hasOneSlipInStart := strings.HasPrefix(text, "#") && !strings.Contains(text, "# Harvester")
	isOneSlipAway := hasRightStart || hasRightRest && hasOneSlipInStart || !isComment
	line.isOrdinaryNote = !isOneSlipAway && !spelledAsKey.MatchString(near[1])
	line.fault = "this looks like a line that sets " + line.name + ", and is none"
	// Outside a comment, only the likeness of the whole line tells it from a command or a key.
	return line, isComment && (hasMark || strings.EqualFold(near[1], line.name)) ||
		!isComment && hasMark && strings.HasPrefix(text, "harvester "+line.name)
}

// readValue drops a note after " #", and the quotes that YAML habits put around a value.
func readValue(text string) (value string, isGiven bool) {
	text = " " + strings.TrimSpace(text)
	quote := byte(0)
	for i := 1; i < len(text); i++ {
		switch c := text[i]; {
		case quote == '"' && c == '\\':
			i++
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\'' && i == 1):
			quote = c
		case quote == 0 && c == '#' && text[i-1] == ' ':
			text = text[:i]
		}
	}
	text = strings.TrimSpace(text)
	return unquote(text), text != ""
}

func unquote(value string) string {
	for _, quote := range []string{`"`, `'`} {
		if len(value) >= 2 && strings.HasPrefix(value, quote) && strings.HasSuffix(value, quote) &&
			strings.Count(value, quote) == 2 {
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
	isList := slices.Contains(rangeCompanions, line.name) || slices.Contains(otherLists, line.name)
	if !isList || !isComment || rest == "" || strings.HasPrefix(rest, "#") || IsOptionComment(next) ||
		MarkedForm(next) != "" {
		return false
	}
	return strings.HasSuffix(value, ",") || moreOfAValue.MatchString(rest)
}
