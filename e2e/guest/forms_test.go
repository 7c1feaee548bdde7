//go:build guest

package guest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	textunicode "golang.org/x/text/encoding/unicode"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/local"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/rig"
)

// consumed is what cloud-init's own code makes of user data.
type consumed struct {
	Config                       map[string]any
	Scripts, Boothooks, Warnings []string
}

func consume(f *rig.Fixture, userData []byte) (result consumed) {
	root := filepath.Join(f.Root, ".cache", "guest", "root")
	command := exec.CommandContext(f.Ctx, "chroot", root, "/usr/bin/python3", "-B", "-c",
		string(f.Read("testdata/consume.py")))
	command.Env = []string{"PATH=/usr/bin:/usr/sbin", "LC_ALL=C.UTF-8"}
	command.Stdin = bytes.NewReader(userData)
	command.Stderr = f.T.Output()
	output, err := command.Output()
	require.NoError(f.T, err)
	require.NoError(f.T, json.Unmarshal(output, &result))
	return result
}

func TestGuestCloudInitReadsEveryForm(t *testing.T) {
	const (
		body     = "runcmd: [touch /one, [touch, /two]]\n"
		config   = "#cloud-config\n" + body
		commands = "touch /one\n'touch' '/two'\n"
		script   = "#!/bin/sh\ntouch /größe\n"
		template = "{% if v1.local_hostname %}\nruncmd: [touch /{{ v1.local_hostname }}]\n{% endif %}\n"
	)
	included := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, config)
	}))
	t.Cleanup(included.Close)
	encoder := textunicode.UTF16(textunicode.LittleEndian, textunicode.UseBOM).NewEncoder()
	utf16, err := encoder.String(strings.ReplaceAll(script, "\n", "\r\n"))
	require.NoError(t, err)
	multipart := "Content-Type: multipart/mixed; boundary=\"b\"\nMIME-Version: 1.0\n\n" +
		"--b\nContent-Type: text/cloud-config\n\n" + body +
		"--b\nContent-Type: text/x-shellscript\nContent-Disposition: attachment; filename=\"setup.sh\"\n" +
		"Content-Transfer-Encoding: base64\n\n" + rig.ToBase64(script) + "\n" +
		"--b\nContent-Type: text/cloud-config\nMerge-Type: list(append)+dict(recurse_list)\n\n## template: jinja\n" +
		"#cloud-config\n" + template +
		"--b\nContent-Type: application/x-gzip\nContent-Transfer-Encoding: base64\n\n" +
		rig.ToBase64(local.Gzipped("#!/bin/sh\ntouch /packed\n")) + "\n--b--\n"
	inMultipart := []string{"touch /packed", commands + "touch /guest\n", script}

	for name, c := range map[string]struct {
		userData, file string
		runs           []string // In this order, and before Rancher's script.
		config         map[string]any
		boothook       string
		schemaRefuses  bool
	}{
		"none":         {},
		"cloud-config": {userData: config, runs: []string{commands}},
		"no header, indented": {
			userData: "\n    packages:\n      - jq\n    " + body + "  ",
			runs:     []string{commands},
			config:   map[string]any{"packages": []any{"jq"}},
		},
		"no header, base64": {userData: rig.ToBase64("    " + body), runs: []string{commands}},
		"byte-order mark and CRLF": {
			userData: "\ufeff" + strings.ReplaceAll(config, "\n", "\r\n"), runs: []string{commands},
		},
		"gzip":                   {userData: rig.ToBase64(local.Gzipped(config)), runs: []string{commands}},
		"script":                 {userData: script, runs: []string{script}},
		"script in UTF-16":       {userData: rig.ToBase64(utf16), runs: []string{script}},
		"script after an option": {userData: "#harvester spread: off\n" + script, runs: []string{script}},
		"template": {
			userData: "## template: jinja\n#cloud-config\n" + template, runs: []string{"touch /guest\n"},
		},
		"template with no header": {
			userData: "## template: jinja\n#harvester spread: off\n" + template, runs: []string{"touch /guest\n"},
		},
		"template of a script": {
			userData: "## template: jinja\n#!/bin/sh\ntouch /{{ v1.local_hostname }}\n",
			runs:     []string{"#!/bin/sh\ntouch /guest"},
		},
		"boothook": {
			userData: "#cloud-boothook\n#!/bin/sh\ntrue hook\n", boothook: "#!/bin/sh\ntrue hook\n",
		},
		"include": {userData: "#include\n" + included.URL + "\n", runs: []string{commands}},
		"archive": {
			userData: "#cloud-config-archive\n- content: |\n    #cloud-config\n    " + body,
			runs:     []string{commands},
		},
		"multipart": {userData: multipart, runs: inMultipart},
		"multipart with CRLF, gzip": {
			userData: rig.ToBase64(local.Gzipped(strings.ReplaceAll(multipart, "\n", "\r\n"))), runs: inMultipart,
		},
		"empty lists": {userData: "#cloud-config\nruncmd:\nwrite_files:\n", schemaRefuses: true},
		"a file beside the data": {
			userData: config,
			file:     "#cloud-config\nruncmd: [touch /three]\n",
			runs:     []string{commands + "touch /three\n"},
		},
		"a file too large unpacked": {
			file: "#cloud-config\nfinal_message: " + strings.Repeat("x", 1_100_000) + "\n" + body,
			runs: []string{commands},
		},
		"the user's own list of keys": {
			userData: "ssh_authorized_keys: [ssh-ed25519 AAAA]\nssh_pwauth: false\n",
			config:   map[string]any{"ssh_pwauth": false},
		},
		"a last line of dashes":         {userData: config + "---\n", runs: []string{commands}},
		"a header that is almost right": {userData: "#!cloud-config\n" + body, runs: []string{commands}},
		"a comment like an include":     {userData: "#include the agent\n" + body, runs: []string{commands}},
		"JSON with escaped slashes":     {userData: `{"runcmd": ["touch \/one"]}`, runs: []string{"touch /one\n"}},
		"tabs that PyYAML refuses": {
			userData: "package_update:\tyes\t# Why not\n" + body,
			runs:     []string{commands},
			config:   map[string]any{"package_update": true},
		},
		"YAML 1.1": {
			userData: "package_update: yes\nfinal_message: &m \"on\"\nwrite_files: [{path: /a, permissions: '0644', content: *m}]\npower_state: {mode: reboot, timeout: 010, delay: 1:30}\n",
			config: map[string]any{
				"package_update": true, "final_message": "on",
				"write_files": []any{map[string]any{"path": "/a", "permissions": "0644", "content": "on"}},
				"power_state": map[string]any{"mode": "reboot", "timeout": 8.0, "delay": 90.0},
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := rig.SetUp(t)
			f.Options["user-data"] = c.userData
			f.Options["ssh-password"] = "secret"
			if c.file != "" {
				f.Options["cloud-config"] = f.Write("cloud-config", []byte(c.file))
			}
			f.MustCreate()
			got := consume(f, f.StoredSecret().Data["userdata"])

			assert.Equal(t, c.schemaRefuses, len(got.Warnings) > 0, "%.500s", got.Warnings)
			assert.Equal(t, f.Name, got.Config["hostname"])
			assert.Contains(t, got.Config["ssh_authorized_keys"],
				strings.TrimSpace(string(f.Read(f.File("id_rsa.pub")))))
			assert.Subset(t, got.Config, c.config)
			assert.Equal(t, c.boothook, strings.Join(got.Boothooks, ""))

			const runsInstallScript = "sh /usr/local/custom_script/install.sh"
			rest := strings.Join(got.Scripts, "")
			assert.Equal(t, 1, strings.Count(rest, runsInstallScript))
			assert.True(t, strings.HasSuffix(rest, runsInstallScript+"\n"), "Rancher's script is last")
			for _, expected := range slices.Concat([]string{"useradd", "echo joining the cluster"}, c.runs,
				[]string{"install_missing"}) {
				var found bool
				_, rest, found = strings.Cut(rest, expected)
				require.True(t, found, "%q is missing or out of order in %q", expected, got.Scripts)
			}
		})
	}
}
