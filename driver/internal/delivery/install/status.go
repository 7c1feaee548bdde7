package install

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/canary"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Driver says which one a cluster's jobs use. These values, like the JSON keys, are public.
type Driver string

// The drivers.
const (
	ThisDriver    Driver = "this"
	StockDriver   Driver = "stock"
	UnknownDriver Driver = "unknown"
)

// Status is how a Rancher stands.
type Status struct {
	// OK is false when there is a problem.
	OK             bool   `json:"ok"`
	RancherVersion string `json:"rancherVersion"`
	// Image is the one that jobs run.
	Image     string `json:"image"`
	Installed bool   `json:"installed"`
	// Version, Base and the rest describe an install.
	Version      string `json:"version,omitempty"`
	Base         string `json:"base,omitempty"`
	Stale        bool   `json:"stale"`
	AllClusters  bool   `json:"allClusters"`
	SiteDefaults string `json:"siteDefaults,omitempty"`
	// RolledOut is false while some of Rancher's pods may still have earlier variables.
	RolledOut bool            `json:"rolledOut"`
	Clusters  []ClusterStatus `json:"clusters"`
	Problems  problem.List    `json:"problems"`
}

// ClusterStatus says what a cluster's next job will run.
type ClusterStatus struct {
	Workspace string `json:"workspace"`
	Name      string `json:"name"`
	Driver    Driver `json:"driver"`
	Version   string `json:"version"`
}

// ReadStatus changes nothing.
func ReadStatus(ctx context.Context, server rancher.Server) (Status, error) {
	s, err := (&run{server: server}).read(ctx)
	if err != nil {
		return Status{}, err
	}
	return s.status(), nil
}

func (s *site) status() Status {
	status := Status{
		RancherVersion: s.settings[rancher.VersionSetting].Effective(),
		Image:          s.registryPrefix() + cmp.Or(s.env.value(imageVariable), s.rancherDefault()),
		RolledOut:      s.deployment.awaited() == "",
		Clusters:       []ClusterStatus{},
		Problems:       append(problem.List{}, s.problems()...),
	}
	status.OK = len(status.Problems) == 0
	if m := s.activeMarker(); m != nil {
		status.Installed = true
		status.Version = m.Version
		status.Base = m.Base
		status.Stale = m.RancherDefault != s.rancherDefault()
		status.AllClusters = len(s.served().Clusters) == 0
		status.SiteDefaults = s.env.value(defaultsVariable)
	}
	for _, c := range s.clusters {
		driver, version := s.driverOf(c)
		status.Clusters = append(status.Clusters, ClusterStatus{
			Workspace: c.Namespace,
			Name:      c.Name,
			Driver:    driver,
			Version:   version,
		})
	}
	return status
}

var versionInURL = regexp.MustCompile(`/(v\d+\.\d+[^/]*)/`)

func (s *site) driverOf(c *rancher.Cluster) (Driver, string) {
	m := s.activeMarker()
	alwaysDownloads := s.reachesJobs(sourceVariable) && s.env.holds(sourceVariable, "download")
	if m != nil && s.served().Has(c.ID()) && !alwaysDownloads {
		return ThisDriver, m.Version
	}
	hasAdminsImage := m == nil && !s.env.holds(imageVariable, "") && !s.env.holds(imageVariable, s.rancherDefault())
	if hasAdminsImage || s.driver == nil || s.schema == nil {
		return UnknownDriver, ""
	}
	// Rancher may serve this driver itself, from an image of the admin's. Only this driver has that flag.
	if _, servesThis := s.schema.Spec.Fields["guestPackages"]; servesThis {
		return ThisDriver, ""
	}
	if match := versionInURL.FindStringSubmatch(s.driver.Spec.URL); match != nil {
		return StockDriver, match[1]
	}
	return StockDriver, ""
}

func (s *site) problems() problem.List {
	var report problem.Report
	if failure := s.deployment.gaveUpAt(); !failure.IsZero() && s.deployment.awaited() != "" {
		report.Fail(problem.RolloutFailed, "Rancher's rollout did not finish: %s", s.deployment.awaited())
	}
	m := s.activeMarker()
	if m == nil {
		if s.record != nil || s.env.marker() != nil || s.whitelist().record() != nil {
			report.Fail(problem.InstallAltered,
				"jobs do not run the image of rancher install: a command was cut short, or %s was changed",
				imageVariable).
				Advise("Run rancher install or rancher uninstall again.")
		}
		return report.Errors
	}
	if m.RancherDefault != s.rancherDefault() {
		report.Fail(problem.JobImageStale, "the job image was built for %s, and Rancher now uses %s",
			m.RancherDefault, s.rancherDefault())
	}
	if !strings.HasPrefix(s.registryPrefix()+m.Image, m.Tag+"@") {
		report.Fail(problem.InstallAltered, "%s has changed, so jobs pull %s%s and not %s",
			rancher.RegistrySetting, s.registryPrefix(), m.Image, m.Tag).
			Advise("Run rancher install with an --image in that registry.")
	}
	for _, name := range jobVariables {
		isMeant := s.owns(name) || name == canary.ClustersVariable
		_, wasSet := s.clone().record.Set[name]
		switch {
		case wasSet && s.env.find(name) == nil:
			report.Fail(problem.InstallAltered, "%s was removed from Deployment %s", name, s.deployment).
				Advise("Run rancher uninstall, and then rancher install with all of its flags.")
		case isMeant && s.env.value(name) != "" && !s.reachesJobs(name):
			report.Fail(problem.InstallAltered, "jobs no longer get %s: Rancher's %s lacks it",
				name, rancher.WhitelistSetting)
		}
	}
	return report.Errors
}

// JobOptions returns the driver's options that Rancher's variables give every job.
func JobOptions(ctx context.Context, server rancher.Server, settings map[string]rancher.Setting) (spec.Values, error) {
	found, err := findDeployment(ctx, server)
	if err != nil {
		return nil, err
	}
	s := &site{deployment: found, settings: settings}
	if s.state, err = found.state(); err != nil {
		return nil, err
	}
	values := spec.Values{}
	for _, option := range spec.Options {
		if entry := s.env.find(option.Variable()); entry != nil && s.reachesJobs(entry.Name) {
			values[option.Name] = entry.text()
			if entry.ValueFrom != nil {
				err = problem.New(problem.Unsupported, "%s comes from a Secret or ConfigMap, which is not read",
					entry.Name)
			}
		}
	}
	return values, err
}
