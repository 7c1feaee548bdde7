package cloudinit

import (
	"bytes"
	"fmt"
	"maps"
	mathrand "math/rand/v2"
	"net/mail"
	"net/textproto"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/decode"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/testkit/savedas"
)

const (
	machineKey    = "ssh-rsa AAAA"
	installScript = "echo 'joining'\n"
)

// ranchersFile is what rancher-machine writes.
var ranchersFile = fmt.Sprintf(
	"#cloud-config\nhostname: web-1\nruncmd:\n- sh %s\nwrite_files:\n- content: %q\n  encoding: gzip+b64\n  path: %[1]s\n  permissions: \"0644\"\n",
	InstallScriptPath, savedas.Gzip(installScript))

// compose returns the parts that the guest would get.
func compose(t *testing.T, values spec.Values) ([]part, problem.Report) {
	maps.Copy(values, spec.Values{"image-name": "img", "disk-size": "20", "network-name": "net"})
	s, report := spec.Parse("web-1", values)
	s.CloudConfig = []byte(ranchersFile)
	userData, composed := Compose(s, spec.Login{MachineID: "id", PublicKey: machineKey}, nil, 1<<20)
	report.Merge(composed)

	text, err := decode.UserData(userData)
	require.NoError(t, err)
	message, err := mail.ReadMessage(bytes.NewReader(text))
	require.NoError(t, err)
	var parts []part
	require.NoError(t, collectLeaves(textproto.MIMEHeader(message.Header), message.Body, -1, &parts))
	return parts, report
}

func requireInstallScriptRunsOnceAndLast(t *testing.T, parts []part) {
	last := slices.MaxFunc(parts, func(a, b part) int { return strings.Compare(a.filename(), b.filename()) })
	require.True(t, bytes.HasSuffix(last.body, []byte("exec sh "+InstallScriptPath+"\n")))
	for _, p := range parts {
		require.True(t, p.filename() == last.filename() || !bytes.Contains(p.body, []byte("sh "+InstallScriptPath)))
	}
}

// randomConfig has values whose meaning any rewriting in YAML 1.2 would change.
func randomConfig(random *mathrand.Rand) string {
	values := []string{
		"yes", "0644", "1:30", "'on'", "2001-01-01", "Größe", `"a: b #c"`, "~", "1_000", "[touch, /two]",
		"|\n    one\n\n      two", "--part-",
	}
	config := ""
	for _, i := range random.Perm(4)[:1+random.IntN(4)] {
		config += []string{"runcmd", "write_files", "users", "ssh_authorized_keys"}[i] + ":\n"
		for range random.IntN(4) {
			config += "  - " + values[random.IntN(len(values))] + "\n"
		}
	}
	return config
}

func TestTheUsersTextReachesTheGuestHoweverItWasSaved(t *testing.T) {
	random := mathrand.New(mathrand.NewPCG(4, 4))
	for range 500 {
		config := randomConfig(random)
		form := []struct{ typed, want, mediaType string }{
			{config, "#cloud-config\n" + config, spec.CloudConfigForm},
			{"#cloud-config\n" + config, "#cloud-config\n" + config, spec.CloudConfigForm},
			{"## template: jinja\n{% if a %}\n" + config + "{% endif %}\n",
				"## template: jinja\n#cloud-config\n{% if a %}\n" + config + "{% endif %}\n", spec.JinjaForm},
			{"#!/bin/sh\ncat <<END\n" + config + "END\n", "#!/bin/sh\ncat <<END\n" + config + "END\n", spec.ScriptForm},
			{"#harvester spread: off\n#include\nhttp://a/b\n", "#include\nhttp://a/b\n", "text/x-include-url"},
			{"MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: text/cloud-config\n\n" + config + "\n--b--\n", "#cloud-config\n" + config, spec.CloudConfigForm},
		}[random.IntN(6)]
		saved := savedas.Any(random, form.typed)
		if random.IntN(5) == 0 {
			saved = savedas.Gzip(string(decode.Base64(saved)))
		}
		parts, report := compose(t, spec.Values{"user-data": saved})
		require.NoError(t, report.Err(), "%q", saved)
		require.Equal(t, form.want, string(parts[0].body), "%q", saved)
		require.Contains(t, parts[0].header.Get("Content-Type"), form.mediaType+";")
		require.Equal(t, "#cloud-config\nhostname: web-1\n", string(parts[1].body))
		require.Equal(t, appendToEarlierParts, parts[1].header.Get("Merge-Type"))
		requireInstallScriptRunsOnceAndLast(t, parts)
	}
}

func TestOnlyWhatCloudInitWouldMisreadIsChanged(t *testing.T) {
	const template = "## template: jinja\n{# two\nlines #}\n{% set a = 1 %}\n#!/bin/sh\n"
	const onlyPyYAMLReads = "#cloud-config\n%YAML 1.2\n---\na: \"\\/\\\\\\ud83d\\ude00\"\nb: !!python/unicode x\nc: |\n  \tmake\n"
	const enclosedTabs = "#cloud-config\na: | # b\tc\n  d\n  \te\n"
	for typed, want := range map[string]string{
		onlyPyYAMLReads: onlyPyYAMLReads,
		enclosedTabs:    enclosedTabs,
		"a:\tyes\t# b\nc: [0644, 1:30]\nd: e\tf\n": "#cloud-config\na: yes\nc:\n    - 0644\n    - 1:30\nd: \"e\\tf\"\n",
		template: template,
		"\n#harvester spread: off\n#!/bin/sh\r\nid\r\n": "#!/bin/sh\nid\n",
		"#!/bin/sh\nprintf 'a\r\n'\n":                   "#!/bin/sh\nprintf 'a\r\n'\n",
	} {
		parts, report := compose(t, spec.Values{"user-data": typed})
		require.NoError(t, report.Err())
		assert.Equal(t, want, string(parts[0].body))
	}
}

func TestBrokenUserDataIsRefusedWithItsLineAndNoSecret(t *testing.T) {
	for userData, want := range map[string]string{
		"\n\n#cloud-config\na: b\npassword: hunter2: x\n":     "line 5: mapping values",
		"password: hunter2: x":                                "line 1: mapping values",
		"a: b\npassword: *hunter2\n":                          "line 2: a value that begins with * needs quotes",
		"a: b\npassword: !hunter2\n":                          "line 2: a value that begins with ! needs quotes",
		"a: b\n---\npassword: hunter2\n":                      "line 2: a second YAML document",
		"chpasswd:\n\u00a0\u00a0list: hunter2\n":              "line 2 is indented with no-break spaces",
		"a:\u00a0hunter2\nb: c\n":                             "holds a no-break space",
		"a:\n\t- hunter2\n":                                   "line 2",
		"a: b\nc: \x07hunter2\n":                              "line 2: control characters",
		"./hunter2.yaml":                                      "Pass the content itself",
		"#cloud-config\n## template: jinja\n{% if hunter2 %}": "must be its first line",
		"Content-Type: multipart/mixed; boundary=b\n\n--b\n\n#!/bin/sh hunter2\n": "broken MIME message",
		"Content-Type: multipart/mixed; boundary=b\n\n--b\nhunter2\n\n--b--\n":    "broken MIME message",
		savedas.Base64("\x1f\x8bhunter2"):                                         "damaged gzip",
	} {
		_, report := compose(t, spec.Values{"user-data": userData})
		if assert.ErrorContains(t, report.Err(), want, userData) {
			assert.ErrorContains(t, report.Err(), "--harvester-user-data")
			assert.NotContains(t, report.Err().Error(), "hunter2")
		}
	}
}

func TestWarnsOfAFixedHostnameAndOfALateTemplateMarker(t *testing.T) {
	for userData, warnings := range map[string]int{
		"#cloud-config\n## template: jinja\nfinal_message: '{{ a }}'": 1,
		"hostname: fixed": 1, "fqdn: a.b": 1, "## template: jinja\nhostname: fixed": 1,
		"## template: jinja\nhostname: {{ a }}": 0, "# only a comment": 0,
	} {
		_, report := compose(t, spec.Values{"user-data": userData})
		require.NoError(t, report.Err())
		assert.Len(t, report.Warnings, warnings, userData)
	}
}

func TestShellVariablesStayText(t *testing.T) {
	random := mathrand.New(mathrand.NewPCG(5, 5))
	pieces := []string{"'", `"`, `\`, "$(exit 3)", "`exit 3`", " ", "#", "é", "%s", ";", "\n", "*", "a"}
	var script, want string
	for range 200 {
		var value string
		for range random.IntN(8) {
			value += pieces[random.IntN(len(pieces))]
		}
		script += ShellVariables(map[string]string{"value": value}) + `printf '%s|' "$value"` + "\n"
		want += value + "|"
	}
	got, err := exec.Command("sh", "-ec", script).Output()
	require.NoError(t, err)
	assert.Equal(t, want, string(got))
}

func FuzzCompose(f *testing.F) {
	for _, seed := range []string{
		"", "a: &a [*a]", "## template: jinja", "#!", "MIME-Version: 1\n\n", "\t\r\n ",
		"From x\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\n\n--b--",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, userData string) {
		if parts, report := compose(t, spec.Values{"user-data": userData}); report.Err() == nil {
			require.Contains(t, string(parts[len(parts)-1].body), InstallScriptPath)
		}
	})
}

func TestWhatTheStockDriverForgives(t *testing.T) {
	const body = "packages: [jq]\n"
	for userData, c := range map[string]struct{ mediaType, sent, warning string }{
		"#cloud-config\n" + body + "---\n":            {spec.CloudConfigForm, "#cloud-config\n" + body, ""},
		"---\n" + body + "--- # end\n\n# of all\n---": {spec.CloudConfigForm, "#cloud-config\n---\n" + body, ""},
		"a: |\n  ---\n": {spec.CloudConfigForm, "#cloud-config\na: |\n  ---\n", ""},
		"#!cloud-config\n" + body: {
			spec.CloudConfigForm, "#cloud-config\n#!cloud-config\n" + body, "line 1 is the header of another format",
		},
		"#include the agent\nown_key: 1\n": {
			spec.CloudConfigForm, "#cloud-config\n#include the agent\nown_key: 1\n", "is cloud-config",
		},
		"#!/bin/bash\n" + body: {
			spec.CloudConfigForm, "#cloud-config\n#!/bin/bash\n" + body, "is cloud-config",
		},
		"#!/bin/sh\necho step: one\n": {spec.ScriptForm, "#!/bin/sh\necho step: one\n", ""},
		"#!/usr/bin/python3\ncount: int = 1\n": {
			spec.ScriptForm, "#!/usr/bin/python3\ncount: int = 1\n", "",
		},
		"#include\nhttps://example.com/a\nhttp://example.com\n": {
			"text/x-include-url", "#include\nhttps://example.com/a\nhttp://example.com\n", "",
		},
		"#harvester cluster: site-a\n" + body: {
			spec.CloudConfigForm, "#cloud-config\n" + body, `no option "cluster", so this is only a comment`,
		},
		"#harvester cluster-name: site-a\n" + body: {
			spec.CloudConfigForm, "#cloud-config\n" + body, "cannot be set in a comment",
		},
		"# Harvester DNS: see the wiki\n" + body: {
			spec.CloudConfigForm, "#cloud-config\n# Harvester DNS: see the wiki\n" + body, "does not set dns",
		},
		"# Harvester nodes: see the wiki\n" + body: {
			spec.CloudConfigForm, "#cloud-config\n# Harvester nodes: see the wiki\n" + body, "",
		},
	} {
		parts, report := compose(t, spec.Values{"user-data": userData})
		require.NoError(t, report.Err(), userData)
		assert.Equal(t, c.mediaType+`; charset="utf-8"`, parts[0].header.Get("Content-Type"), userData)
		assert.Equal(t, c.sent, string(parts[0].body))
		if c.warning == "" {
			assert.Empty(t, report.Warnings, userData)
		} else {
			assert.ErrorContains(t, report.Warnings, c.warning, userData)
		}
	}
}

func TestAHeredocWithOneLineAtTheMarginIsRefusedByThatLine(t *testing.T) {
	for _, stray := range []string{"runcmd: [a]", "EOF", "- b"} {
		_, report := compose(t, spec.Values{
			"user-data": "\n    #cloud-config\n    packages:\n      - jq\n" + stray + "\n    timezone: UTC\n",
		})
		assert.ErrorContains(t, report.Err(), "line 5 is indented less")
	}
}
