package bed

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// RunPods stands in for a kubelet: one at a time, each new pod of a namespace gets the status that run returns.
func (b *Bed) RunPods(ctx context.Context, namespace string, run func(*corev1.Pod) corev1.PodStatus) error {
	factory := informers.NewSharedInformerFactoryWithOptions(kubernetes.NewForConfigOrDie(b.Config()), 0,
		informers.WithNamespace(namespace))
	_, err := factory.Core().V1().Pods().Informer().
		AddEventHandler(toolscache.ResourceEventHandlerFuncs{AddFunc: func(added any) {
			pod := added.(*corev1.Pod)
			status := run(pod)
			changed := pod.DeepCopy()
			changed.Status.Phase = status.Phase
			changed.Status.Conditions = status.Conditions
			changed.Status.ContainerStatuses = status.ContainerStatuses
			_ = b.Admin.Status().Patch(ctx, changed, client.MergeFrom(pod)) // It fails only for a pod that is gone.
		}})
	factory.Start(ctx.Done())
	return err
}

// WaitingPod is the status of one whose container does not start.
func WaitingPod(pod *corev1.Pod, reason, message string) corev1.PodStatus {
	waiting := &corev1.ContainerStateWaiting{Reason: reason, Message: message}
	return podStatus(pod, corev1.PodPending, corev1.ContainerState{Waiting: waiting})
}

// EndedPod is the status of one whose container has ended, with a termination message.
func EndedPod(pod *corev1.Pod, exitCode int, message string) corev1.PodStatus {
	phase := corev1.PodSucceeded
	if exitCode != 0 {
		phase = corev1.PodFailed
	}
	ended := &corev1.ContainerStateTerminated{ExitCode: int32(exitCode), Message: message, FinishedAt: metav1.Now()}
	return podStatus(pod, phase, corev1.ContainerState{Terminated: ended})
}

func podStatus(pod *corev1.Pod, phase corev1.PodPhase, state corev1.ContainerState) corev1.PodStatus {
	container := pod.Spec.Containers[0]
	return corev1.PodStatus{
		Phase:             phase,
		ContainerStatuses: []corev1.ContainerStatus{{Name: container.Name, Image: container.Image, State: state}},
	}
}
