package diagnose_test

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/diagnose"
)

// inside is how a guest differs from a healthy one.
type inside struct {
	// Unreachable is why SSH fails.
	Unreachable string
	Units       map[string]unit
	// Files are by their paths.
	Files map[string]string
	// Curl is the outcome of a request for Rancher's /ping.
	Curl struct {
		Exit  int
		Error string
	}
	KernelLog                        string
	NoDefaultRoute, StrictWithoutCA  bool
	ScriptIsRunning                  bool
	Missing, ExpiredCertificates     []string
	ClockOffSeconds, DiskUsedPercent int
}

type unit struct {
	// State is active, activating, failed, inactive or absent.
	State, Journal string
	Restarts       int
}

// standInTools answer for a guest's own programs, from files in ROOT. They are shell functions, which is quicker.
const standInTools = `
have() { true; }
missing_packages() { cat ROOT/missing; }
systemctl() { cat "ROOT/unit-$3" 2>/dev/null || printf 'LoadState=not-found\nActiveState=inactive\nNRestarts=0\n'; }
journalctl() { tail -n "${4#--lines=}" "ROOT/journal-${5#--unit=}" 2>/dev/null; }
ip() { cat ROOT/routes; }
dmesg() { cat ROOT/dmesg; }
df() { cat ROOT/df; }
date() { cat ROOT/time; }
nproc() { echo 2; }
openssl() { false; }
curl() { cat ROOT/curl-error >&2; return "$(cat ROOT/curl-exit)"; }
`

// probe runs the real script in a stand-in for a machine's guest. Nothing in it reaches the network.
func (c *cluster) probe(machine string) (string, error) {
	guest := c.insides[machine]
	if guest.Unreachable != "" {
		return "", errors.New(guest.Unreachable)
	}
	root := c.t.TempDir()
	for name, content := range guest.files(strings.Contains(machine, "-cp-")) {
		path := filepath.Join(root, name)
		assert.NoError(c.t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)))
	}
	moved := strings.NewReplacer("ROOT", root, "/var/", root+"/var/", "/run/", root+"/run/", "/etc/", root+"/etc/",
		"/proc/", root+"/proc/", "/usr/local/custom_script", root)
	command := exec.CommandContext(c.t.Context(), "sh", "-s")
	command.Stdin = strings.NewReader(moved.Replace(standInTools + diagnose.ProbeScript))
	output, err := command.Output()
	text := strings.ReplaceAll(string(output), root, "")
	if guest.ScriptIsRunning {
		text += "\n@@ install-script\nrunning\n"
	}
	return text, err
}

func (g inside) files(isControlPlane bool) map[string]string {
	files := map[string]string{
		"missing": strings.Join(g.Missing, " "), "dmesg": g.KernelLog, "routes": "default via 192.0.2.1 dev eth0\n",
		"df":   fmt.Sprintf("/dev/vda1 40G 1G 1G %d%% /\n", cmp.Or(g.DiskUsedPercent, 20)),
		"time": fmt.Sprint(time.Now().Unix() + int64(g.ClockOffSeconds)), "proc/meminfo": "MemTotal: 3990000 kB\n",
		"curl-exit": fmt.Sprint(g.Curl.Exit), "curl-error": g.Curl.Error,
		"install.sh":                  "CATTLE_SERVER=https://rancher.example.com\n",
		"/run/cloud-init/status.json": `{"v1": {"modules-final": {"finished": 1}}}`,
	}
	if g.NoDefaultRoute {
		files["routes"] = ""
	}
	if g.StrictWithoutCA {
		files["install.sh"] += "STRICT_VERIFY=true\n"
	}
	units := map[string]unit{"rancher-system-agent": {State: "active"}, "rke2-agent": {State: "active"}}
	if isControlPlane {
		files["/var/lib/rancher/rke2/server/token"] = ""
		units["rke2-server"], units["rke2-agent"] = units["rke2-agent"], unit{State: "absent"}
	}
	maps.Copy(units, g.Units)
	for name, u := range units {
		if u.State != "absent" {
			files["unit-"+name] = fmt.Sprintf("LoadState=loaded\nActiveState=%s\nNRestarts=%d\n", cmp.Or(u.State, "active"), u.Restarts)
			files["journal-"+name] = u.Journal + "\n"
		}
	}
	for _, name := range g.ExpiredCertificates {
		files[fmt.Sprintf("/var/lib/rancher/rke2/server/tls/%s/%[1]s.crt", name)] = "expired"
	}
	maps.Copy(files, g.Files)
	return files
}
