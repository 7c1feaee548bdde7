package cloudinit

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// runPackagesScript runs the script among stand-ins for the named commands, and returns their calls.
// A name that ends in ! stands for a command that fails.
func runPackagesScript(t *testing.T, appArmor string, commands ...string) []string {
	bin := t.TempDir()
	replacement := func(name, body string) {
		require.NoError(t, os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+body+"\n"), 0o755))
	}
	for _, tool := range []string{"date", "env", "grep"} {
		real, err := exec.LookPath(tool)
		require.NoError(t, err)
		require.NoError(t, os.Symlink(real, filepath.Join(bin, tool)))
	}
	replacement("timeout", `[ "$3" -le 300 ] && shift 3 && BOUNDED=yes exec "$@"`)
	replacement("uname", "echo 6.12.0-55.el10")
	replacement("systemctl", `[ "$1" != is-active ] && echo "systemctl $*" >>"$CALLS"`)
	for _, command := range commands {
		name, fails := strings.CutSuffix(command, "!")
		if name == "modprobe" { // It only asks.
			replacement(name, fmt.Sprintf("! %t", fails))
			continue
		}
		replacement(name, fmt.Sprintf(`echo "${BOUNDED:-UNBOUNDED }%s $*" >>"$CALLS"; ! %t`, name, fails))
	}
	enabled := filepath.Join(bin, "enabled")
	calls := filepath.Join(bin, "calls")
	require.NoError(t, errors.Join(os.WriteFile(enabled, []byte(appArmor), 0o600), os.WriteFile(calls, nil, 0o600)))

	// A folder that does not exist is as unwritable as a read-only one, even for root.
	moved := strings.NewReplacer(
		"/sys/module/apparmor/parameters/enabled", enabled,
		"-w /usr/lib", "-w "+filepath.Join(bin, "absent"),
		"/proc/sys/net/bridge", filepath.Join(bin, "absent"),
	)
	script := exec.Command("/bin/sh", "-c", moved.Replace(PackagesScript)+"start_agent; install_missing")
	script.Env = []string{"PATH=" + bin, "CALLS=" + calls}
	output, err := script.CombinedOutput()
	require.NoError(t, err, "%s", output)
	made, err := os.ReadFile(calls)
	require.NoError(t, err)
	withoutOptions := regexp.MustCompile(`(?m)^yes| -o \S+| -\S+`).ReplaceAllString(string(made), "")
	return strings.FieldsFunc(withoutOptions, func(c rune) bool { return c == '\n' })
}

func TestInstallsOnlyWhatIsMissing(t *testing.T) {
	const start = "systemctl start qemu-guest-agent"
	for name, c := range map[string]struct {
		appArmor string
		commands []string
		want     []string
	}{
		"complete": {"Y", []string{"zypper", "qemu-ga", "iptables", "apparmor_parser"}, []string{start}},
		"apt": {
			"Y", []string{"apt-get", "dpkg"},
			[]string{"dpkg", "apt-get update", "apt-get install qemu-guest-agent", "apt-get install iptables"},
		},
		"dnf": {"N", []string{"dnf", "qemu-ga"}, []string{start, "dnf install iptables"}},
		"zypper with AppArmor": {
			"Y", []string{"zypper", "iptables"},
			[]string{"zypper install qemu-guest-agent", "zypper install apparmor-parser"},
		},
		"zypper, no AppArmor": {"N", []string{"zypper", "iptables", "qemu-ga"}, []string{start}},
		"read-only root": {
			"N", []string{"zypper", "transactional-update", "qemu-ga"},
			[]string{start, "transactional-update pkg install iptables", "transactional-update apply"},
		},
		"read-only, no source": {
			"N", []string{"zypper", "transactional-update!", "qemu-ga"},
			[]string{start, "transactional-update pkg install iptables"},
		},
		"air-gapped": {
			"N", []string{"dnf!"}, []string{"dnf install qemu-guest-agent", "dnf install iptables"},
		},
		"RHEL 10, which lacks br_netfilter": {
			"N", []string{"dnf", "iptables", "qemu-ga", "modprobe!"},
			[]string{start, "dnf install kernel-modules-extra-6.12.0-55.el10"},
		},
		"RHEL 9, which has it": {"N", []string{"dnf", "iptables", "qemu-ga", "modprobe"}, []string{start}},
		"no package manager":   {"Y", nil, []string{}},
	} {
		assert.Equal(t, c.want, runPackagesScript(t, c.appArmor, c.commands...), name)
	}
}

func TestGuestPackagesOff(t *testing.T) {
	for choice, want := range map[string]bool{"": true, "off": false} {
		parts, _ := compose(t, spec.Values{"guest-packages": choice})
		assert.Equal(t, want, slices.ContainsFunc(parts, func(p part) bool {
			return bytes.Contains(p.body, []byte("install_package"))
		}))
	}
}
