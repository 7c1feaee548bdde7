package problem

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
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
	assert.EqualError(t, report.Err(), "QuotaExceeded: no room. Raise the project's quota, or ask for a smaller machine.")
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

func TestTheTroubleshootingPageHasEveryCode(t *testing.T) {
	page, err := os.ReadFile("../../../docs/troubleshooting.md")
	require.NoError(t, err)
	var listed []Code
	for _, row := range regexp.MustCompile("(?m)^\\| `([A-Z]\\w+)` \\|").FindAllSubmatch(page, -1) {
		listed = append(listed, Code(row[1]))
	}
	assert.ElementsMatch(t, Codes(), listed)
}
