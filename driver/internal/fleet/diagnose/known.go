package diagnose

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/yaml"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

//go:embed known.yaml
var knownText []byte

// knownCause is a row of known.yaml, which explains its fields.
type knownCause struct {
	Name      string
	In        []origin
	Of, Match *regexp.Regexp
	Needs     []string
	Repeats   int

	Is            role
	Code          problem.Code
	Means, Remedy string
	Awaits        []part
	Source        string
}

// role is what a line that matches a row stands for.
type role string

const (
	isCause    role = ""
	isSymptom  role = "symptom"
	isNoise    role = "noise"
	isRecovery role = "recovery"
)

var knownCauses = sync.OnceValue(func() (rows []*knownCause) {
	if err := yaml.UnmarshalStrict(knownText, &rows); err != nil {
		panic(err) // It is part of the program, and each test reads it.
	}
	return rows
})

// rowsFor returns the rows with one of the roles that apply to the observation.
func (o observation) rowsFor(roles ...role) []*knownCause {
	isMissing := func(fact string) bool { return o.facts[fact] == "" }
	return filter(knownCauses(), func(k *knownCause) bool {
		isForSubject := slices.Contains(k.In, o.origin) && (k.Of == nil || k.Of.MatchString(o.subject))
		return isForSubject && slices.Contains(roles, k.Is) && !slices.ContainsFunc(k.Needs, isMissing)
	})
}

// significant returns the lines of a text, without noise and without the lines before a recovery.
func (o observation) significant(text string) (lines []string) {
	filters := o.rowsFor(isNoise, isRecovery)
	for line := range strings.Lines(hideKeys(escapes.ReplaceAllString(text, ""))) {
		line = strings.Join(strings.Fields(line), " ")
		switch i := slices.IndexFunc(filters, func(k *knownCause) bool { return k.Match.MatchString(line) }); {
		case i >= 0 && filters[i].Is == isRecovery:
			lines = nil
		case i < 0 && line != "":
			lines = append(lines, line)
		}
	}
	return lines
}

// recognize returns the first row that the lines match, with the lines that match it.
func (o observation) recognize(lines []string) (*knownCause, []string) {
	for _, k := range o.rowsFor(isCause, isSymptom) {
		if matches := filter(lines, k.Match.MatchString); len(matches) >= max(k.Repeats, 1) {
			return k, matches
		}
	}
	return nil, nil
}

var placeholder = regexp.MustCompile(`\{[a-zA-Z]+\}`)

func (f facts) fillIn(text string) string {
	return placeholder.ReplaceAllStringFunc(text, func(name string) string { return f[strings.Trim(name, "{}")] })
}
