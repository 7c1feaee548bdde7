package guest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	mathrand "math/rand/v2"
	"slices"
	"strings"
	"testing"

	v35 "github.com/coreos/ignition/v2/config/v3_5"
	"github.com/coreos/ignition/v2/config/v3_5/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vincent-petithory/dataurl"
	"golang.org/x/crypto/bcrypt"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/guest/cloudinit"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/testkit/savedas"
)

const machineKey = "ssh-rsa AAAA+/="

// ranchersFile is what rancher-machine writes.
var ranchersFile = fmt.Sprintf(
	"#cloud-config\nhostname: short\nruncmd:\n- sh %s\nwrite_files:\n- content: %q\n  encoding: gzip+b64\n  path: %[1]s\n",
	cloudinit.InstallScriptPath, savedas.Gzip("echo joining\n"))

func config(version, rest string) string {
	return `{"ignition":{"version":"` + version + `"}` + rest + `}`
}

func check(values spec.Values) (*spec.Spec, problem.Report) {
	given := spec.Values{"image-name": "img", "disk-size": "20", "network-name": "net", "ssh-user": "core"}
	maps.Copy(given, values)
	s, report := spec.Parse("web-1", given)
	s.CloudConfig = []byte(cmp.Or(values["cloud-config"], ranchersFile))
	report.Merge(Check(s))
	return s, report
}

// delivered returns what the guest gets, as text and as Ignition reads it.
func delivered(t *testing.T, values spec.Values) ([]byte, types.Config) {
	t.Helper()
	s, report := check(values)
	require.NoError(t, report.Err(), "%q", values)
	require.NotNil(t, VolumeSource(s, "secret").CloudInitConfigDrive)
	login := spec.Login{MachineID: "machine1", PublicKey: machineKey}
	data, err := SecretData(s, login, spec.Links(s.NICs, exampleAddresses(s), s.Address))
	require.NoError(t, err)
	parsed, findings, err := v35.ParseCompatibleVersion(data[UserDataKey])
	require.NoError(t, err, findings.String())
	return data[UserDataKey], parsed
}

func filesOf(t *testing.T, parsed types.Config) map[string]string {
	files := map[string]string{}
	for _, file := range parsed.Storage.Files {
		content, err := dataurl.DecodeString(*file.Contents.Source)
		require.NoError(t, err)
		files[file.Path] = string(content.Data)
	}
	return files
}

func TestTheUsersConfigKeepsItsVersionAndMeaningHoweverItWasSaved(t *testing.T) {
	const users = `,
  "passwd": {"users": [{"name": "core", "groups": ["docker"], "sshAuthorizedKeys": ["ssh-rsa THEIRS"]}]},
  "storage": {"files": [{"path": "/etc/motd", "contents": {"source": "data:,hello"}}]}
`
	random := mathrand.New(mathrand.NewPCG(2, 2))
	for round := range 120 {
		version := fmt.Sprintf("3.%d.0", round%6)
		comments := []string{"", "#harvester spread: off\n", "#cloud-config\n# A note\n\n"}[random.IntN(3)]
		text, parsed := delivered(t, spec.Values{
			"user-data": savedas.Any(random, comments+config(version, users)+"\n"),
		})

		var sent struct{ Ignition struct{ Version string } }
		require.NoError(t, json.Unmarshal(text, &sent))
		require.Equal(t, version, sent.Ignition.Version)
		require.Equal(t, []types.PasswdUser{{
			Name: "core", Groups: []types.Group{"docker"},
			SSHAuthorizedKeys: []types.SSHAuthorizedKey{machineKey, "ssh-rsa THEIRS"},
		}}, parsed.Passwd.Users)
		files := filesOf(t, parsed)
		require.Equal(t, "hello", files["/etc/motd"])
		require.Equal(t, "short\n", files["/etc/hostname"])
		require.Equal(t, "echo joining\n", files["/etc/harvester-driver/install.sh"])
	}
}

func TestARemovalCanRecogniseTheConfig(t *testing.T) {
	text, _ := delivered(t, spec.Values{"guest-os": "flatcar"})
	assert.True(t, HasLogin(text))
	assert.Contains(t, string(text), "machine1")
	assert.Contains(t, string(text), machineKey)
	assert.Contains(t, string(text), `"version":"3.0.0"`)
}

func TestEachGuestGetsTheNetworkFilesThatItReads(t *testing.T) {
	const networkd = "/etc/systemd/network/10-harvester-nic-0.network"
	const networkManager = "/etc/NetworkManager/system-connections/harvester-nic-0.nmconnection"
	for os, want := range map[string][]string{
		"flatcar": {networkd},
		"coreos":  {networkManager},
		"":        {networkManager, networkd},
	} {
		_, parsed := delivered(t, spec.Values{
			"guest-os":  os,
			"user-data": config("3.3.0", ""),
			"ip-range":  "192.0.2.9/24",
		})
		paths := slices.Sorted(maps.Keys(filesOf(t, parsed)))
		assert.Equal(t, want, slices.DeleteFunc(paths, func(path string) bool {
			return !strings.Contains(path, "nic-0")
		}), os)
	}
}

func TestThePasswordIsSentOnlyAsAHash(t *testing.T) {
	text, parsed := delivered(t, spec.Values{"guest-os": "coreos", "ssh-password": "hunter2"})
	assert.NotContains(t, string(text), "hunter2")
	assert.NoError(t, bcrypt.CompareHashAndPassword([]byte(*parsed.Passwd.Users[0].PasswordHash), []byte("hunter2")))
}

func TestTheUsersHostnameWinsWithAWarning(t *testing.T) {
	values := spec.Values{
		"user-data": config("3.3.0", `,"storage":{"files":[{"path":"/etc/hostname","contents":{"source":"data:,mine"}}]}`),
	}
	_, report := check(values)
	assert.ErrorContains(t, report.Warnings, "FixedHostname")
	_, parsed := delivered(t, values)
	assert.Equal(t, "mine", filesOf(t, parsed)["/etc/hostname"])
}

func TestWhatAnIgnitionGuestCannotRead(t *testing.T) {
	typed := func(text string) spec.Values { return spec.Values{"user-data": text} }
	for want, values := range map[string]spec.Values{
		"butane --strict":                   typed("#cloud-config\nvariant: flatcar\nversion: 1.0.0\n"),
		"which Rancher's form does when":    typed("#cloud-config\nignition:\n  version: 3.3.0\npackages: [qemu-guest-agent]\n"),
		"must be one of 3.0.0, 3.1.0":       typed(config("2.3.0", "")),
		"not valid JSON at line 3":          typed("#harvester spread: off\n" + config("3.3.0", ",\n hunter2")),
		"line 2, $.storage.files.0.path":    typed("#harvester spread: off\n" + config("3.3.0", `,"storage":{"files":[{"path":"hunter2"}]}`)),
		"invalid unit content":              typed(config("3.3.0", `,"systemd":{"units":[{"name":"a.service","contents":"[Service]hunter2\n"}]}`)),
		"ignition.config.merge instead":     typed(`{"ignition":{"version":"3.3.0","config":{"replace":{"source":"https://a.example/b"}}}}`),
		"removes core, who is the SSH user": typed(config("3.3.0", `,"passwd":{"users":[{"name":"core","shouldExist":false}]}`)),
		"with the driver's additions":       typed(config("3.3.0", `,"storage":{"links":[{"path":"/etc/sudoers.d","target":"/a"}]}`)),
		"the Ignition config takes":         typed(config("3.3.0", strings.Repeat(" ", MaxBytes))),
		"a flatcar guest reads an Ignition": {
			"guest-os": "flatcar", "user-data": "#cloud-config\npackages: [jq]\n",
		},
		"a coreos guest reads an Ignition": {"guest-os": "coreos", "user-data": "#!/bin/sh\n"},
		"network-data: is for cloud-init":  {"guest-os": "coreos", "network-data": "version: 2"},
		"cloud-config: the file is for cloud": {
			"guest-os": "coreos", "cloud-config": "#cloud-config\npackages: [jq]\n",
		},
		"the file is an Ignition config":        {"cloud-config": config("3.3.0", "")},
		"can have only letters, digits and _.@": {"guest-os": "coreos", "ssh-user": "%wheel"},
	} {
		_, report := check(values)
		if assert.Len(t, report.Errors, 1, want) {
			assert.ErrorContains(t, report.Err(), want)
			assert.NotContains(t, report.Err().Error(), "hunter2")
		}
	}
}

func TestCloudInitDataThatOnlyMentionsIgnitionStaysCloudInit(t *testing.T) {
	for _, userData := range []string{
		`{"write_files":[{"path":"/a.ign","content":"{\"ignition\":{}}"}]}`,
		"#!/bin/sh\ncat >config.bu <<END\nvariant: fcos\nEND\n",
		"#cloud-config\nwrite_files:\n- path: /a.bu\n  content: |\n    variant: fcos\n",
	} {
		s, report := check(spec.Values{"user-data": userData})
		assert.NoError(t, report.Err())
		assert.NotNil(t, VolumeSource(s, "secret").CloudInitNoCloud)
	}
}

func FuzzIgnition(f *testing.F) {
	for _, seed := range []string{
		config("3.0.0", ""), config("3.4.0", `,"storage":{"files":[null]}`), `{"ignition":null}`, "#a\n{\"ignition\":",
		"# only a comment",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, userData string) {
		values := spec.Values{"guest-os": "flatcar", "user-data": userData}
		if _, report := check(values); report.Err() != nil {
			require.False(t, problem.Is(report.Err(), problem.Unexpected), report.Err())
			return
		}
		text, _ := delivered(t, values)
		require.Contains(t, string(text), machineKey)
	})
}
