package status

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/rancher/machine/libmachine/state"
	corev1 "k8s.io/api/core/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// crashesBeforeGivingUp allows for a host that fails once; KubeVirt itself retries for ever.
const crashesBeforeGivingUp = 3

// Urgency is how a wait treats what holds a VM up.
type Urgency int

const (
	// Normal is a step of every boot. It is a fault only when time runs out.
	Normal Urgency = iota
	// MayClear is shown at once, and the wait goes on.
	MayClear
	// FinalIfItLasts is MayClear at first, and Final if it persists. A controller's stale cache can cause it briefly.
	FinalIfItLasts
	// Final ends the wait.
	Final
)

// Progress is how far a boot has come.
type Progress struct {
	Stage string
	// Addresses are set when the machine is ready.
	Addresses Addresses
	// Obstacle is why the machine is not ready, or nil when it is.
	Obstacle *problem.Problem
	Urgency  Urgency
}

func waiting(stage string, urgency Urgency, code problem.Code, format string, args ...any) Progress {
	return Progress{Stage: stage, Urgency: urgency, Obstacle: problem.New(code, format, args...)}
}

// Boot returns the progress of a machine that should start.
// name is its namespace/name, and known are its saved addresses.
func (s Snapshot) Boot(name string, policy spec.AddressPolicy, known ...string) (progress Progress) {
	defer func() {
		if progress.Obstacle != nil && s.VM != nil {
			progress.Obstacle = progress.Obstacle.AboutVM(s.VM.Namespace, s.VM.Name)
		}
	}()
	if final := s.finalFailure(name); final != nil {
		return Progress{Urgency: Final, Obstacle: final}
	}
	if s.VMI != nil && s.VMI.IsRunning() && s.VMI.DeletionTimestamp == nil {
		return s.awaitingAddress(name, policy, known)
	}
	return s.awaitingVMI(name)
}

func (s Snapshot) finalFailure(name string) *problem.Problem {
	if s.VM == nil || s.VM.DeletionTimestamp != nil {
		return problem.New(problem.VMMissing, "VM %s was deleted", name)
	}
	// The annotation lingers after the quota is raised, so it counts only on a halted VM.
	if quota := s.VM.Annotations[manifest.QuotaAnnotation]; s.Halted() && quota != "" {
		return problem.New(problem.QuotaExceeded, "Harvester halted VM %s: %s", name, quota)
	}
	if s.Halted() {
		return problem.New(problem.VMStopped, "VM %s is halted", name)
	}
	if s.VMI != nil && s.VMI.Status.Phase == kubevirtv1.Succeeded {
		return problem.New(problem.VMStopped, "VM %s was powered off", name)
	}
	failure := s.VM.Status.StartFailure
	isTryingAgain := s.VMI != nil && !s.VMI.IsFinal()
	if failure != nil && failure.ConsecutiveFailCount >= crashesBeforeGivingUp && !isTryingAgain {
		return problem.New(problem.CrashLoop, "VM %s failed to start %d times in a row%s",
			name, failure.ConsecutiveFailCount, s.lastWarning(""))
	}
	return nil
}

// failure is why KubeVirt's last work on the VM failed, or nil.
func (s Snapshot) failure() *condition {
	return s.vmCondition(kubevirtv1.VirtualMachineFailure, corev1.ConditionTrue)
}

// KubeVirt keeps only the text of the API server's answer.
var deniedByAdmission = regexp.MustCompile(`denied (the )?request|is invalid`)

func (s Snapshot) awaitingVMI(name string) Progress {
	const starting, volumes = "Starting the VM", "Waiting for volumes"
	unscheduled := s.condition("PodScheduled", corev1.ConditionFalse) // KubeVirt copies it from the pod.
	unsynced := s.condition(kubevirtv1.VirtualMachineInstanceSynchronized, corev1.ConditionFalse)
	printable := s.VM.Status.PrintableStatus
	failure := s.failure()

	switch {
	case failure != nil && failure.reason == "FailedCreate" && s.VMI == nil:
		urgency := MayClear
		if deniedByAdmission.MatchString(failure.message) {
			urgency = FinalIfItLasts
		}
		return waiting(starting, urgency, problem.InstanceRefused, "KubeVirt cannot create the VMI of VM %s%s",
			name, failure.quote())
	case s.Power() == state.Stopped:
		return waiting(starting, FinalIfItLasts, problem.VMStopped, "VM %s was stopped or powered off", name)
	case s.VM.Status.StartFailure != nil:
		return waiting(starting, MayClear, problem.CrashLoop, "VM %s failed to start (failures in a row: %d)%s",
			name, s.VM.Status.StartFailure.ConsecutiveFailCount, s.lastWarning(""))
	case printable == kubevirtv1.VirtualMachineStatusDataVolumeError:
		return waiting(volumes, MayClear, problem.VolumeNotReady, "a disk of VM %s cannot be cloned from its image%s",
			name, cmp.Or(s.lastWarning(""), unsynced.quote()))
	case printable == kubevirtv1.VirtualMachineStatusErrImagePull,
		printable == kubevirtv1.VirtualMachineStatusImagePullBackOff:
		return waiting(starting, MayClear, problem.LauncherImagePull, "the pod of VM %s cannot pull its image%s",
			name, cmp.Or(unsynced.quote(), s.lastWarning("")))
	case s.lacksVolumes(unsynced, unscheduled):
		if warning := cmp.Or(s.lastWarning("PersistentVolumeClaim"), s.lastWarning("DataVolume")); warning != "" {
			return waiting(volumes, MayClear, problem.VolumeNotReady, "the volumes of VM %s are not ready%s",
				name, warning)
		}
		return waiting(volumes, Normal, problem.VolumeNotReady, "the volumes of VM %s are not ready%s",
			name, cmp.Or(unsynced.quote(), unscheduled.quote()))
	case unscheduled != nil:
		return waiting(starting, MayClear, problem.Unschedulable, "no host can run VM %s%s", name, unscheduled.quote())
	case unsynced != nil && unsynced.reason == "FailedCreate":
		return waiting(starting, MayClear, problem.PodRefused, "the pod of VM %s was refused%s", name, unsynced.quote())
	case s.mountFailure() != "":
		return waiting(starting, MayClear, problem.VolumeNotReady, "the pod of VM %s cannot use a volume: %s",
			name, s.mountFailure())
	case unsynced != nil:
		return waiting(starting, MayClear, problem.BootTimeout, "VM %s does not start%s", name, unsynced.quote())
	default:
		detail := cmp.Or(failure.quote(), s.lastWarning(""))
		return waiting(starting, Normal, problem.BootTimeout, "VM %s is not running; its status is %q%s",
			name, printable, detail)
	}
}

// LacksPVC reports a VM that waits for a PVC which does not exist.
func (s Snapshot) LacksPVC() bool {
	if s.VM == nil {
		return false
	}
	unsynced := s.condition(kubevirtv1.VirtualMachineInstanceSynchronized, corev1.ConditionFalse)
	vmiLacksOne := unsynced != nil && unsynced.reason == "FailedPvcNotFound"
	return vmiLacksOne || s.VM.Status.PrintableStatus == kubevirtv1.VirtualMachineStatusPvcNotFound
}

// lacksVolumes reports a VM that waits for its PVCs. The scheduler calls such a VM
// unschedulable too, so only its message tells that from a lack of hosts.
func (s Snapshot) lacksVolumes(unsynced, unscheduled *condition) bool {
	if unsynced != nil && unsynced.reason == "FailedPvcNotFound" {
		return true
	}
	if unscheduled != nil {
		return strings.Contains(strings.ToLower(unscheduled.message), "persistentvolumeclaim")
	}
	return slices.Contains([]kubevirtv1.VirtualMachinePrintableStatus{
		kubevirtv1.VirtualMachineStatusPvcNotFound,
		kubevirtv1.VirtualMachineStatusProvisioning,
		kubevirtv1.VirtualMachineStatusWaitingForVolumeBinding,
	}, s.VM.Status.PrintableStatus)
}

func (c *condition) quote() string {
	if c == nil {
		return ""
	}
	return ": " + cmp.Or(c.message, c.reason)
}
