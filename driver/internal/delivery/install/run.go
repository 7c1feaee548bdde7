// Package install puts this driver into Rancher's jobs, says which clusters use it, and takes it out again.
//
// Each write leaves a Rancher that works, and each command begins by reading what is there.
// So a second run finishes a killed one.
package install

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

const (
	// requestTimeout outlasts the restart of a Rancher through whose proxy the kubeconfig leads.
	requestTimeout  = 3 * time.Minute
	cleanupTimeout  = 20 * time.Second
	registryTimeout = time.Hour
	// leastUndoTimeout is for a --timeout that was too short for Rancher to start in.
	leastUndoTimeout = 10 * time.Minute
)

var errInterrupted = problem.New(problem.OutOfTime, "interrupted").Advise("Run the command again to finish.")

// Options are those that install and uninstall share.
type Options struct {
	// Wait is whether to try the image and follow the rollout. Timeout bounds each of those waits.
	Wait    bool
	Timeout time.Duration
	// DryRun changes nothing.
	DryRun bool
	// Force goes on although machines are being created or removed.
	Force bool
	// Say tells of progress, and Show of each change before it is made.
	Say, Show func(line string)
}

type run struct {
	Options
	server rancher.Server
}

func (r *run) warn(p *problem.Problem) { r.Say("Warning: " + p.Error()) }

// read gives up soon on a Rancher that is down. Later requests wait for one that is restarting.
func (r *run) read(ctx context.Context) (*site, error) {
	r.server.Attempts = 2
	defer func() { r.server.Attempts = 0 }()
	return readSite(ctx, r.server)
}

// requireIdle is for a change of the job image.
func (r *run) requireIdle(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	machines, err := r.server.Machines(ctx)
	if err != nil {
		return err
	}
	err = checkIdle(machines)
	if err != nil && (r.Force || r.DryRun) {
		r.warn(problem.From(err))
		return nil
	}
	return err
}

// settle tidies up after a rollout. The record goes last, since it tells a second run that there is work left.
func (r *run) settle(ctx context.Context, d *deployment, whitelisted []string) error {
	present, err := d.state()
	if err != nil {
		return err
	}
	if err := r.setWhitelist(ctx, whitelisted); err != nil || present.record == nil {
		return err
	}
	// Rancher copies its variable into the setting, and leaves it there when the variable goes.
	wanted := cmp.Or(present.env.value(imageVariable), present.record.ImageSetting)
	err = r.changeSetting(ctx, rancher.ImageSetting, func(setting rancher.Setting) *settingPatch {
		if isOurs := strings.Contains(setting.Value, "@sha256:"); !isOurs || setting.Value == wanted {
			return nil
		}
		return &settingPatch{Value: wanted}
	})
	if err == nil {
		_, err = r.write(ctx, d, present.settled())
	}
	return err
}

// showChanges tells of each one, and reports whether there is any.
func (r *run) showChanges(s *site, next state, whitelisted []string) (changed bool) {
	if value, _ := s.whitelist().adding(whitelisted); value != s.whitelist().Value {
		r.Show(fmt.Sprintf("Setting %s: %q becomes %q",
			rancher.WhitelistSetting, s.whitelist().Effective(), cmp.Or(value, s.whitelist().Default)))
		changed = true
	}
	for _, name := range s.differences(next) {
		action := "remove " + name
		if next.env.find(name) != nil {
			action = "set " + name + "=" + abridge(*next.env.find(name))
		}
		if before := s.env.find(name); before != nil && next.env.find(name) != nil {
			action += ", which was " + abridge(*before)
		}
		r.Show(fmt.Sprintf("Deployment %s: %s", s.deployment, action))
		changed = true
	}
	return changed
}

func abridge(v variable) string {
	switch certificates := strings.Count(v.Value, "BEGIN CERTIFICATE"); {
	case v.ValueFrom != nil:
		return "(from a Secret or ConfigMap)"
	case certificates > 0:
		return fmt.Sprintf("(certificates: %d)", certificates)
	case v.Name == markerVariable:
		return "(a description of the image)"
	default:
		return problem.OneLine(v.text())
	}
}
