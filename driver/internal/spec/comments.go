package spec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/decode"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// applyComments takes options from comments in the user data, the only field that Rancher's form and Terraform pass
// through unchanged. A flag wins over a comment, unless the flag has its default value, which Rancher always sends.
func (r *reader) applyComments(userData []byte) {
	commented := r.readComments(string(userData))
	for _, option := range Options {
		comment, isCommented := commented[option.Name]
		given := r.text(option.Name)
		isSame := comment == given && given != ""
		isUnset := given == "" || given == option.Default
		switch {
		case !isCommented || isSame:
		case comment == "" && isUnset:
			r.cleared[option.Name] = true
		case !r.cleared[option.Name] && isUnset:
			r.values[option.Name] = comment
			r.sources[option.Name] = fromComment
		default:
			r.ignored(option.Name, "a #harvester line in the user data sets another value, which is ignored: the flag, the pool's field or %s wins", option.Variable()).
				Advise("Remove one of the two.")
		}
	}
}

// CommentableNames returns the options that a "#harvester" comment can set.
func CommentableNames() (names []string) {
	for _, option := range Options {
		if option.InComment {
			names = append(names, option.Name)
		}
	}
	return names
}

func (r *reader) readComments(userData string) Values {
	text := strings.TrimSpace(userData)
	hasEscapedLineBreaks := !strings.Contains(text, "\n") && strings.Contains(text, `\n`)
	if strings.HasPrefix(text, "#") && hasEscapedLineBreaks {
		// The stock driver accepts such user data, so this is only a warning, unless it begins with an option line.
		note := r.ignored
		if strings.HasPrefix(text, "#harvester") {
			note = r.invalid
		}
		note(OptUserData, `has the two characters \n instead of line breaks, so all of it is a comment`).
			Advise("Write real line breaks, as a heredoc or a YAML block does.")
		return nil
	}
	commented := Values{}
	lines, err := optionLines(userData)
	r.failed(OptUserData, err)
	for _, line := range lines {
		_, isRepeated := commented[line.name]
		switch meant := intendedOption(line.name); {
		case !line.isOption || line.needsRange:
			r.notes = append(r.notes, line)
		case line.fault != "":
			r.invalid(line.location(), "%s", line.fault).Advise(syntaxAdvice+commentOutAdvice, line.name)
		case meant != line.name:
			r.invalid(line.location(), "there is no option %q", line.name).Advise("Did you mean %s?", meant)
		case isRepeated:
			r.invalid(line.location(), "%s is set twice", line.name).Advise("Put the whole value on one line.")
		default:
			commented[line.name] = line.value
		}
	}
	return commented
}

func (l optionLine) location() string { return fmt.Sprintf("user-data line %d", l.number) }

const (
	syntaxAdvice     = `Write "#harvester %s: VALUE" on a line of its own, at the left margin of the user data.`
	commentOutAdvice = ` If the line is only a comment, put "# " before it.`
)

// explain reports why a line that resembles an option line sets nothing. report is reader.ignored or reader.invalid.
func (l optionLine) explain(report func(where, format string, args ...any) *problem.Problem) {
	allowed := CommentableNames()
	switch {
	case l.name == "":
		report(l.location(), "this comment sets no option").Advise(syntaxAdvice+commentOutAdvice, "NAME")
	case slices.Contains(allowed, l.name):
		report(l.location(), "this comment does not set %s", l.name).Advise(syntaxAdvice+commentOutAdvice, l.name)
	case slices.ContainsFunc(Options, func(option Option) bool { return option.Name == l.name }):
		report(l.location(), "%s cannot be set in a comment", l.name).
			Advise("Use --harvester-%s instead."+commentOutAdvice, l.name)
	default:
		report(l.location(), "there is no option %q, so this is only a comment", l.name).
			Advise("%s", commentOutAdvice[1:]).
			Suggest(l.name, allowed)
	}
}

// reportNotes reports the comments that resemble option lines. Most get only a warning, so that a pool can keep a
// comment such as "# Harvester gateway: 192.0.2.1".
func (r *reader) reportNotes(s *Spec) {
	for _, line := range r.notes {
		if line.isOption && s.HasRanges() {
			line.explain(r.invalid)
		} else {
			line.explain(r.ignored)
		}
	}
}

// ReviewEdit checks a change to a pool while a person saves it, and so can read the answer. It refuses a new
// comment that only resembles an option line. It warns if option lines are removed, which happens when a template
// is chosen in Rancher's form.
func ReviewEdit(before, after Fields) problem.Report {
	linesOf := func(fields Fields) []optionLine {
		userData, _ := decode.UserData(decode.Document(fields.Values()[OptUserData]))
		lines, _ := optionLines(strings.ReplaceAll(string(userData), `\n#harvester`, " #harvester"))
		return lines
	}
	r, oldLines, newLines := &reader{}, linesOf(before), linesOf(after)
	for _, line := range newLines {
		isNew := !slices.ContainsFunc(oldLines, func(old optionLine) bool { return old.text == line.text })
		if isNew && (!line.isOption || line.needsRange) {
			line.explain(r.invalid)
		}
	}
	var dropped []string
	for _, old := range oldLines {
		setsSameOption := func(line optionLine) bool { return line.isOption && line.name == old.name }
		if old.isOption && old.fault == "" && !slices.ContainsFunc(newLines, setsSameOption) {
			dropped = append(dropped, old.name)
		}
	}
	if len(dropped) > 0 {
		r.report.Warn(problem.IgnoredOption, "this change drops the #harvester lines for %s", problem.Some(dropped)).
			Advise("New machines will not have those options. If they should, put the lines back into the user data.")
	}
	return r.report
}

// MisplacedOption returns the first option that a "#harvester" line in text tries to set, or "". It is for documents
// from which the driver reads no options.
func MisplacedOption(text string) string {
	lines, _ := optionLines(text)
	for _, line := range lines {
		if line.isOption && !line.needsRange {
			return intendedOption(line.name)
		}
	}
	return ""
}
