// Package ignition adds the driver's settings to a user's Ignition config, with Ignition's own
// validation and merge. It does no I/O.
package ignition

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/coreos/ignition/v2/config/util"
	v30 "github.com/coreos/ignition/v2/config/v3_0"
	v31 "github.com/coreos/ignition/v2/config/v3_1"
	v32 "github.com/coreos/ignition/v2/config/v3_2"
	v33 "github.com/coreos/ignition/v2/config/v3_3"
	v34 "github.com/coreos/ignition/v2/config/v3_4"
	v35 "github.com/coreos/ignition/v2/config/v3_5"
	v36 "github.com/coreos/ignition/v2/config/v3_6"
	newest "github.com/coreos/ignition/v2/config/v3_6/types"
	validation "github.com/coreos/vcontext/report"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// emptyConfig has the oldest version, which every guest reads.
const emptyConfig = `{"ignition":{"version":"3.0.0"}}`

// mergers keep the result in the user's version, since the guest may know no later one.
var mergers = map[string]func(drivers, users []byte) ([]byte, error){
	"3.0.0": merger(v30.ParseCompatibleVersion, v30.Merge),
	"3.1.0": merger(v31.ParseCompatibleVersion, v31.Merge),
	"3.2.0": merger(v32.ParseCompatibleVersion, v32.Merge),
	"3.3.0": merger(v33.ParseCompatibleVersion, v33.Merge),
	"3.4.0": merger(v34.ParseCompatibleVersion, v34.Merge),
	"3.5.0": merger(v35.ParseCompatibleVersion, v35.Merge),
	"3.6.0": merger(v36.ParseCompatibleVersion, v36.Merge),
}

// merger lets the user's config win wherever both set a value.
func merger[Config any](
	parse func([]byte) (Config, validation.Report, error), merge func(parent, child Config) Config,
) func(drivers, users []byte) ([]byte, error) {
	return func(drivers, users []byte) ([]byte, error) {
		parent, _, driversErr := parse(drivers)
		child, _, usersErr := parse(users)
		if err := errors.Join(driversErr, usersErr); err != nil {
			return nil, err
		}
		return json.Marshal(merge(parent, child))
	}
}

// Compose returns the config for a machine.
func Compose(s *spec.Spec, additions Additions) ([]byte, problem.Report) {
	var report problem.Report
	text := spec.WithoutLeadingComments(s.UserData)
	if !spec.IsIgnitionConfig(text) { // spec.Parse has already refused anything else, except comments.
		text = []byte(emptyConfig)
	}
	version, users := readUsersConfig(text, &report)
	checkUsersConfig(users, s, &report)
	drivers, err := driversConfig(s, additions, pathsOf(users))
	report.Add(err)
	if report.Err() != nil {
		return nil, report
	}

	merged, err := mergers[version](drivers, text)
	report.Add(err)
	if err != nil {
		return nil, report
	}
	// Two valid configs can make an invalid one, as with a link where the driver needs a folder.
	_, validated, _ := v36.ParseCompatibleVersion(merged)
	for _, entry := range validated.Entries {
		if entry.Kind.IsFatal() {
			_ = refuse(&report, "with the driver's additions, %s: %s", entry.Context, withoutValues(entry.Message))
		}
	}
	return merged, report
}

func refuse(report *problem.Report, format string, args ...any) *problem.Problem {
	return report.Fail(problem.InvalidUserData, "--harvester-user-data: %s", fmt.Sprintf(format, args...))
}

// readUsersConfig returns the config's version, and the config converted to the newest version for inspection.
func readUsersConfig(text []byte, report *problem.Report) (version string, _ newest.Config) {
	var syntax *json.SyntaxError
	if errors.As(json.Unmarshal(text, &struct{}{}), &syntax) {
		line := 1 + bytes.Count(text[:max(syntax.Offset-1, 0)], []byte("\n"))
		refuse(report, "the Ignition config is not valid JSON at line %d", line).
			Advise("Use plain quotes, no comma before a closing bracket, and comments only before the first {.")
		return "", newest.Config{}
	}
	parsed, _, err := util.GetConfigVersion(text)
	version = parsed.String()
	if err != nil || mergers[version] == nil {
		refuse(report, "ignition.version must be one of %s", strings.Join(slices.Sorted(maps.Keys(mergers)), ", ")).
			Advise("Make the config with: butane --strict config.bu")
		return "", newest.Config{}
	}

	config, validated, err := v36.ParseCompatibleVersion(text)
	for _, entry := range validated.Entries {
		if entry.Kind.IsFatal() {
			_ = refuse(report, "%s", describe(entry))
		} else {
			report.Warn(problem.InvalidUserData, "--harvester-user-data: %s", describe(entry))
		}
	}
	if err != nil && report.Err() == nil {
		_ = refuse(report, "%v", err)
	}
	return version, config
}

func describe(entry validation.Entry) string {
	where := entry.Context.String()
	if start := entry.Marker.StartP; start != nil {
		where = fmt.Sprintf("line %d, %s", start.Line, where)
	}
	return where + ": " + withoutValues(entry.Message)
}

// withoutValues cuts a message at its colon. After it, Ignition quotes the config, which may hold a secret.
func withoutValues(message string) string {
	message, _, _ = strings.Cut(strings.TrimPrefix(message, "json: "), ": ")
	return message
}

func checkUsersConfig(config newest.Config, s *spec.Spec, report *problem.Report) {
	sshUser := s.SSH.User
	if config.Ignition.Config.Replace.Source != nil {
		remedy := "Put that config's content into the user data instead."
		if s.HasDHCP() {
			remedy = "List that config under ignition.config.merge instead."
		}
		refuse(report, "ignition.config.replace would discard the machine's key and Rancher's script").
			Advise("%s", remedy)
	}
	if !s.HasDHCP() && needsNetwork(config) {
		refuse(report, "the config has a remote source or a Tang server, and every NIC is static. Ignition needs the network before static addresses are set, so the boot would hang").
			Advise("Put the content into the config as a data: URL, download it in a systemd unit, or add a NIC with DHCP.")
	}
	for _, user := range config.Passwd.Users {
		if user.Name == sshUser && util.IsFalse(user.ShouldExist) {
			refuse(report, "the Ignition config removes %s, who is the SSH user", sshUser).
				Advise("Set --harvester-ssh-user to another user.")
		}
	}
	if pathsOf(config)[hostnamePath] {
		report.Warn(problem.FixedHostname, "--harvester-user-data sets %s", hostnamePath)
	}
}

func needsNetwork(config newest.Config) bool {
	sources := slices.Concat(config.Ignition.Config.Merge, config.Ignition.Security.TLS.CertificateAuthorities)
	for _, file := range config.Storage.Files {
		sources = append(append(sources, file.Contents), file.Append...)
	}
	for _, encrypted := range config.Storage.Luks {
		if len(encrypted.Clevis.Tang) > 0 {
			return true
		}
		sources = append(sources, encrypted.KeyFile)
	}
	return slices.ContainsFunc(sources, func(resource newest.Resource) bool {
		return !util.NilOrEmpty(resource.Source) && !strings.HasPrefix(strings.ToLower(*resource.Source), "data:")
	})
}

func pathsOf(config newest.Config) map[string]bool {
	paths := map[string]bool{}
	for _, file := range config.Storage.Files {
		paths[file.Path] = true
	}
	for _, link := range config.Storage.Links {
		paths[link.Path] = true
	}
	return paths
}
