package install

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/values"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/parallel"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// rancherPod is the part of Rancher's own configuration that affects its jobs.
type rancherPod struct {
	// deployment is nil for a Rancher in Docker.
	deployment *deployment
	env        environment
	// record is nil unless an earlier release's install has changed the Deployment.
	record   *deploymentRecord
	settings map[string]rancher.Setting
}

// rancherContainer returns the index of Rancher's container, or -1.
func (d *deployment) rancherContainer() int {
	return slices.IndexFunc(d.Spec.Template.Spec.Containers, func(c corev1.Container) bool {
		return c.Name == "rancher" || environment(c.Env).find("CATTLE_PEER_SERVICE") != nil
	})
}

func (d *deployment) rancherEnv() environment {
	if i := d.rancherContainer(); i >= 0 {
		return d.Spec.Template.Spec.Containers[i].Env
	}
	return nil
}

// readRancherPod finds the Deployment by its container, since it is named after the Helm release.
func readRancherPod(
	ctx context.Context, server rancher.Server, settings map[string]rancher.Setting,
) (*rancherPod, error) {
	p := &rancherPod{settings: settings}
	found, err := deployments(server, rancher.SystemNamespace).List(ctx, kube.Selector{}, func(d *deployment) bool {
		return d.rancherContainer() >= 0
	})
	switch {
	case len(found) > 1:
		return p, problem.New(problem.Unsupported, "both %s and %s are Deployments of Rancher", found[0], found[1]).
			Advise("Delete the one that is not in use.")
	case len(found) == 1:
		p.deployment = found[0]
		p.env = p.deployment.rancherEnv()
		p.record, err = readRecord(p.deployment.Annotations[recordAnnotation])
	}
	return p, err
}

// rancherDefault is Rancher's own job image. The setting's value may be another.
func (p *rancherPod) rancherDefault() string { return p.settings[rancher.ImageSetting].Default }

// registryPrefix is what Rancher puts before the name of every job image, even one that names a registry.
func (p *rancherPod) registryPrefix() string {
	if registry := p.settings[rancher.RegistrySetting].Effective(); registry != "" {
		return registry + "/"
	}
	return ""
}

func (p *rancherPod) whitelist() rancher.Setting { return p.settings[rancher.WhitelistSetting] }

// reachesJobs reports whether jobs get a variable of the Deployment.
func (p *rancherPod) reachesJobs(name string) bool {
	m := p.activeMarker()
	inImage := m != nil && m.Holds != "" && slices.Contains(earlierVariables, name)
	return inImage ||
		slices.Contains(splitNames(cmp.Or(p.env.value(whitelistVariable), p.whitelist().Effective())), name)
}

// jobVariable is the value that Rancher passes on to its jobs, or empty.
func (p *rancherPod) jobVariable(name string) string {
	if !p.reachesJobs(name) {
		return ""
	}
	return p.env.value(name)
}

// jobPullSecrets are the ones that Rancher gives its jobs. Before 2.15 it has no such setting, and gives none.
func (p *rancherPod) jobPullSecrets() []string {
	if p.registryPrefix() == "" {
		return nil
	}
	return splitNames(p.settings[rancher.PullSecretsSetting].Effective())
}

// deliveryOf returns the delivery for v. Its options override those in the variables that Rancher passes to jobs.
func (p *rancherPod) deliveryOf(v *values.Values) (_ fleet.Delivery, err error) {
	options := spec.Values{}
	for _, option := range spec.Options {
		if entry := p.env.find(option.Variable()); entry != nil && p.reachesJobs(entry.Name) {
			options[option.Name] = p.env.value(entry.Name)
			if entry.ValueFrom != nil {
				err = problem.New(problem.Unsupported, "%s comes from a Secret or ConfigMap, which is not read", entry.Name)
			}
		}
	}
	return v.Delivery(options), err
}

// ReadDelivery returns which driver jobs run, and what they get beside their pool's fields.
// With an error, it still returns what could be read.
func ReadDelivery(
	ctx context.Context, server rancher.Server, settings map[string]rancher.Setting,
) (fleet.Delivery, error) {
	s := &site{}
	var podErr, chartErr error
	parallel.All(
		func() error {
			s.rancherPod, podErr = readRancherPod(ctx, server, settings)
			s.chart, chartErr = readChartValues(ctx, server)
			return nil
		},
		// Without the right to read these, a cluster that is not chosen has an unknown driver.
		parallel.Into(ctx, &s.driver, server.HarvesterDriver), parallel.Into(ctx, &s.schema, server.HarvesterSchema))
	v := s.chart.copyOfValues()
	inForce, _ := s.inForce() // Only its defaults can be unreadable.
	delivery, variablesErr := s.deliveryOf(v)
	delivery.DriverOf = func(cluster spec.Ref) fleet.Driver {
		if driver, _ := s.driverOf(cluster, inForce); chartErr == nil && (podErr == nil || v.Chooses(cluster)) {
			return driver
		}
		return fleet.UnknownDriver
	}
	if chartErr == nil && s.chart.metadata() != nil && !s.chart.isActive() {
		return delivery, s.alteration()
	}
	return delivery, cmp.Or(chartErr, podErr, variablesErr)
}
