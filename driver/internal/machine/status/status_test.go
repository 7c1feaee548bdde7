package status

import (
	"cmp"
	mathrand "math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rancher/machine/libmachine/state"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

func TestPower(t *testing.T) {
	vmi := func(phase kubevirtv1.VirtualMachineInstancePhase, deleted bool) *kubevirtv1.VirtualMachineInstance {
		object := &kubevirtv1.VirtualMachineInstance{Status: kubevirtv1.VirtualMachineInstanceStatus{Phase: phase}}
		if deleted {
			object.DeletionTimestamp = &metav1.Time{}
		}
		return object
	}
	start := []kubevirtv1.VirtualMachineStateChangeRequest{{Action: kubevirtv1.StartRequest}}
	stop := []kubevirtv1.VirtualMachineStateChangeRequest{{Action: kubevirtv1.StopRequest}}
	stopped := kubevirtv1.VirtualMachineStatus{PrintableStatus: kubevirtv1.VirtualMachineStatusStopped}
	asked := kubevirtv1.VirtualMachineStatus{
		PrintableStatus: kubevirtv1.VirtualMachineStatusStopped, StateChangeRequests: start,
	}
	crashed := &kubevirtv1.VirtualMachineStartFailure{}
	const rerun = kubevirtv1.RunStrategyRerunOnFailure
	for name, c := range map[string]struct {
		status kubevirtv1.VirtualMachineStatus
		vmi    *kubevirtv1.VirtualMachineInstance
		want   state.State
	}{
		"just created":                  {want: state.Starting},
		"with the CRD's default status": {status: stopped, want: state.Starting},
		"the VM's status lags":          {stopped, vmi(kubevirtv1.Running, false), state.Running},
		"shutting down":                 {vmi: vmi(kubevirtv1.Running, true), want: state.Stopping},
		"powered off by the guest":      {stopped, vmi(kubevirtv1.Succeeded, false), state.Stopped},
		"asked to start":                {status: asked, want: state.Starting},
		"between two failed starts": {
			status: kubevirtv1.VirtualMachineStatus{
				RunStrategy:         rerun,
				StartFailure:        crashed,
				StateChangeRequests: start,
			},
			want: state.Error,
		},
		"the same on an old KubeVirt": {
			status: kubevirtv1.VirtualMachineStatus{StartFailure: crashed, PrintableStatus: "CrashLoopBackOff"},
			want:   state.Error,
		},
		"stopped while it started": {
			status: kubevirtv1.VirtualMachineStatus{
				RunStrategy:     rerun,
				StartFailure:    crashed,
				PrintableStatus: "CrashLoopBackOff",
			},
			want: state.Stopped,
		},
		"stopped, with an unbound volume": {
			status: kubevirtv1.VirtualMachineStatus{RunStrategy: rerun, PrintableStatus: "WaitingForVolumeBinding"},
			want:   state.Stopped,
		},
		"no longer halted": {
			status: kubevirtv1.VirtualMachineStatus{RunStrategy: "Halted", PrintableStatus: "Stopped"},
			want:   state.Starting,
		},
		"asked to stop": {
			kubevirtv1.VirtualMachineStatus{StateChangeRequests: stop}, vmi(kubevirtv1.Running, false), state.Stopping,
		},
		"off, with the stop still listed": {
			status: kubevirtv1.VirtualMachineStatus{RunStrategy: rerun, StateChangeRequests: stop},
			want:   state.Stopping,
		},
		"failed, and about to be replaced": {
			kubevirtv1.VirtualMachineStatus{RunStrategy: rerun}, vmi(kubevirtv1.Failed, false), state.Starting,
		},
	} {
		vm := &kubevirtv1.VirtualMachine{
			Spec:   kubevirtv1.VirtualMachineSpec{RunStrategy: ptr.To(kubevirtv1.RunStrategyRerunOnFailure)},
			Status: c.status,
		}
		assert.Equal(t, c.want, Snapshot{VM: vm, VMI: c.vmi}.Power(), name)
	}
}

// Any status, however odd, gives an address or a cause.
func TestEveryStateHasAnAddressOrItsOwnCause(t *testing.T) {
	random := mathrand.New(mathrand.NewPCG(8, 8))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	causes := map[problem.Code]bool{}
	for range 5000 {
		s := Snapshot{VM: &kubevirtv1.VirtualMachine{}}
		strategy := pick("Halted", "RerunOnFailure", "Always", "")
		s.VM.Spec.RunStrategy = ptr.To(kubevirtv1.VirtualMachineRunStrategy(strategy))
		s.VM.Status.PrintableStatus = kubevirtv1.VirtualMachinePrintableStatus(pick(
			"", "Stopped", "Provisioning", "Migrating",
			"DataVolumeError", "ErrImagePull", "WaitingForReceiver", "Unknown",
		))
		if random.IntN(4) > 0 {
			s.VMI = &kubevirtv1.VirtualMachineInstance{}
			phase := pick("", "Running", "Running", "Failed", "Unknown")
			s.VMI.Status.Phase = kubevirtv1.VirtualMachineInstancePhase(phase)
			for range random.IntN(3) {
				kind := pick("Paused", "PodScheduled", "Synchronized", "AgentConnected")
				s.VMI.Status.Conditions = append(s.VMI.Status.Conditions, kubevirtv1.VirtualMachineInstanceCondition{
					Type:   kubevirtv1.VirtualMachineInstanceConditionType(kind),
					Status: corev1.ConditionStatus(pick("True", "False")),
				})
				name := pick("", "nic-0")
				ip := pick("", "junk", "0.0.0.0", "169.254.1.1", "fe80::1%eth0", "192.0.2.5/24", "::ffff:192.0.2.5")
				s.VMI.Status.Interfaces = append(s.VMI.Status.Interfaces,
					kubevirtv1.VirtualMachineInstanceNetworkInterface{Name: name, IP: ip})
			}
		}
		progress := s.Boot("lab/web-1", spec.AddressPolicy{Family: spec.IPv4})
		if progress.Obstacle == nil {
			require.Equal(t, "192.0.2.5", progress.Addresses.IPv4.String())
			require.Equal(t, state.Running, s.Power(), "rancher-machine would sleep 3 s before it asks again")
		} else {
			require.Contains(t, progress.Obstacle.Seen, "lab/web-1")
			require.NotEmpty(t, progress.Obstacle.Remedy)
			require.True(t, showsCause(s, progress.Obstacle.Code), "%v for %+v and %+v", progress.Obstacle, s.VM, s.VMI)
			causes[progress.Obstacle.Code] = true
		}
	}
	assert.Len(t, causes, 8)
}

// showsCause says, without the rules under test, whether a state bears out a cause.
func showsCause(s Snapshot, cause problem.Code) bool {
	vmi := cmp.Or(s.VMI, &kubevirtv1.VirtualMachineInstance{})
	has := func(kind kubevirtv1.VirtualMachineInstanceConditionType, status corev1.ConditionStatus) bool {
		return slices.ContainsFunc(vmi.Status.Conditions, func(c kubevirtv1.VirtualMachineInstanceCondition) bool {
			return c.Type == kind && c.Status == status
		})
	}
	strategy := *s.VM.Spec.RunStrategy
	printable := s.VM.Status.PrintableStatus
	if strategy == "Halted" {
		return cause == problem.VMStopped
	}
	runs := vmi.Status.Phase == "Running"
	if runs && has("Paused", "True") {
		return cause == problem.VMPaused
	}
	if runs {
		lacksAgent := cause == problem.GuestAgentMissing && !has("AgentConnected", "True")
		return cause == problem.NoAddress || lacksAgent
	}
	switch cause {
	case problem.VMStopped:
		return strategy == ""
	case problem.VolumeNotReady:
		return printable == "Provisioning" || printable == "DataVolumeError"
	case problem.LauncherImagePull:
		return printable == "ErrImagePull"
	case problem.Unschedulable:
		return has("PodScheduled", "False")
	case problem.BootTimeout:
		hasExactCause := slices.Contains([]string{"Provisioning", "DataVolumeError", "ErrImagePull"}, string(printable))
		return !hasExactCause && !has("PodScheduled", "False")
	default:
		return false
	}
}

func TestEventsOfAPodWithALongName(t *testing.T) {
	name := strings.Repeat("x", 63)
	s := Snapshot{VM: &kubevirtv1.VirtualMachine{ObjectMeta: metav1.ObjectMeta{Name: name}}}
	for pod, kept := range map[string]int{("virt-launcher-" + name)[:58] + "abcde": 1, "virt-launcher-x-abcde": 0} {
		event := &corev1.Event{InvolvedObject: corev1.ObjectReference{Kind: "Pod", Name: pod}}
		assert.Len(t, s.WithWarning(event).Warnings, kept)
	}
}
