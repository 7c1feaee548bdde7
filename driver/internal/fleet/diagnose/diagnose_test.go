package diagnose

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

func TestCausesRunFromRootToSymptom(t *testing.T) {
	for _, cause := range causes {
		for _, effect := range cause.leadsTo {
			assert.Greater(t, places()[effect].rank, places()[cause.stage].rank, "%s leads to %s", cause.stage, effect)
		}
	}
}

func TestOneMachinesFaultDoesNotExplainAnothers(t *testing.T) {
	var v review
	v.find("b", problem.NodeMissing, "b")
	v.find("a", problem.NodeMissing, "a")
	v.find("b", problem.ControlPlaneTooSmall, "b").weight = incidental
	v.find("c", problem.ControlPlaneTooSmall, "c").weight = incidental
	v.find("a", problem.QuotaExceeded, "a")
	roots := arrange(v.findings, nil)
	var got []string
	for _, root := range roots {
		require.Len(t, root.Consequences, 1)
		got = append(got, fmt.Sprint(root.Code, " ", root.Machine, root.Consequences[0].Machine))
	}
	assert.Equal(t, []string{"QuotaExceeded aa", "ControlPlaneTooSmall bb"}, got)
}

func FuzzJudgeGuest(f *testing.F) {
	f.Add("@@ time\n1\n@@ oom\n\n@@ size\n1 1\n@@ control-plane\n@@ cloud-init\n{\"v1\":{\"init\":null}}\n" +
		"@@ unit rancher-system-agent\nActiveState=failed\n@@ rancher-exit\n6")
	f.Add("")
	f.Fuzz(func(t *testing.T, output string) {
		reviews := judgeVisit("a", &visit{sections: parseProbe(output)})
		require.Len(t, reviews, 8)
		if !strings.Contains(output, "@@ ") {
			for _, v := range reviews {
				require.NotEmpty(t, v.Skipped, "a check that could not run must not pass")
			}
		}
	})
}

func TestANodesNameMattersOnlyIfTheCloudProviderCannotFindItsVM(t *testing.T) {
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: "ubuntu"},
		Spec:       corev1.NodeSpec{Taints: []corev1.Taint{uninitializedTaint}},
	}
	view := &guestView{pods: []*corev1.Pod{{ObjectMeta: metav1.ObjectMeta{Name: "harvester-cloud-provider-x2x9k"}}}}
	for creator, mismatches := range map[string]int{manifest.Creator: 0, "harvester": 1} {
		s := &machine{name: "a", node: node}
		s.VM = &kubevirtv1.VirtualMachine{}
		s.VMI = &kubevirtv1.VirtualMachineInstance{}
		s.VMI.Labels = map[string]string{manifest.CreatorLabel: creator}
		s.VMI.Status.Conditions = []kubevirtv1.VirtualMachineInstanceCondition{
			{Type: kubevirtv1.VirtualMachineInstanceAgentConnected, Status: corev1.ConditionTrue},
		}
		j := judging{snapshot: &snapshot{guest: view}, nodes: &review{}}
		j.judgeProviderID(s)
		assert.Len(t, j.nodes.findings, mismatches, creator)
	}
}
