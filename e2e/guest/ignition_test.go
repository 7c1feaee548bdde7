//go:build guest

package guest

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/qemu"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/rig"
)

// awaitBoot waits until systemd has run all that it was to run.
func (g *guestFixture) awaitBoot() {
	require.NoError(g.T, bed.Eventually(g.Ctx, 8*time.Minute, func() error {
		bed.Sleep(g.Ctx, time.Second)
		console := g.runner.Console(g.StoredVM())
		require.False(g.T, strings.Contains(console, "Ignition failed"))
		if !strings.Contains(console, "login:") {
			return errors.New("the guest shows no login prompt")
		}
		return g.SSH(g.Ctx, "true").Err()
	}))
	g.sh("systemctl is-system-running --wait || true")
}

// The guest is Debian with the real Ignition, and stands in for Flatcar and CoreOS.
func TestGuestWithIgnition(t *testing.T) {
	g := setUpGuest(t, qemu.Ignition)
	const password = `a: b #c '"$(x)`
	g.Options["ssh-user"] = "core"
	g.Options["ssh-password"] = password
	g.Options["user-data"] = rig.ToBase64(`#cloud-config
#harvester wait-for: running
#harvester ip-range: 198.51.100.60-198.51.100.61/24, 2001:db8::60/64
#harvester exclude: 198.51.100.60
#harvester gateway: 198.51.100.1
#harvester dns: 198.51.100.1
#harvester dns-search: corp.example.com
#harvester mtu: 1400
#harvester routes: [{"to":"203.0.113.0/24","via":"198.51.100.2","metric":50},{"to":"2001:db8:1::/48","via":"2001:db8::2"}]
{
  "ignition": {"version": "3.2.0"},
  "passwd": {"users": [{"name": "core", "groups": ["adm"]}]},
  "storage": {"files": [{"path": "/var/log/order", "contents": {"source": "data:,the%20user's%20file%0A"}}]},
  "systemd": {"units": [{"name": "harvester-install.service", "dropins": [{"name": "a.conf", "contents": "[Service]\nEnvironment=EXPORTED=drop-in\n"}]}]}
}`)
	g.MustCreate("is ready at 198.51.100.61")
	g.awaitBoot()

	const ranOnce = "the user's file\ninstall script: pong drop-in"
	assert.Equal(t, ranOnce, g.sh("cat /var/log/order"))
	assert.Equal(t, g.Name, g.sh("hostname"))
	assert.Equal(t, "core adm", strings.TrimSpace(g.Succeeds(g.SSH(g.Ctx, "id -nG"))))
	assert.True(t, g.hasPassword("core", password))
	g.sh("! touch /usr/local/anything")
	g.hasRoutesAndMTU()
	assert.Regexp(t, `Search Domains: corp.example.com`, g.sh("networkctl --no-pager status --all | cat"))

	store := "--storage-path=" + g.Store
	g.FirstCause(g.Diagnose(store, g.Name), "InstallScriptNotRun", "journalctl -u harvester-install")
	// A stand-in for what Rancher's real script installs.
	g.sh("printf '[Service]\\nExecStart=sleep infinity\\n' >/run/systemd/system/rancher-system-agent.service; " +
		"systemctl daemon-reload")
	healthy := g.Diagnose(store, g.Name)
	assert.True(t, healthy.OK, healthy.Text)
	assert.NotRegexp(t, `(?s)"name": "`+g.Name+`[^}]*"skipped"`, healthy.Text)

	g.sh("systemd-run --quiet --on-active=1 --timer-property=AccuracySec=1 systemctl poweroff")
	g.awaitPowerOff()
	require.NoError(t, g.Plugin().Start())
	g.awaitBoot()
	assert.Equal(t, ranOnce, g.sh("cat /var/log/order"), "nothing runs again on a second boot")

	g.sh("cd /etc/harvester-driver; rm install.done; echo 'echo refused $CATTLE_TOKEN; sleep 1; exit 3' >>install.sh; ! systemctl restart harvester-install")
	g.FirstCause(g.Diagnose(store, g.Name), "InstallScriptFailed", "refused [hidden]")
	g.sh("systemd-run --quiet --on-active=1 --timer-property=AccuracySec=1 systemctl poweroff -f")
	g.MustRemove()
}
