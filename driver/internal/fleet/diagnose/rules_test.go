package diagnose

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"
)

// causesOf lists the root causes, each with what it leads to.
func causesOf(checks []*review) string {
	var lines []string
	_, roots := conclude(checks)
	for _, root := range roots {
		line := string(root.Code)
		for _, consequence := range root.Consequences {
			line += " > " + string(consequence.Code)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, ", ")
}

func TestTheRulesForAGuest(t *testing.T) {
	now := time.Unix(1_800_000_000, 0)
	healthy := sections{
		"default-routes": "default via 192.0.2.1", "oom": "", "missing": "", "time": fmt.Sprint(now.Unix()),
		"rancher-exit":              "0",
		"cloud-init":                `{"v1": {"modules-final": {"finished": 1}}}`,
		"unit rancher-system-agent": "LoadState=loaded\nActiveState=active",
	}
	const noAgent = "LoadState=not-found"
	for want, changes := range map[string]sections{
		"":                                    {"oom": "Killed process 7 (java)", "time": fmt.Sprint(now.Unix() + 100)},
		"NoDefaultRoute > RancherUnreachable": {"default-routes": "", "rancher-exit": "7"},
		"RancherUnresolved":                   {"rancher-exit": "6"},
		"ClockSkew > RancherUnverified":       {"time": fmt.Sprint(now.Unix() - 200), "rancher-exit": "60"},
		"StrictWithoutCA":                     {"strict-without-ca": ""},
		"PackageMissing > ServiceFailed":      {"missing": "iptables", "unit rke2-server": "ActiveState=failed"},
		"ServiceFailed":                       {"unit k3s": "ActiveState=activating\nNRestarts=4"},
		"ControlPlaneTooSmall > OutOfMemory": {
			"oom":           "Killed process 7 (etcd)",
			"size":          "2 2000000",
			"control-plane": "",
		},
		"CloudInitFailed > InstallScriptNotRun": {
			"cloud-init":                `{"v1": {"modules-final": {"errors": ["scripts-user"]}}}`,
			"unit rancher-system-agent": noAgent,
		},
		"InstallScriptFailed > InstallScriptNotRun": {
			"ignition": "", "unit harvester-install": "ActiveState=failed", "unit rancher-system-agent": noAgent,
		},
	} {
		probed := maps.Clone(healthy)
		maps.Copy(probed, changes)
		assert.Equal(t, want, causesOf(judgeGuest("web-1", probed, now, now)))
	}
}

func TestTheRulesForAGuestCluster(t *testing.T) {
	provider := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "harvester-cloud-provider-1"},
		Spec:       corev1.PodSpec{NodeName: "web-1"},
	}
	typha := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "calico-typha-1"}}
	uninitialize := func(node *corev1.Node) { node.Spec = corev1.NodeSpec{Taints: []corev1.Taint{uninitializedTaint}} }
	for want, change := range map[string]func(*corev1.Node, *clusterView){
		"":                   func(*corev1.Node, *clusterView) {},
		"KubeletNotExternal": func(node *corev1.Node, _ *clusterView) { node.Spec.ProviderID = "" },
		"WrongProviderID":    func(node *corev1.Node, _ *clusterView) { node.Spec.ProviderID = "harvester://other" },
		"NoInternalAddress": func(node *corev1.Node, _ *clusterView) {
			node.Status.Addresses[0].Type = corev1.NodeExternalIP
		},
		"NodeAddressMismatch": func(node *corev1.Node, _ *clusterView) {
			node.Status.Addresses[0].Address = "192.0.2.9"
		},
		"CloudProviderAbsent > NodeUninitialized": func(node *corev1.Node, c *clusterView) {
			uninitialize(node)
			c.pods = nil
		},
		"ManagementNetwork > NodeUninitialized": func(node *corev1.Node, c *clusterView) {
			uninitialize(node)
			c.said[provider] = `provided node ip for node "web-1" is not valid`
		},
		"CNIDeadlock > CloudProviderCutOff > NodeUninitialized": func(node *corev1.Node, c *clusterView) {
			uninitialize(node)
			c.pods = append(c.pods, typha)
			c.said[provider] = "dial tcp 192.0.2.131:6443: i/o timeout"
		},
	} {
		node := &corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Name: "web-1"}, Spec: corev1.NodeSpec{ProviderID: "harvester://uid"},
		}
		node.Status.Addresses = []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: "192.0.2.5"}}
		view := &clusterView{nodes: []*corev1.Node{node}, pods: []*corev1.Pod{provider}, said: map[*corev1.Pod]string{}}
		change(node, view)

		machine := subject{name: "web-1", node: node}
		machine.VM = &kubevirtv1.VirtualMachine{ObjectMeta: metav1.ObjectMeta{Name: "web-1", UID: "uid"}}
		machine.VMI = &kubevirtv1.VirtualMachineInstance{}
		machine.VMI.Status.Interfaces = []kubevirtv1.VirtualMachineInstanceNetworkInterface{{IP: "192.0.2.5"}}
		nodes := newReview("nodes")
		judgeSubjects([]subject{machine}, view, nil, nodes)
		assert.Equal(t, want, causesOf([]*review{nodes}))
	}
}
