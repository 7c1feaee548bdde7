package watch

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/testkit/standin"
)

const (
	clusterKey = "fleet-default/clusters/bank"
	logKey     = "c-m-bank0000/configmaps/provisioning-log"
)

// fixture is a watcher of a stand-in Rancher, which holds a recorded moment of the cluster bank.
type fixture struct {
	*watcher
	t *testing.T
	standin.Recording
	output bytes.Buffer

	mutex    sync.Mutex
	requests []string
}

func replay(t *testing.T, moment string) *fixture {
	f := &fixture{t: t, Recording: standin.Replay(t, "../../fleet/diagnose/testdata/life/"+moment+".jsonl")}
	f.Rancher.Put(clusterKey, `{"status": {"clusterName": "c-m-bank0000"}}`)
	f.Rancher.Put(logKey, `{"data": {"log": "an earlier line\n", "last": "an earlier line"}}`)
	f.Rancher.Before(func(request string) {
		f.mutex.Lock()
		defer f.mutex.Unlock()
		f.requests = append(f.requests, request)
	})
	f.restart(Options{Repair: true})
	return f
}

func (f *fixture) restart(options Options) {
	client, err := kube.ConnectImpatiently(spec.Access{Kubeconfig: []byte(f.Rancher.Kubeconfig())}, problem.Rancher)
	require.NoError(f.t, err)
	options.Interval, options.Log = 30*time.Second, log.New(&f.output, "", 0)
	f.watcher = newWatcher(rancher.Server{Client: client}, options)
}

// settle looks as often as it takes to confirm a change.
func (f *fixture) settle() {
	for range looksToConfirm {
		f.look(f.t.Context())
	}
}

// takeWrites returns the requests since the last call that can change something. A POST is an Event or the probe.
func (f *fixture) takeWrites() (writes []string) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for _, request := range f.requests {
		if !strings.HasPrefix(request, "GET") && request != "POST events" {
			writes = append(writes, request)
		}
	}
	f.requests = nil
	return writes
}

func (f *fixture) keys(part string) (keys []string) {
	for _, key := range f.Rancher.Keys() {
		if strings.Contains(key, part) {
			keys = append(keys, key)
		}
	}
	return keys
}

// removeAll deletes the objects whose keys hold any of the parts.
func (f *fixture) removeAll(parts ...string) {
	for _, part := range parts {
		for _, key := range f.keys(part) {
			f.Rancher.Remove(key)
		}
	}
}

func decode[T any](f *fixture, key string) (object T) {
	require.NoError(f.t, json.Unmarshal([]byte(f.Rancher.Object(key)), &object), key)
	return object
}

func (f *fixture) provisioningLog() string { return decode[corev1.ConfigMap](f, logKey).Data["log"] }

// ourLines are those of the Provisioning Log, without their times.
func (f *fixture) ourLines() (lines []string) {
	for line := range strings.Lines(f.provisioningLog()) {
		_, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if strings.Contains(rest, "Harvester driver: ") {
			lines = append(lines, rest)
		}
	}
	return lines
}

func (f *fixture) conditions() rancher.Conditions {
	return decode[struct{ Status rancher.Conditions }](f, clusterKey).Status
}

func (f *fixture) condition() rancher.Condition { return f.conditions().Find(rancher.ProblemCondition) }

func (f *fixture) scrape() string {
	families, err := f.metrics.registry.Gather()
	require.NoError(f.t, err)
	var text strings.Builder
	for _, family := range families {
		if strings.HasPrefix(family.GetName(), prefix) {
			_, err := expfmt.MetricFamilyToText(&text, family)
			require.NoError(f.t, err)
		}
	}
	return text.String()
}

// runThisDriver has Rancher serve a driver with a flag that only this one has.
func (f *fixture) runThisDriver() {
	f.Rancher.Put("nodedrivers/harvester", `{}`)
	f.Rancher.Put("dynamicschemas/harvesterconfig", `{"spec": {"resourceFields": {"guestPackages": {}}}}`)
}

func stamp(at time.Time) string { return at.UTC().Format(time.RFC3339) }

// failRemoval adds a machine whose remove job has given up.
func (f *fixture) failRemoval(name string, began, failed time.Time, output string) {
	f.Rancher.AddMachine("bank", "cp", name)
	f.Rancher.Put("fleet-default/harvestermachines/"+name, fmt.Sprintf(`{"metadata": {"deletionTimestamp": %q},
		"status": {"failureMessage": %s, "conditions": [
			{"type": "CreateJob", "status": "True"}, {"type": "DeleteJob", "status": "False"}]}}`,
		stamp(began), toJSON(output)))
	f.Rancher.Put("fleet-default/jobs/"+rancher.JobName(name), fmt.Sprintf(`{
		"metadata": {"labels": {%q: "HarvesterMachine", %q: %q, %q: "true"}},
		"status": {"conditions": [{"type": "Failed", "status": "True", "lastTransitionTime": %q}]}}`,
		rancher.JobKindLabel, rancher.JobMachineLabel, name, rancher.JobRemovesLabel, stamp(failed)))
}

func toJSON(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}
