package problem

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"
	"syscall"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/bounded"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/testkit/golden"
)

func TestAListFitsWhatRancherShows(t *testing.T) {
	var report Report
	for i := range 200 {
		report.Fail(InvalidOption, "problem %d: %s", i, strings.Repeat("é\n", 5000))
	}
	text := report.Err().Error()
	assert.Less(t, len(text), 3600)
	assert.True(t, utf8.ValidString(text))
	assert.Regexp(t, `(?s)^200 problems:\n\(1\) InvalidOption: problem 0: é é.*and 197 more`, text)
}

func TestAReportKeepsOneOfEach(t *testing.T) {
	var report Report
	require.NoError(t, report.Err())
	report.Add(nil)
	report.Add(New(QuotaExceeded, "no room."))
	report.Add(List{New(QuotaExceeded, "no room")})
	assert.EqualError(t, report.Err(), "QuotaExceeded: no room. "+QuotaExceeded.Remedy())
	assert.True(t, Is(report.Err(), QuotaExceeded))
}

func TestTextFromElsewhereCannotDriveTheTerminal(t *testing.T) {
	assert.Equal(t, "a [2J b", OneLine("a\x1b[2J\r\n\tb."))
}

func TestNearest(t *testing.T) {
	known := []string{"ubuntu-22", "ubuntu-24", "sles", "vm-labels"}
	assert.Equal(t, []string{"ubuntu-24", "ubuntu-22"}, Nearest("Ubunto-24", known))
	assert.Equal(t, []string{"vm-labels"}, Nearest("labels", known))
	assert.Empty(t, Nearest("windows", known))
}

const codesPageHead = `# Codes

<!-- make docs writes this page from driver/internal/problem/catalogue.go -->

Every error and warning begins with one of these codes. A warning does not stop the command. The message often gives a
more exact remedy than this page does. If you have only Rancher's own words, start at [Troubleshooting](troubleshooting.md).

The remedies name options as flags. In Rancher, set the pool's field or a ` + "`#harvester`" + ` line instead: see [Options](options.md).
`

func TestCodesPageIsCurrent(t *testing.T) {
	const file = "../../../docs/codes.md"
	current := codesPageHead
	for _, group := range Catalogue {
		current += "\n## " + group.Title + "\n"
		for _, entry := range group.Entries {
			current += fmt.Sprintf("\n### %s\n\n%s\n", entry.Code, entry.Meaning)
			if entry.Remedy != "" {
				current += "\n**Remedy:** " + strings.ReplaceAll(entry.Remedy, "<", `\<`) + "\n"
			}
		}
	}
	golden.Equal(t, file, current)
}

func TestARemedyNamesTheRealHostAndVM(t *testing.T) {
	assert.Contains(t, Connection(io.EOF, "a.example.com:8443", "").Remedy, "curl -v https://a.example.com:8443")
	assert.Contains(t, Connection(&net.DNSError{Name: "a.example.com"}, "", "").Remedy, "nslookup a.example.com")
	for code := range entries {
		assert.NotRegexp(t, `<|\b(NAME|NAMESPACE|MACHINE)\b`, New(code, "").AboutVM("lab", "web-1").Remedy)
	}
}

func TestEachMeaningBeginsWithASentenceThatStandsAlone(t *testing.T) {
	for code, entry := range entries {
		first, _, _ := strings.Cut(entry.Meaning, ". ")
		assert.NotRegexp(t, `message|warning|--|\|`, first, code)
	}
}

func TestAReportListsTwentyAndCountsTheRest(t *testing.T) {
	var report, merged Report
	for i := range 1000 {
		report.Fail(InvalidOption, "problem %d", i).Advise("Advice %d.", i).Suggest("name", []string{"names"})
	}
	merged.Merge(report)
	require.Len(t, merged.Errors, 21)
	assert.EqualError(t, merged.Errors[20],
		"InvalidOption: 980 more are not listed. Correct those above, and run the command again.")
	assert.Regexp(t, `(?s)^1000 problems:.*\(20\) InvalidOption: problem 19.*\nand 980 more`, merged.Err().Error())
}

func TestOnlyKnownNetworkFaultsAreTransient(t *testing.T) {
	for err, transient := range map[error]bool{
		io.ErrUnexpectedEOF: true,
		&net.OpError{Op: "read", Err: syscall.ECONNRESET}:       true,
		errors.New("http2: client connection lost"):             true,
		errors.New("stream error: stream ID 3; INTERNAL_ERROR"): true,
		errors.New("resource name may not be empty"):            false,
		errors.New("net/http: invalid header field value"):      false,
		bounded.TooLargeError{}:                                 false,
	} {
		assert.Equal(t, transient, Transient(Connection(&url.Error{Err: err}, "host", "")), err)
	}
}
