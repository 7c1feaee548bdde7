package delivery

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/chart"
)

const manyValues = `
clusters: [shop]
defaults: {guest-packages: off, vm-labels: {site: a}, vm-patch: {spec: {runStrategy: Always}}}
overrides:
  shop:
    options: {ip-range: 192.0.2.10-192.0.2.99/24, gateway: 192.0.2.1, dns: [192.0.2.53]}
    pools: {cp: {options: {mtu: 9000}}}
fetch: {insecure: true, otherDrivers: true}
debugJobs: true
webhook: {replicas: 1, tolerations: [{key: a, operator: Exists}]}
`

func (f *fixture) backup() *corev1.ConfigMap {
	backup := &corev1.ConfigMap{ObjectMeta: named(chart.Namespace)}
	require.NoError(f.t, client.IgnoreNotFound(testBed.Admin.Get(f.ctx, client.ObjectKeyFromObject(backup), backup)))
	return backup
}

func TestALostChartIsRestored(t *testing.T) {
	f := setUp(t, "helm4")
	f.succeeds("install --values " + f.write("v.yaml", manyValues) + f.prebuilt())
	values, job := f.values(), f.jobOf("shop")
	// By Helm, and under another name.
	require.NoError(t, f.Helm(f.ctx, "uninstall", "harvester-driver").Err())
	assert.Empty(t, f.backup().Data)
	require.NoError(t, f.Helm(f.ctx, "install", "drivers", filepath.Join(testBed.Root, "package", "chart"), "--wait",
		"--values", f.write("v.json", values)).Err())

	require.NoError(t, chart.Migrate(f.ctx, testBed, "drivers"))
	f.fails("status", "InstallLost", "release drivers in namespace harvester-driver is missing")
	f.fails("uninstall --cluster shop --yes", "InstallLost")

	f.locked(func() { f.webhookCrashes = true })
	f.ends(1, []string{"install", "--timeout=3s"}, "WebhookDown")
	assert.NotEmpty(t, f.backup().Data, "a restore that fails must not take the copy with it")
	f.locked(func() { f.webhookCrashes = false })

	require.NoError(t, chart.Migrate(f.ctx, testBed, "drivers"))
	f.takeProbes()
	f.succeeds("install", "restore drivers in namespace harvester-driver", "Done: this driver creates and removes the machines of shop.")
	assert.NotEmpty(t, f.takeProbes(), "the new cluster has yet to pull the image")
	assert.Equal(t, "this stock stock", f.drivers())
	assert.JSONEq(t, values, f.values())
	assert.Equal(t, job, f.jobOf("shop"))

	require.NoError(t, chart.Migrate(f.ctx, testBed, "drivers"))
	backup := f.backup()
	require.NoError(t, testBed.Change(f.ctx, backup, func() { backup.Labels["objectset.rio.cattle.io/hash"] = "1" }))
	f.fails("status", "InstallLost", "applied by Fleet")
	f.fails("install", "VariableTaken")
	f.fails("uninstall", "ip-range: 192.0.2.10-192.0.2.99/24", "Declined")
	f.succeeds("uninstall --yes")
	assert.Empty(t, f.backup().Data)
	assert.False(t, f.status(0).Installed)
}

// chartCommit is the first release with a chart. "make test-rancher" fetches its modules.
const chartCommit = "2be0609"

func TestTheFirstChartUpgradesWithAllOfItsValues(t *testing.T) {
	driver, err := testBed.BuildRelease(context.Background(), chartCommit)
	if errors.Is(err, bed.ErrNoHistory) {
		t.Skip(err)
	}
	require.NoError(t, err)
	for _, helm := range []string{"helm3", "helm4"} {
		t.Run(helm, func(t *testing.T) {
			f := setUp(t, helm)
			f.write("ca.pem", string(testBed.CA.PEM()))
			f.driver = driver
			f.write("v.yaml", manyValues)
			f.succeeds("install --harvester-ca-cert ca.pem --values v.yaml --image " + f.tag())
			// apart leaves out what an upgrade changes: the image, and the pools that the new hooks must know.
			apart := func() (values map[string]json.RawMessage, job map[string]string) {
				require.NoError(t, json.Unmarshal([]byte(f.values()), &values))
				for _, key := range []string{"image", "pushed", "knownPools"} {
					delete(values, key)
				}
				job = f.jobOf("shop")
				delete(job, "image")
				return values, job
			}
			values, job := apart()

			f.driver = testBed.Driver()
			f.succeeds("status", "Rancher's backup lacks its values")
			if helm == "helm3" { // With no backup yet, only Helm knows what was there.
				f.edit(&corev1.ConfigMap{ObjectMeta: named(chart.DriverNamespace)}, "/data/values.json", `"{}"`)
			}
			f.succeeds("install --debug-jobs=true", "Its version is "+chartCommit)
			assert.False(t, f.watcherMay("list pods"), "the older image has no watcher")
			f.succeeds("install", "Done: this driver creates and removes the machines of shop.")
			assert.True(t, f.watcherMay("list pods"))
			upgradedValues, upgradedJob := apart()
			assert.Equal(t, values, upgradedValues)
			assert.Equal(t, job, upgradedJob)
			assert.Equal(t, "this stock stock", f.drivers())
			assert.Equal(t, f.values(), f.backup().Data["values.json"])
		})
	}
}
