package bed

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	harvesterv1 "github.com/harvester/harvester/pkg/apis/harvesterhci.io/v1beta1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	extensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"kubevirt.io/kubevirt/pkg/virt-operator/resource/generate/components"
	kubevirtrbac "kubevirt.io/kubevirt/pkg/virt-operator/resource/generate/rbac"
	"sigs.k8s.io/controller-runtime/pkg/client"
	k8syaml "sigs.k8s.io/yaml"
)

const harvesterNamespace = "harvester-system"

// Storage classes that every bed has.
const (
	ImageClass    = "lh-img"
	LonghornClass = "fast"
	LVMClass      = "lvm"
	SharedClass   = "san"
)

var crdFiles = map[string][]string{
	"github.com/harvester/harvester": {
		"deploy/charts/harvester-crd/templates/harvesterhci.io_virtualmachineimages.yaml",
		"deploy/charts/harvester-crd/templates/harvesterhci.io_keypairs.yaml",
		"deploy/charts/harvester-crd/templates/harvesterhci.io_settings.yaml",
		"deploy/charts/harvester-crd/templates/harvesterhci.io_virtualmachinebackups.yaml",
		"deploy/charts/harvester-crd/templates/harvesterhci.io_virtualmachinerestores.yaml",
		"deploy/charts/harvester-crd/templates/volumesnapshots-8.3.0.yaml",
		"deploy/charts/harvester-crd/templates/volumesnapshotcontents-8.3.0.yaml",
	},
	"github.com/k8snetworkplumbingwg/network-attachment-definition-client": {"artifacts/networks-crd.yaml"},
}

func (b *Bed) installCRDs(ctx context.Context) error {
	crds := []*extensionsv1.CustomResourceDefinition{
		must(components.NewVirtualMachineCrd()), must(components.NewVirtualMachineInstanceCrd()),
		must(components.NewVirtualMachineInstanceMigrationCrd()),
		OpenCRD(kubevirtv1.KubeVirtGroupVersionKind, extensionsv1.NamespaceScoped),
		WithStatus(OpenCRD(cdiv1.SchemeGroupVersion.WithKind("DataVolume"), extensionsv1.NamespaceScoped)),
	}
	// The restore controller watches these, and needs none of them for other storage than Longhorn's.
	for _, kind := range []string{"Backup", "BackupVolume", "Engine", "Volume"} {
		crds = append(crds, OpenCRD(schema.GroupVersionKind{Group: "longhorn.io", Version: "v1beta2", Kind: kind},
			extensionsv1.NamespaceScoped))
	}
	for module, files := range crdFiles {
		dir, err := ModuleDir(module)
		if err != nil {
			return err
		}
		for _, file := range files {
			crd := &extensionsv1.CustomResourceDefinition{}
			if err := k8syaml.Unmarshal(must(os.ReadFile(filepath.Join(dir, file))), crd); err != nil {
				return err
			}
			crds = append(crds, crd)
		}
	}
	return b.InstallCRDs(ctx, crds...)
}

// OpenCRD defines a kind whose objects may hold any fields.
func OpenCRD(kind schema.GroupVersionKind, scope extensionsv1.ResourceScope) *extensionsv1.CustomResourceDefinition {
	plural := strings.ToLower(kind.Kind) + "s"
	return &extensionsv1.CustomResourceDefinition{
		ObjectMeta: metav1.ObjectMeta{Name: plural + "." + kind.Group},
		Spec: extensionsv1.CustomResourceDefinitionSpec{
			Group: kind.Group, Scope: scope,
			Names: extensionsv1.CustomResourceDefinitionNames{Kind: kind.Kind, Plural: plural},
			Versions: []extensionsv1.CustomResourceDefinitionVersion{{
				Name: kind.Version, Served: true, Storage: true,
				Schema: &extensionsv1.CustomResourceValidation{
					OpenAPIV3Schema: &extensionsv1.JSONSchemaProps{
						Type: "object", XPreserveUnknownFields: ptr.To(true),
					},
				},
			}},
		},
	}
}

// WithStatus gives a kind the status subresource.
func WithStatus(crd *extensionsv1.CustomResourceDefinition) *extensionsv1.CustomResourceDefinition {
	crd.Spec.Versions[0].Subresources = &extensionsv1.CustomResourceSubresources{
		Status: &extensionsv1.CustomResourceSubresourceStatus{},
	}
	return crd
}

// InstallCRDs stores the definitions, and waits until their kinds are served.
func (b *Bed) InstallCRDs(ctx context.Context, crds ...*extensionsv1.CustomResourceDefinition) error {
	for _, crd := range crds {
		if err := b.Admin.Create(ctx, crd); err != nil {
			return err
		}
	}
	for _, crd := range crds {
		list := &metav1.PartialObjectMetadataList{}
		list.SetGroupVersionKind(schema.GroupVersionKind{
			Group:   crd.Spec.Group,
			Version: must(apihelpers.GetCRDStorageVersion(crd)),
			Kind:    crd.Spec.Names.Kind + "List",
		})
		if err := Eventually(ctx, startTimeout, func() error { return b.Admin.List(ctx, list) }); err != nil {
			return err
		}
	}
	return nil
}

// seed adds what a Harvester has when it is installed.
func (b *Bed) seed(ctx context.Context) error {
	named := func(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Name: name} }
	read := []string{"get", "list", "watch"}
	defaultClass := named(LonghornClass)
	defaultClass.Annotations = map[string]string{"storageclass.kubernetes.io/is-default-class": "true"}
	migratable := map[string]string{"migratable": "true"}
	objects := []client.Object{
		&corev1.Namespace{ObjectMeta: named(harvesterNamespace)},
		&harvesterv1.Setting{ObjectMeta: named("server-version"), Value: "v1.8.0"},
		&harvesterv1.Setting{
			ObjectMeta: named("overcommit-config"), Default: `{"cpu":1000,"memory":150,"storage":200}`,
		},
		&harvesterv1.Setting{ObjectMeta: named("additional-guest-memory-overhead-ratio"), Default: "1.5"},
		&harvesterv1.Setting{ObjectMeta: named("default-vm-termination-grace-period-seconds"), Default: "120"},
		&storagev1.StorageClass{
			ObjectMeta: named(ImageClass), Provisioner: "driver.longhorn.io", Parameters: migratable,
		},
		&storagev1.StorageClass{ObjectMeta: defaultClass, Provisioner: "driver.longhorn.io", Parameters: migratable},
		&storagev1.StorageClass{ObjectMeta: named(LVMClass), Provisioner: "lvm.driver.harvesterhci.io"},
		&storagev1.StorageClass{ObjectMeta: named(SharedClass), Provisioner: "san.example.com"},
		&rbacv1.ClusterRole{
			ObjectMeta: metav1.ObjectMeta{
				Name: "harvester-edit", Labels: map[string]string{
					"rbac.authorization.k8s.io/aggregate-to-edit": "true",
				},
			},
			Rules: []rbacv1.PolicyRule{
				{
					APIGroups: []string{"harvesterhci.io", "k8s.cni.cncf.io", "snapshot.storage.k8s.io"},
					Resources: []string{"*"},
					Verbs:     []string{"*"},
				},
				// From CDI's own edit role.
				{APIGroups: []string{"cdi.kubevirt.io"}, Resources: []string{"datavolumes"}, Verbs: []string{"*"}},
			},
		},
		&rbacv1.ClusterRole{
			ObjectMeta: metav1.ObjectMeta{
				Name:   "harvester-view",
				Labels: map[string]string{"rbac.authorization.k8s.io/aggregate-to-view": "true"},
			},
			Rules: []rbacv1.PolicyRule{{
				APIGroups: []string{"harvesterhci.io", "k8s.cni.cncf.io", "snapshot.storage.k8s.io"},
				Resources: []string{"*"},
				Verbs:     read,
			}},
		},
		&rbacv1.ClusterRole{ObjectMeta: named(memberGroup), Rules: []rbacv1.PolicyRule{
			{APIGroups: []string{"storage.k8s.io"}, Resources: []string{"storageclasses"}, Verbs: read},
			{
				APIGroups:     []string{"harvesterhci.io"},
				Resources:     []string{"settings"},
				ResourceNames: []string{"server-version"},
				Verbs:         []string{"get", "watch"},
			},
		}},
		&rbacv1.ClusterRoleBinding{
			ObjectMeta: named(memberGroup),
			RoleRef:    clusterRole(memberGroup),
			Subjects:   []rbacv1.Subject{{Kind: rbacv1.GroupKind, Name: memberGroup}},
		},
	}
	for _, object := range kubevirtrbac.GetAllCluster() {
		if role, isRole := object.(*rbacv1.ClusterRole); isRole &&
			slices.Contains([]string{"kubevirt.io:edit", "kubevirt.io:view"}, role.Name) {
			objects = append(objects, role)
		}
	}
	return b.Create(ctx, objects...)
}

func clusterRole(name string) rbacv1.RoleRef {
	return rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: name}
}

// awaitRoles waits for the controller manager, by the rights that it gathers into "edit".
func (b *Bed) awaitRoles(ctx context.Context) error {
	return Eventually(ctx, startTimeout, func() error {
		edit := &rbacv1.ClusterRole{}
		if err := b.Admin.Get(ctx, client.ObjectKey{Name: "edit"}, edit); err != nil {
			return err
		}
		for _, needed := range []string{"kubevirt.io", "harvesterhci.io", "persistentvolumeclaims/status"} {
			if !strings.Contains(edit.String(), needed) {
				return fmt.Errorf("the edit role lacks %s", needed)
			}
		}
		return nil
	})
}

// Create stores objects as the administrator.
func (b *Bed) Create(ctx context.Context, objects ...client.Object) error {
	for _, object := range objects {
		if err := b.Admin.Create(ctx, object); err != nil {
			return err
		}
	}
	return nil
}

// Change reads object, applies change and writes it back, until no other writer gets between.
func (b *Bed) Change(ctx context.Context, object client.Object, change func()) error {
	return b.rewrite(ctx, object, change, func() error { return b.Admin.Update(ctx, object) })
}

// ChangeStatus is Change for a status subresource.
func (b *Bed) ChangeStatus(ctx context.Context, object client.Object, change func()) error {
	return b.rewrite(ctx, object, change, func() error { return b.Admin.Status().Update(ctx, object) })
}

// ConflictBackoff outlasts the writes of controllers to one object.
var ConflictBackoff = wait.Backoff{Steps: 50, Duration: 5 * time.Millisecond, Jitter: 1}

func (b *Bed) rewrite(ctx context.Context, object client.Object, change func(), write func() error) error {
	return retry.RetryOnConflict(ConflictBackoff, func() error {
		if err := b.Admin.Get(ctx, client.ObjectKeyFromObject(object), object); err != nil {
			return err
		}
		change()
		return write()
	})
}
