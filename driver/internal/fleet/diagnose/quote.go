package diagnose

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

var (
	// credentials matches the forms in which logs leak secrets. The captured groups stay visible.
	credentials = regexp.MustCompile(`(?i)` + strings.Join([]string{
		`((?:token|passw(?:or)?d|secret|key-data|(?:access|api|private)[_-]?key)` +
			`\\?["']?\s*[=:]\s*\\?["']?)[^\s"'\\]{4,}`,
		`((?:bearer|basic|-token|-password)\s+["']?)[^\s"']{6,}`,
		`((?:token|password)\s+["']?)[^\s"']*\d[^\s"']{4,}`, // In a sentence, only a value with a digit.
		`(://)[^/:\s]+:[^/@\s]+@`,                           // A URL's user and password.
		`K10[0-9a-f]{16,}\S*`,                               // RKE2's and K3s's join token.
		`\b(?:kubeconfig-|token-|ext/token-)[\w-]+:\w{16,}`, // Rancher's.
		`\beyJ[\w-]{10,}\.[\w.-]+`,                          // A JSON web token.
		`\bLS0tLS1CRUdJTi[\w+/=]+`,                          // PEM, as base64.
	}, "|"))
	// wrappedError matches a Go error that continues after a word such as "token", as in: Post ".../token": dial tcp
	wrappedError = regexp.MustCompile(`: (?:error|dial|failed|unable|cannot|context|open|read)$`)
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
	return problem.OneLine(credentials.ReplaceAllStringFunc(hideKeys(text), func(match string) string {
		if wrappedError.MatchString(match) {
			return match
		}
		return credentials.ReplaceAllString(match, "$1$2$3$4[hidden]")
	}))
}

var (
	// errorLine is how klog, logrus, zap, CoreDNS, Go, apt and shell scripts mark an error.
	errorLine = regexp.MustCompile(`^[EF]\d{4} |level"?[=:]"?(?:error|fatal|panic)|\[(?:ERROR|FATAL|PANIC|FAILED)\]|` +
		`(?i:^\W*(?:error|fatal|panic)(?:[^\w(]|$))|\s(?:ERROR|FATAL)\b|^E: |^curl: \(`)
	fatalLine   = regexp.MustCompile(`^F\d{4} |level"?[=:]"?(?:fatal|panic)|^(?:panic|fatal error): `)
	warningLine = regexp.MustCompile(`^W\d{4} |level"?[=:]"?warn|\[WARN(?:ING)?\]`)
	digits      = regexp.MustCompile(`\d+`)
)

// sinceLastFatal returns the lines from the last fatal error on, since the program survived the earlier errors.
func sinceLastFatal(lines []string) []string {
	for i, line := range slices.Backward(lines) {
		if fatalLine.MatchString(line) && (i == 0 || !fatalLine.MatchString(lines[i-1])) {
			return lines[i:]
		}
	}
	return lines
}

// lastErrors returns a log's last few distinct errors, with the warnings just before them.
// If the log has no error, it returns the last lines.
func lastErrors(lines []string) (words []string) {
	const mostErrors, mostWarnings, justBefore = 3, 2, 6
	errors, warnings, lastTaken, has := 0, 0, -1, map[string]bool{}
	for i, line := range slices.Backward(lines) {
		shape := digits.ReplaceAllString(line, "")
		switch {
		case has[shape]:
			continue
		case errorLine.MatchString(line) && errors < mostErrors:
			errors, lastTaken = errors+1, i
		case warningLine.MatchString(line) && warnings < mostWarnings && lastTaken >= 0 && lastTaken-i <= justBefore:
			warnings++
		default:
			continue
		}
		has[shape], words = true, append(words, line)
	}
	if errors == 0 {
		return last(lines, mostErrors)
	}
	slices.Reverse(words)
	return words
}

// errorsAbout returns a controller's errors that mention one of the names. With mayFollow, it also returns an error
// that follows such a mention, since some controllers name an object only when they start work on it.
func errorsAbout(log string, mayFollow bool, names ...string) (about string) {
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.Contains(log, name) })
	if len(names) == 0 {
		return ""
	}
	follows := false
	for line := range strings.Lines(log) {
		isAbout := slices.ContainsFunc(names, func(name string) bool { return mentions(line, name) })
		isError := (isAbout || follows) && errorLine.MatchString(line)
		if isError {
			about += line
		}
		follows = isAbout && mayFollow && !isError
	}
	return about
}

var restOfName = regexp.MustCompile(`^[\w-]`)

// mentions reports whether text has the whole name: "shop" is not in "shop-2". A name ending in a dash is a prefix.
func mentions(text, name string) bool {
	for _, after := range strings.Split(text, name)[1:] {
		if strings.HasSuffix(name, "-") || !restOfName.MatchString(after) {
			return true
		}
	}
	return false
}
