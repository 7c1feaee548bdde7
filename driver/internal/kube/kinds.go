package kube

import (
	"cmp"
	"context"
	"time"

	harvesterv1 "github.com/harvester/harvester/pkg/apis/harvesterhci.io/v1beta1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kubevirtv1 "kubevirt.io/api/core/v1"
)

// Named is an object of which only the metadata matters.
type Named = metav1.PartialObjectMetadata

// StorageProfile is the part of CDI's profile that says which modes a storage class has.
type StorageProfile struct {
	Status struct {
		ClaimPropertySets []corev1.PersistentVolumeClaimSpec `json:"claimPropertySets"`
	} `json:"status"`
}

// DataVolume is the part of CDI's DataVolume that the driver reads. Its size is in either Storage or PVC.
type DataVolume struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Storage, PVC corev1.PersistentVolumeClaimSpec
		Source       struct {
			PVC struct{ Namespace, Name string }
		}
	} `json:"spec"`
}

// Bytes returns the requested size.
func (v *DataVolume) Bytes() int64 {
	return max(v.Spec.Storage.Resources.Requests.Storage().Value(), v.Spec.PVC.Resources.Requests.Storage().Value())
}

// Network is a NetworkAttachmentDefinition.
type Network struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct{ Config string } `json:"spec"`
}

// VolumeSnapshot is the part of a Kubernetes VolumeSnapshot that names its source.
type VolumeSnapshot struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Source struct{ PersistentVolumeClaimName string }
	} `json:"spec"`
}

// Backup is the part of a Harvester VM backup or snapshot that names its source.
type Backup struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Type   harvesterv1.BackupType
		Source struct{ Name string }
	} `json:"spec"`
	Status struct {
		Source        struct{ Metadata metav1.ObjectMeta }
		VolumeBackups []struct{ PersistentVolumeClaim Named }
	} `json:"status"`
}

// PVCs returns the names of the volumes in the backup.
func (b *Backup) PVCs() (names []string) {
	for _, volume := range b.Status.VolumeBackups {
		names = append(names, volume.PersistentVolumeClaim.Name)
	}
	return names
}

var (
	coreAPI      = corev1.SchemeGroupVersion
	kubevirtAPI  = kubevirtv1.SchemeGroupVersion
	harvesterAPI = harvesterv1.SchemeGroupVersion
	cdiAPI       = schema.GroupVersion{Group: "cdi.kubevirt.io", Version: "v1beta1"}
)

const dataVolumes = "datavolumes"

// Of returns a Resource for a kind that has no method here.
// An empty namespace means all namespaces, or a cluster-scoped kind.
func Of[T any](c *Client, api schema.GroupVersion, plural, namespace string) Resource[T] {
	return Resource[T]{c, api, plural, namespace}
}

// VMs are a namespace's virtual machines.
func (c *Client) VMs(namespace string) Resource[kubevirtv1.VirtualMachine] {
	return Resource[kubevirtv1.VirtualMachine]{c, kubevirtAPI, "virtualmachines", namespace}
}

// VMIs are a namespace's running VMs.
func (c *Client) VMIs(namespace string) Resource[kubevirtv1.VirtualMachineInstance] {
	return Resource[kubevirtv1.VirtualMachineInstance]{c, kubevirtAPI, "virtualmachineinstances", namespace}
}

// Images are a namespace's VM images.
func (c *Client) Images(namespace string) Resource[harvesterv1.VirtualMachineImage] {
	return Resource[harvesterv1.VirtualMachineImage]{c, harvesterAPI, "virtualmachineimages", namespace}
}

// KeyPairs are a namespace's SSH keys.
func (c *Client) KeyPairs(namespace string) Resource[harvesterv1.KeyPair] {
	return Resource[harvesterv1.KeyPair]{c, harvesterAPI, "keypairs", namespace}
}

// ServerVersion reads the server-version setting, which every project member may read.
// The setting's UID never changes, so it identifies the Harvester.
func (c *Client) ServerVersion(ctx context.Context) (*harvesterv1.Setting, error) {
	return Resource[harvesterv1.Setting]{c, harvesterAPI, "settings", ""}.Get(ctx, "server-version")
}

// Restores are a namespace's restores of VMs from backups and snapshots.
func (c *Client) Restores(namespace string) Resource[Named] {
	return Resource[Named]{c, harvesterAPI, "virtualmachinerestores", namespace}
}

// Backups are a namespace's backups and snapshots of VMs.
func (c *Client) Backups(namespace string) Resource[Backup] {
	return Resource[Backup]{c, harvesterAPI, "virtualmachinebackups", namespace}
}

// VolumeSnapshots are a namespace's snapshots of single volumes.
func (c *Client) VolumeSnapshots(namespace string) Resource[VolumeSnapshot] {
	return Resource[VolumeSnapshot]{
		c, schema.GroupVersion{Group: "snapshot.storage.k8s.io", Version: "v1"}, "volumesnapshots", namespace,
	}
}

// Namespaces are the cluster's namespaces.
func (c *Client) Namespaces() Resource[Named] { return Resource[Named]{c, coreAPI, "namespaces", ""} }

// DataVolumes are the disks that CDI clones in a namespace.
func (c *Client) DataVolumes(namespace string) Resource[DataVolume] {
	return Resource[DataVolume]{c, cdiAPI, dataVolumes, namespace}
}

// Networks are a namespace's VM networks.
func (c *Client) Networks(namespace string) Resource[Network] {
	return Resource[Network]{
		c, schema.GroupVersion{Group: "k8s.cni.cncf.io", Version: "v1"}, "network-attachment-definitions", namespace,
	}
}

// Classes are the storage classes.
func (c *Client) Classes() Resource[storagev1.StorageClass] {
	return Resource[storagev1.StorageClass]{c, storagev1.SchemeGroupVersion, "storageclasses", ""}
}

// Profiles are CDI's storage profiles.
func (c *Client) Profiles() Resource[StorageProfile] {
	return Resource[StorageProfile]{c, cdiAPI, "storageprofiles", ""}
}

// PVCs are a namespace's volumes.
func (c *Client) PVCs(namespace string) Resource[corev1.PersistentVolumeClaim] {
	return Resource[corev1.PersistentVolumeClaim]{c, coreAPI, "persistentvolumeclaims", namespace}
}

// Secrets are a namespace's Secrets.
func (c *Client) Secrets(namespace string) Resource[corev1.Secret] {
	return Resource[corev1.Secret]{c, coreAPI, "secrets", namespace}
}

// ConfigMaps are a namespace's ConfigMaps.
func (c *Client) ConfigMaps(namespace string) Resource[corev1.ConfigMap] {
	return Resource[corev1.ConfigMap]{c, coreAPI, "configmaps", namespace}
}

// Events are a namespace's events.
func (c *Client) Events(namespace string) Resource[corev1.Event] {
	return Resource[corev1.Event]{c, coreAPI, "events", namespace}
}

// Warnings selects the events of type Warning.
var Warnings = Selector{Fields: fields.Set{typeField: corev1.EventTypeWarning}}

// LastSeen is when an event last happened. Kubernetes' components record that in different fields.
func LastSeen(event *corev1.Event) time.Time {
	if event.Series != nil {
		return event.Series.LastObservedTime.Time
	}
	return cmp.Or(event.LastTimestamp.Time, event.EventTime.Time, event.CreationTimestamp.Time)
}

// Quotas are a namespace's resource quotas.
func (c *Client) Quotas(namespace string) Resource[corev1.ResourceQuota] {
	return Resource[corev1.ResourceQuota]{c, coreAPI, "resourcequotas", namespace}
}

// Nodes are the cluster's nodes.
func (c *Client) Nodes() Resource[corev1.Node] { return Resource[corev1.Node]{c, coreAPI, "nodes", ""} }

// Pods are a namespace's pods.
func (c *Client) Pods(namespace string) Resource[corev1.Pod] {
	return Resource[corev1.Pod]{c, coreAPI, "pods", namespace}
}

// Volumes are the cluster's PersistentVolumes.
func (c *Client) Volumes() Resource[corev1.PersistentVolume] {
	return Resource[corev1.PersistentVolume]{c, coreAPI, "persistentvolumes", ""}
}
