// Package webhook puts this driver into the pods of Rancher's jobs.
package webhook

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// The names of the chart's hooks for jobs. The API server quotes them in a refusal.
const (
	ChosenHook   = "chosen.harvester-driver.local"
	UnchosenHook = "unchosen.harvester-driver.local"
	OthersHook   = "others.harvester-driver.local"
)

// NoMachine ends the refusal of a pod whose machine does not exist.
// A dry run of such a pod shows that the webhook answers.
const NoMachine = "so its cluster is not known"

// decision is a change to a pod, which may be none, and its reason for the log.
type decision struct {
	patch  []kube.PatchStep
	reason string
}

// rule decides how to change a pod. It returns an error if it cannot decide.
type rule func(ctx context.Context, known *facts, pod *corev1.Pod) (decision, error)

// forChosen finds the cluster by the machine's label. A name is ambiguous, and any pool could add a flag to its job.
func forChosen(ctx context.Context, known *facts, pod *corev1.Pod) (decision, error) {
	if pod.Labels[rancher.JobKindLabel] != rancher.HarvesterMachineKind || isDelivered(pod) {
		return decision{reason: "it needs nothing"}, nil
	}
	v, err := known.values(ctx)
	if err != nil {
		return decision{}, err
	}
	machine := spec.Ref{Namespace: pod.Namespace, Name: pod.Labels[rancher.JobMachineLabel]}
	owner, err := known.poolOf(ctx, machine)
	if err != nil {
		return decision{}, err
	}
	cluster := spec.Ref{Namespace: pod.Namespace, Name: owner.cluster}
	if cluster.Name == "" {
		return decision{}, fmt.Errorf("there is no HarvesterMachine %s with the label %s, %s",
			machine, rancher.ClusterLabel, NoMachine)
	}
	if !v.Chooses(cluster) {
		return decision{reason: fmt.Sprintf("cluster %s is not chosen", cluster)}, nil
	}
	job := v.JobOf(cluster, owner.pool)
	patch, err := patchFor(pod, job, v.ImagePullSecrets)
	return decision{patch, fmt.Sprintf("cluster %s gets %s", cluster, job.Image)}, err
}

// forOthers comes after forChosen, and gives fetch to the jobs that are left.
func forOthers(ctx context.Context, known *facts, pod *corev1.Pod) (decision, error) {
	if pod.Labels[rancher.JobKindLabel] == "" || isDelivered(pod) {
		return decision{reason: "it needs nothing"}, nil
	}
	v, err := known.values(ctx)
	if err != nil || !v.Fetch.OtherDrivers {
		return decision{reason: "fetch.otherDrivers is off"}, err
	}
	patch, err := patchFor(pod, v.OtherJob(), v.ImagePullSecrets)
	return decision{patch, "it downloads through fetch"}, err
}
