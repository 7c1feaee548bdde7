package problem

import (
	"errors"
	"fmt"
	"slices"
)

const (
	// maxListBytes keeps a list within the 4,096 bytes that Rancher shows.
	maxListBytes = 3400
	// maxListed is how many errors, and how many warnings, one check spells out.
	maxListed = 20
)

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

// Count includes the problems that are not listed.
func (l List) Count() (count int) {
	for _, p := range l {
		count += max(p.omitted, 1)
	}
	return count
}

func (l List) Error() string {
	if len(l) == 1 {
		return l[0].Error()
	}
	total := l.Count()
	text := fmt.Sprintf("%d problems:", total)
	shown := 0
	for _, p := range l {
		line := fmt.Sprintf("\n(%d) %s", shown+1, p)
		if len(text)+len(line) > maxListBytes {
			break
		}
		if p.omitted == 0 {
			text += line
			shown++
		}
	}
	if shown < total {
		text += fmt.Sprintf("\nand %d more. The doctor command lists up to %d for each check.", total-shown, maxListed)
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

// record adds a problem. Past maxListed it only counts, so that input with many errors stays cheap to check.
func (l *List) record(code Code, format string, args []any) *Problem {
	if len(*l) < maxListed {
		p := New(code, format, args...)
		*l = append(*l, p)
		return p
	}
	if (*l)[len(*l)-1].omitted == 0 {
		*l = append(*l, &Problem{Code: code, Remedy: "Correct those above, and run the command again."})
	}
	count := (*l)[len(*l)-1]
	count.omitted++
	count.Seen = fmt.Sprintf("%d more are not listed", count.omitted)
	return &Problem{Code: code, isUnlisted: true}
}

// Add appends those problems that are not there yet.
func (l *List) Add(problems ...*Problem) {
	for _, p := range problems {
		isSame := func(known *Problem) bool {
			return known.Code == p.Code && known.Seen == p.Seen && known.Remedy == p.Remedy
		}
		if !slices.ContainsFunc(*l, isSame) {
			*l = append(*l, p)
		}
	}
}

// Report collects what is wrong, so that the user learns it all in one run.
type Report struct {
	Errors   List
	Warnings List
}

// Fail records a fault that stops the machine from being created.
func (r *Report) Fail(code Code, format string, args ...any) *Problem {
	return r.Errors.record(code, format, args)
}

// Warn records something that will work, but probably not as the user means.
func (r *Report) Warn(code Code, format string, args ...any) *Problem {
	return r.Warnings.record(code, format, args)
}

// Add records err, unless it is nil or already there.
func (r *Report) Add(err error) {
	if err != nil {
		r.Errors.Add(All(err)...)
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
