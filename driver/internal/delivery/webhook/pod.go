package webhook

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/values"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

const (
	// Program is the driver's path in its image. A canary runs one release's image under another's webhook,
	// so this, the command "rancher deliver" and the two paths below must never change.
	Program      = "/docker-machine-driver-harvester"
	sharedFolder = "/opt/harvester-driver"
	scriptName   = "download_driver.sh"
	// ContainerName is the name of the init container, and of the volume that it fills.
	ContainerName = values.Name
)

// Container runs the driver's image as Pod Security's level restricted allows.
func Container(image values.Image, args ...string) corev1.Container {
	return corev1.Container{
		Name:                     ContainerName,
		Image:                    image.String(),
		ImagePullPolicy:          image.PullPolicy,
		Command:                  append([]string{Program}, args...),
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
		// It has no limit, since Rancher does not notice an init container that is killed.
		Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{
			corev1.ResourceCPU: resource.MustParse("10m"), corev1.ResourceMemory: resource.MustParse("32Mi"),
		}},
		SecurityContext: &corev1.SecurityContext{
			RunAsUser:                ptr.To[int64](rancher.JobUser),
			RunAsGroup:               ptr.To[int64](rancher.JobUser),
			RunAsNonRoot:             ptr.To(true),
			ReadOnlyRootFilesystem:   ptr.To(true),
			AllowPrivilegeEscalation: ptr.To(false),
			Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
			SeccompProfile:           &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		},
	}
}

func hasName(name string) func(corev1.Container) bool {
	return func(c corev1.Container) bool { return c.Name == name }
}

// isDelivered reports whether the pod already has the init container.
func isDelivered(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Spec.InitContainers, hasName(ContainerName))
}

// patchFor only adds to the pod's lists, so fields that this release does not know stay as they are.
func patchFor(pod *corev1.Pod, job values.Job, pullSecrets []corev1.LocalObjectReference) ([]kube.PatchStep, error) {
	index := slices.IndexFunc(pod.Spec.Containers, hasName(rancher.JobContainer))
	if index < 0 {
		return nil, errors.New("the pod has no container named " + rancher.JobContainer)
	}
	machine := pod.Spec.Containers[index]
	inMachine := fmt.Sprintf("/spec/containers/%d/", index)

	initial := Container(job.Image, "rancher", "deliver", sharedFolder)
	initial.VolumeMounts = []corev1.VolumeMount{{Name: ContainerName, MountPath: sharedFolder}}
	volume := corev1.Volume{Name: ContainerName}
	volume.EmptyDir = &corev1.EmptyDirVolumeSource{}
	var variables []corev1.EnvVar
	for _, name := range slices.Sorted(maps.Keys(job.Variables)) {
		// The kubelet would expand $(NAME), so escape each dollar sign.
		variables = append(variables,
			corev1.EnvVar{Name: name, Value: strings.ReplaceAll(job.Variables[name], "$", "$$")})
	}
	pullSecrets = slices.DeleteFunc(slices.Clone(pullSecrets), func(secret corev1.LocalObjectReference) bool {
		return slices.Contains(pod.Spec.ImagePullSecrets, secret)
	})
	return slices.Concat(
		appending("/spec/initContainers", pod.Spec.InitContainers, initial),
		appending("/spec/volumes", pod.Spec.Volumes, volume),
		appending("/spec/imagePullSecrets", pod.Spec.ImagePullSecrets, pullSecrets...),
		appending(inMachine+"env", machine.Env, variables...),
		appending(inMachine+"volumeMounts", machine.VolumeMounts,
			corev1.VolumeMount{Name: ContainerName, MountPath: sharedFolder, ReadOnly: true},
			corev1.VolumeMount{
				Name: ContainerName, MountPath: "/usr/local/bin/" + scriptName, SubPath: scriptName, ReadOnly: true,
			}),
	), nil
}

// appending adds items to a list, which may be absent.
func appending[T any](path string, present []T, items ...T) (steps []kube.PatchStep) {
	if len(present) == 0 && len(items) > 0 {
		return []kube.PatchStep{{Operation: "add", Path: path, Value: items}}
	}
	for _, item := range items {
		steps = append(steps, kube.PatchStep{Operation: "add", Path: path + "/-", Value: item})
	}
	return steps
}
