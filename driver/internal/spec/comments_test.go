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
		ranged + "#harvester exclude:\n#   192.0.2.6":            "has no value on its line",
		ranged + "#harvester exclude: # soon":                    "has no value on its line",
		ranged + "#harvester exclude: 192.0.2.6\n# 192.0.2.7":    "continues on the next line",
		ranged + "#harvester exclude: 192.0.2.6\n#  - 192.0.2.7": "continues on the next line",
		"#harvester vm-labels: a=b,\n# and more":                 "continues on the next line",
		"#harvester vm-annotations: a=b \\":                      "continues on the next line",
		"#harvester vm-patch: |":                                 "continues on the next line",
		"#harvester ip range: 192.0.2.9/24":                      "looks like a line that sets ip-range",
		"#harvester HARVESTER_IP_RANGE=192.0.2.9/24":             "Did you mean ip-range?",
		"#harvester ipRange: 192.0.2.9/24":                       "Did you mean ip-range?",
		"#harvester --harvester-spread=hard":                     "Did you mean spread?",
		"#harvester cpu-model: host passthrough":                 "is not the name of a CPU model",
		`#harvester vgpu-info: {"vGPURequest": []}`:              "the unknown key",
		strings.Repeat("#harvester a:\n", maxOptionLines+1):      "more than 1000 #harvester lines",
		`#harvester spread: hard\npackages: [jq]`:                "all of it is a comment",
		"#harvester sprad: hard":                                 "line 1: there is no option",
		"#harvester:mtu: 9000":                                   "looks like a line that sets mtu",
		ranged + "#harvester dns search: example.com":            "line 2: this comment does not set dns-search",
	} {
		_, report := parse(Values{"user-data": userData})
		assert.ErrorContains(t, report.Err(), cause, "%.60q", userData)
	}
}

// A pool of the stock driver's may have any of these, and must go on making the same machine.
func TestACommentThatResemblesOursStopsNoJobAndIsRefusedWhenItIsAdded(t *testing.T) {
	for _, note := range []string{
		"#harvester mtu fix", "runcmd:\n  - |\n    #harvester routes:\n    ip route",
		"runcmd:\n  #harvester spread: hard",
		"# Harvester MTU: 9000", "#Harvester MTU: 9000", "# harvester mtu 1500", "# Harvester IP range: 192.0.2.0/24",
		"## Harvester guest OS: ubuntu", "# Harvester Node Selector = rack1", "mtu: 1450 # harvester mtu: 1500",
		"# Harvester - MTU: 9000", "# harvester mtu:", "bootcmd:\n  # HARVESTER_CPU_MODEL=EPYC",
		"# harvester ipRange: 192.0.2.9/24", "# Harvester ip-range 192.0.2.9/24", "// harvester exclude: 192.0.2.6",
		"\uff03harvester spread: hard", `#harvester "spread": "hard"`, "#harvester ip\u2011range: 192.0.2.9/24",
		"#harvester:\n#   ip-range: 192.0.2.9/24", "#harvester memory-size: 16", "#harvester reserved: 192.0.2.6",
		"##harvester spread: hard", "#harvester-ip-range: 192.0.2.9/24", "#harvster spread: hard",
		"harvester spread: hard", "#harvester ip range: ask the network team", "#harvester dns search: example.com",
	} {
		for _, before := range []string{"#cloud-config\n", "#cloud-config\n#harvester cpu-model: EPYC\n\n"} {
			s, report := parse(Values{"user-data": before + note, "network-data": "version: 2\n" + note})
			if assert.NoError(t, report.Err(), note) {
				assert.ErrorContains(t, report.Warnings, "user-data line", note)
				assert.Equal(t, valid(t, nil).NICs, s.NICs, note)
			}
			with := Fields{"userData": before + note}
			added, kept := ReviewEdit(Fields{"userData": before}, with), ReviewEdit(with, with)
			assert.ErrorContains(t, added.Err(), "user-data line", note)
			assert.Empty(t, kept, note)
		}
	}
}

func TestAnEditThatDropsOptionLinesGetsAWarning(t *testing.T) {
	before := Fields{"userData": "#harvester spread: hard\n#harvester mtu: 9000"}
	report := ReviewEdit(before, Fields{"userData": "#cloud-config\n#harvester mtu: 1500"})
	require.NoError(t, report.Err())
	assert.ErrorContains(t, report.Warnings, "drops the #harvester lines for spread.")
}

func TestAHashInQuotesIsNoNote(t *testing.T) {
	for written, wanted := range map[string]string{
		`note='see #42'`: "see #42", `note="see #42" # why`: "see #42", `a=b,note='see #42' # it's why`: "see #42",
		`note=it's #42`: "it's",
	} {
		s := valid(t, Values{"user-data": "#harvester vm-annotations: " + written})
		assert.Equal(t, wanted, s.Annotations["note"], written)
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
