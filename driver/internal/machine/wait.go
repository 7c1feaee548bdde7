package machine

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/status"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/debuglog"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// lastLookTimeout bounds what is done after a deadline: one more read, or undoing writes.
const lastLookTimeout = 10 * time.Second

// settleTime is how long a state must last to be final. KubeVirt retries about a dozen times in that time.
const settleTime = 12 * time.Second

// waitRule judges a snapshot. An error ends the wait, as done does.
type waitRule func(status.Snapshot) (done bool, err error)

// await watches the VM and its VMI, and warning events if asked, until judge ends the wait.
func (m *Machine) await(ctx context.Context, withWarnings bool, judge waitRule) error {
	watching, stop := context.WithCancel(ctx)
	defer stop()

	var (
		now           status.Snapshot
		sawVM, sawVMI bool
		changes       = make(chan func())
		failures      = make(chan error, 2)
	)
	send := func(change func()) {
		select {
		case changes <- change:
		case <-watching.Done():
		}
	}
	go func() {
		failures <- m.vms().Follow(watching, m.Name, func(vm *kubevirtv1.VirtualMachine) {
			send(func() {
				now.VM = vm
				sawVM = true
			})
		})
	}()
	go func() {
		failures <- m.vmis().Follow(watching, m.Name, func(vmi *kubevirtv1.VirtualMachineInstance) {
			send(func() {
				now.VMI = vmi
				sawVMI = true
			})
		})
	}()
	// Events are matched against the VM, so they start once it is known.
	startWarnings := sync.OnceFunc(func() {
		go m.client.Events(m.settings.Namespace).Stream(watching, kube.Warnings, func(event *corev1.Event) {
			send(func() { now = now.WithWarning(event) })
		})
	})

	// A state can become a failure just by lasting.
	eachSecond := time.NewTicker(time.Second)
	defer eachSecond.Stop()

	for ctx.Err() == nil {
		select {
		case change := <-changes:
			change()
		case err := <-failures:
			if ctx.Err() == nil {
				return err
			}
		case <-eachSecond.C:
		case <-ctx.Done():
		}
		if !sawVM || !sawVMI {
			continue
		}
		if done, err := judge(now); done || err != nil {
			return err
		}
		if withWarnings {
			startWarnings()
		}
	}
	return m.lastLook(ctx, now.Warnings, judge)
}

// lastLook keeps a watch that stalled just before the deadline from failing a machine that is fine.
func (m *Machine) lastLook(ctx context.Context, warnings []corev1.Event, judge waitRule) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastLookTimeout)
	defer cancel()
	now, err := m.read(ctx)
	if err != nil {
		return err
	}
	now.Warnings = warnings
	if done, err := judge(now); done || err != nil {
		return err
	}
	return kube.ErrTimeUp
}

// awaitAddress waits until a VMI other than previous runs and has its addresses.
func (m *Machine) awaitAddress(ctx context.Context, previous types.UID) (status.Addresses, error) {
	var (
		last     status.Snapshot
		progress status.Progress
		since    time.Time // When the obstacle's urgency last changed.
		quota    storageQuota
	)
	err := m.await(ctx, true, func(now status.Snapshot) (bool, error) {
		last = m.own(now)
		if last.VMI != nil && last.VMI.UID == previous {
			last.VMI = nil
		}
		before := progress
		progress = last.Boot(m.String(), m.settings.Address, m.KnownAddresses...)
		if progress.Urgency != before.Urgency {
			since = time.Now()
		}
		logObstacle(before, progress)
		lasted := progress.Urgency == status.FinalIfItLasts && time.Since(since) > settleTime
		switch {
		case progress.Obstacle == nil:
			return true, nil
		case progress.Urgency == status.Final || lasted:
			return true, progress.Obstacle
		case progress.Urgency != status.Normal:
			m.log.Stage("Still waiting: %s: %s", progress.Obstacle.Code, progress.Obstacle.Seen)
		default:
			m.log.Stage("%s", progress.Stage)
		}
		m.log.Remind("Still waiting: %s", progress.Obstacle.Seen)
		return false, quota.look(ctx, m, last)
	})
	if errors.Is(err, kube.ErrTimeUp) {
		cause := progress.Obstacle
		err = problem.New(cause.Code, "after %s, %s%s",
			m.settings.CreateTimeout, cause.Seen, m.unboundPVCs(ctx, cause, last.VM)).
			Advise("%s", cause.Remedy)
	}
	if err != nil {
		return status.Addresses{}, err
	}
	if address := progress.Addresses.Primary(m.settings.Address.Family); address.IsValid() {
		m.log.Stage("VM %s is ready at %s", m, address)
	} else {
		m.log.Stage("VM %s runs; not waiting for its address, because --harvester-wait-for is set to running", m)
	}
	return progress.Addresses, nil
}

func logObstacle(before, now status.Progress) {
	if now.Obstacle == nil {
		return
	}
	if before.Obstacle == nil || before.Obstacle.Seen != now.Obstacle.Seen {
		debuglog.Decision("the VM is not ready", now.Obstacle.Seen, debuglog.Fields{
			"code": now.Obstacle.Code, "final": now.Urgency == status.Final,
		})
	}
}

// unboundPVCs adds what Harvester never shows on the VM: which PVCs it has failed to create or bind.
func (m *Machine) unboundPVCs(ctx context.Context, cause *problem.Problem, vm *kubevirtv1.VirtualMachine) string {
	if cause.Code != problem.VolumeNotReady && cause.Code != problem.BootTimeout {
		return ""
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastLookTimeout)
	defer cancel()
	var text strings.Builder
	for _, name := range manifest.AttachedPVCs(vm) {
		switch pvc, err := m.pvcs().Get(ctx, name); {
		case err != nil:
		case pvc == nil:
			fmt.Fprintf(&text, "; Harvester has not created PVC %s, as happens when its image is gone or the storage quota is full", name)
		case pvc.Status.Phase != corev1.ClaimBound:
			fmt.Fprintf(&text, "; PVC %s of class %s is %s",
				name, ptr.Deref(pvc.Spec.StorageClassName, "(default)"), pvc.Status.Phase)
		}
	}
	return text.String()
}
