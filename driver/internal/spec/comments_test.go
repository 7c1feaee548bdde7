package spec

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOptionLinesThatAreUnderstood(t *testing.T) {
	for name, userData := range map[string]string{
		"below the form's own text": "#cloud-config\npackages:\n  - jq\n#harvester cpu-model: EPYC\n",
		"a no-break space":          "#harvester\u00a0cpu-model:\u00a0EPYC",
		"a zero-width space":        "#harvester cpu-model: \u200bEPYC",
		"a tab, and an equals sign": "#harvester\tcpu-model = EPYC",
		"CR line ends":              "#cloud-config\r#harvester cpu-model: EPYC\rpackages: [jq]\r",
		"a colon too many":          "#harvester: cpu-model: EPYC",
		"a note":                    "#harvester cpu-model: EPYC # for AVX, it's faster",
		"quotes and a note":         "#harvester cpu-model: 'EPYC'  #AVX",
		"a sentence after it":       "#harvester cpu-model: EPYC\n# 2 of these are enough.\n# https://example.com/a",
		"a file's name after it":    "#harvester cpu-model: EPYC\n# pools/web.yaml",
		"in a heredoc":              "\n    #cloud-config\n    packages: [jq]\n    #harvester cpu-model: EPYC\n",
		"one that is turned off":    "# #harvester cpu-model: other\n#harvester cpu-model: EPYC\n",
		"beside other mentions": "#harvester cpu-model: EPYC\nruncmd:\n  - echo harvester dns: up\n" +
			"  - grep '#harvester spread: off' file\n  #harvester note: mine\n",
	} {
		t.Run(name, func(t *testing.T) {
			s, report := parse(Values{"user-data": userData})
			require.NoError(t, report.Err())
			assert.Empty(t, report.Warnings)
			assert.Equal(t, "EPYC", s.CPU.Model)
		})
	}
}

func TestOptionLinesThatAreRefused(t *testing.T) {
	const ranged = "#harvester ip-range: 192.0.2.5-192.0.2.9/24\n"
	for userData, cause := range map[string]string{
		ranged + "#harvester exclude:\n#   192.0.2.6":                    "has no value on its line",
		ranged + "#harvester exclude: # soon":                            "has no value on its line",
		ranged + "#harvester exclude: 192.0.2.6\n# 192.0.2.7":            "goes on in the next line",
		ranged + "#harvester exclude: 192.0.2.6\n#  - 192.0.2.7":         "goes on in the next line",
		"#harvester vm-labels: a=b,\n# and more":                         "goes on in the next line",
		"#harvester vm-annotations: a=b \\":                              "goes on in the next line",
		"#harvester vm-patch: |":                                         "goes on in the next line",
		"# harvester spread: hard":                                       "looks like a line that sets spread",
		"# Harvester ip-range 192.0.2.9/24":                              "looks like a line that sets ip-range",
		"# harvester ipRange: 192.0.2.9/24":                              "looks like a line that sets ip-range",
		"#harvester ip range: 192.0.2.9/24":                              "looks like a line that sets ip-range",
		ranged + "#harvester reserved: 192.0.2.6":                        `there is no option "reserved"`,
		ranged + "#harvester exclude: 192.0.2.6\n#harvester   192.0.2.7": "line 3: this line begins with #harvester",
		ranged + "// harvester exclude: 192.0.2.6":                       "looks like a line that sets exclude",
		"\uff03harvester spread: hard":                                   "looks like a line that sets spread",
		`#harvester "spread": "hard"`:                                    "looks like a line that sets spread",
		"#harvester ip\u2011range: 192.0.2.9/24":                         "looks like a line that sets ip-range",
		"#harvester:\n#   ip-range: 192.0.2.9/24":                        "looks like a line that sets ip-range",
		"#harvester HARVESTER_IP_RANGE=192.0.2.9/24":                     "Did you mean ip-range?",
		strings.Repeat("#harvester !\n", maxOptionLines+1):               "more than 1000 lines",
		ranged + "#harvester memory-size: 16":                            "cannot be set in a comment",
		"##harvester spread: hard":                                       "looks like a line that sets spread",
		"#Harvester spread: hard":                                        "looks like a line that sets spread",
		"#harvester spread hard":                                         "looks like a line that sets spread",
		"#harvester-ip-range: 192.0.2.9/24":                              "looks like a line that sets ip-range",
		ranged + "# harvester exclude: 192.0.2.6":                        "looks like a line that sets exclude",
		"harvester spread: hard":                                         "looks like a line that sets spread",
		"#cloud-config #harvester spread: hard":                          "looks like a line that sets spread",
		"packages: [jq] #harvester spread: hard":                         "looks like a line that sets spread",
		"#harvester ipRange: 192.0.2.9/24":                               "Did you mean ip-range?",
		"#harvester --harvester-spread=hard":                             "Did you mean spread?",
		"runcmd:\n  - a\n  #harvester spread: hard":                      "is indented",
		`#cloud-config\n#harvester spread: hard`:                         "all of it is a comment",
		"#harvester cpu-model: host passthrough":                         "is not the name of a model",
		`#harvester vgpu-info: {"vGPURequest": []}`:                      "the unknown key",
		strings.Repeat("# harvester of sorrow\n", maxOptionLines+1):      "more than 1000 lines",
	} {
		_, report := parse(Values{"user-data": userData})
		assert.ErrorContains(t, report.Err(), cause, "%.60q", userData)
	}
}

// A pool of the stock driver's may have any of these, and must go on making the same machine.
func TestANoteInPlainWordsIsRefusedOnlyBesideAnOptionLine(t *testing.T) {
	for _, note := range []string{
		"# Harvester MTU: 9000", "#Harvester MTU: 9000", "# harvester mtu 1500", "# Harvester IP range: 192.0.2.0/24",
		"# harvester ip range: 192.0.2.0/24", "# Harvester CPU model: EPYC", "## Harvester guest OS: ubuntu",
		"# Harvester VM labels: team=shop", "# Harvester Node Selector = rack1", "mtu: 1450 # harvester mtu: 1500",
		"# Harvester - MTU: 9000", "# Harvester mtu: 1450", "# harvester mtu:", "bootcmd:\n  # " +
			"HARVESTER_CPU_MODEL=EPYC",
		"bootcmd:\n  # Harvester MTU: 9000\n  - ip link set eth0 mtu 9000",
	} {
		s, report := parse(Values{"user-data": "#cloud-config\n" + note, "network-data": "version: 2\n" + note})
		if assert.NoError(t, report.Err(), note) {
			assert.ErrorContains(t, report.Warnings, "this comment does not set", note)
			assert.Equal(t, valid(t, nil).NICs, s.NICs, note)
		}
		_, report = parse(Values{"user-data": "#harvester spread: hard\n" + note})
		assert.ErrorContains(t, report.Err(), "user-data line", note)
	}
}

func TestNothingKeepsADefaultFromApplying(t *testing.T) {
	const site = "node-selector=tier=gold"
	assert.NotEmpty(t, valid(t, Values{OptSiteDefaults: site}).Placement.NodeSelector)
	for option, value := range (Values{
		"user-data": `#harvester node-selector: ""`, "node-selector": Nothing, OptClusterDefaults: `{"node-selector": ""}`,
	}) {
		assert.Empty(t, valid(t, Values{OptSiteDefaults: site, option: value}).Placement.NodeSelector, option)
	}
}

func TestListsAsPeopleWriteThem(t *testing.T) {
	for _, list := range []string{"A,B", "A, B,", "A; B", "[A, B]", `["A","B"]`, "['A', 'B']", "A\nB\n"} {
		s := valid(t, Values{"ip-range": "192.0.2.9/24", "dns": strings.NewReplacer("A", "192.0.2.1", "B", "2001:db8::1").Replace(list)})
		assert.Len(t, s.NICs[0].DNS, 2, list)
	}
	for _, list := range []string{"K,K", "K\rK\r", `["K", "K"]`, "[K, K]", "- K\n- K\n", "[\n  \"K\",\n  \"K\"\n]"} {
		s := valid(t, Values{"ssh-authorized-keys": strings.ReplaceAll(list, "K", publicKey+" me@example.com")})
		assert.Equal(t, slices.Repeat([]string{publicKey + " me@example.com"}, 2), s.SSH.AuthorizedKeys, list)
	}
}
