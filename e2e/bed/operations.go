package bed

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	harvesterv1 "github.com/harvester/harvester/pkg/apis/harvesterhci.io/v1beta1"
	harvesterutil "github.com/harvester/harvester/pkg/util"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// SaveInForm does to a VM what Harvester's edit form does, after parseDiskRows in its UI extension:
// it replaces the creator, and lists every attached PVC in the PVC templates.
func (p *Project) SaveInForm(ctx context.Context, vm *kubevirtv1.VirtualMachine, edit func()) error {
	var readErr error
	err := p.Change(ctx, vm, func() {
		edit()
		var (
			pvcs      map[string]*corev1.PersistentVolumeClaim
			templates []corev1.PersistentVolumeClaim
		)
		pvcs, readErr = p.pvcsOf(ctx, vm)
		for _, pvc := range pvcs {
			template := corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: pvc.Name}, Spec: pvc.Spec}
			if image := pvc.Annotations[harvesterutil.AnnotationImageID]; image != "" {
				template.Annotations = map[string]string{harvesterutil.AnnotationImageID: image}
			}
			templates = append(templates, template)
		}
		metav1.SetMetaDataLabel(&vm.ObjectMeta, harvesterutil.LabelVMCreator, "harvester")
		metav1.SetMetaDataAnnotation(&vm.ObjectMeta, harvesterutil.AnnotationVolumeClaimTemplates,
			string(must(json.Marshal(templates))))
	})
	return errors.Join(readErr, err)
}

// pvcsOf reads a VM's PVCs, by the names of its disks.
func (p *Project) pvcsOf(
	ctx context.Context, vm *kubevirtv1.VirtualMachine,
) (map[string]*corev1.PersistentVolumeClaim, error) {
	pvcs := map[string]*corev1.PersistentVolumeClaim{}
	for _, volume := range vm.Spec.Template.Spec.Volumes {
		if source := volume.PersistentVolumeClaim; source != nil {
			pvcs[volume.Name] = &corev1.PersistentVolumeClaim{}
			if err := p.Admin.Get(ctx, client.ObjectKey{Namespace: p.Namespace, Name: source.ClaimName},
				pvcs[volume.Name]); err != nil {
				return nil, err
			}
		}
	}
	return pvcs, nil
}

// BackUp stands in for Harvester's backup controller, which needs real storage.
// It records what that one's initBackup does.
func (p *Project) BackUp(
	ctx context.Context, vm *kubevirtv1.VirtualMachine,
) (*harvesterv1.VirtualMachineBackup, error) {
	backup := &harvesterv1.VirtualMachineBackup{ObjectMeta: p.Meta("nightly")}
	backup.Spec = harvesterv1.VirtualMachineBackupSpec{Type: harvesterv1.Backup, Source: vmReference(vm.Name)}
	backup.Status.ReadyToUse = ptr.To(true)
	backup.Status.SourceUID = &vm.UID
	backup.Status.SourceSpec = &harvesterv1.VirtualMachineSourceSpec{ObjectMeta: vm.ObjectMeta, Spec: vm.Spec}
	if ref := vm.Spec.Template.Spec.Volumes[0].CloudInitNoCloud.UserDataSecretRef; ref != nil {
		secret := &corev1.Secret{}
		if err := p.Admin.Get(ctx, client.ObjectKey{Namespace: p.Namespace, Name: ref.Name}, secret); err != nil {
			return nil, err
		}
		backup.Status.SecretBackups = []harvesterv1.SecretBackup{{Name: secret.Name, Data: secret.Data}}
	}

	pvcs, err := p.pvcsOf(ctx, vm)
	for disk, pvc := range pvcs {
		snapshot := &unstructured.Unstructured{}
		snapshot.SetGroupVersionKind(schema.GroupVersionKind{
			Group:   "snapshot.storage.k8s.io",
			Version: "v1",
			Kind:    "VolumeSnapshot",
		})
		snapshot.SetNamespace(p.Namespace)
		snapshot.SetName(backup.Name + "-volume-" + pvc.Name)
		err = errors.Join(err, unstructured.SetNestedField(snapshot.Object, pvc.Name, "spec", "source",
			"persistentVolumeClaimName"), p.Create(ctx, snapshot))

		// For Longhorn's classes, a restore would ask Longhorn.
		pvc.Spec.StorageClassName = ptr.To(SharedClass)
		delete(pvc.Annotations, "volume.kubernetes.io/storage-provisioner")
		backup.Status.VolumeBackups = append(backup.Status.VolumeBackups, harvesterv1.VolumeBackup{
			Name: ptr.To(snapshot.GetName()), VolumeName: disk, CSIDriverName: "san.example.com",
			ReadyToUse: ptr.To(true),
			PersistentVolumeClaim: harvesterv1.PersistentVolumeClaimSourceSpec{
				ObjectMeta: pvc.ObjectMeta, Spec: pvc.Spec,
			},
		})
	}
	return backup, errors.Join(err, p.Create(ctx, backup))
}

func vmReference(name string) corev1.TypedLocalObjectReference {
	return corev1.TypedLocalObjectReference{APIGroup: ptr.To("kubevirt.io"), Kind: "VirtualMachine", Name: name}
}

// Restore has Harvester's own controller restore a backup under its VM's name, and waits for that.
// The earlier PVCs are retained.
func (p *Project) Restore(ctx context.Context, backup *harvesterv1.VirtualMachineBackup, asNewVM bool) error {
	restore := &harvesterv1.VirtualMachineRestore{ObjectMeta: p.Meta("back"),
		Spec: harvesterv1.VirtualMachineRestoreSpec{
			Target: backup.Spec.Source, NewVM: asNewVM, DeletionPolicy: harvesterv1.VirtualMachineRestoreRetain,
			VirtualMachineBackupName: backup.Name, VirtualMachineBackupNamespace: backup.Namespace,
		}}
	if err := p.Create(ctx, restore); err != nil {
		return err
	}
	return Eventually(ctx, startTimeout, func() error {
		err := p.Admin.Get(ctx, client.ObjectKeyFromObject(restore), restore)
		if err == nil && !ptr.Deref(restore.Status.Complete, false) {
			err = fmt.Errorf("the restore is not complete: %v", restore.Status.Conditions)
		}
		return err
	})
}

// MigrateStorage asks for a migration as Harvester's API does, plays the host's part in it,
// and waits until Harvester's own controller has ended it.
func (p *Project) MigrateStorage(ctx context.Context, vm *kubevirtv1.VirtualMachine, source, target string) error {
	err := p.Change(ctx, vm, func() {
		entries := must(
			harvesterutil.UnmarshalVolumeClaimTemplates(vm.Annotations[harvesterutil.AnnotationVolumeClaimTemplates]))
		entries[slices.IndexFunc(entries, func(entry harvesterutil.VolumeClaimTemplateEntry) bool {
			return entry.Name == source
		})].TargetVolume = target
		vm.Annotations[harvesterutil.AnnotationVolumeClaimTemplates] = must(
			harvesterutil.MarshalVolumeClaimTemplates(entries))
	})
	await := func(what string, done func() bool) error {
		return Eventually(ctx, startTimeout, func() error {
			if err := p.Admin.Get(ctx, client.ObjectKeyFromObject(vm), vm); err != nil || done() {
				return err
			}
			return errors.New("the migration has not " + what)
		})
	}
	waits := func() bool { return vm.Annotations[harvesterutil.AnnotationWaitingStorageMigration] != "" }
	vmi := &kubevirtv1.VirtualMachineInstance{ObjectMeta: p.Meta(vm.Name)}
	began := metav1.NewTime(time.Now().Add(-time.Minute))
	return errors.Join(err,
		await("been prepared", waits),
		p.Change(ctx, vmi, func() {
			vmi.Status.MigrationState = &kubevirtv1.VirtualMachineInstanceMigrationState{StartTimestamp: &began}
		}),
		await("begun", func() bool { return !waits() }),
		p.Change(ctx, vmi, func() {
			vmi.Status.MigrationState = &kubevirtv1.VirtualMachineInstanceMigrationState{
				StartTimestamp: &began,
				EndTimestamp:   &began,
				Completed:      true,
			}
		}),
		await("ended", func() bool {
			return !strings.Contains(vm.Annotations[harvesterutil.AnnotationVolumeClaimTemplates], source)
		}))
}
