package spec

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/decode"
)

// mapping is a YAML mapping's values by key, with aliases resolved.
type mapping map[string]*yaml.Node

func (m mapping) text(key string) string {
	if node := m[key]; node != nil {
		return node.Value
	}
	return ""
}

// readObjects returns the fields of each document, and of each item of a List.
func readObjects(saved []byte) (objects []mapping, _ error) {
	text, err := decode.Text(saved)
	if err == nil {
		err = decode.CheckEntries(string(text))
	}
	if err != nil {
		return nil, err
	}

	expansion := decode.Expansion{MaxBytes: decode.MaxBytes}
	for documents := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := documents.Decode(&document); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, decode.BrokenYAML(err, string(text))
		}
		if err := expansion.Add(&document); err != nil {
			return nil, err
		}
		found, err := objectsIn(document.Content[0])
		if err != nil {
			return nil, err
		}
		objects = append(objects, found...)
	}
}

func objectsIn(root *yaml.Node) ([]mapping, error) {
	fields, err := readMapping(root)
	if err != nil {
		return nil, err
	}
	objects := []mapping{fields}
	if list := fields["items"]; list != nil && list.Kind == yaml.SequenceNode {
		for _, item := range list.Content {
			if fields, err = readMapping(item); err != nil {
				return nil, err
			}
			objects = append(objects, fields)
		}
	}
	return objects, nil
}

// readMapping takes the place of the library's Decode, which compares each key with every other.
func readMapping(node *yaml.Node) (mapping, error) {
	if node == nil || node.Tag == "!!null" {
		return nil, nil
	}
	node = cmp.Or(node.Alias, node)
	if node.Kind != yaml.MappingNode {
		return nil, fmt.Errorf("has no Kubernetes object at line %d", node.Line)
	}
	fields := mapping{}
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0]
		value := pair[1]
		if fields[key.Value] != nil {
			return nil, fmt.Errorf("has a key for the second time at line %d", key.Line)
		}
		fields[key.Value] = cmp.Or(value.Alias, value)
	}
	return fields, fields.applyMergeKey()
}

// applyMergeKey adds what "<<" brings in. A mapping's own keys win, and then earlier ones.
func (m mapping) applyMergeKey() error {
	sources := []*yaml.Node{m["<<"]}
	if list := m["<<"]; list != nil && list.Kind == yaml.SequenceNode {
		sources = list.Content
	}
	delete(m, "<<")
	for _, source := range sources {
		merged, err := readMapping(source)
		if err != nil {
			return err
		}
		for key, value := range merged {
			m[key] = cmp.Or(m[key], value)
		}
	}
	return nil
}
