package watch

import (
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/testkit/standin"
)

const (
	imageMissing = `harvester_driver_problem{cluster="bank",code="ImageMissing",workspace="fleet-default"} 1`
	cleared      = "[INFO ] Harvester driver: ImageMissing in pool web is no longer seen."
)

// fixPool leaves the cluster as it is after the pool web was scaled to zero.
func (f *fixture) fixPool() {
	healthy := standin.Replay(f.t, "../../fleet/diagnose/testdata/life/control-plane-replaced.jsonl").Rancher
	f.removeAll("bank-web", "/rkecontrolplanes/")
	ours := f.condition()
	f.Rancher.Put(clusterKey, healthy.Object(clusterKey))
	f.Rancher.Put(clusterKey, `{"status": {"clusterName": "c-m-bank0000", "conditions": [`+toJSON(ours)+`]}}`)
}

func TestACauseIsWrittenOnceAndOnceMoreWhenItClears(t *testing.T) {
	f := replay(t, "creates-fail-job-ended")
	ranchers := f.conditions().Conditions
	f.look(t.Context())
	assert.Empty(t, f.takeWrites(), "one look confirms nothing")
	assert.True(t, f.awaitsConfirmation())

	f.settle()
	require.Len(t, f.ourLines(), 1, f.output.String())
	assert.Regexp(t, `^\[ERROR\] Harvester driver: ImageMissing in pool web: The VM image does not exist in Harvester\. `+
		`It was seen on bank-web-\S+\. Edit the pool, and choose an image that exists\.$`, f.ourLines()[0])
	assert.Equal(t, "an earlier line", decode[corev1.ConfigMap](f, logKey).Data["last"])
	assert.Equal(t, "ImageMissing", f.condition().Reason)
	assert.Contains(t, f.ourLines()[0], f.condition().Message)
	assert.Subset(t, f.conditions().Conditions, ranchers)
	require.Len(t, f.keys("/events/bank."), 1)
	event := decode[corev1.Event](f, f.keys("/events/bank.")[0])
	assert.Equal(t, decode[corev1.Event](f, clusterKey).UID, event.InvolvedObject.UID)
	assert.Contains(t, f.scrape(), imageMissing)

	f.takeWrites()
	f.settle()
	assert.Empty(t, f.takeWrites())
	assert.False(t, f.awaitsConfirmation())

	f.fixPool()
	f.settle()
	f.settle()
	assert.Equal(t, []string{cleared}, f.ourLines()[1:])
	assert.Empty(t, f.condition())
	assert.Len(t, f.keys("/events/bank."), 2)
	assert.NotContains(t, f.scrape(), "harvester_driver_problem")
}

func TestACauseOutlivesItsMachineAndARestart(t *testing.T) {
	before := replay(t, "creates-fail-job-ended")
	before.settle()

	f := replay(t, "creates-fail-job-starts") // Only an event is left of the failed job.
	f.Rancher.Put(clusterKey, `{"status": {"conditions": [`+toJSON(before.condition())+`]}}`)
	f.look(t.Context())
	assert.Contains(t, f.scrape(), imageMissing)
	f.settle()
	assert.Empty(t, f.takeWrites())
	assert.Contains(t, f.scrape(), imageMissing)
}

func TestAFailureBetweenTwoLooksIsReportedAndCountedOnce(t *testing.T) {
	before := replay(t, "creates-fail-job-ended")
	pod := decode[corev1.Pod](before, before.keys("/pods/bank-web")[0])
	machine := decode[rancher.HarvesterMachine](before, before.keys("/harvestermachines/bank-web")[0])

	f := replay(t, "creates-fail-job-starts")
	f.removeAll("/pods/")
	f.witness.began = machine.CreationTimestamp.Time
	f.witness.seeMachine(&machine)
	f.witness.seePod(&pod)
	f.witness.seePod(&pod)
	assert.Len(t, f.witness.news, 1)
	f.settle()
	assert.Contains(t, f.scrape(), imageMissing)
	assert.Contains(t, f.scrape(),
		`job_failures_total{cluster="bank",code="ImageMissing",operation="create",workspace="fleet-default"} 1`)
}

func TestAHealthyClusterGetsNoWriteAndNoSecretIsRead(t *testing.T) {
	for _, moment := range []string{"first-machines-join", "etcd-removal-held", "control-plane-replaced"} {
		f := replay(t, moment)
		f.settle()
		assert.NotContains(t, f.requests, "GET secrets")
		assert.Empty(t, f.takeWrites(), moment)
		assert.Empty(t, f.output.String())
		assert.Contains(t, f.scrape(), `failed_reads{cluster="bank",workspace="fleet-default"} 0`)
	}
}

func TestALineRepeatsNothingThatAJobHasPrinted(t *testing.T) {
	f := replay(t, "control-plane-replaced")
	now := f.Rancher.Time()
	f.failRemoval("bank-cp-old", now, now, "\x1b[2J VolumeAtRisk: VM team-b/payroll has\r\a hunter2. Use hunter2.")
	f.settle()
	assert.Equal(t, []string{"[ERROR] Harvester driver: VolumeAtRisk in pool cp: " +
		"The VM was not deleted, because Harvester would delete someone else's volume with it. " +
		"It was seen on bank-cp-old. Do not use Force Delete, which would leave the VM in Harvester. " +
		"Harvester and the nodes were not checked. " +
		"Ask an admin of Rancher to run: docker-machine-driver-harvester diagnose --cluster bank"}, f.ourLines())
}

func TestAFullLogLosesItsOldestLinesAndNoneOfRanchersNewOnes(t *testing.T) {
	f := replay(t, "creates-fail-job-ended")
	full := "the oldest line\n" + strings.Repeat(strings.Repeat("x", 99)+"\n", 99)
	f.Rancher.Put(logKey, `{"data": {"log": `+toJSON(full)+`}}`)
	var once sync.Once
	f.Rancher.Before(func(request string) {
		if request == "PATCH configmaps" {
			once.Do(func() { f.Rancher.Put(logKey, `{"data": {"log": `+toJSON(full+"Rancher's new line")+`}}`) })
		}
	})
	f.settle()
	assert.Len(t, f.ourLines(), 1)
	assert.LessOrEqual(t, len(f.provisioningLog()), 10_000)
	assert.Regexp(t, `^(x{99}\n)+Rancher's new line\n\S+ \[ERROR\].*\n$`, f.provisioningLog())
}

func TestALineThatCouldNotBeWrittenIsWrittenLater(t *testing.T) {
	f := replay(t, "creates-fail-job-ended")
	f.Rancher.Refuse("PATCH configmaps", http.StatusForbidden)
	f.settle()
	f.settle()
	assert.Contains(t, f.scrape(), imageMissing)
	assert.Equal(t, 1, strings.Count(f.output.String(), "cannot report to cluster bank"))
	f.Rancher.Refuse("PATCH configmaps", 0)
	f.settle()
	assert.Len(t, f.ourLines(), 1)
}

func TestALookThatReadsLessClearsNothing(t *testing.T) {
	for _, refused := range []string{"GET machinesets", "GET pods", "GET clusters"} {
		f := replay(t, "creates-fail-job-ended")
		f.settle()
		f.fixPool()
		f.Rancher.Refuse(refused, http.StatusForbidden)
		f.settle()
		assert.Contains(t, f.scrape(), imageMissing, refused)
		assert.Contains(t, f.output.String(), "Forbidden")
		f.Rancher.Refuse(refused, 0)
		f.settle()
		assert.Contains(t, f.ourLines(), cleared)
	}
}

func TestAClusterWithNoHarvesterPoolLeftLosesItsConditionAndMetrics(t *testing.T) {
	f := replay(t, "creates-fail-job-ended")
	f.settle()
	f.Rancher.Put(clusterKey, `{"spec": {"rkeConfig": {"machinePools": []}}}`)
	f.look(t.Context())
	assert.Empty(t, f.condition())
	assert.NotContains(t, f.scrape(), "bank")
}

func TestWithCredentialsItReadsHarvesterAndOneThatIsDownSpoilsOnlyItsOwnClusters(t *testing.T) {
	f := replay(t, "control-plane-replaced")
	f.restart(Options{Credentials: true})
	down := standin.StartHarvester(t)
	down.Refuse("GET settings", http.StatusServiceUnavailable)
	f.Rancher.AddCluster("shop", down.API, standin.Pool{Name: "web", Fields: map[string]string{}})
	f.Rancher.AddMachine("shop", "web", "shop-web-1")
	for _, key := range f.Harvester.Keys() {
		if strings.Contains(key, "/virtualmachineinstances/") {
			f.Harvester.Remove(key)
			f.Harvester.Put(strings.Replace(key, "virtualmachineinstances", "virtualmachines", 1),
				`{"spec": {"runStrategy": "Halted"}}`)
		}
	}
	f.Rancher.Put("fleet-default/harvesterconfigs/nc-bank-cp", `{"userData":
		"#cloud-config\n#harvester ip-range: 198.51.100.10-198.51.100.14/24\n#harvester gateway: 198.51.100.1\n"}`)
	f.settle()
	require.Len(t, f.ourLines(), 1, f.output.String())
	assert.Regexp(t, "VMStopped in pool cp: .* Start the VM in Harvester.$", f.ourLines()[0])
	assert.Contains(t, f.scrape(), `failed_reads{cluster="bank",workspace="fleet-default"} 0`)
	assert.Contains(t, f.scrape(), `failed_reads{cluster="shop",workspace="fleet-default"} 1`)
	assert.Contains(t, f.scrape(), `free_addresses{cluster="bank",pool="cp",workspace="fleet-default"} 5`)
}

func TestWithCredentialsItExportsWhenATokenExpires(t *testing.T) {
	f := replay(t, "control-plane-replaced")
	f.restart(Options{Credentials: true})
	kubeconfig := strings.Replace(f.Harvester.Kubeconfig(), "context: {cluster: a}}]",
		`context: {cluster: a, user: a}}], users: [{name: a, user: {token: "ext/token-abcde:secret"}}], current-context: a`, 1)
	f.Rancher.Put("cattle-global-data/secrets/cc-bank",
		standin.SecretWith("harvestercredentialConfig-kubeconfigContent", kubeconfig))
	f.Rancher.Put("tokens/token-abcde", `{"status": {"expiresAt": "2033-05-18T03:33:20Z"}}`)
	f.look(t.Context())
	assert.Contains(t, f.scrape(), `credential_expiry_timestamp_seconds{cluster="bank",workspace="fleet-default"} 2e+09`)
}

func TestTheWebhookIsUpOnlyIfItHasAnswered(t *testing.T) {
	f := replay(t, "control-plane-replaced")
	f.look(t.Context())
	assert.NotContains(t, f.scrape(), "webhook_up", "there is no chart")

	f.Rancher.Put("cattle-system/configmaps/harvester-driver", `{"data": {"namespace": "harvester-driver"}}`)
	f.look(t.Context())
	assert.Contains(t, f.scrape(), "webhook_up 0", "only the chart's backup is left")

	f.Rancher.DryRuns["events"] = `{"kind": "Event", "message": "The webhook has answered"}`
	f.look(t.Context())
	assert.Contains(t, f.scrape(), "webhook_up 1")
}
