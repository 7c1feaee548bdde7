// Package fleet is the one snapshot of clusters, pools and machines, each with the way to its Harvester.
// It is read from Rancher, from files or from flags.
package fleet

import (
	"context"
	"errors"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Fleet is a snapshot of a Rancher, or of the user's files and flags.
type Fleet struct {
	// IsRanchers says that the pools are in Rancher. Only then are there a Server, Settings and machines.
	IsRanchers bool
	// IsOffline says that no Harvester and no Secret can be read.
	IsOffline bool
	// HasValues says that the user has given the chart's values for the files.
	HasValues bool
	Server    rancher.Server
	Settings  map[string]rancher.Setting
	Delivery
	// JobOptionsErr says why not all of JobOptions are known.
	JobOptionsErr error
	// All has every cluster with a Harvester pool. Chosen is the part that the user asked about.
	All, Chosen []*Cluster
	// IsNarrowed says that the user has named clusters.
	IsNarrowed bool
	// Machines are all of Rancher's, even those of a cluster that is gone. VMNames are their names in Harvester.
	Machines []*rancher.HarvesterMachine
	VMNames  map[string]bool
	// Owners are Cluster API's machines, of every node driver.
	Owners []*rancher.Machine
	// Public is the same fleet without the values that a plan marks as sensitive, or nil if there are none.
	Public *Fleet

	given         spec.Values
	credentials   map[spec.Ref]*Credential
	secrets       map[spec.Ref]*corev1.Secret // Those in the files.
	hasSensitive  bool                        // A plan among the files has sensitive values.
	readCAs       sync.Once
	works         kube.Memo[map[spec.Ref]rancher.Work]
	additionalCAs []byte
}

// Cluster has at least one Harvester pool. A cluster with no name holds the pools that no cluster is known to use.
type Cluster struct {
	*rancher.Cluster
	Pools []*Pool
}

// Place is where a machine's VM is, or will be.
type Place struct {
	Credential *Credential
	Namespace  string
}

// Pool is a machine pool.
type Pool struct {
	*rancher.Pool
	Cluster *rancher.Cluster
	Place
	// Options are what its next job gets, and nil if its HarvesterConfig is not available.
	Options spec.Values
	// Faults are the faults of its HarvesterConfig.
	Faults problem.Report
	// Removed says that the pool was removed from the cluster, and only its machines are left.
	Removed  bool
	Machines []*Machine
}

// HasCluster is false for flags, and for a HarvesterConfig that no cluster is known to use.
func (p *Pool) HasCluster() bool { return p.Cluster.Name != "" }

func (p *Pool) String() string {
	if !p.HasCluster() {
		return p.Config
	}
	return p.Cluster.String() + "/" + p.Name
}

// Machine is a machine of a pool. Its place may differ from the pool's during a rolling update.
type Machine struct {
	*rancher.HarvesterMachine
	Place
	// Workspace is its namespace in Rancher, and VMName its name in Harvester.
	Workspace, VMName    string
	Joined, ControlPlane bool
	// Leaving also holds while Cluster API drains its node, before Rancher's remove job.
	Leaving bool
	// Owner is Cluster API's Machine, and is empty if there is none.
	Owner *rancher.Machine
}

// Machines returns the machines of all of the clusters' pools.
func Machines(clusters ...*Cluster) (machines []*Machine) {
	for _, pool := range Pools(clusters) {
		machines = append(machines, pool.Machines...)
	}
	return machines
}

// Driver says which driver a cluster's jobs use. These values are public.
type Driver string

// The drivers.
const (
	ThisDriver    Driver = "this"
	StockDriver   Driver = "stock"
	UnknownDriver Driver = "unknown"
)

// Delivery is what Rancher's jobs run with. Neither function is nil.
type Delivery struct {
	// JobOptions returns the options that a pool's jobs get beside its fields. With no cluster, those of all jobs.
	JobOptions func(cluster spec.Ref, pool string) spec.Values
	DriverOf   func(cluster spec.Ref) Driver
}

// Pools returns the clusters' pools.
func Pools(clusters []*Cluster) (pools []*Pool) {
	for _, c := range clusters {
		pools = append(pools, c.Pools...)
	}
	return pools
}

// ErrSecretUnseen is what a rancher.SecretReader returns that has no Rancher to ask.
var ErrSecretUnseen = errors.New("the Secret is not available")

// Secrets returns a reader for the Secrets in Rancher, or else in the files. It is not safe for concurrent use.
func (f *Fleet) Secrets(ctx context.Context) rancher.SecretReader {
	if f.IsRanchers && !f.IsOffline {
		return f.Server.SecretReader(ctx)
	}
	return func(ref spec.Ref) (*corev1.Secret, error) {
		if secret := f.secrets[ref]; secret != nil {
			return secret, nil
		}
		return nil, ErrSecretUnseen
	}
}
