package install

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/values"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/webhook"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

const (
	// sumAnnotation has the SHA-256 of the values, on each ConfigMap and the registration that one run of Helm wrote.
	sumAnnotation = "docker-machine-driver-harvester/values"
	// formatAnnotation is on the same objects. The charts before the watcher wrote none.
	formatAnnotation = "docker-machine-driver-harvester/format"
	// conditionAnnotation has the SHA-256 of the hook's match condition. The chart of 2be0609 had none, and no backup.
	conditionAnnotation = "docker-machine-driver-harvester/condition"
)

func sumOf(text []byte) string { return fmt.Sprintf("%x", sha256.Sum256(text)) }

// isIntact reports whether a ConfigMap still has the values that Helm wrote.
func isIntact(config *corev1.ConfigMap) bool {
	return config != nil && config.Annotations[sumAnnotation] == sumOf(values.JSONOf(config))
}

// isFromEarlierRelease reports whether the next install will upgrade the chart even if no value changes.
func (c *chart) isFromEarlierRelease() bool {
	return c.registration != nil && c.registration.Annotations[conditionAnnotation] == ""
}

// alteration returns what keeps the applied values from taking effect, such as a missing or edited object, or nil.
func (s *site) alteration() error {
	c := s.chart
	switch {
	case c.metadata() == nil:
		return nil
	case c.isLost():
		lost := problem.New(problem.InstallLost,
			"the Helm release %s in namespace %s is missing, so every cluster uses the stock driver; ConfigMap %s/%s has its values",
			c.release(), c.namespace, rancher.SystemNamespace, values.Name)
		if c.owner() != "" {
			lost.Advise("It was applied by %s. %s", c.owner(), changeItInOwner)
		}
		return lost
	}
	what := c.missingPart()
	if what == "" {
		what = cmp.Or(c.weakenedHook(s.chosenBy(c.values)), c.weakenedDeployment())
	}
	if what == "" {
		return nil
	}
	return problem.New(problem.InstallAltered, "the chart in namespace %s is damaged: %s", c.namespace, what)
}

func (c *chart) missingPart() string {
	switch {
	case c.registration == nil:
		return "its MutatingWebhookConfiguration is missing, so every job gets the stock driver"
	case c.config == nil:
		return "its ConfigMap is missing, so the chosen clusters' jobs wait"
	case c.values == nil:
		return "its ConfigMap holds no values that can be read, so the chosen clusters' jobs wait"
	case !isIntact(c.config):
		return "the values in its ConfigMap were edited by hand"
	case c.config.Annotations[sumAnnotation] != c.registration.Annotations[sumAnnotation]:
		return "its ConfigMap and its MutatingWebhookConfiguration were made from different values"
	case c.webhook == nil:
		return "its Deployment is missing, so the chosen clusters' jobs wait"
	case c.poolHookErr == nil && (c.poolHook == nil || len(c.poolHook.Webhooks) == 0):
		return "its ValidatingWebhookConfiguration is missing, so pools are saved unchecked"
	case !c.isFromEarlierRelease() && (c.backup == nil || !maps.Equal(c.backup.Data, c.config.Data)):
		return fmt.Sprintf("ConfigMap %s/%s is missing or has other values, so Rancher's backup lacks them",
			rancher.SystemNamespace, values.Name)
	default:
		return ""
	}
}

// weakenedHook returns why a chosen cluster's job might get the stock driver, or "".
func (c *chart) weakenedHook(chosen []*rancher.Cluster) string {
	hooks := map[string]*admissionv1.MutatingWebhook{}
	for _, hook := range c.registration.Webhooks {
		hooks[hook.Name] = &hook
	}
	for name, isNeeded := range map[string]bool{
		webhook.ChosenHook:   true,
		webhook.UnchosenHook: !c.isFromEarlierRelease(),
		webhook.OthersHook:   c.values.Fetch.OtherDrivers,
	} {
		if isNeeded && hooks[name] == nil {
			return "its hook " + name + " is missing"
		}
	}
	hook, field := hooks[webhook.ChosenHook], ""
	leavesOut := func(cluster *rancher.Cluster) bool {
		return !selects(hook.NamespaceSelector, labels.Set{corev1.LabelMetadataName: cluster.Namespace})
	}
	isEdited := func(condition admissionv1.MatchCondition) bool {
		wanted := c.registration.Annotations[conditionAnnotation]
		return !c.isFromEarlierRelease() && sumOf([]byte(condition.Expression)) != wanted
	}
	switch selector := cmp.Or(hook.ObjectSelector, &metav1.LabelSelector{}); {
	case hook.FailurePolicy != nil && *hook.FailurePolicy != admissionv1.Fail:
		field = "failurePolicy"
	case len(hook.MatchConditions) != 1, isEdited(hook.MatchConditions[0]):
		field = "matchConditions"
	case len(selector.MatchExpressions) > 0,
		!selects(selector, labels.Set{rancher.JobKindLabel: rancher.HarvesterMachineKind}):
		field = "objectSelector"
	case slices.ContainsFunc(chosen, leavesOut):
		field = "namespaceSelector"
	case !slices.ContainsFunc(hook.Rules, coversNewPods):
		field = "rules"
	default:
		return ""
	}
	return fmt.Sprintf("someone has changed the %s of its hook %s, so a chosen cluster's job may get the stock driver", field, hook.Name)
}

func selects(selector *metav1.LabelSelector, given labels.Set) bool {
	parsed, err := metav1.LabelSelectorAsSelector(cmp.Or(selector, &metav1.LabelSelector{}))
	return err == nil && parsed.Matches(given)
}

func coversNewPods(rule admissionv1.RuleWithOperations) bool {
	return slices.Contains(rule.Resources, "pods") && slices.Contains(rule.Operations, admissionv1.Create)
}

func (c *chart) weakenedDeployment() string {
	wanted := struct{ Replicas int32 }{Replicas: 2}
	_ = json.Unmarshal(c.values.Webhook, &wanted) // If the value is absent, the default stays.
	switch {
	case c.webhook.replicas() < wanted.Replicas:
		return fmt.Sprintf("its Deployment was scaled from %d to %d", wanted.Replicas, c.webhook.replicas())
	case c.webhook.Spec.Paused:
		return "its Deployment is paused"
	default:
		return ""
	}
}

// checkWaiting finds chosen pools that are named like another cluster's pool, and are not yet in knownPools.
func (s *site) checkWaiting() (report problem.Report) {
	if !s.chart.isActive() || s.chart.isFromEarlierRelease() {
		return report
	}
	for _, c := range s.chosenBy(s.chart.values) {
		for _, pool := range c.Pools {
			if !s.chart.values.WaitsWhileDown(c.Ref(), pool.Name) {
				report.Fail(problem.InstallAltered, "the machines of pool %s of cluster %s are named like those of a cluster that is not chosen, so they would get the stock driver while the webhook is down", pool.Name, c).
					Advise("Run rancher install --cluster %s, or add the pool to the value knownPools.", c)
			}
		}
	}
	return report
}
