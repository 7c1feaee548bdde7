package doctor

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	wranglername "github.com/rancher/wrangler/v3/pkg/name"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/input"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ipam"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Pool is all that doctor finds for one.
type Pool struct {
	Workspace, Cluster, Name string
	Result
	Removals []*Removal
}

// OK reports whether a create would succeed, and each removal.
func (p *Pool) OK() bool {
	wouldFail := func(removal *Removal) bool { return removal.Problem != nil }
	return len(problem.Combine(p.Checks).Errors) == 0 && !slices.ContainsFunc(p.Removals, wouldFail)
}

// ExampleName is that of a machine which a pool does not have.
func ExampleName(clusterName, pool string) string {
	return rancher.VMName(wranglername.SafeConcatName(clusterName, pool, "check", input.NewMachineID()[:5]))
}

// ExamineFleet checks each chosen pool with its own credential, and previews the removal of each machine.
// overrides replace the pools' own options.
func (d *Doctor) ExamineFleet(ctx context.Context, f *fleet.Fleet, overrides spec.Values) []*Pool {
	type task struct {
		cluster *fleet.Cluster
		pool    *fleet.Pool
	}
	var (
		tasks    []task
		pools    []*Pool
		removals []*preview
	)
	for _, c := range f.Chosen {
		for _, pool := range c.Pools {
			found := &Pool{Workspace: c.Namespace, Cluster: c.Name, Name: pool.Name, Removals: []*Removal{}}
			for _, machine := range pool.Machines {
				removal := &Removal{Machine: machine.VMName, Volumes: []Ruling{}}
				found.Removals = append(found.Removals, removal)
				removals = append(removals, &preview{Removal: removal, machine: machine})
			}
			tasks = append(tasks, task{c, pool})
			pools = append(pools, found)
		}
	}
	addressPools := f.AddressPools(ctx)
	var both sync.WaitGroup
	both.Go(func() { previewRemovals(ctx, f, removals) })
	fleet.Each(ctx, tasks, func(t task) string {
		return t.pool.Credential.Harvester()
	}, func(ctx context.Context, i int) {
		pools[i].Result = d.examinePool(ctx, f, tasks[i].cluster, tasks[i].pool, overrides, addressPools)
	})
	both.Wait()
	return pools
}

// The options that name files. Those are the job's, and must not make this program read the user's own.
var fileOptions = []string{spec.OptCloudConfig, spec.OptSSHPrivateKeyPath}

func (d *Doctor) examinePool(
	ctx context.Context, f *fleet.Fleet, c *fleet.Cluster, pool *fleet.Pool, overrides spec.Values,
	addressPools []*ipam.Pool,
) Result {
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
		return Result{Checks: []problem.Check{config}, Differences: []string{}}
	}

	values := f.Options(c, pool.Fields)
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
	in, checks := input.Load(ExampleName(c.Name, pool.Name), values)
	warnOfMixedNames(&config, in.Spec, f, c)
	credential := pool.Credential
	in.Spec.Access = credential.Access
	client, connection := judgeConnection(credential.Client, credential.Err)
	result := d.examine(ctx, client, in, slices.Concat([]problem.Check{config}, checks, connection))
	if client != nil && in.Spec.HasRanges() {
		result.Checks = append(result.Checks, d.checkOverlaps(ctx, f.AddressPool(ctx, c, pool, in.Spec), addressPools))
	}
	return result
}

func (d *Doctor) checkOverlaps(ctx context.Context, pool *ipam.Pool, all []*ipam.Pool) problem.Check {
	return problem.Check{Name: "other pools' ranges", Report: d.shared.Addresses.CheckOverlaps(ctx, pool, all)}
}

// Config is a pool that was given in a file or by flags, with the checks that need no Harvester.
type Config struct {
	Name   string
	Input  input.Input
	Checks []problem.Check
}

// ExamineConfigs gives each pool the time of timeout.
func (d *Doctor) ExamineConfigs(ctx context.Context, configs []Config, timeout time.Duration) (pools []*Pool) {
	var (
		addressPools []*ipam.Pool
		checked      []*Pool
	)
	for _, config := range configs {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		s := config.Input.Spec
		client, connection := Connect(ctx, s.Access)
		pool := &Pool{Name: config.Name}
		pool.Result = d.examine(ctx, client, config.Input, slices.Concat(config.Checks, connection))
		cancel()
		pools = append(pools, pool)
		if client != nil && s.HasRanges() && len(configs) > 1 {
			checked = append(checked, pool)
			addressPools = append(addressPools, &ipam.Pool{
				Name: config.Name, Namespace: s.Namespace, NICs: s.NICs,
				Connect: func() (*kube.Client, string, error) { return client, "", nil },
			})
		}
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for i, pool := range checked {
		pool.Checks = append(pool.Checks, d.checkOverlaps(ctx, addressPools[i], addressPools))
	}
	return pools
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
		other := spec.ParseLeniently(f.Options(c, pool.Fields))
		if !other.NamesInterfaces() && other.NetworkData == nil {
			check.Warn(problem.MixedInterfaceNames,
				"this pool's first NIC is eth0, while pool %s keeps its image's name, often enp1s0; "+
					"if they differ, Harvester's load balancer cannot choose a network", pool.Name)
			return
		}
	}
}
