package spec

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/decode"
)

// pairs reads "k=v,k=v" or a JSON object.
func (r *reader) pairs(name string) map[string]string {
	value := r.text(name)
	if value == "" || r.failed(name, decode.CheckEntries(value)) {
		return nil
	}
	pairs := map[string]string{}
	if strings.HasPrefix(value, "{") {
		r.decodeJSON(name, []byte(value), &pairs)
	} else {
		isSeparator := func(c rune) bool { return c == ',' || c == '\n' || c == '\r' }
		for item := range strings.FieldsFuncSeq(value, isSeparator) {
			key, value, isPair := strings.Cut(item, "=")
			key = strings.TrimSpace(key)
			if _, isRepeated := pairs[key]; isRepeated {
				r.invalid(name, "the key %q is given twice", key)
			} else if isPair {
				pairs[key] = unquote(strings.TrimSpace(value))
			} else if key != "" {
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

// maxYAMLOptionBytes is near the most that Kubernetes stores of one object.
const maxYAMLOptionBytes = 1 << 20

func (r *reader) patch() []byte {
	document := r.document("vm-patch")
	if document == nil {
		return nil
	}
	patch, err := decode.YAMLToJSON(document, maxYAMLOptionBytes)
	if r.failed("vm-patch", err) {
		return nil
	}
	if !bytes.HasPrefix(patch, []byte("{")) {
		r.invalid("vm-patch", `must be a merge patch: an object such as {"spec": {...}}`)
		return nil
	}
	return patch
}
