package install

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	certutil "k8s.io/client-go/util/cert"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/values"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/webhook"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/parallel"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

// chart holds the chart's objects in Rancher's cluster. Each is nil if it does not exist.
type chart struct {
	namespace    string
	registration *webhook.Registration
	// backup is the copy of config that rancher-backup saves.
	config, backup *corev1.ConfigMap
	// values are the values that the webhook reads, or nil.
	values *values.Values
	// applied is the JSON that Helm was last given, even if config was edited or lost. It is nil before an install.
	applied []byte

	webhook  *deployment
	poolHook *webhook.Registration
	// poolHookErr is why poolHook could not be read.
	poolHookErr error
}

// readChartValues takes the chart's namespace from the registration or the backup, which only an admin can write.
func readChartValues(ctx context.Context, server rancher.Server) (*chart, error) {
	c := &chart{namespace: values.Name}
	err := parallel.All(
		webhook.Registrations(server.Client).GetInto(ctx, &c.registration, values.Name),
		server.ConfigMaps(rancher.SystemNamespace).GetInto(ctx, &c.backup, values.Name)).First()
	if err != nil {
		return c, err
	}
	if c.backup != nil {
		c.namespace = cmp.Or(c.backup.Data["namespace"], c.backup.Namespace)
	}
	if c.registration != nil && len(c.registration.Webhooks) > 0 &&
		c.registration.Webhooks[0].ClientConfig.Service != nil {
		c.namespace = c.registration.Webhooks[0].ClientConfig.Service.Namespace
	}
	if c.config, err = server.ConfigMaps(c.namespace).Get(ctx, values.Name); c.config != nil {
		c.values, _ = values.Read(c.config) // alteration reports the error.
		c.applied = values.JSONOf(c.config)
	}
	if !isIntact(c.config) && c.backup != nil && (c.config == nil || isIntact(c.backup)) {
		c.applied = values.JSONOf(c.backup)
	}
	return c, err
}

func readChart(ctx context.Context, server rancher.Server) (*chart, error) {
	c, err := readChartValues(ctx, server)
	if err == nil && c.metadata() != nil {
		c.poolHook, c.poolHookErr = webhook.PoolRegistrations(server.Client).Get(ctx, values.Name)
		c.webhook, err = deployments(server, c.namespace).Get(ctx, values.Name)
	}
	return c, err
}

// copyOfValues returns a deep copy of the values, which is empty if there are none.
func (c *chart) copyOfValues() *values.Values {
	copied := &values.Values{}
	_ = json.Unmarshal([]byte(toJSON(c.values)), copied) // They were decoded from JSON, so this cannot fail.
	return copied
}

// appliedValues returns the values that a change starts from.
func (c *chart) appliedValues() (*values.Values, error) {
	v := &values.Values{}
	if c.applied == nil {
		return v, nil
	}
	if err := requireKnownKeys(c.applied, "the chart's present values",
		"Use the release that has applied them, or a later one."); err != nil {
		return nil, err
	}
	err := json.Unmarshal(c.applied, v)
	if c.predatesWatcher() && v.Image.Repository != "" {
		v.Pushed.LacksWatcher = v.Image.String()
	}
	return v, err
}

// predatesWatcher reports whether the chart, and so its image, is older than rancher watch.
func (c *chart) predatesWatcher() bool {
	for _, config := range []*corev1.ConfigMap{c.config, c.backup} {
		if config != nil && config.Annotations[formatAnnotation] != "" {
			return false
		}
	}
	return c.registration == nil || c.registration.Annotations[formatAnnotation] == ""
}

// metadata returns that of the first object that exists, which shows who applied the chart, or nil.
func (c *chart) metadata() *metav1.ObjectMeta {
	switch {
	case c.config != nil:
		return &c.config.ObjectMeta
	case c.backup != nil:
		return &c.backup.ObjectMeta
	case c.registration != nil:
		return &c.registration.ObjectMeta
	default:
		return nil
	}
}

// isLost reports that only the backup is left, as after a restore of Rancher onto a new cluster.
// A chart in Rancher's own namespace has one ConfigMap for both purposes.
func (c *chart) isLost() bool {
	return c.backup != nil && c.registration == nil && c.webhook == nil &&
		(c.config == nil || c.namespace == rancher.SystemNamespace)
}

// isActive reports whether both the values and the webhook's registration exist.
func (c *chart) isActive() bool { return c.values != nil && c.registration != nil }

const releaseAnnotation = "meta.helm.sh/release-name"

func (c *chart) release() string {
	return cmp.Or(cmp.Or(c.metadata(), &metav1.ObjectMeta{}).Annotations[releaseAnnotation],
		cmp.Or(c.backup, &corev1.ConfigMap{}).Data["release"], values.Name)
}

// owner names the tool that manages the chart, and would revert a change. It is empty if Helm applied the chart.
func (c *chart) owner() string {
	switch meta := c.metadata(); {
	case meta == nil:
		return ""
	case meta.Labels["objectset.rio.cattle.io/hash"] != "":
		return "Fleet"
	case meta.Annotations[releaseAnnotation] == "":
		return "something other than helm install"
	default:
		return ""
	}
}

const changeItInOwner = "Change the values in that tool. To print them, run: rancher install --dry-run -o helm"

func (r *run) requireOurs(c *chart) error {
	if c.owner() == "" {
		return nil
	}
	return r.refuseUnless(r.DryRun, problem.New(problem.VariableTaken,
		"the chart in namespace %s was applied by %s", c.namespace, c.owner()).Advise(changeItInOwner))
}

// outage returns why the API server cannot call the webhook, as far as the objects show, or nil.
func (c *chart) outage(now time.Time) error {
	if c.webhook == nil || c.registration == nil {
		return nil
	}
	if c.webhook.Status.AvailableReplicas == 0 {
		return problem.New(problem.WebhookDown, "no pod of Deployment %s is ready", c.webhook)
	}
	for _, hook := range c.registration.Webhooks {
		bundle, err := certutil.ParseCertsPEM(hook.ClientConfig.CABundle)
		isValid := err == nil && bundle[0].NotAfter.After(now) // The webhook serves the first certificate.
		if !isValid && hook.Name != webhook.ProbeHook {
			return problem.New(problem.WebhookDown, "the API server has no valid certificate for %s", hook.Name)
		}
	}
	return nil
}
