package input

import (
	"maps"
	mathrand "math/rand/v2"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/testkit/savedas"
)

const publicKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f"

// pool sets one thing with each key and each line, so that losing any changes the machine.
var pool = spec.Values{
	"vm-namespace": "lab",
	"disk-info":    `{"disks": [{"imageName": "lab/ubuntu", "size": 20, "bootOrder": 1}, {"size": 5, "serial": "data"}]}`,
	"network-info": `{"interfaces": [{"networkName": "lab/a"}, {"networkName": "lab/b", "model": "e1000"}]}`,
	"vm-affinity":  `{"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": "rack"}]}}`,
	"user-data": `#cloud-config
#harvester ip-range: 192.0.2.10-192.0.2.20/24
#harvester exclude: 192.0.2.12, 192.0.2.14
#harvester gateway: 192.0.2.1
#harvester routes: [{"to": "10.0.0.0/8", "via": "192.0.2.2", "metric": 5}]
#harvester spread: hard
#harvester cpu-model: EPYC
#harvester vm-labels: team=web, tier=gold
#harvester ssh-authorized-keys: ` + publicKey + `
#harvester vm-patch: {"spec": {"template": {"spec": {"domain": {"devices": {"autoattachMemBalloon": false}}}}}}
packages: [jq]
`,
}

// machineOf returns all that the VM and its guest are built from, and the messages.
func machineOf(values spec.Values) (spec.Spec, problem.Report) {
	in, checks := Load("shop-web-bbbbb-ccccc", values)
	s := *in.Spec
	described := spec.Spec{
		CPU: s.CPU, Disks: slices.Clone(s.Disks), NICs: slices.Clone(s.NICs), Placement: s.Placement, Labels: s.Labels,
		Patch: s.Patch, SSH: s.SSH,
	}
	described.Placement.AffinityJSON = ""
	return described, problem.Combine(checks)
}

// A slip changes one match of its pattern, and no value.
var slips = []struct {
	pattern string
	into    []string
}{
	{`#harvester `, []string{"# harvester ", "##harvester ", "#Harvester ", "#harvester\u00a0", "#harvester-", "#harvester: ",
		"harvester ", "#harvester  ", " #harvester ", "#harvster ", "#harvetser ", "#harvester"}},
	{`(#harvester [\w-]+): `, []string{"$1 ", "$1=", "$1 : ", "$1:\n#   ", "${1}s: ", "$1:: ", "$1:"}},
	{`(#harvester \w+)-`, []string{"${1}_", "$1", "$1 "}},
	{`(#harvester .*)\n`, []string{"$1 # a note\n", "$1\r\n", "$1\r", "$1 \n", "$1,\n", "$1;\n", "$1 ", "$1\n$1\n"}},
	{`(?s)(#harvester [^\n]*\n)(.*)`, []string{"$2$1", "$2  $1"}},
	{`, `, []string{",\n# ", " ", ",, ", "; ", ",\u00a0"}},
	{`"(\w)(\w+)":`, []string{`"$2":`, `"$1${2}s":`, `$1$2:`, `“$1$2”:`, `'$1$2':`}},
	{`("\w+": [^,{}\[\]]+)`, []string{"$1, $1", "$1,"}},
	{`[}\]]`, []string{"$0$0", ""}},
	{`\n`, []string{`\n`, "\n\n"}},
}

func TestASlipGivesTheSameMachineOrAMessage(t *testing.T) {
	wanted, report := machineOf(pool)
	require.Empty(t, slices.Concat(report.Errors, report.Warnings))
	random, options := mathrand.New(mathrand.NewPCG(1, 2)), slices.Sorted(maps.Keys(pool))
	outcomes := map[string]int{}
	for range 3000 {
		option, slip := options[random.IntN(len(options))], slips[random.IntN(len(slips))]
		pattern, text := regexp.MustCompile(slip.pattern), pool[option]
		matches := pattern.FindAllStringSubmatchIndex(text, -1)
		if len(matches) == 0 {
			continue
		}
		at := matches[random.IntN(len(matches))]
		values := maps.Clone(pool)
		values[option] = text[:at[0]] + string(pattern.ExpandString(nil, slip.into[random.IntN(len(slip.into))], text, at)) + text[at[1]:]

		switch got, report := machineOf(values); {
		case report.Err() != nil:
			outcomes["refused"]++
		case len(report.Warnings) > 0 && option != "user-data":
			outcomes["warned"]++
		case len(report.Warnings) > 0: // A job takes the line for a comment, and so saving it must fail.
			saving := spec.ReviewEdit(nil, spec.Fields{"userData": values[option]})
			require.Error(t, saving.Err(), values[option])
			outcomes["warned"]++
		default:
			outcomes["same"]++
			require.Equal(t, wanted, got, "%s", values[option])
		}
	}
	assert.Len(t, outcomes, 3)
}

func TestAChangedValueChangesTheMachineAsAsked(t *testing.T) {
	values := maps.Clone(pool)
	values["user-data"] = strings.NewReplacer("192.0.2.12, ", "", "EPYC", "EPYC-Rome").Replace(pool["user-data"])
	got, report := machineOf(values)
	require.NoError(t, report.Err())
	assert.Equal(t, "EPYC-Rome", got.CPU.Model)
	assert.True(t, got.NICs[0].Ranges[0].Contains(netip.MustParseAddr("192.0.2.12")))
}

func TestWhatWouldGiveAnotherMachineThanTheOneReported(t *testing.T) {
	inVMI := func(patch string) spec.Values {
		return spec.Values{"vm-patch": `{"spec": {"template": {"spec": ` + patch + `}}}`}
	}
	devices := func(patch string) spec.Values { return inVMI(`{"domain": {"devices": ` + patch + `}}`) }
	const remote = `{"ignition": {"version": "3.6.0", "config": {"merge": [{"source": "https://example.com/a"}]}}}`
	manyKeys := "Content-Type: multipart/mixed; boundary=b\n\n" +
		strings.Repeat("--b\nContent-Type: text/cloud-config\n\na: ["+strings.Repeat("1,", 200_000)+"]\n", 25) + "--b--\n"
	for cause, more := range map[string]spec.Values{
		"":                                      devices(`{"interfaces": [{"name": "nic-0", "model": "e1000", "bridge": {}}]}`),
		"autoattachMemBaloon":                   devices(`{"autoattachMemBaloon": false}`),
		"the MAC of nic-0":                      devices(`{"interfaces": [{"name": "nic-0", "macAddress": "02:00:00:00:00:01"}]}`),
		"the network or the MAC of nic-0":       devices(`{"interfaces": [{"name": "default", "bridge": {}}]}`),
		"the disk cloudinitdisk":                devices(`{"disks": [{"name": "disk-1"}]}`),
		"the volume disk-1":                     inVMI(`{"volumes": [{"name": "mine", "emptyDisk": {"capacity": "1Gi"}}]}`),
		"would ask for the same address":        {"vm-annotations": "static-ip.harvesterhci.io/nic-0=192.0.2.5"},
		"the annotation static-ip":              {"vm-patch": `{"metadata": {"annotations": {"static-ip.harvesterhci.io/nic-0": "a"}}}`},
		"every NIC is static":                   {"user-data": remote},
		"counting all its parts":                {"user-data": savedas.Gzip(manyKeys)},
		"an encoded part has a #harvester line": {"user-data": "Content-Type: text/cloud-config\nContent-Transfer-Encoding: base64\n\nI2hhcnZlc3RlciBzcHJlYWQ6IGhhcmQK\n"},
	} {
		values := spec.Values{"image-name": "a", "disk-size": "20", "network-name": "a", "ip-range": "192.0.2.9/24"}
		maps.Copy(values, more)
		if _, report := machineOf(values); cause == "" {
			assert.NoError(t, report.Err())
		} else {
			assert.ErrorContains(t, report.Err(), cause)
		}
	}
	_, report := machineOf(spec.Values{"image-name": "a", "disk-size": "20", "network-name": "a", "user-data": remote})
	assert.NoError(t, report.Err(), "with DHCP, Ignition can fetch")
}
