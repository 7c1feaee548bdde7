package bed

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"sync"

	harvesterv1 "github.com/harvester/harvester/pkg/apis/harvesterhci.io/v1beta1"
	harvesterutil "github.com/harvester/harvester/pkg/util"
	cniv1 "github.com/k8snetworkplumbingwg/network-attachment-definition-client/pkg/apis/k8s.cni.cncf.io/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/uuid"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const memberGroup = "project-members"

// Project is a namespace with the image "img" and the networks "net-a" and "net-b",
// and a user who is an ordinary member of it. Each test has its own.
type Project struct {
	*Bed
	Namespace string

	mutex       sync.Mutex // Guards what follows.
	token       string
	behaviour   Script
	interceptor Interceptor
	calls       []Call
}

// NewProject makes a project whose simulated guests boot at once, with a loopback address.
func (b *Bed) NewProject(ctx context.Context, namespace string) (*Project, error) {
	p := &Project{Bed: b, Namespace: namespace}
	p.RenewToken()
	p.Play(Script{})
	b.projects.Store(namespace, p)
	err := b.Create(ctx,
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}},
		&rbacv1.RoleBinding{ObjectMeta: p.Meta("member"), RoleRef: clusterRole("edit"), Subjects: p.Subjects()},
		p.Image("img"), p.Network("net-a", "mgmt"), p.Network("net-b", "mgmt"))
	if err != nil {
		return nil, err
	}
	return p, Eventually(ctx, startTimeout, func() error {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User: p.user(),
			ResourceAttributes: &authorizationv1.ResourceAttributes{
				Namespace: namespace,
				Verb:      "create",
				Group:     "kubevirt.io",
				Resource:  "virtualmachines",
			},
		}}
		if err := p.Admin.Create(ctx, review); err != nil || review.Status.Allowed {
			return err
		}
		return errors.New("the member has no rights yet")
	})
}

func (b *Bed) project(namespace string) *Project {
	found, _ := b.projects.Load(namespace)
	project, _ := found.(*Project)
	return project
}

func (p *Project) user() string { return "member-of-" + p.Namespace }

// Subjects names the project's user in a role binding.
func (p *Project) Subjects() []rbacv1.Subject {
	return []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: p.user()}}
}

// Grant gives the project's user roles everywhere: Kubernetes' own, or those of package/roles.yaml.
func (p *Project) Grant(ctx context.Context, names ...string) error {
	roles := []any{&rbacv1.ClusterRole{}, &rbacv1.ClusterRole{}, &rbacv1.ClusterRole{}}
	err := DecodeFile(filepath.Join(p.Root, "package", "roles.yaml"), roles...)
	for _, role := range roles {
		err = errors.Join(err, client.IgnoreAlreadyExists(p.Create(ctx, role.(client.Object))))
	}
	for _, name := range names {
		binding := metav1.ObjectMeta{Name: p.Namespace + "-" + name}
		err = errors.Join(err, p.Create(ctx, &rbacv1.ClusterRoleBinding{
			ObjectMeta: binding,
			RoleRef:    clusterRole(name),
			Subjects:   p.Subjects(),
		}))
	}
	return err
}

// Meta names an object in the project.
func (p *Project) Meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: p.Namespace, Name: name}
}

// Image describes an imported backing image with a virtual size of 10 GiB.
func (p *Project) Image(name string) *harvesterv1.VirtualMachineImage {
	return &harvesterv1.VirtualMachineImage{
		ObjectMeta: p.Meta(name),
		Spec: harvesterv1.VirtualMachineImageSpec{
			DisplayName: name + ".qcow2",
			SourceType:  "upload",
			Backend:     harvesterv1.VMIBackendBackingImage,
		},
		Status: harvesterv1.VirtualMachineImageStatus{
			StorageClassName: ImageClass, Progress: 100, Size: 1 << 30, VirtualSize: 10 << 30,
			Conditions: []harvesterv1.Condition{{Type: harvesterv1.ImageImported, Status: corev1.ConditionTrue}},
		},
	}
}

// Network describes a VM network.
func (p *Project) Network(name, clusterNetwork string) *cniv1.NetworkAttachmentDefinition {
	network := &cniv1.NetworkAttachmentDefinition{ObjectMeta: p.Meta(name)}
	network.Labels = map[string]string{"network.harvesterhci.io/clusternetwork": clusterNetwork}
	return network
}

// Server is the project's URL at the front.
func (p *Project) Server() string { return p.frontURL + "/k8s/clusters/c-" + p.Namespace }

// Kubeconfig is the member's cloud credential.
func (p *Project) Kubeconfig() string {
	return Kubeconfig(&clientcmdapi.Cluster{Server: p.Server(), CertificateAuthorityData: p.CA.PEM()},
		&clientcmdapi.AuthInfo{Token: p.Token()})
}

func (p *Project) locked(use func()) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	use()
}

// Token is the member's bearer token.
func (p *Project) Token() (token string) {
	p.locked(func() { token = p.token })
	return token
}

// RenewToken expires the member's token and issues another.
func (p *Project) RenewToken() { p.locked(func() { p.token = "kubeconfig-u-bed:" + rand.Text() }) }

// Intercept sets who handles the project's requests from now on; nil is the front itself.
func (p *Project) Intercept(interceptor Interceptor) {
	p.locked(func() { p.interceptor = interceptor })
}

// TakeCalls returns the requests since it was last called.
func (p *Project) TakeCalls() (calls []Call) {
	p.locked(func() {
		calls = p.calls
		p.calls = nil
	})
	return calls
}

// Inventory lists, as kind/name, the project's objects of every kind that the driver can cause.
func (p *Project) Inventory(ctx context.Context) ([]string, error) {
	var names []string
	for _, kind := range []schema.GroupVersionKind{
		kubevirtv1.VirtualMachineGroupVersionKind, kubevirtv1.VirtualMachineInstanceGroupVersionKind,
		cdiv1.SchemeGroupVersion.WithKind("DataVolume"),
		{Version: "v1", Kind: "PersistentVolumeClaim"}, {Version: "v1", Kind: "Secret"},
		{Version: "v1", Kind: "ConfigMap"},
	} {
		list := &metav1.PartialObjectMetadataList{}
		list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		if err := p.Admin.List(ctx, list, client.InNamespace(p.Namespace)); err != nil {
			return nil, err
		}
		for _, item := range list.Items {
			names = append(names, kind.Kind+"/"+item.Name)
		}
	}
	return names, nil
}

// Bystander describes a stopped VM that has nothing to do with the driver, and uses the given PVCs.
func (p *Project) Bystander(name string, pvcs ...string) *kubevirtv1.VirtualMachine {
	vm := &kubevirtv1.VirtualMachine{ObjectMeta: p.Meta(name)}
	vm.Spec.RunStrategy = ptr.To(kubevirtv1.RunStrategyHalted)
	vm.Spec.Template = &kubevirtv1.VirtualMachineInstanceTemplateSpec{}
	vm.Spec.Template.Spec.Domain.CPU = &kubevirtv1.CPU{Cores: 1, Sockets: 1, Threads: 1}
	vm.Spec.Template.Spec.Domain.Resources.Limits = corev1.ResourceList{
		corev1.ResourceMemory: resource.MustParse("1Gi"),
	}
	for _, pvc := range pvcs {
		Attach(vm, pvc, false)
	}
	return vm
}

// Attach adds a PVC to a VM's spec, as the UI does or, hot-plugged, the CSI driver.
func Attach(vm *kubevirtv1.VirtualMachine, pvc string, hotplugged bool) {
	vmi := &vm.Spec.Template.Spec
	name := fmt.Sprintf("attached-%d", len(vmi.Volumes))
	if hotplugged {
		name = pvc
	}
	source := &kubevirtv1.PersistentVolumeClaimVolumeSource{Hotpluggable: hotplugged}
	source.ClaimName = pvc
	vmi.Volumes = append(vmi.Volumes, kubevirtv1.Volume{
		Name: name, VolumeSource: kubevirtv1.VolumeSource{PersistentVolumeClaim: source},
	})
	vmi.Domain.Devices.Disks = append(vmi.Domain.Devices.Disks,
		kubevirtv1.Disk{
			Name: name, DiskDevice: kubevirtv1.DiskDevice{Disk: &kubevirtv1.DiskTarget{Bus: kubevirtv1.DiskBusSCSI}},
		})
}

// AttachCSIVolume does what a guest cluster's CSI driver does for a pod, and returns the new PVC's name.
func (p *Project) AttachCSIVolume(ctx context.Context, vmName string) (string, error) {
	pvc := p.PVC("pvc-"+string(uuid.NewUUID()), nil)
	if err := p.Create(ctx, pvc); err != nil {
		return "", err
	}
	vm := &kubevirtv1.VirtualMachine{ObjectMeta: p.Meta(vmName)}
	return pvc.Name, p.Change(ctx, vm, func() { Attach(vm, pvc.Name, true) })
}

// PVC describes a volume that has nothing to do with the driver.
func (p *Project) PVC(name string, labels map[string]string) *corev1.PersistentVolumeClaim {
	pvc := &corev1.PersistentVolumeClaim{ObjectMeta: p.Meta(name), Spec: corev1.PersistentVolumeClaimSpec{
		AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteMany},
		Resources: corev1.VolumeResourceRequirements{
			Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("50Gi")},
		},
	}}
	pvc.Labels = labels
	return pvc
}

// LimitMemory gives the project a quota in the two places where Rancher puts one.
func (p *Project) LimitMemory(ctx context.Context, limit string) error {
	quota := &corev1.ResourceQuota{ObjectMeta: p.Meta("default")}
	quota.Labels = map[string]string{harvesterutil.LabelManagementDefaultResourceQuota: "true"}
	quota.Spec.Hard = corev1.ResourceList{corev1.ResourceLimitsMemory: resource.MustParse(limit)}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: p.Namespace}}
	earlier := client.IgnoreNotFound(p.Admin.Delete(ctx, quota))
	return errors.Join(earlier, p.Create(ctx, quota), p.Change(ctx, namespace, func() {
		namespace.Annotations = map[string]string{
			harvesterutil.CattleAnnotationResourceQuota: fmt.Sprintf(`{"limit":{"limitsMemory":%q}}`, limit),
		}
	}))
}
