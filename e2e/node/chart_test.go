package node

import (
	"bufio"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	k8syaml "k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/chart"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/local"
)

const (
	builtIn = "Using the built-in docker-machine-driver-harvester "
	// ranchersScript is what Rancher's own download says in an image that has no curl.
	ranchersScript = "Curl failed"
	second         = "v0.0.0-second"
)

var ownObject = client.ObjectKey{Namespace: chart.DriverNamespace, Name: "harvester-driver"}

func repository() string { return host.Registry.Host + "/site/driver" }

func chartFolder() string { return filepath.Join(testBed.Root, "package", "chart") }

func firstValues() string {
	return "--set=image.repository=" + repository() + ",image.tag=1,imagePullSecrets[0].name=login"
}

func (f *fixture) push(driver, tag string) {
	require.NoError(f.t, f.rancher(driver, "install --push-only --image "+repository()+":"+tag).Err())
}

func (f *fixture) upgrade(args ...string) {
	f.t.Helper()
	f.helm(append([]string{"upgrade", "harvester-driver", chartFolder(), "--reuse-values", "--wait"}, args...)...)
}

func (f *fixture) scale(replicas int32) {
	deployment := &appsv1.Deployment{}
	deployment.Namespace, deployment.Name = ownObject.Namespace, ownObject.Name
	require.NoError(f.t, testBed.Change(f.ctx, deployment, func() { deployment.Spec.Replicas = ptr.To(replicas) }))
}

func (f *fixture) certificate() string {
	secret := &corev1.Secret{}
	require.NoError(f.t, testBed.Admin.Get(f.ctx, ownObject, secret))
	require.NotEmpty(f.t, secret.Data[corev1.TLSCertKey])
	return string(secret.Data[corev1.TLSCertKey])
}

func (f *fixture) webhookPods() (pods corev1.PodList) {
	require.NoError(f.t, testBed.Admin.List(f.ctx, &pods, chart.WebhookPods))
	return pods
}

func (f *fixture) awaitNoWebhook() {
	f.eventually(func() error {
		if len(f.webhookPods().Items) > 0 {
			return errors.New("the webhook still has pods")
		}
		return nil
	})
}

// awaitMetrics waits until the watcher's pod serves all the samples.
func (f *fixture) awaitMetrics(samples ...string) {
	f.t.Helper()
	f.eventually(func() error {
		text, err := chart.Metrics(f.ctx, testBed)
		for _, sample := range samples {
			if !strings.Contains(text, sample) {
				return errors.Join(err, errors.New("the watcher does not export "+sample))
			}
		}
		return nil
	})
}

func (f *fixture) mayGetSecret(namespace, name string) bool {
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: "system:serviceaccount:harvester-driver:harvester-driver",
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Namespace: namespace, Verb: "get", Resource: "secrets", Name: name,
		},
	}}
	require.NoError(f.t, testBed.Create(f.ctx, review))
	return review.Status.Allowed
}

// One story, since each step builds on the install before it.
func TestTheChartsLife(t *testing.T) {
	f := setUp(t, "helm3")
	secondDriver, err := testBed.BuildVersion(f.ctx, second)
	require.NoError(t, err)
	f.push(testBed.Driver(), "1")
	f.push(secondDriver, "2")

	t.Log("With no cluster named, it changes nothing")
	f.helm("install", "harvester-driver", chartFolder(), firstValues(), "--set=watch.interval=2s", "--wait")
	certificate := f.certificate()
	assert.Contains(t, f.create(f.ofCluster("staging")), ranchersScript)
	assert.True(t, f.mayGetSecret(chart.DriverNamespace, "harvester-driver"))
	assert.False(t, f.mayGetSecret(chart.DriverNamespace, "login") ||
		f.mayGetSecret("fleet-default", "harvester-driver"))
	f.eventually(func() error {
		budget := &policyv1.PodDisruptionBudget{}
		if err := testBed.Admin.Get(f.ctx, ownObject, budget); err != nil || budget.Status.DisruptionsAllowed == 1 {
			return err
		}
		return errors.New("the budget does not let exactly one pod go")
	})

	f.awaitMetrics("harvester_driver_webhook_up 1", `cluster_info{cluster="staging",driver="stock"`)

	t.Log("The canary's create and remove run this driver, and no other job does")
	f.upgrade("--set=clusters={staging}", "--set-string=overrides.staging.pools.web.options.vm-annotations=cost=$(HOME)")
	f.statusSays(0, "answers the API server")
	canary := f.ofCluster("staging")
	assert.Regexp(t, "(?s)"+builtIn+".*exit code 0$", f.create(canary))
	vm := &kubevirtv1.VirtualMachine{}
	require.NoError(t, testBed.Admin.Get(f.ctx, client.ObjectKey{Namespace: "lab", Name: canary.name}, vm))
	assert.Equal(t, "$(HOME)", vm.Annotations["cost"])
	assert.Regexp(t, "(?s)"+builtIn+".*Successfully removed.*exit code 0$", f.finish(f.start(canary, true)))
	left, err := project.Inventory(f.ctx)
	require.NoError(t, err)
	assert.Equal(t, []string{"ConfigMap/kube-root-ca.crt"}, left)
	assert.Contains(t, f.create(f.ofCluster("staging-eu")), ranchersScript)
	assert.Contains(t, f.create(f.machine("Amazonec2Machine", "staging")), ranchersScript)

	t.Log("Other drivers download through fetch, with a private CA")
	require.NoError(t, bed.WriteFiles(f.Home, map[string][]byte{"ca.pem": testBed.CA.PEM()}, 0o600))
	f.upgrade("--set=fetch.otherDrivers=true", "--set-file=fetch.caCert=ca.pem")
	assert.Regexp(t, "(?s)Installed /usr/local/bin/docker-machine-driver-other.*exit code 0$",
		f.create(f.machine("Amazonec2Machine", "shop")))

	t.Log("In an outage the canary's job waits, and the others run as Rancher wrote them")
	f.scale(0)
	f.awaitNoWebhook()
	waiting := f.start(f.ofCluster("staging"), false)
	f.statusSays(1, "WebhookDown", "waits for the webhook")
	assert.Contains(t, f.create(f.ofCluster("shop")), ranchersScript)
	assert.Contains(t, f.create(f.machine("Amazonec2Machine", "staging")), ranchersScript)
	assert.Empty(t, f.pods(waiting))
	f.awaitMetrics("harvester_driver_webhook_up 0", `waiting_jobs{cluster="staging",workspace="fleet-default"} 1`)
	f.scale(2)
	assert.Regexp(t, "(?s)"+builtIn+".*exit code 0$", f.finish(waiting))

	t.Log("A job that cannot pull its init container is named")
	f.upgrade("--set=clusters={staging,shop}", "--set=overrides.staging.image.tag=mistyped")
	stuck := f.start(f.ofCluster("staging"), false)
	f.statusSays(1, "is stuck on its init container, "+repository()+":mistyped", "To run the job again")
	f.delete(stuck)

	t.Log("An upgrade has a canary, and then replaces the webhook with no outage")
	f.upgrade("--set=overrides.staging.image.tag=2")
	assert.Contains(t, f.create(f.ofCluster("staging")), builtIn+second)
	assert.NotContains(t, f.create(f.ofCluster("shop")), second)
	f.upgrade("--set=image.tag=2", "--wait=false")
	for hasRolled := false; !hasRolled; {
		status := f.rancher(testBed.Driver(), "status -o json")
		require.Contains(t, status.Output, `"webhook": "answers"`)
		hasRolled = strings.Contains(status.Output, `"rolledOut": true`)
	}
	assert.Contains(t, f.create(f.ofCluster("shop")), builtIn+second)
	assert.Equal(t, certificate, f.certificate())

	t.Log("After an uninstall, jobs are Rancher's own again")
	f.helm("uninstall", "harvester-driver", "--wait")
	assert.Contains(t, f.create(f.ofCluster("staging")), ranchersScript)
	f.statusSays(0, "not installed")
	f.awaitNoWebhook()
}

func TestTheCommandsTryTheImageOnTheNode(t *testing.T) {
	f := setUp(t, "helm4")
	install := func(values string) local.Result {
		require.NoError(t, bed.WriteFiles(f.Home, map[string][]byte{"values.yaml": []byte(values)}, 0o600))
		return f.rancher(testBed.Driver(), "install --cluster staging --values values.yaml --image "+repository()+":1")
	}
	const pullAlways = "image: {pullPolicy: Always}\n" // The node may have the image from another test.
	require.Regexp(t, "JobImageUnusable: a job in fleet-default cannot pull .*imagePullSecrets",
		install(pullAlways).Output)
	f.statusSays(0, "not installed")
	require.NoError(t, install(pullAlways+"imagePullSecrets: [{name: login}]").Err())
	assert.Regexp(t, "(?s)"+builtIn+".*exit code 0$", f.create(f.ofCluster("staging")))
	require.NoError(t, f.rancher(testBed.Driver(), "uninstall --yes").Err())
	assert.Contains(t, f.create(f.ofCluster("staging")), ranchersScript)
	f.awaitNoWebhook()
}

// apply does what a GitOps tool does with the output of "helm template", and returns the objects.
func (f *fixture) apply(values ...string) (objects []client.Object) {
	text := f.helm(append([]string{"template", "any-name", chartFolder(), firstValues()}, values...)...)
	for documents := k8syaml.NewYAMLToJSONDecoder(bufio.NewReader(strings.NewReader(text))); ; {
		object := &unstructured.Unstructured{}
		err := documents.Decode(object)
		if errors.Is(err, io.EOF) {
			return objects
		}
		require.NoError(f.t, err)
		require.NoError(f.t, testBed.Admin.Patch(f.ctx, object, client.Apply, client.FieldOwner("gitops")))
		objects = append(objects, object)
	}
}

func TestTheChartWorksFromHelmTemplate(t *testing.T) {
	f := setUp(t, "helm4")
	f.push(testBed.Driver(), "1")
	f.apply("--set=clusters={shop}")
	f.statusSays(0, "answers the API server")
	certificate := f.certificate()
	objects := f.apply("--set=clusters={shop,staging}")
	assert.Regexp(t, "(?s)"+builtIn+".*exit code 0$", f.create(f.ofCluster("staging")))
	assert.Equal(t, certificate, f.certificate())
	assert.Contains(t, f.rancher(testBed.Driver(), "install --all").Output, "VariableTaken")

	for _, object := range objects {
		require.NoError(t, testBed.Admin.Delete(f.ctx, object))
	}
	f.awaitNoWebhook()
}
