package terraform

import (
	"cmp"
	"encoding/json"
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
	*resource
	before, after configState
	// unknown and sensitive name the fields that the plan marks as such.
	unknown, sensitive []string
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

func readConfig(r *resource) (*config, error) {
	c := &config{resource: r}
	if err := cmp.Or(c.before.read(r.Change.Before), c.after.read(r.Change.After)); err != nil {
		return nil, r.unreadable(err)
	}
	unknown, sensitive := marked(r.Change.Unknown), marked(r.Change.Sensitive)
	for _, option := range spec.Options {
		path := "harvester_config.0." + attributeOf(option)
		if slices.Contains(unknown, path) {
			c.unknown = append(c.unknown, option.Field())
		}
		// The provider always marks the password as sensitive. No check prints it, so it need not be hidden.
		if c.after.fields[option.Field()] != "" && touches(sensitive, path) && option.Name != "ssh-password" {
			c.sensitive = append(c.sensitive, option.Field())
		}
	}
	return c, nil
}

// Objects converts the document. With hidesSensitive, it treats sensitive values as unknown.
func (d *Document) Objects(hidesSensitive bool) (objects Objects, _ error) {
	all := index{
		byAddress: map[string]*config{},
		byOldName: map[string]*config{},
		byNewName: map[string]*config{},
		instances: map[string]int{},
	}
	for _, r := range d.resources {
		if r.exists() {
			all.instances[lastKey.ReplaceAllString(r.Address, "")]++
		}
		if r.Type != configType {
			continue
		}
		c, err := readConfig(r)
		if err != nil {
			return objects, err
		}
		all.byAddress[r.Address], all.byOldName[c.before.Name], all.byNewName[c.after.Name] = c, c, c
		if c.after.fields != nil {
			objects.Configs = append(objects.Configs, c.converted(hidesSensitive))
			objects.HasSensitive = objects.HasSensitive || len(c.sensitive) > 0
		}
	}
	for _, r := range d.resources {
		if r.Type != clusterType || !r.exists() {
			continue
		}
		c, hasSensitive, err := d.readCluster(r, all, hidesSensitive)
		if err != nil {
			return objects, err
		} else if c != nil {
			objects.Clusters = append(objects.Clusters, c)
			objects.HasSensitive = objects.HasSensitive || hasSensitive
		}
	}
	return objects, nil
}

func (r *resource) exists() bool { return string(orNull(r.Change.After)) != "null" }

func (c *config) converted(hidesSensitive bool) spec.Config {
	converted := spec.Config{Fields: spec.Fields{}, Origin: spec.Origin{Resource: c.Address, Unknown: c.unknown}}
	converted.Name = c.Address
	for name, value := range c.after.fields {
		if !hidesSensitive || !slices.Contains(c.sensitive, name) {
			converted.Fields[name] = value
		}
	}
	if hidesSensitive {
		converted.Unknown = slices.Concat(c.unknown, c.sensitive)
	}
	if c.before.fields != nil {
		converted.Replacement = replacement(c, c)
	}
	return converted
}

// index finds a pool's config.
type index struct {
	byAddress, byOldName, byNewName map[string]*config
	// instances counts the instances of each resource, which count or for_each makes.
	instances map[string]int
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
