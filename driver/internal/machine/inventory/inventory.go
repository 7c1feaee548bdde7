// Package inventory reads a Harvester namespace, in a number of requests that does not depend on its size.
package inventory

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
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

// Read lists the VMs, VMIs and PVCs in parallel.
func (s Source) Read(ctx context.Context) (*Namespace, error) {
	var (
		vms  []*kubevirtv1.VirtualMachine
		vmis []*kubevirtv1.VirtualMachineInstance
		pvcs []*corev1.PersistentVolumeClaim
	)
	failures := parallel.All(
		kube.ListInto(ctx, &vms, s.VMs, nil),
		kube.ListInto(ctx, &vmis, s.VMIs, nil),
		kube.ListInto(ctx, &pvcs, s.PVCs, nil))
	return &Namespace{byName(vms), byName(vmis), byName(pvcs)}, failures.First()
}

// Snapshot returns the VM of that name, if there is one, with its own VMI.
func (n *Namespace) Snapshot(name string) status.Snapshot {
	snapshot := status.Snapshot{VM: n.VMs[name]}
	if vmi := n.VMIs[name]; vmi != nil && manifest.HasOwner(vmi, snapshot.VM) {
		snapshot.VMI = vmi
	}
	return snapshot
}
