package spec

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

var (
	optionComment = regexp.MustCompile(`^#harvester\s+([\w-]+)\s*[:=](.*)$`)
	// A comment of another form is prose, unless it comes close to setting a real option.
	nearComment = regexp.MustCompile(`(?i)^#+\s*harvester[\s:-]+([\w-]+)(\s*[:=])?`)
)

// IsOptionComment reports whether a line of user data has the form that sets an option.
func IsOptionComment(line string) bool { return optionComment.MatchString(strings.TrimSpace(line)) }

// applyComments takes options from the leading comments of user data, which is the one field that Rancher's
// form and Terraform pass through whole. A flag wins, unless it has its default: Rancher sends those unasked.
func (r *reader) applyComments(userData []byte) {
	commented := r.readComments(userData)
	for _, option := range Options {
		comment := commented[option.Name]
		given := r.text(option.Name)
		switch {
		case comment == "" || comment == given:
		case given == "" || given == option.Default:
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

func (r *reader) readComments(userData []byte) Values {
	allowed := CommentableNames()
	commented := Values{}
	leading := true
	number := 0
	for line := range strings.Lines(string(userData)) {
		number++
		line = strings.TrimSpace(line)
		if !strings.HasPrefix(line, "#") {
			leading = leading && (line == "" || line == "---")
			continue
		}
		where := fmt.Sprintf("user-data line %d", number)
		if match := optionComment.FindStringSubmatch(line); match != nil && leading {
			r.takeComment(where, match[1], unquote(strings.TrimSpace(match[2])), allowed, commented)
		} else if near := nearComment.FindStringSubmatch(line); near != nil {
			r.warnOfNearComment(where, near[1], near[2] != "", allowed)
		}
	}
	return commented
}

func (r *reader) takeComment(where, name, value string, allowed []string, commented Values) {
	_, repeated := commented[name]
	switch _, exists := r.values[name]; {
	case !exists && problem.IsTypoOf(name, allowed):
		r.invalid(where, "there is no option %q", name).Suggest(name, allowed)
	// To the stock driver, these are notes like any other, and pools may have them.
	case !exists:
		r.ignored(where, "there is no option %q, so this is only a comment", name).Suggest(name, allowed)
	case isStockOption(name) && !slices.Contains(allowed, name):
		r.ignored(where, "%s cannot be set in a comment", name).
			Advise("Use --harvester-%s, or its field in Rancher.", name)
	case !slices.Contains(allowed, name):
		r.invalid(where, "%s cannot be set in a comment", name).
			Advise("Use --harvester-%s, or its field in Rancher.", name)
	case repeated:
		r.invalid(where, "%s is set twice", name).Advise("Put the whole value on one line.")
	default:
		commented[name] = value
	}
}

func (r *reader) warnOfNearComment(where, name string, hasValue bool, allowed []string) {
	isMisspelt := hasValue && problem.IsTypoOf(name, allowed)
	if slices.Contains(allowed, name) || isMisspelt {
		meant := problem.Nearest(name, allowed)[0]
		r.ignored(where, "this comment does not set %s", meant).
			Advise(`Write "#harvester %s: VALUE" among the leading comments.`, meant)
	}
}

// unquote drops the quotes that YAML habits put around a value.
func unquote(value string) string {
	for _, quote := range []string{`"`, `'`} {
		if len(value) >= 2 && strings.HasPrefix(value, quote) && strings.HasSuffix(value, quote) &&
			strings.Count(value, quote) == 2 {
			return value[1 : len(value)-1]
		}
	}
	return value
}
