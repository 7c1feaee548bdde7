package ownership_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/inventory"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ownership"
)

// describe gives a volume's fate with what follows from it, such as "keep, mark".
func describe(v ownership.Volume) string {
	words := []string{string(v.Fate)}
	for _, flag := range []struct {
		word string
		isSo bool
	}{
		{"mark", v.NeedsMark}, {"release", v.NeedsRelease}, {"or fail", v.AtRisk && v.NeedsMark}, {"guest's", v.BelongsToGuest},
	} {
		if flag.isSo {
			words = append(words, flag.word)
		}
	}
	if v.LeftTo != "" {
		words = append(words, "for "+v.LeftTo)
	}
	return strings.Join(words, ", ")
}

type volumeCase struct {
	by maker
	// arrange returns the volume to look at.
	arrange      func(*scene) *volume
	want, reason string
}

func checkVolumes(t *testing.T, cases map[string]volumeCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			s := newScene(c.by)
			v := c.arrange(s)
			read := &inventory.Case{Machine: s.record, World: ownership.World{VM: s.world().VM}}
			assert.NoError(t, s.source(s.failing).ReadVolumes(t.Context(), read))
			ruled := rulingOn(verdict{Decision: read.Decide()}, v)
			assert.Equal(t, c.want, describe(ruled), ruled.Reason)
			assert.Contains(t, ruled.Reason, c.reason)
		})
	}
}

func TestWhatServesAsADisk(t *testing.T) {
	const formsName = machineName + "-disk-1-fform"
	checkVolumes(t, map[string]volumeCase{
		"our data disk":                {byToday, func(s *scene) *volume { return s.data }, "delete", "the machine's disk-1"},
		"the stock driver's data disk": {byStock, func(s *scene) *volume { return s.data }, "delete", ""},
		"the same, after an edit in the form": {byStock, func(s *scene) *volume {
			saveInForm(nil, s.vm)
			return s.data
		}, "delete", ""},
		"one that Harvester made late": {byStock, func(s *scene) *volume {
			s.data.CreationTimestamp = metav1.Unix(s.now, 0)
			return s.data
		}, "delete", ""},
		"one beside an earlier machine's": {byStock, func(s *scene) *volume {
			s.newVolume(formsName, 5, foreign, "").CreationTimestamp = metav1.Unix(1, 0)
			return s.data
		}, "delete", ""},
		"one that is older than the VM": {byStock, func(s *scene) *volume {
			s.data.CreationTimestamp = metav1.Unix(1, 0)
			return s.data
		}, "keep, mark", "in place of disk-1"},
		"the same, under a name that Rancher drew": {byStock, func(s *scene) *volume {
			s.data.CreationTimestamp, s.record.NameIsUnique = metav1.Unix(1, 0), true
			return s.data
		}, "delete", ""},
		"one that the form made later": {byStock, func(s *scene) *volume {
			s.drop(s.data)
			saveInForm(nil, s.vm)
			return s.replaceData(formsName, 5)
		}, "keep, mark", "in place of disk-1"},
		"one that came after the disk that is still there": {byStock, func(s *scene) *volume {
			return s.replaceData(formsName, 5)
		}, "keep, mark", "in place of disk-1"},
		"one that came in the same second as ours": {byToday, func(s *scene) *volume {
			v := s.replaceData(formsName, 5)
			v.CreationTimestamp = s.data.CreationTimestamp
			return v
		}, "keep, mark", "in place of disk-1"},
		"a smaller one": {byStock, func(s *scene) *volume {
			s.drop(s.data)
			return s.replaceData(formsName, 1)
		}, "keep, mark", "in place of disk-1"},
		"an image in place of a blank disk": {byStock, func(s *scene) *volume {
			s.data.Annotations[manifest.ImageAnnotation] = "lab/img"
			return s.data
		}, "keep, mark", "in place of disk-1"},
		"another machine's": {byToday, func(s *scene) *volume {
			s.data.Labels[manifest.MachineID] = "secondmachineid"
			return s.data
		}, "keep, mark", "in place of disk-1"},
		"a person's, in place of the root disk": {byToday, func(s *scene) *volume {
			s.vm.disks()[0].PersistentVolumeClaim.ClaimName = "archive"
			return s.newVolume("archive", 50, foreign, "")
		}, "keep, mark", "in place of disk-0"},
		"our disk, once the ID is lost": {byToday, func(s *scene) *volume {
			s.forgetID()
			return s.data
		}, "delete", ""},
		"the same, restored after an edit": {byToday, func(s *scene) *volume {
			s.forgetID()
			saveInForm(nil, s.vm)
			return s.restore(1)
		}, "delete", ""},
		"our root disk that CDI cloned, however late": {byToday, func(s *scene) *volume {
			saveInForm(nil, s.vm)
			s.root.CreationTimestamp = metav1.Unix(s.now, 0)
			return s.cloneRootByCDI()
		}, "delete", ""},
		"the same, restored": {byToday, func(s *scene) *volume {
			s.cloneRootByCDI()
			return s.restore(0)
		}, "delete", ""},
		"the restored copy of one that only had our disk's name": {byToday, func(s *scene) *volume {
			s.replaceData(formsName, 5)
			return s.restore(1)
		}, "keep, mark", "erased"},
		"the stock driver's root disk": {byStock, func(s *scene) *volume { return s.root }, "delete", ""},
		"a migrated root disk":         {byToday, func(s *scene) *volume { return s.migrate(0) }, "delete", ""},
		"the same, where the form may have replaced it first": {byToday, func(s *scene) *volume {
			saveInForm(nil, s.vm)
			return s.migrate(0)
		}, "keep, mark", "erased"},
		"a migrated data disk":                  {byToday, func(s *scene) *volume { return s.migrate(1) }, "keep, mark", "erased"},
		"our restored data disk":                {byToday, func(s *scene) *volume { return s.restore(1) }, "delete", ""},
		"the stock driver's restored data disk": {byStock, func(s *scene) *volume { return s.restore(1) }, "delete", ""},
		"the same, with no backup to show that it was never edited": {byStock, func(s *scene) *volume {
			s.failing = "backups"
			return s.restore(1)
		}, "keep, mark", "erased"},
		"its restored root disk, with no backup": {byStock, func(s *scene) *volume {
			s.failing = "backups"
			return s.restore(0)
		}, "delete", ""},
		"the restored copy of a person's root disk": {byStock, func(s *scene) *volume {
			s.restoresOwnVolumes = true
			s.vm.disks()[0].PersistentVolumeClaim.ClaimName = s.newVolume("archive", 50, foreign, "").Name
			return s.restore(0)
		}, "keep, mark, release, or fail", "erased"},
	})
}

func TestWhatElseNeedsADisk(t *testing.T) {
	checkVolumes(t, map[string]volumeCase{
		"another VM, as an ephemeral disk's backing": {byToday, func(s *scene) *volume {
			backEphemeralDisk(s.namespace, s.vm)
			return s.data
		}, "keep, mark", "uses it"},
		"whoever has marked it as kept": {byToday, func(s *scene) *volume {
			s.data.Annotations[manifest.KeptAnnotation] = "anyone"
			return s.data
		}, "keep", "marked as kept"},
		"the same, with an empty value": {byToday, func(s *scene) *volume {
			s.data.Annotations[manifest.KeptAnnotation] = ""
			return s.data
		}, "keep", "marked as kept"},
		"nothing, once it is being deleted": {byToday, func(s *scene) *volume {
			terminate(s.data)
			backEphemeralDisk(s.namespace, s.vm)
			return s.data
		}, "delete", ""},
		"VMs cannot be listed, and Harvester bars a second attachment": {byToday, func(s *scene) *volume {
			s.failing = "VMs"
			s.data.Spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteMany}
			s.data.Annotations["volume.kubernetes.io/storage-provisioner"] = manifest.LonghornProvisioner
			return s.data
		}, "delete", ""},
		"VMs cannot be listed, and its storage can be shared": {byToday, func(s *scene) *volume {
			s.failing = "VMs"
			s.data.Spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteMany}
			return s.data
		}, "keep, mark", "may not list VMs"},
		"VMs cannot be listed, and a disk is shareable": {byToday, func(s *scene) *volume {
			s.failing = "VMs"
			s.vm.Spec.Template.Spec.Domain.Devices.Disks = []kubevirtv1.Disk{{Shareable: ptr.To(true)}}
			return s.data
		}, "keep, mark", "may not list VMs"},
		"VMs cannot be listed, and its storage cannot be shared": {byToday, func(s *scene) *volume {
			s.failing = "VMs"
			return s.data
		}, "delete", ""},
		"PVCs cannot be listed": {byToday, func(s *scene) *volume {
			s.failing = "PVCs"
			return s.data
		}, "delete", ""},
	})
}

func TestWhatDoesNotServeAsADisk(t *testing.T) {
	checkVolumes(t, map[string]volumeCase{
		"our detached data disk": {byToday, func(s *scene) *volume {
			s.detachData()
			return s.data
		}, "keep, mark", "no longer serves"},
		"the stock driver's": {byStock, func(s *scene) *volume {
			s.detachData()
			return s.data
		}, "keep, mark", "no longer serves"},
		"one that is being deleted": {byToday, func(s *scene) *volume {
			s.detachData()
			terminate(s.data)
			return s.data
		}, "", ""},
		"a root disk that was replaced": {byRelease, func(s *scene) *volume {
			s.migrate(0)
			return s.root
		}, "keep, mark", "no longer serves"},
		"another machine's root disk, attached": {byToday, func(s *scene) *volume {
			v := s.newVolume("other-disk-0-abcde", 20, foreign, "")
			s.vm.attach("rescued", v.Name, false)
			return v
		}, "keep, mark", "was attached"},
		"one that an earlier removal had marked": {byStock, func(s *scene) *volume {
			s.data.Annotations[manifest.DeletingAnnotation] = machineName
			s.detachData()
			return s.data
		}, "keep, mark, or fail", ""},
		"a copy with our label, restored for another VM": {byToday, func(s *scene) *volume {
			v := s.newVolume("restore-nightly-1-disk-1", 5, foreign, "")
			v.Labels[manifest.MachineID] = s.record.ID
			return v
		}, "keep, mark", ""},
		"one that only has such a name": {byToday, func(s *scene) *volume {
			return s.newVolume(machineName+"-disk-0-abcde", 20, foreign, "")
		}, "keep", "only named like"},
		"one with such a name, that another VM uses": {byStock, func(s *scene) *volume {
			v := s.newVolume(machineName+"-disk-0-abcde", 20, foreign, "")
			s.newVM("other").attach("root", v.Name, false)
			return v
		}, "keep", ""},
		"a root disk that CDI cloned, and was replaced": {byToday, func(s *scene) *volume {
			s.migrate(0)
			return s.cloneRootByCDI()
		}, "keep, mark", ""},
		"a restored copy of that, detached": {byToday, func(s *scene) *volume {
			s.cloneRootByCDI()
			defer s.migrate(0)
			return s.restore(0)
		}, "keep, mark", ""},
		"a volume from a snapshot that is named like a restore's": {byStock, func(s *scene) *volume {
			v := s.newVolume("mine", 5, foreign, "")
			v.Spec.DataSource = &corev1.TypedLocalObjectReference{Name: "a-volume-" + s.data.Name}
			return v
		}, "", ""},
		"the restored copy of a volume that has been detached since": {byToday, func(s *scene) *volume {
			s.restoresOwnVolumes = true
			s.replaceData("archive", 50)
			defer s.detachData()
			return s.restore(1)
		}, "keep, mark, release, or fail", "restored copy"},
		"a CSI volume": {byToday, (*scene).attachCSI, "keep, guest's", "CSI driver attached it"},
		"a CSI volume with the cluster's label": {byToday, func(s *scene) *volume {
			v := s.labelled(s.csiName())
			v.Annotations[manifest.DeletingAnnotation] = machineName // So that the reader keeps it.
			return v
		}, "", ""},
	})
}

func TestTheDeletionOfAWholeCluster(t *testing.T) {
	cases := map[string]volumeCase{
		"a CSI volume": {byToday, (*scene).attachCSI, "delete", "CSI driver attached it"},
		"the same, after an edit in the form": {byToday, func(s *scene) *volume {
			defer saveInForm(nil, s.vm)
			return s.attachCSI()
		}, "delete", ""},
		"a person's volume, hot-plugged": {byToday, func(s *scene) *volume {
			s.vm.attach("archive", "archive", true)
			return s.labelled("archive")
		}, "keep, mark", "was attached"},
		"another cluster's CSI volume, attached in the form": {byToday, func(s *scene) *volume {
			name := s.csiName()
			s.vm.attach(name, name, false)
			return s.newVolume(name, 1, foreign, "")
		}, "keep, mark", "was attached"},
		"a detached CSI volume with its label": {byToday, func(s *scene) *volume {
			return s.labelled(s.csiName())
		}, "delete", "cluster's label"},
		"a CSI volume with another cluster's label": {byToday, func(s *scene) *volume {
			v := s.labelled(s.csiName())
			v.Labels[manifest.ClusterLabel] = "prod"
			v.Annotations[manifest.DeletingAnnotation] = machineName // So that the reader keeps it.
			return v
		}, "", ""},
		"one with no label, where the cluster has no name": {byToday, func(s *scene) *volume {
			s.record.ClusterName = ""
			v := s.newVolume(s.csiName(), 1, foreign, "")
			v.Annotations[manifest.DeletingAnnotation] = machineName
			return v
		}, "", ""},
		"a CSI volume that a person gave to a sibling": {byToday, func(s *scene) *volume {
			v := s.attachCSI()
			s.sibling("shop", v).disks()[0].PersistentVolumeClaim.Hotpluggable = false
			return v
		}, "keep, mark", ""},
		"a CSI volume that any VM has too, where the cluster has no name": {byToday, func(s *scene) *volume {
			s.record.ClusterName = ""
			v := s.attachCSI()
			s.sibling("", v)
			return v
		}, "keep, mark", ""},
		"a person's volume with its label": {byToday, func(s *scene) *volume {
			return s.labelled("archive")
		}, "keep", "did not make it"},
		"the label, while a VM of such a cluster lives": {byToday, func(s *scene) *volume {
			s.newVM("namesake").Labels[manifest.ClusterLabel] = "shop"
			return s.labelled(s.csiName())
		}, "keep", "VM namesake"},
		"the label, while its other VMs are going too": {byToday, func(s *scene) *volume {
			s.sibling("shop", s.attachCSI()).Annotations[manifest.RemoveAllAnnotation] = "true"
			s.sibling("prod", s.attachCSI())
			return s.labelled(s.csiName())
		}, "delete", ""},
		"a CSI volume that a sibling has too": {byToday, func(s *scene) *volume {
			v := s.attachCSI()
			s.sibling("shop", v)
			return v
		}, "keep, guest's", "VM sibling-shop uses it"},
		"the same, where only Rancher's request tells a sibling": {byToday, func(s *scene) *volume {
			v := s.attachCSI()
			s.sibling("", v).Annotations[manifest.RemoveAllAnnotation] = "true"
			return v
		}, "keep, guest's", ""},
		"the same, once the sibling is being deleted": {byToday, func(s *scene) *volume {
			v := s.attachCSI()
			sibling := s.sibling("shop", v)
			sibling.Annotations[manifest.RemoveAllAnnotation] = "true"
			terminate(sibling)
			return v
		}, "delete", ""},
		"a CSI volume that another cluster's VM has, which is being deleted": {byToday, func(s *scene) *volume {
			v := s.attachCSI()
			terminate(s.sibling("prod", v))
			return v
		}, "keep, mark", ""},
		"another cluster's CSI volume that a person has hot-plugged under another disk name": {byToday, func(s *scene) *volume {
			v := s.newVolume(s.csiName(), 1, foreign, "")
			s.vm.attach("rescue", v.Name, true)
			return v
		}, "keep, mark", "it was attached"},
		"the same with virtctl, which names the disk as the CSI driver does": {byToday, func(s *scene) *volume {
			v := s.newVolume(s.csiName(), 1, foreign, "")
			s.vm.attachWithVirtctl(v.Name)
			return v
		}, "keep, mark", "it was attached"},
		"the same in Harvester's UI, with the volume's name typed as the disk's": {byToday, func(s *scene) *volume {
			v := s.newVolume(s.csiName(), 1, foreign, "")
			s.vm.attach(v.Name, v.Name, true)
			s.vm.setTemplates(append(s.vm.templates(), template(v.Name, nil)))
			return v
		}, "keep, mark", "it was attached"},
		"a CSI volume that only a sibling's PVC templates still list": {byToday, func(s *scene) *volume {
			v := s.attachCSI()
			s.formerHolder("shop", v)
			return v
		}, "keep, guest's, for sibling-shop", "uses it"},
		"the same, once that sibling is being deleted": {byToday, func(s *scene) *volume {
			v := s.attachCSI()
			terminate(s.formerHolder("shop", v))
			return v
		}, "delete", ""},
		"the same, in the templates of another cluster's VM": {byToday, func(s *scene) *volume {
			v := s.attachCSI()
			s.formerHolder("prod", v)
			return v
		}, "keep, mark", "uses it"},
		"a CSI volume that only this VM's templates list, perhaps another cluster's": {byToday, func(s *scene) *volume {
			v := s.newVolume(s.csiName(), 1, foreign, "")
			s.vm.setTemplates(append(s.vm.templates(), template(v.Name, nil)))
			return v
		}, "", ""},
		"the same, after a sibling's removal has left it to this machine": {byToday, func(s *scene) *volume {
			v := s.newVolume(s.csiName(), 1, guests, "")
			v.Annotations[manifest.DeletingAnnotation] = machineName
			s.vm.setTemplates(append(s.vm.templates(), template(v.Name, nil)))
			return v
		}, "delete", "left it to this machine"},
		"a data disk that a person gave to a sibling too": {byToday, func(s *scene) *volume {
			sibling := s.sibling("shop", s.data)
			sibling.Annotations[manifest.RemoveAllAnnotation] = "true"
			terminate(sibling)
			return s.data
		}, "keep, mark", ""},
	}
	for name, c := range cases {
		arrange := c.arrange
		c.arrange = func(s *scene) *volume {
			s.deleteCluster()
			return arrange(s)
		}
		cases[name] = c
	}
	checkVolumes(t, cases)
}

func TestAVMThatSomeoneElseIsDeletingKeepsTheirChoice(t *testing.T) {
	inDialog := func(s *scene, ticked ...*volume) { s.vm.beginDeletionInDialog(ticked) }
	checkVolumes(t, map[string]volumeCase{
		"the root disk, which the dialog ticks": {byToday, func(s *scene) *volume {
			inDialog(s, s.root)
			return s.root
		}, "delete", ""},
		"the data disk, which it does not": {byToday, func(s *scene) *volume {
			inDialog(s, s.root)
			return s.data
		}, "keep, mark", "chose to keep it"},
		"the stock driver's data disk": {byStock, func(s *scene) *volume {
			inDialog(s, s.root)
			return s.data
		}, "keep, mark", "chose to keep it"},
		"a root disk that was unticked": {byToday, func(s *scene) *volume {
			inDialog(s)
			return s.root
		}, "keep, mark", "chose to keep it"},
		"an unticked CSI volume, while the cluster is being deleted": {byToday, func(s *scene) *volume {
			s.deleteCluster()
			defer inDialog(s, s.root)
			return s.attachCSI()
		}, "keep, mark", "chose to keep it"},
		"a data disk that was unticked after a killed rm had listed it": {byToday, func(s *scene) *volume {
			s.vm.Annotations[manifest.ListedAnnotation] = s.root.Name + "," + s.data.Name
			inDialog(s, s.root)
			return s.data
		}, "keep, mark", "chose to keep it"},
		"the root disk after kubectl delete": {byToday, func(s *scene) *volume {
			terminate(s.vm)
			return s.root
		}, "keep, mark", "on purpose"},
		"the data disk after kubectl delete": {byToday, func(s *scene) *volume {
			terminate(s.vm)
			return s.data
		}, "keep, mark", "on purpose"},
		"a CSI volume that Rancher asks for after an earlier rm has deleted the VM": {byToday, func(s *scene) *volume {
			inDialog(s, s.root, s.data)
			s.vm.Annotations[manifest.ListedAnnotation] = s.vm.Annotations[manifest.RemovedPVCsAnnotation]
			s.deleteCluster()
			return s.attachCSI()
		}, "delete", ""},
	})
}

func TestWhatIsLeftWhenTheVMIsGone(t *testing.T) {
	cases := map[string]volumeCase{
		// It may have been unticked in Harvester's dialog, which leaves no trace.
		"our root disk":           {byToday, func(s *scene) *volume { return s.root }, "keep, mark", "on purpose"},
		"an earlier release's":    {byRelease, func(s *scene) *volume { return s.root }, "keep, mark", "on purpose"},
		"our data disk":           {byToday, func(s *scene) *volume { return s.data }, "keep, mark", "on purpose"},
		"the stock driver's root": {byStock, func(s *scene) *volume { return s.root }, "keep, mark", "nothing proves"},
		"a root disk, where PVCs cannot be listed": {byToday, func(s *scene) *volume {
			s.failing = "PVCs"
			return s.root
		}, "keep, mark", "on purpose"},
		"a root disk that CDI cloned": {byToday, (*scene).cloneRootByCDI, "keep, mark", "on purpose"},
		"one of that name, which something else owns": {byToday, func(s *scene) *volume {
			s.cloneRootByCDI().OwnerReferences[0].Kind = "Backup"
			return s.root
		}, "keep", ""},
		"one of that name, which another DataVolume owns": {byToday, func(s *scene) *volume {
			s.cloneRootByCDI().OwnerReferences[0].Name = "other"
			return s.root
		}, "keep", ""},
		"one with our label and a root disk's name, but not the name that we gave": {byToday, func(s *scene) *volume {
			s.root.Name = machineName + "-disk-0-other"
			return s.root
		}, "keep, mark", "nothing proves"},
		"one that an earlier removal had marked, where VMs cannot be listed": {byToday, func(s *scene) *volume {
			s.root.Annotations[manifest.DeletingAnnotation] = machineName
			s.failing = "VMs"
			return s.root
		}, "keep, mark, or fail", "may not list VMs"},
		"a later volume of the root disk's name": {byToday, func(s *scene) *volume {
			clear(s.root.Labels)
			return s.root
		}, "keep", "nothing proves"},
		"one that an earlier removal had marked": {byStock, func(s *scene) *volume {
			s.data.Annotations[manifest.DeletingAnnotation] = machineName
			return s.data
		}, "delete", "earlier removal"},
		"one that another machine's removal had marked": {byStock, func(s *scene) *volume {
			s.data.Annotations[manifest.DeletingAnnotation] = "another"
			return s.data
		}, "keep, mark, or fail", ""},
		"a copy that has taken the mark along": {byStock, func(s *scene) *volume {
			s.data.Annotations[manifest.DeletingAnnotation] = machineName
			s.data.Spec.DataSource = &corev1.TypedLocalObjectReference{Kind: "VolumeSnapshot"}
			return s.data
		}, "keep, mark, or fail", ""},
	}
	for name, c := range cases {
		arrange := c.arrange
		c.arrange = func(s *scene) *volume {
			s.deleteVM(s.vm)
			return arrange(s)
		}
		cases[name] = c
	}
	checkVolumes(t, cases)
}
