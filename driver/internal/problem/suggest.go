package problem

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const maxSuggestions = 3

// Nearest returns the known names that most resemble name, best first.
func Nearest(name string, known []string) []string {
	const longestName = 253
	if len(name) > longestName {
		return nil
	}
	name = strings.ToLower(name)
	distances := map[string]int{}
	for _, candidate := range known {
		lower := strings.ToLower(candidate)
		distance := levenshtein.ComputeDistance(name, lower)
		isPart := len(name) > 2 && strings.Contains(lower, name)
		if distance <= max(2, len(name)/3) || isPart {
			distances[candidate] = distance
		}
	}
	near := slices.SortedFunc(maps.Keys(distances), func(a, b string) int {
		return cmp.Or(distances[a]-distances[b], strings.Compare(a, b))
	})
	return near[:min(len(near), maxSuggestions)]
}

// Suggest advises the known names that resemble name, if any do.
func (p *Problem) Suggest(name string, known []string) *Problem {
	if p.isUnlisted {
		return p
	}
	if near := Nearest(name, known); len(near) > 0 {
		p.Advise("Did you mean %s?", strings.Join(near, " or "))
	}
	return p
}

// SuggestOrList is like Suggest, but lists the known names if none resembles name.
func (p *Problem) SuggestOrList(name string, known []string) *Problem {
	const most = 10
	known = slices.Compact(slices.Sorted(slices.Values(known)))
	if len(known) > most {
		p.Advise("Choose one of %s and %d more.", strings.Join(known[:most], ", "), len(known)-most)
	} else if len(known) > 0 {
		p.Advise("Choose one of: %s.", strings.Join(known, ", "))
	}
	return p.Suggest(name, known)
}

// IsTypoOf reports whether name differs from one of the known names by one character, or by two for a long name.
func IsTypoOf(name string, known []string) bool {
	const shortName = 6
	return slices.ContainsFunc(Nearest(name, known), func(candidate string) bool {
		distance := levenshtein.ComputeDistance(strings.ToLower(name), candidate)
		if len(candidate) > shortName {
			return distance <= 2
		}
		return distance <= 1
	})
}

// Some joins the first three names, and counts the rest.
func Some(names []string) string {
	const few = 3
	if len(names) <= few {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
}
