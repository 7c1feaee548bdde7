// Package terraform reads Rancher's clusters and machine configs from the JSON of a plan or a state,
// as Terraform and OpenTofu print it. It does no I/O.
package terraform

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/decode"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// MaxBytes bounds a plan, which holds each value up to five times.
const MaxBytes = 64 << 20

const (
	configType  = "rancher2_machine_config_v2"
	clusterType = "rancher2_cluster_v2"
)

// document is a plan or a state.
type document struct {
	FormatVersion string      `json:"format_version"`
	Changes       []*resource `json:"resource_changes"`
	Configuration struct {
		Root moduleSource `json:"root_module"`
	}
	// Lineage is set only in Terraform's internal state file, which Read refuses.
	Lineage string
	// Values are only in a state.
	Values struct {
		Root moduleState `json:"root_module"`
	}
}

// resource is one instance, of a plan or of a state.
type resource struct {
	Address, Mode, Type, Name, Deposed string
	ModuleAddress                      string `json:"module_address"`
	Change                             struct {
		Actions       []string
		Before, After json.RawMessage
		Unknown       json.RawMessage `json:"after_unknown"`
		Sensitive     json.RawMessage `json:"after_sensitive"`
	}
	Values          json.RawMessage
	SensitiveValues json.RawMessage `json:"sensitive_values"`
}

type moduleState struct {
	Resources []*resource
	Children  []moduleState `json:"child_modules"`
}

type moduleSource struct {
	Resources []struct {
		Address     string
		Expressions json.RawMessage
	}
	Calls map[string]struct{ Module moduleSource } `json:"module_calls"`
}

// isSource matches the start of a block in a file of Terraform's own language.
var isSource = regexp.MustCompile(`(?m)^(?:(?:resource|module|provider|variable|data) +"[^\n]*"|terraform|locals) *\{`)

func notJSON(what string) error {
	return problem.New(problem.InvalidOption, "the file given with -f is %s", what).
		Advise(`Pass the plan as JSON: run "tofu plan -out=plan", and then "tofu show -json plan". For the state, run "tofu show -json". With Terraform, the commands are the same.`)
}

// Read returns nil for a file that is not Terraform's. With hidesSensitive, it treats sensitive values as unknown.
func Read(saved []byte, hidesSensitive bool) (*Objects, error) {
	if bytes.HasPrefix(saved, []byte("PK\x03\x04")) {
		return nil, notJSON("a binary plan, or another zip file")
	}
	text, _ := decode.UTF8(saved) // The next reader of the file reports a bad encoding.
	d := &document{}
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		if len(text) <= decode.MaxBytes && isSource.Match(text) {
			return nil, notJSON("Terraform source code, whose values are known only in a plan")
		}
		return nil, nil
	}
	switch err, start := json.Unmarshal(text, d), text[:min(len(text), 100)]; {
	case d.Lineage != "" || bytes.Contains(start, []byte(`"@level"`)):
		return nil, notJSON("Terraform's own state file, or the log of a run")
	case d.FormatVersion == "" && !bytes.Contains(start, []byte(`"format_version"`)):
		return nil, nil
	case err != nil || !strings.HasPrefix(d.FormatVersion, "1."):
		return nil, notJSON("damaged, or in a format other than version 1 of Terraform's JSON")
	}
	resources := slices.DeleteFunc(d.Values.Root.appendTo(d.Changes), func(r *resource) bool {
		if r == nil {
			return true
		}
		isRelevant := r.Type == configType || r.Type == clusterType
		return !isRelevant || r.Mode != "managed" || r.Deposed != ""
	})
	return convert(resources, d.Configuration.Root, hidesSensitive)
}

// appendTo adds a state's resources, as if a plan left them as they are.
func (m moduleState) appendTo(resources []*resource) []*resource {
	for _, r := range m.Resources {
		if r != nil {
			r.Change.Before, r.Change.After, r.Change.Sensitive = r.Values, r.Values, r.SensitiveValues
			resources = append(resources, r)
		}
	}
	for _, child := range m.Children {
		resources = child.appendTo(resources)
	}
	return resources
}

// marked returns the path of each true in a tree that has the shape of a resource's values, such as "a.0.b".
// The path is empty if the whole is marked.
func marked(tree json.RawMessage) (paths []string) {
	if !bytes.Contains(tree, []byte("true")) {
		return nil
	}
	var items []json.RawMessage
	members := map[string]json.RawMessage{}
	if json.Unmarshal(tree, &members) != nil && json.Unmarshal(tree, &items) != nil {
		return []string{""}
	}
	for i, item := range items {
		members[strconv.Itoa(i)] = item
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		for _, path := range marked(members[name]) {
			paths = append(paths, strings.TrimSuffix(name+"."+path, "."))
		}
	}
	return paths
}

// touches reports whether any of the paths is the given path, or a parent or child of it.
func touches(paths []string, path string) bool {
	return slices.ContainsFunc(paths, func(other string) bool {
		return other == "" || strings.HasPrefix(path+".", other+".") || strings.HasPrefix(other, path+".")
	})
}

var (
	moduleStep = regexp.MustCompile(`module\.([\w-]+)(?:\["(?:[^"\\]|\\.)*"\]|\[\d+\])?`)
	lastKey    = regexp.MustCompile(`\[("(?:[^"\\]|\\.)*"|\d+)\]$`)
)

// expressionsOf returns what the source says of a resource. A state has none, and neither has a dynamic block.
func (module moduleSource) expressionsOf(r *resource) json.RawMessage {
	for _, step := range moduleStep.FindAllStringSubmatch(r.ModuleAddress, -1) {
		module = module.Calls[step[1]].Module
	}
	for _, source := range module.Resources {
		if source.Address == r.Type+"."+r.Name {
			return source.Expressions
		}
	}
	return nil
}

// first returns the first element, or the zero value. Terraform stores a block as a list of at most one element.
func first[T any](block []T) (value T) {
	if len(block) > 0 {
		value = block[0]
	}
	return value
}

func (r *resource) unreadable(err error) error {
	if err == nil {
		return nil
	}
	// The error may quote a sensitive value.
	address := cmp.Or(r.Address, "a resource")
	return problem.New(problem.InvalidOption, "in the file given with -f, %s has a value of the wrong type, or broken YAML", address).
		Advise("Check its chart_values, machine_global_config and selector configs.")
}
