package problem

import (
	"slices"
	"strings"
)

// Code identifies a cause.
type Code string

// Entry is what the catalogue says of one code.
type Entry struct {
	Code    Code
	Meaning string
	Remedy  string
}

// Group is the codes of one heading in the manual.
type Group struct {
	Title   string
	Entries []Entry
}

var entries = map[Code]Entry{}

func (g *Group) define(code Code, meaning, remedy string) Code {
	entries[code] = Entry{Code: code, Meaning: meaning, Remedy: remedy}
	g.Entries = append(g.Entries, entries[code])
	return code
}

// StopsCreate is false for a fault of a whole pool or cluster, which does not prevent the creation of one machine.
func (c Code) StopsCreate() bool { return !slices.Contains(faultsOfTheWhole, c) }

// Remedy returns the code's default remedy, which may be empty.
func (c Code) Remedy() string { return entries[c].Remedy }

// Meaning returns the code's explanation. Its first sentence can be understood without the message.
func (c Code) Meaning() string { return entries[c].Meaning }

// Manual is where the pages under docs/ are published.
const Manual = "https://github.com/harvester-node-driver/docker-machine-driver-harvester/blob/main/docs/"

// Link is the code's place in the manual.
func (c Code) Link() string { return Manual + "codes.md#" + strings.ToLower(string(c)) }

// IsKnown reports whether the catalogue has the code.
func (c Code) IsKnown() bool {
	_, known := entries[c]
	return known
}
