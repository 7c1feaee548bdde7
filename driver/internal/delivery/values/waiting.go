package values

import (
	"slices"
	"strings"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// maxStemLength is how much of CLUSTER-POOL is sure to appear in a machine's name.
const maxStemLength = 50

// stem is the common prefix of a pool's machine names. It is all that the API server can match their jobs by.
type stem struct {
	workspace, start string
	isCut            bool
}

func stemOf(cluster spec.Ref, pool string) stem {
	whole := cluster.Name + "-" + pool
	return stem{cluster.Namespace, whole[:min(len(whole), maxStemLength)], len(whole) > maxStemLength}
}

// WaitsWhileDown reports whether a pool's jobs wait while the webhook is down. It is the rule of the chart's hooks.
func (v *Values) WaitsWhileDown(cluster spec.Ref, pool string) bool {
	own := stemOf(cluster, pool)
	mayBeOf := func(name Text) bool {
		other := stemOf(name.Ref(), "")
		return other.workspace == own.workspace && strings.HasPrefix(own.start, other.start)
	}
	looksUnchosen := !own.isCut && slices.ContainsFunc(v.ExceptClusters, func(name Text) bool {
		rest, isPrefix := strings.CutPrefix(own.start, name.Ref().Name+"-")
		return isPrefix && name.Ref().Namespace == own.workspace && !strings.Contains(rest, "-")
	})
	looksChosen := false
	for name, pools := range v.KnownPools {
		if slices.ContainsFunc(pools, func(known Text) bool { return stemOf(name.Ref(), string(known)) == own }) {
			looksChosen = looksChosen || v.Chooses(name.Ref())
			looksUnchosen = true
		}
	}
	mayBeChosen := v.AllClusters || slices.ContainsFunc(v.Clusters, mayBeOf)
	return mayBeChosen && (looksChosen || !looksUnchosen)
}

// NotePools rebuilds KnownPools. Afterwards the jobs of each chosen pool wait while the webhook is down.
// The jobs of another pool wait only if its machines are named like a chosen pool's.
func (v *Values) NotePools(clusters []*rancher.Cluster) {
	v.KnownPools = map[Text][]Text{}
	for _, isChosen := range []bool{false, true} {
		for _, c := range clusters {
			for _, pool := range c.Pools {
				if v.Chooses(c.Ref()) == isChosen && v.WaitsWhileDown(c.Ref(), pool.Name) != isChosen {
					v.KnownPools[NameOf(c.Ref())] = append(v.KnownPools[NameOf(c.Ref())], Text(pool.Name))
				}
			}
		}
	}
}
