package rancher

import (
	"context"
	"encoding/base64"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"

	provisioningv1 "github.com/rancher/rancher/pkg/apis/provisioning.cattle.io/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/retry"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
)

// KubernetesVersion is the one release that the bed's Rancher knows.
const KubernetesVersion = "v1.32.7+rke2r1"

// The kinds that Rancher makes from the driver's flags.
var (
	configKind  = schema.GroupVersionKind{Group: "rke-machine-config.cattle.io", Version: "v1", Kind: "HarvesterConfig"}
	machineKind = schema.GroupVersionKind{Group: "rke-machine.cattle.io", Version: "v1", Kind: "HarvesterMachine"}
)

func listOf(kind schema.GroupVersionKind) *unstructured.UnstructuredList {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	return list
}

// Pool is a machine pool.
type Pool struct {
	Name     string
	Quantity int32
	// ControlPlane machines have every role, and the others are workers.
	ControlPlane bool
	// Fields are those of its HarvesterConfig that differ from what Rancher's form would send.
	Fields map[string]string
}

// Cluster is a provisioning cluster whose VMs go into a project.
type Cluster struct {
	Name    string
	Project *bed.Project

	rancher *Rancher
}

// Cluster names one. It creates nothing.
func (r *Rancher) Cluster(name string, project *bed.Project) *Cluster {
	r.clusters.Store(name, true)
	return &Cluster{Name: name, Project: project, rancher: r}
}

func (c *Cluster) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: Namespace, Name: name}
}

// id is the name of the management cluster. Rancher keeps a Provisioning Log only for a name of this form.
func (c *Cluster) id() string { return fmt.Sprintf("c-m-%08x", crc32.ChecksumIEEE([]byte(c.Name))) }

// ProvisioningLog names the ConfigMap that holds it.
func (c *Cluster) ProvisioningLog() *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: c.id(), Name: "provisioning-log"}}
}

// Create stores what Rancher's form does: a cloud credential, a HarvesterConfig for each pool, and the Cluster.
func (c *Cluster) Create(ctx context.Context, pools ...Pool) error {
	// Rancher's management controllers would make this namespace.
	management := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: c.id()}}
	credential := c.credential()
	cluster := &provisioningv1.Cluster{ObjectMeta: c.meta(c.Name), Spec: provisioningv1.ClusterSpec{
		KubernetesVersion:         KubernetesVersion,
		CloudCredentialSecretName: credential.Namespace + ":" + credential.Name,
		RKEConfig:                 &provisioningv1.RKEConfig{},
	}}
	cluster.Annotations = map[string]string{"provisioning.cattle.io/management-cluster-name": management.Name}

	objects := []client.Object{management, credential}
	for _, pool := range pools {
		objects = append(objects, c.config(pool))
		cluster.Spec.RKEConfig.MachinePools = append(cluster.Spec.RKEConfig.MachinePools, c.entry(pool))
	}
	for _, object := range append(objects, cluster) {
		if err := c.rancher.Client.Create(ctx, object); err != nil {
			return err
		}
	}
	return nil
}

// entry is a pool as the Cluster lists it.
func (c *Cluster) entry(pool Pool) provisioningv1.RKEMachinePool {
	return provisioningv1.RKEMachinePool{
		Name: pool.Name, Quantity: ptr.To(pool.Quantity), DrainBeforeDelete: true,
		EtcdRole: pool.ControlPlane, ControlPlaneRole: pool.ControlPlane, WorkerRole: true,
		NodeConfig: &corev1.ObjectReference{Kind: configKind.Kind, Name: c.configNamed(pool.Name).GetName()},
	}
}

// AddPool adds one to a cluster that exists.
func (c *Cluster) AddPool(ctx context.Context, pool Pool) error {
	if err := c.rancher.Client.Create(ctx, c.config(pool)); err != nil {
		return err
	}
	cluster := &provisioningv1.Cluster{ObjectMeta: c.meta(c.Name)}
	return c.update(ctx, cluster, func() {
		cluster.Spec.RKEConfig.MachinePools = append(cluster.Spec.RKEConfig.MachinePools, c.entry(pool))
	})
}

func (c *Cluster) credential() *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{
		Namespace: credentialsNamespace, Name: "cc-" + c.Name,
	}, StringData: map[string]string{
		"harvestercredentialConfig-kubeconfigContent": c.Project.Kubeconfig(),
		"harvestercredentialConfig-clusterType":       "imported",
		"harvestercredentialConfig-clusterId":         "c-" + c.Project.Namespace,
	}}
}

// RenewCredential puts the project's present token into the cloud credential.
func (c *Cluster) RenewCredential(ctx context.Context) error {
	return c.rancher.Client.Update(ctx, c.credential())
}

const formUserData = "#cloud-config\npackages:\n  - qemu-guest-agent\n"

func (c *Cluster) config(pool Pool) *unstructured.Unstructured {
	fields := map[string]string{
		"vmNamespace": c.Project.Namespace, "sshUser": "ops", "cpuCount": "2", "memorySize": "4",
		"diskInfo":    c.DiskInfo("img"),
		"networkInfo": fmt.Sprintf(`{"interfaces":[{"networkName":"%s/net-a","macAddress":""}]}`, c.Project.Namespace),
		"userData":    base64.StdEncoding.EncodeToString([]byte(formUserData)),
	}
	maps.Copy(fields, pool.Fields)
	config := c.configNamed(pool.Name)
	for name, value := range fields {
		config.Object[name] = value
	}
	return config
}

// DiskInfo is the field for one disk, made from an image of the project.
func (c *Cluster) DiskInfo(image string) string {
	return fmt.Sprintf(`{"disks":[{"imageName":"%s/%s","bootOrder":1,"size":40}]}`, c.Project.Namespace, image)
}

func (c *Cluster) configNamed(pool string) *unstructured.Unstructured {
	config := &unstructured.Unstructured{}
	config.SetGroupVersionKind(configKind)
	config.SetNamespace(Namespace)
	config.SetName("nc-" + c.Name + "-" + pool)
	return config
}

func (c *Cluster) update(ctx context.Context, object client.Object, change func()) error {
	return retry.RetryOnConflict(bed.ConflictBackoff, func() error {
		if err := c.rancher.Client.Get(ctx, client.ObjectKeyFromObject(object), object); err != nil {
			return err
		}
		change()
		return c.rancher.Client.Update(ctx, object)
	})
}

// ChangePool edits a pool in the Cluster object.
func (c *Cluster) ChangePool(ctx context.Context, name string, change func(*provisioningv1.RKEMachinePool)) error {
	cluster := &provisioningv1.Cluster{ObjectMeta: c.meta(c.Name)}
	return c.update(ctx, cluster, func() {
		pools := cluster.Spec.RKEConfig.MachinePools
		change(&pools[slices.IndexFunc(pools, func(pool provisioningv1.RKEMachinePool) bool {
			return pool.Name == name
		})])
	})
}

// Scale sets a pool's quantity.
func (c *Cluster) Scale(ctx context.Context, pool string, quantity int32) error {
	return c.ChangePool(ctx, pool, func(pool *provisioningv1.RKEMachinePool) { pool.Quantity = ptr.To(quantity) })
}

// SetField edits a pool's HarvesterConfig, for which Rancher replaces its machines.
func (c *Cluster) SetField(ctx context.Context, pool, field, value string) error {
	config := c.configNamed(pool)
	return c.update(ctx, config, func() { config.Object[field] = value })
}

// Delete asks Rancher to delete the cluster.
func (c *Cluster) Delete(ctx context.Context) error {
	return c.rancher.Client.Delete(ctx, &provisioningv1.Cluster{ObjectMeta: c.meta(c.Name)})
}
