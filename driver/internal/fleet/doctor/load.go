package doctor

import (
	"slices"
	"strings"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/input"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Loaded is a machine's options, and the way to its Harvester, with the checks of both.
type Loaded struct {
	Input input.Input
	// Client is nil unless it is usable.
	Client *kube.Client
	Checks []problem.Check
	// Sources are as in Result.
	Sources map[string]string
}

// LoadNamedPool is for a pool of the one cluster that was chosen. It fails unless all that its job gets is known.
func LoadNamedPool(f *fleet.Fleet, name, machine string, overrides spec.Values) (Loaded, error) {
	c := f.Chosen[0]
	var names []string
	for _, pool := range c.Pools {
		if pool.Removed {
			continue
		}
		if pool.Name == name {
			return loadPool(f, c, pool, machine, overrides), f.JobOptionsErr
		}
		names = append(names, pool.Name)
	}
	return Loaded{}, problem.New(problem.InvalidOption, "cluster %s has no Harvester pool %q", c, name).
		SuggestOrList(name, names)
}

// The options that name files. Those are the job's, and must not make this program read the user's own.
var fileOptions = []string{spec.OptCloudConfig, spec.OptSSHPrivateKeyPath}

// loadPool reads the options as the pool's next job would. For a pool with no fields, it has only a check.
func loadPool(f *fleet.Fleet, c *fleet.Cluster, pool *fleet.Pool, machine string, overrides spec.Values) Loaded {
	config := problem.Check{Name: "HarvesterConfig"}
	switch unknown := pool.Fields.Unknown(); {
	case pool.Removed:
		config.Skip("the pool has been removed, and only its machines are left")
	case pool.Fields == nil:
		config.Fail(problem.InvalidOption, "the pool's HarvesterConfig does not exist").
			Advise("Save the pool again in Rancher.")
	case len(unknown) > 0:
		config.Fail(problem.Unsupported, "the pool sets %s, which this driver lacks", strings.Join(unknown, ", ")).
			Advise("Use a later release of this driver.")
	}
	if pool.Fields == nil {
		return Loaded{Checks: []problem.Check{config}}
	}

	values := f.Options(c, pool)
	for _, name := range fileOptions {
		if values[name] != "" {
			config.Skip("%s names a file in Rancher's job, which cannot be read from here", name)
			values[name] = ""
			values[spec.OptKeyPairName] = ""
		}
	}
	for name, value := range overrides {
		if !slices.Contains([]string{spec.OptKubeconfigContent, spec.OptClusterName, spec.OptVMNamespace}, name) {
			values[name] = value
		}
	}
	in, checks := input.Load(machine, values)
	in.Spec.Access = pool.Credential.Access
	warnOfMixedNames(&config, in.Spec, f, c)
	client, connection := judgeConnection(pool.Credential.Client, pool.Credential.Err)
	return Loaded{
		Input: in, Client: client, Sources: f.Sources(c, pool, in.Spec),
		Checks: slices.Concat([]problem.Check{config}, checks, connection),
	}
}

// warnOfMixedNames is for a pool whose NICs the driver names eth0 and so on, beside one that keeps the image's names.
func warnOfMixedNames(check *problem.Check, s *spec.Spec, f *fleet.Fleet, c *fleet.Cluster) {
	if !s.NamesInterfaces() {
		return
	}
	for _, pool := range c.Pools {
		if pool.Fields == nil {
			continue
		}
		other := spec.ParseLeniently(f.Options(c, pool))
		if !other.NamesInterfaces() && other.NetworkData == nil {
			check.Warn(problem.MixedInterfaceNames,
				"this pool's first NIC is eth0, while pool %s keeps its image's name, often enp1s0; "+
					"if they differ, Harvester's load balancer cannot choose a network", pool.Name)
			return
		}
	}
}
