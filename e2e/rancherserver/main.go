// Command rancherserver runs Rancher 2.11.5's own controllers for node drivers and machine pools
// against KUBECONFIG, behind a stand-in for its web server. Like Rancher, it takes its settings
// from CATTLE_* variables. It is a module of its own, because its dependencies clash with the bed's.
package main

import (
	"context"
	"flag"
	"log"

	"github.com/rancher/rancher/pkg/controllers/capr"
	"github.com/rancher/rancher/pkg/controllers/dashboard/clusterindex"
	settingsprovider "github.com/rancher/rancher/pkg/controllers/dashboardapi/settings"
	"github.com/rancher/rancher/pkg/controllers/management/drivers/nodedriver"
	"github.com/rancher/rancher/pkg/controllers/provisioningv2/cluster"
	"github.com/rancher/rancher/pkg/controllers/provisioningv2/harvestercleanup"
	"github.com/rancher/rancher/pkg/controllers/provisioningv2/provisioningcluster"
	"github.com/rancher/rancher/pkg/controllers/provisioningv2/provisioninglog"
	"github.com/rancher/rancher/pkg/crds"
	dashboardcrds "github.com/rancher/rancher/pkg/crds/dashboard"
	"github.com/rancher/rancher/pkg/features"
	"github.com/rancher/rancher/pkg/provisioningv2/kubeconfig"
	"github.com/rancher/rancher/pkg/types/config"
	"github.com/rancher/rancher/pkg/wrangler"
	"github.com/rancher/wrangler/v3/pkg/crd"
	extensions "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

var (
	certificateFile = flag.String("certificate", "", "the web server's certificate")
	keyFile         = flag.String("key", "", "its private key")
)

func main() {
	flag.Parse()
	log.Fatal(run(context.Background()))
}

func run(ctx context.Context) error {
	clientConfig := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(
		clientcmd.NewDefaultClientConfigLoadingRules(), nil)
	restConfig, err := clientConfig.ClientConfig()
	if err != nil {
		return err
	}
	restConfig.QPS = -1
	restConfig.WarningHandler = rest.NoWarnings{}
	if err := installCRDs(ctx, restConfig); err != nil {
		return err
	}
	clients, err := wrangler.NewContext(ctx, clientConfig, restConfig)
	if err != nil {
		return err
	}
	if err := registerControllers(ctx, clients, restConfig); err != nil {
		return err
	}
	routes, err := newRoutes(clients, restConfig)
	if err != nil {
		return err
	}
	const workers = 5
	if err := clients.ControllerFactory.Start(ctx, workers); err != nil {
		return err
	}
	return serve(routes)
}

func installCRDs(ctx context.Context, restConfig *rest.Config) error {
	// Rancher's copy of Cluster API's CRDs names a conversion service. The bed installs Cluster API's own.
	features.EmbeddedClusterAPI.Set(false)
	definitions, err := dashboardcrds.List(restConfig)
	if err != nil {
		return err
	}
	factory, err := crd.NewFactoryFromClient(restConfig)
	if err != nil {
		return err
	}
	if err := factory.BatchCreateCRDs(ctx, definitions...).BatchWait(); err != nil {
		return err
	}
	return crds.Ensure(ctx, extensions.NewForConfigOrDie(restConfig).ApiextensionsV1().CustomResourceDefinitions(),
		[]string{
			"clusterrepos.catalog.cattle.io", "clusterroletemplatebindings.management.cattle.io",
			"projects.management.cattle.io",
		})
}

func registerControllers(ctx context.Context, clients *wrangler.Context, restConfig *rest.Config) error {
	if err := settingsprovider.Register(clients.Mgmt.Setting()); err != nil {
		return err
	}
	features.InitializeFeatures(clients.Mgmt.Feature(), "")

	scaled, err := config.NewScaledContext(*restConfig, &config.ScaleContextOptions{
		ControllerFactory: clients.ControllerFactory,
	})
	if err != nil {
		return err
	}
	scaled.Wrangler = clients
	management, err := scaled.NewManagementContext()
	if err != nil {
		return err
	}
	nodedriver.Register(ctx, management)

	cluster.RegisterIndexers(clients)
	kubeconfigs := kubeconfig.New(clients)
	cluster.Register(ctx, clients, kubeconfigs)
	provisioningcluster.Register(ctx, clients)
	clusterindex.Register(ctx, clients)
	provisioninglog.Register(ctx, clients)
	// The schema, machine provisioning, bootstrap and the planner.
	capr.Register(ctx, clients, kubeconfigs)
	harvestercleanup.Register(ctx, clients)
	return clients.Dynamic.Register(ctx, clients.SharedControllerFactory)
}
