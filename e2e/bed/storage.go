package bed

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	cdiv1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	cdicommon "kubevirt.io/containerized-data-importer/pkg/controller/common"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// provide does the storage's work for a new object. It fails only when that is deleted meanwhile.
func (h *host) provide(ctx context.Context, object client.Object, work func(context.Context, client.Object) error) {
	if project := h.project(object.GetNamespace()); project != nil && !project.script().NoStorage {
		h.working.Go(func() { _ = work(ctx, object.DeepCopyObject().(client.Object)) })
	}
}

// bind stands in for Kubernetes' volume controller and a provisioner.
func (h *host) bind(ctx context.Context, object client.Object) error {
	pvc := object.(*corev1.PersistentVolumeClaim)
	class := &storagev1.StorageClass{}
	before := pvc.DeepCopy()
	if err := h.Admin.Get(ctx, client.ObjectKey{Name: ptr.Deref(pvc.Spec.StorageClassName, LonghornClass)},
		class); err != nil {
		return err
	}
	// The status subresource takes annotations too, and runs no admission.
	metav1.SetMetaDataAnnotation(&pvc.ObjectMeta, "volume.kubernetes.io/storage-provisioner", class.Provisioner)
	metav1.SetMetaDataAnnotation(&pvc.ObjectMeta, "pv.kubernetes.io/bind-completed", "yes")
	pvc.Status.Phase = corev1.ClaimBound
	pvc.Status.AccessModes = pvc.Spec.AccessModes
	pvc.Status.Capacity = pvc.Spec.Resources.Requests
	return h.Admin.Status().Patch(ctx, pvc, client.MergeFrom(before))
}

// clone stands in for CDI, which makes a DataVolume's PVC.
func (h *host) clone(ctx context.Context, object client.Object) error {
	volume := object.(*cdiv1.DataVolume)
	pvc := &corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: volume.Namespace, Name: volume.Name,
			Labels:      map[string]string{"app": "containerized-data-importer"},
			Annotations: map[string]string{cdicommon.AnnCreatedForDataVolume: string(volume.UID)},
			OwnerReferences: []metav1.OwnerReference{
				*metav1.NewControllerRef(volume, cdiv1.SchemeGroupVersion.WithKind("DataVolume")),
			},
		},
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes:      []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			VolumeMode:       ptr.To(corev1.PersistentVolumeBlock),
			StorageClassName: volume.Spec.Storage.StorageClassName,
			Resources:        volume.Spec.Storage.Resources,
		},
	}
	if err := h.Admin.Create(ctx, pvc); err != nil {
		return err
	}
	return h.ChangeStatus(ctx, volume, func() { volume.Status.Phase = cdiv1.Succeeded })
}
