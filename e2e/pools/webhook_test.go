package pools

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/chart"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/local"
)

// machineSets names the cluster's generations of machines. A roll begins with a new one.
func (f *fixture) machineSets() (names []string) {
	var list clusterv1.MachineSetList
	require.NoError(f.t, server.Client.List(f.ctx, &list, client.MatchingLabels{clusterv1.ClusterNameLabel: f.Name}))
	for _, set := range list.Items {
		names = append(names, set.Name)
	}
	return names
}

const (
	builtIn = "Using the built-in"
	// Rancher's own script names the type of the file that it has downloaded, and fetch where it has put it.
	downloaded = "ELF 64-bit"
	fetched    = "Installed /usr/local/bin/docker-machine-driver-harvester"
)

func (f *fixture) lastJob(removes bool) string {
	jobs := f.jobs(removes)
	return jobs[len(jobs)-1].Output
}

// holdBoots keeps the cluster's new VMs from getting an address until the test lets them go, so that their jobs run on.
func (f *fixture) holdBoots() (release func()) {
	released := make(chan struct{})
	f.Project.Play(bed.Script{Guest: func(ctx context.Context, vmi *bed.VMI) {
		select {
		case <-released:
			bed.Boots(0, "127.0.0.1")(ctx, vmi)
		case <-ctx.Done():
		}
	}})
	return func() { close(released) }
}

func (f *fixture) awaitJobs(count int) {
	f.t.Helper()
	f.eventually(func() error {
		if len(f.Runs()) < count {
			return errors.New("a job has not started")
		}
		return nil
	})
}

func webhookPods(t *testing.T) (names []string) {
	var pods corev1.PodList
	require.NoError(t, server.Client.List(t.Context(), &pods, chart.WebhookPods))
	for _, pod := range pods.Items {
		names = append(names, pod.Name)
	}
	return names
}

// Not parallel: there is one chart. No machine here ever joins, which is when Rancher would replace it.
func TestACanaryWideningAndBack(t *testing.T) {
	shop, neighbour := newFixture(t, "shop"), newFixture(t, "shop-eu")
	own := workers
	own.Fields = map[string]string{"userData": "#cloud-config\n#harvester vm-labels: from=comment\n"}
	shop.create(controlPlane, own)
	neighbour.create(controlPlane)
	machines := slices.Concat(shop.runs(2), neighbour.runs(1))
	sets := slices.Concat(shop.machineSets(), neighbour.machineSets())
	// grows adds a machine to a pool, and returns its VM. No other machine may have changed.
	grows := func(f *fixture, pool rancher.Pool, quantity int32, total int) *kubevirtv1.VirtualMachine {
		f.scale(pool, quantity)
		added := without(f.runs(total), machines)
		require.Len(t, added, 1)
		machines = append(machines, added...)
		return f.vm(added[0])
	}

	values := filepath.Join(t.TempDir(), "values.yaml")
	require.NoError(t, os.WriteFile(values, []byte(`overrides:
  shop:
    options: {vm-labels: from=cluster, vm-annotations: from=cluster}
    pools: {worker: {options: {create-timeout: 7m, spread: off}}}`), 0o600))
	assert.Contains(t, shop.tool(0, "rancher", "install", "--image", server.Registry.Host+"/site/driver:1",
		"--cluster", "shop", "--values", values, "--default", "vm-annotations=from=site"),
		"Done: this driver creates and removes the machines of shop.")
	assert.Contains(t, shop.tool(0, "rancher", "status"), "answers the API server")
	assert.Contains(t, shop.tool(0, "doctor", "--cluster", "shop"), "spread is from the chart's values for the pool")

	const versionLabel = "docker-machine-driver-harvester/version"
	ours := grows(shop, workers, 2, 3)
	assert.Contains(t, shop.lastJob(createJobs), builtIn)
	assert.NotEqual(t, rancher.ServedVersion, ours.Labels[versionLabel])
	assert.Equal(t, "comment", ours.Labels["from"])
	assert.Equal(t, "cluster", ours.Annotations["from"])
	assert.Nil(t, ours.Spec.Template.Spec.Affinity.PodAntiAffinity, "the pool's values turn the spread off")
	assert.Equal(t, rancher.ServedVersion, grows(neighbour, controlPlane, 2, 2).Labels[versionLabel])
	assert.Contains(t, neighbour.lastJob(createJobs), downloaded)

	// Rancher comes back from its backup without the chart.
	require.NoError(t, chart.Migrate(shop.ctx, testBed, "harvester-driver"))
	assert.Contains(t, shop.tool(1, "rancher", "status"), "InstallLost")
	assert.Contains(t, shop.tool(0, "rancher", "install"), "Done: this driver creates and removes the machines of shop.")
	assert.Contains(t, shop.tool(0, "doctor", "--cluster", "shop"), "spread is from the chart's values for the pool")
	webhook := webhookPods(t)

	// Widening and going back both come while a create job runs.
	boot := shop.holdBoots()
	shop.scale(workers, 3)
	shop.awaitJobs(4)
	shop.tool(0, "rancher", "install", "--cluster", "shop-eu")
	assert.Contains(t, shop.tool(0, "rancher", "uninstall", "--cluster", "shop", "--yes"),
		"Cluster shop, pool worker: the pool has options that the stock driver ignores: create-timeout, vm-labels")
	boot()
	grows(shop, workers, 3, 4)
	assert.Equal(t, "site", grows(neighbour, controlPlane, 3, 3).Annotations["from"])
	assert.Equal(t, rancher.ServedVersion, grows(shop, workers, 4, 5).Labels[versionLabel])
	assert.Equal(t, webhook, webhookPods(t))
	assert.Equal(t, sets, slices.Concat(shop.machineSets(), neighbour.machineSets()))
	assert.Len(t, slices.Concat(shop.Runs(), neighbour.Runs()), len(machines), "one create job each, and no other")

	// A remove job has no flag that names its cluster.
	neighbour.delete()
	assert.Contains(t, neighbour.lastJob(removeJobs), builtIn)
	shop.tool(0, "rancher", "uninstall", "--yes")
	assert.Subset(t, machines, shop.runs(5))
	shop.delete()
	assert.Contains(t, shop.lastJob(removeJobs), downloaded)
	shop.noJobFailed()
}

// Not parallel: it restarts Rancher, which gives jobs a CA other than the one that has signed its certificate.
func TestAFailedDownloadAndAnUpgradeOfRancher(t *testing.T) {
	earlierCA := string(local.NewCA("An earlier CA").PEM())
	require.NoError(t, server.Restart(t.Context(), map[string]string{
		"CATTLE_CACERTS": earlierCA, "CATTLE_INTERNAL_CACERTS": earlierCA,
	}))
	chosen, other := newFixture(t, "chosen"), newFixture(t, "private")
	other.create(controlPlane)
	other.shows("Machine", "failed sha256 checksum")
	other.diagnoses("Cause: UnknownCA", "to download the driver", "Rancher's private CA")

	other.tool(0, "rancher", "install", "--image", server.Registry.Host+"/site/driver:1",
		"--cluster", rancher.Namespace+"/chosen", "--fetch-ca-cert", string(server.CA.PEM()))
	chosen.create(controlPlane)
	first := chosen.runs(1)
	other.runs(1) // The pool that failed mends itself.
	assert.Contains(t, other.lastJob(createJobs), fetched)
	other.delete()

	// With a new job image, Rancher itself runs the job again for a machine that has not joined, and replaces that.
	const upgraded = "rancher/machine:upgraded"
	require.NoError(t, server.Restart(t.Context(), map[string]string{"CATTLE_MACHINE_PROVISION_IMAGE": upgraded}))
	chosen.shows("HarvesterMachine", "already exists")
	chosen.eventually(func() error {
		if slices.Equal(first, chosen.runs(1)) {
			return errors.New("the machine has not been replaced")
		}
		return nil
	})
	chosen.delete()
	last := chosen.jobs(removeJobs)[0]
	assert.Equal(t, upgraded, last.Image)
	assert.Contains(t, last.Output, builtIn, "the install needs nothing after an upgrade of Rancher")
	chosen.tool(0, "rancher", "uninstall", "--yes")
}

func without(names, unwanted []string) []string {
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(unwanted, name) })
}

// Not parallel: there is one chart.
func TestAJobThatIsStuckOnItsInitContainerCanBeRunAnew(t *testing.T) {
	f := newFixture(t, "stuck")
	image := server.Registry.Host + "/site/driver:1"
	setTag := func(tag string) {
		values := filepath.Join(t.TempDir(), "values.yaml")
		text := "{clusters: [stuck], watch: {repair: false}, overrides: {stuck: {image: {tag: " + tag + "}}}}"
		require.NoError(t, os.WriteFile(values, []byte(text), 0o600))
		f.tool(0, "rancher", "install", "--image", image, "--values", values, "--wait="+strconv.FormatBool(tag == "1"))
	}
	isStuck := func(job string) {
		// The stand-in kubelet fails a pod whose image it cannot pull. A real one leaves it pending.
		f.diagnoses("Cause: JobNotStarted", "is stuck on its init container", "rancher retry "+f.Name)
		assert.Contains(t, f.tool(1, "rancher", "status"), "rancher retry "+f.Name, job)
	}
	setTag("1")
	setTag("mistyped")
	f.create(controlPlane)
	isStuck("the create job")
	machine := f.Runs()[0].Machine
	setTag("1")
	f.tool(0, "rancher", "retry", machine)
	assert.Equal(t, []string{machine}, f.runs(1))

	setTag("mistyped")
	require.NoError(t, f.Delete(f.ctx))
	isStuck("the remove job")
	setTag("1")
	f.tool(0, "rancher", "retry", "--cluster", f.Name)
	require.NoError(t, f.AwaitGone(f.ctx, waitTimeout))
	f.tool(0, "rancher", "uninstall", "--yes")
}

// Not parallel: there is one chart.
func TestABadEditIsRefusedAndReplacesNoMachine(t *testing.T) {
	shop, neighbour := newFixture(t, "till"), newFixture(t, "till-eu")
	shop.tool(0, "rancher", "install", "--image", server.Registry.Host+"/site/driver:1", "--cluster",
		"fleet-default/till")
	shop.create(controlPlane)
	machines, sets := shop.runs(1), shop.machineSets()

	const misspelt = "#cloud-config\n#harvester sprad: hard\n"
	require.ErrorContains(t, shop.SetField(shop.ctx, controlPlane.Name, "userData", misspelt), "Did you mean spread")
	require.ErrorContains(t, shop.SetField(shop.ctx, controlPlane.Name, "diskInfo", "{"), "the pool's Volumes")
	none := rancher.Pool{Name: "cp", ControlPlane: true, Fields: map[string]string{"userData": misspelt}}
	neighbour.create(none) // It has the stock driver, to which that is a comment.

	// Rancher has seen each write once it has acted on a later one.
	shop.scale(controlPlane, 2)
	assert.Subset(t, shop.runs(2), machines)
	assert.Equal(t, sets, shop.machineSets())
	assert.Empty(t, shop.jobs(removeJobs))

	shop.delete()
	neighbour.delete()
	shop.tool(0, "rancher", "uninstall", "--yes")
}
