// Package inventory reads a Harvester namespace whole, in a number of requests that does not depend on its size.
package inventory

import (
	"context"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/cluster"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/status"
)

// Namespace holds a namespace's objects by their names.
type Namespace struct {
	VMs  map[string]*kubevirtv1.VirtualMachine
	VMIs map[string]*kubevirtv1.VirtualMachineInstance
	PVCs map[string]*corev1.PersistentVolumeClaim
}

// Read makes three requests, all at once.
func Read(ctx context.Context, client *cluster.Client, namespace string) (*Namespace, error) {
	var (
		n       Namespace
		reading errgroup.Group
	)
	reading.Go(func() (err error) {
		n.VMs, err = ByName(ctx, client.VMs(namespace), nil)
		return err
	})
	reading.Go(func() (err error) {
		n.VMIs, err = ByName(ctx, client.VMIs(namespace), nil)
		return err
	})
	reading.Go(func() (err error) {
		n.PVCs, err = ByName(ctx, client.PVCs(namespace), nil)
		return err
	})
	return &n, reading.Wait()
}

// ByName lists the objects that keep accepts, or all when it is nil.
// It drops their managed fields, which are half of their size.
func ByName[T any, P interface {
	*T
	metav1.Object
}](ctx context.Context, kind cluster.Resource[T], keep func(*T) bool) (map[string]*T, error) {
	listed, err := kind.List(ctx, cluster.Selector{}, func(object *T) bool {
		P(object).SetManagedFields(nil)
		return keep == nil || keep(object)
	})
	objects := make(map[string]*T, len(listed))
	for _, object := range listed {
		objects[P(object).GetName()] = object
	}
	return objects, err
}

// Snapshot returns the VM of that name, if there is one, with its own VMI.
func (n *Namespace) Snapshot(name string) status.Snapshot {
	snapshot := status.Snapshot{VM: n.VMs[name]}
	if vmi := n.VMIs[name]; vmi != nil && manifest.HasOwner(vmi, snapshot.VM) {
		snapshot.VMI = vmi
	}
	return snapshot
}
