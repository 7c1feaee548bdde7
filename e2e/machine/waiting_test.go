package machine

import (
	"bufio"
	"context"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/rig"
)

func stalls(conditions ...bed.Condition) bed.Script {
	return bed.Script{Guest: func(ctx context.Context, i *bed.VMI) { i.Stall(ctx, conditions...) }}
}

var noMemory = bed.False("PodScheduled", "Unschedulable", "0/3 nodes are available: 3 Insufficient memory.")

func exceedsQuota(ctx context.Context, i *bed.VMI) { i.ExceedQuota(ctx, "project-q") }

const (
	createVMI = "create virtualmachineinstances"
	// Harvester 1.6 and 1.7 say this while their webhook has not yet seen a new VM.
	webhookDenial = `admission webhook "mutator.harvesterhci.io" denied the request: ` +
		`virtualmachines.kubevirt.io "web-1" not found`
)

func TestFinalStatesEndTheWait(t *testing.T) {
	for name, c := range map[string]struct {
		script bed.Script
		want   []string
	}{
		"pod past the quota": {
			bed.Script{Guest: exceedsQuota},
			[]string{"QuotaExceeded: Harvester halted VM", "exceeded quota: project-q"},
		},
		"crash loop": {bed.Script{Guest: func(ctx context.Context, i *bed.VMI) { i.Crash(ctx, time.Second) }},
			[]string{"CrashLoop", "3 times in a row"}},
		"a denial that lasts": {bed.Script{RefuseControllers: rig.Refuse(createVMI, -1, webhookDenial)},
			[]string{"InstanceRefused", "denied the request"}},
		"powered off": {bed.Script{Guest: func(ctx context.Context, i *bed.VMI) {
			i.Run(ctx)
			bed.Sleep(ctx, time.Second)
			i.End(ctx, kubevirtv1.Succeeded)
		}}, []string{"VMStopped", "powered off"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := rig.SetUp(t)
			f.Play(c.script)
			// The default timeout outlasts the test's.
			f.Fails(f.Create(f.Ctx), append(c.want, "stays for inspection")...)
			f.StoredVM()
			f.MustRemove()
		})
	}
}

func TestHarvesterHaltsAVMThatItsProjectCannotAfford(t *testing.T) {
	f := rig.SetUp(t)
	f.Play(stalls())
	require.NoError(t, f.LimitMemory(f.Ctx, "3Gi"))
	f.Fails(f.Create(f.Ctx), "QuotaExceeded: Harvester halted VM",
		"memory insufficient resources due to resource quota")
	f.MustRemove()
}

func TestADenialThatKubeVirtOutlastsIsNoFailure(t *testing.T) {
	f := rig.SetUp(t)
	f.Play(bed.Script{RefuseControllers: rig.Refuse(createVMI, 9, webhookDenial)})
	f.MustCreate("Still waiting: InstanceRefused")
}

func TestARefusedUpdateOfTheVMIsNoRefusalOfItsVMI(t *testing.T) {
	f := rig.SetUp(t)
	f.Options["create-timeout"] = "4s"
	f.Play(bed.Script{RefuseControllers: rig.Refuse("", -1, "etcd is down")})
	f.Answer("list virtualmachines$", 1,
		func(w http.ResponseWriter, r *http.Request, _ bed.Call, forward http.Handler) {
			vm := f.StoredVM()
			assert.NoError(t, f.ChangeStatus(f.Ctx, vm, func() {
				vm.Status.Conditions = []kubevirtv1.VirtualMachineCondition{
					{Type: "Failure", Status: "True", Reason: "FailedUpdate", Message: webhookDenial},
				}
			}))
			forward.ServeHTTP(w, r)
		})
	assert.NotContains(t, f.Fails(f.Create(f.Ctx), "BootTimeout: after 4s", "denied the request"), "InstanceRefused")
}

func TestAVMDeletedWhileItBoots(t *testing.T) {
	f := rig.SetUp(t)
	f.Boot(func(context.Context, *bed.VMI) {})
	f.Answer("watch events", 1, func(w http.ResponseWriter, r *http.Request, _ bed.Call, forward http.Handler) {
		assert.NoError(t, f.Admin.Delete(f.Ctx, f.StoredVM()))
		forward.ServeHTTP(w, r)
	})
	f.Fails(f.Create(f.Ctx), "VMMissing", "was deleted")
	// A VMI that KubeVirt made in that very moment is the garbage collector's.
	f.Eventually(func() bool { return !slices.Contains(f.Held(), "VirtualMachineInstance/"+f.Name) })
	f.Succeeds(f.Remove(f.Ctx))
	for _, name := range f.Held() { // Harvester may or may not have created the disk by then.
		assert.Contains(t, name, "PersistentVolumeClaim/")
	}
}

func TestWhatHoldsAVMUpIsTheErrorWhenTimeRunsOut(t *testing.T) {
	type scenario struct {
		script     bed.Script
		code, seen string
		shownEarly bool
	}
	for name, c := range map[string]scenario{
		"unschedulable": {stalls(noMemory), "Unschedulable", "3 Insufficient memory", true},
		"pod refused": {
			stalls(bed.False("Synchronized", "FailedCreate", "violates PodSecurity")), "PodRefused",
			"violates PodSecurity", true,
		},
		"image pull": {
			stalls(bed.False("Synchronized", "ImagePullBackOff", "Back-off pulling image")), "LauncherImagePull",
			"Back-off pulling", true,
		},
		"instance refused": {
			bed.Script{RefuseControllers: rig.Refuse(createVMI, -1, "etcdserver: request timed out")}, "InstanceRefused",
			"request timed out", true,
		},
		"claim never made": {
			bed.Script{RefuseControllers: rig.Refuse("create persistentvolumeclaims", -1, "exceeded quota")},
			"VolumeNotReady", "Harvester has not created PVC", false,
		},
		"claim unbound": {bed.Script{NoStorage: true}, "VolumeNotReady", "of class lh-img is Pending", false},
		"no guest agent": {
			bed.Script{Guest: func(ctx context.Context, i *bed.VMI) { i.Run(ctx) }}, "GuestAgentMissing",
			"Use an image with qemu-guest-agent", false,
		},
		"link-local only": {
			bed.Script{Guest: bed.Boots(0, "fe80::2")}, "NoAddress", "only a link-local address", false,
		},
		"another NIC only": {
			bed.Script{Guest: rig.Reports(bed.NIC("nic-1", "192.0.2.9"))}, "NoAddress", "192.0.2.9 on nic-1", false,
		},
		"mount failed": {bed.Script{Guest: func(ctx context.Context, i *bed.VMI) {
			i.Warn(ctx, "Pod", "virt-launcher-"+i.VM.Name+"-x7k2p", "FailedAttachVolume", "volume is faulted")
		}}, "VolumeNotReady", "volume is faulted", true},
		"paused": {bed.Script{Guest: func(ctx context.Context, i *bed.VMI) {
			i.Run(ctx)
			i.Stall(ctx, bed.Condition{
				Type:    "Paused",
				Status:  corev1.ConditionTrue,
				Message: "VMI was paused, low-level IO error",
			})
		}}, "VMPaused", "IO error", true},
	} {
		t.Run(name, func(t *testing.T) {
			f := rig.SetUp(t)
			f.Play(c.script)
			f.Options["create-timeout"] = "6s"
			output := f.Fails(f.Create(f.Ctx))
			lines := strings.Split(strings.TrimSpace(output), "\n")
			assert.Contains(t, lines[len(lines)-1], c.code+": after 6s")
			assert.Contains(t, lines[len(lines)-1], c.seen)
			assert.Equal(t, c.shownEarly, strings.Contains(output, "Still waiting: "+c.code), output)
		})
	}
}

func TestAWarningAboutItsOwnVolumeIsShown(t *testing.T) {
	f := rig.SetUp(t)
	f.Play(bed.Script{NoStorage: true})
	f.Options["create-timeout"] = "6s"
	f.Answer("watch events", 1, func(w http.ResponseWriter, r *http.Request, _ bed.Call, forward http.Handler) {
		f.Warn(f.Ctx, "PersistentVolumeClaim", f.VMISpec().Volumes[1].PersistentVolumeClaim.ClaimName,
			"ProvisioningFailed", "no space on any disk")
		f.Warn(f.Ctx, "PersistentVolumeClaim", "someone-elses", "ProvisioningFailed", "not ours")
		forward.ServeHTTP(w, r)
	})
	output := f.Fails(f.Create(f.Ctx), "Still waiting: VolumeNotReady", "VolumeNotReady: after 6s",
		"no space on any disk")
	assert.NotContains(t, output, "not ours")
}

func TestAnObstacleThatClearsIsShownAndPassed(t *testing.T) {
	f := rig.SetUp(t)
	cleared := make(chan struct{})
	f.Boot(func(ctx context.Context, i *bed.VMI) {
		i.Stall(ctx, noMemory)
		select {
		case <-cleared:
			bed.Boots(0, "127.0.0.1")(ctx, i)
		case <-ctx.Done():
		}
	})
	command := f.CreateCommand(f.Ctx)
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
	f := rig.SetUp(t)
	f.Reachable()
	f.Boot(exceedsQuota)
	f.Fails(f.Create(f.Ctx), "QuotaExceeded")
	f.Boot(bed.Boots(time.Second, "127.0.0.1"))
	f.Succeeds(f.Run(f.Ctx, "start"))
}
