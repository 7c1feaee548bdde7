package spec

import (
	"regexp"
	"strings"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/decode"
)

// The forms of user data that the driver handles specially, named by their media types.
const (
	CloudConfigForm = "text/cloud-config"
	ArchiveForm     = "text/cloud-config-archive"
	BoothookForm    = "text/cloud-boothook"
	JinjaForm       = "text/jinja2"
	ScriptForm      = "text/x-shellscript"
	MIMEForm        = "multipart/mixed"

	CloudConfigMarker = "#cloud-config"
	JinjaMarker       = "## template: jinja"
)

// markers are how cloud-init tells a document's form from its first line, the longest first.
var markers = []struct{ start, form string }{
	{"#cloud-config-archive", ArchiveForm},
	{"#cloud-config-jsonp", "text/cloud-config-jsonp"},
	{CloudConfigMarker, CloudConfigForm},
	{"#cloud-boothook", BoothookForm},
	{"#include-once", "text/x-include-once-url"},
	{"#include", "text/x-include-url"},
	{"#part-handler", "text/part-handler"},
	{JinjaMarker, JinjaForm},
	{"#!", ScriptForm},
}

// FormOf returns the form of an option's whole text, after Tidy. It returns "" if the text has neither
// a marker nor MIME headers.
func FormOf(text string) string {
	if isMIME(text) {
		return MIMEForm
	}
	return MarkedForm(text)
}

// MarkedForm returns the form that the text's marker declares, or "". cloud-init does the same for a
// part of a MIME message.
func MarkedForm(text string) string {
	text = strings.TrimSpace(text)
	for _, marker := range markers {
		if len(text) >= len(marker.start) && strings.EqualFold(text[:len(marker.start)], marker.start) {
			return marker.form
		}
	}
	return ""
}

var mimeHeader = regexp.MustCompile(`(?i)\A(?:From .*\n)?(?:[\w-]+:.*\n|[ \t].*\n)*?(?:content-type|mime-version):`)

func isMIME(text string) bool {
	const longestHeaders = 64 << 10
	head, _, _ := strings.Cut(text[:min(len(text), longestHeaders)], "\n\n")
	return mimeHeader.MatchString(head) && !strings.HasPrefix(head, " ")
}

// Tidy undoes what editors and heredocs do to a document: Windows line ends, an indent on every
// line, and blank lines or option comments before the marker. It also counts the lines it dropped.
func Tidy(text string) (tidied string, skipped int) {
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) != "" && !isOptionComment(line) {
			break
		}
		text = text[len(line):]
		skipped++
	}
	text = decode.Dedent(text)
	// A script with Unix line ends may hold CRLF on purpose.
	if first, _, hasEnd := strings.Cut(text, "\n"); hasEnd && strings.HasSuffix(first, "\r") {
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	if MarkedForm(text) != "" {
		text = strings.TrimLeft(text, " \t")
	}
	return text, skipped
}
