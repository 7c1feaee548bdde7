package spec

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/decode"
)

// jsonOption is decodeJSON for a whole option.
func (r *reader) jsonOption(name string, target any) bool {
	faults := r.report.Errors.Count()
	document := r.document(name)
	return r.report.Errors.Count() == faults && r.decodeJSON(name, document, target)
}

// decodeJSON fills target, a pointer. Unknown keys only warn, because
// Rancher's form keeps keys that it does not know.
func (r *reader) decodeJSON(where string, data []byte, target any) bool {
	if err := decode.CheckJSON(data); err != nil {
		r.invalid(where, "%v", err)
		return false
	}
	var (
		syntax   *json.SyntaxError
		mismatch *json.UnmarshalTypeError
	)
	switch err := json.Unmarshal(data, target); {
	case errors.As(err, &syntax):
		at := max(int(syntax.Offset)-1, 0)
		found, _ := utf8.DecodeRune(data[at:])
		reason := syntax.Error()
		if found > unicode.MaxASCII {
			reason = fmt.Sprintf("%#U stands where JSON needs plain quotes and spaces", found)
		}
		r.invalid(where, "is not valid JSON: line %d: %s", 1+bytes.Count(data[:at], []byte("\n")), reason)
		return false
	case errors.As(err, &mismatch):
		if mismatch.Field != "" {
			where += " " + mismatch.Field
		}
		r.invalid(where, "must be %s, not a JSON %s", describeType(mismatch.Type), mismatch.Value)
		return false
	case err != nil:
		r.invalid(where, "%v", err)
		return false
	}
	r.warnOfUnknownKeys(where, data, reflect.TypeOf(target).Elem())
	return true
}

func (r *reader) warnOfUnknownKeys(where string, data []byte, shape reflect.Type) {
	var entries []json.RawMessage
	if shape == reflect.TypeFor[[]RouteEntry]() && json.Unmarshal(data, &entries) == nil {
		for i, entry := range entries[:min(len(entries), maxEntries)] {
			r.warnOfUnknownKeys(fmt.Sprintf("%s[%d]", where, i), entry, shape.Elem())
		}
	}
	var given map[string]json.RawMessage
	if shape.Kind() != reflect.Struct || json.Unmarshal(data, &given) != nil {
		return
	}
	var known []string
	for _, field := range reflect.VisibleFields(shape) {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		known = append(known, key)
		if field.Type.Kind() == reflect.Slice {
			r.warnOfUnknownKeys(where+"."+key, given[key], field.Type)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if !slices.ContainsFunc(known, func(name string) bool { return strings.EqualFold(name, key) }) {
			r.ignored(where, "the unknown key %q is ignored", key).Suggest(key, known)
		}
	}
}

func describeType(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "text in quotes"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "a list"
	case reflect.Struct, reflect.Map:
		return "an object"
	default:
		return "a whole number"
	}
}

// eachEntry decodes the entries of a JSON list one by one, so that every bad one is reported.
func eachEntry[T any](r *reader, list string, entries []json.RawMessage, use func(index int, where string, entry T)) {
	if !r.withinLimit(list, len(entries)) {
		return
	}
	for i, raw := range entries {
		var entry T
		if where := fmt.Sprintf("%s[%d]", list, i); r.decodeJSON(where, raw, &entry) {
			use(i, where, entry)
		}
	}
}
