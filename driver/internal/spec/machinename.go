package spec

import (
	"regexp"
	"strings"
	"unicode"
)

// MachineName is a machine's name in its parts. Rancher writes CLUSTER-POOL-SET-MACHINE, and draws the last two.
type MachineName struct {
	// Pool is CLUSTER-POOL. A name with too few parts to have one is its own pool.
	Pool string
	// Set and Machine are empty for such a name.
	Set, Machine string
}

// SplitMachineName takes any name.
func SplitMachineName(name string) MachineName {
	parts := strings.Split(name, "-")
	if count := len(parts); count > 2 {
		return MachineName{Pool: strings.Join(parts[:count-2], "-"), Set: parts[count-2], Machine: parts[count-1]}
	}
	return MachineName{Pool: name}
}

// PoolIn returns the pool's own name, if the name begins with that of the cluster.
func (n MachineName) PoolIn(cluster string) (pool string, isInCluster bool) {
	return strings.CutPrefix(n.Pool, cluster+"-")
}

var (
	// The set has five characters, or in older versions of Rancher up to ten.
	ranchersEnding = regexp.MustCompile(`^([a-z0-9]{5}|[a-z0-9]{8,10})-[a-z0-9]{5}$`)
	// Kubernetes draws from an alphabet with no vowel. Older Ranchers wrote the set in hexadecimal.
	drawnEnding = regexp.MustCompile(`^([^aeiouy-]+|[0-9a-f]{8})-[^aeiouy-]{5}$`)
	drawnSuffix = regexp.MustCompile(`-[a-z0-9]{5}$`)
)

// HasRanchersForm reports whether each part is there, and has the length that Rancher gives it.
func (n MachineName) HasRanchersForm() bool {
	return strings.Contains(n.Pool, "-") && ranchersEnding.MatchString(n.Set+"-"+n.Machine)
}

// LooksDrawn reports a name of Rancher's form that a person would hardly have chosen.
func (n MachineName) LooksDrawn() bool {
	ending := n.Set + "-" + n.Machine
	return n.HasRanchersForm() && drawnEnding.MatchString(ending) && strings.ContainsFunc(ending, unicode.IsLetter)
}

// HasDrawnSuffix is for a name that is known to be Rancher's. It also holds for a long one, which ends in a hash.
func HasDrawnSuffix(name string) bool { return drawnSuffix.MatchString(name) }
