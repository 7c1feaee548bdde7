package diagnose

import (
	"fmt"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

func TestEvidenceHidesCredentials(t *testing.T) {
	const secret = "s3cr3tvalue0123456789"
	for name, text := range map[string]string{
		"an assignment":     "CATTLE_TOKEN=" + secret,
		"a header":          "Authorization: Bearer " + secret,
		"a URL":             "via http://me:" + secret + "@proxy:3128",
		"JSON":              `"password": "` + secret + `"`,
		"JSON in a string":  `msg="{\"token\":\"` + secret + `\"}"`,
		"a flag":            "rke2 agent --token " + secret,
		"a sentence":        "Connecting to wss://rancher/v3/connect with token " + secret,
		"a join token":      "K10" + strings.Repeat("ab", 32) + "::server:" + secret,
		"Rancher's token":   "using kubeconfig-user-abc12:" + secret,
		"a JSON web token":  "got eyJhbGciOiJSUzI1NiJ9.eyJzdWIiOiIxIn0." + secret,
		"a kubeconfig":      "client-key-data: " + secret,
		"a key":             "-----BEGIN RSA PRIVATE KEY-----\n" + secret + "\n-----END RSA PRIVATE KEY-----",
		"the rest of a key": strings.Repeat(secret, 4) + "\n-----END RSA PRIVATE KEY-----",
		"behind a colour":   "token\x1b[0m=" + secret,
	} {
		t.Run(name, func(t *testing.T) {
			evidence := fmt.Sprint(interpret(observation{Problem: &problem.Problem{}, said: text}).Evidence)
			assert.NotContains(t, evidence, "s3cr3t")
			assert.Contains(t, evidence, "[hidden]")
		})
	}
}

func TestEvidenceKeepsWhatIsNoSecret(t *testing.T) {
	for _, line := range []string{
		"Get https://192.0.2.1:6443/api failed", `secret "absent" not found`, "the token has expired",
		"password required", `Post "https://192.0.2.1/token": dial tcp`, "unable to load secret : error getting it",
	} {
		assert.Equal(t, line, quote(line))
	}
}

func FuzzQuote(f *testing.F) {
	f.Add("\x1b[31mred\x1b[0m \x1b]0;title\x07 \r\b\u202e\u009b2J \x00 \xff")
	f.Fuzz(func(t *testing.T, text string) {
		require.NotContains(t, strings.Map(func(r rune) rune {
			if unicode.IsControl(r) || unicode.Is(unicode.Cf, r) {
				return '\n'
			}
			return r
		}, quote(text)), "\n")
	})
}
