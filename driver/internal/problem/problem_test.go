package problem

import (
	"cmp"
	"flag"
	"fmt"
	"os"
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

var update = flag.Bool("update", false, "rewrite docs/codes.md")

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
			current += fmt.Sprintf("| `%s` | %s | %s |\n", entry.Code, entry.Meaning, cmp.Or(entry.Remedy, "In the message"))
		}
	}
	if *update {
		require.NoError(t, os.WriteFile(file, []byte(current), 0o644))
	}
	page, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Equal(t, current, string(page), "run: make docs")
}
