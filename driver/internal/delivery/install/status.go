package install

import (
	"cmp"
	"context"
	"regexp"
	"slices"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/values"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/doctor"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// WebhookState says whether the webhook works, as far as that could be tested.
type WebhookState string

// Ready is for a webhook that could not be called: no cluster is chosen, or the user may not create pods.
const (
	Answers WebhookState = "answers"
	Ready   WebhookState = "ready"
	Down    WebhookState = "down"
)

// Status is the state of the driver's install in a Rancher.
type Status struct {
	// OK is false when there is a problem.
	OK             bool   `json:"ok"`
	RancherVersion string `json:"rancherVersion"`
	// Image is the image that jobs take this driver from, or else Rancher's job image.
	Image     string `json:"image"`
	Installed bool   `json:"installed"`
	// Version and the next fields describe the install. Only an earlier release's install has a Base, or is Stale.
	Version      string `json:"version,omitempty"`
	Base         string `json:"base,omitempty"`
	Stale        bool   `json:"stale"`
	AllClusters  bool   `json:"allClusters"`
	SiteDefaults string `json:"siteDefaults,omitempty"`
	// RolledOut is false while some pods, the webhook's or Rancher's, are from before the last change.
	RolledOut bool `json:"rolledOut"`
	// Webhook is empty where the chart is not installed.
	Webhook  WebhookState    `json:"webhook,omitempty"`
	Clusters []ClusterStatus `json:"clusters"`
	Problems problem.List    `json:"problems"`
	Warnings problem.List    `json:"warnings,omitempty"`
}

// ClusterStatus says what a cluster's next job will run.
type ClusterStatus struct {
	Workspace string       `json:"workspace"`
	Name      string       `json:"name"`
	Driver    fleet.Driver `json:"driver"`
	Version   string       `json:"version"`
}

// ReadStatus checks the install, and changes nothing.
func ReadStatus(ctx context.Context, server rancher.Server) (Status, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	server.Attempts = impatientAttempts
	r := &run{server: server}
	s, err := readSite(ctx, server)
	if err != nil {
		return Status{}, err
	}
	status, report := s.status(ctx)
	if s.chart.metadata() != nil {
		report.Add(s.alteration())
		status.Webhook, err = r.webhookState(ctx, s)
		report.Add(err)
		report.Add(r.checkJobs(ctx))
		status.Warnings = append(status.Warnings, s.chart.warnings()...)
	}
	status.Problems = append(problem.List{}, report.Errors...)
	status.OK = len(status.Problems) == 0
	return status, nil
}

// warnings are for an admin who has a new release of this program, and has not yet applied its chart or roles.
func (c *chart) warnings() problem.List {
	var report problem.Report
	if c.isFromEarlierRelease() {
		report.Warn(problem.InstallAltered, "the chart is from an earlier release, so Rancher's backup lacks its values")
	}
	if c.poolHookErr != nil {
		report.Warn(problem.CheckSkipped, "the hook for pools was not checked: %s", problem.From(c.poolHookErr).Seen)
	}
	return report.Warnings
}

func (r *run) webhookState(ctx context.Context, s *site) (WebhookState, error) {
	if !s.chart.isActive() || s.chart.webhook == nil {
		return Down, nil // alteration reports the cause.
	}
	if err := s.chart.outage(r.server.ServerTime()); err != nil {
		problem.From(err).Seen += r.podTrouble(ctx, s.chart.webhook)
		return Down, err
	}
	state, err := r.testWebhook(ctx, s.callTarget(s.chart.values))
	if kube.Forbidden(err) {
		return state, nil
	}
	return state, err
}

func (s *site) status(ctx context.Context) (Status, problem.Report) {
	report := s.earlierProblems()
	v, err := s.inForce()
	report.Add(err)
	status := Status{
		RancherVersion: s.settings[rancher.VersionSetting].Effective(),
		Image:          s.registryPrefix() + cmp.Or(s.env.value(imageVariable), s.rancherDefault()),
		AllClusters:    v.AllClusters,
		SiteDefaults:   v.Defaults.String(),
		RolledOut:      true,
		Clusters:       []ClusterStatus{},
	}
	if m := s.activeMarker(); m != nil {
		status.Installed, status.Version, status.Base = true, m.Version, m.Base
		status.Stale = m.RancherDefault != s.rancherDefault()
	}
	if s.hasEarlierInstall() && s.deployment != nil {
		status.RolledOut = s.deployment.pendingRollout() == ""
	}
	if s.chart.isActive() {
		status.Installed, status.Version, status.Image = true, v.VersionOf(v.Image), v.Image.String()
		status.RolledOut = status.RolledOut && s.chart.webhook != nil && s.chart.webhook.pendingRollout() == ""
	}
	if status.Installed {
		report.Merge(s.checkNames(v))
		report.Merge(s.checkWaiting())
		ofValues := s.checkValues(v)
		report.Errors.Add(slices.Concat(ofValues.Errors, ofValues.Warnings)...)
		if ofValues.Err() == nil {
			// A monitor runs this often, so it asks a Harvester only where two ranges overlap.
			ofPools := s.checkPools(ctx, v, doctor.Nothing)
			report.Add(ofPools.Err())
			status.Warnings = ofPools.Warnings
		}
	}
	for _, c := range s.clusters {
		driver, version := s.driverOf(c.Ref(), v)
		status.Clusters = append(status.Clusters, ClusterStatus{c.Namespace, c.Name, driver, version})
	}
	return status, report
}

var versionInURL = regexp.MustCompile(`/(v\d+\.\d+[^/]*)/`)

func (s *site) driverOf(cluster spec.Ref, inForce *values.Values) (fleet.Driver, string) {
	earlier := &values.Values{}
	_ = s.addEarlierInstall(earlier) // Only its defaults can be unreadable, and they do not matter here.
	switch {
	case inForce.Fetch.ChosenClusters:
	case s.chart.registration != nil && s.chart.values == nil:
		return fleet.UnknownDriver, ""
	case s.chart.isActive() && s.chart.values.Chooses(cluster):
		return fleet.ThisDriver, inForce.VersionOf(inForce.ImageOf(cluster))
	case earlier.Chooses(cluster):
		return fleet.ThisDriver, s.activeMarker().Version
	}
	jobImage := s.env.value(imageVariable)
	hasAdminsImage := s.activeMarker() == nil && jobImage != "" && jobImage != s.rancherDefault()
	if hasAdminsImage || s.driver == nil || s.schema == nil {
		return fleet.UnknownDriver, ""
	}
	if s.servesThisDriver() {
		return fleet.ThisDriver, ""
	}
	if match := versionInURL.FindStringSubmatch(s.driver.Spec.URL); match != nil {
		return fleet.StockDriver, match[1]
	}
	return fleet.StockDriver, ""
}

// servesThisDriver reports whether Rancher's own node driver is this driver. Only this driver has guestPackages.
func (s *site) servesThisDriver() bool {
	if s.schema == nil {
		return false
	}
	_, hasOurFlag := s.schema.Spec.Fields["guestPackages"]
	return hasOurFlag
}
