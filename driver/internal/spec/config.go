package spec

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/decode"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// Fields holds the fields of a HarvesterConfig or a HarvesterMachine, as text.
type Fields map[string]string

// rancherFields are Rancher's own fields in those objects. They never become flags.
var rancherFields = []string{"apiVersion", "kind", "metadata", "common", "status", "providerID"}

// ReadFields returns an object's string and boolean members, the only types that Rancher gives a driver's flags. others
// names the remaining members that are not null.
func ReadFields(object []byte) (fields Fields, others []string, _ error) {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(object, &members); err != nil {
		return nil, nil, err
	}
	fields = Fields{}
	for name, member := range members {
		var text string
		switch literal := string(member); {
		case literal == "null":
		case literal == "true" || literal == "false":
			fields[name] = literal
		case json.Unmarshal(member, &text) == nil:
			fields[name] = text
		default:
			others = append(others, name)
		}
	}
	return fields, others, nil
}

// knownFields returns the fields that either this driver or Rancher reads.
var knownFields = sync.OnceValue(func() []string {
	known := slices.Clone(rancherFields)
	for _, option := range Options {
		known = append(known, option.Field())
	}
	return known
})

// Values returns the options among the fields.
func (f Fields) Values() Values {
	values := Values{}
	for _, option := range Options {
		if value, given := f[option.Field()]; given {
			values[option.Name] = value
		}
	}
	return values
}

// Flags returns the options that Rancher passes to the driver. Rancher omits empty values and false booleans.
func (f Fields) Flags() Values {
	values := f.Values()
	for _, option := range Options {
		if value := values[option.Name]; value == "" || option.Kind == Bool && value == "false" {
			delete(values, option.Name)
		}
	}
	return values
}

// LackedByStock names the fields that Rancher would pass as flags, and that the stock driver has no flag for.
func (f Fields) LackedByStock() (names []string) {
	for _, option := range Options[stockOptions:] {
		if f[option.Field()] != "" && option.Name != optHostDeviceInfo {
			names = append(names, option.Field())
		}
	}
	return names
}

// isPassed reports whether Rancher would pass the field as a flag.
func (f Fields) isPassed(name string) bool { return f[name] != "" && f[name] != "false" }

// Sets reports whether the named field is one of the driver's, and has a value other than its default.
func (f Fields) Sets(name string) bool {
	isDefault := func(option Option) bool { return option.Field() == name && option.Default == f[name] }
	return f.isPassed(name) && !slices.Contains(rancherFields, name) && !slices.ContainsFunc(Options, isDefault)
}

// Unknown names the fields that Rancher would pass as flags, and that this driver has no flag for.
func (f Fields) Unknown() (names []string) {
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if f.isPassed(name) && !slices.Contains(knownFields(), name) {
			names = append(names, name)
		}
	}
	return names
}

// ConfigKind is the kind of the object that holds a pool's fields.
const ConfigKind = "HarvesterConfig"

// Config is a HarvesterConfig that was read from a file, with the problems found in its fields.
type Config struct {
	Ref
	Fields Fields
	problem.Report
	Origin
}

// Object is a Kubernetes object that was read from a file.
type Object struct {
	APIVersion, Kind string
	Metadata         Ref
	JSON             []byte `json:"-"`
}

const maxObjects = 20_000

// ReadObjects returns the objects in a file, such as the output of "kubectl get -o yaml" or "helm template".
func ReadObjects(saved []byte) (found []Object, _ error) {
	documents, err := decode.Objects(saved, "Cluster")
	for ; err == nil && len(documents) > 0; documents = documents[1:] {
		var object struct {
			Object
			Items []json.RawMessage
		}
		_ = json.Unmarshal(documents[0], &object) // In other kinds, these keys may have other types.
		object.JSON = documents[0]
		found = append(found, object.Object)
		documents = slices.Insert(documents, 1, object.Items...) // The items of a List join the objects.
		if _, _, notObject := ReadFields(object.JSON); notObject != nil {
			err = errors.New("holds a document that is not a Kubernetes object")
		} else if len(found) > maxObjects {
			err = fmt.Errorf("holds more than %d objects", maxObjects)
		}
	}
	if err != nil {
		return nil, UnusableFile(err.Error())
	}
	return found, nil
}

// UnusableFile returns the error for a file of pools that cannot be used. The reason completes the sentence "the
// file given with -f ...".
func UnusableFile(reason string) error {
	return problem.New(problem.InvalidOption, "the file given with -f %s", reason).
		Advise("Save it with: kubectl -n fleet-default get harvesterconfig NAME -o yaml")
}

// Config reads an object of the kind ConfigKind.
func (o Object) Config() Config {
	fields, others, _ := ReadFields(o.JSON) // ReadObjects has already checked for this error.
	config := Config{Ref: o.Metadata, Fields: fields}
	for _, option := range Options {
		if slices.Contains(others, option.Field()) {
			config.Fail(problem.InvalidOption, "the HarvesterConfig's %s must be text", option.Field()).
				Advise("Put it in quotes.")
		}
	}
	for _, field := range slices.Sorted(slices.Values(slices.AppendSeq(others, maps.Keys(fields)))) {
		if !slices.Contains(knownFields(), field) {
			config.Warn(problem.IgnoredOption, "the HarvesterConfig's field %q is ignored", field).
				Suggest(field, knownFields())
		}
	}
	return config
}
