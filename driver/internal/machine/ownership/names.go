package ownership

import (
	"regexp"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

var diskOfMachine = regexp.MustCompile(`^(.+)-(disk-\d+)-[^-]{5}$`)

// splitDiskName reads a PVC's name of the form MACHINE-disk-N-xxxxx. For any other it returns nothing.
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
	if name := spec.SplitMachineName(machine); name.HasRanchersForm() {
		return name.Pool
	}
	return ""
}
