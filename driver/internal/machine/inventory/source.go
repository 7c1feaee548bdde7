package inventory

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
)

// Kind reads the objects of one kind.
type Kind[T any] interface {
	Get(ctx context.Context, name string) (*T, error)
	kube.Lister[T]
}

// Source reads a Harvester namespace. Every decision to delete something is based on its reads.
type Source struct {
	Namespace   string
	Namespaces  Kind[kube.Named]
	VMs         Kind[kubevirtv1.VirtualMachine]
	VMIs        Kind[kubevirtv1.VirtualMachineInstance]
	PVCs        Kind[corev1.PersistentVolumeClaim]
	Secrets     Kind[corev1.Secret]
	ConfigMaps  Kind[corev1.ConfigMap]
	Pods        Kind[corev1.Pod]
	Restores    Kind[kube.Named]
	Backups     Kind[kube.Backup]
	Snapshots   Kind[kube.VolumeSnapshot]
	DataVolumes Kind[kube.DataVolume]
	// Now is the server's time.
	Now func() time.Time
	// In returns the Source for another namespace of the same Harvester, or for all namespaces if the name is empty.
	In func(namespace string) Source
	// NetworkNamespaces are the other namespaces in which this one's machines are known to take shared leases.
	NetworkNamespaces []string
}

// Of returns the Source for a namespace. It sends no request.
func Of(client *kube.Client, namespace string) Source {
	return Source{
		Namespace:   namespace,
		Namespaces:  client.Namespaces(),
		VMs:         client.VMs(namespace),
		VMIs:        client.VMIs(namespace),
		PVCs:        client.PVCs(namespace),
		Secrets:     client.Secrets(namespace),
		ConfigMaps:  client.ConfigMaps(namespace),
		Pods:        client.Pods(namespace),
		Restores:    client.Restores(namespace),
		Backups:     client.Backups(namespace),
		Snapshots:   client.VolumeSnapshots(namespace),
		DataVolumes: client.DataVolumes(namespace),
		Now:         client.ServerTime,
		In:          func(other string) Source { return Of(client, other) },
	}
}

type object[T any] interface {
	*T
	metav1.Object
}

func byName[T any, P object[T]](objects []*T) map[string]*T {
	named := make(map[string]*T, len(objects))
	for _, object := range objects {
		named[P(object).GetName()] = object
	}
	return named
}

// named reads the objects with these names in one request.
func named[T any, P object[T]](ctx context.Context, kind Kind[T], names map[string]bool) (map[string]*T, error) {
	if len(names) > 1 {
		listed, err := kind.List(ctx, kube.Selector{}, func(object *T) bool { return names[P(object).GetName()] })
		return byName[T, P](listed), err
	}
	for name := range names {
		only, err := kind.Get(ctx, name)
		return map[string]*T{name: only}, err
	}
	return nil, nil
}
