package watch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/install"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/webhook"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/diagnose"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/parallel"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

const (
	// readTimeout is above what a Harvester that does not answer can cost, so that the other clusters are still judged.
	readTimeout = 10 * time.Minute
	// writeTimeout bounds the reports to one cluster, one repair, and the probe of the webhook.
	writeTimeout = 20 * time.Second
	writesAtOnce = 8
)

// look reads the fleet once, reports what has changed, and repairs what is due.
func (w *watcher) look(ctx context.Context) {
	errs := w.survey(ctx)
	w.metrics.looks.Inc()
	before := w.lastErrors
	w.lastErrors = map[string]bool{}
	for _, err := range errs {
		if err == nil || ctx.Err() != nil {
			continue
		}
		line := problem.OneLine(err.Error())
		if !before[line] && !w.lastErrors[line] {
			w.Log.Print(line)
		}
		w.lastErrors[line] = true
	}
}

// survey does the work of one look, and returns the errors of its own reads and writes. Some entries may be nil.
func (w *watcher) survey(ctx context.Context) (errs []error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	f, err := fleet.Read(ctx, w.server, fleet.Choice{StaysInRancher: !w.Credentials}, install.ReadDelivery)
	var works map[spec.Ref]rancher.Work
	if err == nil {
		works, err = f.Works(ctx)
	}
	if err != nil {
		return []error{fmt.Errorf("cannot read Rancher: %w", err)}
	}
	var diagnoses []diagnose.Diagnosis
	if len(f.Chosen) > 0 {
		diagnoses = diagnose.RunFleet(ctx, f, diagnose.Request{Witnessed: w.witness.failedCreates()})
	}
	if ctx.Err() != nil {
		return []error{fmt.Errorf("a look has not ended within %s", readTimeout)}
	}

	errs = w.matchBoards(ctx, f)
	var samples samples
	for i, c := range f.Chosen {
		b := w.boards[c.Ref()]
		b.update(sighting{causesIn(c, diagnoses[i].Findings, !w.Credentials), len(diagnoses[i].Gaps), removing(c)})
		samples.addCluster(f, c, b, works, len(diagnoses[i].Gaps))
		for _, gap := range diagnoses[i].Gaps {
			errs = append(errs, fmt.Errorf("cluster %s was not read in full: %w", c, gap))
		}
	}
	errs = append(errs, parallel.Try(f.Chosen, writesAtOnce, func(c *fleet.Cluster) error {
		return w.report(ctx, c.Cluster, w.boards[c.Ref()])
	})...)

	webhookErr := w.probe(ctx, f, &samples)
	if w.Credentials {
		samples.addSupplies(ctx, f)
	}
	w.metrics.publish(samples)
	errs = append(errs, webhookErr)
	// A job that the webhook does not reach would wait, or run the stock driver.
	if w.Repair && webhookErr == nil {
		errs = append(errs, w.repair(ctx, f)...)
	}
	return errs
}

// removing returns the pools in which a remove job has begun and has not failed.
func removing(c *fleet.Cluster) map[string]bool {
	pools := map[string]bool{}
	for _, pool := range c.Pools {
		for _, m := range pool.Machines {
			pools[pool.Name] = pools[pool.Name] || m.DeletionTimestamp != nil && m.Failure == ""
		}
	}
	return pools
}

// matchBoards keeps one board for each cluster. A cluster that has no Harvester pool any more loses our condition.
func (w *watcher) matchBoards(ctx context.Context, f *fleet.Fleet) (errs []error) {
	gone := w.boards
	w.boards = map[spec.Ref]*board{}
	for _, c := range f.Chosen {
		b := gone[c.Ref()]
		if b == nil || b.cluster != c.UID {
			b = newBoard(c.Cluster)
		}
		w.boards[c.Ref()] = b
		delete(gone, c.Ref())
	}
	for cluster, b := range gone {
		w.metrics.forget(cluster)
		if len(b.standing) > 0 {
			ctx, cancel := context.WithTimeout(ctx, writeTimeout)
			errs = append(errs, w.server.SetProblems(ctx, cluster, "", ""))
			cancel()
		}
	}
	return errs
}

// report writes nothing unless Rancher shows something other than the board.
func (w *watcher) report(ctx context.Context, c *rancher.Cluster, b *board) (err error) {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	notices := b.notices()
	if err = w.server.AppendToLog(ctx, c, notices); err == nil {
		b.logged = maps.Clone(b.standing)
		for _, notice := range notices {
			w.Log.Printf("Cluster %s: %s", c, notice.Text)
			err = errors.Join(err, w.server.AddEvent(ctx, c, notice))
		}
	}
	if reason, message := b.condition(); message != c.Problems {
		err = errors.Join(err, w.server.SetProblems(ctx, c.Ref(), reason, message))
	}
	if err != nil {
		return fmt.Errorf("cannot report to cluster %s: %w", c, err)
	}
	return nil
}

// probe returns nil if the webhook answers, or if there is no chart.
func (w *watcher) probe(ctx context.Context, f *fleet.Fleet, samples *samples) error {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	err := webhook.Probe(ctx, w.server)
	isNotCalled := errors.Is(err, webhook.ErrNotCalled)
	isChartBroken := problem.Is(f.JobOptionsErr, problem.InstallAltered, problem.InstallLost)
	switch {
	case err == nil:
		samples.add(webhookUp, 1)
	case isNotCalled && !isChartBroken:
		return nil
	case isNotCalled, problem.Is(err, problem.WebhookDown):
		samples.add(webhookUp, 0)
	}
	return err
}
