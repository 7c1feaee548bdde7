package fleet

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher/terraform"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Files is what a user has written or exported.
type Files struct {
	Contents [][]byte
	// Err is why one of them could not be read.
	Err error
	// Kubeconfig and Context are kubectl's flags, for Harvester.
	Kubeconfig, Context string
	IsOffline           bool
	// JobOptions is as in Delivery, and may be nil.
	JobOptions func(cluster spec.Ref, pool string) spec.Values
}

// ReadFiles makes a pool for each pool of the files' clusters, and for each HarvesterConfig that no cluster uses.
// With no file, the one pool has only the choice's options. A file that cannot be read is a fault of that pool.
func ReadFiles(files Files, choice Choice) (*Fleet, error) {
	f, err := readFiles(files, choice, false)
	if err == nil && f.hasSensitive {
		f.Public, err = readFiles(files, choice, true)
	}
	return f, err
}

func readFiles(files Files, choice Choice, hidesSensitive bool) (*Fleet, error) {
	f := &Fleet{IsOffline: files.IsOffline, HasValues: files.JobOptions != nil, secrets: map[spec.Ref]*corev1.Secret{}}
	f.Delivery = Delivery{JobOptions: files.JobOptions, DriverOf: func(spec.Ref) Driver { return "" }}
	if f.JobOptions == nil {
		f.JobOptions = func(spec.Ref, string) spec.Values { return nil }
	}
	clusters, configs, err := f.decode(files.Contents, hidesSensitive)
	if err = cmp.Or(files.Err, err); err != nil || len(files.Contents) == 0 {
		flags := spec.Config{Fields: spec.Fields{}}
		flags.Add(err)
		clusters, configs, choice.Pool = nil, []spec.Config{flags}, ""
	}
	f.addWritten(clusters, configs)
	var credentials []*Credential // Pools share them, so that an unreachable Harvester times out only once.
	for _, pool := range Pools(f.All) {
		if pool.Options != nil {
			pool.Options.Override(choice.Options)
		}
		settings, _ := spec.ParseSettings(pool.Options) // The checks tell what is wrong with them.
		access := settings.Access.From(files.Kubeconfig, files.Context)
		i := slices.IndexFunc(credentials, func(c *Credential) bool { return reflect.DeepEqual(c.Access, access) })
		if i < 0 {
			i, credentials = len(credentials), append(credentials, &Credential{Access: access})
		}
		pool.Place = Place{credentials[i], settings.Namespace}
	}
	return f, f.Choose(choice)
}

func (f *Fleet) decode(
	contents [][]byte, hidesSensitive bool,
) (clusters []*rancher.Cluster, configs []spec.Config, _ error) {
	for _, content := range contents {
		if planned, err := terraform.Read(content, hidesSensitive); err != nil {
			return nil, nil, err
		} else if planned != nil {
			clusters, configs = append(clusters, planned.Clusters...), append(configs, planned.Configs...)
			f.hasSensitive = f.hasSensitive || planned.HasSensitive
			continue
		}
		objects, err := spec.ReadObjects(content)
		if err != nil {
			return nil, nil, err
		}
		for _, object := range objects {
			object.Metadata.Namespace = cmp.Or(object.Metadata.Namespace, rancher.DefaultWorkspace)
			secret := &corev1.Secret{}
			switch c, err := rancher.ClusterIn(object); {
			case err != nil:
				return nil, nil, err
			case c != nil:
				clusters = append(clusters, c)
			case object.Kind == spec.ConfigKind:
				object.Metadata.Name = cmp.Or(object.Metadata.Name, "with no name")
				configs = append(configs, object.Config())
			case object.Kind == "Secret" && json.Unmarshal(object.JSON, secret) == nil:
				f.secrets[object.Metadata] = secret
			}
		}
	}
	if len(contents) > 0 && len(clusters)+len(configs) == 0 {
		return nil, nil, spec.UnusableFile("holds no " + spec.ConfigKind + ", and no Terraform resource that makes one")
	}
	return clusters, configs, nil
}

func (f *Fleet) addWritten(clusters []*rancher.Cluster, configs []spec.Config) {
	byName, isUsed := map[spec.Ref]spec.Config{}, map[spec.Ref]bool{}
	for _, config := range configs {
		byName[config.Ref] = config
	}
	add := func(c *Cluster, written *rancher.Pool, config spec.Config) {
		written.SetFields(config.Fields)
		pool := f.newPool(c.Cluster, written)
		pool.Faults, pool.Resource = config.Report, config.Resource
		pool.Unknown = append(pool.Unknown, config.Unknown...)
		if !pool.HasCluster() {
			pool.Replacement = config.Replacement
		}
		c.Pools = append(c.Pools, pool)
	}
	for _, c := range clusters {
		joined := &Cluster{Cluster: c}
		for _, pool := range c.Pools {
			ref := spec.Ref{Namespace: c.Namespace, Name: pool.Config}
			if c.Resource != "" && byName[ref].Fields == nil { // A plan's config goes by its address alone.
				ref.Namespace = ""
			}
			isUsed[ref] = true
			add(joined, pool, byName[ref])
		}
		f.All = append(f.All, joined)
	}
	unused := &Cluster{Cluster: &rancher.Cluster{}}
	for _, config := range configs {
		if !isUsed[config.Ref] {
			add(unused, &rancher.Pool{Config: config.Name}, config)
		}
	}
	if len(unused.Pools) > 0 {
		f.All = append(f.All, unused)
	}
}
