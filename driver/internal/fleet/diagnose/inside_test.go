package diagnose

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

func visited(probed sections) []*review {
	return guest{visit: &visit{sections: probed}, name: "a"}.observe()
}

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
		"RancherUnreachable":                  {"rancher-exit": "22", "rancher-error": "curl: (22) The requested URL returned error: 403"},
		"CloudInitFailed": {"cloud-init": `{"v1": {"modules-final": {"finished": 1}, "init": {"recoverable_errors":
			{"WARNING": ["Ignoring jinja template for part-001: Unable to parse Jinja template"]}}}}`},
		"DiskFull > ServiceFailed":      {"disk": "/dev/vda1 40G 40G 0 100% /", "unit rke2-server": "ActiveState=failed"},
		"RancherUnresolved":             {"rancher-exit": "6"},
		"ClockSkew > RancherUnverified": {"time": fmt.Sprint(now.Unix() - 200), "rancher-exit": "60"},
		"StrictWithoutCA":               {"strict-without-ca": ""},
		"PackageMissing, ServiceFailed": {"missing": "iptables", "unit rke2-server": "ActiveState=failed"},
		"ServiceFailed":                 {"unit k3s": "ActiveState=activating\nNRestarts=4"},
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
		assert.Equal(t, want, causesOf(guest{visit: &visit{sections: probed, began: now, ended: now}, name: "a"}.observe()))
	}
}

// Each is rebuilt from the report that it is named after.
func TestAServiceThatRunsAndFailsIsQuoted(t *testing.T) {
	const running, absent = "LoadState=loaded\nActiveState=active\nNRestarts=0", "LoadState=not-found"
	for name, c := range map[string]struct {
		probed sections
		words  string
	}{
		"rancher-53981": {sections{
			"unit rancher-system-agent": running, "unit rke2-server": running,
			"log rancher-system-agent": strings.Repeat(`level=error msg="secret received was too old, requeuing"`+"\n", 8),
		}, "too old"},
		"rancher-33207": {sections{
			"unit rancher-system-agent": running, "unit rke2-server": absent,
			"log rancher-system-agent": strings.Repeat(`level=info msg="Pulling image"`+"\n"+
				`level=error msg="error while staging: MANIFEST_UNKNOWN"`+"\n"+
				`level=error msg="error applying plan: MANIFEST_UNKNOWN, requeuing"`+"\n", 2),
		}, "MANIFEST_UNKNOWN"},
		"harvester-4445": {sections{
			"unit rancher-system-agent": running, "unit rke2-server": "ActiveState=activating\nNRestarts=12",
			"log rke2-server": `level=fatal msg="failed to get runtime image: no such host"`,
		}, "runtime image"},
	} {
		t.Run(name, func(t *testing.T) {
			reviews := visited(c.probed)
			waits := &review{}
			waits.seeOn("a", observation{
				Problem: problem.New(problem.NotJoined, "it has not joined"), kind: overdue, awaits: []part{wholeMachine},
			})
			_, roots := conclude(append(reviews, waits))
			require.Len(t, roots, 1)
			assert.NotEqual(t, problem.NotJoined, roots[0].Code)
			assert.Contains(t, roots[0].Describe(), c.words)
		})
	}
}
