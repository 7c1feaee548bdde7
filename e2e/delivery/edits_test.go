package delivery

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/chart"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/local"
)

func named(namespace string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: "harvester-driver"}
}

func webhookDeployment() *appsv1.Deployment {
	return &appsv1.Deployment{ObjectMeta: named(chart.DriverNamespace)}
}

// edit sets one field, as kubectl would. With no path it deletes the object.
func (f *fixture) edit(object client.Object, path, value string) {
	f.t.Helper()
	if path == "" {
		require.NoError(f.t, testBed.Admin.Delete(f.ctx, object))
		return
	}
	patch := fmt.Appendf(nil, `[{"op": "add", "path": %q, "value": %s}]`, path, value)
	require.NoError(f.t, testBed.Admin.Patch(f.ctx, object, client.RawPatch(types.JSONPatchType, patch),
		client.FieldOwner("kubectl")))
}

func TestAnEditThatWeakensTheInstallIsNamedAndUndone(t *testing.T) {
	hooks := &admissionregistrationv1.MutatingWebhookConfiguration{ObjectMeta: named("")}
	config := &corev1.ConfigMap{ObjectMeta: named(chart.DriverNamespace)}
	type edit struct {
		object            client.Object
		path, value, says string
	}
	edits := []edit{
		{webhookDeployment(), "/spec/replicas", "1", "was scaled from 2 to 1"},
		{hooks, "/webhooks/0/namespaceSelector", `{"matchLabels": {"a": "b"}}`, "the namespaceSelector of its hook"},
		{hooks, "/webhooks/0/failurePolicy", `"Ignore"`, "the failurePolicy of its hook"},
		{hooks, "/webhooks/0/matchConditions/-", `{"name": "a", "expression": "false"}`, "the matchConditions"},
		{hooks, "/webhooks/0/matchConditions/0/expression", `"false"`, "the matchConditions"},
		{hooks, "/webhooks/0/objectSelector/matchLabels/a", `"b"`, "the objectSelector"},
		{config, "/data/values.json", `"{}"`, "edited by hand"},
		{config, "/data/values.json", `"{"`, "holds no values that can be read"},
		{&corev1.ConfigMap{ObjectMeta: named(chart.Namespace)}, "", "", "Rancher's backup lacks them"},
		{&admissionregistrationv1.ValidatingWebhookConfiguration{ObjectMeta: named("")}, "", "", "saved unchecked"},
		{webhookDeployment(), "/spec/paused", "true", "is paused"},
		{&rbacv1.ClusterRoleBinding{ObjectMeta: named("")}, "", "", "WebhookDown"},
	}
	for helm, edits := range map[string][]edit{"helm3": edits[:2], "helm4": edits} {
		t.Run(helm, func(t *testing.T) {
			f := setUp(t, helm)
			f.succeeds("install --cluster shop --cluster staging" + f.prebuilt())
			f.edit(webhookDeployment(), "/spec/replicas", "3")
			f.succeeds("uninstall --cluster staging --yes")
			values := f.values()
			for _, e := range edits {
				f.edit(e.object, e.path, e.value)
				require.NoError(t, bed.Eventually(f.ctx, 20*time.Second, func() error {
					if local.Execute(f.command(f.ctx, "status")).ExitCode == 0 {
						return fmt.Errorf("status passes, though it should say: %s", e.says)
					}
					return nil
				}))
				f.fails("status", e.says)
				f.succeeds("install", "Done: this driver creates and removes the machines of shop.")
				require.Equal(t, "this stock stock", f.drivers(), e.says)
				require.Equal(t, values, f.values(), e.says)
			}
		})
	}
}

func TestInstallAsksBeforeAClusterGoesBack(t *testing.T) {
	f := setUp(t, "helm3")
	f.succeeds("install --cluster shop --cluster staging" + f.prebuilt())
	shorter := "install --values " + f.write("v.yaml", "clusters: [staging]")
	f.fails(shorter, "Cluster shop, pool web: the pool has options that the stock driver ignores", "[y/N]", "Declined")
	f.succeeds(shorter + " --yes")
	assert.Equal(t, "stock stock this", f.drivers())
}

func TestHelmRefusesValuesThatItWouldChangeOrMustNotStore(t *testing.T) {
	key := string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: []byte("very secret")}))
	both := string(testBed.CA.PEM()) + key
	encoded := base64.StdEncoding.EncodeToString([]byte(both))
	for _, helm := range []string{"helm3", "helm4"} {
		f := &fixture{t: t, ctx: t.Context()}
		var err error
		f.Computer, err = chart.NewComputer(testBed, images, helm, operator.Kubeconfig())
		require.NoError(t, err)
		render := func(values string) local.Result {
			return f.Helm(f.ctx, "template", filepath.Join(testBed.Root, "package", "chart"),
				"--set", "image.repository=r", "--values", f.write("tag.yaml", "image: {tag: 1}"),
				"--values", f.write("v.yaml", values))
		}
		for values, says := range map[string]string{
			"image: {tag: 1.10}":                                     "image/tag",
			"defaults: {vm-labels: {version: 1.10}}":                 "vm-labels/version",
			"defaults: {vm-labels: {gpu: yes}}":                      "vm-labels/gpu",
			"overrides: {a: {options: {dns-search: no}}}":            "dns-search",
			"overrides: {a: {pools: {b: {options: {dns: [1.10]}}}}}": "dns/0",
			fmt.Sprintf("harvester: {caCert: %q}", both):             "harvester.caCert holds a private key",
			fmt.Sprintf("harvester: {caCert: %q}", key):              "harvester.caCert holds a private key",
			"fetch: {caCert: " + encoded + "}":                       "fetch.caCert holds a private key",
			"fetch: {caCert: ca.pem}":                                "fetch.caCert holds no certificate",
		} {
			result := render(values)
			assert.NotZero(t, result.ExitCode, values)
			assert.Contains(t, result.Output, says)
			assert.NotContains(t, result.Output, base64.StdEncoding.EncodeToString([]byte("very secret")))
		}
		accepted := render("defaults: {spread: off, vm-labels: {rack: 12}, vm-patch: {a: 1.5}}\n" +
			"harvester: {caCert: " + base64.StdEncoding.EncodeToString(testBed.CA.PEM()) + "}")
		assert.NoError(t, accepted.Err())
	}
}

func TestTheWebhookCanUseItsNodesNetwork(t *testing.T) {
	f := setUp(t, "helm3")
	f.succeeds("install --cluster shop" + f.prebuilt())
	f.succeeds("install --values " + f.write("v.yaml", "webhook: {hostNetwork: true, port: 10260}"))
	assert.Equal(t, "this stock stock", f.drivers())
	d := webhookDeployment()
	require.NoError(t, testBed.Admin.Get(f.ctx, client.ObjectKeyFromObject(d), d))
	assert.True(t, d.Spec.Template.Spec.HostNetwork)
	assert.EqualValues(t, 10260, d.Spec.Template.Spec.Containers[0].Ports[0].ContainerPort)
	assert.Contains(t, d.Spec.Template.Spec.Containers[0].Args, "--listen=:10260")
	assert.Zero(t, d.Spec.Strategy.RollingUpdate.MaxSurge.IntValue(), "a third pod would find its port taken")
}
