package life

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	provisioningv1 "github.com/rancher/rancher/pkg/apis/provisioning.cattle.io/v1"
	"github.com/rancher/wrangler/v3/pkg/summary"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/chart"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/local"
)

// The watcher runs as the chart has it by default: with its own service account, and a look every 30 s.
func TestTheWatcher(t *testing.T) {
	c := newCluster(t, "kiosk")
	c.step("the cluster becomes ready", func() {
		c.must(c.Create(c.ctx, rancher.Pool{Name: "cp", Quantity: 1, ControlPlane: true}))
		c.becomesReady()
		c.switchDriver()
		c.awaitMetric("harvester_driver_webhook_up 1")
	})
	c.step("a pool over its quota", c.exceedsItsQuota)
	c.step("a removal that fails in an outage", c.removesAfterAnOutage)
	c.step("deleting it", c.delete)
}

func (c *cluster) provisioningLog() string {
	log := c.ProvisioningLog()
	c.must(server.Client.Get(c.ctx, client.ObjectKeyFromObject(log), log))
	return log.Data["log"]
}

var watchersLine = regexp.MustCompile(`(?m)^\S+ \[.{5}\] Harvester driver: .*$`)

func (c *cluster) watchersLines() []string {
	return watchersLine.FindAllString(c.provisioningLog(), -1)
}

func (c *cluster) awaitLine(text string) {
	c.t.Helper()
	c.eventually(func() error {
		if !strings.Contains(strings.Join(c.watchersLines(), "\n"), text) {
			return fmt.Errorf("no line says %q:\n%s\n%s", text, c.provisioningLog(), testBed.LogTail("watch"))
		}
		return nil
	})
}

func (c *cluster) metrics() (text string) {
	c.t.Helper()
	c.eventually(func() (err error) {
		text, err = chart.Metrics(c.ctx, testBed)
		return err
	})
	return text
}

func (c *cluster) awaitMetric(sample string) {
	c.t.Helper()
	c.eventually(func() error {
		if !strings.Contains(c.metrics(), sample) {
			return fmt.Errorf("there is no %s\n%s", sample, testBed.LogTail("watch"))
		}
		return nil
	})
}

// watchersEvents returns their types and reasons. Unlike the log's lines, Rancher pushes none of them out.
func (c *cluster) watchersEvents() (told []string) {
	var events corev1.EventList
	c.must(server.Client.List(c.ctx, &events, client.MatchingFields{"involvedObject.uid": string(c.object().GetUID())}))
	for _, event := range events.Items {
		told = append(told, event.Type+" "+event.Reason)
	}
	return told
}

func (c *cluster) object() *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(provisioningv1.SchemeGroupVersion.WithKind("Cluster"))
	c.must(server.Client.Get(c.ctx, client.ObjectKey{Namespace: rancher.Namespace, Name: c.Name}, object))
	return object
}

// awaitCondition waits for the reason of the watcher's condition, or for none.
// It also checks that Rancher sums the cluster up in the same way without the condition.
func (c *cluster) awaitCondition(reason string) {
	c.t.Helper()
	c.eventually(func() error {
		with, found := c.object(), ""
		conditions, _, _ := unstructured.NestedSlice(with.Object, "status", "conditions")
		conditions = slices.DeleteFunc(conditions, func(each any) bool {
			condition := each.(map[string]any)
			if condition["type"] == "HarvesterProblem" {
				found = condition["reason"].(string)
			}
			return condition["type"] == "HarvesterProblem"
		})
		without := with.DeepCopy()
		c.must(unstructured.SetNestedSlice(without.Object, conditions, "status", "conditions"))
		require.Equal(c.t, summary.Summarize(without), summary.Summarize(with))
		if found != reason {
			return fmt.Errorf("the condition's reason is %q", found)
		}
		return nil
	})
}

func (c *cluster) failedCreates() int {
	return len(slices.DeleteFunc(c.Runs(), func(run rancher.Run) bool { return run.Removes || run.ExitCode == 0 }))
}

var firingAlert = regexp.MustCompile(`"HarvesterClusterProblem","cluster":"kiosk","code":"QuotaExceeded".*?"firing"`)

func (c *cluster) exceedsItsQuota() {
	const standing = `harvester_driver_problem{cluster="kiosk",code="QuotaExceeded",workspace="fleet-default"} 1`
	log := c.ProvisioningLog()
	require.Contains(c.t, c.provisioningLog(), "provisioning done")
	c.must(testBed.Change(c.ctx, log, func() {
		log.Data["log"] = strings.Repeat(strings.Repeat("x", 99)+"\n", 100)
	}))
	alerts, err := chart.StartPrometheus(c.t.Context(), testBed)
	c.must(err)
	// Harvester's controller halts the VM. The bed has no pods, so the script stands in for the quota's refusal of one.
	c.must(c.Project.LimitMemory(c.ctx, "6Gi"))
	c.Project.Play(bed.Script{Guest: func(ctx context.Context, i *bed.VMI) { i.ExceedQuota(ctx, "default") }})
	began := time.Now()
	c.must(c.AddPool(c.ctx, rancher.Pool{Name: "web", Quantity: 1, Fields: map[string]string{"memorySize": "16"}}))

	c.awaitLine("[ERROR] Harvester driver: QuotaExceeded in pool web: ")
	c.t.Logf("The cause was in the log %s after the pool was saved:\n%s", time.Since(began), c.watchersLines())
	assert.Less(c.t, time.Since(began), time.Minute)
	assert.LessOrEqual(c.t, len(c.provisioningLog()), 10_000)
	assert.Regexp(c.t, `x{99}\n\S+ \[.{5}\] [^H]`, c.provisioningLog(), "Rancher writes to the full log too")
	c.awaitCondition("QuotaExceeded")
	c.awaitMetric(standing)
	c.eventually(func() error {
		text, err := local.Get(alerts)
		if !firingAlert.MatchString(text) {
			return errors.Join(err, fmt.Errorf("no alert fires: %s\n%s", text, testBed.LogTail("prometheus")))
		}
		return nil
	})

	c.t.Log("The cause outlives a restart of the watcher, and three more machines")
	inChart := client.InNamespace(chart.DriverNamespace)
	c.must(server.Client.DeleteAllOf(c.ctx, &corev1.Pod{}, inChart, chart.WatcherPods))
	c.awaitMetric(standing)
	replaced := c.failedCreates()
	c.eventually(func() error {
		require.Contains(c.t, c.metrics(), standing)
		if c.failedCreates() < replaced+3 {
			return errors.New("the machine has not been replaced three times")
		}
		return nil
	})
	assert.Contains(c.t, c.metrics(), `job_failures_total{cluster="kiosk",code="QuotaExceeded",operation="create"`)

	c.must(c.Project.LimitMemory(c.ctx, "64Gi"))
	c.Project.Play(bed.Script{Guest: c.lan.Guest, Shutdown: time.Second})
	c.awaitLine("[INFO ] Harvester driver: QuotaExceeded in pool web is no longer seen.")
	c.awaitCondition("")
	c.becomesReady()
	assert.NotContains(c.t, c.metrics(), `harvester_driver_problem{cluster="kiosk"`)
	assert.Equal(c.t, []string{"Warning QuotaExceeded", "Normal QuotaExceeded"}, c.watchersEvents())
}

func (c *cluster) removesAfterAnOutage() {
	machine := c.inPool("web")[0]
	c.attachCSIVolume(machine)
	c.Project.Intercept(func(w http.ResponseWriter, _ *http.Request, _ bed.Call, _ http.Handler) {
		bed.RefuseAsRancher(w, bed.TokenExpired)
	})
	c.must(c.Scale(c.ctx, "web", 0))
	c.awaitLine("CredentialRejected in pool web: ")
	c.awaitMachine("failed deleting server") // Rancher has given up.
	c.vm(machine)

	c.Project.Intercept(nil)
	c.becomesReady(machine)
	assert.Contains(c.t, c.metrics(), `harvester_driver_retries_total{cluster="kiosk",workspace="fleet-default"} 1`)
}
