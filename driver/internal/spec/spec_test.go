package spec

import (
	"encoding/json"
	"maps"
	mathrand "math/rand/v2"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/testkit/savedas"
)

const (
	diskInfo    = "{\n  \"disks\": [\n    {\"imageName\": \"lab/Büro 24.04\", \"size\": 20, \"bootOrder\": 1}\n  ]\n}\n"
	networkInfo = "{\n  \"interfaces\": [\n    {\"networkName\": \"net-a\", \"macAddress\": \"02:AB:00:00:00:01\"}\n  ]\n}\n"
	publicKey   = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f"
)

func parse(changes Values) (*Spec, problem.Report) {
	values := Values{"vm-namespace": "lab", "disk-info": diskInfo, "network-info": networkInfo}
	maps.Copy(values, changes)
	return Parse("demo-web-aaaaa-bbbbb", values)
}

func valid(t *testing.T, changes Values) *Spec {
	t.Helper()
	s, report := parse(changes)
	require.NoError(t, report.Err())
	return s
}

func TestDocumentsAsPeopleSaveThem(t *testing.T) {
	want := valid(t, nil)
	require.Equal(t, Ref{"lab", "Büro 24.04"}, want.Disks[0].Image)
	require.Equal(t, "02:ab:00:00:00:01", want.NICs[0].MAC)
	random := mathrand.New(mathrand.NewPCG(1, 1))
	for range 300 {
		values := Values{"disk-info": savedas.Any(random, diskInfo), "network-info": savedas.Any(random, networkInfo)}
		got := valid(t, values)
		require.Equal(t, want.Disks, got.Disks, "%q", values)
		require.Equal(t, want.NICs, got.NICs, "%q", values)
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	nic := func(fields string) Values {
		return Values{"network-info": `{"interfaces":[{"networkName":"a",` + fields + `}]}`}
	}
	for want, values := range map[string]Values{
		"line 2: U+201C '“' is not allowed here: JSON needs plain": {"disk-info": "{\n“disks”: []}"},
		"line 1: invalid character ']'":                            {"disk-info": `{"disks":[{"size":1},]}`},
		"disks[0] size: must be a whole number, not a JSON string": {"disk-info": `{"disks":[{"size":"20"}]}`},
		"disk-info: must be an object, not a JSON array":           {"disk-info": `[{"size":20}]`},
		"is not UTF-8 text": {"disk-info": "{\"disks\":[{\"imageName\":\"B\xfcro\"}]}"},
		"is also the boot order of disk-0": {
			"disk-info": `{"disks":[{"imageName":"a","size":1,"bootOrder":1},{"imageName":"a","size":1,"bootOrder":1}]}`,
		},
		`"virtio" is not one of: sata, scsi`: {
			"disk-info": `{"disks":[{"imageName":"a","size":1,"type":"cd-rom","bus":"virtio"}]}`,
		},
		"more than the limit of 255":           {"disk-info": `{"disks":[` + strings.Repeat("{},", 300) + `{}]}`},
		`disk-size: is missing`:                {"disk-info": "", "image-name": "img"},
		"from -1 to 4095":                      {"reserved-memory-size": "4096"},
		"needs --harvester-enable-efi":         {"enable-secure-boot": "true"},
		"needs --harvester-cpu-pinning":        {"isolate-emulator-thread": "true"},
		"neither true nor false":               {"insecure-skip-tls-verify": "perhaps"},
		`"windows" is not one of: linux`:       {"guest-os": "windows"},
		"is not a valid Linux user name":       {"ssh-user": "-o root"},
		"holds a line break":                   {"ssh-password": "a\nroot:b"},
		"entry 2 is not a single public key":   {"ssh-authorized-keys": publicKey + "\nnonsense"},
		`cluster-name: "a,b=c" is not valid`:   {"cluster-name": "a,b=c"},
		`"b" is not key=value`:                 {"vm-annotations": "note=a,b"},
		"named by its resource name":           {"host-devices": "0000:01:00.0"},
		"must be a merge patch":                {"vm-patch": `[{"op":"add"}]`},
		"there is no nic-3":                    {"address-from": "nic-3"},
		"dual is not possible":                 {"address-from": "192.0.2.0/24", "ip-family": "dual"},
		"is not a unicast MAC":                 nic(`"macAddress":"01:00:00:00:00:01"`),
		"is not a range such as":               nic(`"ipRange":"192.0.2.10-40/24"`),
		"is a whole subnet":                    nic(`"ipRange":"192.0.2.0/24"`),
		"ends before it starts":                nic(`"ipRange":"192.0.2.9-192.0.2.1/24"`),
		"192.0.1.9 is outside the subnet":      nic(`"ipRange":"192.0.1.9-192.0.2.1/24"`),
		"gateway: 192.0.3.1 is outside":        nic(`"ipRange":"192.0.2.9/24","gateway":"192.0.3.1"`),
		"overlaps 192.0.2.5-192.0.2.9/24":      nic(`"ipRange":"192.0.2.5-192.0.2.9/24,192.0.2.9/24"`),
		"no entry for the subnet 192.0.3.0/24": nic(`"ipRange":"192.0.2.9/24,192.0.3.9/24","gateway":"192.0.2.1"`),
		"two gateways for the subnet":          nic(`"ipRange":"192.0.2.9/24","gateway":"192.0.2.1,192.0.2.2"`),
		"leaves no address":                    nic(`"ipRange":"192.0.2.9/24","exclude":["192.0.2.0/28"]`),
		"write 192.0.2.9 or 192.0.2.0/24":      nic(`"ipRange":"192.0.2.9/24","exclude":["192.0.2.9/24"]`),
		"is not a domain":                      nic(`"ipRange":"192.0.2.9/24","dnsSearch":["a.example\nDNS=203.0.113.1"]`),
		`routes[0]: needs "to" and "via"`:      nic(`"ipRange":"192.0.2.9/24","routes":[{"to":"10.0.0.0/8"}]`),
		"via: 192.0.3.1 is outside":            nic(`"ipRange":"192.0.2.9/24","routes":[{"to":"10.0.0.0/8","via":"192.0.3.1"}]`),
		"different IP families":                nic(`"ipRange":"192.0.2.9/24","routes":[{"to":"2001:db8::/32","via":"192.0.2.1"}]`),
		`metric: "-1" is not`:                  nic(`"ipRange":"192.0.2.9/24","routes":[{"to":"default","via":"192.0.2.1","metric":-1}]`),
		"from 1280 to 65535":                   nic(`"ipRange":"2001:db8::9/64","mtu":1000`),
		"routes: must be a list":               {"ip-range": "192.0.2.9/24", "routes": `{"to":"10.0.0.0/8"}`},
		"the name gpu is given twice":          {"host-devices": "gpu=a.com/b,gpu=a.com/c"},
		"no disk has an image":                 {"disk-info": `{"disks":[{"image":"a","size":1}]}`},
		"ip-range: is required when a gateway": {"gateway": "192.0.2.1"},
		"line 3: spread is set twice": {
			"user-data": "#cloud-config\n#harvester spread: off\n#harvester spread: hard\n",
		},
		`routes[0]: the unknown key "metrik"`:          {"ip-range": "192.0.2.9/24", "routes": `[{"to":"default","via":"192.0.2.1","metrik":1}]`},
		`routes: the key "[0].to" is given twice`:      {"ip-range": "192.0.2.9/24", "routes": `[{"to":"10.0.0.0/8","To":"default","via":"192.0.2.1"}]`},
		`vm-labels: the key "a" is given twice`:        {"vm-labels": "a=b, a =c"},
		`node-selector: the key "a" is given twice`:    {"node-selector": `{"a": "b", "a": "c"}`},
		"has more text after its end":                  {"vm-patch": `{"spec": {}}}, "metadata": {}}`},
		"or a second document":                         {"vm-patch": "spec: {}\n---\nmetadata: {}"},
		"has a key twice":                              {"vm-patch": "spec: {}\nspec: {}"},
		"entry 1 is not a single public key":           {"ssh-authorized-keys": publicKey + " " + publicKey},
		"entry 3 is not a single public key":           {"ssh-authorized-keys": publicKey + "," + publicKey + "\nkey: " + publicKey},
		"more than the limit of 2000 keys":             {"ssh-authorized-keys": strings.Repeat(publicKey+"\n", 50_000)},
		"does nothing while --harvester-spread is off": {"spread": "off", "spread-by": "rack"},
		"only user data can set options":               {"network-data": "#harvester ip-range: 192.0.2.9/24\nversion: 2"},
		"larger than the limit of 16 MiB":              {"user-data": savedas.Gzip(strings.Repeat("#", 17<<20))},
	} {
		_, report := parse(values)
		if assert.Len(t, report.Errors, 1, want) {
			assert.ErrorContains(t, report.Err(), want)
		}
	}
}

func TestWarnings(t *testing.T) {
	for want, values := range map[string]Values{
		"": {
			"user-data": "# harvester nodes: three\n#harvester is where this runs\n",
		},
		"has 1 CPU and 4 GiB":                                {"cpu-count": "1"},
		`line 1: this comment does not set`:                  {"user-data": "# Harvester DNS: ask the network team\n"},
		"none has a DNS server":                              {"ip-range": "192.0.2.9/24", "gateway": "192.0.2.1"},
		"192.0.3.9 is in none":                               {"ip-range": "192.0.2.9/24", "exclude": "192.0.3.9"},
		"disk-size: is ignored":                              {"disk-size": "200"},
		`the key "interfaces[0].networkName" is given twice`: {"network-info": `{"interfaces":[{"networkName":"a","networkName":"b"}]}`},
		`the unknown key "matchLabel" has no effect. Did you mean matchLabels?`: {
			"vm-affinity": `{"podAffinity":{"requiredDuringSchedulingIgnoredDuringExecution":[{"labelSelector":{"matchLabel":{}}}]}}`,
		},
		"does not set gateway":   {"user-data": "# Harvester gateway: 192.0.2.1\n"},
		"all of it is a comment": {"user-data": `#cloud-config\npackages: [jq]`},
		"HARVESTER_SPREAD wins":  {"spread": "soft", "user-data": "#harvester spread: hard\n"},
		"--management-network=lab/b": {
			"network-info": `{"interfaces":[{"networkName":"a"},{"networkName":"b"}]}`, "address-from": "nic-1",
		},
		"Harvester drops cpumanager":       {"node-selector": "cpumanager=true"},
		"other devices of any IOMMU group": {"host-devices": "gpu=a.com/b,a.com/c"},
		"mtu: is ignored":                  {"mtu": "9000", "network-data": "version: 2"},
		"none has a gateway":               {"ip-range": "192.0.2.9/24"},
		`the unknown key "affinity"`:       {"vm-affinity": `{"affinity":{}}`},
		"a required term that has only match": {
			"vm-affinity": `{"nodeAffinity":{"requiredDuringSchedulingIgnoredDuringExecution":{"nodeSelectorTerms":[{"matchFields":[{}]}]}}}`,
		},
	} {
		s, report := parse(values)
		require.NoError(t, report.Err())
		assert.Equal(t, SpreadSoft, s.Placement.Spread)
		if want == "" {
			assert.Empty(t, report.Warnings)
		} else {
			assert.ErrorContains(t, report.Warnings, want)
		}
	}
}

func TestValuesAsPeopleTypeThem(t *testing.T) {
	s := valid(t, Values{
		"ssh-authorized-keys": `from="a,b" ` + publicKey + " Zoë, laptop, " + publicKey + "\r\n\r\n",
		"eviction-strategy":   " none ",
		"ssh-password":        " spaces stay ",
		"user-data": "  ## template: jinja\n  #cloud-config\n\n  #harvester vm-labels: \"a=b, c=\"\n" +
			"  #harvester ip-range: 2001:db8::5 - 2001:db8::9/64\n",
	})
	assert.Equal(t, []string{`from="a,b" ` + publicKey + " Zoë, laptop", publicKey}, s.SSH.AuthorizedKeys)
	assert.Equal(t, kubevirtv1.EvictionStrategyNone, s.Placement.Eviction)
	assert.Equal(t, " spaces stay ", s.SSH.Password)
	assert.Equal(t, map[string]string{"a": "b", "c": ""}, s.Labels)
	assert.Equal(t, "2001:db8::5-2001:db8::9/64", s.NICs[0].Ranges[0].String())
	assert.Equal(t, IPv6, s.Address.Family, "nothing else could come")
}

func TestACommentBeatsADefault(t *testing.T) {
	const comments = "#harvester enable-efi: true\n#harvester enable-secure-boot: true\n#harvester enable-tpm: true\n" +
		"#harvester cpu-pinning: true\n#harvester isolate-emulator-thread: true\n#harvester cpu-model: host-passthrough\n" +
		`#harvester vgpu-info: {"vGPURequests":[{"name":"gpu","deviceName":"nvidia.com/A"}]}`
	s, report := parse(Values{
		"user-data":   comments,
		"enable-efi":  "false",
		"enable-tpm":  "false",
		"cpu-pinning": "false",
	})
	require.NoError(t, report.Err())
	assert.Empty(t, report.Warnings)
	assert.Equal(t, Firmware{EFI: true, SecureBoot: true, TPM: true}, s.Firmware)
	assert.Equal(t, CPU{Count: 2, Model: "host-passthrough", Pinned: true, IsolateEmulatorThread: true}, s.CPU)
	assert.Equal(t, []VGPU{{Name: "gpu", DeviceName: "nvidia.com/A"}}, s.VGPUs)
	assert.Len(t, s.IgnoredByStock(), 7)

	s = valid(t, Values{"user-data": "#harvester enable-efi: false\n", "enable-efi": "true"})
	assert.True(t, s.Firmware.EFI)
	assert.Empty(t, s.IgnoredByStock())
}

func TestHardSpreadWarnsOfAPoolOfOne(t *testing.T) {
	for name, warnings := range map[string]int{"web-1": 1, "web-node-1": 0} {
		_, report := Parse(name, Values{"disk-info": diskInfo, "network-info": networkInfo, "spread": "hard"})
		assert.Len(t, report.Warnings, warnings, name)
	}
}

func readConfigs(saved []byte) (configs []Config, _ error) {
	objects, err := ReadObjects(saved)
	for _, object := range objects {
		if object.Kind == ConfigKind {
			configs = append(configs, object.Config())
		}
	}
	return configs, err
}

func TestReadConfigs(t *testing.T) {
	const pool = "kind: HarvesterConfig\nmetadata: {name: first}\ncpuCount: 4\nenableTpm: true\nsshPassword: 0123\nmemorySise: 8\nuserData:\n"
	configs, err := readConfigs([]byte("---\n# Source: a chart\n---\nkind: Secret\ndata: {a: b}\n---\n" + pool +
		"---\nkind: List\nitems:\n- {kind: Cluster}\n- {kind: HarvesterConfig, diskInfo: {}}\n"))
	require.NoError(t, err)
	require.Len(t, configs, 2)
	assert.Equal(t, "first", configs[0].Name)
	assert.Equal(t, Values{"cpu-count": "4", "enable-tpm": "true", "ssh-password": "0123"}, configs[0].Fields.Values())
	assert.ErrorContains(t, configs[0].Warnings, "Did you mean memorySize?")
	assert.ErrorContains(t, configs[1].Err(), "diskInfo must be text")

	for saved, want := range map[string]string{
		"- a": "not a Kubernetes object", "a: b\nsshPassword: [hunter2": "is broken YAML at line",
	} {
		_, err := readConfigs([]byte(saved))
		assert.ErrorContains(t, err, want)
	}
}

func FuzzParse(f *testing.F) {
	for index := range Options {
		for _, seed := range []string{
			diskInfo, networkInfo, "\ufeff", "null", "{", "#harvester dns: ,\n", `{"interfaces":[null]}`,
		} {
			f.Add(uint8(index), seed)
		}
	}
	f.Fuzz(func(t *testing.T, index uint8, value string) {
		s, report := parse(Values{Options[int(index)%len(Options)].Name: value})
		if report.Err() != nil {
			require.Less(t, len(report.Err().Error()), 4096)
			return
		}
		require.NotEmpty(t, s.Disks)
		require.NotEmpty(t, s.NICs)
		require.True(t, s.Addressable())
	})
}

func FuzzParseRange(f *testing.F) {
	for _, seed := range []string{
		"192.0.2.1-192.0.2.9/24", "2001:db8::1/64", "-/", "::ffff:1.2.3.4/120", "1.2.3.4-/8",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if parsed, err := ParseRange(text); err == nil {
			again, err := ParseRange(parsed.String())
			require.NoError(t, err)
			require.Equal(t, parsed, again)
			require.True(t, parsed.Contains(parsed.First) && parsed.Contains(parsed.Last))
		}
	})
}

// A pool's fields come back as they were, whichever way kubectl saves them.
func FuzzReadConfig(f *testing.F) {
	for _, value := range []string{"0123", "true", "null", "", "#cloud-config\n---\na: [b\n", " é\t'\"\r\n"} {
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, value string) {
		isUnsaveable := func(r rune) bool { return !unicode.IsPrint(r) && !strings.ContainsRune("\t\r\n", r) }
		if !utf8.ValidString(value) || strings.ContainsFunc(value, isUnsaveable) {
			t.Skip()
		}
		config := map[string]string{"kind": ConfigKind, "userData": value}
		for _, saved := range []any{config, map[string]any{"kind": "List", "items": []any{config}}} {
			for _, encode := range []func(any) ([]byte, error){json.Marshal, yaml.Marshal} {
				file, err := encode(saved)
				require.NoError(t, err)
				configs, err := readConfigs(file)
				require.NoError(t, err, "%s", file)
				require.Len(t, configs, 1, "%s", file)
				require.Equal(t, Values{"user-data": value}, configs[0].Fields.Values(), "%s", file)
			}
		}
	})
}

func TestNullIsAnOptionThatIsNotSet(t *testing.T) {
	for _, null := range []string{"null", " null\n", "bnVsbA=="} {
		s, report := Parse("web-1", Values{
			"image-name": "img", "disk-size": "20", "network-name": "net", "ssh-password": "null",
			"vm-affinity": null, "vgpu-info": null, "disk-info": null, "network-info": null, "user-data": null,
			"network-data": null,
		})
		require.NoError(t, report.Err())
		assert.Nil(t, s.Placement.Affinity)
		assert.Nil(t, s.UserData)
		assert.Nil(t, s.NetworkData)
		assert.Equal(t, "null", s.SSH.Password)
	}
	_, report := Parse("web-1", Values{"vm-affinity": "none"})
	assert.ErrorContains(t, report.Err(), "--harvester-vm-affinity: is not valid JSON",
		"plain text stays plain, though it is base64 too")
}

func TestReadConfigsFollowsMergeKeys(t *testing.T) {
	configs, err := readConfigs([]byte("base: &base {kind: HarvesterConfig, cpuCount: 4, sshUser: a}\nitems:\n- {<<: *base, sshUser: b}\n"))
	require.NoError(t, err)
	assert.Equal(t, Values{"cpu-count": "4", "ssh-user": "b"}, configs[0].Fields.Values())
}

func TestAnUnknownKeyIsFoundHoweverTheKeysAreSpelt(t *testing.T) {
	for affinity, want := range map[string]string{
		`{"NodeAffinity": {"required": {}}}`: `vm-affinity.NodeAffinity: the unknown key "required"`,
		`{"spec.nodeAffinity": {}}`:          `vm-affinity: the unknown key "spec.nodeAffinity"`,
	} {
		_, report := parse(Values{"vm-affinity": affinity})
		assert.NoError(t, report.Err())
		if assert.Len(t, report.Warnings, 1, affinity) {
			assert.ErrorContains(t, report.Warnings, want)
		}
	}
}

func TestAFlagOverridesEverySpellingOfAKeyInTheFirstDisk(t *testing.T) {
	pool := Values{"disk-info": `{"disks": [{"imageName": "lab/a", "Size": 10, "size": 20}]}`}
	pool.Override(Values{OptDiskSize: "33"})
	assert.JSONEq(t, `{"disks": [{"imageName": "lab/a", "size": 33}]}`, pool["disk-info"])
}
