package diagnose

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

var (
	// credentials are the shapes in which logs leak them. The groups are what stays.
	credentials = regexp.MustCompile(`(?i)` + strings.Join([]string{
		`((?:token|passw(?:or)?d|secret|key-data|(?:access|api|private)[_-]?key)` +
			`\\?["']?\s*[=:]\s*\\?["']?)[^\s"'\\]{4,}`,
		`((?:bearer|basic|-token|-password)\s+["']?)[^\s"']{6,}`,
		`((?:token|password)\s+["']?)[^\s"']*\d[^\s"']{4,}`, // In a sentence, only what is no word.
		`(://)[^/:\s]+:[^/@\s]+@`,                           // A URL's user and password.
		`K10[0-9a-f]{16,}\S*`,                               // RKE2's and K3s's join token.
		`\b(?:kubeconfig-|token-|ext/token-)[\w-]+:\w{16,}`, // Rancher's.
		`\beyJ[\w-]{10,}\.[\w.-]+`,                          // A JSON web token.
		`\bLS0tLS1CRUdJTi[\w+/=]+`,                          // PEM, as base64.
	}, "|"))
	// A key may have lost either end where a log was cut.
	privateKeys = regexp.MustCompile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*-----|$)|` +
		`(?m:^[A-Za-z0-9+/]{64,}=*\r?$)`)
	// escapes are a terminal's colours and titles.
	escapes = regexp.MustCompile(`\x1b(?:\[[0-9;?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))`)
)

func hideKeys(text string) string { return privateKeys.ReplaceAllString(text, "[hidden]") }

// quote makes someone else's text safe to print and to share, on one line.
func quote(text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) { // Such as those that turn the direction of text.
			return -1
		}
		return r
	}, escapes.ReplaceAllString(text, ""))
	return problem.OneLine(credentials.ReplaceAllString(hideKeys(text), "$1$2$3$4[hidden]"))
}

// errorLine is how klog, logrus, zap, CoreDNS, Go and shell scripts mark one.
var errorLine = regexp.MustCompile(`^[EF]\d{4} |level"?[=:]"?(?:error|fatal|panic)|\[(?:ERROR|FATAL|PANIC)\]|` +
	`(?i:^\W*(?:error|fatal|panic)\b)|\s(?:ERROR|FATAL)\b`)

// errorsIn returns the lines of a log that tell of one.
func errorsIn(log string) (lines []string) {
	for line := range strings.Lines(escapes.ReplaceAllString(log, "")) {
		if errorLine.MatchString(line) {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return lines
}

// lastWords are a log's last errors, or else its end.
func lastWords(log string) string {
	const enough = 3
	lines := errorsIn(log)
	if len(lines) == 0 {
		lines = strings.Split(strings.TrimSpace(hideKeys(log)), "\n")
	}
	return strings.Join(lines[max(0, len(lines)-enough):], "\n")
}
