package rancher

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
)

// The job images that the kubelet has.
const (
	// StockImage has rancher/machine's own program and scripts, and this machine's shell and curl.
	StockImage = "rancher/machine:v0.15.0-rancher134"
	// OurImage is that, with what package/Dockerfile.machine adds.
	OurImage = "registry.example.com/rancher/machine:harvester"
)

// What rancher/machine's Dockerfile sets.
const (
	machineUser  = 1000
	machineHome  = "/home/machine"
	machineCerts = "/etc/rancher/ssl"
	machineBin   = "/usr/local/bin"
)

var copyInstruction = regexp.MustCompile(`(?m)^COPY (?:--\S+ )*(\S+) (\S+)$`)

// jobImage lays out an image's files in a new folder.
func (r *Rancher) jobImage(ours bool) (string, error) {
	module, moduleErr := bed.ModuleDir("github.com/rancher/machine")
	dockerfile, dockerfileErr := os.ReadFile(filepath.Join(r.bed.Root, "package", "Dockerfile.machine"))
	dir, dirErr := r.folder("job-image")
	if err := errors.Join(moduleErr, dockerfileErr, dirErr); err != nil {
		return "", err
	}
	sources := map[string]string{
		machineBin + "/rancher-machine":    r.bed.RancherMachine(),
		machineBin + "/entrypoint.sh":      filepath.Join(module, "package", "entrypoint.sh"),
		machineBin + "/download_driver.sh": filepath.Join(module, "package", "download_driver.sh"),
	}
	if ours {
		inContext := strings.NewReplacer("${TARGETARCH}", runtime.GOARCH, "dist/", r.releaseDir()+"/", "package/", r.bed.Root+"/package/")
		for _, match := range copyInstruction.FindAllStringSubmatch(string(dockerfile), -1) {
			sources[match[2]] = inContext.Replace(match[1])
		}
	}
	files := map[string][]byte{"/etc/passwd": []byte("machine:x:1000:100::" + machineHome + ":/bin/sh\n")}
	for target, source := range sources {
		content, err := os.ReadFile(source)
		if err != nil {
			return "", err
		}
		files[target] = content
	}
	err := writeFiles(dir, files, 0o755)
	for _, owned := range []string{machineHome, machineCerts, machineBin} {
		err = errors.Join(err, os.MkdirAll(dir+owned, 0o755), os.Chown(dir+owned, machineUser, 0))
	}
	return dir, err
}
