package ownership

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

var diskOfMachine = regexp.MustCompile(`^(.+)-(disk-\d+)-[^-]{5}$`)

// splitDiskName parses a PVC name of the form MACHINE-disk-N-xxxxx. It returns empty strings for any other name.
func splitDiskName(pvc string) (machine, disk string) {
	if match := diskOfMachine.FindStringSubmatch(pvc); match != nil {
		return match[1], match[2]
	}
	return "", ""
}

func machineOfDisk(pvc string) string {
	machine, _ := splitDiskName(pvc)
	return machine
}

// poolOf returns CLUSTER-POOL for a name of Rancher's form, or else nothing.
func poolOf(machine string) string {
	pool, _ := spec.RanchersPool(machine)
	return pool
}

// IsTrace reports an object that this driver, the stock driver or a guest's CSI driver seems to have made or marked.
func IsTrace(object metav1.Object) bool {
	hasOwnKey := func(pairs map[string]string) bool {
		return slices.ContainsFunc(slices.Collect(maps.Keys(pairs)), func(key string) bool {
			return strings.HasPrefix(key, manifest.Prefix)
		})
	}
	name, labels := object.GetName(), object.GetLabels()
	isMarked := hasOwnKey(labels) || hasOwnKey(object.GetAnnotations()) ||
		labels[manifest.CreatorLabel] == manifest.Creator
	_, looksRandom := spec.RanchersPool(cmp.Or(machineOfDisk(name), name))
	return isMarked || manifest.HasCSIName(name) || looksRandom
}
