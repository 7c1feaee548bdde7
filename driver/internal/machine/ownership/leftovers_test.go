package ownership_test

import (
	"fmt"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ownership"
)

// survey is a namespace in which the machine's VM was deleted by hand.
type survey struct {
	*scene
	rancher ownership.Rancher
	// dataVolumes and leases are added to what the reader finds.
	dataVolumes []ownership.DataVolume
	leases      []ownership.AbandonedLease
}

func (s *survey) knowPool(disks ...string) {
	s.rancher.Pools = map[string]ownership.PoolDisks{"shop-web": {Cluster: "shop", Disks: disks}}
}

func (s *survey) named(name string) *volume { return s.newVolume(name, 5, foreign, "") }

// secretOfAKilledCreate is an hour old.
func (s *survey) secretOfAKilledCreate() *corev1.Secret {
	secret := &corev1.Secret{ObjectMeta: s.meta(manifest.SecretName(machineName))}
	secret.Labels[manifest.MachineID], secret.Labels[manifest.MachineLabel] = s.record.ID, machineName
	s.secrets = append(s.secrets, secret)
	s.now += 3600
	return secret
}

func (s *survey) lease() metav1.Object {
	object := &corev1.ConfigMap{ObjectMeta: s.meta("address")}
	s.leases = append(s.leases, ownership.AbandonedLease{
		Object: object, Address: netip.MustParseAddr("192.0.2.1"), Machine: machineName,
	})
	return object
}

func (s *survey) dataVolume() metav1.Object {
	object := &metav1.PartialObjectMetadata{ObjectMeta: s.meta(machineName + "-disk-0-clone")}
	s.dataVolumes = append(s.dataVolumes, ownership.DataVolume{Object: object})
	return object
}

// verdictOn is "swept", "proven" for one that is not taken unnamed, "unproven", "kept" or "unlisted".
func (s *survey) verdictOn(t *testing.T, object metav1.Object) (verdict, evidence string) {
	held, _ := s.source(s.failing).ReadHoldings(t.Context())
	held.DataVolumes, held.Leases = s.dataVolumes, s.leases
	for _, leftover := range ownership.Leftovers(held, s.rancher) {
		switch {
		case leftover.Object.GetUID() != object.GetUID():
		case s.rancher.DeletesByDefault(leftover):
			return "swept", leftover.Evidence
		case leftover.Proven:
			return "proven", leftover.Evidence
		default:
			return "unproven", leftover.Evidence
		}
	}
	for _, kept := range ownership.Kept(held, s.rancher) {
		if kept.Object.GetUID() == object.GetUID() {
			return "kept", kept.Evidence
		}
	}
	return "unlisted", ""
}

type leftoverCase struct {
	by             maker
	arrange        func(*survey) metav1.Object
	want, evidence string
}

func checkLeftovers(t *testing.T, cases map[string]leftoverCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			s := &survey{scene: newScene(c.by)}
			s.deleteVM(s.vm)
			verdict, evidence := s.verdictOn(t, c.arrange(s))
			assert.Equal(t, c.want, verdict, evidence)
			assert.Contains(t, evidence, c.evidence)
		})
	}
}

// root is a case about the root disk.
func root(change func(*survey)) func(*survey) metav1.Object {
	return func(s *survey) metav1.Object {
		change(s)
		return s.root
	}
}

// condemned is a case about a root disk that a killed rm was about to delete.
func condemned(change func(*survey)) func(*survey) metav1.Object {
	return root(func(s *survey) {
		s.root.Annotations[manifest.DeletingAnnotation] = machineName
		change(s)
	})
}

func TestWhichOfOurVolumesAreProven(t *testing.T) {
	asItIs := root(func(*survey) {})
	checkLeftovers(t, map[string]leftoverCase{
		"a root disk, which may have been unticked in Harvester's dialog": {byToday, asItIs, "unproven", "on purpose"},
		"one that an earlier release made":                                {byRelease, asItIs, "unproven", "on purpose"},
		"one that rm was about to delete":                                 {byToday, condemned(func(*survey) {}), "swept", "this driver made it for " + machineName},
		"a copy that has taken that mark along": {byToday, condemned(func(s *survey) {
			s.root.Spec.DataSource = &corev1.TypedLocalObjectReference{Kind: "VolumeSnapshot"}
		}), "unproven", "on purpose"},
		"a data disk": {byToday, func(s *survey) metav1.Object { return s.data }, "unproven", "on purpose"},
		"a data disk that rm was about to delete": {byStock, func(s *survey) metav1.Object {
			s.data.Annotations[manifest.DeletingAnnotation] = machineName
			return s.data
		}, "swept", "was about to delete it"},
		"the same, with a backup": {byStock, func(s *survey) metav1.Object {
			s.data.Annotations[manifest.DeletingAnnotation] = machineName
			s.backUp(s.data.Name)
			return s.data
		}, "unproven", "the VM backup backup-"},
		"a CSI volume that rm was about to delete": {byToday, func(s *survey) metav1.Object {
			v := s.named(s.csiName())
			v.Annotations[manifest.DeletingAnnotation] = machineName
			return v
		}, "unproven", "the CSI driver named it"},
		"a root disk that rm has kept": {byToday, root(func(s *survey) {
			s.root.Annotations[manifest.KeptAnnotation] = machineName
		}), "kept", machineName},
		"a restored copy that rm has kept": {byToday, func(s *survey) metav1.Object {
			v := s.named("restore-nightly-1-disk-1")
			v.Labels, v.Annotations = s.data.Labels, map[string]string{restoreName: "a", manifest.KeptAnnotation: "a"}
			return v
		}, "kept", ""},
		"a restored copy": {byToday, func(s *survey) metav1.Object {
			v := s.named("restore-nightly-1-disk-1")
			v.Labels, v.Annotations = s.data.Labels, map[string]string{restoreName: "a"}
			return v
		}, "unproven", "restored"},
		"a person's volume, kept with an empty value": {byToday, func(s *survey) metav1.Object {
			v := s.named("archive")
			v.Annotations[manifest.KeptAnnotation] = ""
			return v
		}, "kept", ""},
		"a kept volume that a VM uses": {byToday, root(func(s *survey) {
			s.root.Annotations[manifest.KeptAnnotation] = machineName
			s.newVM("rescue").attach("data", s.root.Name, false)
		}), "unlisted", ""},
		"a kept DataVolume": {byToday, func(s *survey) metav1.Object {
			object := s.dataVolume()
			object.GetAnnotations()[manifest.KeptAnnotation] = ""
			return object
		}, "kept", ""},
		"the VM of a trial, with no Rancher to ask": {byToday, func(s *survey) metav1.Object {
			vm := s.newVM("try-abcdefgh")
			vm.Labels[manifest.TrialLabel] = "true"
			return vm
		}, "unproven", "try --clean"},
		"a copy with the root disk's labels": {byToday, func(s *survey) metav1.Object {
			v := s.named("copy")
			v.Labels = s.root.Labels
			return v
		}, "unproven", ""},
		"a CSI volume that is being deleted": {byToday, func(s *survey) metav1.Object {
			v := s.named(s.csiName())
			terminate(v)
			return v
		}, "unlisted", ""},
		"a root disk that another's DataVolume owns": {byToday, condemned(func(s *survey) {
			s.root.OwnerReferences = []metav1.OwnerReference{{Kind: "DataVolume", Name: "other"}}
		}), "unlisted", ""},
		"one with an owner": {byToday, condemned(func(s *survey) {
			s.root.OwnerReferences = []metav1.OwnerReference{{Kind: "Backup", Name: s.root.Name}}
		}), "unlisted", ""},
		"one that is being deleted":  {byToday, condemned(func(s *survey) { terminate(s.root) }), "unlisted", ""},
		"one whose machine has a VM": {byToday, condemned(func(s *survey) { s.newVM(machineName) }), "unlisted", ""},
		"one whose machine Rancher has": {byToday, condemned(func(s *survey) {
			s.rancher.Machines = map[string]bool{machineName: true}
		}), "unlisted", ""},
		"one that a VM uses": {byToday, condemned(func(s *survey) {
			s.newVM("rescue").attach("data", s.root.Name, false)
		}), "unlisted", ""},
		"one that a pod uses": {byToday, condemned(func(s *survey) { mountInPod(s.namespace, s.root) }), "unlisted", ""},
		"one whose pod is ending": {byToday, condemned(func(s *survey) {
			mountInPod(s.namespace, s.root)
			terminate(s.pods[0])
		}), "swept", ""},
		"one of the cluster that was named": {byToday, condemned(func(s *survey) {
			s.rancher.NamedClusters = map[string]bool{"shop": true}
		}), "swept", ""},
		"one of a cluster that is gone": {byToday, condemned(func(s *survey) {
			s.rancher.NamedClusters = map[string]bool{"dev": true}
		}), "proven", ""},
		"one of a cluster that was not named, or has a namesake": {byToday, condemned(func(s *survey) {
			s.rancher.NamedClusters, s.rancher.OtherClusters = map[string]bool{"shop": true}, map[string]bool{"shop": true}
		}), "unlisted", ""},
		"one where Secrets cannot be read": {
			byToday, condemned(func(s *survey) { s.failing = "Secrets" }), "unproven", "part of the namespace",
		},
		"a Secret, where PVCs cannot be read": {byToday, func(s *survey) metav1.Object {
			s.failing = "PVCs"
			return s.secretOfAKilledCreate()
		}, "unlisted", ""},
		"one where VMs cannot be read": {byToday, condemned(func(s *survey) { s.failing = "VMs" }), "unlisted", ""},
	})
}

func TestANameIsOnlyEvidence(t *testing.T) {
	cases := map[string]leftoverCase{
		"the stock driver's root disk": {byStock, root(func(*survey) {}), "unproven", "named after " + machineName},
		"the same, with a backup":      {byStock, root(func(s *survey) { s.backUp(s.root.Name) }), "unproven", "depends"},
		"a data disk of a pool that is gone": {byStock, func(s *survey) metav1.Object {
			return s.data
		}, "unproven", "may have added this disk by hand"},
		"a data disk that its pool has": {byStock, func(s *survey) metav1.Object {
			s.knowPool("disk-0", "disk-1")
			return s.data
		}, "unproven", "of pool shop-web"},
		"a data disk that its pool lacks": {byStock, func(s *survey) metav1.Object {
			s.knowPool("disk-0")
			return s.data
		}, "unlisted", ""},
		"a clone": {byStock, root(func(s *survey) {
			s.root.Spec.DataSource = &corev1.TypedLocalObjectReference{Kind: "PersistentVolumeClaim", Name: "any"}
		}), "unlisted", ""},
		"a DataVolume":                {byToday, (*survey).dataVolume, "unproven", "named after"},
		"a root disk that CDI cloned": {byToday, root(func(s *survey) { s.cloneRootByCDI() }), "unproven", "named after"},
		"the stock driver's only disk": {byStock, func(s *survey) metav1.Object {
			s.knowPool()
			s.data.Annotations[manifest.ImageAnnotation] = "lab/img"
			return s.data
		}, "unproven", ""},
		"a restored copy of the stock driver's": {byStock, func(s *survey) metav1.Object {
			return s.restore(0)
		}, "unlisted", ""},
		"a disk of a pool that only a living VM tells of": {byStock, func(s *survey) metav1.Object {
			s.create("shop-web-x7k2p-bbbbb", byStock, "", otherKey, foreign)
			return s.named("shop-web-24567-89245-disk-0-abcde")
		}, "unproven", "of pool shop-web"},
		"a DataVolume with an owner": {byToday, func(s *survey) metav1.Object {
			volume := s.dataVolume()
			volume.SetOwnerReferences([]metav1.OwnerReference{{Kind: "Image"}})
			return volume
		}, "unlisted", ""},
		"a DataVolume that has its PVC": {byToday, func(s *survey) metav1.Object {
			s.named(machineName + "-disk-0-clone")
			return s.dataVolume()
		}, "unlisted", ""},
		"a DataVolume that a VM waits for": {byToday, func(s *survey) metav1.Object {
			s.newVM("other").attach("root", machineName+"-disk-0-clone", false)
			return s.dataVolume()
		}, "unlisted", ""},
	}
	for machine, want := range map[string]string{
		"old-cp-x7k2p-q9z4m":        "unproven",
		"old-cp-1f3a9e0c-q9z4m":     "unproven", // Rancher 2.6 to 2.8.
		"old-cp-5d8b7c9f64-q9z4m":   "unproven",
		"shop-web-24567-89245":      "unproven", // Its pool vouches for it.
		"corp-prod-pgsql-srv01":     "unproven",
		"build-farm-10001-20002":    "unlisted",
		"db-prod-mysql-node1":       "unlisted",
		"shop-web":                  "unlisted",
		"shop-web-x7k2p-q9z4m-copy": "unlisted",
		"x7k2p-q9z4m":               "unlisted",
	} {
		cases[machine] = leftoverCase{byStock, func(s *survey) metav1.Object {
			s.knowPool()
			return s.named(fmt.Sprintf("%s-disk-0-abcde", machine))
		}, want, ""}
	}
	checkLeftovers(t, cases)
}

func TestWhichVMsRancherHasForgotten(t *testing.T) {
	vm := func(name string, change func(*survey, *modelVM)) func(*survey) metav1.Object {
		return func(s *survey) metav1.Object {
			s.rancher.Machines = map[string]bool{}
			vm, _ := s.create(name, byStock, "", otherKey, foreign)
			change(s, vm)
			return vm
		}
	}
	const drawn = "shop-web-x7k2p-bbbbb"
	checkLeftovers(t, map[string]leftoverCase{
		"one that it has not":      {byStock, vm(drawn, func(*survey, *modelVM) {}), "unproven", "another Rancher may"},
		"one with a person's name": {byStock, vm("web-1", func(*survey, *modelVM) {}), "unlisted", ""},
		"one that it has":          {byStock, vm(drawn, func(s *survey, _ *modelVM) { s.rancher.Machines[drawn] = true }), "unlisted", ""},
		"with no Rancher to ask":   {byStock, vm(drawn, func(s *survey, _ *modelVM) { s.rancher.Machines = nil }), "unlisted", ""},
		"one that is going":        {byStock, vm(drawn, func(_ *survey, vm *modelVM) { terminate(vm) }), "unlisted", ""},
		"a clone": {byStock, vm(drawn, func(_ *survey, vm *modelVM) {
			vm.Labels[manifest.VMNameLabel] = "original"
		}), "unlisted", ""},
		"one that no driver made": {byStock, vm(drawn, func(_ *survey, vm *modelVM) {
			delete(vm.Labels, manifest.CreatorLabel)
			vm.Spec.Template.ObjectMeta.Labels = nil
		}), "unlisted", ""},
	})
}

func TestWhatAKilledCreateLeaves(t *testing.T) {
	secret := func(change func(*survey, *corev1.Secret)) func(*survey) metav1.Object {
		return func(s *survey) metav1.Object {
			secret := s.secretOfAKilledCreate()
			change(s, secret)
			return secret
		}
	}
	checkLeftovers(t, map[string]leftoverCase{
		"its Secret": {byToday, secret(func(*survey, *corev1.Secret) {}), "swept", ""},
		"a Secret that is minutes old": {byToday, secret(func(s *survey, _ *corev1.Secret) {
			s.now -= 3000
		}), "unlisted", ""},
		"a Secret with no label": {byToday, secret(func(_ *survey, secret *corev1.Secret) {
			clear(secret.Labels)
		}), "unproven", "named after"},
		"a copy under another name": {byToday, secret(func(_ *survey, secret *corev1.Secret) {
			secret.Name = "template-cloudinit"
		}), "unproven", ""},
		"a Secret that rm has kept": {byToday, secret(func(_ *survey, secret *corev1.Secret) {
			secret.Annotations[manifest.KeptAnnotation] = machineName
		}), "unlisted", ""},
		"a Secret with an owner": {byToday, secret(func(s *survey, secret *corev1.Secret) {
			secret.OwnerReferences = manifest.OwnedBy(s.vm.VirtualMachine)
		}), "unlisted", ""},
		"a Secret that a VM uses": {byToday, secret(func(s *survey, secret *corev1.Secret) {
			s.newVM("twin").Spec.Template.Spec.Volumes[0].CloudInitNoCloud.UserDataSecretRef.Name = secret.Name
		}), "unlisted", ""},
		"its lease": {byToday, (*survey).lease, "swept", "192.0.2.1"},
		"its lease, whose cluster only the pool tells": {byToday, func(s *survey) metav1.Object {
			s.knowPool()
			s.rancher.NamedClusters = map[string]bool{"shop": true}
			return s.lease()
		}, "swept", ""},
		"the lease of a machine that Rancher has": {byToday, func(s *survey) metav1.Object {
			s.rancher.Machines = map[string]bool{machineName: true}
			return s.lease()
		}, "unlisted", ""},
	})
}
