package ownership

import (
	"regexp"
	"strings"
	"unicode"
)

var (
	diskOfMachine = regexp.MustCompile(`^(.+)-(disk-\d+)-[^-]{5}$`)
	// Rancher names a machine CLUSTER-POOL-SET-MACHINE. The set is five characters, or in older versions up to ten.
	rancherName = regexp.MustCompile(`^(.+-.+)-([a-z0-9]{5}|[a-z0-9]{8,10})-([a-z0-9]{5})$`)
	// Kubernetes draws those from an alphabet with no vowel. Older Ranchers wrote the set in hexadecimal.
	randomEnding = regexp.MustCompile(`-([^aeiouy-]+|[0-9a-f]{8})-[^aeiouy-]{5}$`)
)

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

// poolOf returns CLUSTER-POOL, or nothing.
func poolOf(machine string) string {
	if match := rancherName.FindStringSubmatch(machine); match != nil {
		return match[1]
	}
	return ""
}

func hasRandomEnding(machine string) bool {
	ending := strings.TrimPrefix(machine, poolOf(machine))
	return randomEnding.MatchString(ending) && strings.ContainsFunc(ending, unicode.IsLetter)
}
