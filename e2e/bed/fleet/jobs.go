package fleet

import (
	"strconv"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// Job describes one as Rancher's machineprovision/template.go does. Its account, and the Secret with its variables,
// have the machine's name. So does the Secret with the script of a create.
func Job(kind, machine, image string, removes bool, args ...string) *batchv1.Job {
	labels := map[string]string{
		"rke.cattle.io/infra-machine-group":   HarvesterMachine.Group,
		"rke.cattle.io/infra-machine-version": HarvesterMachine.Version,
		"rke.cattle.io/infra-machine-kind":    kind,
		"rke.cattle.io/infra-machine-name":    machine,
		"rke.cattle.io/infra-remove":          strconv.FormatBool(removes),
		"rke.cattle.io/capi-machine-name":     machine,
	}
	variables := &corev1.SecretEnvSource{}
	variables.Name = machine
	pod := corev1.PodSpec{
		RestartPolicy: corev1.RestartPolicyNever, ServiceAccountName: machine,
		Containers: []corev1.Container{{
			Name: "machine", Image: image, ImagePullPolicy: corev1.PullIfNotPresent, Args: args,
			EnvFrom:         []corev1.EnvFromSource{{SecretRef: variables}},
			SecurityContext: &corev1.SecurityContext{RunAsUser: ptr.To[int64](1000), RunAsGroup: ptr.To[int64](1000)},
		}},
	}
	if !removes {
		pod.Volumes = []corev1.Volume{{Name: "bootstrap"}}
		pod.Volumes[0].Secret = &corev1.SecretVolumeSource{SecretName: machine, DefaultMode: ptr.To[int32](0o777)}
		pod.Containers[0].VolumeMounts = []corev1.VolumeMount{
			{Name: "bootstrap", MountPath: "/run/secrets/machine", ReadOnly: true},
		}
	}
	return &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{Namespace: Workspace, Name: machine + "-machine-provision", Labels: labels},
		Spec: batchv1.JobSpec{
			BackoffLimit: ptr.To[int32](0),
			Template:     corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: pod},
		},
	}
}

// PodOf is the one that Kubernetes would make for a job.
func PodOf(job *batchv1.Job) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: job.Spec.Template.ObjectMeta, Spec: job.Spec.Template.Spec}
	pod.Namespace, pod.GenerateName = job.Namespace, job.Name+"-"
	return pod
}
