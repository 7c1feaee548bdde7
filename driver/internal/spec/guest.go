package spec

import (
	"bytes"
	"encoding/json"
	"regexp"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/decode"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// GuestOS is the kind of system that the image holds.
type GuestOS string

// The choices of guest-os.
const (
	Linux   GuestOS = "linux"
	Flatcar GuestOS = "flatcar"
	CoreOS  GuestOS = "coreos"
)

var (
	ignitionKey = regexp.MustCompile(`["“']ignition["”']\s*:`)
	// No module of cloud-init has these keys.
	butaneVariant  = regexp.MustCompile(`(?m)^variant: *["']?(fcos|flatcar|openshift|rhcos|r4e|fiot)\b`)
	ignitionAsYAML = regexp.MustCompile(`(?m)^ignition:\s*\n(?:[ \t].*\n)*?[ \t]+version: *["']?\d\.\d`)
)

// guest chooses between cloud-init and Ignition.
func (r *reader) guest(s *Spec) {
	s.GuestOS = GuestOS(r.choice("guest-os", string(Linux), string(Flatcar), string(CoreOS)))
	body := WithoutLeadingComments(s.UserData)
	isConfig := IsIgnitionConfig(s.UserData)
	s.Ignition = s.GuestOS != Linux || isConfig

	refuse := func(reason string) *problem.Problem {
		return r.report.Fail(problem.InvalidUserData, "--harvester-user-data: %s", reason)
	}
	switch {
	case isConfig || len(bytes.TrimSpace(body)) == 0:
	case !s.Ignition && !mayBeForIgnition(s.UserData):
	case butaneVariant.MatchString(decode.Dedent(string(body))):
		refuse("this is a Butane config, which a guest cannot read").
			Advise("Convert it to Ignition, and pass the output: butane --strict config.bu")
	case ignitionAsYAML.MatchString(decode.Dedent(string(body))):
		refuse(`the Ignition config was converted to YAML, which Rancher's form does when "Install guest agent" is toggled`).
			Advise("Paste the JSON again, and do not change that checkbox.")
	case s.Ignition:
		refuse("a " + string(s.GuestOS) + " guest reads an Ignition config, and this is not one").
			Advise("Pass an Ignition config as JSON, or only comments. In Rancher's form, delete the default cloud-config from the user data.")
	}
	if s.Ignition && s.NetworkData != nil {
		r.invalid("network-data", "is for cloud-init, and this guest reads Ignition").
			Advise("Use --harvester-ip-range, or write the network files in the Ignition config.")
	}
}

// mayBeForIgnition reports whether user data could be Butane, or Ignition in YAML. It is false for a script or a MIME
// message, which may contain a Butane file that it writes to disk.
func mayBeForIgnition(userData []byte) bool {
	if !bytes.Contains(userData, []byte("variant:")) && !bytes.Contains(userData, []byte("ignition:")) {
		return false
	}
	text, _ := Tidy(string(userData))
	form := FormOf(text)
	return form == "" || form == CloudConfigForm
}

// IsIgnitionConfig reports whether a document is meant as an Ignition config, whether or not it is valid.
func IsIgnitionConfig(document []byte) bool {
	body := WithoutLeadingComments(document)
	if !bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
		return false
	}
	var config struct{ Ignition *json.RawMessage }
	if json.Unmarshal(body, &config) != nil {
		return ignitionKey.Match(body)
	}
	return config.Ignition != nil
}

// WithoutLeadingComments lets JSON follow "#harvester" lines, and the "#cloud-config" that Rancher's form may add. It
// replaces those lines with empty ones, so that errors give the user's line numbers.
func WithoutLeadingComments(document []byte) []byte {
	comments := 0
	for line := range bytes.Lines(document) {
		text := bytes.TrimSpace(line)
		isComment := bytes.HasPrefix(text, []byte("#")) && !bytes.HasPrefix(text, []byte("#!"))
		if len(text) > 0 && !isComment && string(text) != "---" {
			break
		}
		document = document[len(line):]
		comments++
	}
	return append(bytes.Repeat([]byte("\n"), comments), document...)
}
