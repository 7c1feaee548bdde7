package cloudinit

import (
	"cmp"
	"fmt"
	"net/textproto"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// IsCloudConfig reports whether user data is sent as plain cloud-config, the only form that the stock driver supports.
func IsCloudConfig(userData []byte) bool {
	text, _ := spec.Tidy(string(userData))
	form := spec.FormOf(text)
	if form == "" || form == spec.CloudConfigForm {
		return true
	}
	return form != spec.MIMEForm && isMislabelledConfig(form, text)
}

// partReader turns one option's document into parts, and collects what is wrong with it.
type partReader struct {
	option string
	report problem.Report
}

func (r *partReader) fail(where, format string, args ...any) *problem.Problem {
	return r.report.Fail(problem.InvalidUserData, "--harvester-%s%s: %s", r.option, where, fmt.Sprintf(format, args...))
}

func (r *partReader) read(document []byte) []part {
	text, skipped := spec.Tidy(string(document))
	if spec.FormOf(text) == spec.MIMEForm {
		return r.readMIME(text)
	}
	return r.readText(textproto.MIMEHeader{}, "", text, skipped)
}

// readText turns a document that has been through spec.Tidy into a part with the right media type. declared is the
// document's type in a MIME message, or "".
func (r *partReader) readText(header textproto.MIMEHeader, declared, text string, skipped int) []part {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	where := ""
	if declared != "" {
		where = fmt.Sprintf(" part %q", cmp.Or(part{header: header}.filename(), declared))
	}
	mediaType := spec.MarkedForm(text)
	// cloud-init would leave a template unrendered in a part of any other type.
	if mediaType != spec.JinjaForm && declared != "" && declared != "text/plain" {
		mediaType = declared
	}
	if declared == "" && isMislabelledConfig(mediaType, text) {
		r.report.Warn(problem.InvalidUserData,
			"--harvester-%s: line %d is the header of another format, but the content is cloud-config, so it is sent as cloud-config",
			r.option, skipped+1).
			Advise("Replace that line with %s.", spec.CloudConfigMarker)
		mediaType = spec.CloudConfigForm
	}
	switch mediaType {
	case "", spec.CloudConfigForm:
		text = withoutEmptyDocuments(text)
		if !r.checkCloudConfig(where, text, skipped) {
			return nil
		}
		mediaType = spec.CloudConfigForm
		text = withMarker(withoutStrayTabs(text))
	case spec.ArchiveForm:
		if _, err := checkYAML(text, skipped); err != nil {
			r.fail(where, "%v", err)
		}
	case spec.JinjaForm:
		text = r.completeTemplate(text)
	}
	header.Set("Content-Type", mediaType+`; charset="utf-8"`)
	return []part{{header, []byte(text)}}
}

// checkCloudConfig reports whether the document is valid and sets anything.
func (r *partReader) checkCloudConfig(where, text string, skipped int) bool {
	root, err := checkYAML(text, skipped)
	const firstLineAdvice = `If this is a template, "## template: jinja" must be its first line.`
	lateMarker := strings.Contains(text, "\n"+spec.JinjaMarker)
	if lateMarker && err == nil {
		r.report.Warn(problem.InvalidUserData, "--harvester-%s%s: cloud-init will not render it as a template", r.option, where).
			Advise(firstLineAdvice)
	}
	switch {
	case err != nil && lateMarker:
		r.fail(where, "%v", err).Advise(firstLineAdvice)
	case err != nil && outdentedLine(text) > 0:
		r.fail(where, "line %d is indented less than the document's first key", skipped+outdentedLine(text)).
			Advise("Indent it like the others. In a heredoc, look for a line with no indent.")
	case err != nil:
		r.fail(where, "%v", err)
	case root == nil:
	case root.Kind != yaml.MappingNode:
		r.fail(where, "line %d: this is not cloud-config, which must be a YAML mapping, and it has no header of another format", root.Line).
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
	if r.option == spec.OptUserData { // In the cloud-config file, the hostname is Rancher's.
		r.report.Warn(problem.FixedHostname, "--harvester-%s sets hostname or fqdn", r.option)
	}
}

var (
	literalHostname = regexp.MustCompile(`(?m)^(hostname|fqdn):[^{\n]*$`)
	jinjaPreamble   = regexp.MustCompile(`(?s)\A(\s*(\{%.*?%}|\{#.*?#}))+`)
)

// completeTemplate adds "#cloud-config" to a template whose output would have no marker.
func (r *partReader) completeTemplate(text string) string {
	first, rest, _ := strings.Cut(text, "\n")
	body, _ := spec.Tidy(rest)
	if literalHostname.MatchString(body) {
		r.fixedHostname()
	}
	// The marker may follow Jinja statements and comments, which render as nothing.
	rendered, _ := spec.Tidy(jinjaPreamble.ReplaceAllString(body, ""))
	if spec.MarkedForm(rendered) == "" && !strings.HasPrefix(rendered, "{{") {
		body = withMarker(body)
	}
	return first + "\n" + body
}

func withMarker(text string) string {
	if spec.MarkedForm(text) == spec.CloudConfigForm {
		return text
	}
	return spec.CloudConfigMarker + "\n" + text
}
