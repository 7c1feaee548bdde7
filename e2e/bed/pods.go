package bed

import (
	"context"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// WatchPods calls added for each new pod of a namespace, one at a time. Its context ends when the pod is deleted.
func (b *Bed) WatchPods(ctx context.Context, namespace string, added func(context.Context, *corev1.Pod)) error {
	factory := informers.NewSharedInformerFactoryWithOptions(kubernetes.NewForConfigOrDie(b.Config()), 0,
		informers.WithNamespace(namespace))
	ends := map[types.UID]context.CancelFunc{}
	_, err := factory.Core().V1().Pods().Informer().AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc: func(object any) {
			pod := object.(*corev1.Pod)
			alive, end := context.WithCancel(ctx)
			ends[pod.UID] = end
			added(alive, pod.DeepCopy())
		},
		DeleteFunc: func(object any) {
			if pod, isKnown := object.(*corev1.Pod); isKnown {
				ends[pod.UID]()
			}
		},
	})
	factory.Start(ctx.Done())
	return err
}

// RunPods stands in for a kubelet: each new pod of a namespace gets the status that run returns.
func (b *Bed) RunPods(ctx context.Context, namespace string, run func(*corev1.Pod) corev1.PodStatus) error {
	return b.WatchPods(ctx, namespace, func(ctx context.Context, pod *corev1.Pod) { b.SetStatus(ctx, pod, run(pod)) })
}

// SetStatus fails only for a pod that is gone.
func (b *Bed) SetStatus(ctx context.Context, pod *corev1.Pod, status corev1.PodStatus) {
	changed := pod.DeepCopy()
	changed.Status.Phase = status.Phase
	changed.Status.PodIP = status.PodIP
	changed.Status.Conditions = status.Conditions
	changed.Status.InitContainerStatuses = status.InitContainerStatuses
	changed.Status.ContainerStatuses = status.ContainerStatuses
	_ = b.Admin.Status().Patch(ctx, changed, client.MergeFrom(pod))
}

// Token returns one of a pod's service account.
func (b *Bed) Token(ctx context.Context, pod *corev1.Pod) (string, error) {
	account := &corev1.ServiceAccount{
		ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Spec.ServiceAccountName},
	}
	token := &authenticationv1.TokenRequest{}
	// A kubelet waits for an account that is created together with its pod.
	err := Eventually(ctx, time.Minute,
		func() error { return b.Admin.SubResource("token").Create(ctx, account, token) })
	return token.Status.Token, err
}

// ReadyPod is the status of one that has passed its probes.
func ReadyPod(address string) corev1.PodStatus {
	return corev1.PodStatus{
		Phase: corev1.PodRunning, PodIP: address,
		Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}},
	}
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
