package life

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/rancher"
)

// recordings are fixtures of diagnose's unit tests. They hold no Secret.
const recordings = "driver/internal/fleet/diagnose/testdata/life"

// source is where some kinds of object are read, each given as "group/version Kind".
type source struct {
	api, namespace string
	client         client.Client
	kinds          []string
}

func (c *cluster) sources() []source {
	return []source{
		{"rancher", rancher.Namespace, server.Client, []string{
			"provisioning.cattle.io/v1 Cluster", "rke.cattle.io/v1 RKEControlPlane",
			"rke-machine-config.cattle.io/v1 HarvesterConfig", "rke-machine.cattle.io/v1 HarvesterMachine",
			"cluster.x-k8s.io/v1beta1 MachineDeployment", "cluster.x-k8s.io/v1beta1 MachineSet",
			"cluster.x-k8s.io/v1beta1 Machine", "batch/v1 Job", "v1 Pod", "v1 Event",
		}},
		{"harvester", c.Project.Namespace, testBed.Admin, []string{
			"kubevirt.io/v1 VirtualMachine", "kubevirt.io/v1 VirtualMachineInstance",
			"v1 PersistentVolumeClaim", "v1 ConfigMap", "v1 Event", "storage.k8s.io/v1 StorageClass",
			"harvesterhci.io/v1beta1 VirtualMachineImage", "k8s.cni.cncf.io/v1 NetworkAttachmentDefinition",
		}},
		{"guest", "", c.rke2.API, []string{"v1 Node", "v1 Pod", "policy/v1 PodDisruptionBudget", "v1 Event"}},
	}
}

// record takes down the cluster's objects as they are now, one to a line. Only UPDATE=1 keeps the result.
func (c *cluster) record(name string) {
	var file bytes.Buffer
	lines := json.NewEncoder(&file)
	for _, from := range c.sources() {
		for _, kind := range from.kinds {
			for _, object := range c.list(from, kind) {
				mapping, err := from.client.RESTMapper().RESTMapping(object.GroupVersionKind().GroupKind())
				c.must(err)
				key := path.Join(object.GetNamespace(), mapping.Resource.Resource, object.GetName())
				trim(&object)
				c.must(lines.Encode(struct {
					API    string         `json:"api"`
					Key    string         `json:"key"`
					Object map[string]any `json:"object"`
				}{from.api, key, object.Object}))
			}
		}
	}
	header := fmt.Sprintf("{\"cluster\":%q,\"time\":%q}\n", c.Name, time.Now().UTC().Format(time.RFC3339))
	for _, secret := range []string{c.Project.Token(), "PRIVATE KEY", testBed.Root} {
		require.False(c.t, strings.Contains(file.String(), secret), "the recording holds %.12s", secret)
	}
	if os.Getenv("UPDATE") != "" {
		c.must(os.WriteFile(filepath.Join(testBed.Root, recordings, name+".jsonl"), []byte(header+file.String()), 0o644))
	}
}

// list leaves out other clusters' objects, and events that only tell of progress.
func (c *cluster) list(from source, kind string) (objects []unstructured.Unstructured) {
	version, kind, _ := strings.Cut(kind, " ")
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(schema.FromAPIVersionAndKind(version, kind+"List"))
	c.must(from.client.List(c.ctx, list, client.InNamespace(from.namespace)))
	for _, object := range list.Items {
		isOurs := from.api != "rancher" || strings.HasPrefix(strings.TrimPrefix(object.GetName(), "nc-"), c.Name)
		if isOurs && object.Object["type"] != "Normal" {
			objects = append(objects, object)
		}
	}
	return objects
}

// trim drops what is large and tells nothing of a cluster's state.
func trim(object *unstructured.Unstructured) {
	unused := [][]string{
		{"metadata", "managedFields"}, {"metadata", "resourceVersion"},
		{"metadata", "annotations", "objectset.rio.cattle.io/applied"},
		{"metadata", "annotations", "rke.cattle.io/cluster-spec"},
	}
	switch object.GetKind() {
	case "Job", "MachineDeployment", "MachineSet":
		unused = append(unused, []string{"spec", "template"})
	case "RKEControlPlane":
		unused = append(unused, []string{"status", "appliedSpec"})
	case "Cluster":
		pools, _, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "rkeConfig", "machinePools")
		for _, pool := range pools.([]any) {
			delete(pool.(map[string]any), "dynamicSchemaSpec")
		}
	}
	for _, field := range unused {
		unstructured.RemoveNestedField(object.Object, field...)
	}
}
