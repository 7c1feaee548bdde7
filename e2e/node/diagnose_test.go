package node

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/node"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/local"
)

// shape is what Kubernetes itself has made of an object. The unit tests of diagnose build their clusters from these.
type shape struct {
	Status any     `json:"status"`
	Events []event `json:"events,omitempty"`
	Taints any     `json:"taints,omitempty"`
}

type event struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

// observation is the test's progress.
type observation struct {
	*fixture
	shapes map[string]shape
}

// start makes a pod in kube-system, from changes to one that sleeps.
func (o observation) start(name, ofPod, ofContainer string) {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: name}}
	container := corev1.Container{Name: "main", Image: host.JobImage, Command: []string{"sleep", "3600"}}
	require.NoError(o.t, yaml.UnmarshalStrict([]byte(ofContainer), &container))
	require.NoError(o.t, yaml.UnmarshalStrict([]byte(strings.ReplaceAll(ofPod, "IMAGE", host.JobImage)), &pod.Spec))
	pod.Spec.Containers, pod.Spec.DNSPolicy = []corev1.Container{container}, corev1.DNSDefault
	require.NoError(o.t, testBed.Create(o.ctx, pod))
	o.t.Cleanup(func() {
		assert.NoError(o.t, testBed.Admin.Delete(context.Background(), pod, client.GracePeriodSeconds(0)))
	})
}

func (o observation) warnings(name string) (found []event) {
	var events corev1.EventList
	require.NoError(o.t, testBed.Admin.List(o.ctx, &events,
		client.MatchingFields{"involvedObject.name": name, "type": corev1.EventTypeWarning}))
	for _, e := range events.Items {
		found = append(found, event{e.Reason, e.Message})
	}
	return found
}

// record waits until an object's shape has all the texts.
func (o observation) record(as, name string, object client.Object, texts ...string) {
	o.t.Helper()
	o.eventually(func() error {
		key := client.ObjectKey{Namespace: metav1.NamespaceSystem, Name: name}
		require.NoError(o.t, testBed.Admin.Get(o.ctx, key, object))
		seen := shape{Events: o.warnings(name)}
		switch object := object.(type) {
		case *corev1.Pod:
			seen.Status = essence(object.Status)
		case *batchv1.Job:
			seen.Status = object.Status
		case *corev1.Node:
			seen = shape{Status: map[string]any{"conditions": object.Status.Conditions}, Taints: object.Spec.Taints}
		}
		o.shapes[as] = seen
		text := fmt.Sprintf("%+v", seen)
		if slices.ContainsFunc(texts, func(wanted string) bool { return !strings.Contains(text, wanted) }) {
			return errors.New(text)
		}
		return nil
	})
}

// essence leaves out the IDs, addresses and mounts, and the conditions that hold.
func essence(status corev1.PodStatus) corev1.PodStatus {
	for _, containers := range [][]corev1.ContainerStatus{status.InitContainerStatuses, status.ContainerStatuses} {
		for i := range containers {
			containers[i].ContainerID, containers[i].ImageID, containers[i].VolumeMounts = "", "", nil
		}
	}
	return corev1.PodStatus{
		Phase: status.Phase, InitContainerStatuses: status.InitContainerStatuses,
		ContainerStatuses: status.ContainerStatuses,
		Conditions:        slices.DeleteFunc(status.Conditions, func(c corev1.PodCondition) bool { return c.Status == corev1.ConditionTrue }),
	}
}

func (o observation) recordPod(name string, texts ...string) {
	o.t.Helper()
	o.record(name, name, &corev1.Pod{}, texts...)
}

func (o observation) diagnoses(texts ...string) {
	o.t.Helper()
	o.eventually(func() error {
		command := o.Command(o.ctx, testBed.Driver(), "diagnose", "--guest-kubeconfig", "guest.yaml")
		output := local.Execute(command).Output
		if slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(output, text) }) {
			return errors.New(output)
		}
		o.t.Log("\n" + output)
		return nil
	})
}

func (o observation) taint(taints ...corev1.Taint) {
	own := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: node.Name}}
	require.NoError(o.t, testBed.Change(o.ctx, own, func() { own.Spec.Taints = taints }))
}

// With UPDATE=1 this also rewrites the shapes that the unit tests use.
func TestDiagnoseQuotesARealKubeletAndScheduler(t *testing.T) {
	o := observation{setUp(t, "helm4"), map[string]shape{}}
	admin, err := testBed.NewProject(o.ctx, "guest-admin")
	require.NoError(t, err)
	require.NoError(t, admin.Grant(o.ctx, "cluster-admin"))
	admin.Intercept(bed.ClockAhead(5 * time.Minute)) // A new pod has that long to start.
	require.NoError(t, bed.WriteFiles(o.Home, map[string][]byte{"guest.yaml": []byte(admin.Kubeconfig())}, 0o600))
	o.record("ready", node.Name, &corev1.Node{})
	o.addNodeWithoutKubelet("node-2")
	o.breakPods()
	o.record("silent", "node-2", &corev1.Node{}, "NodeStatusUnknown", "NoSchedule")
	o.diagnoses(
		"node node-2 is not ready: Kubelet stopped posting node status",
		"pod kube-system/unmounted on node node-1 is ContainerCreating", "/no/such/file is not a file",
		"pod kube-system/crashing on node node-1 is crashing", "FATAL cannot go on with token=[hidden]",
		"pod kube-system/init-crashing on node node-1 is crashing", "no such module",
		"pod kube-system/no-image on node node-1 is ", "registry",
		`secret "absent" not found`)

	o.taint(corev1.Taint{Key: "node.cloudprovider.kubernetes.io/uninitialized", Value: "true", Effect: "NoSchedule"})
	o.start("tainted", "{}", "{}")
	o.recordPod("tainted", "Unschedulable", "FailedScheduling")
	o.diagnoses("Cause: CloudProviderAbsent", "FATAL cannot go on", "skipped VMs in Harvester")
	o.taint()

	plug, err := host.UnplugCNI()
	require.NoError(t, err)
	o.record("no-cni", node.Name, &corev1.Node{}, "NetworkReady=false", "NoSchedule")
	o.start("no-network", "{nodeName: node-1}", "{}")
	o.recordPod("no-network", "NetworkNotReady")
	o.diagnoses("node node-1 is not ready", "cni plugin not initialized")
	require.NoError(t, plug())

	if os.Getenv("UPDATE") != "" {
		recorded, err := yaml.Marshal(o.shapes)
		require.NoError(t, err)
		text := "# Recorded from a real kubelet, scheduler and controller manager by: UPDATE=1 make test-node\n" +
			strings.ReplaceAll(string(recorded), host.Registry.Host, "registry.example.com")
		file := filepath.Join(testBed.Root, "driver/internal/fleet/diagnose/testdata/shapes.yaml")
		require.NoError(t, os.WriteFile(file, []byte(text), 0o644))
	}
}

func (o observation) addNodeWithoutKubelet(name string) {
	own := &corev1.Node{}
	require.NoError(o.t, testBed.Admin.Get(o.ctx, client.ObjectKey{Name: node.Name}, own))
	require.NoError(o.t, testBed.Create(o.ctx, &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Status: corev1.NodeStatus{
			Conditions: own.Status.Conditions,
			Addresses:  []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: "192.0.2.254"}},
		},
	}))
	require.NoError(o.t, testBed.StartControllers("node-lifecycle-controller"))
}

func (o observation) breakPods() {
	o.start("running", "{}", "{}")
	o.start("completed", "{restartPolicy: OnFailure}", `{command: ["true"]}`)
	o.start("unmounted", "{volumes: [{name: cloud-config, hostPath: {path: /no/such/file, type: File}}]}",
		"{volumeMounts: [{name: cloud-config, mountPath: /config}]}")
	o.start("crashing", "{}", `{command: [sh, -c, "echo starting; echo FATAL cannot go on with token=abc123def; exit 1"]}`)
	o.start("init-crashing",
		`{initContainers: [{name: prepare, image: "IMAGE", command: [sh, -c, "echo no such module; exit 1"]}]}`, "{}")
	o.start("no-image", "{}", fmt.Sprintf("{image: %q}", host.Registry.Host+"/absent:1"))
	o.start("no-secret", "{}", "{envFrom: [{secretRef: {name: absent}}]}")
	o.start("unready", "{}", `{readinessProbe: {exec: {command: ["false"]}, periodSeconds: 1}}`)
	o.start("too-large", "{}", `{resources: {requests: {cpu: "500"}}}`)
	refused := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: "helm-install-refused"}}
	refused.Spec.Template.Spec = corev1.PodSpec{
		ServiceAccountName: "absent", RestartPolicy: corev1.RestartPolicyOnFailure,
		Containers: []corev1.Container{{Name: "helm", Image: host.JobImage}},
	}
	require.NoError(o.t, testBed.Create(o.ctx, refused))

	o.recordPod("running", "Ready:true")
	o.recordPod("completed", "Succeeded")
	o.recordPod("unmounted", "FailedMount", "ContainerCreating")
	o.recordPod("no-image", "ImagePullBackOff")
	o.recordPod("no-secret", "CreateContainerConfigError")
	o.recordPod("unready", "Unhealthy")
	o.recordPod("too-large", "Insufficient cpu", "FailedScheduling")
	o.recordPod("crashing", "CrashLoopBackOff", "RestartCount:3")
	o.recordPod("init-crashing", "RestartCount:3")
	o.record("refused", refused.Name, &batchv1.Job{}, "FailedCreate")
}
