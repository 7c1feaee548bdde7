package spec

import (
	"maps"
	"slices"
)

// networkOptions describe a single network, so they cannot be defaults for a whole site.
var networkOptions = []string{"ip-range", "gateway", "dns", "dns-search", "exclude", "routes", "mtu", "address-from"}

// DefaultableNames returns the options that a layer, site-defaults or cluster-defaults, may set. It excludes the stock
// driver's options, because Rancher's form could never turn such an option off again.
func DefaultableNames(layer string) []string {
	return slices.DeleteFunc(CommentableNames(), func(name string) bool {
		isTooSpecific := layer == OptSiteDefaults && slices.Contains(networkOptions, name)
		return isStockOption(name) || isTooSpecific
	})
}

// applyDefaults sets the options that are still unset from one layer, OptSiteDefaults or OptClusterDefaults.
func (r *reader) applyDefaults(layer string) {
	allowed := DefaultableNames(layer)
	defaults := r.pairs(layer)
	for _, name := range slices.Sorted(maps.Keys(defaults)) {
		switch isAllowed := slices.Contains(allowed, name); {
		case !isAllowed && slices.Contains(networkOptions, name):
			r.invalid(layer, "%s cannot be a default for the whole site", name).
				Advise("Set it for one pool or cluster.")
		case !isAllowed:
			r.invalid(layer, "%q is not an option that can have a default", name).Suggest(name, allowed)
		case r.text(name) != "" || r.cleared[name]:
		case defaults[name] == "" || defaults[name] == Nothing:
			r.cleared[name] = true
		default:
			r.values[name] = defaults[name]
			r.sources[name] = layer
		}
	}
}

// ReadSiteDefaults returns the options in a value of site-defaults.
func ReadSiteDefaults(text string) (Values, error) {
	r := &reader{values: Values{OptSiteDefaults: text}}
	return r.pairs(OptSiteDefaults), r.report.Err()
}
