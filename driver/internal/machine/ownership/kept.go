package ownership

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
)

// Kept returns the unused volumes that are marked as kept, except those of clusters outside the scope.
// They are not leftovers: they are shown so that they cannot pile up unseen, and no command deletes them.
func Kept(h Holdings, rancher Rancher) (found []Leftover) {
	s := newSweep(h, rancher)
	add := func(kind Kind, volume metav1.Object, bytes int64) {
		cluster := s.clusterOf(volume, machineOfDisk(volume.GetName()))
		if manifest.IsKept(volume) && s.isUnused(volume) && !rancher.OtherClusters[cluster] {
			note := volume.GetAnnotations()[manifest.KeptAnnotation]
			found = append(found, Leftover{
				Kind: kind, Object: volume, Bytes: bytes, Cluster: cluster,
				Evidence: fmt.Sprintf("its kept annotation says %.80q", note),
			})
		}
	}
	for _, pvc := range h.PVCs {
		add(VolumeKind, pvc, sizeOf(pvc))
	}
	for _, volume := range h.DataVolumes {
		if s.pvcs[volume.GetName()] == nil {
			add(DataVolumeKind, volume.Object, volume.Bytes)
		}
	}
	return found
}
