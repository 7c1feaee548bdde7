package spec

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	k8syaml "sigs.k8s.io/yaml"
)

// pairs reads "k=v,k=v" or a JSON object.
func (r *reader) pairs(name string) map[string]string {
	value := r.text(name)
	if value == "" {
		return nil
	}
	pairs := map[string]string{}
	if strings.HasPrefix(value, "{") {
		r.decodeJSON(name, []byte(value), &pairs)
	} else {
		for _, item := range strings.FieldsFunc(value, func(c rune) bool { return c == ',' || c == '\n' }) {
			key, value, isPair := strings.Cut(item, "=")
			if isPair {
				pairs[strings.TrimSpace(key)] = strings.TrimSpace(value)
			} else if strings.TrimSpace(item) != "" {
				r.invalid(name, "%q is not key=value", item).Advise("Use JSON for a value that holds a comma.")
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		r.check(name, key, validation.IsQualifiedName)
	}
	return pairs
}

func (r *reader) labels(name string) map[string]string {
	pairs := r.pairs(name)
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		r.check(name+" "+key, pairs[key], validation.IsValidLabelValue)
	}
	return pairs
}

func (r *reader) patch() []byte {
	document := r.document("vm-patch")
	if document == nil {
		return nil
	}
	patch, err := k8syaml.YAMLToJSON(document)
	if err != nil {
		r.invalid("vm-patch", "is neither JSON nor YAML: %v", err)
		return nil
	}
	if !bytes.HasPrefix(patch, []byte("{")) {
		r.invalid("vm-patch", `must be a merge patch: an object such as {"spec": {...}}`)
		return nil
	}
	return patch
}
