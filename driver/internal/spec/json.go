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

	strictjson "sigs.k8s.io/json"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/decode"
)

// jsonOption is decodeJSON for a whole option. It returns false for an option that is not set.
func (r *reader) jsonOption(name string, target any) bool {
	faults := r.report.Errors.Count()
	document := r.document(name)
	return r.text(name) != "" && r.report.Errors.Count() == faults && r.decodeJSON(name, document, target)
}

// decodeJSON fills target, a pointer, from a whole document.
func (r *reader) decodeJSON(where string, data []byte, target any) bool {
	if r.failed(where, decode.CheckJSON(data)) || !r.decodeEntry(where, data, target) {
		return false
	}
	repeats := repeatedKeys(data)
	if _, hasFreeKeys := target.(*map[string]string); len(repeats) == 0 && !hasFreeKeys {
		repeats = repeatedKeys(bytes.ToLower(data)) // Field names are case-insensitive.
	}
	for _, path := range repeats {
		r.invalidUnlessStock(where, "the key %q is given twice, and only the last would count", path)
	}
	return true
}

// repeatedKeys returns the path of each key that appears twice.
func repeatedKeys(data []byte) (paths []string) {
	faults, _ := strictjson.UnmarshalStrict(data, new(any))
	for _, fault := range faults {
		if field := strictjson.FieldError(nil); errors.As(fault, &field) {
			paths = append(paths, field.FieldPath())
		}
	}
	return paths
}

// decodeEntry decodes part of a document. decodeJSON has checked the whole for its size and for repeated keys.
func (r *reader) decodeEntry(where string, data []byte, target any) bool {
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
			reason = fmt.Sprintf("%#U is not allowed here: JSON needs plain ASCII quotes and spaces", found)
		}
		r.invalid(where, "is not valid JSON: line %d: %s", 1+bytes.Count(data[:at], []byte("\n")), reason)
		return false
	case errors.As(err, &mismatch):
		if mismatch.Field != "" {
			where += " " + mismatch.Field
		}
		r.invalid(where, "must be %s, not a JSON %s", DescribeType(mismatch.Type), mismatch.Value)
		return false
	case r.failed(where, err):
		return false
	}
	var value any
	_ = json.Unmarshal(data, &value) // Only the keys matter here, and the syntax is valid.
	r.checkKeys(where, value, reflect.TypeOf(target))
	return true
}

// checkKeys reports the keys in a JSON value that its Go type lacks. Like the stock driver, it ignores their case.
func (r *reader) checkKeys(where string, value any, shape reflect.Type) {
	switch shape.Kind() {
	case reflect.Pointer:
		r.checkKeys(where, value, shape.Elem())
	case reflect.Slice:
		items, _ := value.([]any)
		for i, item := range items {
			r.checkKeys(fmt.Sprintf("%s[%d]", where, i), item, shape.Elem())
		}
	case reflect.Struct:
		known := make([]string, shape.NumField())
		for i := range known {
			known[i], _, _ = strings.Cut(shape.Field(i).Tag.Get("json"), ",")
		}
		members, _ := value.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(members)) {
			if i := slices.IndexFunc(known, func(name string) bool { return strings.EqualFold(name, key) }); i >= 0 {
				r.checkKeys(where+"."+key, members[key], shape.Field(i).Type)
			} else {
				r.invalidUnlessStock(where, "the unknown key %q has no effect", key).Suggest(key, known)
			}
		}
	}
}

// DescribeType says what a value must be, in the words of JSON.
func DescribeType(t reflect.Type) string {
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
	for i, raw := range atMost(r, maxEntries, list, entries) {
		var entry T
		if where := fmt.Sprintf("%s[%d]", list, i); r.decodeEntry(where, raw, &entry) {
			use(i, where, entry)
		}
	}
}
