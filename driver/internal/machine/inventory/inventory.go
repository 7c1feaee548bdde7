// Package inventory reads a Harvester namespace, in a number of requests that does not depend on its size.
package inventory

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/status"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/parallel"
)

// Namespace holds a namespace's objects by their names.
type Namespace struct {
	VMs  map[string]*kubevirtv1.VirtualMachine
	VMIs map[string]*kubevirtv1.VirtualMachineInstance
	PVCs map[string]*corev1.PersistentVolumeClaim
}

// Read makes three requests, all at once.
func (s Source) Read(ctx context.Context) (*Namespace, error) {
	var (
		n       Namespace
		reading parallel.Group
	)
	reading.Go(func() error {
		vms, err := list(ctx, s.VMs, nil)
		n.VMs = byName(vms)
		return err
	})
	reading.Go(func() error {
		vmis, err := list(ctx, s.VMIs, nil)
		n.VMIs = byName(vmis)
		return err
	})
	reading.Go(func() error {
		pvcs, err := list(ctx, s.PVCs, nil)
		n.PVCs = byName(pvcs)
		return err
	})
	return &n, reading.Wait()
}

// Snapshot returns the VM of that name, if there is one, with its own VMI.
func (n *Namespace) Snapshot(name string) status.Snapshot {
	snapshot := status.Snapshot{VM: n.VMs[name]}
	if vmi := n.VMIs[name]; vmi != nil && manifest.HasOwner(vmi, snapshot.VM) {
		snapshot.VMI = vmi
	}
	return snapshot
}
