package install

import (
	"encoding/json"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/canary"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/debuglog"
)

// Variables that Rancher itself reads.
const (
	imageVariable     = "CATTLE_MACHINE_PROVISION_IMAGE"
	whitelistVariable = "CATTLE_WHITELIST_ENVVARS"
)

// Variables that Rancher passes on to its jobs, if its whitelist names them.
const (
	FetchCAVariable           = "HARVESTER_FETCH_CA_CERT"
	FetchInsecureVariable     = "HARVESTER_FETCH_INSECURE"
	HarvesterCAVariable       = "HARVESTER_CA_CERT"
	HarvesterInsecureVariable = "HARVESTER_INSECURE_SKIP_TLS_VERIFY"
	DebugVariable             = debuglog.DriverVariable
	defaultsVariable          = "HARVESTER_SITE_DEFAULTS"
	sourceVariable            = "HARVESTER_DRIVER_SOURCE"
)

// jobVariables are those that install may set.
var jobVariables = []string{
	canary.ClustersVariable, canary.PoolsVariable, defaultsVariable,
	FetchCAVariable, FetchInsecureVariable, HarvesterCAVariable, HarvesterInsecureVariable, DebugVariable,
}

// variable is an entry of a container's env.
// One that was read is written back as it was, with any field that is new to us.
type variable struct {
	corev1.EnvVar
	raw json.RawMessage
}

// newVariable doubles each $, or the kubelet would put the value of NAME in the place of $(NAME).
func newVariable(name, value string) variable {
	return variable{EnvVar: corev1.EnvVar{Name: name, Value: strings.ReplaceAll(value, "$", "$$")}}
}

func (v *variable) UnmarshalJSON(data []byte) error {
	v.raw = slices.Clone(data)
	return json.Unmarshal(data, &v.EnvVar)
}

func (v variable) MarshalJSON() ([]byte, error) {
	if v.raw != nil {
		return v.raw, nil
	}
	return json.Marshal(v.EnvVar)
}

// text is the value as the container gets it. It is empty for one that comes from a Secret or a ConfigMap.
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

// holds reports whether the variable has exactly that value. An empty value stands for none.
func (e environment) holds(name, value string) bool {
	found := e.find(name)
	if found != nil && found.ValueFrom != nil {
		return false
	}
	return e.value(name) == value
}

// with keeps the place of an entry that it replaces. A nil entry removes the variable.
func (e environment) with(name string, entry *variable) environment {
	changed := slices.Clone(e)
	switch i := e.index(name); {
	case i < 0 && entry == nil:
		return changed
	case i < 0:
		return append(changed, *entry)
	case entry == nil:
		return slices.Delete(changed, i, i+1)
	default:
		changed[i] = *entry
		return changed
	}
}

// splitNames reads a list as Rancher does.
func splitNames(list string) []string { return strings.Fields(strings.ReplaceAll(list, ",", " ")) }

// union keeps the order of its arguments.
func union(names []string, more ...string) []string {
	names = slices.Clone(names)
	for _, name := range more {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func without(names []string, unwanted ...string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(unwanted, name) })
}
