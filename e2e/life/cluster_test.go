package life

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	kubevirtv1 "kubevirt.io/api/core/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/v1beta1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/rancher"
)

const waitTimeout = 4 * time.Minute

// cluster is one with a project, a network and an API server of its own, with assertions.
type cluster struct {
	*rancher.Cluster
	// t is the running step's.
	t    *testing.T
	ctx  context.Context
	rke2 *rancher.RKE2
	lan  *bed.LAN
	// machines are those of the last time that the cluster was ready, in order.
	machines []string
	// volumes are the PVCs that belong to users.
	volumes []string

	mutex sync.Mutex // Guards shown.
	shown []string   // What Rancher has shown during the step.
}

func newCluster(t *testing.T, name string) *cluster {
	t.Parallel()
	project, err := testBed.NewProject(t.Context(), name)
	require.NoError(t, err)
	c := &cluster{Cluster: server.Cluster(name, project), t: t, ctx: t.Context(), lan: &bed.LAN{}}
	project.Play(bed.Script{Guest: c.lan.Guest, Shutdown: time.Second})
	c.rke2, err = c.StartRKE2(c.ctx)
	require.NoError(t, err)
	require.NoError(t, c.WatchStatus(c.ctx, func(status rancher.Status) {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		c.shown = append(c.shown, time.Now().Format(time.TimeOnly)+" "+status.String())
	}))
	t.Cleanup(func() { _ = c.Delete(context.Background()) }) // A pool that fails would go on making machines.
	return c
}

// step runs one part of the life, and then checks that it has done no harm. The life ends at the first that fails.
func (c *cluster) step(name string, play func()) {
	life := c.t
	earlierRuns := len(c.Runs())
	passed := life.Run(name, func(t *testing.T) {
		c.t = t
		defer func() { c.logStep(c.Runs()[earlierRuns:]) }()
		play()
		c.requireNoHarm()
	})
	if c.t = life; !passed {
		life.FailNow()
	}
}

func (c *cluster) logStep(runs []rancher.Run) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.t.Log("Rancher showed:\n" + strings.Join(c.shown, "\n"))
	c.shown = nil
	if c.t.Failed() {
		for _, run := range runs {
			c.t.Logf("job of %s: exit code %d after %s\n%s", run.Machine, run.ExitCode, run.Took, run.Output)
		}
		c.t.Logf("the stand-in's last error: %v\nRancher's log:\n%s", c.rke2.Err(), server.LogTail())
	}
}

func (c *cluster) must(err error) {
	c.t.Helper()
	require.NoError(c.t, err)
}

func (c *cluster) eventually(attempt func() error) {
	c.t.Helper()
	c.must(bed.Eventually(c.ctx, waitTimeout, func() error {
		bed.Sleep(c.ctx, 500*time.Millisecond)
		return attempt()
	}))
}

// becomesReady waits until the cluster is, with none of the given machines.
func (c *cluster) becomesReady(replaced ...string) {
	c.t.Helper()
	c.eventually(func() (err error) {
		c.machines, err = c.Ready(c.ctx, replaced...)
		return err
	})
}

// inPool returns the machines that a pool had when the cluster was last ready.
func (c *cluster) inPool(pool string) []string {
	return slices.DeleteFunc(slices.Clone(c.machines), func(name string) bool {
		return !strings.HasPrefix(name, c.Name+"-"+pool+"-")
	})
}

// awaitMachine waits for one that says the text in a condition, of either of Cluster API's generations.
func (c *cluster) awaitMachine(text string) (name string) {
	c.t.Helper()
	c.eventually(func() error {
		machines, err := c.Machines(c.ctx)
		for _, machine := range machines {
			if says(machine, text) {
				name = machine.Name
				return nil
			}
		}
		return errors.Join(err, fmt.Errorf("no machine says %q", text))
	})
	return name
}

func says(machine clusterv1.Machine, text string) bool {
	return strings.Contains(fmt.Sprint(machine.GetConditions(), machine.GetV1Beta2Conditions()), text)
}

func (c *cluster) vm(name string) *kubevirtv1.VirtualMachine {
	c.t.Helper()
	vm, err := c.Project.Machine(name).VM(c.ctx)
	c.must(err)
	return vm
}

// attachCSIVolume gives a machine a volume that the user's pods need.
func (c *cluster) attachCSIVolume(machine string) string {
	c.t.Helper()
	volume, err := c.Project.AttachCSIVolume(c.ctx, machine)
	c.must(err)
	c.volumes = append(c.volumes, volume)
	return volume
}

// tool runs one of the driver's commands, which must succeed.
func (c *cluster) tool(args ...string) string {
	c.t.Helper()
	result := server.Tool(c.ctx, args...)
	c.must(result.Err())
	return result.Output
}

var installing sync.Mutex

// switchDriver has the cluster's jobs get this driver from the chart, whose watcher then sees every cluster.
func (c *cluster) switchDriver() {
	c.t.Helper()
	installing.Lock()
	defer installing.Unlock()
	c.tool("rancher", "install", "--image", server.Registry.Host+"/site/driver:1", "--cluster", c.Name)
}

// delete waits until Rancher has nothing of the cluster, and Harvester at most the users' volumes.
func (c *cluster) delete() {
	c.t.Helper()
	c.must(c.Delete(c.ctx))
	c.must(c.AwaitGone(c.ctx, waitTimeout, asInventory(c.volumes)...))
	c.machines = nil
}
