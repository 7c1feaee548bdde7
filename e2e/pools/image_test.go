package pools

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	clusterv1 "sigs.k8s.io/cluster-api/api/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/rancher"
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

func (f *fixture) join() {
	f.t.Helper()
	require.NoError(f.t, f.Join(f.ctx))
}

const (
	builtIn    = "Using the built-in"
	downloaded = "Installed /usr/local/bin/docker-machine-driver-harvester"
)

func (f *fixture) lastJob(removes bool) string {
	jobs := f.jobs(removes)
	return jobs[len(jobs)-1].Output
}

// Not parallel: it restarts Rancher. Each restart takes a while, so one story holds all that needs one.
func TestACanaryAndBack(t *testing.T) {
	shop, neighbour := newFixture(t, "shop"), newFixture(t, "shop-eu")
	own := workers
	own.Fields = map[string]string{"userData": "#cloud-config\n#harvester vm-labels: from=pool\n"}
	shop.create(controlPlane, own)
	neighbour.create(controlPlane)
	joined := slices.Concat(shop.runs(2), neighbour.runs(1))
	shop.join()
	neighbour.join()
	sets := slices.Concat(shop.machineSets(), neighbour.machineSets())

	// Until the uninstall, a job is given a CA other than the one that has signed Rancher's certificate.
	var caIsRight atomic.Bool
	earlierCA := string(bed.NewCA("An earlier CA").PEM())
	require.NoError(t, server.InstallChart(context.Background(), func() map[string]string {
		if caIsRight.Load() {
			return nil
		}
		return map[string]string{"CATTLE_CACERTS": earlierCA}
	}))
	private := newFixture(t, "private")
	private.create(controlPlane)
	private.shows("Machine", "failed sha256 checksum")
	private.diagnoses("Cause: UnknownCA", "to download the driver", "Rancher's private CA")

	install := []string{
		"rancher", "install", "--image", server.Registry.Host + "/site/machine:harvester", "--cluster", "shop",
		"--cluster", "private",
		"--fetch-ca-cert", string(server.CA.PEM()), "--default", "vm-labels=from=site", "--default",
		"vm-annotations=from=site",
	}
	assert.Contains(t, shop.tool(0, append(install, "--force")...), "The jobs of private, shop now use this driver")
	assert.Regexp(t, `shop +this .*\n.* shop-eu +this +unknown`, shop.tool(0, "rancher", "status"),
		"here Rancher serves this driver too")

	// A change of size shows that the new Rancher has been through the cluster.
	shop.scale(workers, 2)
	neighbour.scale(controlPlane, 2)
	private.runs(1) // The pool that failed mends itself.
	added := without(slices.Concat(shop.runs(3), neighbour.runs(2)), joined)
	require.Len(t, added, 2)
	assert.Contains(t, shop.lastJob(createJobs), builtIn)
	assert.Contains(t, neighbour.lastJob(createJobs), downloaded)
	const versionLabel = "docker-machine-driver-harvester/version"
	assert.NotEqual(t, rancher.ServedVersion, shop.vm(added[0]).Labels[versionLabel])
	assert.Equal(t, rancher.ServedVersion, neighbour.vm(added[1]).Labels[versionLabel])
	assert.Equal(t, "pool", shop.vm(added[0]).Labels["from"])
	assert.Equal(t, "site", shop.vm(added[0]).Annotations["from"])
	assert.Len(t, shop.Runs(), 3, "one create job for each machine, and no other")
	assert.Len(t, neighbour.Runs(), 2)

	// A remove job has no flag that names its cluster.
	require.NoError(t, private.Delete(private.ctx))
	neighbour.delete()
	require.NoError(t, private.AwaitGone(private.ctx, waitTimeout))
	assert.Contains(t, private.lastJob(removeJobs), builtIn)
	assert.Contains(t, neighbour.lastJob(removeJobs), downloaded)

	// Rancher runs the create job again for a machine that has not joined when the image changes, and then replaces it.
	assert.Contains(t, shop.tool(1, "rancher", "uninstall", "--yes"), "MachinesBusy")
	caIsRight.Store(true)
	assert.Contains(t, shop.tool(0, "rancher", "uninstall", "--yes", "--force"),
		"pool worker: the stock driver will ignore #harvester vm-labels")
	shop.shows("Machine", "already exists")
	assert.Subset(t, shop.runs(3), joined[:2])
	assert.Equal(t, rancher.StockImage, shop.jobs(removeJobs)[0].Image)
	assert.Subset(t, sets, shop.machineSets())
	for _, run := range shop.Runs()[2:] {
		assert.NotContains(t, joined, run.Machine)
	}
	shop.delete()
}

func without(names, unwanted []string) []string {
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(unwanted, name) })
}
