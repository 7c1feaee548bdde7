package watch

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/retry"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/parallel"
)

const (
	longestPause = 15 * time.Minute
	// tooOld is the age of a failure after which people may have come to rely on the machine's VM.
	tooOld = 24 * time.Hour
)

// isDue pauses for half as long as the machine had been stuck at its last failure. So the pauses grow, and a restart of
// the watcher does not reset them.
func isDue(stuck retry.Stuck, now time.Time, shortestPause time.Duration) bool {
	pause := max(shortestPause, min(stuck.FailedAt.Sub(stuck.Began)/2, longestPause))
	age := now.Sub(stuck.FailedAt)
	return age >= pause && age <= tooOld
}

// repair leaves the stock driver's jobs alone, since its rm deletes attached volumes.
func (w *watcher) repair(ctx context.Context, f *fleet.Fleet) []error {
	due, err := retry.Find(ctx, f, nil)
	if err != nil {
		return []error{err}
	}
	due = slices.DeleteFunc(due, func(stuck retry.Stuck) bool {
		runsThisDriver := w.boards[stuck.Cluster] != nil && f.DriverOf(stuck.Cluster) == fleet.ThisDriver
		return !runsThisDriver || !isDue(stuck, f.Server.ServerTime(), w.Interval)
	})
	// The rest wait for the next look, so that none is acted on long after it was read. The oldest failures go first.
	slices.SortFunc(due, func(a, b retry.Stuck) int { return a.FailedAt.Compare(b.FailedAt) })
	due = due[:min(len(due), writesAtOnce)]

	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	return parallel.Try(due, parallel.Unlimited, func(stuck retry.Stuck) error {
		w.Log.Printf("Retrying %s", stuck)
		w.metrics.retries.WithLabelValues(stuck.Cluster.Namespace, stuck.Cluster.Name).Inc()
		if err := stuck.Retry(ctx, w.server); err != nil {
			return fmt.Errorf("the retry of %s was not confirmed: %w", stuck.Machine, err)
		}
		return nil
	})
}
