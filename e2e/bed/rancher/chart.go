package rancher

import (
	"context"
	"errors"
	"maps"
	"os/exec"
	"path/filepath"
	"strings"

	managementv3 "github.com/rancher/rancher/pkg/apis/management.cattle.io/v3"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/chart"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/registry"
)

// InstallChart adds a registry that mirrors the stock job image, and installs Rancher's chart with one replica.
// From then on each new pod restarts Rancher's controllers, with the pod's variables and those that more returns.
func (r *Rancher) InstallChart(ctx context.Context, more func() map[string]string) (err error) {
	if r.Registry, err = registry.Start(ctx, r.bed); err != nil {
		return err
	}
	setting := &managementv3.Setting{}
	if err := r.Client.Get(ctx, client.ObjectKey{Name: "machine-provision-image"}, setting); err != nil {
		return err
	}
	stock, err := r.Kubelet.image(ctx, StockImage)
	if err != nil {
		return err
	}
	if err := errors.Join(r.Registry.PushBase(ctx, setting.Default, stock.Files),
		r.Registry.WriteDockerFiles(filepath.Join(r.bed.Dir, ".docker"))); err != nil {
		return err
	}
	installed, err := chart.Start(ctx, r.bed, func(variables map[string]string) error {
		// These are for parts of Rancher that do not run here.
		maps.DeleteFunc(variables, func(name, _ string) bool {
			return name == "CATTLE_PEER_SERVICE" || strings.HasPrefix(name, "IMPERATIVE_")
		})
		maps.Copy(variables, more())
		return r.restart(ctx, variables)
	})
	if err != nil {
		return err
	}
	return installed.Upgrade(ctx, "helm3", "--set", "replicas=1")
}

// Tool runs one of the driver's commands as Rancher's admin.
func (r *Rancher) Tool(ctx context.Context, args ...string) bed.Result {
	command := exec.CommandContext(ctx, filepath.Join(r.bed.Root, "bin", bed.DriverName),
		append(args, "--rancher-kubeconfig", r.bed.KubeconfigFile())...)
	command.Env = []string{"HOME=" + r.bed.Dir}
	return bed.Execute(command)
}
