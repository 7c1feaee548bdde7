package install

import (
	"context"
	"slices"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/values"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/parallel"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// site is a snapshot of one Rancher.
type site struct {
	*rancherPod
	server   rancher.Server
	chart    *chart
	clusters []*rancher.Cluster
	// driver and schema are nil when Rancher's Harvester driver is not active.
	driver *rancher.NodeDriver
	schema *rancher.Schema
}

func readSite(ctx context.Context, server rancher.Server) (*site, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	// Read the settings first: their error says best what is wrong with the kubeconfig.
	settings, err := server.Settings(ctx)
	if err != nil {
		return nil, err
	}
	s := &site{server: server}
	if s.rancherPod, err = readRancherPod(ctx, server, settings); err != nil {
		return nil, err
	}
	provisions, err := server.Provisions(ctx)
	if !provisions || slices.Contains(splitNames(s.env.value("CATTLE_FEATURES")), "multi-cluster-management=false") {
		return nil, problem.New(problem.NotRancher,
			"the Rancher at %s provisions nothing: its multi-cluster-management is off, as in Harvester's embedded one",
			server.Server)
	}
	if err != nil {
		return nil, err
	}
	return s, parallel.All(
		func() (err error) {
			s.chart, err = readChart(ctx, server)
			return err
		},
		parallel.Into(ctx, &s.clusters, server.Clusters),
		parallel.Into(ctx, &s.driver, server.HarvesterDriver),
		parallel.Into(ctx, &s.schema, server.HarvesterSchema)).First()
}

// cluster returns the named cluster, or nil if it does not exist or has no Harvester pool.
func (s *site) cluster(ref spec.Ref) *rancher.Cluster {
	if i := slices.IndexFunc(s.clusters, func(c *rancher.Cluster) bool { return c.Ref() == ref }); i >= 0 {
		return s.clusters[i]
	}
	return nil
}

func (s *site) chosenBy(v *values.Values) []*rancher.Cluster {
	return slices.DeleteFunc(slices.Clone(s.clusters), func(c *rancher.Cluster) bool { return !v.Chooses(c.Ref()) })
}

// fleetWith is the snapshot of the clusters, as they would be with those values.
func (s *site) fleetWith(v *values.Values, clusters []*rancher.Cluster) *fleet.Fleet {
	delivery, _ := s.deliveryOf(v) // An option from a Secret is left out.
	f := fleet.Of(clusters, delivery)
	f.Server, f.Settings = s.server, s.settings
	return f
}

// inForce returns the chart's values, merged with the settings of an earlier release's install.
func (s *site) inForce() (*values.Values, error) {
	v := s.chart.copyOfValues()
	return v, s.addEarlierInstall(v)
}

// describeChoice names the chosen clusters, to follow "the machines of".
func describeChoice(v *values.Values) string {
	chosen := slices.DeleteFunc(slices.Clone(v.Clusters), func(name values.Text) bool { return !v.Chooses(name.Ref()) })
	switch {
	case v.AllClusters && len(v.ExceptClusters) > 0:
		return "every cluster except " + values.Join(v.ExceptClusters, ", ")
	case v.AllClusters:
		return "every cluster"
	case len(chosen) == 0:
		return "no cluster"
	default:
		return values.Join(chosen, ", ")
	}
}
