package diagnose

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/rancher/machine/libmachine/state"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ipam"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/parallel"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

// podLogs has one text for each pod, in which the logs of its containers are joined.
type podLogs map[*corev1.Pod]string

// of joins the logs of some pods.
func (l podLogs) of(pods []*corev1.Pod) (joined string) {
	for _, pod := range pods {
		joined += l[pod]
	}
	return joined
}

// readLogs continues after a log that cannot be read.
func readLogs(ctx context.Context, client *kube.Client, wanted []wantedLog) (podLogs, error) {
	texts := make([]string, len(wanted))
	failures := make(parallel.Failures, len(wanted))
	parallel.Each(wanted, parallel.Unlimited, func(i int, w wantedLog) {
		texts[i], failures[i] = client.Log(ctx, w.pod, w.container, w.isPrevious, w.within)
	})
	logs := podLogs{}
	for i, w := range wanted {
		if text := client.Redact(texts[i]); !strings.Contains(logs[w.pod], text) {
			logs[w.pod] += strings.TrimSuffix(text, "\n") + "\n"
		}
	}
	return logs, failures.First()
}

// readControllerLog joins the recent logs of a controller's replicas. It only adds detail, so it has no error.
func readControllerLog(ctx context.Context, client *kube.Client, namespace string, selects labels.Set) string {
	pods, _ := client.Pods(namespace).List(ctx, kube.Selector{Labels: selects}, nil)
	var wanted []wantedLog
	for _, pod := range pods {
		if len(pod.Spec.Containers) > 0 {
			wanted = append(wanted, wantedLog{pod: pod, container: pod.Spec.Containers[0].Name, within: recentLog})
		}
	}
	logs, _ := readLogs(ctx, client, wanted)
	return logs.of(pods)
}

// readRanchersLog returns the logs of Rancher and Cluster API, which have errors that no condition shows.
func readRanchersLog(ctx context.Context, server rancher.Server) string {
	clusterAPI := labels.Set{"cluster.x-k8s.io/provider": "cluster-api"} // Its namespace differs between versions.
	return readControllerLog(ctx, server.Client, rancher.SystemNamespace, labels.Set{"app": "rancher"}) +
		readControllerLog(ctx, server.Client, metav1.NamespaceAll, clusterAPI)
}

// readConsoles reads the serial consoles of the VMs that run without a guest agent. It only adds detail.
func (h *harvesterView) readConsoles(ctx context.Context) {
	const container, most = "guest-console-log", 16
	isConsole := func(c corev1.ContainerStatus) bool { return c.Name == container }
	var wanted []wantedLog
	for _, vm := range h.vms {
		for _, pod := range h.pods[vm.VM.Name] {
			hasConsole := slices.ContainsFunc(containersOf(pod), isConsole)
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

// readBalancersInHarvester reads Harvester's load balancers if a Service has no address. It only adds detail.
func (s *snapshot) readBalancersInHarvester(ctx context.Context, m *machine) {
	if s.guest == nil || !slices.ContainsFunc(s.guest.balancers, lacksAddress) {
		return
	}
	client := m.harvester.client
	balancers := kube.Of[harvesterBalancer](client, ipam.BalancerAPI, "loadbalancers", m.namespace)
	s.balancers, _ = balancers.List(ctx, kube.Selector{}, nil)
	s.balancerLog = readControllerLog(ctx, client, "harvester-system",
		labels.Set{"app.kubernetes.io/name": "harvester-load-balancer"})
}

// longhornVolume is what holds the data of a PVC in Harvester.
type longhornVolume struct {
	metav1.ObjectMeta `json:"metadata"`
	Status            struct {
		rancher.Conditions
		Robustness string
	} `json:"status"`
}

// readLonghorn reads the volumes that a VM or a pod may be waiting for.
// It only adds detail, and a project member may not read them.
func (s *snapshot) readLonghorn(ctx context.Context, h *harvesterView) {
	const most = 16
	var claims []string
	for _, other := range s.machines {
		if other.VM != nil && (!other.AgentConnected() || other.Power() != state.Running) {
			claims = append(claims, manifest.AttachedPVCs(other.VM)...)
		}
	}
	if s.guest != nil {
		for _, v := range s.guest.linkVolumes() {
			if slices.ContainsFunc(v.users, isCreating) {
				claims = append(claims, v.Spec.CSI.VolumeHandle)
			}
		}
	}
	hasVolume := func(name string) bool { return h.claims[name] != nil && h.claims[name].Spec.VolumeName != "" }
	claims = filter(claims, hasVolume)
	claims = claims[:min(len(claims), most)]
	longhorn := schema.GroupVersion{Group: "longhorn.io", Version: "v1beta2"}
	api := kube.Of[longhornVolume](h.client, longhorn, "volumes", "longhorn-system")
	volumes := make([]*longhornVolume, len(claims))
	parallel.Each(claims, parallel.Unlimited, func(i int, name string) {
		volumes[i], _ = api.Get(ctx, h.claims[name].Spec.VolumeName)
	})
	s.longhornFaults = map[string]string{}
	for i, volume := range volumes {
		s.longhornFaults[claims[i]] = volume.fault(claims[i])
	}
}

// fault describes what is wrong with the volume. It is empty for nil, and if only a spare replica is missing.
func (v *longhornVolume) fault(claim string) string {
	if v == nil || v.Status.Robustness == "healthy" || v.Status.Robustness == "degraded" {
		return ""
	}
	var words []string
	if v.Status.Robustness == "faulted" {
		words = append(words, "it is faulted")
	}
	for _, c := range v.Status.Troubles() {
		if c.Type == "Scheduled" {
			words = append(words, "its replicas are not scheduled: "+cmp.Or(c.Message, c.Reason))
		}
	}
	if len(words) == 0 {
		return ""
	}
	return "Longhorn says of the volume of PVC " + claim + " that " + strings.Join(words, ", and ")
}

// readDetails follows up, in Harvester, what the VMs and the guest cluster have shown.
func (s *snapshot) readDetails(ctx context.Context) {
	if m := s.anyWithVM(); m != nil {
		together(func() { s.readBalancersInHarvester(ctx, m) }, func() { s.readLonghorn(ctx, m.harvester) })
	}
}
