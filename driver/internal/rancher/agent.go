package rancher

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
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
	// Proxies are the proxy variables that the script exports.
	Proxies Proxies
}

// Proxies holds proxy variables by name.
type Proxies map[string]string

func proxiesOf(setup Setup) Proxies {
	proxies := Proxies{}
	for _, variable := range setup.AgentVariables {
		if slices.Contains([]string{"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"}, strings.ToUpper(variable.Name)) {
			proxies[variable.Name] = variable.Value
		}
	}
	return proxies
}

// NeedLogin reports a proxy whose URL holds a user, and so perhaps a password.
func (p Proxies) NeedLogin() bool {
	return strings.Contains(strings.Join(slices.Collect(maps.Values(p)), ""), "@")
}

// AgentCallOf returns how a cluster's new machines call Rancher.
func AgentCallOf(settings map[string]Setting, setup Setup) AgentCall {
	call := AgentCall{
		URL:      strings.TrimSuffix(settings[URLSetting].Effective(), "/"),
		IsStrict: settings[AgentTLSSetting].Effective() == "strict",
	}
	if ca := settings[CASetting].Effective(); ca != "" {
		call.CAChecksum = fmt.Sprintf("%x", sha256.Sum256([]byte(strings.TrimSuffix(ca, "\n")+"\n")))
	}
	version, err := utilversion.ParseGeneric(settings[VersionSetting].Effective())
	since := func(text string) bool { return version.AtLeast(utilversion.MustParseGeneric(text)) }
	if err != nil || since("2.14.3") || (since("2.13.7") && !since("2.14.0")) {
		call.Proxies = proxiesOf(setup)
	}
	for _, variable := range setup.AgentVariables {
		if variable.Name == "STRICT_VERIFY" {
			call.IsStrict = strings.EqualFold(variable.Value, "true")
		}
	}
	return call
}

// Variables returns the variables that the install script would begin with.
func (c AgentCall) Variables() map[string]string {
	variables := map[string]string{
		"CATTLE_SERVER": c.URL, "CATTLE_CA_CHECKSUM": c.CAChecksum, "STRICT_VERIFY": strconv.FormatBool(c.IsStrict),
	}
	maps.Copy(variables, c.Proxies)
	return variables
}

// Registry is where a cluster's agents pull RKE2's images from.
type Registry struct {
	// Endpoints are the mirrors, and then the registry itself. The first that answers is used.
	Endpoints []string
	CA        []byte
	Insecure  bool
	Proxies   Proxies
}

// RegistryOf chooses the registry as Rancher's planner does. isClusters says that the cluster overrides the setting.
func RegistryOf(settings map[string]Setting, setup Setup) (registry Registry, isClusters bool) {
	named := setup.MachineGlobalConfig[RegistrySetting]
	for _, entry := range setup.MachineSelectorConfig {
		if named == nil && entry.MachineLabelSelector == nil {
			named = entry.Config[RegistrySetting]
		}
	}
	name := settings[RegistrySetting].Effective()
	isClusters = json.Unmarshal(named, &name) == nil
	host, _, _ := strings.Cut(cmp.Or(name, "docker.io"), "/")
	mirrors := setup.Registries.Mirrors
	for _, endpoint := range slices.Concat(mirrors[host].Endpoint, mirrors["*"].Endpoint, []string{host}) {
		scheme, rest, hasScheme := strings.Cut(endpoint, "://")
		if !hasScheme {
			scheme, rest = "https", endpoint
		}
		server, _, _ := strings.Cut(rest, "/")
		config := setup.Registries.Configs[server]
		registry.CA = bytes.TrimSpace(slices.Concat(registry.CA, []byte("\n"), config.CABundle))
		registry.Insecure = registry.Insecure || config.InsecureSkipVerify
		if server == "docker.io" {
			server = "index.docker.io"
		}
		registry.Endpoints = append(registry.Endpoints, scheme+"://"+server)
	}
	registry.Proxies = proxiesOf(setup)
	return registry, isClusters
}
