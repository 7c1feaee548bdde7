package spec

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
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
	if !r.decodeEntry(where, data, target) {
		return false
	}
	repeats := strictFaults(data, new(any))
	if _, hasFreeKeys := target.(*map[string]string); len(repeats) == 0 && !hasFreeKeys {
		repeats = strictFaults(bytes.ToLower(data), new(any)) // Field names are case-insensitive.
	}
	for _, path := range repeats {
		r.invalidUnlessStock(where, "the key %q is given twice, and only the last would count", path)
	}
	return true
}

// strictFaults returns the path of each key that target lacks, or that appears twice.
func strictFaults(data []byte, target any, only ...strictjson.StrictOption) (paths []string) {
	faults, _ := strictjson.UnmarshalStrict(data, target, only...)
	for _, fault := range faults {
		if field := strictjson.FieldError(nil); errors.As(fault, &field) {
			paths = append(paths, field.FieldPath())
		}
	}
	return paths
}

// decodeEntry decodes part of a document. It skips the check for repeated keys, which decodeJSON has done.
func (r *reader) decodeEntry(where string, data []byte, target any) bool {
	if r.failed(where, decode.CheckJSON(data)) {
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
	r.checkKeys(where, data, reflect.TypeOf(target).Elem())
	return true
}

// checkKeys reports unknown keys. Strict decoding alone would report too many, because the stock driver accepts a key
// in upper or lower case.
func (r *reader) checkKeys(where string, data []byte, shape reflect.Type) {
	for _, unknown := range strictFaults(data, reflect.New(shape).Interface(), strictjson.DisallowUnknownFields) {
		path := strings.Split(unknown, ".")
		parents, key := path[:len(path)-1], path[len(path)-1]
		known := keysAt(shape, parents)
		if !slices.ContainsFunc(known, func(name string) bool { return strings.EqualFold(name, key) }) {
			parent := strings.Replace(strings.Join(append([]string{where}, parents...), "."), ".[", "[", 1)
			r.invalidUnlessStock(parent, "the unknown key %q has no effect", key).Suggest(key, known)
		}
	}
}

// keysAt returns the JSON keys of the struct at a path such as routes[0].
func keysAt(shape reflect.Type, path []string) (keys []string) {
	for shape.Kind() == reflect.Pointer || shape.Kind() == reflect.Slice {
		shape = shape.Elem()
	}
	if len(path) > 0 && strings.HasPrefix(path[0], "[") {
		path = path[1:]
	}
	if shape.Kind() != reflect.Struct {
		return nil
	}
	for _, field := range reflect.VisibleFields(shape) {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if len(path) > 0 && strings.Split(path[0], "[")[0] == key {
			return keysAt(field.Type, path[1:])
		}
		keys = append(keys, key)
	}
	return keys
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
