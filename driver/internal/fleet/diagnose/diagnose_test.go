package diagnose

import (
	"fmt"
	"math/rand/v2"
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

func TestOneMachinesFaultDoesNotExplainAnothers(t *testing.T) {
	var v review
	see := func(machine string, code problem.Code, k kind, broken part, awaits ...part) {
		v.seeOn(machine, observation{Problem: problem.New(code, "of %s", machine), kind: k, part: broken, awaits: awaits})
	}
	see("b", problem.NodeMissing, overdue, nodePart, runningGuest)
	see("a", problem.NodeMissing, overdue, nodePart, runningGuest)
	see("b", problem.ControlPlaneTooSmall, risk, sizePart)
	see("a", problem.QuotaExceeded, failure, vmPart)
	assert.Equal(t, "QuotaExceeded > NodeMissing, NodeMissing", causesOf([]*review{&v}))
}

// Whatever awaits what, each fault is told once, and no error stands behind a wait or a guess.
func TestNoFaultIsLostOrHiddenInAnyOrder(t *testing.T) {
	parts := []part{hostPart, vmPart, guestPart, nodePart, cniPart, providerPart}
	random := rand.New(rand.NewPCG(30, 1))
	for range 3000 {
		var findings []*Finding
		for i := range 1 + random.IntN(8) {
			o := observation{
				Problem:  problem.New(problem.Code(fmt.Sprint("Code", i)), "it"),
				kind:     kind(random.IntN(int(usual) + 1)),
				machines: []string{fmt.Sprint(random.IntN(2))}, part: parts[random.IntN(len(parts))],
			}
			for range random.IntN(4) {
				o.awaits = append(o.awaits, parts[random.IntN(len(parts))])
			}
			findings = append(findings, interpret(o))
		}
		told := map[*Finding]int{}
		for _, root := range arrange(findings) {
			told[root]++
			require.NotEqual(t, usual, root.kind)
			for _, effect := range root.Consequences {
				told[effect]++
				require.True(t, root.kind.mayExplain(effect.kind), "%d explains %d", root.kind, effect.kind)
			}
		}
		for _, f := range findings {
			require.LessOrEqual(t, told[f], 1)
			require.True(t, told[f] == 1 || !f.kind.isFault())
		}
	}
}

func FuzzJudgeGuest(f *testing.F) {
	f.Add("@@ time\n1\n@@ oom\n\n@@ size\n1 1\n@@ control-plane\n@@ cloud-init\n{\"v1\":{\"init\":null}}\n" +
		"@@ unit rancher-system-agent\nActiveState=failed\n@@ rancher-exit\n6")
	f.Add("")
	f.Fuzz(func(t *testing.T, output string) {
		reviews := visited(parseProbe(output))
		require.Len(t, reviews, 9)
		conclude(reviews)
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
	for creator, mismatches := range map[string]int{manifest.Creator: 0, "harvester": 1} {
		s := &machine{name: "a", node: node}
		s.VM = &kubevirtv1.VirtualMachine{}
		s.VMI = &kubevirtv1.VirtualMachineInstance{}
		s.VMI.Labels = map[string]string{manifest.CreatorLabel: creator}
		s.VMI.Status.Conditions = []kubevirtv1.VirtualMachineInstanceCondition{
			{Type: kubevirtv1.VirtualMachineInstanceAgentConnected, Status: corev1.ConditionTrue},
		}
		j := judging{usesProvider: true, reviews: map[string]*review{nodeCheck: {}}}
		j.observeProviderID(s)
		assert.Len(t, j.reviews[nodeCheck].observations, mismatches, creator)
	}
}
