package fleet

import (
	"maps"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// OptionsOf is what a job gets for a pool: each field that Rancher passes as a flag wins over what the job is given.
func OptionsOf(cluster string, fields spec.Fields, given spec.Values) spec.Values {
	options := spec.Values{}
	maps.Copy(options, given)
	maps.Copy(options, fields.Flags())
	options[spec.OptClusterName] = cluster
	return options
}

// Options returns what the next job of a pool would get.
func (f *Fleet) Options(c *Cluster, pool *Pool) spec.Values {
	return OptionsOf(c.Name, pool.Fields, f.JobOptions(c.Ref(), pool.Name))
}

// MachineOptions is the same for a machine, which keeps the fields that its pool had when it was made.
func (f *Fleet) MachineOptions(c *Cluster, m *Machine) spec.Values {
	return OptionsOf(c.Name, m.Fields, f.JobOptions(c.Ref(), m.Labels[rancher.PoolLabel]))
}

// Sources says where each option of a pool is from, but for those of its own fields. s is parsed from its Options.
func (f *Fleet) Sources(c *Cluster, pool *Pool, s *spec.Spec) map[string]string {
	forAll, forPool := f.JobOptions(spec.Ref{}, ""), f.JobOptions(c.Ref(), pool.Name)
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
