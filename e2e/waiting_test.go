package e2e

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
		"a denial that lasts": {bed.Script{RefuseControllers: refuse(createVMI, -1, webhookDenial)},
			[]string{"InstanceRefused", "denied the request"}},
		"powered off": {bed.Script{Guest: func(ctx context.Context, i *bed.VMI) {
			i.Run(ctx)
			bed.Sleep(ctx, time.Second)
			i.End(ctx, kubevirtv1.Succeeded)
		}}, []string{"VMStopped", "powered off"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			f.Play(c.script)
			// The default timeout outlasts the test's.
			f.fails(f.Create(f.ctx), append(c.want, "stays for inspection")...)
			f.vm()
			f.remove()
		})
	}
}

func TestHarvesterHaltsAVMThatItsProjectCannotAfford(t *testing.T) {
	f := setUp(t)
	f.Play(stalls())
	require.NoError(t, f.LimitMemory(f.ctx, "3Gi"))
	f.fails(f.Create(f.ctx), "QuotaExceeded: Harvester halted VM",
		"memory insufficient resources due to resource quota")
	f.remove()
}

func TestADenialThatKubeVirtOutlastsIsNoFailure(t *testing.T) {
	f := setUp(t)
	f.Play(bed.Script{RefuseControllers: refuse(createVMI, 9, webhookDenial)})
	f.create("Still waiting: InstanceRefused")
}

func TestARefusedUpdateOfTheVMIsNoRefusalOfItsVMI(t *testing.T) {
	f := setUp(t)
	f.Options["create-timeout"] = "4s"
	f.Play(bed.Script{RefuseControllers: refuse("", -1, "etcd is down")})
	f.answer("list virtualmachines$", 1,
		func(w http.ResponseWriter, r *http.Request, _ bed.Call, forward http.Handler) {
			vm := f.vm()
			assert.NoError(t, f.ChangeStatus(f.ctx, vm, func() {
				vm.Status.Conditions = []kubevirtv1.VirtualMachineCondition{
					{Type: "Failure", Status: "True", Reason: "FailedUpdate", Message: webhookDenial},
				}
			}))
			forward.ServeHTTP(w, r)
		})
	assert.NotContains(t, f.fails(f.Create(f.ctx), "BootTimeout: after 4s", "denied the request"), "InstanceRefused")
}

func TestAVMDeletedWhileItBoots(t *testing.T) {
	f := setUp(t)
	f.guest(func(context.Context, *bed.VMI) {})
	f.answer("watch events", 1, func(w http.ResponseWriter, r *http.Request, _ bed.Call, forward http.Handler) {
		assert.NoError(t, f.Admin.Delete(f.ctx, f.vm()))
		forward.ServeHTTP(w, r)
	})
	f.fails(f.Create(f.ctx), "VMMissing", "was deleted")
	// A VMI that KubeVirt made in that very moment is the garbage collector's.
	f.eventually(func() bool { return !slices.Contains(f.inventory(), "VirtualMachineInstance/"+f.Name) })
	f.remove()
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
			bed.Script{RefuseControllers: refuse(createVMI, -1, "etcdserver: request timed out")}, "InstanceRefused",
			"request timed out", true,
		},
		"claim never made": {
			bed.Script{RefuseControllers: refuse("create persistentvolumeclaims", -1, "exceeded quota")},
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
			bed.Script{Guest: reports(bed.NIC("nic-1", "192.0.2.9"))}, "NoAddress", "192.0.2.9 on nic-1", false,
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
			f := setUp(t)
			f.Play(c.script)
			f.Options["create-timeout"] = "6s"
			output := f.fails(f.Create(f.ctx))
			lines := strings.Split(strings.TrimSpace(output), "\n")
			assert.Contains(t, lines[len(lines)-1], c.code+": after 6s")
			assert.Contains(t, lines[len(lines)-1], c.seen)
			assert.Equal(t, c.shownEarly, strings.Contains(output, "Still waiting: "+c.code), output)
		})
	}
}

func TestAWarningAboutItsOwnVolumeIsShown(t *testing.T) {
	f := setUp(t)
	f.Play(bed.Script{NoStorage: true})
	f.Options["create-timeout"] = "6s"
	f.answer("watch events", 1, func(w http.ResponseWriter, r *http.Request, _ bed.Call, forward http.Handler) {
		f.Warn(f.ctx, "PersistentVolumeClaim", f.vmiSpec().Volumes[1].PersistentVolumeClaim.ClaimName,
			"ProvisioningFailed", "no space on any disk")
		f.Warn(f.ctx, "PersistentVolumeClaim", "someone-elses", "ProvisioningFailed", "not ours")
		forward.ServeHTTP(w, r)
	})
	output := f.fails(f.Create(f.ctx), "Still waiting: VolumeNotReady", "VolumeNotReady: after 6s",
		"no space on any disk")
	assert.NotContains(t, output, "not ours")
}

func TestAnObstacleThatClearsIsShownAndPassed(t *testing.T) {
	f := setUp(t)
	cleared := make(chan struct{})
	f.guest(func(ctx context.Context, i *bed.VMI) {
		i.Stall(ctx, noMemory)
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
	f.guest(exceedsQuota)
	f.fails(f.Create(f.ctx), "QuotaExceeded")
	f.guest(bed.Boots(time.Second, "127.0.0.1"))
	f.succeeds(f.Run(f.ctx, "start"))
}
