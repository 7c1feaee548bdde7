package ownership_test

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
)

// What else happens in a shared namespace, whether or not the machine still has its VM.

var happenings = []struct {
	name string
	do   func(*namespace, *volume)
}{
	{"snapshot a volume", func(n *namespace, v *volume) {
		snapshot := &kube.VolumeSnapshot{ObjectMeta: n.meta("snapshot-" + n.suffix())}
		snapshot.Spec.Source.PersistentVolumeClaimName = v.Name
		n.snapshots, v.isMountedOrSaved = append(n.snapshots, snapshot), true
	}},
	{"back a volume up", func(n *namespace, v *volume) { n.backUp(v.Name) }},
	{"mount a volume in a pod", mountInPod},
	{"mark a volume as kept", markAsKept},
	{"clone a volume, with its labels", func(n *namespace, v *volume) {
		clone := n.newVolume("clone-"+n.suffix(), 50, foreign, "")
		clone.Labels, clone.copyOf = maps.Clone(v.Labels), v
		clone.Spec.DataSource = &corev1.TypedLocalObjectReference{Kind: "PersistentVolumeClaim", Name: v.Name}
	}},
	{"attach a free volume to a rescue VM", func(n *namespace, v *volume) {
		if !n.isInUse(v) {
			n.newVM("rescue-"+n.suffix()).attach("data", v.Name, false)
		}
	}},
	{"delete the rescue VMs", func(n *namespace, _ *volume) {
		for name, vm := range n.vms {
			if strings.HasPrefix(name, "rescue-") {
				n.deleteVM(vm)
			}
		}
	}},
	{"leave the disk of a hand-made VM", func(n *namespace, _ *volume) {
		n.newVolume("corp-prod-pgsql-srv01-disk-0-"+n.suffix(), 50, foreign, "")
	}},
	{"leave a detached CSI volume, labelled for a live cluster of the same name", func(n *namespace, _ *volume) {
		n.newVolume(n.csiName(), 1, foreign, "").Labels[manifest.ClusterLabel] = "shop"
		n.newVM("namesake-" + n.suffix()).Labels[manifest.ClusterLabel] = "shop"
	}},
	{"lose the VM of another cluster's machine", func(n *namespace, _ *volume) {
		vm, _ := n.create("prod-web-x7k2p-"+n.suffix(), byToday, "neighbourid", otherKey, neighbours)
		if n.chance(2) {
			n.deleteVM(vm)
		} else {
			n.deleteAsAKilledRm(vm)
		}
	}},
}

func markAsKept(n *namespace, v *volume) {
	v.Annotations[manifest.KeptAnnotation] = []string{"", "false", "for the audit"}[n.random.IntN(3)]
	v.isProtected = true
}

// isInUse reports a volume that any VM needs.
func (n *namespace) isInUse(v *volume) bool {
	for _, vm := range n.vms {
		if slices.Contains(manifest.UsedPVCs(vm.VirtualMachine), v.Name) {
			return true
		}
	}
	return false
}

func (n *namespace) backUp(pvcs ...string) *kube.Backup {
	backup := &kube.Backup{ObjectMeta: n.meta("backup-" + n.suffix())}
	for _, name := range pvcs {
		n.volume(name).isMountedOrSaved = true
		backup.Status.VolumeBackups = append(backup.Status.VolumeBackups,
			struct{ PersistentVolumeClaim kube.Named }{template(name, nil)})
	}
	n.backups = append(n.backups, backup)
	return backup
}

func mountInPod(n *namespace, v *volume) {
	pod := &corev1.Pod{ObjectMeta: n.meta("pod-" + n.suffix())}
	pod.Spec.Volumes = []corev1.Volume{{VolumeSource: corev1.VolumeSource{
		PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: v.Name},
	}}}
	n.pods, v.isMountedOrSaved = append(n.pods, pod), true
}
