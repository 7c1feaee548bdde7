package watch

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/lru"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/diagnose"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

const (
	// rememberedFor is as long as Kubernetes keeps the event of a failed job.
	rememberedFor = time.Hour
	// rememberedPerSet leaves the failure of a deleted machine, even if the newest failed machines still exist.
	rememberedPerSet = 4
	mostMachines     = 20_000
)

// witness sees jobs fail between two looks. Rancher deletes a failed machine at once, and its job's output with it.
type witness struct {
	// news has a value when a job has failed since it was last read.
	news  chan struct{}
	count func(cluster spec.Ref, removes bool, code problem.Code)
	began time.Time
	// clusters has each machine's cluster, which its job's pod does not name. known has the failures that were noted.
	clusters, known *lru.Cache

	mutex sync.Mutex
	// failed has the latest failed creates of each MachineSet, the newest last.
	failed map[spec.Ref][]diagnose.FailedJob
}

func newWitness(count func(cluster spec.Ref, removes bool, code problem.Code)) *witness {
	return &witness{
		news: make(chan struct{}, 1), count: count, began: time.Now().Truncate(time.Second),
		clusters: lru.New(mostMachines), known: lru.New(mostMachines), failed: map[spec.Ref][]diagnose.FailedJob{},
	}
}

// follow watches in the background until ctx ends. The looks still find a lasting failure that it misses.
func (w *witness) follow(ctx context.Context, server rancher.Server) {
	const pauseAfterRefusal = 10 * time.Second
	ofHarvester := kube.Selector{Labels: labels.Set{rancher.JobKindLabel: rancher.HarvesterMachineKind}}
	go wait.UntilWithContext(ctx, func(ctx context.Context) {
		server.HarvesterMachineObjects().Stream(ctx, kube.Selector{}, w.seeMachine)
	}, pauseAfterRefusal)
	go wait.UntilWithContext(ctx, func(ctx context.Context) {
		server.Pods("").Stream(ctx, ofHarvester, w.seePod)
	}, pauseAfterRefusal)
}

func (w *witness) seeMachine(m *rancher.HarvesterMachine) {
	machine := rancher.RefOf(m)
	if cluster := m.Labels[rancher.ClusterLabel]; cluster != "" {
		w.clusters.Add(machine, spec.Ref{Namespace: m.Namespace, Name: cluster})
	}
	if m.Failure != "" && !m.Created && m.DeletionTimestamp == nil {
		w.note(failure{machine: machine}, m.Failure, m.CreationTimestamp.Time)
	}
}

func (w *witness) seePod(pod *corev1.Pod) {
	if attempt := (rancher.JobPod{Pod: pod}); attempt.HasFailed() {
		seen := failure{machine: rancher.MachineOf(pod)}
		if pod.Labels[rancher.JobRemovesLabel] == "true" {
			seen.removePod = pod.Name
		}
		w.note(seen, attempt.Output(), pod.CreationTimestamp.Time)
	}
}

// failure identifies a failed attempt. A machine has one attempt to create it, and several to remove it.
type failure struct {
	machine spec.Ref
	// removePod is empty for a create.
	removePod string
}

func (w *witness) note(f failure, output string, attemptBegan time.Time) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if _, isKnown := w.known.Get(f); isKnown {
		return
	}
	w.known.Add(f, nil)
	// An earlier run may have counted an older attempt.
	if cluster, isKnown := w.clusters.Get(f.machine); isKnown && !attemptBegan.Before(w.began) {
		w.count(cluster.(spec.Ref), f.removePod != "", diagnose.CodeOfFailure(output))
	}
	if f.removePod == "" {
		const randomSuffix = len("-x7k2p")
		set := spec.Ref{Namespace: f.machine.Namespace, Name: f.machine.Name[:max(0, len(f.machine.Name)-randomSuffix)]}
		latest := append(w.failed[set], diagnose.FailedJob{Machine: f.machine, Output: output, At: time.Now()})
		w.failed[set] = slices.Clone(latest[max(0, len(latest)-rememberedPerSet):])
	}
	select {
	case w.news <- struct{}{}:
	default:
	}
}

// failedCreates returns the remembered failures, and forgets each MachineSet whose last failure is too old.
func (w *witness) failedCreates() []diagnose.FailedJob {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	maps.DeleteFunc(w.failed, func(_ spec.Ref, jobs []diagnose.FailedJob) bool {
		return time.Since(jobs[len(jobs)-1].At) > rememberedFor
	})
	return slices.Concat(slices.Collect(maps.Values(w.failed))...)
}
