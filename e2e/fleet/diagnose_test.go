package fleet

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/rig"
)

// guestCluster is a healthy RKE2 cluster of two machines, for a test to break. The bed's API server
// plays the guest cluster's too, and a stand-in serves the logs that kubelets would.
type guestCluster struct {
	controlPlane, worker        *corev1.Node
	provider, typha, calicoNode *corev1.Pod
	logs                        map[string]string
}

const uninitializedTaint = "node.cloudprovider.kubernetes.io/uninitialized"

func nodeOf(vm *kubevirtv1.VirtualMachine, address string) *corev1.Node {
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: vm.Name},
		Spec:       corev1.NodeSpec{ProviderID: "harvester://" + string(vm.UID)},
		Status: corev1.NodeStatus{
			Addresses:  []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: address}},
			Capacity:   corev1.ResourceList{"cpu": resource.MustParse("2"), "memory": resource.MustParse("3900Mi")},
			Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
		},
	}
}

func runningPod(namespace, name, node string) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Spec:       corev1.PodSpec{NodeName: node, Containers: []corev1.Container{{Name: "main", Image: "none"}}},
		Status: corev1.PodStatus{Phase: corev1.PodRunning, ContainerStatuses: []corev1.ContainerStatus{
			{Name: "main", Ready: true, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}},
		}},
	}
}

func uninitialize(nodes ...*corev1.Node) {
	for _, node := range nodes {
		node.Spec = corev1.NodeSpec{
			Taints: []corev1.Taint{{Key: uninitializedTaint, Value: "true", Effect: corev1.TaintEffectNoSchedule}},
		}
		node.Status.Addresses = nil
	}
}

func unschedule(pod *corev1.Pod, message string) {
	pod.Spec.NodeName = ""
	pod.Status = corev1.PodStatus{
		Phase:      corev1.PodPending,
		Conditions: []corev1.PodCondition{{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Message: message}},
	}
}

func crash(pod *corev1.Pod) {
	pod.Status.ContainerStatuses[0] = corev1.ContainerStatus{
		Name: "main", RestartCount: 7,
		State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}},
		LastTerminationState: corev1.ContainerState{
			Terminated: &corev1.ContainerStateTerminated{ExitCode: 1, Reason: "Error"},
		},
	}
}

// install stores the cluster until the test ends.
func (c *guestCluster) install(f *rig.Fixture) {
	for _, node := range []*corev1.Node{c.controlPlane, c.worker} {
		if node != nil {
			f.Add(node)
			f.T.Cleanup(func() { assert.NoError(f.T, f.Admin.Delete(context.Background(), node)) })
		}
	}
	for _, pod := range []*corev1.Pod{c.provider, c.typha, c.calicoNode} {
		if pod != nil {
			status := pod.Status
			f.Add(pod)
			require.NoError(f.T, f.ChangeStatus(f.Ctx, pod, func() { pod.Status = status }))
			f.T.Cleanup(func() {
				assert.NoError(f.T, f.Admin.Delete(context.Background(), pod, client.GracePeriodSeconds(0)))
			})
		}
	}
	f.Answer("get pods/log", -1, func(w http.ResponseWriter, _ *http.Request, call bed.Call, _ http.Handler) {
		fmt.Fprint(w, c.logs[call.Name])
	})
}

func TestDiagnoseTheGuestCluster(t *testing.T) {
	f := rig.SetUp(t)
	f.Name = "demo-cp-aaaaa-bbbbb"
	f.Boot(bed.Boots(0, "192.0.2.5"))
	f.MustCreate()
	// The worker is Cluster API's: no label of Rancher's, and its NIC is nic-1.
	f.Boot(rig.Reports(bed.NIC("nic-1", "192.0.2.6")))
	worker := f.Bystander("demo-md-0-x7k2p")
	worker.Labels = map[string]string{"harvesterhci.io/creator": "harvester"}
	worker.Spec.RunStrategy = ptr.To(kubevirtv1.RunStrategyRerunOnFailure)
	worker.Spec.Template.Spec.Domain.Devices.Interfaces = []kubevirtv1.Interface{
		*kubevirtv1.DefaultBridgeNetworkInterface(),
	}
	worker.Spec.Template.Spec.Domain.Devices.Interfaces[0].Name = "nic-1"
	worker.Spec.Template.Spec.Networks = []kubevirtv1.Network{
		{
			Name: "nic-1",
			NetworkSource: kubevirtv1.NetworkSource{
				Multus: &kubevirtv1.MultusNetwork{NetworkName: f.Namespace + "/net-a"},
			},
		},
	}
	f.Add(worker, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "calico-system"}})
	f.MayDoAll()
	f.Eventually(func() bool { return f.Diagnose(worker.Name).OK })
	guestKubeconfig := "--guest-kubeconfig=" + f.Write("guest.yaml", []byte(f.Kubeconfig()))

	const (
		provider = "harvester-cloud-provider-6b7f9-x2x9k"
		timeout  = `Get "https://192.0.2.131:6443/apis/kubevirt.io/v1": dial tcp 192.0.2.131:6443: i/o timeout`
	)
	for name, c := range map[string]struct {
		breaks func(*guestCluster)
		code   string
		texts  []string
	}{
		"healthy": {breaks: func(c *guestCluster) { c.logs[provider] = timeout }},
		"provider crashing": {func(c *guestCluster) {
			uninitialize(c.controlPlane)
			crash(c.provider)
			c.logs[provider] = "cannot load config with token: abcdef123456"
		}, "CloudProviderCrashing", []string{"cannot load config with token: [hidden]"}},
		"deadlock": {func(c *guestCluster) {
			uninitialize(c.controlPlane, c.worker)
			unschedule(c.typha, "0/2 nodes are available: 2 node(s) had untolerated taint(s)")
			c.logs[provider] = timeout // Its pod is not on the host's network.
		}, "CNIDeadlock",
			[]string{"{key: " + uninitializedTaint + ", operator: Exists, effect: NoSchedule}", "CloudProviderCutOff"}},
		"kubelet not external": {func(c *guestCluster) {
			c.worker.Spec.ProviderID = ""
		}, "KubeletNotExternal", []string{worker.Name}},
		// The cloud provider finds a node driver's VM by its agent's hostname too, so the name is not the cause.
		"machine's node named otherwise": {func(c *guestCluster) {
			c.controlPlane.Name = "ubuntu"
			c.controlPlane.Spec.ProviderID = ""
		}, "KubeletNotExternal", nil},
		"a harmless taint": {breaks: func(c *guestCluster) {
			c.worker.Spec.Taints = []corev1.Taint{{Key: uninitializedTaint, Effect: corev1.TaintEffectPreferNoSchedule}}
		}},
		"node with no VM": {func(c *guestCluster) {
			c.worker.Name = "ubuntu"
			uninitialize(c.worker)
		},
			"NodeNameMismatch", []string{"no VM has its name"}},
		"wrong providerID": {func(c *guestCluster) {
			c.worker.Spec.ProviderID = "rke2://" + worker.Name
		}, "WrongProviderID", []string{string(worker.UID)}},
		"memory pressure": {func(c *guestCluster) {
			c.controlPlane.Status.Conditions = append(c.controlPlane.Status.Conditions,
				corev1.NodeCondition{Type: corev1.NodeMemoryPressure, Status: corev1.ConditionTrue})
		}, "OutOfMemory", []string{"memory pressure"}},
		"no address":   {func(c *guestCluster) { c.controlPlane.Status.Addresses = nil }, "NoInternalAddress", nil},
		"node missing": {func(c *guestCluster) { c.controlPlane = nil }, "NodeMissing", []string{"--ssh-key"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := &rig.Fixture{Machine: f.Machine, T: t, Ctx: f.Ctx}
			cluster := &guestCluster{
				controlPlane: nodeOf(f.StoredVM(), "192.0.2.5"), worker: nodeOf(worker, "192.0.2.6"),
				logs:       map[string]string{},
				provider:   runningPod("kube-system", provider, f.Name),
				typha:      runningPod("calico-system", "calico-typha-6564c-qk9t2", f.Name),
				calicoNode: runningPod("calico-system", "calico-node-2hkq6", f.Name),
			}
			cluster.controlPlane.Labels = map[string]string{"node-role.kubernetes.io/control-plane": "true"}
			c.breaks(cluster)
			cluster.install(f)
			f.TakeCalls()
			found := f.Diagnose(guestKubeconfig)
			assert.Empty(t, rig.Writes(f.TakeCalls()))
			assert.Equal(t, "skipped", found.Statuses()["inside the guest"])
			if c.code == "" {
				assert.True(t, found.OK, found.Text)
				return
			}
			f.FirstCause(found, c.code, c.texts...)
			text := f.Fails(f.Tool(f.Ctx, "diagnose", guestKubeconfig))
			assert.True(t, strings.HasPrefix(text, "Cause: "+c.code), text)
			t.Log("\n" + text)
		})
	}
}

func TestDiagnoseWithHarvesterAlone(t *testing.T) {
	f := rig.SetUp(t)
	f.FirstCause(f.Diagnose(f.Name), "VMMissing")
	f.Boot(func(ctx context.Context, i *bed.VMI) { i.ExceedQuota(ctx, "requested: limits.cpu=2") })
	f.Fails(f.Create(f.Ctx))
	found := f.Diagnose()
	f.FirstCause(found, "QuotaExceeded", "limits.cpu=2")
	assert.Equal(t, "skipped", found.Statuses()["nodes and pods of the guest cluster"])

	controlPlane := f.Bystander("capi-cp-x7k2p")
	controlPlane.Labels = map[string]string{"harvestercluster/machinetype": "controlplane-capi"}
	f.Options["cluster-name"] = "capi"
	f.Add(controlPlane)
	f.FirstCause(f.Diagnose(), "VMStopped", controlPlane.Name)

	f.Env = nil
	assert.Contains(t, f.Diagnose(f.Name).Text, "nothing could be looked at")
}
