package rancher

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	utilversion "k8s.io/apimachinery/pkg/util/version"
)

// AgentCall is how Rancher's install script calls Rancher from a new machine.
type AgentCall struct {
	URL, CAChecksum string
	IsStrict        bool
	// Proxies are the variables for them that the script exports.
	Proxies map[string]string
}

// AgentCallOf is for a cluster's machines.
func AgentCallOf(settings map[string]Setting, setup Setup) AgentCall {
	call := AgentCall{
		URL:      strings.TrimSuffix(settings[URLSetting].Effective(), "/"),
		IsStrict: settings[AgentTLSSetting].Effective() == "strict",
		Proxies:  map[string]string{},
	}
	if ca := settings[CASetting].Effective(); ca != "" {
		call.CAChecksum = fmt.Sprintf("%x", sha256.Sum256([]byte(strings.TrimSuffix(ca, "\n")+"\n")))
	}
	version, err := utilversion.ParseGeneric(settings[VersionSetting].Effective())
	exports := err != nil || version.AtLeast(utilversion.MustParseGeneric("2.13.7"))
	for _, variable := range setup.AgentVariables {
		if variable.Name == "STRICT_VERIFY" {
			call.IsStrict = strings.EqualFold(variable.Value, "true")
		}
		if exports &&
			slices.Contains([]string{"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"}, strings.ToUpper(variable.Name)) {
			call.Proxies[variable.Name] = variable.Value
		}
	}
	return call
}

// NeedsProxyLogin reports a proxy whose URL holds a user, and so perhaps a password.
func (c AgentCall) NeedsProxyLogin() bool {
	return strings.Contains(strings.Join(slices.Collect(maps.Values(c.Proxies)), ""), "@")
}

// Variables are those that the script would begin with.
func (c AgentCall) Variables() map[string]string {
	variables := map[string]string{
		"CATTLE_SERVER": c.URL, "CATTLE_CA_CHECKSUM": c.CAChecksum, "STRICT_VERIFY": strconv.FormatBool(c.IsStrict),
	}
	maps.Copy(variables, c.Proxies)
	return variables
}
