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
			json.Unmarshal(document[document.spelling(first.list)], &entries) != nil || len(entries) == 0 {
			continue
		}
		entry := entries[max(0, slices.IndexFunc(entries, func(entry object) bool {
			return len(entry[entry.spelling("imageName")]) > len(`""`)
		}))]
		value := []byte(given[first.option])
		if !first.isNumber || !json.Valid(value) {
			value, _ = json.Marshal(given[first.option]) // These calls to Marshal cannot fail.
		}
		if entry != nil {
			entry[entry.spelling(first.key)] = value
			document[document.spelling(first.list)], _ = json.Marshal(entries)
			changed, _ := json.Marshal(document)
			v[first.listOption], v[first.option] = string(changed), ""
		}
	}
}

type object map[string]json.RawMessage

// spelling returns the key as the object spells it, since keys are case-insensitive.
func (o object) spelling(key string) string {
	for written := range o {
		if strings.EqualFold(written, key) {
			return written
		}
	}
	return key
}
