//go:build guest

package guest

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/qemu"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/local"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/rig"
)

var realGuests = sync.OnceValues(func() (*qemu.Runner, error) { return qemu.Start(context.Background(), rig.TestBed) })

// guestFixture is a machine that boots for real, with a stand-in for Rancher's web server in its reach.
type guestFixture struct {
	*rig.Fixture
	runner  *qemu.Runner
	rancher string
}

const rancherToken = "r4nch3rt0k3n"

func setUpGuest(t *testing.T, image string) *guestFixture {
	runner, err := realGuests()
	require.NoError(t, err)
	g := &guestFixture{Fixture: rig.SetUp(t), runner: runner}
	var cancel context.CancelFunc
	g.Ctx, cancel = context.WithTimeout(t.Context(), 15*time.Minute)
	t.Cleanup(cancel)
	g.Boot(runner.Guest(image))
	t.Cleanup(func() {
		if vm, err := g.VM(context.Background()); err == nil && t.Failed() {
			t.Log(runner.Console(vm))
		}
	})

	g.rancher = g.serveRancher(g.CA)
	g.InstallScript = fmt.Sprintf(`#!/usr/bin/env sh
CATTLE_SERVER=%s
CATTLE_CA_CHECKSUM="%x"
CATTLE_TOKEN="%s"
cat >/root/ca.pem <<'END'
%sEND
echo "install script: $(curl -sS --cacert /root/ca.pem "$CATTLE_SERVER/ping") ${EXPORTED-}" >>/var/log/order
`, g.rancher, sha256.Sum256(g.CA.PEM()), rancherToken, g.CA.PEM())
	return g
}

// serveRancher serves the bed's CA as /cacerts, under a certificate from issuer.
func (g *guestFixture) serveRancher(issuer *local.CA) string {
	listener, err := tls.Listen("tcp", qemu.Host+":0", &tls.Config{
		Certificates: []tls.Certificate{issuer.Issue(qemu.Host, qemu.HostName)},
	})
	require.NoError(g.T, err)
	server := &http.Server{ErrorLog: log.New(io.Discard, "", 0),
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, _ = w.Write(map[string][]byte{"/cacerts": g.CA.PEM(), "/ping": []byte("pong")}[r.URL.Path])
		})}
	go func() { _ = server.Serve(listener) }()
	g.T.Cleanup(func() { _ = server.Close() })
	return "https://" + listener.Addr().String()
}

func (g *guestFixture) awaitCloudInit() {
	require.NoError(g.T, g.runner.AwaitCloudInit(g.Ctx, g.StoredVM()))
	assert.Contains(g.T, g.sh("until cat /run/cloud-init/result.json 2>/dev/null; do sleep 1; done"), `"errors": []`)
}

func (g *guestFixture) awaitPowerOff() {
	require.NoError(g.T, bed.Eventually(g.Ctx, 4*time.Minute, func() error {
		if vm, err := g.VM(g.Ctx); err != nil || vm.Status.Created {
			bed.Sleep(g.Ctx, time.Second)
			return errors.Join(err, errors.New("the guest still runs"))
		}
		return nil
	}))
}

func (g *guestFixture) hasPassword(user, password string) bool {
	return g.sh(fmt.Sprintf(`python3 -W ignore -c 'import base64, crypt, spwd
h = spwd.getspnam("%s").sp_pwdp
print(crypt.crypt(base64.b64decode("%s").decode(), h) == h)'`, user, rig.ToBase64(password))) == "True"
}

// sh runs a script as root in the guest.
func (g *guestFixture) sh(script string) string {
	g.T.Helper()
	result := g.SSH(g.Ctx, "echo "+rig.ToBase64(script)+" | base64 -d | sudo sh -e")
	require.NoError(g.T, result.Err())
	// rancher-machine asks for a terminal, which adds carriage returns.
	return strings.TrimSpace(regexp.MustCompile(`\r|sudo: unable to resolve host.*\n`).ReplaceAllString(result.Output,
		""))
}

func TestGuestOnACompleteImage(t *testing.T) {
	g := setUpGuest(t, qemu.Complete)
	const password = `a: b #c '"$(x)\ é`
	g.Options["ssh-user"] = "ops"
	g.Options["ssh-password"] = password
	g.Options["network-info"] = `{"interfaces":[{"networkName":"net-a"},{"networkName":"net-b"}]}`
	g.Options["user-data"] = rig.ToBase64(`## template: jinja
#cloud-config
#harvester ip-range: 198.51.100.20-198.51.100.29/24, 2001:db8::20/64
#harvester gateway: 198.51.100.1
#harvester dns: 198.51.100.1
#harvester dns-search: corp.example.com, example.com
#harvester mtu: 1400
#harvester routes: [{"to":"203.0.113.0/24","via":"198.51.100.2","metric":50},{"to":"2001:db8:1::/48","via":"2001:db8::2"}]
users: [{name: audit}]
runcmd:
{% if v1.local_hostname.startswith("demo") %}
  - echo "one, Größe" >>/var/log/order
{% endif %}
  - [sh, -c, "echo two >>/var/log/order"]
  - export EXPORTED=kept
`)
	g.MustCreate()
	g.awaitCloudInit()

	assert.Equal(t, "ops", strings.TrimSpace(g.Succeeds(g.SSH(g.Ctx, "whoami"))))
	assert.Equal(t, g.Name, g.sh("hostname"))
	assert.Equal(t, "one, Größe\ntwo\ninstall script: pong kept", g.sh("cat /var/log/order"))
	assert.Equal(t, "audit\nops", g.sh("ls -1 /home"), "the user's list leaves out the image's default user")
	assert.True(t, g.hasPassword("ops", password))

	assert.Regexp(t, `^198\.51\.100\.2\d$`, g.Saved()["IPAddress"])
	assert.Regexp(t, fmt.Sprintf(`eth0 +UP +%s/24 2001:db8::20/64 .*\neth1 +UP +198.51.100.1\d\d/24`,
		g.Saved()["IPAddress"]), g.sh("ip -br address"))
	assert.Contains(t, g.sh("ip route"), "default via 198.51.100.1 dev eth0")
	g.hasRoutesAndMTU()
	assert.Contains(t, g.sh("cat /etc/resolv.conf"), "search corp.example.com example.com")
	assert.NotContains(t, g.runner.MirrorClients(), g.Saved()["IPAddress"], "a complete image needs no package source")
	assert.NotContains(t, g.sh("cat /var/log/cloud-init-output.log"), "installing")

	g.Succeeds(g.Run(g.Ctx, "stop"))
	g.Succeeds(g.Run(g.Ctx, "status"), "Stopped")
	g.Succeeds(g.Run(g.Ctx, "start"))
	g.awaitCloudInit()
	assert.Equal(t, "3", g.sh("wc -l </var/log/order"), "nothing runs again on a second boot")
	g.hasRoutesAndMTU()
	g.MustRemove()
}

func (g *guestFixture) hasRoutesAndMTU() {
	shown := g.sh("ip route; ip -6 route; ip link")
	assert.Regexp(g.T, `203.0.113.0/24 via 198.51.100.2 .*metric 50`, shown)
	assert.Contains(g.T, shown, "2001:db8:1::/48 via 2001:db8::2")
	assert.Contains(g.T, shown, "mtu 1400")
}

func TestGuestWithoutTheAgent(t *testing.T) {
	g := setUpGuest(t, qemu.WithoutAgent)
	g.Options["ssh-user"] = "root"
	g.Options["user-data"] = "#!/bin/sh\r\ncommand -v qemu-ga >>/var/log/order || echo 'no agent yet' >>/var/log/order\r\n"
	g.Options["network-info"] = `{"interfaces":[{"networkName":"net-a","macAddress":"02:00:00:04:00:01"}]}`
	g.Options["network-data"] = `{version: 1, config: [{type: physical, name: lan, mac_address: "02:00:00:04:00:01",
  subnets: [{type: static, address: 198.51.100.40/24, gateway: 198.51.100.1}]}]}`
	g.MustCreate("is ready at 198.51.100.40") // Only the agent can have said so.
	g.awaitCloudInit()
	assert.Contains(t, g.runner.MirrorClients(), "198.51.100.40")
	assert.Equal(t, "no agent yet\ninstall script: pong", g.sh("cat /var/log/order"))
	g.sh("while systemctl show -P ActiveState harvester-packages | grep -q activating; do sleep 1; done; " +
		"! ls /var/lib/harvester-driver/*")
	assert.Equal(t, "debian", g.sh("ls -1 /home"), "the image's default user is there, as it would have been")

	g.diagnoseEachFault()
	g.MustRemove()
}

func TestGuestThatRebootsWhileItsMirrorIsSlow(t *testing.T) {
	g := setUpGuest(t, qemu.WithoutAgent)
	const address = "198.51.100.50"
	release := g.runner.HoldMirror(address)
	g.Options["ssh-user"] = "root"
	g.Options["ip-range"] = address + "/24"
	g.Options["gateway"] = qemu.Host
	// A stand-in for RKE2, which Rancher's agent would start.
	g.Options["user-data"] = rig.ToBase64(`#cloud-config
write_files:
  - path: /etc/systemd/system/rke2-server.service
    content: |
      [Service]
      ExecStart=sh -c 'command -v qemu-ga >/root/found; touch /root/started'
      [Install]
      WantedBy=multi-user.target
runcmd:
  - systemctl enable rke2-server
  - cut -d' ' -f1 /proc/uptime >/root/users-last
`)
	g.InstallScript = "#!/bin/sh\ncut -d' ' -f1 /proc/uptime >/root/ranchers-first\n" +
		"systemctl start --no-block rke2-server\n"
	g.MustCreate()
	g.awaitCloudInit()
	gap, err := strconv.ParseFloat(
		g.sh(`awk 'NR == 1 { first = $1 } END { print $1 - first }' /root/users-last /root/ranchers-first`), 64)
	require.NoError(t, err)
	t.Logf("Rancher's script began %.1f s after the user's last command", gap)
	assert.Equal(t, "activating", g.sh("systemctl show -P ActiveState harvester-packages"),
		"Rancher's script has not waited for the mirror")
	g.sh("test ! -e /root/started; systemd-run --quiet --on-active=2 --timer-property=AccuracySec=1 systemctl poweroff")

	g.awaitPowerOff()
	release()
	require.NoError(t, g.Plugin().Start())
	g.Eventually(func() bool { return g.StoredVM().Status.Ready })
	g.awaitCloudInit()
	assert.Equal(t, "/usr/sbin/qemu-ga", g.sh("until test -e /root/started; do sleep 2; done; cat /root/found"))
}

// diagnoseEachFault breaks the running guest in one way after another.
func (g *guestFixture) diagnoseEachFault() {
	const (
		script = "/usr/local/custom_script/install.sh"
		unit   = "printf '[Service]\\n%s\\n' >/run/systemd/system/%s.service; systemctl daemon-reload; " +
			"systemctl start %[2]s || true"
	)
	diagnose := func(args ...string) rig.Diagnosis { return g.Diagnose(append(args, g.Name)...) }
	store := "--storage-path=" + g.Store
	g.FirstCause(diagnose(store), "InstallScriptNotRun", "neither rancher-system-agent nor RKE2")

	// A stand-in for what Rancher's real script installs.
	g.sh(fmt.Sprintf(unit, "ExecStart=sleep infinity", "rancher-system-agent") + "; cp " + script +
		" /root/script; cp /run/cloud-init/status.json /root/")
	g.sh("touch /root/mark")
	for _, source := range []string{store, "--ssh-key=" + g.File("id_rsa"), "--ssh-key=" + g.keyDownload()} {
		healthy := diagnose(source)
		assert.True(g.T, healthy.OK, healthy.Text)
		assert.NotRegexp(g.T, `(?s)"name": "`+g.Name+`[^}]*"skipped"`, healthy.Text)
	}
	assert.Empty(g.T,
		g.sh("find / /tmp -xdev -type f -newer /root/mark ! -path '/var/log/*' ! -path '/var/lib/systemd/*'"),
		"diagnose stores nothing")

	pointAt := func(server string) string {
		return "sed -i 's|^CATTLE_SERVER=.*|CATTLE_SERVER=" + server + "|' " + script
	}
	restore := "cp /root/script " + script
	for _, c := range []struct{ code, seen, breaks, mends string }{
		{"NoDefaultRoute", "RancherUnreachable", "ip route del default; " + pointAt("https://203.0.113.1"),
			"ip route add default via " + qemu.Host + "; " + restore},
		{"RancherUnresolved", "Could not resolve", pointAt("https://rancher.invalid"), restore},
		{"RancherUnreachable", "connect", pointAt("https://" + qemu.Host + ":1"), restore},
		{"RancherUnverified", "certificate", pointAt(g.serveRancher(local.NewCA("Another CA"))), restore},
		{"ClockSkew", "RancherUnverified", "date -s '+10 days'", "date -s '-10 days'"},
		{"PackageMissing", "lacks iptables", "mv /usr/sbin/iptables /root/", "mv /root/iptables /usr/sbin/"},
		{"PackageMissing", "lacks qemu-guest-agent", "mv /usr/sbin/qemu-ga /root/", "mv /root/qemu-ga /usr/sbin/"},
		{"PackageMissing", "lacks apparmor-parser", "ln -s /bin/true /usr/bin/zypper", "rm /usr/bin/zypper"},
		{"CloudInitFailed", "scripts-user",
			"cd /var/lib/cloud/instance; mv scripts /root/; mkdir scripts; " +
				"printf '#!/bin/sh\\nexit 3\\n' >scripts/fails; chmod +x scripts/fails; rm sem/config_scripts_user; " +
				"cloud-init modules --mode final || true",
			"cp /root/status.json /run/cloud-init/status.json"},
		{"ServiceFailed", "cannot join with [hidden]", fmt.Sprintf(unit,
			`Type=oneshot\nExecStart=sh -c "echo cannot join with `+rancherToken+`; sleep 1; exit 1"`, "rke2-agent"),
			"systemctl reset-failed rke2-agent"},
		{"OutOfMemory", "(kube-apiserver)",
			"cp /bin/sleep /root/kube-apiserver; systemd-run -p OOMScoreAdjust=1000 /root/kube-apiserver 600; " +
				"sleep 3; echo f >/proc/sysrq-trigger; sleep 2", "true"},
		{"ControlPlaneTooSmall", "OutOfMemory", "mkdir -p /var/lib/rancher/rke2/server", "true"},
	} {
		g.sh(c.breaks)
		found := diagnose(store)
		g.FirstCause(found, c.code, c.seen)
		assert.NotContains(g.T, found.Text, rancherToken)
		g.sh(c.mends)
	}
}

// keyDownload is the zip that Rancher offers for a machine.
func (g *guestFixture) keyDownload() string {
	return g.Write("key.zip", local.Zipped(g.T, map[string][]byte{
		g.Name + "/id_rsa":      g.Read(g.File("id_rsa")),
		g.Name + "/config.json": []byte(`{"SSHUser":"root","SSHPort":22}`),
	}))
}
