package spec

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/decode"
)

// firstEntries maps each option for a single disk or NIC to its key in disk-info or network-info. Pools made in
// Rancher's form use those lists.
var firstEntries = []struct {
	option, listOption, list, key string
	isNumber                      bool
}{
	{OptImageName, "disk-info", "disks", "imageName", false},
	{OptDiskSize, "disk-info", "disks", "size", true},
	{"disk-bus", "disk-info", "disks", "bus", false},
	{OptNetworkName, "network-info", "interfaces", "networkName", false},
	{"network-model", "network-info", "interfaces", "model", false},
}

// Override applies a user's flags on top of a pool's options. A flag for a single disk or NIC changes the first entry
// of the pool's list, because the list would otherwise win. For disks, that is the first entry with an image.
func (v Values) Override(given Values) {
	maps.Copy(v, given)
	for _, first := range firstEntries {
		if given[first.option] == "" || given[first.listOption] != "" {
			continue
		}
		var (
			document object
			entries  []object
		)
		// A list that cannot be read is skipped here. Parse reports it.
		if json.Unmarshal(decode.Document(v[first.listOption]), &document) != nil ||
			json.Unmarshal(document.get(first.list), &entries) != nil || len(entries) == 0 {
			continue
		}
		entry := entries[max(0, slices.IndexFunc(entries, func(entry object) bool {
			return len(entry.get("imageName")) > len(`""`)
		}))]
		value := []byte(given[first.option])
		if !first.isNumber || !json.Valid(value) {
			value, _ = json.Marshal(given[first.option]) // These calls to Marshal cannot fail.
		}
		if entry != nil {
			entry.set(first.key, value)
			list, _ := json.Marshal(entries)
			document.set(first.list, list)
			changed, _ := json.Marshal(document)
			v[first.listOption], v[first.option] = string(changed), ""
		}
	}
}

// object is a JSON object whose keys are case-insensitive.
type object map[string]json.RawMessage

func (o object) get(key string) json.RawMessage {
	for written, value := range o {
		if strings.EqualFold(written, key) {
			return value
		}
	}
	return nil
}

func (o object) set(key string, value json.RawMessage) {
	maps.DeleteFunc(o, func(written string, _ json.RawMessage) bool { return strings.EqualFold(written, key) })
	o[key] = value
}
