package e2e

import (
	"bufio"
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
)

func falseCondition(kind kubevirtv1.VirtualMachineInstanceConditionType, reason, message string) kubevirtv1.VirtualMachineInstanceCondition {
	return kubevirtv1.VirtualMachineInstanceCondition{Type: kind, Status: corev1.ConditionFalse, Reason: reason, Message: message}
}

func stalls(shown kubevirtv1.VirtualMachinePrintableStatus, conditions ...kubevirtv1.VirtualMachineInstanceCondition) bed.Script {
	return bed.Script{Guest: func(ctx context.Context, i *bed.Instance) { i.Stall(ctx, shown, conditions...) }}
}

var (
	noMemory = falseCondition("PodScheduled", "Unschedulable", "0/3 nodes are available: 3 Insufficient memory.")
	noClaim  = []kubevirtv1.VirtualMachineInstanceCondition{
		falseCondition("Synchronized", "FailedPvcNotFound", "PVC does not exist"),
		falseCondition("PodScheduled", "Unschedulable", "PVC does not exist"),
	}
)

func TestFinalStatesFailAtOnce(t *testing.T) {
	for name, c := range map[string]struct {
		script bed.Script
		want   []string
	}{
		"quota": {bed.Script{Guest: func(ctx context.Context, i *bed.Instance) {
			i.HaltForQuota(ctx, "memory insufficient resources due to resource quota")
		}},
			[]string{"QuotaExceeded: Harvester halted VM", "memory insufficient resources due to resource quota"}},
		"crash loop": {bed.Script{Guest: func(ctx context.Context, i *bed.Instance) { i.Crash(ctx, time.Second) }},
			[]string{"CrashLoop", "3 times in a row"}},
		"instance denied": {bed.Script{InstanceRefusal: `admission webhook "vmi" denied the request: device is not permitted`},
			[]string{"InstanceRefused", "device is not permitted"}},
		"powered off": {bed.Script{Guest: func(ctx context.Context, i *bed.Instance) {
			i.Update(ctx, func(instance *kubevirtv1.VirtualMachineInstance) { instance.Status.Phase = kubevirtv1.Succeeded })
		}}, []string{"VMStopped", "powered off"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			f.Play(c.script)
			f.fails(f.Create(f.ctx), append(c.want, "stays for inspection")...) // The default timeout outlasts the test's.
			f.vm()
			f.remove()
		})
	}
}

func TestAVMDeletedWhileItBoots(t *testing.T) {
	f := setUp(t)
	f.guest(func(context.Context, *bed.Instance) {})
	f.answer("watch events", 1, func(w http.ResponseWriter, r *http.Request, _ bed.Call, forward http.Handler) {
		assert.NoError(t, f.Admin.Delete(f.ctx, f.vm()))
		forward.ServeHTTP(w, r)
	})
	f.fails(f.Create(f.ctx), "VMMissing", "was deleted")
	f.remove()
}

func TestWhatHoldsAVMUpIsTheErrorWhenTimeRunsOut(t *testing.T) {
	type scenario struct {
		script     bed.Script
		code, seen string
		shownEarly bool
	}
	noVolumes := stalls(kubevirtv1.VirtualMachineStatusPvcNotFound, noClaim...)
	noVolumes.NoClaims = true
	for name, c := range map[string]scenario{
		"unschedulable":    {stalls("ErrorUnschedulable", noMemory), "Unschedulable", "3 Insufficient memory", true},
		"pod refused":      {stalls("Starting", falseCondition("Synchronized", "FailedCreate", "violates PodSecurity")), "PodRefused", "violates PodSecurity", true},
		"image pull":       {stalls("ImagePullBackOff", falseCondition("Synchronized", "ImagePullBackOff", "Back-off pulling image")), "LauncherImagePull", "Back-off pulling", true},
		"clone failed":     {stalls("DataVolumeError"), "VolumeNotReady", "cannot be cloned", true},
		"instance refused": {bed.Script{InstanceRefusal: "etcdserver: request timed out"}, "InstanceRefused", "request timed out", true},
		"claim never made": {noVolumes, "VolumeNotReady", "Harvester has not created claim", false},
		"claim unbound":    {stalls("WaitingForVolumeBinding"), "VolumeNotReady", "of class lh-img is Pending", false},
		"no guest agent":   {bed.Script{Guest: func(ctx context.Context, i *bed.Instance) { i.Run(ctx) }}, "GuestAgentMissing", "Use an image with qemu-guest-agent", false},
		"link-local only":  {bed.Script{Guest: bed.Boots(0, "fe80::2")}, "NoAddress", "only a link-local address", false},
		"another NIC only": {bed.Script{Guest: reports(bed.NIC("nic-1", "192.0.2.9"))}, "NoAddress", "192.0.2.9 on nic-1", false},
		"provisioning failed": {bed.Script{Guest: func(ctx context.Context, i *bed.Instance) {
			i.Stall(ctx, "WaitingForVolumeBinding")
			i.Warn(ctx, "PersistentVolumeClaim", "someone-elses", "ProvisioningFailed", "not ours")
			i.Warn(ctx, "PersistentVolumeClaim", i.VM.Spec.Template.Spec.Volumes[1].PersistentVolumeClaim.ClaimName, "ProvisioningFailed", "no space on any disk")
		}}, "VolumeNotReady", "no space on any disk", true},
		"mount failed": {bed.Script{Guest: func(ctx context.Context, i *bed.Instance) {
			i.Warn(ctx, "Pod", "virt-launcher-"+i.VM.Name+"-x7k2p", "FailedAttachVolume", "volume is faulted")
		}}, "VolumeNotReady", "volume is faulted", true},
		"paused": {bed.Script{Guest: func(ctx context.Context, i *bed.Instance) {
			i.Run(ctx)
			i.Stall(ctx, "Paused", kubevirtv1.VirtualMachineInstanceCondition{Type: "Paused", Status: corev1.ConditionTrue, Message: "VMI was paused, low-level IO error"})
		}}, "VMPaused", "IO error", true},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			f.Play(c.script)
			f.Options["create-timeout"] = "6s"
			output := f.fails(f.Create(f.ctx))
			lines := strings.Split(strings.TrimSpace(output), "\n")
			assert.Contains(t, lines[len(lines)-1], c.code+": after 6s")
			assert.Contains(t, lines[len(lines)-1], c.seen)
			assert.Equal(t, c.shownEarly, strings.Contains(output, "Still waiting: "+c.code), output)
			assert.NotContains(t, output, "not ours")
		})
	}
}

func TestAnObstacleThatClearsIsShownAndPassed(t *testing.T) {
	f := setUp(t)
	cleared := make(chan struct{})
	f.guest(func(ctx context.Context, i *bed.Instance) {
		i.Stall(ctx, "ErrorUnschedulable", noMemory)
		select {
		case <-cleared:
			bed.Boots(0, "127.0.0.1")(ctx, i)
		case <-ctx.Done():
		}
	})
	command := f.CreateCommand(f.ctx)
	output, err := command.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, command.Start())
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if strings.Contains(lines.Text(), "Insufficient memory") {
			close(cleared) // Only once the user has been told.
		}
	}
	require.NoError(t, command.Wait())
}

func TestALingeringQuotaAnnotationDoesNotFailAStart(t *testing.T) {
	f := setUp(t)
	f.reachable()
	f.guest(func(ctx context.Context, i *bed.Instance) { i.HaltForQuota(ctx, "insufficient resources") })
	f.fails(f.Create(f.ctx), "QuotaExceeded")
	f.guest(bed.Boots(time.Second, "127.0.0.1"))
	f.succeeds(f.Run(f.ctx, "start"))
}
