package rancher

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/registry"
)

// StockImage has rancher/machine's own program and scripts, and this machine's shell and curl.
const StockImage = "rancher/machine:v0.15.0-rancher134"

// What rancher/machine's Dockerfile sets.
const (
	machineUser  = 1000
	machineHome  = "/home/machine"
	machineCerts = "/etc/rancher/ssl"
	machineBin   = "/usr/local/bin"
)

// stockImage lays out that image's files in a new folder.
func (r *Rancher) stockImage() (string, error) {
	module, moduleErr := bed.ModuleDir("github.com/rancher/machine")
	dir, dirErr := r.folder("job-image")
	if err := errors.Join(moduleErr, dirErr, os.Chmod(dir, 0o755)); err != nil {
		return "", err
	}
	sources := map[string]string{
		machineBin + "/rancher-machine":    r.bed.RancherMachine(),
		machineBin + "/entrypoint.sh":      filepath.Join(module, "package", "entrypoint.sh"),
		machineBin + "/download_driver.sh": filepath.Join(module, "package", "download_driver.sh"),
	}
	files := map[string][]byte{"/etc/passwd": []byte("machine:x:1000:100::" + machineHome + ":/bin/sh\n")}
	for target, source := range sources {
		content, err := os.ReadFile(source)
		if err != nil {
			return "", err
		}
		files[target] = content
	}
	err := bed.WriteFiles(dir, files, 0o755)
	for _, owned := range []string{machineHome, machineCerts, machineBin} {
		err = errors.Join(err, os.MkdirAll(dir+owned, 0o755), os.Chown(dir+owned, machineUser, 0))
	}
	return dir, err
}

// image returns the stock one, or pulls another from the registry.
func (k *Kubelet) image(ctx context.Context, name string) (image *registry.Image, err error) {
	k.pulling.Lock()
	defer k.pulling.Unlock()
	switch {
	case k.images[name] != nil:
		return k.images[name], nil
	case name == StockImage:
		image = &registry.Image{}
		image.Files, err = k.rancher.stockImage()
	case k.rancher.Registry == nil:
		err = fmt.Errorf("there is no image %s", name)
	default:
		image, err = k.rancher.Registry.Pull(ctx, name, runtime.GOARCH)
	}
	if err == nil {
		k.images[name] = image
	}
	return image, err
}
