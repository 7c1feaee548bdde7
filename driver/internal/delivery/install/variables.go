package install

import (
	"encoding/json"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// variable is an entry of a container's env.
// It is written back as it was, with any field that is new to us.
type variable struct {
	corev1.EnvVar
	raw json.RawMessage
}

func (v *variable) UnmarshalJSON(data []byte) error {
	v.raw = slices.Clone(data)
	return json.Unmarshal(data, &v.EnvVar)
}

func (v variable) MarshalJSON() ([]byte, error) {
	return v.raw, nil
}

// text returns the value as the container gets it. It is empty if the value comes from a Secret or a ConfigMap.
func (v variable) text() string { return strings.ReplaceAll(v.Value, "$$", "$") }

// environment is a container's env. Its methods return changed copies.
type environment []variable

// index finds the last entry of that name, which is the one that counts.
func (e environment) index(name string) int {
	for i, entry := range slices.Backward(e) {
		if entry.Name == name {
			return i
		}
	}
	return -1
}

func (e environment) find(name string) *variable {
	if i := e.index(name); i >= 0 {
		return &e[i]
	}
	return nil
}

func (e environment) value(name string) string {
	if found := e.find(name); found != nil {
		return found.text()
	}
	return ""
}

// with replaces a variable that is there, or removes it if entry is nil.
func (e environment) with(name string, entry *variable) environment {
	changed := slices.Clone(e)
	if entry == nil {
		return slices.Delete(changed, e.index(name), e.index(name)+1)
	}
	changed[e.index(name)] = *entry
	return changed
}

// splitNames reads a list as Rancher does.
func splitNames(list string) []string { return strings.Fields(strings.ReplaceAll(list, ",", " ")) }

func without(names []string, unwanted ...string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(unwanted, name) })
}
