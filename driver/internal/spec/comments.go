package spec

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// applyComments takes options from the comments of user data, which is the one field that Rancher's
// form and Terraform pass through whole. A flag wins, unless it has its default: Rancher sends those unasked.
func (r *reader) applyComments(userData []byte) {
	commented := r.readComments(string(userData))
	for _, option := range Options {
		comment, isCommented := commented[option.Name]
		given := r.text(option.Name)
		switch {
		case !isCommented || comment == given && given != "":
		case comment == "" && (given == "" || given == option.Default):
			r.cleared[option.Name] = true
		case !r.cleared[option.Name] && (given == "" || given == option.Default):
			r.values[option.Name] = comment
			r.fromComments = append(r.fromComments, option.Name)
		default:
			r.ignored(option.Name,
				"the flag, the pool's field or %s wins over the other value in the user data's comment",
				option.Variable()).
				Advise("Remove one of the two.")
		}
	}
}

// CommentableNames are the options that a pool can be given beside its fields.
func CommentableNames() (names []string) {
	for _, option := range Options {
		if option.InComment {
			names = append(names, option.Name)
		}
	}
	return names
}

func (r *reader) readComments(userData string) Values {
	if text := strings.TrimSpace(userData); strings.HasPrefix(text, "#") && !strings.Contains(text, "\n") &&
		strings.Contains(text, `\n`) {
		// The stock driver makes a machine of it, and so must this one, unless it was meant to set an option.
		note := r.ignored
		if strings.Contains(text, "#harvester") {
			note = r.invalid
		}
		note(OptUserData, `it is one line, with \n as two characters, and so all of it is a comment`).
			Advise("Write real line breaks, as a heredoc or a YAML block does.")
		return nil
	}
	commented := Values{}
	lines, err := optionLines(userData)
	if err != nil {
		r.invalid(OptUserData, "%v", err)
	}
	hasOptionLines := slices.ContainsFunc(lines, func(line optionLine) bool {
		return line.fault == "" && meantOption(line.name) != ""
	})
	for _, line := range lines {
		switch {
		case line.name == "" && !hasOptionLines: // Such as "#harvester is where this runs".
		case line.isProse || line.needsRange || line.isOrdinaryNote && !hasOptionLines:
			r.notes = append(r.notes, line)
		case line.fault != "":
			r.refuseLine(line)
		default:
			r.takeComment(line, hasOptionLines, commented)
		}
	}
	return commented
}

func (l optionLine) place() string { return fmt.Sprintf("user-data line %d", l.number) }

func (r *reader) refuseLine(line optionLine) {
	r.invalid(line.place(), "%s", line.fault).Advise(rightForm+` To turn it off, put "# " before that.`,
		cmp.Or(line.name, "NAME"))
}

// judgeNotes lets a pool of the stock driver's keep a comment such as "# Harvester gateway: 192.0.2.1".
func (r *reader) judgeNotes(s *Spec) {
	for _, line := range r.notes {
		if line.needsRange && !line.isProse && s.HasRanges() {
			r.refuseLine(line)
		} else {
			r.ignored(line.place(), "this comment does not set %s", line.name).Advise(rightForm, line.name)
		}
	}
}

const rightForm = `Write "#harvester %s: VALUE" on one line of its own, at the margin of the user data.`

func (r *reader) takeComment(line optionLine, hasOptionLines bool, commented Values) {
	where, name, allowed := line.place(), line.name, CommentableNames()
	_, repeated := commented[name]
	switch _, exists := r.values[name]; {
	case !exists && meantOption(name) != "":
		r.invalid(where, "there is no option %q", name).Advise("Did you mean %s?", meantOption(name))
	case !exists && hasOptionLines:
		r.invalid(where, "there is no option %q", name).Advise(`If the line is a note, put "# " before it.`).
			Suggest(name, allowed)
	// To the stock driver, these are notes like any other, and its pools may have them.
	case !exists:
		r.ignored(where, "there is no option %q, so this is only a comment", name).Suggest(name, allowed)
	case isStockOption(name) && !slices.Contains(allowed, name) && !hasOptionLines:
		r.ignored(where, "%s cannot be set in a comment", name).
			Advise("Use --harvester-%s, or its field in Rancher.", name)
	case !slices.Contains(allowed, name):
		r.invalid(where, "%s cannot be set in a comment", name).
			Advise("Use --harvester-%s, or its field in Rancher.", name)
	case repeated:
		r.invalid(where, "%s is set twice", name).Advise("Put the whole value on one line.")
	default:
		commented[name] = line.value
	}
}

// MisplacedOption names one that a line of text is meant to set, where no option is read. It is empty if there is none.
func MisplacedOption(text string) string {
	lines, _ := optionLines(text)
	for _, line := range lines {
		if meant := meantOption(line.name); meant != "" && !line.mayBeNote() {
			return meant
		}
	}
	return ""
}
