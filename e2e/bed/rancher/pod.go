package rancher

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/chart"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/container"
)

// prepare gives a pod's container its image, arguments, variables, user and mounts.
func (k *Kubelet) prepare(
	ctx context.Context, pod *corev1.Pod,
) (spec container.Spec, terminationLog string, err error) {
	wanted := pod.Spec.Containers[0]
	image, err := k.image(ctx, wanted.Image)
	if err != nil {
		return spec, "", err
	}
	spec.Image = image.Files
	if spec.Scratch, err = k.rancher.folder("pod"); err != nil {
		return spec, "", err
	}
	variables, err := k.variables(ctx, pod)
	if err != nil {
		return spec, "", err
	}
	spec.Env = environment(variables)
	spec.WorkDir = machineHome
	spec.Command = []string{"entrypoint.sh"}
	for _, arg := range wanted.Args {
		spec.Command = append(spec.Command, expand(arg, variables))
	}
	spec.UID = uint32(*wanted.SecurityContext.RunAsUser)
	spec.GID = uint32(*wanted.SecurityContext.RunAsGroup)

	if spec.Mounts, err = k.mounts(ctx, pod, spec.Scratch); err != nil {
		return spec, "", err
	}
	terminationLog = filepath.Join(spec.Scratch, "termination-log")
	spec.Mounts = append(spec.Mounts, container.Mount{Source: terminationLog, Target: wanted.TerminationMessagePath})
	return spec, terminationLog, cmp.Or(os.WriteFile(terminationLog, nil, 0o666), os.Chmod(terminationLog, 0o666))
}

func (k *Kubelet) variables(ctx context.Context, pod *corev1.Pod) (map[string]string, error) {
	apiServer, err := url.Parse(k.rancher.bed.Config().Host)
	if err != nil {
		return nil, err
	}
	variables := map[string]string{
		"PATH":                    machineBin + ":/usr/sbin:/usr/bin",
		"HOME":                    machineHome,
		"SSL_CERT_DIR":            machineCerts,
		"HOSTNAME":                pod.Name,
		"KUBERNETES_SERVICE_HOST": apiServer.Hostname(),
		"KUBERNETES_SERVICE_PORT": apiServer.Port(),
	}
	maps.Copy(variables, chart.Variables(pod.Spec))
	for _, source := range pod.Spec.Containers[0].EnvFrom {
		data, err := k.secret(ctx, source.SecretRef.Name)
		if err != nil {
			return nil, err
		}
		for name, value := range data {
			variables[name] = string(value)
		}
	}
	return variables, nil
}

var reference = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// expand does what a kubelet does to an argument: $(NAME) becomes a variable that is set, and $$ becomes $.
func expand(arg string, variables map[string]string) string {
	return reference.ReplaceAllStringFunc(arg, func(text string) string {
		if text == "$$" {
			return "$"
		}
		if value, set := variables[text[2:len(text)-1]]; set {
			return value
		}
		return text
	})
}

func (k *Kubelet) mounts(ctx context.Context, pod *corev1.Pod, scratch string) ([]container.Mount, error) {
	if pod.Spec.ServiceAccountName == "" { // The pod with which "rancher install" tries an image.
		return nil, nil
	}
	account := &corev1.ServiceAccount{
		ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Spec.ServiceAccountName},
	}
	token := &authenticationv1.TokenRequest{}
	if err := patiently(ctx, func() error {
		return k.rancher.Client.SubResource("token").Create(ctx, account, token)
	}); err != nil {
		return nil, err
	}
	mounts := []container.Mount{
		{Source: filepath.Join(scratch, "account"), Target: "/var/run/secrets/kubernetes.io/serviceaccount"},
	}
	files := map[string][]byte{
		"token":     []byte(token.Status.Token),
		"ca.crt":    k.rancher.bed.CA.PEM(),
		"namespace": []byte(pod.Namespace),
	}
	if err := bed.WriteFiles(mounts[0].Source, files, 0o644); err != nil {
		return nil, err
	}

	// The job's script hashes each of the system's roots with a run of openssl, so it gets just one.
	mounts = append(mounts, container.Mount{Source: filepath.Join(scratch, "roots"), Target: "/etc/ssl/certs"})
	if err := bed.WriteFiles(mounts[1].Source, map[string][]byte{
		"ca-certificates.crt": bed.NewCA("A public CA").PEM(),
	}, 0o644); err != nil {
		return nil, err
	}

	for _, volume := range pod.Spec.Volumes {
		data, err := k.secret(ctx, volume.Secret.SecretName)
		if err == nil {
			err = bed.WriteFiles(filepath.Join(scratch, "volumes", volume.Name), data,
				os.FileMode(ptr.Deref(volume.Secret.DefaultMode, 0o644)))
		}
		if err != nil {
			return nil, err
		}
	}
	for _, mount := range pod.Spec.Containers[0].VolumeMounts {
		mounts = append(mounts, container.Mount{
			Source: filepath.Join(scratch, "volumes", mount.Name, mount.SubPath), Target: mount.MountPath,
		})
	}
	return mounts, nil
}

func (k *Kubelet) secret(ctx context.Context, name string) (map[string][]byte, error) {
	secret := &corev1.Secret{}
	err := patiently(ctx, func() error {
		return k.rancher.Client.Get(ctx, client.ObjectKey{Namespace: Namespace, Name: name}, secret)
	})
	return secret.Data, err
}

// patiently waits, as a kubelet does, for what Rancher creates together with a job.
func patiently(ctx context.Context, attempt func() error) error {
	return bed.Eventually(ctx, time.Minute, attempt)
}
