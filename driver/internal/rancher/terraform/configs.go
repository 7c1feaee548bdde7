package terraform

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Objects are a document's clusters and configs, as they will be after apply. Each config is
// named by its resource's address.
type Objects struct {
	Clusters []*rancher.Cluster
	Configs  []spec.Config
	// HasSensitive says that a value which the checks read is marked as sensitive.
	HasSensitive bool
}

// config is a machine config resource, before and after apply. A state's fields are nil if the resource does not exist
// at that time, or belongs to another driver.
type config struct {
	address       string
	before, after configState
	// unknown names the fields that are unknown until apply.
	unknown []string
}

type configState struct {
	Name      string
	Workspace string              `json:"fleet_namespace"`
	Blocks    []map[string]string `json:"harvester_config"`

	fields spec.Fields
}

func (s *configState) read(values json.RawMessage) error {
	err := json.Unmarshal(orNull(values), s)
	if len(s.Blocks) > 0 {
		s.fields = spec.Fields{}
		for _, option := range spec.Options {
			if value := s.Blocks[0][attributeOf(option)]; value != "" {
				s.fields[option.Field()] = value
			}
		}
	}
	return err
}

func orNull(values json.RawMessage) json.RawMessage {
	if len(values) == 0 {
		return json.RawMessage("null")
	}
	return values
}

func attributeOf(option spec.Option) string { return strings.ReplaceAll(option.Name, "-", "_") }

// converter collects the Objects of one document.
type converter struct {
	Objects
	source         moduleSource
	hidesSensitive bool
	// These find a pool's config.
	byAddress, byOldName, byNewName map[string]*config
	// instances counts the instances of each resource, which count or for_each makes.
	instances map[string]int
}

func convert(resources []*resource, source moduleSource, hidesSensitive bool) (*Objects, error) {
	all := &converter{
		source:         source,
		hidesSensitive: hidesSensitive,
		byAddress:      map[string]*config{},
		byOldName:      map[string]*config{},
		byNewName:      map[string]*config{},
		instances:      map[string]int{},
	}
	var clusters []*resource
	for _, r := range resources {
		if r.exists() {
			all.instances[lastKey.ReplaceAllString(r.Address, "")]++
		}
		if r.Type == configType {
			if err := all.addConfig(r); err != nil {
				return nil, err
			}
		} else if r.exists() {
			clusters = append(clusters, r)
		}
	}
	for _, r := range clusters {
		if err := all.addCluster(r); err != nil {
			return nil, err
		}
	}
	return &all.Objects, nil
}

func (r *resource) exists() bool { return string(orNull(r.Change.After)) != "null" }

func (all *converter) addConfig(r *resource) error {
	c := &config{address: r.Address}
	if err := cmp.Or(c.before.read(r.Change.Before), c.after.read(r.Change.After)); err != nil {
		return r.unreadable(err)
	}
	all.byAddress[r.Address], all.byOldName[c.before.Name], all.byNewName[c.after.Name] = c, c, c

	var hidden []string
	visible := maps.Clone(c.after.fields)
	unknown, sensitive := marked(r.Change.Unknown), marked(r.Change.Sensitive)
	for _, option := range spec.Options {
		field, path := option.Field(), "harvester_config.0."+attributeOf(option)
		if slices.Contains(unknown, path) {
			c.unknown = append(c.unknown, field)
		}
		// The provider always marks the password as sensitive. No check prints it, so it need not be hidden.
		if visible[field] != "" && touches(sensitive, path) && option.Name != "ssh-password" {
			all.HasSensitive = true
			if all.hidesSensitive {
				hidden = append(hidden, field)
				delete(visible, field)
			}
		}
	}
	if c.after.fields == nil {
		return nil
	}
	converted := spec.Config{Ref: spec.Ref{Name: r.Address}, Fields: visible}
	converted.Resource, converted.Unknown = r.Address, slices.Concat(c.unknown, hidden)
	if c.before.fields != nil {
		converted.Replacement = replacement(c, c)
	}
	all.Configs = append(all.Configs, converted)
	return nil
}

// replacement says why Rancher will replace the machines that it made from a config, or returns "". Only the fields
// matter: changing the config's name, or a pool's labels and taints, replaces nothing.
func replacement(was, is *config) string {
	if was == nil || is == nil || was.before.fields == nil {
		return "perhaps, since the pool gets another machine config, which cannot be compared with the old one"
	}
	var changed []string
	for _, option := range spec.Options {
		field := option.Field()
		isSame := cmp.Or(was.before.fields[field], option.Default) == cmp.Or(is.after.fields[field], option.Default)
		if !isSame && !slices.Contains(is.unknown, field) {
			changed = append(changed, attributeOf(option))
		}
	}
	switch {
	case len(changed) > 0:
		return "the plan changes " + strings.Join(changed, ", ")
	case len(is.unknown) > 0:
		return "perhaps, since a value is unknown until apply"
	default:
		return ""
	}
}
