// Package webhook puts this driver into the pods of Rancher's jobs.
package webhook

import (
	"context"
	"errors"
	"fmt"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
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
type rule func(context.Context, *corev1.Pod) (decision, error)

// podHook applies a rule to each new pod. If the rule cannot decide, the pod is allowed only with failsOpen.
func (r *reviewer) podHook(decide rule, failsOpen bool) hook[*corev1.Pod] {
	return func(ctx context.Context, asked review[*corev1.Pod]) (*admissionv1.AdmissionResponse, error) {
		request, pod := asked.Request, asked.Request.Object
		if asked.APIVersion != admissionv1.SchemeGroupVersion.String() || request.UID == "" {
			return nil, errors.New("it needs the apiVersion admission.k8s.io/v1, and a request with a uid")
		}
		if request.Kind.Kind != "Pod" || request.Operation != admissionv1.Create || pod == nil {
			return nil, errors.New("its request does not create a Pod")
		}
		pod.Namespace = request.Namespace // A new pod may have none of its own.
		decided, err := decide(ctx, pod)
		if err != nil {
			decided = decision{reason: "it cannot be given the Harvester driver: " + problem.From(err).Seen}
		}
		r.log.Print(problem.OneLine(fmt.Sprintf("job of %s: %s", rancher.MachineOf(pod), decided.reason)))
		if err != nil && !failsOpen {
			return refuse("the job waits, since " + decided.reason), nil
		}
		return allow(decided.patch...), nil
	}
}

// forChosen finds the cluster by the machine's label. A name is ambiguous, and any pool could add a flag to its job.
func (r *reviewer) forChosen(ctx context.Context, pod *corev1.Pod) (decision, error) {
	if pod.Labels[rancher.JobKindLabel] != rancher.HarvesterMachineKind || isDelivered(pod) {
		return decision{reason: "it needs nothing"}, nil
	}
	v, err := r.values(ctx)
	if err != nil {
		return decision{}, err
	}
	machine := rancher.MachineOf(pod)
	owner, err := r.poolOf(ctx, machine)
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
func (r *reviewer) forOthers(ctx context.Context, pod *corev1.Pod) (decision, error) {
	if pod.Labels[rancher.JobKindLabel] == "" || isDelivered(pod) {
		return decision{reason: "it needs nothing"}, nil
	}
	v, err := r.values(ctx)
	if err != nil || !v.Fetch.OtherDrivers {
		return decision{reason: "fetch.otherDrivers is off"}, err
	}
	patch, err := patchFor(pod, v.OtherJob(), v.ImagePullSecrets)
	return decision{patch, "it downloads through fetch"}, err
}
