package diagnose

import "slices"

// first returns the first item that matches, or the zero value.
func first[T any](items []T, matches func(T) bool) (found T) {
	if i := slices.IndexFunc(items, matches); i >= 0 {
		return items[i]
	}
	return found
}

func last[T any](items []T, count int) []T { return items[max(0, len(items)-count):] }

// filter returns the items that match, in a new slice.
func filter[T any](items []T, matches func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !matches(item) })
}

// mapEach returns the result of convert for each item.
func mapEach[T, R any](items []T, convert func(T) R) (results []R) {
	for _, item := range items {
		results = append(results, convert(item))
	}
	return results
}

// distinct returns the names in order, without duplicates and empty names.
func distinct(names []string) (kept []string) {
	has := map[string]bool{"": true}
	for _, name := range names {
		if !has[name] {
			has[name], kept = true, append(kept, name)
		}
	}
	return kept
}
