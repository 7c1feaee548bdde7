package diagnose

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ipam"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/parallel"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

// readLogs goes on after one that fails. A pod's containers share an entry.
func readLogs(ctx context.Context, client *kube.Client, wanted []wantedLog) (map[object]string, error) {
	texts := make([]string, len(wanted))
	failures := make(parallel.Failures, len(wanted))
	parallel.Each(wanted, parallel.Unlimited, func(i int, w wantedLog) {
		texts[i], failures[i] = client.Log(ctx, w.pod, w.container, w.isPrevious, w.within)
	})
	logs := map[object]string{}
	for i, w := range wanted {
		if text := client.Redact(texts[i]); !strings.Contains(logs[podObject(w.pod)], text) {
			logs[podObject(w.pod)] += strings.TrimSuffix(text, "\n") + "\n"
		}
	}
	return logs, failures.First()
}

// readControllerLog joins the recent logs of a controller's replicas. It only adds detail, so it has no error.
func readControllerLog(ctx context.Context, client *kube.Client, namespace string, selects labels.Set) (log string) {
	pods, _ := client.Pods(namespace).List(ctx, kube.Selector{Labels: selects}, nil)
	var wanted []wantedLog
	for _, pod := range pods {
		if len(pod.Spec.Containers) > 0 {
			wanted = append(wanted, wantedLog{pod: pod, container: pod.Spec.Containers[0].Name, within: recentLog})
		}
	}
	logs, _ := readLogs(ctx, client, wanted)
	for _, w := range wanted {
		log += logs[podObject(w.pod)]
	}
	return log
}

// readRanchersLog has the errors of Rancher's and Cluster API's controllers that no condition holds.
func readRanchersLog(ctx context.Context, server rancher.Server) string {
	return readControllerLog(ctx, server.Client, rancher.SystemNamespace, labels.Set{"app": "rancher"}) +
		readControllerLog(ctx, server.Client, metav1.NamespaceAll, labels.Set{"cluster.x-k8s.io/provider": "cluster-api"})
}

// readConsoles is for the VMs that run without a guest agent. It only adds detail.
func (h *harvesterView) readConsoles(ctx context.Context) {
	const container, most = "guest-console-log", 16
	var wanted []wantedLog
	for _, vm := range h.vms {
		for _, pod := range h.pods[vm.VM.Name] {
			hasConsole := slices.ContainsFunc(slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses),
				func(c corev1.ContainerStatus) bool { return c.Name == container })
			if hasConsole && pod.Status.Phase == corev1.PodRunning && !vm.AgentConnected() && len(wanted) < most {
				wanted = append(wanted, wantedLog{pod: pod, container: container})
			}
		}
	}
	h.consoles, _ = readLogs(ctx, h.client, wanted)
}

// harvesterBalancer is the object that the cloud provider makes in Harvester for a Service.
type harvesterBalancer struct {
	metav1.ObjectMeta `json:"metadata"`
	Status            rancher.Conditions `json:"status"`
}

// readBalancersInHarvester is for a cluster with a Service that has no address. It only adds detail.
func (s *snapshot) readBalancersInHarvester(ctx context.Context) {
	m := s.anyWithVM()
	if m == nil || s.guest == nil || !slices.ContainsFunc(s.guest.balancers, lacksAddress) {
		return
	}
	client := m.harvester.client
	s.balancers, _ = kube.Of[harvesterBalancer](client, ipam.BalancerAPI, "loadbalancers", m.namespace).List(ctx, kube.Selector{}, nil)
	s.balancerLog = readControllerLog(ctx, client, "harvester-system", labels.Set{"app.kubernetes.io/name": "harvester-load-balancer"})
}
