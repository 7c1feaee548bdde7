package install

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/webhook"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// longestDelivery is far above the seconds that the init container takes, with the pull of its image.
const longestDelivery = 5 * time.Minute

// checkJobs finds the two kinds of stuck job of which Rancher shows nothing.
func (r *run) checkJobs(ctx context.Context) error {
	var report problem.Report
	refused, err := r.server.RefusedJobs(ctx)
	report.Add(err)
	for _, job := range refused {
		if strings.Contains(job.Refusal, webhook.ChosenHook) {
			report.Fail(problem.JobNotStarted, "the job of %s/%s waits for the webhook: %s",
				job.Workspace, job.Machine, job.Refusal).
				Advise("Once the webhook answers, the job starts by itself within minutes.")
		}
	}
	pods, err := r.server.JobPods(ctx, "")
	report.Add(err)
	inOrder := func(a, b spec.Ref) int { return strings.Compare(a.String(), b.String()) }
	for _, machine := range slices.SortedFunc(maps.Keys(pods), inOrder) {
		report.Add(judgeDelivery(machine, pods[machine].Pod, r.server.ServerTime()))
	}
	return report.Err()
}

// judgeDelivery tells of a pod that has not got past its init container, and will not by itself.
func judgeDelivery(machine spec.Ref, pod *corev1.Pod, now time.Time) error {
	i := slices.IndexFunc(pod.Spec.InitContainers,
		func(c corev1.Container) bool { return c.Name == webhook.ContainerName })
	if i < 0 || pod.DeletionTimestamp != nil {
		return nil
	}
	var state corev1.ContainerState
	for _, status := range pod.Status.InitContainerStatuses {
		if status.Name == webhook.ContainerName {
			state = status.State
		}
	}
	reason, message := rancher.Obstacle(pod)
	code, advice := problem.JobNotStarted, ""
	switch ended := state.Terminated; {
	case ended != nil && ended.ExitCode == 0:
		return nil
	case ended != nil:
		reason, message = cmp.Or(ended.Reason, "Error"), cmp.Or(ended.Message, fmt.Sprint("exit code ", ended.ExitCode))
	case pod.Status.Phase == corev1.PodFailed:
		reason, message = pod.Status.Reason, pod.Status.Message
	case rancher.CannotPull(reason):
		code, advice = problem.JobImageUnusable, pullAdvice+" "
	case pod.Spec.NodeName == "" || now.Sub(pod.CreationTimestamp.Time) < longestDelivery:
		return nil
	}
	return problem.New(code, "the job of %s is stuck on its init container, %s: %s: %s",
		machine, pod.Spec.InitContainers[i].Image, cmp.Or(reason, "it still runs"), message).
		Advise("%sTo run the job anew: %s", advice, rerunCommands(machine, pod))
}

func rerunCommands(machine spec.Ref, pod *corev1.Pod) string {
	object := strings.ToLower(pod.Labels[rancher.JobKindLabel]) + " " + machine.Name
	steps := []string{
		"delete job -l " + rancher.JobMachineLabel + "=" + machine.Name,
		"annotate --overwrite " + object + " retried=$(date +%s)",
	}
	// Rancher takes a remove job that is gone for one that has succeeded, and the VM would run on.
	if pod.Labels[rancher.JobRemovesLabel] == "true" {
		steps = slices.Insert(steps, 0, "patch "+object+" --subresource status --type merge "+
			`-p '{"status":{"jobName":"","conditions":[{"type":"CreateJob","status":"True"}]}}'`)
	}
	kubectl := "kubectl -n " + machine.Namespace + " "
	return kubectl + strings.Join(steps, " && "+kubectl)
}
