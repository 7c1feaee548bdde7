package fleet

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Choice is the part of a fleet that the user has asked about.
type Choice struct {
	// Clusters is empty for all of them.
	Clusters []string
	// Namespace, if set, leaves out the pools and machines of any other in Harvester.
	Namespace string
	// Pool, if set, is the name of a pool or of its HarvesterConfig.
	Pool string
	// Options come from the user, and override the chosen pools' options. The TLS options apply to each credential.
	Options spec.Values
	// StaysInRancher says that no Harvester may be contacted.
	StaysInRancher bool
}

// Choose sets Chosen. It fails for a name that the fleet does not have.
func (f *Fleet) Choose(choice Choice) error {
	var (
		report problem.Report
		plain  []*rancher.Cluster
		named  = map[*rancher.Cluster]bool{}
	)
	for _, c := range f.All {
		plain = append(plain, c.Cluster)
	}
	for _, name := range choice.Clusters {
		found, err := rancher.Find(plain, name)
		named[found] = true
		report.Add(err)
	}
	f.Chosen, f.IsNarrowed, f.given = nil, len(choice.Clusters) > 0, choice.Options
	for _, c := range f.All {
		part := c.Within(func(p Place) bool { return choice.Namespace == "" || p.Namespace == choice.Namespace })
		if (named[c.Cluster] || !f.IsNarrowed) && len(part.Pools) > 0 {
			f.Chosen = append(f.Chosen, part)
		}
	}
	if report.Err() == nil && choice.Pool != "" {
		report.Add(f.choosePool(choice.Pool))
	}
	// No flag can change the namespace or credential of a pool in Rancher. Pools from files already have their flags.
	given := maps.Clone(f.given)
	for _, fixed := range []string{spec.OptKubeconfigContent, spec.OptClusterName, spec.OptVMNamespace} {
		delete(given, fixed)
	}
	for _, pool := range Pools(f.Chosen) {
		if f.IsRanchers && pool.Options != nil {
			pool.Options = maps.Clone(pool.Options)
			pool.Options.Override(given)
		}
	}
	return report.Err()
}

func (f *Fleet) choosePool(name string) error {
	where, among := "the file given with -f has no", []string(nil)
	if f.IsRanchers {
		where = "the clusters have no Harvester"
	}
	if f.IsRanchers && len(f.Chosen) == 1 {
		where = fmt.Sprintf("cluster %s has no Harvester", f.Chosen[0])
	}
	for _, c := range f.Chosen {
		c.Pools = slices.DeleteFunc(c.Pools, func(pool *Pool) bool {
			among = append(among, cmp.Or(pool.Name, pool.Config))
			return !slices.Contains([]string{pool.Name, pool.Config, pool.String()}, name)
		})
	}
	if f.Chosen = slices.DeleteFunc(f.Chosen, func(c *Cluster) bool { return len(c.Pools) == 0 }); len(f.Chosen) == 0 {
		return problem.New(problem.InvalidOption, "%s pool %q", where, name).SuggestOrList(name, among)
	}
	return nil
}

// One returns the chosen pool, for a command that takes one. It fails unless all that its job gets is known.
func (f *Fleet) One() (*Pool, error) {
	switch pools := Pools(f.Chosen); {
	case len(pools) > 1:
		return nil, problem.New(problem.InvalidOption, "the file given with -f holds %d pools, and this command takes one",
			len(pools)).Advise("Give a file with one, or choose one with --pool, such as %s.", pools[0])
	case len(pools[0].Unknown) > 0:
		return nil, problem.New(problem.InvalidOption, "in %s, these fields are unknown until apply, or are sensitive: %s",
			pools[0], strings.Join(pools[0].Unknown, ", ")).Advise("Check the plan with doctor, or use --cluster.")
	case pools[0].Options == nil && !f.IsRanchers:
		return nil, spec.UnusableFile("lacks the HarvesterConfig " + pools[0].Config)
	default:
		return pools[0], f.JobOptionsErr
	}
}

// IsChosen reports whether any part of a cluster was asked about.
func (f *Fleet) IsChosen(c *Cluster) bool {
	return slices.ContainsFunc(f.Chosen, func(chosen *Cluster) bool { return chosen.Cluster == c.Cluster })
}

// Within returns the part of the cluster in the wanted places: those machines, and the pools there or with one there.
func (c *Cluster) Within(wanted func(Place) bool) *Cluster {
	part := &Cluster{Cluster: c.Cluster}
	for _, whole := range c.Pools {
		pool := *whole
		pool.Machines = slices.DeleteFunc(slices.Clone(pool.Machines),
			func(m *Machine) bool { return !wanted(m.Place) })
		if wanted(pool.Place) || len(pool.Machines) > 0 {
			part.Pools = append(part.Pools, &pool)
		}
	}
	return part
}
