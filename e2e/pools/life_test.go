package pools

import (
	"encoding/base64"
	"slices"
	"strings"
	"testing"

	provisioningv1 "github.com/rancher/rancher/pkg/apis/provisioning.cattle.io/v1"
	"github.com/rancher/rancher/pkg/apis/rke.cattle.io/v1/plan"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/utils/ptr"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/qemu"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/rancher"
)

// attachCSIVolume does what a guest cluster's CSI driver does, and returns the volume as an inventory names it.
func (f *fixture) attachCSIVolume(machine string) string {
	pvc := f.Project.PVC("pvc-"+string(uuid.NewUUID()), nil)
	vm := f.vm(machine)
	require.NoError(f.t, testBed.Create(f.ctx, pvc))
	require.NoError(f.t, testBed.Change(f.ctx, vm, func() { bed.Attach(vm, pvc.Name, true) }))
	return "PersistentVolumeClaim/" + pvc.Name
}

func TestAClustersLifeWithTheStockDownloadScript(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "life")
	f.create(controlPlane, workers)
	first := f.runs(2)
	assert.Contains(t, f.jobs(createJobs)[0].Output, "ELF 64-bit", "the stock script says so of what it has downloaded")
	assert.Equal(t, f.Name, f.vm(first[0]).Labels["guestcluster.harvesterhci.io/name"])

	f.scale(workers, 2)
	machines := f.runs(3)
	assert.Subset(t, machines, first)

	// Whichever worker goes, its volume stays.
	volumes := []string{f.attachCSIVolume(machines[1]), f.attachCSIVolume(machines[2])}
	f.scale(workers, 1)
	machines = f.runs(2, volumes...)

	// No node ever joins here, so Cluster API must not wait for the new machine before it removes the old one.
	require.NoError(t, f.ChangePool(f.ctx, workers.Name, func(pool *provisioningv1.RKEMachinePool) {
		pool.RollingUpdate = &provisioningv1.RKEMachinePoolRollingUpdate{MaxUnavailable: ptr.To(intstr.FromInt32(1))}
	}))
	require.NoError(t, f.SetField(f.ctx, workers.Name, "cpuCount", "4"))
	f.shows("Machine", "deleting server", machines[1])
	rolled := f.runs(2, volumes...)
	assert.Equal(t, machines[0], rolled[0], "the other pool is left alone")
	assert.EqualValues(t, 4, f.vm(rolled[1]).Spec.Template.Spec.Domain.CPU.Cores)

	// With the whole cluster, Rancher asks for the attached volumes to go too.
	for i, volume := range volumes {
		vm := f.vm(rolled[i])
		require.NoError(t, testBed.Change(f.ctx, vm, func() {
			bed.Attach(vm, strings.TrimPrefix(volume, "PersistentVolumeClaim/"), true)
		}))
	}
	f.delete()
	f.noJobFailed()
}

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

	assert.Contains(t, f.tool(1, "diagnose", "--cluster", f.Name, "--ssh"), "passed  "+machines[0]+": Rancher's URL")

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
