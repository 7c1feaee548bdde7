package spec

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/decode"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// maxOptionBytes leaves room for the base64 of a document of the largest size.
const maxOptionBytes = decode.MaxBytes * 3 / 2

// reader converts option values, and collects what is wrong with them.
type reader struct {
	values   Values
	userData []byte
	report   problem.Report

	// sources has fromComment, or a layer of defaults, for each option whose value was not given directly.
	sources map[string]string
	// notes are the comments that may have been meant to set an option.
	notes []optionLine
	// cleared holds the options that were set to Nothing, so that no default applies.
	cleared map[string]bool
}

// Nothing is the value that keeps a default from applying. An empty value cannot do that, since it means "not set".
const Nothing = `""`

// newReader collects the options for any command. The given values win over comments in the user data, and comments win
// over the cluster's and the site's defaults.
func newReader(given Values) *reader {
	r := &reader{values: Values{}, sources: map[string]string{}, cleared: map[string]bool{}}
	for _, option := range Options {
		value := given[option.Name]
		if len(value) > maxOptionBytes {
			r.invalid(option.Name, "is larger than the limit of %d MiB", decode.MaxBytes>>20)
			value = ""
		}
		// Terraform's jsonencode(null) gives this for an option that is meant to be unset.
		if option.Structured && strings.TrimSpace(string(decode.Document(value))) == "null" {
			value = ""
		}
		if option.InComment && value == Nothing {
			value, r.cleared[option.Name] = "", true
		}
		r.values[option.Name] = cmp.Or(value, option.Default)
	}
	r.userData = withLineFeeds(r.decode("user-data", decode.UserData))
	r.applyComments(r.userData)
	r.applyDefaults(OptClusterDefaults)
	r.applyDefaults(OptSiteDefaults)
	return r
}

// invalid reports a bad value. where is an option's name, perhaps followed by a path inside its value.
func (r *reader) invalid(where, format string, args ...any) *problem.Problem {
	return r.report.Fail(problem.InvalidOption, "--harvester-%s: %s", where, fmt.Sprintf(format, args...))
}

// invalidUnlessStock reports a value that would not do what the user means. That is an error, because Rancher shows no
// warnings. For an option of the stock driver it is only a warning, so that existing pools keep working.
func (r *reader) invalidUnlessStock(where, format string, args ...any) *problem.Problem {
	name := where[:strings.IndexAny(where+" ", " .[")]
	isStock := isStockOption(name) || name == optHostDeviceInfo
	if isStock && r.sources[name] != fromComment {
		return r.ignored(where, format, args...)
	}
	return r.invalid(where, format, args...)
}

func (r *reader) ignored(where, format string, args ...any) *problem.Problem {
	return r.report.Warn(problem.IgnoredOption, "--harvester-%s: %s", where, fmt.Sprintf(format, args...))
}

// warnOfOverridden warns that an option is ignored because the option "by" is also given. It says nothing if the
// ignored value is one of the harmless ones.
func (r *reader) warnOfOverridden(name, by string, harmless ...string) {
	if value := r.text(name); value != "" && !slices.Contains(harmless, value) {
		r.ignored(name, "is ignored, because --harvester-%s is given", by)
	}
}

// check applies one of Kubernetes' validators.
func (r *reader) check(where, value string, validate func(string) []string) bool {
	reasons := validate(value)
	if len(reasons) > 0 {
		reason, _, _ := strings.Cut(reasons[0], " (e.g.")
		r.invalid(where, "%q is not valid: %s", value, reason)
	}
	return len(reasons) == 0
}

// failed reports err as a bad value, unless it is nil.
func (r *reader) failed(where string, err error) bool {
	if err != nil {
		r.invalid(where, "%v", err)
	}
	return err != nil
}

// atMost returns the entries of a list. If there are more than limit, it reports that and returns none.
func atMost[T any](r *reader, limit int, list string, entries []T) []T {
	if len(entries) > limit {
		r.invalid(list, "has more than the limit of %d entries", limit)
		return nil
	}
	return entries
}

func (r *reader) needs(name string, given bool, other string, otherGiven bool) {
	if given && !otherGiven {
		r.invalid(name, "needs --harvester-%s", other)
	}
}

func (r *reader) text(name string) string { return strings.TrimSpace(r.values[name]) }

func (r *reader) integer(name string, least, most int) int {
	return r.wholeNumber(name, r.text(name), least, most)
}

func (r *reader) wholeNumber(where, text string, least, most int) int {
	number, err := strconv.Atoi(text)
	if err != nil || number < least || number > most {
		r.invalid(where, "%q is not a whole number from %d to %d", text, least, most)
		return 0
	}
	return number
}

func (r *reader) boolean(name string) bool {
	value, err := strconv.ParseBool(cmp.Or(r.text(name), "false"))
	if err != nil {
		r.invalid(name, "%q is neither true nor false", r.text(name))
	}
	return value
}

func (r *reader) duration(name string, fallback time.Duration) time.Duration {
	if r.text(name) == "" {
		return fallback
	}
	value, err := time.ParseDuration(r.text(name))
	if err != nil || value <= 0 {
		r.invalid(name, "%q is not a positive duration with a unit, such as 90s or 15m", r.text(name))
		return fallback
	}
	return value
}

// choice reads an option that has fixed choices, the first being its default.
func (r *reader) choice(name string, choices ...string) string {
	return r.oneOf(name, r.text(name), choices...)
}

func (r *reader) oneOf(where, value string, choices ...string) string {
	value = strings.TrimSpace(value)
	if i := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, value) }); i >= 0 {
		return choices[i]
	}
	if value != "" {
		r.invalid(where, "%q is not one of: %s", value, strings.TrimPrefix(strings.Join(choices, ", "), ", "))
	}
	return choices[0]
}

// ref reads "namespace/name", or a bare name in the VM's namespace. It returns an empty Ref for an invalid value.
func (r *reader) ref(where, value, namespace string, validateName func(string) []string) Ref {
	ref := Ref{namespace, strings.TrimSpace(value)}
	before, after, qualified := strings.Cut(ref.Name, "/")
	if qualified {
		ref = Ref{before, after}
	}
	hasValidNamespace := !qualified || r.check(where, ref.Namespace, validation.IsDNS1123Label)
	if !hasValidNamespace || !r.check(where, ref.Name, validateName) {
		return Ref{}
	}
	return ref
}

// splitList splits a list, with or without the brackets and quotes of JSON or YAML. It stops at maxEntries+1
// items, which atMost then refuses.
func splitList(value string) (items []string) {
	if strings.HasPrefix(value, "[") && strings.HasSuffix(value, "]") {
		value = value[1 : len(value)-1]
	}
	isSeparator := func(c rune) bool { return c == ',' || c == ';' || unicode.IsSpace(c) }
	for item := range strings.FieldsFuncSeq(value, isSeparator) {
		items = append(items, unquote(item))
		if len(items) > maxEntries {
			break
		}
	}
	return items
}
