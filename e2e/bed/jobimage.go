package bed

import (
	"errors"
	"os"
	"path/filepath"
)

// What rancher/machine's Dockerfile sets.
const (
	JobUser  = 1000
	JobHome  = "/home/machine"
	JobCerts = "/etc/rancher/ssl"
	JobBin   = "/usr/local/bin"
)

// JobImage lays out rancher/machine's own program and scripts in a new folder, as its image has them.
func (b *Bed) JobImage() (string, error) {
	module, moduleErr := ModuleDir("github.com/rancher/machine")
	dir, dirErr := os.MkdirTemp(b.Dir, "job-image-")
	if err := errors.Join(moduleErr, dirErr, os.Chmod(dir, 0o755)); err != nil {
		return "", err
	}
	sources := map[string]string{
		JobBin + "/rancher-machine":    b.RancherMachine(),
		JobBin + "/entrypoint.sh":      filepath.Join(module, "package", "entrypoint.sh"),
		JobBin + "/download_driver.sh": filepath.Join(module, "package", "download_driver.sh"),
	}
	files := map[string][]byte{"/etc/passwd": []byte("machine:x:1000:100::" + JobHome + ":/bin/sh\n")}
	for target, source := range sources {
		content, err := os.ReadFile(source)
		if err != nil {
			return "", err
		}
		files[target] = content
	}
	err := WriteFiles(dir, files, 0o755)
	for _, owned := range []string{JobHome, JobCerts, JobBin} {
		err = errors.Join(err, os.MkdirAll(dir+owned, 0o755), os.Chown(dir+owned, JobUser, 0))
	}
	return dir, err
}
