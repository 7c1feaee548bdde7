package install

import (
	"cmp"
	"maps"
	"strconv"
	"strings"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/values"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/debuglog"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/trust"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// An earlier release installed the driver through these variables on Rancher's Deployment.
// Rancher itself reads the first two.
const (
	imageVariable     = "CATTLE_MACHINE_PROVISION_IMAGE"
	whitelistVariable = "CATTLE_WHITELIST_ENVVARS"
	markerVariable    = "HARVESTER_DRIVER_INSTALL"
	// clustersVariable lists WORKSPACE/NAME. Without it, every cluster has the driver.
	clustersVariable          = "HARVESTER_DRIVER_CLUSTERS"
	defaultsVariable          = "HARVESTER_SITE_DEFAULTS"
	harvesterCAVariable       = "HARVESTER_CA_CERT"
	harvesterInsecureVariable = "HARVESTER_INSECURE_SKIP_TLS_VERIFY"
)

// earlierVariables are the variables that an earlier release gave to jobs.
var earlierVariables = []string{
	clustersVariable, defaultsVariable, harvesterCAVariable, harvesterInsecureVariable,
	values.FetchCAVariable, values.FetchInsecureVariable, debuglog.DriverVariable,
}

// hasEarlierInstall reports whether any part of an earlier release's install is present.
func (p *rancherPod) hasEarlierInstall() bool {
	return p.record != nil || p.env.marker() != nil || readWhitelistRecord(p.whitelist()) != nil
}

// isInHelmValues reports whether the admin put the earlier install into the values of Rancher's chart.
func (p *rancherPod) isInHelmValues() bool { return p.env.marker() != nil && !p.owns(markerVariable) }

const removeFromHelmValues = "Remove the entries that rancher install printed from the extraEnv of Rancher's chart, run helm upgrade, and then clear the setting whitelist-envvars."

// addEarlierInstall adds the earlier install's settings to v. Settings that v already has are kept.
func (p *rancherPod) addEarlierInstall(v *values.Values) error {
	if p.activeMarker() == nil {
		return nil
	}
	clusters := splitNames(p.jobVariable(clustersVariable))
	if len(clusters) == 0 {
		v.ChooseAll()
	}
	for _, name := range clusters {
		v.Choose(values.Text(name).Ref())
	}
	isOn := func(name string) bool {
		on, _ := strconv.ParseBool(p.jobVariable(name))
		return on
	}
	certificates := func(name string) values.Certificates {
		return values.Certificates(trust.Inline(p.jobVariable(name)))
	}
	v.Harvester.CACert = cmp.Or(v.Harvester.CACert, certificates(harvesterCAVariable))
	v.Harvester.Insecure = v.Harvester.Insecure || isOn(harvesterInsecureVariable)
	v.Fetch.CACert = cmp.Or(v.Fetch.CACert, certificates(values.FetchCAVariable))
	v.Fetch.Insecure = v.Fetch.Insecure || isOn(values.FetchInsecureVariable)
	// The CAs may come from a Secret, which Rancher goes on passing to its jobs.
	needsFetch := p.env.find(values.FetchCAVariable) != nil && p.reachesJobs(values.FetchCAVariable)
	v.Fetch.OtherDrivers = v.Fetch.OtherDrivers || needsFetch || isOn(values.FetchInsecureVariable)
	v.Fetch.ChosenClusters = v.Fetch.ChosenClusters || p.jobVariable(values.SourceVariable) == values.Download
	v.DebugJobs = v.DebugJobs || isOn(debuglog.DriverVariable)

	defaults, err := spec.ReadSiteDefaults(p.jobVariable(defaultsVariable))
	merged := values.Options(maps.Collect(maps.All(defaults)))
	maps.Copy(merged, v.Defaults)
	v.Defaults = merged
	return err
}

// earlierProblems returns the problems that only an earlier release's install can have.
func (p *rancherPod) earlierProblems() (report problem.Report) {
	if !p.hasEarlierInstall() {
		return report
	}
	if d := p.deployment; d != nil && d.pendingRollout() != "" && !d.rolloutFailedAt().Time.IsZero() {
		report.Fail(problem.RolloutFailed, "Rancher's rollout did not finish: %s", d.pendingRollout())
	}
	m := p.activeMarker()
	if m == nil {
		report.Fail(problem.InstallAltered,
			"Rancher has a part of an earlier release's install: a command was interrupted").
			Advise("Run rancher install or rancher uninstall again.")
		return report
	}
	if m.RancherDefault != p.rancherDefault() {
		report.Fail(problem.JobImageStale, "the job image was built for %s, and Rancher now uses %s",
			m.RancherDefault, p.rancherDefault())
	}
	if !strings.HasPrefix(p.registryPrefix()+m.Image, m.Tag+"@") {
		report.Fail(problem.InstallAltered, "%s has changed, so jobs pull %s%s and not %s",
			rancher.RegistrySetting, p.registryPrefix(), m.Image, m.Tag)
	}
	for _, name := range earlierVariables {
		isMeant := p.owns(name) || name == clustersVariable
		switch wasSet := p.record != nil && p.record.Set[name] != ""; {
		case wasSet && p.env.find(name) == nil:
			report.Fail(problem.InstallAltered, "%s was removed from Deployment %s", name, p.deployment)
		case isMeant && p.env.value(name) != "" && !p.reachesJobs(name):
			report.Fail(problem.InstallAltered, "jobs no longer get %s: Rancher's %s lacks it",
				name, rancher.WhitelistSetting)
		}
	}
	return report
}
