package rancher

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/parallel"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Cluster is a cluster that has at least one Harvester pool.
type Cluster struct {
	Namespace, Name string
	UID             types.UID
	// ID is the cluster's name in Rancher's URLs, and the namespace of its Provisioning Log.
	ID       string
	Pools    []*Pool
	Troubles []Condition
	// Problems is the message of the watcher's condition, or empty.
	Problems string
	// Deleted is nil unless Rancher is removing the cluster.
	Deleted *metav1.Time
	// Setup is empty if any of it is unknown.
	Setup Setup
	spec.Origin
}

// Ref identifies a cluster across Fleet workspaces.
func (c *Cluster) Ref() spec.Ref { return spec.Ref{Namespace: c.Namespace, Name: c.Name} }

func (c *Cluster) String() string { return ShortName(c.Ref()) }

// ShortName returns a cluster's name, with its workspace unless that is the default.
func ShortName(cluster spec.Ref) string {
	return strings.TrimPrefix(path.Join(cluster.Namespace, cluster.Name), DefaultWorkspace+"/")
}

// Pool is a machine pool on Harvester.
type Pool struct {
	Name string
	// CloudCredential names its Secret.
	CloudCredential spec.Ref
	// Config names the HarvesterConfig. Fields is nil if there is none of that name.
	Config string
	Fields spec.Fields
	// Dropped names the fields of that config which Rancher passes to no machine of this pool.
	Dropped []string
	// Quantity is the most machines that it is meant to have, and Surge how many more a rolling update adds.
	Quantity, Surge int
	spec.Origin

	// labels are its machines' labels. schema has the fields that the pool knows, and is nil until Rancher writes it.
	labels labels.Set
	schema map[string]json.RawMessage
}

// SetFields drops what the pool's schema lacks, as Rancher does. The schema dates from the pool's creation.
func (p *Pool) SetFields(fields spec.Fields) {
	p.Fields, p.Dropped = maps.Clone(fields), nil
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if _, isKnown := p.schema[name]; isKnown || p.schema == nil {
			continue
		}
		delete(p.Fields, name)
		if fields.Sets(name) {
			p.Dropped = append(p.Dropped, name)
		}
	}
}

type clusterObject struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Credential     string          `json:"cloudCredentialSecretName"`
		Version        string          `json:"kubernetesVersion"`
		AgentVariables []corev1.EnvVar `json:"agentEnvVars"`
		RKEConfig      struct {
			Setup
			Pools []PoolEntry `json:"machinePools"`
		} `json:"rkeConfig"`
	} `json:"spec"`
	Status struct {
		Conditions
		ID string `json:"clusterName"`
	} `json:"status"`
}

// PoolEntry is a pool as a Cluster lists it.
type PoolEntry struct {
	Name                                   string                      `json:"name"`
	Credential                             string                      `json:"cloudCredentialSecretName"`
	Config                                 struct{ Kind, Name string } `json:"machineConfigRef"`
	Schema                                 string                      `json:"dynamicSchemaSpec"`
	Quantity                               *int
	RollingUpdate                          struct{ MaxSurge *intstr.IntOrString }
	AutoscalingMaxSize                     int
	Labels                                 labels.Set
	EtcdRole, ControlPlaneRole, WorkerRole bool
}

func (o *clusterObject) cluster() *Cluster {
	c := &Cluster{
		Namespace: cmp.Or(o.Namespace, DefaultWorkspace), Name: o.Name, Setup: o.Spec.RKEConfig.Setup,
		UID: o.UID, ID: o.Status.ID, Deleted: o.DeletionTimestamp,
		Troubles: o.Status.Troubles(), Problems: o.Status.Find(ProblemCondition).Message,
	}
	c.Setup.Version, c.Setup.AgentVariables = o.Spec.Version, o.Spec.AgentVariables
	for _, pool := range o.Spec.RKEConfig.Pools {
		if pool.Config.Kind == spec.ConfigKind {
			converted := pool.Pool(c.Name)
			converted.CloudCredential = credentialRef(c.Namespace, cmp.Or(pool.Credential, o.Spec.Credential))
			c.Pools = append(c.Pools, converted)
		}
	}
	return c
}

// Pool converts the entry. The result has no credential and no fields yet.
func (p PoolEntry) Pool(cluster string) *Pool {
	var schema struct{ ResourceFields map[string]json.RawMessage }
	_ = json.Unmarshal([]byte(p.Schema), &schema) // Rancher replaces a schema that it cannot read.
	quantity := max(ptr.Deref(p.Quantity, 1), p.AutoscalingMaxSize)
	// Cluster API refuses a maxSurge that cannot be read.
	surge, _ := intstr.GetScaledValueFromIntOrPercent(
		intstr.ValueOrDefault(p.RollingUpdate.MaxSurge, intstr.FromInt32(1)), quantity, true)
	return &Pool{
		Name: p.Name, Config: p.Config.Name, Quantity: quantity, Surge: surge,
		labels: p.machineLabels(cluster), schema: schema.ResourceFields,
	}
}

func (p PoolEntry) machineLabels(cluster string) labels.Set {
	all := labels.Set{
		ClusterLabel: cluster, "rke.cattle.io/cluster-name": cluster, PoolLabel: p.Name, "cattle.io/os": "linux",
	}
	roles := map[string]bool{etcdLabel: p.EtcdRole, controlPlaneLabel: p.ControlPlaneRole, workerLabel: p.WorkerRole}
	for role, has := range roles {
		if has {
			all[role] = "true"
		}
	}
	return labels.Merge(all, p.Labels)
}

// ClusterIn reads an object of a file. It returns nil unless the object is a cluster with a Harvester pool.
// The pools have no fields yet.
func ClusterIn(object spec.Object) (*Cluster, error) {
	if object.Kind != "Cluster" || !strings.HasPrefix(object.APIVersion, provisioningAPI.Group+"/") {
		return nil, nil
	}
	var read clusterObject
	if err := json.Unmarshal(object.JSON, &read); err != nil {
		return nil, spec.UnusableFile(fmt.Sprintf("holds the Cluster %s, which Rancher would refuse: %v",
			object.Metadata.Name, err))
	}
	if c := read.cluster(); len(c.Pools) > 0 {
		return c, nil
	}
	return nil, nil
}

var provisioningAPI = schema.GroupVersion{Group: "provisioning.cattle.io", Version: "v1"}

// configObject is a HarvesterConfig, or the spec of a HarvesterMachine. The driver's fields stand beside the others.
type configObject struct {
	Metadata spec.Ref
	Common   namesCredential
	fields   spec.Fields
}

type namesCredential struct {
	Credential string `json:"cloudCredentialSecretName"`
}

func (c *configObject) UnmarshalJSON(data []byte) (err error) {
	type withoutMethods configObject
	c.fields, _, err = spec.ReadFields(data)
	return cmp.Or(err, json.Unmarshal(data, (*withoutMethods)(c)))
}

func (s Server) clusterObjects() kube.Resource[clusterObject] {
	return kube.Of[clusterObject](s.Client, provisioningAPI, "clusters", "")
}

// ClustersOfHandMadeNodes names the custom and imported clusters, whose nodes may be anyone's VMs.
// Harvesters are left out.
func (s Server) ClustersOfHandMadeNodes(ctx context.Context) ([]spec.Ref, error) {
	return listRefs(ctx, s.clusterObjects(), func(c *clusterObject) bool {
		return len(c.Spec.RKEConfig.Pools) == 0 && c.Labels["provider.cattle.io"] != "harvester"
	})
}

// ClusterNames returns the name that Rancher shows for each cluster, Harvesters included, by the ID in its URL.
func (s Server) ClusterNames(ctx context.Context) (map[string]string, error) {
	names := map[string]string{}
	_, err := s.clusterObjects().List(ctx, kube.Selector{}, func(c *clusterObject) bool {
		names[c.Status.ID] = cmp.Or(c.Annotations["provisioning.cattle.io/management-cluster-display-name"], c.Name)
		return false
	})
	return names, err
}

// Clusters returns the clusters that have a Harvester pool, in order. It makes two requests.
func (s Server) Clusters(ctx context.Context) ([]*Cluster, error) {
	return s.ClustersWith(ctx, func(spec.Fields) bool { return true })
}

// ClustersWith is Clusters, but a pool has no fields if keep rejects them.
func (s Server) ClustersWith(ctx context.Context, keep func(spec.Fields) bool) (clusters []*Cluster, _ error) {
	var (
		objects []*clusterObject
		configs []*configObject
		api     = schema.GroupVersion{Group: "rke-machine-config.cattle.io", Version: "v1"}
	)
	readClusters := kube.ListInto(ctx, &objects, s.clusterObjects(), nil)
	readConfigs := kube.ListInto(ctx, &configs, kube.Of[configObject](s.Client, api, "harvesterconfigs", ""),
		func(c *configObject) bool { return keep(c.fields) })
	failures := parallel.All(
		func() error { return s.requireKind(readClusters()) }, func() error { return ignoreMissingKind(readConfigs()) })
	if len(failures) > 0 {
		return nil, failures.First()
	}
	fields := map[spec.Ref]spec.Fields{}
	for _, config := range configs {
		fields[config.Metadata] = config.fields
	}
	for _, object := range objects {
		c := object.cluster()
		for _, pool := range c.Pools {
			pool.SetFields(fields[spec.Ref{Namespace: c.Namespace, Name: pool.Config}])
		}
		if len(c.Pools) > 0 {
			clusters = append(clusters, c)
		}
	}
	slices.SortFunc(clusters, func(a, b *Cluster) int { return strings.Compare(a.Ref().String(), b.Ref().String()) })
	return clusters, nil
}

const credentialsNamespace = "cattle-global-data"

// credentialRef reads a credential's name as Rancher does: without the global prefix, it is in the workspace.
func credentialRef(workspace, name string) spec.Ref {
	if global, isGlobal := strings.CutPrefix(name, credentialsNamespace+":"); isGlobal {
		return spec.Ref{Namespace: credentialsNamespace, Name: global}
	}
	return spec.Ref{Namespace: workspace, Name: name}
}

// Find returns the cluster that a user has named, as NAME or WORKSPACE/NAME.
func Find(clusters []*Cluster, name string) (*Cluster, error) {
	var (
		found []*Cluster
		known []string
	)
	for _, c := range clusters {
		known = append(known, c.String())
		if c.Name == name || c.Ref().String() == name {
			found = append(found, c)
		}
	}
	switch len(found) {
	case 0:
		return nil, problem.New(problem.ClusterMissing, "Rancher has no cluster %q with a Harvester pool", name).
			Suggest(name, known)
	case 1:
		return found[0], nil
	default:
		return nil, problem.New(problem.InvalidOption, "several Fleet workspaces have a cluster %q", name).
			Advise("Write %s or %s.", found[0].Ref(), found[1].Ref())
	}
}
