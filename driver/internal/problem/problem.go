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
const (
	maxSeenBytes = 900
	maxListBytes = 3400
)

// Problem is a fault with a stable code, what was seen and what to do.
type Problem struct {
	Code   Code   `json:"code"`
	Seen   string `json:"seen"`
	Remedy string `json:"remedy"`
	cause  error
}

// New describes a fault, with the catalogue's remedy.
func New(code Code, format string, args ...any) *Problem {
	return &Problem{Code: code, Seen: OneLine(fmt.Sprintf(format, args...)), Remedy: remedies[code]}
}

// Advise replaces the catalogue's remedy with a more exact one.
func (p *Problem) Advise(format string, args ...any) *Problem {
	p.Remedy = fmt.Sprintf(format, args...)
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
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	text = strings.TrimRight(strings.Join(words, " "), ".")
	if len(text) > maxSeenBytes {
		return strings.ToValidUTF8(text[:maxSeenBytes], "") + " [cut]"
	}
	return text
}

// List is several problems reported together.
type List []*Problem

// All returns every problem that err holds, or describes err as unexpected.
func All(err error) List {
	var list List
	if errors.As(err, &list) {
		return list
	}
	return List{From(err)}
}

func (l List) Error() string {
	if len(l) == 1 {
		return l[0].Error()
	}
	text := fmt.Sprintf("%d problems:", len(l))
	for i, p := range l {
		line := fmt.Sprintf("\n(%d) %s", i+1, p)
		if len(text)+len(line) > maxListBytes {
			return text + fmt.Sprintf("\nand %d more, which the doctor command lists.", len(l)-i)
		}
		text += line
	}
	return text
}

func (l List) Unwrap() []error {
	errs := make([]error, len(l))
	for i, p := range l {
		errs[i] = p
	}
	return errs
}

// Report collects what is wrong, so that the user learns it all in one run.
type Report struct {
	Errors   List
	Warnings List
}

// Fail records a fault that stops the machine from being created.
func (r *Report) Fail(code Code, format string, args ...any) *Problem {
	p := New(code, format, args...)
	r.Errors = append(r.Errors, p)
	return p
}

// Warn records something that will work, but probably not as the user means.
func (r *Report) Warn(code Code, format string, args ...any) *Problem {
	p := New(code, format, args...)
	r.Warnings = append(r.Warnings, p)
	return p
}

// Add records err, unless it is nil or already there.
func (r *Report) Add(err error) {
	if err == nil {
		return
	}
	for _, p := range All(err) {
		if !slices.ContainsFunc(r.Errors, func(known *Problem) bool { return known.Error() == p.Error() }) {
			r.Errors = append(r.Errors, p)
		}
	}
}

// Merge records all that other holds.
func (r *Report) Merge(other Report) {
	r.Add(other.Err())
	r.Warnings = append(r.Warnings, other.Warnings...)
}

// Err returns the errors, or nil when there are none.
func (r *Report) Err() error {
	if len(r.Errors) == 0 {
		return nil
	}
	return r.Errors
}
