package pools

import (
	"encoding/base64"
	"slices"
	"strings"
	"testing"

	"github.com/rancher/rancher/pkg/apis/rke.cattle.io/v1/plan"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/qemu"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/rancher"
)

func TestARealGuestChecksInAndReceivesItsPlan(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "guest")
	f.Project.Play(bed.Script{Guest: server.Guests.Guest(qemu.Complete)})
	pool := controlPlane
	pool.Fields = map[string]string{
		"userData": base64.StdEncoding.EncodeToString([]byte("#cloud-config\nruncmd: [exit 0]\n")),
	}
	f.create(pool)

	machines := f.runs(1)
	require.NoError(t, server.Guests.AwaitCloudInit(f.ctx, f.vm(machines[0])))
	var received plan.NodePlan
	f.eventually(func() (err error) {
		received, err = f.ReceivedPlan(f.ctx, machines[0])
		return err
	})
	assert.True(t, slices.ContainsFunc(received.Files, func(file plan.File) bool {
		return strings.HasPrefix(file.Path, "/etc/rancher/rke2/config.yaml.d/")
	}))
	require.NotEmpty(t, received.Instructions)
	assert.Equal(t, "rancher/system-agent-installer-rke2:"+strings.ReplaceAll(rancher.KubernetesVersion, "+", "-"),
		received.Instructions[0].Image)

	assert.Contains(t, f.tool(1, "diagnose", "--cluster", f.Name, "--ssh", "--details"), "passed  "+machines[0]+": Rancher's URL")

	listed, err := f.Machines(f.ctx)
	require.NoError(t, err)
	assert.Equal(t, machines[0], listed[0].Labels["rke.cattle.io/machine-id"],
		"the config server records what the agent calls itself")
	f.delete()
}

func TestWhatRancherShowsWhileAMachineJoins(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "joining")
	f.create(controlPlane)
	machine := f.runs(1)[0]
	f.shows("Cluster", "waiting for agent to check in and apply initial plan")
	require.NoError(t, f.ReportPlanApplied(f.ctx, machine, "calico"))
	f.shows("Cluster", "waiting for probes: calico")
	require.NoError(t, f.ReportPlanApplied(f.ctx, machine))
	f.shows("Cluster", "waiting for cluster agent to connect")
	f.delete()
}
