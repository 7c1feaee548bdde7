// Package problem is the error type that users see, and the catalogue of causes.
package problem

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Rancher shows only the last 4,096 bytes of a job's output.
const maxSeenBytes = 900

// Problem is a fault with a stable code, what was seen and what to do.
type Problem struct {
	Code   Code   `json:"code"`
	Seen   string `json:"seen"`
	Remedy string `json:"remedy"`

	cause error
	// final marks a fault that no retry can fix, although its code is usually retried.
	final bool
	// omitted is set on the last entry of a report, which stands for that many more problems.
	omitted int
	// isUnlisted marks one of the omitted problems. It is never printed, so it needs no suggestions.
	isUnlisted bool
}

// New describes a fault, with the catalogue's remedy.
func New(code Code, format string, args ...any) *Problem {
	return &Problem{Code: code, Seen: OneLine(fmt.Sprintf(format, args...)), Remedy: code.Remedy()}
}

// Advise replaces the catalogue's remedy with a more exact one.
func (p *Problem) Advise(format string, args ...any) *Problem {
	p.Remedy = strings.Map(func(r rune) rune { // It may suggest a name that a server has given.
		if unicode.IsControl(r) && r != '\n' {
			return ' '
		}
		return r
	}, fmt.Sprintf(format, args...))
	return p
}

// AboutVM puts a VM's real names into the remedy's commands.
func (p *Problem) AboutVM(namespace, name string) *Problem {
	p.Remedy = strings.NewReplacer("<namespace>", namespace, "<vm>", name).Replace(p.Remedy)
	return p
}

// Because keeps the underlying error for errors.Is and errors.As. It is never printed.
func (p *Problem) Because(err error) *Problem {
	p.cause = err
	return p
}

func (p *Problem) Error() string {
	return strings.TrimSpace(fmt.Sprintf("%s: %s. %s", p.Code, p.Seen, p.Remedy))
}

func (p *Problem) Unwrap() error { return p.cause }

// From returns the problem inside err, or describes err as unexpected.
func From(err error) *Problem {
	var p *Problem
	if errors.As(err, &p) {
		return p
	}
	return New(Unexpected, "%v", err).Because(err)
}

// Is reports whether err is a problem with one of the codes.
func Is(err error, codes ...Code) bool {
	return err != nil && slices.Contains(codes, From(err).Code)
}

// OneLine keeps text from servers and guests from flooding or garbling the output.
func OneLine(text string) string {
	var line strings.Builder
	separates := func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r)
	}
	for word := range strings.FieldsFuncSeq(text, separates) {
		if line.Len() > maxSeenBytes {
			break
		}
		if line.Len() > 0 {
			line.WriteByte(' ')
		}
		line.WriteString(word)
	}
	if line.Len() > maxSeenBytes {
		return strings.ToValidUTF8(line.String()[:maxSeenBytes], "") + " [cut]"
	}
	return strings.TrimRight(line.String(), ".")
}
