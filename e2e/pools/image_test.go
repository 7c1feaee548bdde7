package pools

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	clusterv1 "sigs.k8s.io/cluster-api/api/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/rancher"
)

const imageVariable = "CATTLE_MACHINE_PROVISION_IMAGE"

func (f *fixture) restartRancher(variables map[string]string) {
	f.t.Helper()
	require.NoError(f.t, server.Restart(context.Background(), variables))
}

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

// Not parallel: it restarts Rancher. Each restart takes a while, so one story holds all that needs one.
func TestSwitchingTheJobImage(t *testing.T) {
	f := newFixture(t, "switch")
	f.create(controlPlane, workers)
	joined := f.runs(2)
	f.join()
	sets := f.machineSets()
	t.Cleanup(func() {
		if t.Failed() {
			f.restartRancher(nil)
		}
	})

	// From here on, a job is given a CA other than the one that has signed Rancher's certificate.
	variables := map[string]string{"CATTLE_CACERTS": string(bed.NewCA("An earlier CA").PEM())}
	f.restartRancher(variables)
	private := newFixture(t, "private")
	private.create(controlPlane, workers)
	private.shows("Machine", "failed sha256 checksum")

	variables[imageVariable] = rancher.OurImage
	f.restartRancher(variables)
	// A change of size shows that the new Rancher has been through the cluster.
	f.scaleWorkers(2)
	private.runs(2) // The pools that failed mend themselves.
	private.delete()
	assert.Subset(t, f.runs(3), joined)
	assert.Contains(t, f.jobs(createJobs)[2].Output, "Using the built-in")
	assert.Len(t, f.Runs(), 3, "one create job for each machine, and no other")

	// Rancher runs the create job again for a machine that has not joined when the image changes, and then replaces it.
	f.restartRancher(nil)
	f.shows("Machine", "already exists")
	assert.Subset(t, f.runs(3), joined)
	assert.Equal(t, rancher.StockImage, f.jobs(removeJobs)[0].Image)
	assert.Equal(t, sets, f.machineSets())
	for _, run := range f.Runs()[2:] {
		assert.NotContains(t, joined, run.Machine)
	}
	f.delete()
}
