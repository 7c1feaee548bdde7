package spec

import (
	"regexp"
	"strings"
	"unicode"
)

// MachineName is a machine's name, split into its parts. Rancher names a machine CLUSTER-POOL-SET-MACHINE, where the
// last two parts are random.
type MachineName struct {
	// Pool is CLUSTER-POOL. A name with too few parts to have one is its own pool.
	Pool string
	// Set and Machine are empty for such a name.
	Set, Machine string
}

// SplitMachineName splits a name, which need not be one of Rancher's.
func SplitMachineName(name string) MachineName {
	parts := strings.Split(name, "-")
	if count := len(parts); count > 2 {
		return MachineName{Pool: strings.Join(parts[:count-2], "-"), Set: parts[count-2], Machine: parts[count-1]}
	}
	return MachineName{Pool: name}
}

// Cluster API truncates a name to 58 characters before it appends five random ones, so a name has at most 63.
const keptByClusterAPI = 58

var (
	randomCharacters = regexp.MustCompile(`^[bcdfghjklmnpqrstvwxz2456789]*$`)
	wholeSet         = regexp.MustCompile(`-[bcdfghjklmnpqrstvwxz2456789]{5}-$`)
)

func mayBeTruncated(name string) bool {
	return len(name) == keptByClusterAPI+5 && randomCharacters.MatchString(name[keptByClusterAPI:])
}

// PoolOf returns the CLUSTER-POOL part of a name, or the first 58 characters of that part. It also handles a name whose
// SET part Cluster API has truncated.
func PoolOf(name, cluster string) string {
	if !mayBeTruncated(name) {
		return SplitMachineName(name).Pool
	}
	head := name[:keptByClusterAPI]
	end := strings.LastIndex(head, "-")
	if set := wholeSet.FindStringIndex(head); set != nil && set[0] > len(cluster) {
		end = set[0]
	} else if rest := head[end+1:]; end <= len(cluster) || len(rest) > 5 || !randomCharacters.MatchString(rest) {
		return head
	}
	return head[:end]
}

// PoolIn returns the POOL part alone, if the name begins with the cluster's name.
func (n MachineName) PoolIn(cluster string) (pool string, isInCluster bool) {
	if n.Set != "" {
		n.Pool = PoolOf(n.Pool+"-"+n.Set+"-"+n.Machine, cluster)
	}
	return strings.CutPrefix(n.Pool, cluster+"-")
}

var (
	// The set has five characters, or in older versions of Rancher up to ten.
	ranchersEnding = regexp.MustCompile(`^([a-z0-9]{5}|[a-z0-9]{8,10})-[a-z0-9]{5}$`)
	// Kubernetes' random strings have no vowels. Older versions of Rancher wrote the set in hexadecimal.
	randomEnding = regexp.MustCompile(`^([^aeiouy-]+|[0-9a-f]{8})-[^aeiouy-]{5}$`)
	randomSuffix = regexp.MustCompile(`-[a-z0-9]{5}$`)
)

// RanchersPool returns PoolOf for a name in Rancher's format, and "" for any other name. looksRandom reports that the
// name's ending looks generated, and not chosen by a person.
func RanchersPool(name string) (pool string, looksRandom bool) {
	n := SplitMachineName(name)
	ending := n.Set + "-" + n.Machine
	switch pool = PoolOf(name, ""); {
	case !strings.Contains(pool, "-"):
		return "", false
	case mayBeTruncated(name):
		return pool, strings.ContainsFunc(name[keptByClusterAPI:], unicode.IsLetter)
	case !ranchersEnding.MatchString(ending):
		return "", false
	default:
		return pool, randomEnding.MatchString(ending) && strings.ContainsFunc(ending, unicode.IsLetter)
	}
}

// PoolInNames returns what PoolOf returns for the machines of a pool, which is given as CLUSTER-POOL.
func PoolInNames(pool string) string {
	if len(pool) < keptByClusterAPI {
		return pool
	}
	return PoolOf(pool[:keptByClusterAPI]+"bbbbb", "")
}

// HasDrawnSuffix reports whether a name that is known to be Rancher's ends in five random characters. It is also true
// for a long name, which ends in a hash.
func HasDrawnSuffix(name string) bool { return randomSuffix.MatchString(name) }
