package install

import (
	"cmp"
	"context"
	"regexp"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/values"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

// Driver says which one a cluster's jobs use. These values, like the JSON keys, are public.
type Driver string

// The drivers.
const (
	ThisDriver    Driver = "this"
	StockDriver   Driver = "stock"
	UnknownDriver Driver = "unknown"
)

// WebhookState is how much is known to work.
type WebhookState string

// Ready is for a webhook that could not be called: no cluster is chosen, or the user may not create pods.
const (
	Answers WebhookState = "answers"
	Ready   WebhookState = "ready"
	Down    WebhookState = "down"
)

// Status is how a Rancher stands.
type Status struct {
	// OK is false when there is a problem.
	OK             bool   `json:"ok"`
	RancherVersion string `json:"rancherVersion"`
	// Image is the one that jobs take this driver from, or else Rancher's job image.
	Image     string `json:"image"`
	Installed bool   `json:"installed"`
	// Version and the rest describe an install. Only that of an earlier release has a Base, or is Stale.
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
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	r := &run{server: server}
	s, err := r.read(ctx)
	if err != nil {
		return Status{}, err
	}
	r.server.Attempts = 2
	status, report := s.status()
	if s.chart.metadata() != nil {
		status.Webhook, err = r.webhookState(ctx, s)
		report.Add(err)
		report.Add(r.checkJobs(ctx))
	}
	status.Problems = append(problem.List{}, report.Errors...)
	status.OK = len(status.Problems) == 0
	return status, nil
}

func (r *run) webhookState(ctx context.Context, s *site) (WebhookState, error) {
	if err := s.chart.alteration(); err != nil {
		return Down, err
	}
	if err := s.chart.outage(r.server.ServerTime()); err != nil {
		problem.From(err).Seen += r.podTrouble(ctx, s.chart.webhook)
		return Down, err
	}
	target, hasTarget := s.callTarget(s.chart.values)
	if !hasTarget {
		return Ready, nil
	}
	switch err := r.call(ctx, target); {
	case err == nil:
		return Answers, nil
	case kube.Forbidden(err):
		return Ready, nil
	case problem.Is(err, problem.WebhookDown):
		return Down, err
	default:
		return Ready, err
	}
}

func (s *site) status() (Status, problem.Report) {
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
		status.RolledOut = s.deployment.awaited() == ""
	}
	if s.chart.isActive() {
		status.Installed, status.Version, status.Image = true, v.VersionOf(v.Image), v.Image.String()
		status.RolledOut = status.RolledOut && s.chart.webhook != nil && s.chart.webhook.awaited() == ""
	}
	if status.Installed {
		report.Merge(s.checkNames(v))
		report.Merge(s.checkPools(v))
		ofValues := s.checkValues(v)
		report.Merge(ofValues)
		for _, unused := range ofValues.Warnings {
			report.Add(unused)
		}
	}
	for _, c := range s.clusters {
		driver, version := s.driverOf(c, v)
		status.Clusters = append(status.Clusters, ClusterStatus{c.Namespace, c.Name, driver, version})
	}
	return status, report
}

var versionInURL = regexp.MustCompile(`/(v\d+\.\d+[^/]*)/`)

func (s *site) driverOf(c *rancher.Cluster, inForce *values.Values) (Driver, string) {
	earlier := &values.Values{}
	_ = s.addEarlierInstall(earlier) // It has been reported.
	switch {
	case inForce.Fetch.ChosenClusters:
	case s.chart.isActive() && s.chart.values.Chooses(c.Ref()):
		return ThisDriver, inForce.VersionOf(inForce.ImageOf(c.Ref()))
	case earlier.Chooses(c.Ref()):
		return ThisDriver, s.activeMarker().Version
	}
	jobImage := s.env.value(imageVariable)
	hasAdminsImage := s.activeMarker() == nil && jobImage != "" && jobImage != s.rancherDefault()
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
