package problem

import (
	"cmp"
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
	assert.EqualError(t, report.Err(), "QuotaExceeded: no room. "+remedies[QuotaExceeded])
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

Every error and warning begins with one of these codes. Those marked (warning) do not stop the command.
A message may give a more exact remedy than the one here. For what Rancher shows, see [Troubleshooting](troubleshooting.md).
`

func TestCodesPageIsCurrent(t *testing.T) {
	const file = "../../../docs/codes.md"
	current := codesPageHead
	for _, group := range Catalogue {
		current += "\n## " + group.Title + "\n\n| Code | Meaning | Remedy |\n|---|---|---|\n"
		for _, entry := range group.Entries {
			current += fmt.Sprintf("| `%s` | %s | %s |\n",
				entry.Code, entry.Meaning, cmp.Or(entry.Remedy, "In the message"))
		}
	}
	golden.Equal(t, file, current)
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
