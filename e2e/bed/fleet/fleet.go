// Package fleet stands in for Rancher where none of its controllers run: it writes the objects that they would hold.
package fleet

import (
	"context"
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	extensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
)

// Rancher's namespaces.
const (
	Workspace   = "fleet-default"
	Credentials = "cattle-global-data"
)

// Rancher's kinds.
var (
	Setting         = schema.GroupVersionKind{Group: "management.cattle.io", Version: "v3", Kind: "Setting"}
	NodeDriver      = Setting.GroupVersion().WithKind("NodeDriver")
	DynamicSchema   = Setting.GroupVersion().WithKind("DynamicSchema")
	Cluster         = schema.GroupVersionKind{Group: "provisioning.cattle.io", Version: "v1", Kind: "Cluster"}
	HarvesterConfig = schema.GroupVersionKind{
		Group:   "rke-machine-config.cattle.io",
		Version: "v1",
		Kind:    "HarvesterConfig",
	}
	HarvesterMachine = schema.GroupVersionKind{Group: "rke-machine.cattle.io", Version: "v1", Kind: "HarvesterMachine"}
)

// Fleet writes Rancher's objects.
type Fleet struct {
	// Machine is Cluster API's kind, in the version that this Rancher serves.
	Machine schema.GroupVersionKind

	bed *bed.Bed
}

// Start adds Rancher's namespaces, and its kinds with no schema.
// clusterAPI is v1beta1, or v1beta2 as from Rancher 2.14.
func Start(ctx context.Context, b *bed.Bed, clusterAPI string) (*Fleet, error) {
	f := &Fleet{
		bed:     b,
		Machine: schema.GroupVersionKind{Group: "cluster.x-k8s.io", Version: clusterAPI, Kind: "Machine"},
	}
	var crds []*extensionsv1.CustomResourceDefinition
	for _, kind := range []schema.GroupVersionKind{Setting, NodeDriver, DynamicSchema} {
		crds = append(crds, bed.OpenCRD(kind, extensionsv1.ClusterScoped))
	}
	crds = append(crds, bed.WithStatus(bed.OpenCRD(Cluster, extensionsv1.NamespaceScoped)))
	for _, kind := range []schema.GroupVersionKind{HarvesterConfig, HarvesterMachine, f.Machine} {
		crds = append(crds, bed.OpenCRD(kind, extensionsv1.NamespaceScoped))
	}
	for _, name := range []string{Workspace, Credentials, "cattle-system"} {
		if err := b.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}); err != nil {
			return nil, err
		}
	}
	return f, b.InstallCRDs(ctx, crds...)
}

// AddScalingKinds adds the kinds that stand between a cluster and its machines.
func (f *Fleet) AddScalingKinds(ctx context.Context) error {
	var crds []*extensionsv1.CustomResourceDefinition
	for _, kind := range []schema.GroupVersionKind{
		f.Machine.GroupVersion().WithKind("MachineDeployment"), f.Machine.GroupVersion().WithKind("MachineSet"),
		{Group: "rke.cattle.io", Version: "v1", Kind: "RKEControlPlane"},
	} {
		crds = append(crds, bed.OpenCRD(kind, extensionsv1.NamespaceScoped))
	}
	return f.bed.InstallCRDs(ctx, crds...)
}

// Object describes one from JSON, which is written as for fmt.Sprintf.
func Object(kind schema.GroupVersionKind, namespace, name, format string, args ...any) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	if err := json.Unmarshal(fmt.Appendf(nil, format, args...), &object.Object); err != nil {
		panic(err)
	}
	object.SetGroupVersionKind(kind)
	object.SetNamespace(namespace)
	object.SetName(name)
	return object
}

// Pool is a machine pool, with the fields of its HarvesterConfig.
type Pool struct {
	Name   string
	Fields map[string]string
}

func toJSON(value any) []byte {
	encoded, _ := json.Marshal(value)
	return encoded
}

// ClusterObjects describes a cluster, its HarvesterConfigs and its cloud credential.
func ClusterObjects(workspace, name, kubeconfig string, pools ...Pool) []client.Object {
	credential := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: Credentials, Name: "cc-" + workspace + "-" + name},
		StringData: map[string]string{
			"harvestercredentialConfig-kubeconfigContent": kubeconfig,
			"harvestercredentialConfig-clusterType":       "imported",
		},
	}
	objects := []client.Object{credential}
	var entries []json.RawMessage
	for _, pool := range pools {
		config := "nc-" + name + "-" + pool.Name
		objects = append(objects, Object(HarvesterConfig, workspace, config, "%s", toJSON(pool.Fields)))
		entries = append(entries,
			fmt.Appendf(nil, `{"name":%q,"machineConfigRef":{"kind":"HarvesterConfig","name":%q}}`, pool.Name, config))
	}
	return append(objects,
		Object(Cluster, workspace, name, `{"spec":{"cloudCredentialSecretName":%q,"rkeConfig":{"machinePools":%s}}}`,
			Credentials+":"+credential.Name, toJSON(entries)))
}

// RancherObjects describes a Rancher's version, and its active Harvester driver.
func RancherObjects() []client.Object {
	return []client.Object{
		Object(Setting, "", "server-version", `{"default":"v2.11.5","value":""}`),
		Object(NodeDriver, "", "harvester",
			`{"spec":{"url":"https://example.com/download/v1.0.2/docker-machine-driver-harvester-amd64.tar.gz"}}`),
		Object(DynamicSchema, "", "harvesterconfig",
			`{"spec":{"resourceFields":{"cpuCount":{"default":{"stringValue":"2"}}}}}`),
	}
}
