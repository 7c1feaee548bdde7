package decode

import (
	"encoding/json"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"
	k8syaml "sigs.k8s.io/yaml"
)

// Objects returns each document of a file of Kubernetes objects as JSON, in which every value but null is text,
// unless its object is of typedKind. The conversion is kubectl's own.
func Objects(saved []byte, typedKind string) (objects []json.RawMessage, _ error) {
	text, err := Text(saved)
	if err == nil {
		err = CheckEntries(string(text))
	}
	if err != nil {
		return nil, err
	}
	documents, err := Documents(string(text))
	if err != nil {
		return nil, brokenYAML(err, string(text))
	}
	expanded := expansion{maxBytes: MaxBytes}
	for _, document := range documents {
		if err := expanded.add(document, 0); err != nil {
			return nil, err
		}
		if err := guardConversion(document, typedKind); err != nil {
			return nil, err
		}
		object, err := yaml.Marshal(document)
		if err == nil {
			object, err = k8syaml.YAMLToJSON(object)
		}
		if err != nil {
			return nil, fmt.Errorf("has no Kubernetes object at line %d", document.Line)
		}
		objects = append(objects, object)
	}
	return objects, nil
}

// guardConversion keeps the conversion to JSON from silently changing a value.
// It would read 0123 as 83 and off as false, and let the second of two equal keys win.
func guardConversion(node *yaml.Node, typedKind string) error {
	node.HeadComment, node.LineComment, node.FootComment = "", "", ""
	if node.Kind == yaml.ScalarNode && node.Tag != "!!null" && node.Tag != "!!merge" {
		node.Tag, node.Style = "!!str", yaml.DoubleQuotedStyle
	}
	if node.Kind == yaml.MappingNode {
		seen, repeatedAt := map[string]bool{}, 0
		for pair := range slices.Chunk(node.Content, 2) {
			if pair[0].Value == "kind" && pair[1].Value == typedKind {
				return nil
			}
			if seen[pair[0].Value] {
				repeatedAt = pair[0].Line
			}
			seen[pair[0].Value] = true
		}
		if isObject := seen["kind"] || seen["<<"]; isObject && repeatedAt != 0 {
			return fmt.Errorf("repeats a key at line %d", repeatedAt)
		}
	}
	for _, child := range node.Content {
		if err := guardConversion(child, typedKind); err != nil {
			return err
		}
	}
	return nil
}
