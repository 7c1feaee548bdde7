package rancher

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/container"
)

// Kubelet is a stand-in that runs the pods of Rancher's jobs as they are written, and reports how they end.
type Kubelet struct {
	rancher *Rancher
	images  func() (map[string]string, error) // Folders, by image name.
	working sync.WaitGroup

	mutex sync.Mutex // Guards runs and what they hold.
	runs  []*Run
}

// Run is one pod of a job.
type Run struct {
	Machine, Image string
	// Removes tells a remove job from a create job.
	Removes  bool
	Ended    bool
	ExitCode int
	Output   string
	Took     time.Duration
	// Kill ends the pod with SIGKILL, as the loss of its node or an OOM kill does.
	Kill func()

	pod types.UID
}

func (r *Rancher) startKubelet(ctx context.Context) error {
	k := &Kubelet{rancher: r}
	r.Kubelet = k
	k.images = sync.OnceValues(func() (map[string]string, error) {
		stock, stockErr := r.jobImage(false)
		ours, oursErr := r.jobImage(true)
		return map[string]string{StockImage: stock, OurImage: ours}, errors.Join(stockErr, oursErr)
	})
	ctx, cancel := context.WithCancel(ctx)
	r.bed.OnClose(func() {
		cancel()
		k.working.Wait()
	})

	factory := informers.NewSharedInformerFactoryWithOptions(kubernetes.NewForConfigOrDie(r.bed.Config()), 0, informers.WithNamespace(Namespace))
	_, err := factory.Core().V1().Pods().Informer().AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc: func(pod any) { k.admit(ctx, pod.(*corev1.Pod).DeepCopy()) },
		UpdateFunc: func(_, pod any) {
			if pod := pod.(*corev1.Pod); pod.DeletionTimestamp != nil {
				k.evict(pod)
			}
		},
	})
	if err != nil {
		return err
	}
	factory.Start(ctx.Done())
	return r.bed.StartControllers("job-controller", "serviceaccount-token-controller")
}

// Runs returns the pods so far, oldest first.
func (k *Kubelet) Runs() (runs []Run) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	for _, run := range k.runs {
		runs = append(runs, *run)
	}
	return runs
}

func (k *Kubelet) evict(pod *corev1.Pod) {
	for _, run := range k.Runs() {
		if run.pod == pod.UID {
			run.Kill()
		}
	}
}

func (k *Kubelet) admit(ctx context.Context, pod *corev1.Pod) {
	alive, kill := context.WithCancel(ctx)
	run := &Run{
		Machine: pod.Labels["rke.cattle.io/infra-machine-name"], Image: pod.Spec.Containers[0].Image,
		Removes: slices.Contains(pod.Spec.Containers[0].Args, "rm"), Kill: kill, pod: pod.UID,
	}
	k.mutex.Lock()
	k.runs = append(k.runs, run)
	k.mutex.Unlock()

	k.working.Go(func() {
		defer kill()
		began := time.Now()
		k.setStatus(ctx, pod, corev1.PodStatus{Phase: corev1.PodRunning})
		result, message := k.execute(alive, pod)

		k.mutex.Lock()
		run.Ended, run.ExitCode, run.Output, run.Took = true, result.ExitCode, result.Output, time.Since(began)
		k.mutex.Unlock()
		k.setStatus(ctx, pod, endedStatus(pod, result.ExitCode, message))
	})
}

// execute returns how the container ended, and its termination message.
func (k *Kubelet) execute(ctx context.Context, pod *corev1.Pod) (bed.Result, string) {
	const cannotStart, killed = 128, 137
	spec, terminationLog, err := k.prepare(ctx, pod)
	defer os.RemoveAll(spec.Scratch)
	if err != nil {
		return bed.Result{ExitCode: cannotStart, Output: err.Error()}, err.Error()
	}
	command, err := container.Command(ctx, k.rancher.program("container"), spec)
	if err != nil {
		return bed.Result{ExitCode: cannotStart, Output: err.Error()}, err.Error()
	}
	result := bed.Execute(command)
	if result.ExitCode < 0 {
		result.ExitCode = killed
	}
	const keptBytes = 4096
	message, _ := os.ReadFile(terminationLog)
	return result, string(message[max(0, len(message)-keptBytes):])
}

func endedStatus(pod *corev1.Pod, exitCode int, message string) corev1.PodStatus {
	status := corev1.PodStatus{Phase: corev1.PodSucceeded, ContainerStatuses: []corev1.ContainerStatus{{
		Name: pod.Spec.Containers[0].Name, Image: pod.Spec.Containers[0].Image,
		State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: int32(exitCode), Message: message, FinishedAt: metav1.Now()}},
	}}}
	if exitCode != 0 {
		status.Phase = corev1.PodFailed
	}
	return status
}

// setStatus fails only for a pod that is gone.
func (k *Kubelet) setStatus(ctx context.Context, pod *corev1.Pod, status corev1.PodStatus) {
	changed := pod.DeepCopy()
	changed.Status.Phase, changed.Status.ContainerStatuses = status.Phase, status.ContainerStatuses
	_ = k.rancher.Client.Status().Patch(ctx, changed, client.MergeFrom(pod))
}
