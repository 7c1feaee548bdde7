package install

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/canary"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

// site is one reading of a Rancher. Its methods are pure.
type site struct {
	state
	deployment *deployment
	settings   map[string]rancher.Setting
	clusters   []*rancher.Cluster
	// driver and schema are nil when Rancher's Harvester driver is not active.
	driver *rancher.NodeDriver
	schema *rancher.Schema
}

func readSite(ctx context.Context, server rancher.Server) (s *site, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	s = &site{}
	// Alone, since it tells best what is wrong with the kubeconfig.
	if s.settings, err = server.Settings(ctx); err != nil {
		return nil, err
	}
	if s.settings[rancher.ImageSetting].Default == "" {
		return nil, problem.New(problem.NotRancher, "%s lacks Rancher's setting %s", server.URL(), rancher.ImageSetting)
	}
	var reading errgroup.Group
	reading.Go(func() (err error) {
		s.deployment, err = findDeployment(ctx, server)
		return err
	})
	reading.Go(func() (err error) {
		s.clusters, err = server.Clusters(ctx)
		return err
	})
	reading.Go(func() (err error) {
		s.driver, err = server.HarvesterDriver(ctx)
		return err
	})
	reading.Go(func() (err error) {
		s.schema, err = server.HarvesterSchema(ctx)
		return err
	})
	if err := reading.Wait(); err != nil {
		return nil, err
	}
	s.state, err = s.deployment.state()
	return s, err
}

// rancherDefault is Rancher's own job image. The setting's value would be ours after an install.
func (s *site) rancherDefault() string { return s.settings[rancher.ImageSetting].Default }

// registryPrefix is what Rancher puts before the name of every job image, even one that names a registry.
func (s *site) registryPrefix() string {
	if registry := s.settings[rancher.RegistrySetting].Effective(); registry != "" {
		return registry + "/"
	}
	return ""
}

func (s *site) whitelist() whitelist { return whitelist{s.settings[rancher.WhitelistSetting]} }

// whitelistIsFixed reports one that a variable of the admin's decides, so that a change to the setting does nothing.
func (s *site) whitelistIsFixed() bool {
	setting, exists := s.settings[rancher.WhitelistSetting]
	return !exists || setting.Source == "env" || s.env.find(whitelistVariable) != nil
}

func (s *site) whitelisted() []string {
	return splitNames(cmp.Or(s.env.value(whitelistVariable), s.whitelist().Effective()))
}

// activeMarker is nil unless Rancher's jobs are set to run the image that it describes.
func (s *site) activeMarker() *marker {
	if m := s.env.marker(); m != nil && s.env.holds(imageVariable, m.Image) {
		return m
	}
	return nil
}

// reachesJobs reports whether jobs get a variable of the Deployment.
func (s *site) reachesJobs(name string) bool {
	m := s.activeMarker()
	inImage := m != nil && m.Holds != "" && slices.Contains(jobVariables, name)
	return inImage || slices.Contains(s.whitelisted(), name)
}

// served is the set of clusters as jobs see it.
func (s *site) served() canary.Set {
	return canary.Read(func(name string) string {
		if !s.reachesJobs(name) {
			return ""
		}
		return s.env.value(name)
	})
}

// jobPullSecrets are the ones that Rancher gives its jobs. Before 2.15 it has no such setting, and gives none.
func (s *site) jobPullSecrets() []string {
	if s.registryPrefix() == "" {
		return nil
	}
	return splitNames(s.settings[rancher.PullSecretsSetting].Effective())
}

// pullSecrets name all that Rancher has, in its own namespace.
func (s *site) pullSecrets() []string {
	names := s.jobPullSecrets()
	for _, secret := range s.deployment.Spec.Template.Spec.PullSecrets {
		names = union(names, secret.Name)
	}
	return names
}

// nameForRancher is the name from which Rancher will arrive at the image.
func (s *site) nameForRancher(image string) (string, error) {
	name, isBeneath := strings.CutPrefix(image, s.registryPrefix())
	if !isBeneath {
		return "", problem.New(problem.JobImageUnusable,
			"Rancher puts its %s, %s, before the name of every job image, so jobs cannot pull %s",
			rancher.RegistrySetting, s.settings[rancher.RegistrySetting].Effective(), image).
			Advise("Pass an --image that begins with %s", s.registryPrefix())
	}
	return name, nil
}
