package diagnose

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/parallel"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// recentLog outlasts the longest pause between two attempts of a controller.
const recentLog = 30 * time.Minute

// readGivenCluster reads the guest cluster with the user's kubeconfig, which may be nil.
func (s *snapshot) readGivenCluster(ctx context.Context, kubeconfig []byte) {
	if kubeconfig == nil {
		s.reads[nodeCheck].Skip("no --guest-kubeconfig is given")
		return
	}
	client, err := kube.ConnectImpatiently(spec.Access{Kubeconfig: kubeconfig}, problem.GuestCluster)
	if err == nil {
		err = s.readGuestCluster(ctx, client)
	}
	if isOutage(err) {
		s.guestErr = err
	} else {
		s.reads[nodeCheck].Add(err)
	}
}

// isOutage reports whether an error means that the API is down, rather than that the kubeconfig is wrong.
func isOutage(err error) bool { return err != nil && problem.Transient(problem.From(err)) }

// readGuestCluster fails only if the nodes cannot be read. It notes whatever else it has missed.
func (s *snapshot) readGuestCluster(ctx context.Context, client *kube.Client) error {
	nodes, err := readNodes(ctx, client)
	if err != nil {
		return err
	}
	if s.rancher == nil {
		s.setClock(client)
	}
	g := &guestView{nodes: nodes, warnings: warnings{}}
	s.guest = g
	var podErr, workloadErr, eventErr error
	together(
		func() { podErr = g.readPods(ctx, client) },
		func() { workloadErr = g.readWorkloads(ctx, client) },
		func() { eventErr = g.warnings.read(ctx, client, metav1.NamespaceAll) })
	if podErr != nil {
		// Half of the pods would make a component seem absent.
		g.pods, g.workloads, g.helmJobs, g.isPartial = nil, nil, nil, true
		s.noteRead(nodeCheck, podErr, "only the nodes were read")
		s.reads[workloadCheck].Skip("it needs the pods")
		s.reads[logCheck].Skip("it needs the pods")
		return nil
	}
	if workloadErr != nil {
		g.claims, g.volumes, g.attachments = nil, nil, nil // Partial data would show false faults here too.
	}
	s.noteRead(workloadCheck, workloadErr, readInPart)
	g.logs, err = readLogs(ctx, client, g.wantedLogs(s.now))
	s.noteRead(logCheck, cmp.Or(eventErr, err), readInPart)
	return nil
}

func (g *guestView) readPods(ctx context.Context, client *kube.Client) error {
	isSystems := func(pod *corev1.Pod) bool { return slices.Contains(systemNamespaces, pod.Namespace) }
	matters := func(pod *corev1.Pod) bool {
		return keepSlimPod(pod) && (isSystems(pod) || len(pod.Spec.Volumes) > 0 || isCreating(pod))
	}
	var pods []*corev1.Pod
	isHelms := func(job *rancher.Job) bool { return strings.HasPrefix(job.Name, helmJobPrefix) }
	sets := kube.Of[appsv1.DaemonSet](client, appsv1.SchemeGroupVersion, "daemonsets", metav1.NamespaceSystem)
	err := parallel.All(
		kube.ListInto(ctx, &pods, client.Pods(metav1.NamespaceAll), matters),
		kube.ListInto(ctx, &g.helmJobs, rancher.JobsIn(client, metav1.NamespaceSystem), isHelms),
		kube.ListInto(ctx, &g.daemonSets, sets, nil)).First()
	for _, pod := range pods {
		if !isSystems(pod) {
			g.workloads = append(g.workloads, pod)
		} else if pod.DeletionTimestamp == nil {
			g.pods = append(g.pods, pod)
		}
	}
	return err
}

// keepSlimPod keeps each pod of a list, but drops what no rule reads, which is most of a pod.
func keepSlimPod(pod *corev1.Pod) bool {
	pod.Annotations, pod.Labels, pod.Spec.InitContainers = nil, nil, nil
	pod.Spec.Volumes = slices.Clone(slices.DeleteFunc(pod.Spec.Volumes, func(v corev1.Volume) bool {
		return v.PersistentVolumeClaim == nil && v.Ephemeral == nil
	}))
	if pod.Spec.NodeName != "" {
		pod.Spec.Affinity, pod.Spec.Tolerations = nil, nil
	}
	for i, container := range pod.Spec.Containers {
		pod.Spec.Containers[i] = corev1.Container{Name: container.Name}
	}
	return true
}

// readWorkloads reads the volumes and load balancers.
func (g *guestView) readWorkloads(ctx context.Context, client *kube.Client) error {
	attachments := kube.Of[storagev1.VolumeAttachment](client, storagev1.SchemeGroupVersion, "volumeattachments", "")
	services := kube.Of[corev1.Service](client, corev1.SchemeGroupVersion, "services", metav1.NamespaceAll)
	return parallel.All(
		kube.ListInto(ctx, &g.claims, client.PVCs(metav1.NamespaceAll), nil),
		kube.ListInto(ctx, &g.volumes, client.Volumes(), nil),
		kube.ListInto(ctx, &g.attachments, attachments, nil),
		kube.ListInto(ctx, &g.balancers, services, func(service *corev1.Service) bool {
			return service.Spec.Type == corev1.ServiceTypeLoadBalancer
		})).First()
}

func (w warnings) read(ctx context.Context, client *kube.Client, namespace string) error {
	_, err := client.Events(namespace).List(ctx, kube.Warnings, func(event *corev1.Event) bool {
		w.note(event)
		return false
	})
	return err
}
