package qemu

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	corev1 "k8s.io/api/core/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// writeSeed makes the NoCloud disk or the config drive, with the label and the file names that KubeVirt gives it.
func (r *Runner) writeSeed(ctx context.Context, vm *kubevirtv1.VirtualMachine, dir string) (string, error) {
	var failures error
	read := func(reference *corev1.LocalObjectReference, key string) []byte {
		secret := &corev1.Secret{}
		failures = errors.Join(failures,
			r.Admin.Get(ctx, client.ObjectKey{Namespace: vm.Namespace, Name: reference.Name}, secret))
		return secret.Data[key]
	}

	hostname := cmp.Or(vm.Spec.Template.Spec.Hostname, vm.Name)
	label := "cidata"
	files := map[string][]byte{}
	if source := vm.Spec.Template.Spec.Volumes[0].VolumeSource; source.CloudInitConfigDrive != nil {
		label = "config-2"
		files["openstack/latest/meta_data.json"] = fmt.Appendf(nil, `{"instance_id":%q,"hostname":%q}`,
			vm.UID, hostname)
		files["openstack/latest/user_data"] = read(source.CloudInitConfigDrive.UserDataSecretRef, "userdata")
	} else {
		files["meta-data"] = fmt.Appendf(nil, `{"instance-id":%q,"local-hostname":%q}`, vm.UID, hostname)
		files["user-data"] = read(source.CloudInitNoCloud.UserDataSecretRef, "userdata")
		if reference := source.CloudInitNoCloud.NetworkDataSecretRef; reference != nil {
			files["network-config"] = read(reference, "networkdata")
		}
	}

	tree := filepath.Join(dir, "seed")
	seed := filepath.Join(dir, "seed.iso")
	for name, content := range files {
		path := filepath.Join(tree, name)
		failures = errors.Join(failures, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, content, 0o600))
	}
	if failures != nil {
		return "", failures
	}
	return seed, run("genisoimage", "-quiet", "-output", seed, "-volid", label, "-joliet", "-rock", tree)
}
