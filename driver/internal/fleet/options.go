package fleet

import (
	"cmp"
	"maps"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// optionsOf returns a job's options. The fields that Rancher passes as flags override the job's variables.
func (f *Fleet) optionsOf(c *rancher.Cluster, pool string, fields spec.Fields) spec.Values {
	options := spec.Values{}
	maps.Copy(options, f.JobOptions(c.Ref(), pool))
	maps.Copy(options, fields.Flags())
	options[spec.OptClusterName] = cmp.Or(c.Name, options[spec.OptClusterName])
	return options
}

func (f *Fleet) newPool(c *rancher.Cluster, written *rancher.Pool) *Pool {
	pool := &Pool{Pool: written, Cluster: c}
	if pool.Fields != nil {
		pool.Options = f.optionsOf(c, pool.Name, pool.Fields)
	}
	return pool
}

// Spec parses the pool's options leniently, for callers that only describe the pool.
func (p *Pool) Spec() *spec.Spec { return spec.ParseLeniently(p.Options) }

// SpecOf is Spec for a machine, which keeps the fields that its pool had when it was created.
func (f *Fleet) SpecOf(c *rancher.Cluster, m *Machine) *spec.Spec {
	return spec.ParseLeniently(f.optionsOf(c, m.Labels[rancher.PoolLabel], m.Fields))
}

// Sources returns where each option comes from, except for the pool's own fields. s is the pool's parsed options.
func (f *Fleet) Sources(pool *Pool, s *spec.Spec) map[string]string {
	forAll, forPool := f.JobOptions(spec.Ref{}, ""), f.JobOptions(pool.Cluster.Ref(), pool.Name)
	fields := pool.Fields.Flags()
	sources := map[string]string{}
	for _, option := range spec.Options {
		name := option.Name
		switch source := s.SourceOf(option); {
		case source == "", name == spec.OptSiteDefaults, name == spec.OptClusterDefaults:
		case source == spec.OptSiteDefaults:
			sources[name] = "the site's defaults"
		case source == spec.OptClusterDefaults:
			sources[name] = "the chart's values for the cluster"
		case source != spec.Given:
			sources[name] = source
		case fields[name] != "" || s.Given[name] != forPool[name]:
		case forAll[name] == forPool[name]:
			sources[name] = "what all jobs are given"
		default:
			sources[name] = "the chart's values for the pool"
		}
	}
	return sources
}
