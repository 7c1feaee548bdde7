package terraform

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/yaml"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

type clusterState struct {
	Name      string
	Workspace string          `json:"fleet_namespace"`
	Version   string          `json:"kubernetes_version"`
	Variables []corev1.EnvVar `json:"agent_env_vars"`
	RKEConfig []rkeState      `json:"rke_config"`
}

type rkeState struct {
	ChartValues string      `json:"chart_values"`
	Global      string      `json:"machine_global_config"`
	Pools       []poolState `json:"machine_pools"`
	Selectors   []struct {
		selectorState
		Config string
	} `json:"machine_selector_config"`
	Files []struct {
		selectorState
		Sources []struct{ Secret, ConfigMap []rancher.FileSource } `json:"file_sources"`
	} `json:"machine_selector_files"`
	Directories []struct {
		Distro string `json:"k8s_distro"`
	} `json:"data_directories"`
	Registries []struct {
		Mirrors []struct {
			Hostname  string
			Endpoints []string
		}
		Configs []struct {
			Hostname string
			CABundle string `json:"ca_bundle"`
			Insecure bool
		}
	}
}

type selectorState struct {
	Selector []struct {
		Labels      map[string]string                 `json:"match_labels"`
		Expressions []metav1.LabelSelectorRequirement `json:"match_expressions"`
	} `json:"machine_label_selector"`
}

func (s selectorState) converted() (selecting rancher.Selecting) {
	for _, one := range s.Selector {
		selecting.MachineLabelSelector = &metav1.LabelSelector{
			MatchLabels: one.Labels, MatchExpressions: one.Expressions,
		}
	}
	return selecting
}

type poolState struct {
	Name         string
	Quantity     int
	Etcd         bool                          `json:"etcd_role"`
	ControlPlane bool                          `json:"control_plane_role"`
	Worker       bool                          `json:"worker_role"`
	Labels       map[string]string             `json:"machine_labels"`
	Config       []struct{ Kind, Name string } `json:"machine_config"`
	Rolling      []struct {
		MaxSurge string `json:"max_surge"`
	} `json:"rolling_update"`
}

// expression is what the Terraform source says about one attribute.
type expression struct{ References []string }

type rkeSource struct {
	ChartValues expression   `json:"chart_values"`
	Global      expression   `json:"machine_global_config"`
	Pools       []poolSource `json:"machine_pools"`
}

type poolSource struct {
	Quantity expression
	Config   []struct{ Name expression } `json:"machine_config"`
}

// setupPaths are the attributes that make a rancher.Setup.
var setupPaths = []string{
	"kubernetes_version", "agent_env_vars", "rke_config.0.chart_values", "rke_config.0.machine_global_config",
	"rke_config.0.machine_selector_config", "rke_config.0.data_directories", "rke_config.0.registries",
}

// addCluster converts a cluster resource, unless it has no Harvester pool.
func (all *converter) addCluster(r *resource) error {
	var (
		before, after clusterState
		expressions   struct {
			RKEConfig []rkeSource `json:"rke_config"`
		}
	)
	err := cmp.Or(json.Unmarshal(orNull(r.Change.Before), &before), json.Unmarshal(r.Change.After, &after))
	_ = json.Unmarshal(all.source.expressionsOf(r), &expressions) // Without the source, some pools get no config.
	rke, source, sensitive := first(after.RKEConfig), first(expressions.RKEConfig), marked(r.Change.Sensitive)

	c := &rancher.Cluster{Namespace: cmp.Or(after.Workspace, rancher.DefaultWorkspace), Name: after.Name}
	c.Resource = r.Address
	if c.Name == "" || touches(sensitive, "name") {
		c.Name, c.Unknown = r.Address, []string{"name"}
	}
	c.Unknown = append(c.Unknown, unknownSetupAttributes(r, rke, source)...)
	if all.hidesSensitive {
		c.Unknown = append(c.Unknown, setupAttributesIn(sensitive)...)
	}
	if setup, setupErr := after.setup(); len(c.Unknown) == 0 {
		c.Setup, err = setup, cmp.Or(err, setupErr)
	}
	// A dynamic block has no source in the plan, so the pools cannot be matched to their sources by index.
	if len(source.Pools) != len(rke.Pools) {
		source.Pools = make([]poolSource, len(rke.Pools))
	}
	for i, state := range rke.Pools {
		config := all.configOf(r, state, source.Pools[i])
		if !all.isHarvesterPool(state, config) {
			continue
		}
		if state.Name == "" || touches(sensitive, fmt.Sprintf("rke_config.0.machine_pools.%d.name", i)) {
			state.Name = fmt.Sprintf("machine_pools[%d]", i)
		}
		pool := state.converted(c.Name, config, source.Pools[i])
		pool.Replacement = all.replacementOf(r, first(before.RKEConfig).Pools, rke.Pools, i, config)
		pool.IsOnlyEtcd = state.Etcd && (etcdMachines(rke) == 1 || etcdMachines(first(before.RKEConfig)) == 1)
		c.Pools = append(c.Pools, pool)
	}
	if len(c.Pools) > 0 {
		all.Clusters = append(all.Clusters, c)
		all.HasSensitive = all.HasSensitive || len(setupAttributesIn(sensitive)) > 0
	}
	return r.unreadable(err)
}

// unknownSetupAttributes names the setupPaths that are unknown until apply. The provider reports most unknown values in
// rke_config as empty, so an empty value whose source refers to something else also counts.
func unknownSetupAttributes(r *resource, rke rkeState, source rkeSource) []string {
	const selectors = "rke_config.0.machine_selector_config"
	// The plan also marks this list as unknown if the source does not set it.
	unknown := slices.DeleteFunc(marked(r.Change.Unknown), func(path string) bool {
		return path == selectors && strings.Contains(rke.Global, "cloud-provider-name")
	})
	if rke.ChartValues == "" && len(source.ChartValues.References) > 0 {
		unknown = append(unknown, "rke_config.0.chart_values")
	}
	if rke.Global == "" && len(source.Global.References) > 0 {
		unknown = append(unknown, "rke_config.0.machine_global_config")
	}
	return setupAttributesIn(unknown)
}

// setupAttributesIn names the setupPaths that the paths touch.
func setupAttributesIn(paths []string) (names []string) {
	for _, path := range setupPaths {
		if touches(paths, path) {
			names = append(names, strings.TrimPrefix(path, "rke_config.0."))
		}
	}
	return names
}

func (s clusterState) setup() (setup rancher.Setup, err error) {
	rke := first(s.RKEConfig)
	setup.Version, setup.AgentVariables = s.Version, s.Variables
	setup.DataDirectories.K8sDistro = first(rke.Directories).Distro
	err = cmp.Or(yaml.Unmarshal([]byte(rke.ChartValues), &setup.ChartValues),
		yaml.Unmarshal([]byte(rke.Global), &setup.MachineGlobalConfig))
	for _, entry := range rke.Selectors {
		converted := rancher.SelectorConfig{Selecting: entry.converted()}
		err = cmp.Or(err, yaml.Unmarshal([]byte(entry.Config), &converted.Config))
		setup.MachineSelectorConfig = append(setup.MachineSelectorConfig, converted)
	}
	for _, entry := range rke.Files {
		converted := rancher.SelectorFiles{Selecting: entry.converted()}
		for _, source := range entry.Sources {
			converted.FileSources = append(converted.FileSources, rancher.FileSources{
				Secret:    first(source.Secret),
				ConfigMap: first(source.ConfigMap),
			})
		}
		setup.MachineSelectorFiles = append(setup.MachineSelectorFiles, converted)
	}
	setup.Registries.Mirrors, setup.Registries.Configs = map[string]rancher.Mirror{}, map[string]rancher.RegistryTrust{}
	for _, mirror := range first(rke.Registries).Mirrors {
		setup.Registries.Mirrors[mirror.Hostname] = rancher.Mirror{Endpoint: mirror.Endpoints}
	}
	for _, trust := range first(rke.Registries).Configs {
		setup.Registries.Configs[trust.Hostname] = rancher.RegistryTrust{
			CABundle: []byte(trust.CABundle), InsecureSkipVerify: trust.Insecure,
		}
	}
	return setup, err
}

func (p poolState) converted(cluster string, linked *config, source poolSource) *rancher.Pool {
	entry := rancher.PoolEntry{
		Name: p.Name, Quantity: &p.Quantity, Labels: p.Labels,
		EtcdRole: p.Etcd, ControlPlaneRole: p.ControlPlane, WorkerRole: p.Worker,
	}
	if surge := intstr.Parse(first(p.Rolling).MaxSurge); first(p.Rolling).MaxSurge != "" {
		entry.RollingUpdate.MaxSurge = &surge
	}
	pool := entry.Pool(cluster)
	pool.Config = first(p.Config).Name
	if linked != nil {
		pool.Config = linked.address
	} else if pool.Config == "" {
		pool.Unknown = append(pool.Unknown, "machine_config")
	}
	if p.Quantity == 0 && len(source.Quantity.References) > 0 {
		pool.Unknown = append(pool.Unknown, "quantity")
	}
	return pool
}

func etcdMachines(rke rkeState) (count int) {
	for _, pool := range rke.Pools {
		if pool.Etcd {
			count += pool.Quantity
		}
	}
	return count
}

// isHarvesterPool guesses yes for a pool whose kind and config are both unknown, if there is any Harvester config.
func (all *converter) isHarvesterPool(pool poolState, linked *config) bool {
	kind := first(pool.Config).Kind
	switch {
	case kind == spec.ConfigKind:
		return true
	case linked != nil:
		return linked.after.fields != nil
	default:
		return kind == "" && len(all.Configs) > 0
	}
}

// configOf finds a pool's config by its name. A new config has no name yet, and is found only if the pool's source
// refers to exactly one config.
func (all *converter) configOf(cluster *resource, pool poolState, source poolSource) (found *config) {
	if name := first(pool.Config).Name; name != "" {
		return all.byNewName[name]
	}
	references := first(source.Config).Name.References
	hasSameKey := slices.Contains(references, "each.key") || slices.Contains(references, "count.index")
	for _, reference := range references {
		address := strings.TrimPrefix(cluster.ModuleAddress+"."+reference, ".")
		if hasSameKey && all.instances[address] == all.instances[lastKey.ReplaceAllString(cluster.Address, "")] {
			address += lastKey.FindString(cluster.Address)
		}
		if c := all.byAddress[address]; c != nil && found != nil && c != found {
			return nil
		} else if c != nil {
			found = c
		}
	}
	return found
}

// replacementOf says why the plan replaces the machines of the pool after[at]. It returns "" if the plan does not.
func (all *converter) replacementOf(cluster *resource, before, after []poolState, at int, linked *config) string {
	named := func(name string) func(poolState) bool { return func(p poolState) bool { return p.Name == name } }
	isGone := func(old poolState) bool { return !slices.ContainsFunc(after, named(old.Name)) }
	i, name := slices.IndexFunc(before, named(after[at].Name)), first(after[at].Config).Name
	switch {
	case slices.Contains(cluster.Change.Actions, "delete"):
		return "the plan deletes the whole cluster, and creates it again"
	case i < 0 && slices.ContainsFunc(before, isGone):
		return "perhaps, since this pool is new and another is removed, as when a pool is renamed"
	case i < 0, before[i].Quantity == 0, linked == nil && name == first(before[i].Config).Name:
		return ""
	default:
		return replacement(all.byOldName[first(before[i].Config).Name], linked)
	}
}
