package diagnose_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/testkit/standin"
)

// life has what each recording of e2e/life must give, once it has stood for longer than any healthy wait:
// the code and words of the first cause. A healthy one has neither.
var life = map[string]situation{
	"ready":                  {},
	"switched":               {},
	"rolled":                 {},
	"workers-scaled-down":    {},
	"halted-vm-replaced":     {},
	"etcd-scaled-down":       {},
	"control-plane-replaced": {},

	"first-machines-join":       want("NodeMissing", nil, "has no node", "configuring bootstrap node"),
	"rolling-new-machine-joins": want("NodeMissing", nil, "has no node"),
	"drain-held":                want("RancherWaiting", nil, "Pod default/checkout", "exclude-node-draining"),
	"etcd-removal-held":         want("RancherWaiting", nil, "pre-terminate hook", "etcd member"),
	"vm-halted":                 want("VMStopped", nil),
	"creates-fail-job-ended":    want("ImageMissing", nil, "there is no image bank/missing"),
	"creates-fail-machine-gone": want("ImageMissing", nil, "there is no image bank/missing", "keeps replacing"),
	"creates-fail-job-starts":   want("ImageMissing", nil, "there is no image bank/missing", "keeps replacing"),
}

// isFaultAtOnce tells the recordings of a failure from those of a step that is only stuck if it lasts.
func isFaultAtOnce(name string) bool {
	return name == "vm-halted" || strings.HasPrefix(name, "creates-fail")
}

func replay(t *testing.T, name string) (standin.Recording, *cluster) {
	recording := standin.Replay(t, "testdata/life/"+name+".jsonl")
	return recording, &cluster{t: t, rancher: recording.Rancher}
}

func TestTheRecordedLife(t *testing.T) {
	files, _ := filepath.Glob("testdata/life/*.jsonl")
	require.Len(t, files, len(life))
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".jsonl")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			require.Contains(t, life, name)
			recording, c := replay(t, name)
			checks, findings := c.viaRancher()
			if isFaultAtOnce(name) {
				require.Equal(t, life[name].causes, codesOf(findings), reportOf(checks, findings))
			} else {
				require.NotRegexp(t, `(?m)^(Cause|failed)`, reportOf(checks, findings))
			}

			recording.After(20 * time.Minute)
			checks, findings = c.viaRancher()
			report := reportOf(checks, findings)
			// A recording also freezes the steps that other machines were just taking.
			require.Equal(t, life[name].causes, codesOf(findings[:min(len(findings), 1)]), report)
			assert.NotContains(t, report, "skipped VMs in Harvester")
			assert.NotContains(t, report, "skipped nodes and pods")
			assert.NotContains(t, report, "warning what doctor checks")
			for _, word := range life[name].words {
				assert.Contains(t, findings[0].Describe(), word)
			}
		})
	}
}

func TestAHeldDrainBecomesAFaultWithTime(t *testing.T) {
	recording, c := replay(t, "drain-held")
	recording.After(14 * time.Minute)
	_, findings := c.viaRancher()
	assert.Empty(t, codesOf(findings))
	recording.After(16 * time.Minute)
	_, findings = c.viaRancher()
	assert.Equal(t, "RancherWaiting", codesOf(findings))
}
