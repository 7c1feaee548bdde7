package cloudinit

import (
	"cmp"
	"fmt"
	"net/textproto"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/decode"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

const (
	cloudConfigType   = "text/cloud-config"
	archiveType       = "text/cloud-config-archive"
	boothookType      = "text/cloud-boothook"
	jinjaType         = "text/jinja2"
	scriptType        = "text/x-shellscript"
	cloudConfigMarker = "#cloud-config"
	jinjaMarker       = "## template: jinja"
)

// forms is how cloud-init tells a document's type from its first line, longest marker first.
var forms = []struct{ marker, mediaType string }{
	{"#cloud-config-archive", archiveType},
	{"#cloud-config-jsonp", "text/cloud-config-jsonp"},
	{cloudConfigMarker, cloudConfigType},
	{"#cloud-boothook", boothookType},
	{"#include-once", "text/x-include-once-url"},
	{"#include", "text/x-include-url"},
	{"#part-handler", "text/part-handler"},
	{jinjaMarker, jinjaType},
	{"#!", scriptType},
}

func mediaTypeOf(text string) string {
	start := strings.TrimSpace(text)
	for _, form := range forms {
		if len(start) >= len(form.marker) && strings.EqualFold(start[:len(form.marker)], form.marker) {
			return form.mediaType
		}
	}
	return ""
}

// partReader turns one option's document into parts, and collects what is wrong with it.
type partReader struct {
	option         string
	warnOfHostname bool
	report         problem.Report
}

func (r *partReader) fail(where, format string, args ...any) *problem.Problem {
	return r.report.Fail(problem.InvalidUserData, "--harvester-%s%s: %s", r.option, where, fmt.Sprintf(format, args...))
}

func (r *partReader) read(document []byte) []part {
	text, skipped := tidy(string(document))
	if isMIME(text) {
		return r.readMIME(text)
	}
	return r.readText(textproto.MIMEHeader{}, "", text, skipped)
}

// readText types a tidy document. declared is its type in a MIME message, if it has one.
func (r *partReader) readText(header textproto.MIMEHeader, declared, text string, skipped int) []part {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	where := ""
	if declared != "" {
		where = fmt.Sprintf(" part %q", cmp.Or(part{header: header}.filename(), declared))
	}
	mediaType := mediaTypeOf(text)
	// cloud-init would leave a template unrendered in a part of any other type.
	if mediaType != jinjaType && declared != "" && declared != "text/plain" {
		mediaType = declared
	}
	if declared == "" && isMislabelledConfig(mediaType, text) {
		r.report.Warn(problem.InvalidUserData,
			"--harvester-%s: line %d is the header of another form, but what follows is cloud-config, "+
				"and is sent as that", r.option, skipped+1).
			Advise("Begin it with %s.", cloudConfigMarker)
		mediaType = cloudConfigType
	}
	switch mediaType {
	case "", cloudConfigType:
		text = withoutEmptyDocuments(text)
		if !r.checkCloudConfig(where, text, skipped) {
			return nil
		}
		mediaType = cloudConfigType
		text = withMarker(withoutStrayTabs(text))
	case archiveType:
		if _, err := checkYAML(text, skipped); err != nil {
			r.fail(where, "%v", err)
		}
	case jinjaType:
		text = r.completeTemplate(text)
	}
	header.Set("Content-Type", mediaType+`; charset="utf-8"`)
	return []part{{header, []byte(text)}}
}

// checkCloudConfig reports whether the document is valid and sets anything.
func (r *partReader) checkCloudConfig(where, text string, skipped int) bool {
	root, err := checkYAML(text, skipped)
	const firstLineAdvice = `If this is a template, "## template: jinja" must be its first line.`
	lateMarker := strings.Contains(text, "\n"+jinjaMarker)
	if lateMarker && err == nil {
		r.report.Warn(problem.InvalidUserData, "--harvester-%s%s: cloud-init will not render it as a template",
			r.option, where).Advise(firstLineAdvice)
	}
	switch {
	case err != nil && lateMarker:
		r.fail(where, "%v", err).Advise(firstLineAdvice)
	case err != nil && outdentedLine(text) > 0:
		r.fail(where, "line %d is indented less than the document's first key", skipped+outdentedLine(text)).
			Advise("Indent it like the others. In a heredoc, look for a line that begins at the margin.")
	case err != nil:
		r.fail(where, "%v", err)
	case root == nil:
	case root.Kind != yaml.MappingNode:
		r.fail(where,
			"line %d: this is no cloud-config, which is a YAML mapping, and it has no header of another form",
			root.Line).
			Advise("Pass the content itself, not a path; begin a script with #!/bin/sh.")
	default:
		if child(root, "hostname") != nil || child(root, "fqdn") != nil {
			r.fixedHostname()
		}
		return true
	}
	return false
}

func (r *partReader) fixedHostname() {
	if r.warnOfHostname {
		r.report.Warn(problem.FixedHostname, "--harvester-%s sets hostname or fqdn", r.option)
	}
}

var (
	literalHostname = regexp.MustCompile(`(?m)^(hostname|fqdn):[^{\n]*$`)
	jinjaPreamble   = regexp.MustCompile(`(?s)\A(\s*(\{%.*?%}|\{#.*?#}))+`)
)

// completeTemplate makes sure that what a template renders begins with its form's marker.
func (r *partReader) completeTemplate(text string) string {
	first, rest, _ := strings.Cut(text, "\n")
	body, _ := tidy(rest)
	if literalHostname.MatchString(body) {
		r.fixedHostname()
	}
	// The marker may follow Jinja statements and comments, which render as nothing.
	rendered, _ := tidy(jinjaPreamble.ReplaceAllString(body, ""))
	if mediaTypeOf(rendered) == "" && !strings.HasPrefix(rendered, "{{") {
		body = withMarker(body)
	}
	return first + "\n" + body
}

func withMarker(text string) string {
	if mediaTypeOf(text) == cloudConfigType {
		return text
	}
	return cloudConfigMarker + "\n" + text
}

// tidy undoes what editors and heredocs do to a document: Windows line ends, an indent on every
// line, and blank lines or option comments before the marker. It also counts the lines it dropped.
func tidy(text string) (tidied string, skipped int) {
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) != "" && !spec.IsOptionComment(line) {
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
	if mediaTypeOf(text) != "" {
		text = strings.TrimLeft(text, " \t")
	}
	return text, skipped
}
