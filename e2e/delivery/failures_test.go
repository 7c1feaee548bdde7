package delivery

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/chart"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/local"
)

func TestWhatIsRefusedBeforeAnythingChanges(t *testing.T) {
	f := setUp(t, "helm3")
	install := "install" + f.prebuilt()
	f.fails("install", "--image is missing")
	f.fails("install --image machine:harvester", "REGISTRY/REPOSITORY:TAG")
	f.fails(install+" --cluster stagign", "ClusterMissing", "Did you mean staging?", "write fleet-default/stagign")
	f.fails(install+" --default guest-package=off", "Did you mean guest-packages?")
	f.fails(install+" --default guest-packages=sometimes", "InvalidOption", "sometimes")
	f.fails(install+" --default ip-range=192.0.2.10-192.0.2.20/24", "cannot be a default for the whole site")
	f.fails(install+" --all --values "+f.write("v.yaml", "overrides: {shop: {options: {ip-range: 192.0.2.10-}}}"),
		"in pool cp of cluster shop", "ip-range")
	f.fails(install+" --values "+f.write("v.yaml", "webhook: {replicas: 0}"), "HelmFailed", "replicas")
	f.fails(install+" --fetch-ca-cert "+f.write("bundle.pem", strings.Repeat(string(testBed.CA.PEM()), 200)),
		"the limit is 64")
	for _, command := range []string{install, "uninstall"} {
		f.ends(2, append(strings.Fields(command), "--cluster", ""), "--cluster needs a name")
	}

	f.setSetting("server-version", "value", "v2.10.3")
	f.fails(install, "Unsupported", "2.11 or later")
	f.setSetting("server-version", "value", "v2.16.0")
	f.writesNothing(install+" --dry-run", "Warning: Unsupported")
	f.setSetting("server-version", "value", "")

	f.add(fleet.ClusterObjects(fleet.Workspace, "new", "", fleet.Pool{
		Name: "gpu", Fields: map[string]string{"laterField": "{}"},
	})...)
	f.fails(install, "pool gpu of cluster new sets laterField")
	install += " --cluster shop"

	for says, status := range map[string]func(*corev1.Pod) corev1.PodStatus{
		"ErrImagePull: no auth": func(p *corev1.Pod) corev1.PodStatus { return bed.WaitingPod(p, "ErrImagePull", "no auth") },
		"exec format error":     func(p *corev1.Pod) corev1.PodStatus { return bed.EndedPod(p, 126, "exec format error") },
		"is Pending":            func(p *corev1.Pod) corev1.PodStatus { return bed.WaitingPod(p, "ContainerCreating", "") },
	} {
		f.locked(func() { f.probeStatus = status })
		f.fails(install+" --timeout 5s", "JobImageUnusable", says)
	}

	helm := filepath.Join(f.Home, "helm")
	require.NoError(t, os.Rename(helm, helm+"-away"))
	f.fails(install, "there is no helm on the PATH")
	require.NoError(t, os.Rename(helm+"-away", helm))

	f.upgradeRancher("--reuse-values", "--set", "features=multi-cluster-management=false")
	f.fails(install, "NotRancher", "Harvester's embedded")
}

func TestAWebhookThatDoesNotStartIsPutBack(t *testing.T) {
	f := setUp(t, "helm3")
	install := "install --cluster shop" + f.prebuilt()
	f.locked(func() {
		f.webhookCrashes = true
		f.probeStatus = func(p *corev1.Pod) corev1.PodStatus { return bed.EndedPod(p, 0, "") }
	})
	f.fails(install+" --timeout 5s", "WebhookDown", "CrashLoopBackOff", "everything was put back")
	assert.Empty(t, f.jobOf("shop"))

	f.locked(func() { f.webhookCrashes = false })
	operator.Intercept(func(w http.ResponseWriter, r *http.Request, call bed.Call, forward http.Handler) {
		if call.String() == "create deployments" {
			bed.WriteStatus(w, apierrors.NewBadRequest(`admission webhook "policy" denied the request`))
			return
		}
		forward.ServeHTTP(w, r)
	})
	f.fails(install, "HelmFailed", "policy", "everything was put back")
	assert.Empty(t, f.jobOf("shop"))
	operator.Intercept(nil)

	f.succeeds(install)
	f.locked(func() { f.webhookCrashes = true })
	f.fails("install --timeout 5s --cluster staging --values "+f.write("v.yaml", "image: {pullPolicy: Always}"),
		"everything was put back")
	assert.Equal(t, "this stock stock", f.drivers())
}

func TestAClusterCanGoBackWhileTheWebhookIsDown(t *testing.T) {
	f := setUp(t, "helm3")
	f.locked(func() { f.webhookCrashes = true })
	long := strings.Repeat("a", 63)
	f.succeeds("install --wait=false --cluster shop --cluster staging --cluster fleet-default/" + long + f.prebuilt())
	f.fails("status", "WebhookDown", "the install names cluster fleet-default/"+long)
	assert.True(t, f.waits(long[:57]+"-bbbbb"), "Rancher has cut this name")
	assert.False(t, f.waits("shopping-web-aaaaa-bbbbb"))
	assert.True(t, f.waits(machineOf("staging")))

	f.succeeds("uninstall --yes --cluster staging --cluster " + long)
	assert.Empty(t, f.jobOf("staging"))
	assert.True(t, f.waits(machineOf("shop")))
	assert.NotContains(t, f.values(), long)
}

// waits reports whether the API server refuses the pod of a machine's job.
func (f *fixture) waits(machine string) bool {
	pod := fleet.PodOf(fleet.Job("HarvesterMachine", machine, baseImage, true))
	pod.GenerateName = "any-"
	return testBed.Admin.Create(f.ctx, pod, client.DryRunAll) != nil
}

// onlyWait expects that of all these pools, given as CLUSTER-POOL, just the jobs of the first ones wait.
func (f *fixture) onlyWait(waiting, running []string) {
	f.t.Helper()
	require.NoError(f.t, bed.Eventually(f.ctx, 10*time.Second, func() error {
		for _, stem := range slices.Concat(waiting, running) {
			name := stem + "-x7k2p-"
			if name = name[:min(len(name), 58)] + "q9z4m"; f.waits(name) != slices.Contains(waiting, stem) {
				return fmt.Errorf("the job of %s does the wrong thing", name)
			}
		}
		return nil
	}))
}

func TestOnlyChosenClustersWaitAfterAnInstallForAll(t *testing.T) {
	f := setUp(t, "helm3")
	long := "depot-" + strings.Repeat("x", 44)
	addCluster := func(name string, pools ...string) {
		var all []fleet.Pool
		for _, pool := range pools {
			all = append(all, fleet.Pool{Name: pool, Fields: map[string]string{
				"vmNamespace": viewer.Namespace, "imageName": "img", "diskSize": "20", "networkName": "net-a",
			}})
		}
		for _, object := range fleet.ClusterObjects(fleet.Workspace, name, viewer.Kubeconfig(), all...) {
			// Two pools whose machines are named alike share their config here.
			stored := object.DeepCopyObject().(client.Object)
			if testBed.Admin.Get(f.ctx, client.ObjectKeyFromObject(object), stored) != nil {
				f.add(object)
			}
		}
	}
	addCluster("bank", "control-plane", "eu-db")
	addCluster("bank-eu", "db", "web")
	addCluster(long, "web")
	f.locked(func() { f.webhookCrashes = true })
	f.succeeds("install --wait=false" + f.prebuilt())
	f.onlyWait([]string{"shop-web", "shop-eu-web", "bank-control-plane", long + "-web", "later-web"}, nil)

	assert.NotContains(t, f.succeeds("uninstall --yes --cluster shop --cluster "+long), "still wait")
	f.onlyWait([]string{"shop-eu-web", "later-web"}, []string{"shop-web", "shop-cp", "shop-later", long + "-web"})
	f.succeeds("uninstall --yes --cluster bank", "Cluster bank, pool eu-db: its jobs still wait")
	f.onlyWait([]string{"bank-eu-db", "bank-eu-web"}, []string{"bank-control-plane"})

	f.succeeds("install --wait=false --yes --values " +
		f.write("v.yaml", "{allClusters: false, exceptClusters: null, clusters: [shop, bank]}"))
	f.onlyWait([]string{"shop-web", "bank-eu-db", "bank-control-plane"},
		[]string{"shop-eu-web", "bank-eu-web", "later-web"})

	// A chosen pool that is made later, and is named like those of a cluster that was given back.
	f.locked(func() { f.webhookCrashes = false })
	f.succeeds("uninstall --yes")
	f.succeeds("install --values " + f.write("v.yaml", "{allClusters: true, exceptClusters: [bank-eu]}") + f.prebuilt())
	f.succeeds("install --values " + f.write("v.yaml", "exceptClusters: [bank-eu, till-eu]"))
	addCluster("till", "eu-web")
	f.add(records.MachineObjects(fleet.Machine{Cluster: "till", Pool: "eu-web", Name: "till-eu-web-x7k2p-q9z4m"})...)
	pod := fleet.PodOf(fleet.Job("HarvesterMachine", "till-eu-web-x7k2p-q9z4m", baseImage, true))
	require.NoError(t, testBed.Admin.Create(f.ctx, pod, client.DryRunAll))
	assert.NotEmpty(t, pod.Spec.InitContainers, "a webhook that is up goes by the machine's label")
	f.fails("status", "pool eu-web of cluster till are named like")
	f.succeeds("install --cluster till", `knownPools.till=["eu-web"]`)
	assert.NotContains(t, f.ends(1, []string{"status"}), "are named like")
}

func TestWhatSomeoneHasBrokenIsNoticedOrMended(t *testing.T) {
	f := setUp(t, "helm3")
	f.succeeds("install --cluster shop" + f.prebuilt())
	own := metav1.ObjectMeta{Namespace: chart.DriverNamespace, Name: "harvester-driver"}

	// As "kubectl replace" would leave them.
	secret := &corev1.Secret{ObjectMeta: own}
	registration := &admissionregistrationv1.MutatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: own.Name}}
	require.NoError(t, testBed.Change(f.ctx, secret, func() { secret.Data = nil }))
	require.NoError(t, testBed.Change(f.ctx, registration, func() { registration.Webhooks[0].ClientConfig.CABundle = nil }))
	require.NoError(t, bed.Eventually(f.ctx, time.Minute, func() error { return local.Execute(f.command(f.ctx, "status")).Err() }))
	assert.NotEmpty(t, f.jobOf("shop")["image"])

	require.NoError(t, testBed.Admin.Delete(f.ctx, registration))
	f.fails("status", "InstallAltered", "every job gets the stock driver", "shop     stock")
	f.succeeds("install")
	assert.Equal(t, "this stock stock", f.drivers())

	config := &corev1.ConfigMap{ObjectMeta: own}
	require.NoError(t, testBed.Admin.Delete(f.ctx, config))
	f.fails("status", "InstallAltered", "its ConfigMap is missing")
	f.succeeds("install")
	assert.Equal(t, "this stock stock", f.drivers())

	require.NoError(t, testBed.Change(f.ctx, config, func() { config.Labels["objectset.rio.cattle.io/hash"] = "1" }))
	f.fails("install --all", "VariableTaken", "applied by Fleet")
	f.fails("uninstall --yes", "VariableTaken")
	f.writesNothing("uninstall --cluster shop --dry-run", "Warning: VariableTaken", "Cluster shop, pool web")
}
