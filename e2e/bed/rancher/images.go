package rancher

import (
	"context"
	"runtime"
	"strings"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/registry"
)

// StockImage has rancher/machine's own program and scripts, and this machine's shell and curl.
const StockImage = "rancher/machine:v0.15.0-rancher134"

// image returns the stock one, whatever its tag, or pulls another from the registry.
func (k *Kubelet) image(ctx context.Context, name string) (*registry.Image, error) {
	if strings.HasPrefix(name, "rancher/machine:") {
		files, err := k.stockFiles()
		return &registry.Image{Files: files}, err
	}
	return k.rancher.Registry.Pull(ctx, name, runtime.GOARCH)
}
