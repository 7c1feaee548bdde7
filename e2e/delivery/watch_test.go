package delivery

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/local"
)

var rightsWords = regexp.MustCompile(`^(\S+) ([a-z]+)\.?([^/ ]*)/?(\S*) ?(\S*)$`)

// watcherMay takes a right as kubectl auth can-i does: VERB RESOURCE[.GROUP][/SUBRESOURCE] [NAME].
func (f *fixture) watcherMay(right string) bool {
	words := rightsWords.FindStringSubmatch(right)
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: "system:serviceaccount:harvester-driver:harvester-driver-watch",
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Namespace: fleet.Workspace,
			Verb:      words[1], Resource: words[2], Group: words[3], Subresource: words[4], Name: words[5],
		},
	}}
	require.NoError(f.t, testBed.Create(f.ctx, review))
	return review.Status.Allowed
}

func TestTheWatchersRightsFollowItsValues(t *testing.T) {
	f := setUp(t, "helm4")
	const machines = "harvestermachines.rke-machine.cattle.io"
	repairs := []string{"delete jobs.batch", "patch " + machines + "/status"}
	credentials := []string{"get secrets", "get pods/log"}
	has := func(rights []string, wanted bool) {
		t.Helper()
		for _, right := range rights {
			assert.Equal(t, wanted, f.watcherMay(right), right)
		}
	}
	never := []string{
		"list secrets", "watch secrets", "create pods", "patch pods", "create pods/exec", "create jobs.batch",
		"patch jobs.batch", "patch " + machines, "update " + machines, "patch clusters.provisioning.cattle.io",
		"create configmaps", "list configmaps", "get configmaps other", "patch configmaps harvester-driver",
		"create serviceaccounts/token", "get nodes/proxy",
	}
	f.succeeds("install --cluster shop" + f.prebuilt())
	has(append(repairs, "patch configmaps provisioning-log"), true)
	has(append(never, credentials...), false)

	f.succeeds("install --values " + f.write("v.yaml", "watch: {repair: false, credentials: true}"))
	has(credentials, true)
	has(append(never, repairs...), false)
}

func TestTheWatchersConditionsGoWithIt(t *testing.T) {
	f := setUp(t, "helm3")
	// The watcher leaves a cluster alone that has no Harvester pool.
	cluster := fleet.Object(fleet.Cluster, fleet.Workspace, "other", "{}")
	f.add(cluster)
	removes := func(line string) {
		t.Helper()
		require.NoError(t, testBed.Admin.Status().Patch(f.ctx, cluster, client.RawPatch(types.MergePatchType,
			[]byte(`{"status": {"conditions": [{"type": "Ready", "new": 1}, {"type": "HarvesterProblem"}]}}`))))
		f.succeeds(line, "Cluster other: remove the condition HarvesterProblem")
		require.NoError(t, testBed.Admin.Get(f.ctx, client.ObjectKeyFromObject(cluster), cluster))
		status, _ := yaml.Marshal(cluster.Object["status"])
		assert.YAMLEq(t, "conditions: [{type: Ready, new: 1}]", string(status))
	}
	f.succeeds("install --cluster shop" + f.prebuilt())
	removes("install --values " + f.write("v.yaml", "watch: {enabled: false}"))
	assert.False(t, f.watcherMay("list pods"))
	removes("uninstall --yes")
	removes("uninstall") // As after helm uninstall.
}

// ruleGroups returns the part of a PrometheusRule that Prometheus reads.
func ruleGroups(t *testing.T, documents string) string {
	for document := range strings.SplitSeq(documents, "\n---") {
		if strings.Contains(document, "kind: PrometheusRule") {
			var rule struct{ Spec map[string]any }
			require.NoError(t, yaml.Unmarshal([]byte(document), &rule))
			groups, _ := yaml.Marshal(rule.Spec)
			return string(groups)
		}
	}
	require.FailNow(t, "there is no PrometheusRule", documents)
	return ""
}

func TestPromtoolCoversEachAlert(t *testing.T) {
	f := setUp(t, "helm4")
	rendered := f.Helm(f.ctx, "template", "any", filepath.Join(testBed.Root, "package", "chart"),
		"--set=image.repository=r,image.tag=1,watch.serviceMonitor.enabled=true,watch.prometheusRule.enabled=true",
		"--set=watch.serviceMonitor.labels.release=monitoring")
	require.NoError(t, rendered.Err())
	assert.Regexp(t, `kind: ServiceMonitor\nmetadata:\n(  .*\n)*    release: monitoring\n`, rendered.Output)
	rules, tests := ruleGroups(t, rendered.Output), f.read("testdata", "alerts_test.yaml")
	f.write("rules.yaml", rules)
	result := local.Execute(exec.Command(testBed.Tool("promtool"), "test", "rules", f.write("tests.yaml", tests)))
	require.NoError(t, result.Err())

	alerts := regexp.MustCompile(`alert: (\w+)`).FindAllStringSubmatch(rules, -1)
	require.NotEmpty(t, alerts)
	for _, alert := range alerts {
		assert.Contains(t, tests, `alertname="`+alert[1]+`"`)
		assert.Contains(t, rules, "docs/monitoring.md#"+strings.ToLower(alert[1])+"\n")
		assert.Contains(t, f.read(testBed.Root, "docs", "monitoring.md"), "\n### "+alert[1]+"\n")
	}
	_, separate, _ := strings.Cut(ruleGroups(t, f.read(testBed.Root, "package", "watcher-missing.yaml")), "rules:\n")
	assert.Contains(t, rules, separate)
}
