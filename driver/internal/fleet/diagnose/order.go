package diagnose

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// arrange returns the root causes, each with all that it explains. Errors come first, and waits last.
// Among equals, the order is that of the findings.
func arrange(findings []*Finding) []*Finding {
	sorted := slices.SortedStableFunc(slices.Values(findings), func(a, b *Finding) int { return int(a.kind - b.kind) })
	causes := possibleCauses(sorted)
	isRoot := make([]bool, len(sorted))
	for i, f := range sorted {
		// Of findings that await each other, the first is the root.
		outranks := func(cause int) bool { return cause < i || !slices.Contains(causes[cause], i) }
		isRoot[i] = f.kind != usual && !slices.ContainsFunc(causes[i], outranks)
	}
	rootOf := map[*Finding]*Finding{}
	for i, f := range sorted {
		if roots := filter(causes[i], func(cause int) bool { return isRoot[cause] }); !isRoot[i] && len(roots) > 0 {
			rootOf[f] = sorted[roots[0]]
		}
	}
	// The effects on a root's own machine come first, so that they are the ones quoted.
	for _, onItsMachine := range []bool{true, false} {
		for _, f := range findings {
			if root := rootOf[f]; root != nil && f.kind != hint && f.Concerns(root.Machine) == onItsMachine {
				root.Consequences = append(root.Consequences, f)
			}
		}
	}
	isFault := func(f *Finding) bool { return f.kind.isFault() }
	roots := filter(sorted, func(f *Finding) bool {
		return rootOf[f] == nil && (isFault(f) || slices.ContainsFunc(f.Consequences, isFault))
	})
	roots = mergeAlike(roots, (*Finding).likeness)
	slices.SortStableFunc(roots, func(a, b *Finding) int { return a.rank() - b.rank() })
	return roots
}

// rank puts an error that explains other faults before one that does not, and a known wait before an unknown one.
func (f *Finding) rank() int {
	switch {
	case f.kind == overdue && f.KnownCause == "":
		return 4
	case f.kind == overdue:
		return 3
	case f.kind == symptom || f.kind == hint:
		return 2
	case len(f.Consequences) == 0:
		return 1
	default:
		return 0
	}
}

// possibleCauses returns, for each finding, the sorted indexes of all that may explain it, directly or indirectly.
func possibleCauses(findings []*Finding) [][]int {
	providers := map[need][]int{}
	for i, f := range findings {
		o := f.observed
		for _, name := range append(distinct(append([]string{o.name}, o.machines...)), "") {
			providers[need{o.part, name}] = append(providers[need{o.part, name}], i)
		}
	}
	causes := make([][]int, len(findings))
	for i, f := range findings {
		reached, asked := map[int]bool{i: true}, map[need]bool{}
		for pending := slices.Clone(f.needs); len(pending) > 0; pending = pending[1:] {
			if asked[pending[0]] {
				continue
			}
			asked[pending[0]] = true
			for _, next := range providers[pending[0]] {
				cause := findings[next]
				// A usual wait explains nothing, but it passes on the faults that it awaits.
				isRelevant := cause.kind == usual || cause.kind.mayExplain(f.kind)
				if reached[next] || !isRelevant {
					continue
				}
				reached[next], pending = true, append(pending, cause.needs...)
				if cause.kind != usual {
					causes[i] = append(causes[i], next)
				}
			}
		}
		slices.Sort(causes[i])
	}
	return causes
}

// variableWords are times, addresses and generated names.
var variableWords = regexp.MustCompile(`\S*\d\S*`)

// likeness returns a key that is equal for findings that are the same fault on different objects.
func (f *Finding) likeness() string {
	if f.KnownCause != "" && f.kind != overdue {
		return string(f.Code) + f.KnownCause
	}
	o := f.observed
	names := distinct(slices.Concat([]string{o.name}, o.machines, slices.Collect(maps.Values(o.facts))))
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	seen, words := f.Seen, f.lastEvidence()
	for _, name := range names {
		seen, words = strings.ReplaceAll(seen, name, ""), strings.ReplaceAll(words, name, "")
	}
	if o.part != hostPart && o.part != conflictPart { // For those, the host or the address is the fault.
		seen = variableWords.ReplaceAllString(seen, "")
	}
	return string(f.Code) + seen + variableWords.ReplaceAllString(words, "")
}

// likenessOfEffects also merges all waits with the same code, which keeps the list short.
func (f *Finding) likenessOfEffects() string {
	if f.kind >= overdue {
		return string(f.Code)
	}
	return f.likeness()
}

// mergeAlike merges findings with the same key into the first, which gets the others' machines and consequences.
func mergeAlike(findings []*Finding, keyOf func(*Finding) string) (merged []*Finding) {
	byKey := map[string]*Finding{}
	for _, f := range findings {
		key := keyOf(f)
		if kept := byKey[key]; kept != nil {
			kept.alike = append(kept.alike, f.withAlike()...)
			kept.Consequences, f.Consequences = append(kept.Consequences, f.Consequences...), nil
		} else {
			byKey[key], merged = f, append(merged, f)
		}
	}
	for _, f := range merged {
		f.setMachines()
		f.Consequences = mergeAlike(f.Consequences, (*Finding).likenessOfEffects)
	}
	return merged
}
