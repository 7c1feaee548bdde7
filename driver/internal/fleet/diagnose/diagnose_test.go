package diagnose

import (
	"fmt"
	"strings"
	"testing"
	"time"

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
			assert.Greater(t, rank(effect), rank(cause.code), "%s leads to %s", cause.code, effect)
		}
	}
}

func TestOneMachinesFaultDoesNotExplainAnothers(t *testing.T) {
	var v review
	v.find("b", problem.NodeMissing, "b")
	v.find("a", problem.NodeMissing, "a")
	v.find("b", problem.ControlPlaneTooSmall, "b").incidental = true
	v.find("c", problem.ControlPlaneTooSmall, "c").incidental = true
	v.find("a", problem.QuotaExceeded, "a")
	roots, _ := arrange(v.findings)
	var got []string
	for _, root := range roots {
		require.Len(t, root.Consequences, 1)
		got = append(got, fmt.Sprint(root.Code, " ", root.Machine, root.Consequences[0].Machine))
	}
	assert.Equal(t, []string{"QuotaExceeded aa", "ControlPlaneTooSmall bb"}, got)
}

func TestEvidenceHidesCredentials(t *testing.T) {
	found := (&Finding{}).showing(
		"token=s3cr3tvalue\nAuthorization: Bearer s3cr3tvalue\nvia http://me:s3cr3tvalue@proxy:3128\n" +
			`"password": "s3cr3tvalue"` + "\nK10" + strings.Repeat("ab", 32) +
			"::server:s3cr3tvalue\nGet https://192.0.2.1:6443/api failed")
	assert.NotContains(t, fmt.Sprint(found.Evidence), "s3cr3t")
	assert.Equal(t, "Get https://192.0.2.1:6443/api failed", found.Evidence[5])
}

func FuzzJudgeGuest(f *testing.F) {
	f.Add("@@ time\n1\n@@ oom\n\n@@ size\n1 1\n@@ control-plane\n@@ cloud-init\n{\"v1\":{\"init\":null}}\n" +
		"@@ unit rancher-system-agent\nActiveState=failed\n@@ rancher-exit\n6")
	f.Add("")
	f.Fuzz(func(t *testing.T, output string) {
		reviews := judgeGuest("a", parseProbe(output), time.Now(), time.Now())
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
	view := &clusterView{pods: []*corev1.Pod{{ObjectMeta: metav1.ObjectMeta{Name: "harvester-cloud-provider-0"}}}}
	for creator, mismatches := range map[string]int{manifest.Creator: 0, "harvester": 1} {
		s := subject{name: "a", node: node}
		s.VM = &kubevirtv1.VirtualMachine{}
		s.VMI = &kubevirtv1.VirtualMachineInstance{}
		s.VMI.Labels = map[string]string{manifest.CreatorLabel: creator}
		s.VMI.Status.Conditions = []kubevirtv1.VirtualMachineInstanceCondition{
			{Type: kubevirtv1.VirtualMachineInstanceAgentConnected, Status: corev1.ConditionTrue},
		}
		var v review
		v.judgeProviderID(s, view)
		assert.Len(t, v.findings, mismatches, creator)
	}
}
