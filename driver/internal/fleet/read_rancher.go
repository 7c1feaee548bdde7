package fleet

import (
	"cmp"
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/parallel"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// DeliveryReader reads how the driver is installed. Only the install package knows where that is stored.
type DeliveryReader func(context.Context, rancher.Server, map[string]rancher.Setting) (Delivery, error)

// Read fails only if Rancher cannot be read. Each credential of the chosen clusters has been tried when it returns.
func Read(ctx context.Context, server rancher.Server, choice Choice, readDelivery DeliveryReader) (*Fleet, error) {
	// Read the settings first: their error says best what is wrong with the kubeconfig.
	settings, err := server.Settings(ctx)
	if err != nil {
		return nil, err
	}
	var (
		clusters    []*rancher.Cluster
		machines    []*rancher.HarvesterMachine
		owners      []*rancher.Machine
		delivery    Delivery
		deliveryErr error
	)
	failures := parallel.All(
		parallel.Into(ctx, &clusters, server.Clusters),
		parallel.Into(ctx, &machines, server.HarvesterMachines),
		parallel.Into(ctx, &owners, server.Machines),
		func() error {
			delivery, deliveryErr = readDelivery(ctx, server, settings)
			return nil
		})
	if len(failures) > 0 {
		return nil, failures.First()
	}
	f := Of(clusters, delivery)
	f.Server, f.Settings, f.JobOptionsErr, f.IsOffline = server, settings, deliveryErr, choice.StaysInRancher
	f.addMachines(machines, owners)
	if err := f.Choose(choice); err != nil {
		return nil, err
	}
	f.ConnectChosen(ctx)
	return f, nil
}

// Of makes the pools of Rancher's clusters, and chooses them all. The fleet is offline, and has no machines.
func Of(clusters []*rancher.Cluster, delivery Delivery) *Fleet {
	f := &Fleet{IsRanchers: true, IsOffline: true, Delivery: delivery, credentials: map[spec.Ref]*Credential{}}
	for _, c := range clusters {
		joined := &Cluster{Cluster: c}
		for _, written := range c.Pools {
			pool := f.newPool(c, written)
			pool.Place = f.placeFor(pool.CloudCredential, pool.Fields["vmNamespace"])
			if pool.Fields == nil {
				pool.Faults.Fail(problem.InvalidOption, "the pool's HarvesterConfig does not exist").
					Advise("Save the pool again in Rancher.")
			} else if unknown := pool.Fields.Unknown(); len(unknown) > 0 {
				pool.Faults.Fail(problem.Unsupported, "the pool sets %s, which this driver lacks",
					strings.Join(unknown, ", ")).Advise("Use a later release of this driver.")
			}
			joined.Pools = append(joined.Pools, pool)
		}
		f.All = append(f.All, joined)
	}
	f.Chosen = f.All
	return f
}

func (f *Fleet) placeFor(credential spec.Ref, namespace string) Place {
	f.credentials[credential] = cmp.Or(f.credentials[credential], &Credential{Ref: credential})
	return Place{f.credentials[credential], cmp.Or(strings.TrimSpace(namespace), metav1.NamespaceDefault)}
}

// VMNames returns the names that the machines have in Harvester.
func VMNames(machines []*rancher.HarvesterMachine) map[string]bool {
	names := map[string]bool{}
	for _, machine := range machines {
		names[rancher.VMName(machine.Name)] = true
	}
	return names
}

func (f *Fleet) addMachines(machines []*rancher.HarvesterMachine, owners []*rancher.Machine) {
	f.Machines, f.VMNames, f.Owners = machines, VMNames(machines), owners
	byRef := map[spec.Ref]*Cluster{}
	for _, c := range f.All {
		byRef[c.Ref()] = c
	}
	ownerOf := map[spec.Ref]*rancher.Machine{}
	for _, owner := range owners {
		if owner.OnHarvester() {
			ownerOf[spec.Ref{Namespace: owner.Namespace, Name: owner.Spec.Infrastructure.Name}] = owner
		}
	}

	slices.SortFunc(machines, func(a, b *rancher.HarvesterMachine) int { return strings.Compare(a.Name, b.Name) })
	for _, machine := range machines {
		owner := cmp.Or(ownerOf[rancher.RefOf(machine)], &rancher.Machine{})
		cluster := cmp.Or(owner.Spec.ClusterName, machine.Labels[rancher.ClusterLabel])
		c := byRef[spec.Ref{Namespace: machine.Namespace, Name: cluster}]
		if c == nil {
			continue
		}
		pool := c.pool(cmp.Or(owner.Labels[rancher.PoolLabel], machine.Labels[rancher.PoolLabel]))
		if machine.CloudCredential.Name == "" {
			machine.CloudCredential = pool.Credential.Ref
		}
		namespace := cmp.Or(machine.Fields["vmNamespace"], pool.Namespace)
		pool.Machines = append(pool.Machines, &Machine{
			HarvesterMachine: machine,
			Place:            f.placeFor(machine.CloudCredential, namespace),
			Workspace:        machine.Namespace,
			VMName:           rancher.VMName(machine.Name),
			Joined:           owner.Spec.ProviderID != "",
			ControlPlane:     owner.RunsControlPlane(),
			Leaving:          owner.DeletionTimestamp != nil || machine.DeletionTimestamp != nil,
			Owner:            owner,
		})
	}
}

// pool returns the named pool. It adds a stand-in for a pool that was removed while its machines still exist.
func (c *Cluster) pool(name string) *Pool {
	if i := slices.IndexFunc(c.Pools, func(pool *Pool) bool { return pool.Name == name }); i >= 0 {
		return c.Pools[i]
	}
	c.Pools = append(c.Pools,
		&Pool{Pool: &rancher.Pool{Name: name}, Cluster: c.Cluster, Place: c.Pools[0].Place, Removed: true})
	return c.Pools[len(c.Pools)-1]
}

// Works returns the jobs of every node driver, by their machines. It reads them once.
// With an error, it returns as many as could be read.
func (f *Fleet) Works(ctx context.Context) (map[spec.Ref]rancher.Work, error) {
	return f.works.Own(f.Server.Client, "jobs", func() (map[spec.Ref]rancher.Work, error) {
		return f.Server.Works(ctx, "")
	})
}
