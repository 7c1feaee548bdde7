package fleet

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/rig"
)

func TestADiskThatBacksAnEphemeralOneStays(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	machine := s.machine("bbbbb")
	machine.MustCreate()
	s.enrol(machine, joined)
	disk := machine.Disk(0).Name
	reader := s.Bystander("reader", disk)
	reader.Spec.Template.Spec.Volumes[0].VolumeSource = kubevirtv1.VolumeSource{
		Ephemeral: &kubevirtv1.EphemeralVolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: disk},
		},
	}
	s.Add(reader)
	assert.Contains(t, s.run(0, "doctor").Stdout, "and keep "+disk+": VM reader uses it")
	assert.Contains(t, machine.MustRemove("VirtualMachine/reader", rig.PVCs(disk)[0]), "VM reader uses it")
}

type ruling struct{ Name, Fate string }

type examination struct {
	Pools []struct {
		rig.Diagnosis
		Name        string
		Differences []string
		Removals    []struct {
			Machine, Skipped string
			VM               ruling
			Volumes          []ruling
			Problem          rig.Finding
		}
	}
}

func TestDoctorForetellsWhatRmThenDoes(t *testing.T) {
	t.Parallel()
	s := newSite(t, map[string]string{
		"userData": "#cloud-config\n#harvester spread: hard\n", "vmAffinity": `{"nodeAffinity":{}}`,
	})
	edited := s.machine("bbbbb")
	stock := s.machine("any")
	replaced := s.machine("ddddd")
	edited.Options["disk-info"] = fmt.Sprintf(
		`{"disks":[{"imageName":"img","size":20},{"storageClassName":%q,"size":1}]}`, bed.LonghornClass)
	edited.MustCreate()
	s.Add(s.PVC("attached", nil))
	edited.ChangeVM(func(vm *kubevirtv1.VirtualMachine) {
		vmi := &vm.Spec.Template.Spec
		vmi.Volumes = vmi.Volumes[:2]
		vmi.Domain.Devices.Disks = vmi.Domain.Devices.Disks[:2]
		vm.Annotations["harvesterhci.io/volumeClaimTemplates"] = "[]"
		bed.Attach(vm, "attached", false)
	})
	stock.MadeByStockDriver("legacy")
	replaced.MustCreate()
	replaced.DeleteVMByHand()
	s.Add(s.Bystander(replaced.Name))
	machines := map[string]*rig.Fixture{edited.Name: edited, stock.Name: stock, replaced.Name: replaced}
	for _, machine := range machines {
		s.enrol(machine, joined)
	}
	s.enrol(s.machine("zzzzz"), fleet.Machine{})

	assert.Regexp(t,
		"removing "+edited.Name+
			` with this driver would delete the VM, volume \S+-disk-0-\w+\n +and keep \S+-disk-1-\w+: `+
			`it no longer serves.*\n +and keep attached`, s.run(0, "doctor").Stdout)
	var report examination
	s.runForJSON(0, &report, "doctor")
	pool := report.Pools[0]
	assert.Subset(t, pool.Statuses(), map[string]string{
		"server-side dry run": "passed", "host capacity": "skipped",
	})
	assert.Len(t, pool.Differences, 2)
	assert.Contains(t, pool.Differences[0], "ignores: spread")
	assert.Contains(t, pool.Removals[3].Skipped, "no state yet")

	fates := map[string]int{}
	for _, removal := range pool.Removals[:3] {
		machines[removal.Machine].Succeeds(machines[removal.Machine].Remove(s.Ctx))
		assert.Equal(t, removal.VM.Fate == "keep", slices.Contains(s.Held(), "VirtualMachine/"+removal.Machine),
			removal.Machine)
		for _, volume := range removal.Volumes {
			pvc := s.PVC(volume.Name, nil)
			stays := s.Admin.Get(s.Ctx, client.ObjectKeyFromObject(pvc), pvc) == nil && pvc.DeletionTimestamp == nil
			assert.Equal(t, volume.Fate == "keep", stays, volume.Name)
			fates[volume.Fate]++
		}
	}
	assert.Equal(t, map[string]int{"delete": 2, "keep": 3}, fates)
}

func TestDoctorFailsAPoolWhoseMachineRmWouldRefuse(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	machine := s.machine("bbbbb")
	machine.MustCreate()
	machine.ChangeVM(func(vm *kubevirtv1.VirtualMachine) { vm.Annotations[rig.OurPrefix+"machine-id"] = "another" })
	s.enrol(machine, joined)
	assert.Regexp(t, "failed  removing "+machine.Name+"\n +OwnerUnknown", s.run(1, "doctor").Stdout)
	machine.Fails(machine.Remove(s.Ctx), "OwnerUnknown")
}

func amounts(pairs ...string) corev1.ResourceList {
	list := corev1.ResourceList{}
	for pair := range slices.Chunk(pairs, 2) {
		list[corev1.ResourceName(pair[0])] = resource.MustParse(pair[1])
	}
	return list
}

func TestDoctorCountsTheRoomForMoreMachines(t *testing.T) {
	t.Parallel()
	s := newSite(t, map[string]string{"memorySize": "6", "userData": rangeComment})
	s.Add(&corev1.ResourceQuota{ObjectMeta: s.Meta("project-q"), Spec: corev1.ResourceQuotaSpec{
		Hard: amounts("limits.cpu", "2000", bed.ImageClass+".storageclass.storage.k8s.io/requests.storage", "110Gi"),
	}})
	// Stand-ins: every test shares the real API server's nodes. Harvester overcommits 6 GiB to 4.
	host := func(name string, more ...string) corev1.Node {
		return corev1.Node{
			ObjectMeta: metav1.ObjectMeta{
				Name: name, Labels: map[string]string{"network.harvesterhci.io/mgmt": "true", "rack": name},
			},
			Status: corev1.NodeStatus{Allocatable: amounts(append(more, "cpu", "64", "memory", "17Gi")...)},
		}
	}
	cordoned := host("c")
	member := runningPod(s.Namespace, "virt-launcher-member", "a")
	cordoned.Spec.Unschedulable = true
	member.Labels = map[string]string{
		"kubevirt.io": "virt-launcher", "harvesterhci.io/machineSetName": s.Namespace + "-" + s.cluster + "-web",
	}
	member.Spec.Containers[0].Resources.Requests = amounts("memory", "12Gi", "nvidia.com/A2", "1")
	hosts := map[string]bed.Interceptor{
		"list nodes": rig.WithList(host("a", "nvidia.com/A2", "2"), host("b"), cordoned),
		"list pods":  rig.WithList(member),
	}
	answerAll(s.Fixture, hosts)

	fits := s.run(0, "doctor", "--count", "5").Stdout
	for _, figures := range []string{
		"5 needed, 5 free", "requests.storage: 100Gi needed, 110Gi left", "host capacity: 5 more fit",
	} {
		assert.Contains(t, fits, figures)
	}
	lacks := s.run(1, "doctor", "--count", "6").Stdout
	for _, figures := range []string{
		"has 5 free addresses, and 6 machines need 6", "110Gi of " + bed.ImageClass, "6 machines need 120Gi",
		"5 of 6 machines fit", "a: 5Gi memory free", "c: cordoned",
	} {
		assert.Contains(t, lacks, figures)
	}
	for flags, says := range map[string]string{
		"--harvester-cpu-count=512":                 "0 of 1 machines fit",
		"--harvester-node-selector=rack=z":          "a, b: no label rack=z",
		"--harvester-host-devices=example.com/none": "a, b: 0 example.com/none free",
		"--harvester-cpu-pinning":                   "no label cpumanager=true",
		"--harvester-spread=hard --count=2":         "a: hard spread, and it already runs a matching VM; b: hard spread allows one",
		`--count=2 --harvester-memory-size=2 --harvester-vgpu-info={"vGPURequests":[{"name":"a",` +
			`"deviceName":"nvidia.com/A2"}]}`: "1 of 2 machines fit",
	} {
		assert.Contains(t, s.run(1, append([]string{"doctor"}, strings.Fields(flags)...)...).Stdout, says)
	}

	delete(hosts, "list pods")
	assert.Contains(t, s.run(0, "doctor").Stdout,
		"skipped host capacity: only the hosts' sizes and labels were checked")
	s.Intercept(nil)
	assert.Contains(t, s.run(0, "doctor", "--harvester-cpu-count=512").Stdout,
		"skipped host capacity: the pool's credential may not list")
}

func TestDoctorChecksEveryPoolOfAFile(t *testing.T) {
	f := rig.SetUp(t)
	pool := func(name, image string) string {
		return fmt.Sprintf("---\n# Source: chart/templates/%s.yaml\nkind: HarvesterConfig\nmetadata: {name: %[1]s}\n"+
			"vmNamespace: %s\nimageName: %s\ndiskSize: 20\nnetworkName: net-a\n", name, f.Namespace, image)
	}
	file := f.Write("pools.yaml", []byte("kind: Cluster\nspec: {}\n"+pool("good", "img")+pool("broken", "windows")))
	result := f.CLI("", "doctor", "-f", file, f.KubeconfigFlag())
	assert.Equal(t, 1, result.ExitCode)
	assert.Regexp(t,
		`(?s)Pool good: passed.*Pool broken: failed.*there is no image \S+windows. Choose one of: img, img.qcow2.`,
		result.Stdout)
	assert.Contains(t, f.CLI("", "render", "a", "-f", file, f.KubeconfigFlag()).Stderr, "holds 2 pools")
	assert.Contains(t, f.CLI("", "doctor", "-f", file, f.KubeconfigFlag(), "-n", "misspelt").Stdout,
		"Correct --harvester-vm-namespace")
}

func TestAQuotaOfOneStorageClassFailsCreateAtOnce(t *testing.T) {
	f := rig.SetUp(t)
	hard := amounts(bed.ImageClass+".storageclass.storage.k8s.io/requests.storage", "10Gi")
	quota := &corev1.ResourceQuota{ObjectMeta: f.Meta("storage-q"), Spec: corev1.ResourceQuotaSpec{Hard: hard}}
	f.Add(quota)
	// As the quota controller would. The API server's own admission then refuses the PVC.
	require.NoError(t, f.ChangeStatus(f.Ctx, quota, func() {
		quota.Status = corev1.ResourceQuotaStatus{
			Hard: hard, Used: amounts(bed.ImageClass+".storageclass.storage.k8s.io/requests.storage", "0"),
		}
	}))
	const cause = "QuotaExceeded: quota storage-q has 10Gi of " + bed.ImageClass
	f.Fails(f.Tool(f.Ctx, "doctor"), cause)
	f.Options["create-timeout"] = "2m"
	assert.NotContains(t, f.Fails(f.Create(f.Ctx), "driver during machine creation: "+cause), "after 2m")
	f.MustRemove()
}

func TestDoctorWarnsOfPoolsWhoseNICsHaveDifferentNames(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	s.cluster += "-mixed"
	static := s.pool("static", map[string]string{"userData": "#harvester ip-range: 198.51.100.10-198.51.100.20/24\n"})
	s.Add(fleet.ClusterObjects(fleet.Workspace, s.cluster, s.Kubeconfig(), s.pool("web", nil), static)...)
	output := s.run(0, "doctor").Stdout
	assert.Equal(t, 1, strings.Count(output, "MixedInterfaceNames"), output)
	assert.Contains(t, output, "while pool web keeps")
}
