package bed

import (
	"cmp"
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	kubevirtv1 "kubevirt.io/api/core/v1"
)

// Script says how a project's host and guests behave, and what goes wrong for the controllers.
type Script struct {
	// Guest plays each VMI, once its volumes are bound. Its context ends when the VMI is told to stop.
	Guest Guest
	// Shutdown is how long a running guest takes to stop, unless it is forced.
	Shutdown time.Duration
	// NoStorage leaves new PVCs unbound, and DataVolumes without their PVC.
	NoStorage bool
	// RefuseControllers may answer a request of Harvester's or KubeVirt's controllers in the API server's place.
	RefuseControllers func(Call) *apierrors.StatusError
}

// Play sets how the project behaves from now on.
func (p *Project) Play(script Script) {
	if script.Guest == nil {
		script.Guest = Boots(0, "127.0.0.1")
	}
	if script.RefuseControllers == nil {
		script.RefuseControllers = func(Call) *apierrors.StatusError { return nil }
	}
	p.locked(func() { p.behaviour = script })
}

func (p *Project) script() (script Script) {
	p.locked(func() { script = p.behaviour })
	return script
}

// Guest plays one VMI.
type Guest func(ctx context.Context, i *VMI)

// Boots is a simulated guest that runs after a while, and then reports an address on its first NIC.
func Boots(after time.Duration, addresses ...string) Guest {
	return func(ctx context.Context, i *VMI) {
		i.Run(ctx)
		if Sleep(ctx, after) {
			i.Report(ctx, NIC("nic-0", addresses...))
		}
	}
}

// NIC is an interface as the guest agent reports it.
func NIC(name string, addresses ...string) kubevirtv1.VirtualMachineInstanceNetworkInterface {
	return kubevirtv1.VirtualMachineInstanceNetworkInterface{Name: name, IP: cmp.Or(addresses...), IPs: addresses}
}
