package watch

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ipam"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// The names and labels of the metrics are public. No label holds a machine's name or free text.
const prefix = "harvester_driver_"

func ofCluster(name, help string, moreLabels ...string) *prometheus.Desc {
	return prometheus.NewDesc(prefix+name, help, append([]string{"workspace", "cluster"}, moreLabels...), nil)
}

// These gauges come from the last complete look.
var (
	standingCauses   = ofCluster("problem", "Causes with this code that stand in the cluster.", "code")
	clusterInfo      = ofCluster("cluster_info", "The driver that the cluster's next job runs: this, stock or unknown.", "driver")
	waitingJobs      = ofCluster("waiting_jobs", "Jobs whose pod cannot be created, or has not started.")
	failedReads      = ofCluster("failed_reads", "Reads about the cluster that failed in the last look.")
	credentialExpiry = ofCluster("credential_expiry_timestamp_seconds", "When the first of the cluster's cloud credentials expires.")
	freeAddresses    = ofCluster("free_addresses", "Machines that the pool's address ranges still have room for.", "pool")
	webhookUp        = prometheus.NewDesc(prefix+"webhook_up", "Whether the API server gets an answer from the webhook.", nil, nil)
)

type metrics struct {
	registry          *prometheus.Registry
	looks             prometheus.Counter
	lastLook          prometheus.Gauge
	failures, retries *prometheus.CounterVec
	// latest is replaced as a whole, so that a scrape never sees half of a look.
	latest atomic.Pointer[samples]
}

func newMetrics() *metrics {
	m := &metrics{
		registry: prometheus.NewRegistry(),
		looks: prometheus.NewCounter(prometheus.CounterOpts{
			Name: prefix + "looks_total", Help: "Looks at the fleet, complete or not.",
		}),
		lastLook: prometheus.NewGauge(prometheus.GaugeOpts{
			Name: prefix + "last_look_timestamp_seconds", Help: "When the last complete look ended, or 0.",
		}),
		failures: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: prefix + "job_failures_total", Help: "Failed attempts to create or remove a machine.",
		}, []string{"workspace", "cluster", "operation", "code"}),
		retries: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: prefix + "retries_total", Help: "Stuck jobs that the watcher has retried.",
		}, []string{"workspace", "cluster"}),
	}
	m.latest.Store(&samples{})
	m.registry.MustRegister(prometheus.CollectorFunc(m.collect), m.looks, m.lastLook, m.failures, m.retries,
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

// collect sends the gauges of the last complete look. It is registered with none, so it may send any later.
func (m *metrics) collect(out chan<- prometheus.Metric) {
	for _, sample := range *m.latest.Load() {
		out <- sample
	}
}

func (m *metrics) publish(latest samples) {
	m.latest.Store(&latest)
	m.lastLook.SetToCurrentTime()
}

func (m *metrics) countFailure(cluster spec.Ref, removes bool, code problem.Code) {
	operation := "create"
	if removes {
		operation = "remove"
	}
	m.failures.WithLabelValues(cluster.Namespace, cluster.Name, operation, string(code)).Inc()
}

// forget drops the counters of a cluster that is gone.
func (m *metrics) forget(cluster spec.Ref) {
	its := prometheus.Labels{"workspace": cluster.Namespace, "cluster": cluster.Name}
	m.failures.DeletePartialMatch(its)
	m.retries.DeletePartialMatch(its)
}

// samples are the gauges of one look.
type samples []prometheus.Metric

func (s *samples) add(gauge *prometheus.Desc, value int, labels ...string) {
	*s = append(*s, prometheus.MustNewConstMetric(gauge, prometheus.GaugeValue, float64(value), labels...))
}

func (s *samples) addCluster(f *fleet.Fleet, c *fleet.Cluster, b *board, works map[spec.Ref]rancher.Work, gaps int) {
	s.add(clusterInfo, 1, c.Namespace, c.Name, string(f.DriverOf(c.Ref())))
	s.add(failedReads, gaps, c.Namespace, c.Name)

	byCode := map[problem.Code]int{}
	for standing := range b.standing {
		byCode[standing.code]++
	}
	for code, count := range byCode {
		s.add(standingCauses, count, c.Namespace, c.Name, string(code))
	}

	waiting := 0
	for _, m := range fleet.Machines(c) {
		if works[rancher.RefOf(m.HarvesterMachine)].IsWaiting() {
			waiting++
		}
	}
	s.add(waitingJobs, waiting, c.Namespace, c.Name)
}

// addSupplies adds the tokens' expiry and the free addresses. A value that cannot be read has no sample.
func (s *samples) addSupplies(ctx context.Context, f *fleet.Fleet) {
	var reader ipam.Reader
	each := make([]samples, len(f.Chosen))
	harvesterOf := func(c *fleet.Cluster) string { return c.Pools[0].Credential.Harvester() }
	fleet.Each(ctx, f.Chosen, harvesterOf, func(ctx context.Context, i int) {
		c := f.Chosen[i]
		if at := firstExpiry(c); !at.IsZero() {
			each[i].add(credentialExpiry, int(at.Unix()), c.Namespace, c.Name)
		}
		added := map[string]bool{"": true} // Two pools of one name would spoil the whole scrape.
		for _, pool := range c.Pools {
			if added[plainName(pool.Name)] || !pool.Spec().HasRanges() {
				continue
			}
			if free, err := pool.FreeAddresses(ctx, &reader); err == nil {
				each[i].add(freeAddresses, free, c.Namespace, c.Name, pool.Name)
				added[pool.Name] = true
			}
		}
	})
	*s = append(*s, slices.Concat(each...)...)
}

// firstExpiry is the zero time if none of the cluster's credentials is known to expire.
func firstExpiry(c *fleet.Cluster) (first time.Time) {
	for _, place := range fleet.Places([]*fleet.Cluster{c}) {
		if place.Credential.Expiry == nil {
			continue
		}
		if at := place.Credential.Expiry().At; !at.IsZero() && (first.IsZero() || at.Before(first)) {
			first = at
		}
	}
	return first
}
