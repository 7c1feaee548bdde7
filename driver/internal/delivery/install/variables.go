package install

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// environment is a container's env.
type environment []corev1.EnvVar

// index finds the last entry of that name, which is the one that counts.
func (e environment) index(name string) int {
	for i, entry := range slices.Backward(e) {
		if entry.Name == name {
			return i
		}
	}
	return -1
}

func (e environment) find(name string) *corev1.EnvVar {
	if i := e.index(name); i >= 0 {
		return &e[i]
	}
	return nil
}

// value returns a variable as the container gets it. It is empty if the value comes from a Secret or a ConfigMap.
func (e environment) value(name string) string {
	if found := e.find(name); found != nil {
		return strings.ReplaceAll(found.Value, "$$", "$")
	}
	return ""
}

// splitNames reads a list as Rancher does.
func splitNames(list string) []string { return strings.Fields(strings.ReplaceAll(list, ",", " ")) }

func without(names []string, unwanted ...string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(unwanted, name) })
}
