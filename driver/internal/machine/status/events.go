package status

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
)

const keptWarnings = 20

// WithWarning returns the snapshot with event, if that is about this VM, its pod or its PVCs.
func (s Snapshot) WithWarning(event *corev1.Event) Snapshot {
	if s.VM == nil || !concerns(event, s.VM) {
		return s
	}
	s.Warnings = append(slices.Clone(s.Warnings[max(0, len(s.Warnings)-keptWarnings):]), *event)
	return s
}

func concerns(event *corev1.Event, vm *kubevirtv1.VirtualMachine) bool {
	if event.CreationTimestamp.Before(&vm.CreationTimestamp) {
		return false // It is about an earlier VM of this name.
	}
	switch name := event.InvolvedObject.Name; event.InvolvedObject.Kind {
	case "VirtualMachine", "VirtualMachineInstance":
		return name == vm.Name
	case "PersistentVolumeClaim", "DataVolume":
		return slices.Contains(manifest.AttachedPVCs(vm), name)
	case "Pod":
		// Kubernetes cuts a generated name's stem to make room for its five characters.
		const longestStem, suffix = 58, 5
		stem := "virt-launcher-" + vm.Name + "-"
		stem = stem[:min(len(stem), longestStem)]
		return strings.HasPrefix(name, stem) && len(name) == len(stem)+suffix
	}
	return false
}

// lastWarning quotes the newest warning about an object of the kind, or of any kind when that is empty.
func (s Snapshot) lastWarning(kind string) string {
	for _, event := range slices.Backward(s.Warnings) {
		if kind == "" || event.InvolvedObject.Kind == kind {
			return fmt.Sprintf(": %s %s: %s", event.InvolvedObject.Name, event.Reason, event.Message)
		}
	}
	return ""
}

func (s Snapshot) mountFailure() string {
	for _, event := range slices.Backward(s.Warnings) {
		if slices.Contains([]string{"FailedMount", "FailedAttachVolume", "FailedMapVolume"}, event.Reason) {
			return event.Reason + ": " + event.Message
		}
	}
	return ""
}
