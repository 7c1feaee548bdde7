package life

import (
	"slices"
	"testing"
	"time"

	provisioningv1 "github.com/rancher/rancher/pkg/apis/provisioning.cattle.io/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/rancher"
)

// The range has room for two machines, and for the one more that a rolling update needs.
const staticRange = "#cloud-config\n#harvester ip-range: 192.0.2.10-192.0.2.12/24\n#harvester gateway: 192.0.2.1\n"

var staticAddresses = []string{"192.0.2.10", "192.0.2.11", "192.0.2.12"}

func TestWorkers(t *testing.T) {
	c := newCluster(t, "shop")
	c.step("the cluster becomes ready", func() {
		c.must(c.Create(c.ctx,
			rancher.Pool{Name: "cp", Quantity: 1, ControlPlane: true}, rancher.Pool{Name: "web", Quantity: 1}))
		c.becomesReady()
		c.attachCSIVolume(c.inPool("web")[0])
		c.record("ready")
	})
	c.step("a canary switch while it runs", c.switchesToOurDriver)
	c.step("a rolling update on a static range", c.rollsOnARange)
	c.step("a drain that a disruption budget holds", c.drainsPastABudget)
	c.step("scaling down workers", func() {
		for _, machine := range c.inPool("db") { // Whichever goes, its volume stays.
			c.attachCSIVolume(machine)
		}
		c.must(c.Scale(c.ctx, "db", 1))
		c.becomesReady()
		c.record("workers-scaled-down")
	})
	c.step("a health check replaces a halted VM", c.replacesAHaltedVM)
	c.step("deleting it with volumes attached", c.isDeletedWithVolumes)
}

func (c *cluster) switchesToOurDriver() {
	const versionLabel = "docker-machine-driver-harvester/version"
	before := c.machines
	c.switchDriver()
	c.must(c.AddPool(c.ctx, rancher.Pool{Name: "db", Quantity: 2, Fields: map[string]string{"userData": staticRange}}))
	c.becomesReady()
	require.Subset(c.t, c.machines, before, "the switch replaces no machine")
	assert.Len(c.t, c.Runs(), len(c.machines), "one create job each, and no other")
	for _, machine := range c.machines {
		isServedDrivers := c.vm(machine).Labels[versionLabel] == rancher.ServedVersion
		assert.Equal(c.t, slices.Contains(before, machine), isServedDrivers, machine)
	}
	c.record("switched")
}

func (c *cluster) rollsOnARange() {
	old, others := c.inPool("db"), slices.Concat(c.inPool("cp"), c.inPool("web"))
	for _, machine := range old {
		c.attachCSIVolume(machine)
	}
	c.must(testBed.Create(c.ctx, c.Project.Image("next")))
	c.rke2.HoldAgents.Store(true)
	c.must(c.SetField(c.ctx, "db", "diskInfo", c.DiskInfo("next")))
	c.awaitMachine("waiting for agent to check in")
	c.record("rolling-new-machine-joins")
	c.rke2.HoldAgents.Store(false)

	c.becomesReady(old...)
	assert.Subset(c.t, c.machines, others, "the other pools are left alone")
	for _, machine := range c.inPool("db") {
		assert.Contains(c.t, staticAddresses, c.address(machine))
		assert.Contains(c.t, c.vm(machine).Annotations["harvesterhci.io/volumeClaimTemplates"], c.Name+"/next")
	}
	for _, run := range c.Runs() {
		assert.Zero(c.t, run.ExitCode, run.Output)
	}
	c.record("rolled")

	assert.Contains(c.t, c.provisioningLog(), "provisioning done")
	assert.Empty(c.t, c.watchersLines(), "a healthy rolling update has no cause")
	assert.Contains(c.t, c.metrics(), `failed_reads{cluster="shop",workspace="fleet-default"} 0`)
}

// drainsPastABudget replaces a machine that the served driver has made.
func (c *cluster) drainsPastABudget() {
	old := c.inPool("web")[0]
	named := metav1.ObjectMeta{Namespace: "default", Name: "checkout", Labels: map[string]string{"app": "checkout"}}
	pod := &corev1.Pod{ObjectMeta: named, Spec: corev1.PodSpec{
		NodeName: old, Containers: []corev1.Container{{Name: "main", Image: "checkout"}},
	}}
	budget := &policyv1.PodDisruptionBudget{ObjectMeta: named, Spec: policyv1.PodDisruptionBudgetSpec{
		MinAvailable: ptr.To(intstr.FromInt32(1)), Selector: &metav1.LabelSelector{MatchLabels: named.Labels},
	}}
	c.must(c.rke2.API.Create(c.ctx, pod))
	c.must(c.rke2.API.Create(c.ctx, budget))
	c.must(c.SetField(c.ctx, "web", "cpuCount", "4"))

	require.Equal(c.t, old, c.awaitMachine("disruption budget"))
	assert.Nil(c.t, c.vm(old).DeletionTimestamp, "the VM runs on while its node is drained")
	c.record("drain-held")

	c.must(c.rke2.API.Delete(c.ctx, budget))
	c.becomesReady(old)
	assert.EqualValues(c.t, 4, c.vm(c.inPool("web")[0]).Spec.Template.Spec.Domain.CPU.Cores)
	assert.Error(c.t, c.rke2.API.Get(c.ctx, client.ObjectKeyFromObject(pod), pod), "the pod was evicted")
}

func (c *cluster) replacesAHaltedVM() {
	halted := c.inPool("db")[0]
	vm := c.vm(halted)
	c.must(testBed.Change(c.ctx, vm, func() { vm.Spec.RunStrategy = ptr.To(kubevirtv1.RunStrategyHalted) }))
	require.Equal(c.t, halted, c.awaitMachine("Kubelet stopped posting node status"))
	c.record("vm-halted")

	c.must(c.ChangePool(c.ctx, "db", func(pool *provisioningv1.RKEMachinePool) {
		pool.UnhealthyNodeTimeout = &metav1.Duration{Duration: 5 * time.Second}
	}))
	c.becomesReady(halted)
	c.record("halted-vm-replaced")
}

// isDeletedWithVolumes has Rancher ask for the cluster's CSI volumes to go too. Those that a person chose must stay,
// and so must the detached ones of earlier steps, which nothing ties to this cluster.
func (c *cluster) isDeletedWithVolumes() {
	machine := c.inPool("web")[0]
	_, err := c.Project.AttachCSIVolume(c.ctx, machine)
	c.must(err)

	kept := &corev1.PersistentVolumeClaim{ObjectMeta: c.Project.Meta(c.attachCSIVolume(machine))}
	c.must(testBed.Change(c.ctx, kept, func() {
		metav1.SetMetaDataAnnotation(&kept.ObjectMeta, "docker-machine-driver-harvester/kept", "")
	}))
	byHand, vm := c.Project.PVC("ledger", nil), c.vm(machine)
	c.must(testBed.Create(c.ctx, byHand))
	c.must(testBed.Change(c.ctx, vm, func() { bed.Attach(vm, byHand.Name, false) }))
	c.volumes = append(c.volumes, byHand.Name)
	c.delete()
}
