// Package watch runs diagnose and retry in a loop. It reports each cause in Rancher and as a metric.
// It has no rules of its own about what a fault is.
package watch

import (
	"context"
	"log"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/bounded"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Options say what the watcher may do.
type Options struct {
	// Interval is the time between two looks at a fleet in which nothing changes.
	Interval time.Duration
	// Credentials lets it read Secrets, and with them Harvester and the guest clusters.
	Credentials bool
	Repair      bool
	Log         *log.Logger
}

// watcher holds the state that is kept between looks. A look is one read and diagnosis of the whole fleet.
type watcher struct {
	Options
	server  rancher.Server
	metrics *metrics
	witness *witness
	boards  map[spec.Ref]*board
	// lastErrors are the errors of the last look. An error is logged only when it is new.
	lastErrors map[string]bool
}

func newWatcher(server rancher.Server, options Options) *watcher {
	m := newMetrics()
	return &watcher{Options: options, server: server, metrics: m, witness: newWitness(m.countFailure)}
}

// Serve watches, and answers /metrics and /ready, until ctx ends.
func Serve(ctx context.Context, server rancher.Server, listener net.Listener, options Options) error {
	w := newWatcher(server, options)
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(w.metrics.registry, promhttp.HandlerOpts{}))
	routes.HandleFunc("GET /ready", func(http.ResponseWriter, *http.Request) {})
	web := &http.Server{
		Handler: routes, ReadTimeout: 10 * time.Second, WriteTimeout: time.Minute, IdleTimeout: 5 * time.Minute,
	}
	watching, stop := context.WithCancelCause(ctx)
	defer web.Close()
	go func() { stop(web.Serve(listener)) }()

	w.Log.Printf("Watching %s every %s, with metrics at http://%s/metrics", server.Server, w.Interval, listener.Addr())
	if !w.Credentials {
		w.Log.Print("Harvester, the guest clusters and logs are not read: that needs --credentials, or the chart's value watch.credentials")
	}
	w.witness.follow(watching, server)
	w.loop(watching)
	if ctx.Err() != nil {
		return nil
	}
	return context.Cause(watching)
}

// loop looks again early when a job has failed, or when a change needs to be confirmed.
func (w *watcher) loop(ctx context.Context) {
	shortestPause := w.Interval / 4
	for {
		w.look(ctx)
		if !bounded.Sleep(ctx, shortestPause) {
			return
		}
		if w.awaitsConfirmation() {
			continue
		}
		select {
		case <-time.After(w.Interval - shortestPause):
		case <-w.witness.news:
		case <-ctx.Done():
			return
		}
	}
}

func (w *watcher) awaitsConfirmation() bool {
	for _, b := range w.boards {
		if len(b.disagreements) > 0 {
			return true
		}
	}
	return false
}
