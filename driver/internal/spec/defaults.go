package spec

import (
	"encoding/json"
	"maps"
	"slices"
)

// poolOnly options describe one network, which a whole site's pools do not share.
var poolOnly = []string{"ip-range", "gateway", "dns", "dns-search", "exclude", "routes", "mtu", "address-from"}

// applySiteDefaults comes last, so that all that a pool says wins.
func (r *reader) applySiteDefaults() {
	const option = "site-defaults"
	// Not the stock driver's options: Rancher's form could never turn one off again.
	allowed := slices.DeleteFunc(commentableNames(), isStockOption)
	defaults := r.pairs(option)
	for _, name := range slices.Sorted(maps.Keys(defaults)) {
		switch {
		case slices.Contains(poolOnly, name):
			r.invalid(option, "%s belongs to one pool", name).Advise("Set it in that pool's user data.")
		case !slices.Contains(allowed, name):
			r.invalid(option, "%q is not an option that can have a default", name).Suggest(name, allowed)
		default:
			if r.text(name) == "" {
				r.values[name] = defaults[name]
				r.fromSiteDefaults = append(r.fromSiteDefaults, name)
			}
		}
	}
}

// ChangeSiteDefaults returns the value of site-defaults with some options set, or cleared by an empty value.
// It tries the result on a pool that sets nothing else.
func ChangeSiteDefaults(present string, changes map[string]string) (string, error) {
	defaults := map[string]string{}
	maps.Copy(defaults, (&reader{values: Values{"site-defaults": present}}).pairs("site-defaults"))
	maps.Copy(defaults, changes)
	maps.DeleteFunc(defaults, func(_, value string) bool { return value == "" })
	if len(defaults) == 0 {
		return "", nil
	}
	changed, err := json.Marshal(defaults)
	if err != nil {
		return "", err
	}
	_, report := Parse("example", Values{
		"site-defaults": string(changed),
		"image-name":    "image",
		"disk-size":     "40",
		"network-name":  "network",
	})
	return string(changed), report.Err()
}
