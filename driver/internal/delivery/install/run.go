// Package install manages the chart: it applies the values, reports the status, and uninstalls.
// It also takes over from earlier releases, which gave Rancher a job image of their own.
//
// Each command begins by reading what is there, so a second run finishes a killed one.
package install

import (
	"context"
	"encoding/json"
	"time"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

const (
	// requestTimeout outlasts a restart of Rancher, since the kubeconfig may go through Rancher's proxy.
	requestTimeout  = 3 * time.Minute
	cleanupTimeout  = 20 * time.Second
	registryTimeout = time.Hour
)

// impatientAttempts limits the first reads of a command, so that it reports an outage soon.
const impatientAttempts = 2

// Options are the settings that install and uninstall share.
type Options struct {
	// Kubeconfig and Context lead Helm to the cluster. Either may be empty.
	Kubeconfig, Context string
	// Wait is whether to try the image and see the webhook answer. Timeout bounds each wait.
	Wait    bool
	Timeout time.Duration
	// DryRun changes nothing.
	DryRun bool
	// Force removes an earlier release's job image even while machines are being created or removed.
	Force bool
	// Say prints progress. Show prints each change before it is made.
	Say, Show func(line string)
	// Confirm asks whether to go back to the stock driver. It returns an error if the user declines.
	Confirm func() error
}

const dryRunOutcome = "This was a dry run: nothing was changed."

type run struct {
	Options
	server rancher.Server
}

func (r *run) warn(p *problem.Problem) { r.Say("Warning: " + p.Error()) }

// refuseUnless returns the refusal, or only prints it as a warning if it is waived.
func (r *run) refuseUnless(isWaived bool, refusal *problem.Problem) error {
	if !isWaived {
		return refusal
	}
	r.warn(refusal)
	return nil
}

// readForChange gives up soon on a Rancher that is down. Later requests wait for one that is restarting.
func (r *run) readForChange(ctx context.Context) (*site, error) {
	r.server.Attempts = impatientAttempts
	s, err := readSite(ctx, r.server)
	r.server.Attempts = 0
	if err != nil {
		return nil, err
	}
	return s, r.recoverValues(ctx, s.chart)
}

// toJSON is for this package's own types, which always encode.
func toJSON(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}
