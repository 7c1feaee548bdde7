package diagnose

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/guest/cloudinit"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// probeHere runs the real script and curl, with a folder in place of the guest's files, and a stand-in for systemd.
func probeHere(t *testing.T, files map[string]string, variables ...string) sections {
	return probeAfter(t, "", files, variables...)
}

func probeAfter(t *testing.T, assignments string, files map[string]string, variables ...string) sections {
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("this needs curl")
	}
	root := t.TempDir()
	files["bin/systemctl"] = "#!/bin/sh\necho LoadState=loaded\n" +
		"[ \"$3\" != \"$CRASHING\" ] || printf 'SubState=auto-restart\\nNRestarts=9\\n'\n"
	files["bin/journalctl"] = "#!/bin/sh\necho \"$5 says no\"\n"
	files["bin/dmesg"] = "#!/bin/sh\n"
	for name, content := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700))
		content = strings.ReplaceAll(content, "ROOT", root)
		require.NoError(t, os.WriteFile(filepath.Join(root, name), []byte(content), 0o700))
	}
	moved := strings.NewReplacer("/usr/local/custom_script", root, "/etc/harvester-driver", root+"/ignition",
		"/etc/rancher", root+"/etc", "/var/lib/rancher", root+"/lib", "/proc/sys/net/bridge", root+"/bridge",
		"/var/log", root+"/log")
	command := exec.CommandContext(t.Context(), "sh", "-s")
	command.Dir = root
	command.Stdin = strings.NewReader(assignments + moved.Replace(cloudinit.PackagesScript+probeScript))
	command.Env = append(variables, "PATH="+root+"/bin:"+os.Getenv("PATH"))
	output, err := command.Output()
	require.NoError(t, err)
	return parseProbe(string(output))
}

func findingsOf(probed sections, checkName string) (found []*Finding) {
	for _, v := range visited(probed) {
		if v.Name == "a: "+checkName {
			_, found = conclude([]*review{v})
		}
	}
	return found
}

func TestTheProbeVerifiesRancherAsItsScriptDoes(t *testing.T) {
	var ca []byte
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write(ca)
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	ca = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	right := fmt.Sprintf("CATTLE_CA_CHECKSUM=\"%x\"\n", sha256.Sum256(ca))
	stale := "CATTLE_CA_CHECKSUM=\"0123\"\n"

	for name, c := range map[string]struct {
		script      string
		systemTrust bool
		code        problem.Code
	}{
		"strict":                          {right + `STRICT_VERIFY="true"`, false, ""},
		"strict, with no CA":              {"export STRICT_VERIFY='true'", true, problem.StrictWithoutCA},
		"strict, with a stale CA":         {stale + `STRICT_VERIFY="true"`, true, problem.RancherUnverified},
		"not strict, with a stale CA":     {stale + `STRICT_VERIFY="false"`, true, ""},
		"not strict, and nothing trusted": {stale, false, problem.RancherUnverified},
	} {
		var variables []string
		if c.systemTrust {
			variables = []string{"CURL_CA_BUNDLE=system.pem"}
		}
		files := map[string]string{
			"install.sh": "CATTLE_SERVER=" + server.URL + "\n" + c.script + "\n", "system.pem": string(ca),
		}
		found := findingsOf(probeHere(t, files, variables...), "Rancher's URL")
		if c.code == "" {
			assert.Empty(t, found, name)
		} else if assert.Len(t, found, 1, name) {
			assert.Equal(t, c.code, found[0].Code, name)
		}
	}
}

func TestTheProbeNamesTheStatusOfRanchersIngress(t *testing.T) {
	for _, status := range []int{http.StatusForbidden, http.StatusServiceUnavailable} {
		server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }))
		script := "CATTLE_SERVER=" + server.URL + "\nCATTLE_CA_CHECKSUM=0123\nSTRICT_VERIFY=true\n"
		found := findingsOf(probeHere(t, map[string]string{"install.sh": script}), "Rancher's URL")
		server.Close()
		require.Len(t, found, 1)
		assert.Equal(t, problem.RancherUnreachable, found[0].Code)
		assert.Contains(t, found[0].Evidence[0], fmt.Sprint(status))
	}
}

func TestTheProbeTakesAProxyOnlyIfTheScriptExportsIt(t *testing.T) {
	for form, login := range map[string]string{
		`HTTPS_PROXY="http://me:it's@%s"`:           "",
		`export HTTPS_PROXY='http://me:it'\''s@%s'`: "Basic " + base64.StdEncoding.EncodeToString([]byte("me:it's")),
	} {
		logins := make(chan string, 8)
		proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			logins <- r.Header.Get("Proxy-Authorization")
			w.WriteHeader(http.StatusForbidden)
		}))
		probeHere(t, map[string]string{
			"install.sh": "CATTLE_SERVER=https://127.0.0.1:1\n" + fmt.Sprintf(form, proxy.Listener.Addr()) + "\n",
		})
		proxy.Close()
		close(logins)
		assert.Equal(t, login, <-logins, form)
	}
}

func TestK3sIsJudgedAsRKE2Is(t *testing.T) {
	for _, unit := range []string{"k3s", "k3s-agent", "rke2-agent"} {
		found := findingsOf(probeHere(t, map[string]string{}, "CRASHING="+unit), "services")
		require.Len(t, found, 1, unit)
		assert.Equal(t, []string{"It has restarted 9 times", "--unit=" + unit + " says no"}, found[0].Evidence)
	}
	for name, c := range map[string]struct {
		files          map[string]string
		isControlPlane bool
	}{
		"K3s": {map[string]string{"lib/k3s/server/token": ""}, true},
		"a worker": {
			map[string]string{"etc/rke2/config.yaml": "data-dir: ROOT/data\n", "data/agent/x": ""}, false,
		},
		"a custom directory": {
			map[string]string{
				"etc/rke2/config.yaml.d/50-rancher.yaml": "{\n  \"data-dir\": \"ROOT/data\",\n}", "data/server/x": "",
			}, true,
		},
	} {
		assert.Equal(t, c.isControlPlane, probeHere(t, c.files).has("control-plane"), name)
	}
}

func TestAZipServesOnlyItsOwnMachine(t *testing.T) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for name, content := range map[string]string{
		"shop-a/id_rsa": "key", "shop-a/config.json": `{"IPAddress":"192.0.2.5"}`,
	} {
		file, err := archive.Create(name)
		require.NoError(t, err)
		fmt.Fprint(file, content)
	}
	request := Request{KeyFile: filepath.Join(t.TempDir(), "a.zip")}
	require.NoError(t, errors.Join(archive.Close(), os.WriteFile(request.KeyFile, packed.Bytes(), 0o600)))

	own, err := savedLogin(request, "shop-a", true)
	require.NoError(t, err)
	assert.Equal(t, "192.0.2.5", own.IPAddress)
	_, err = savedLogin(request, "shop-b", true)
	assert.ErrorContains(t, err, "belongs to another machine")
}

func TestTheProbeNamesThePackageWithBrNetfilter(t *testing.T) {
	for answer, isMissing := range map[string]bool{"exit 1": true, "exit 0": false} {
		probed := probeHere(t, map[string]string{
			"bin/dnf": "#!/bin/sh\n", "bin/uname": "#!/bin/sh\necho 6.12.0\n", "bin/modprobe": "#!/bin/sh\n" + answer,
		})
		assert.Equal(t, isMissing, strings.Contains(probed["missing"], "kernel-modules-extra-6.12.0"), answer)
	}
}
