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

// chart is what Rancher's cluster holds of it. Each object is nil if it is not there.
type chart struct {
	namespace    string
	registration *webhook.Registration
	// backup is the copy of config that rancher-backup saves.
	config, backup *corev1.ConfigMap
	// values are those that the webhook reads, or nil.
	values *values.Values
	// applied is the text of the values that Helm was last given, which outlives an edit or loss of config. It is nil
	// before the first install.
	applied []byte

	webhook  *deployment
	poolHook *webhook.Registration
	// poolHookErr is why poolHook could not be read.
	poolHookErr error
}

// readChartValues takes the namespace from the registration or the backup, which only an admin can write.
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
		c.values, _ = values.Read(c.config) // alteration tells of it.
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

// copyOfValues is empty if there are none.
func (c *chart) copyOfValues() *values.Values {
	copied := &values.Values{}
	_ = json.Unmarshal([]byte(toJSON(c.values)), copied) // They have been read once.
	return copied
}

// appliedValues are those that a change starts from.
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
	if c.predatesWatcher() {
		v.Pushed.LacksWatcher = v.Image.String()
	}
	return v, err
}

// predatesWatcher reports a chart that is older than rancher watch, as its image then is too.
func (c *chart) predatesWatcher() bool {
	for _, config := range []*corev1.ConfigMap{c.config, c.backup} {
		if config != nil && config.Annotations[formatAnnotation] != "" {
			return false
		}
	}
	return c.registration == nil || c.registration.Annotations[formatAnnotation] == ""
}

// metadata is that of whichever object tells who has applied the chart, or nil if it is not there.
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

// isActive reports whether the API server has been told of the values.
func (c *chart) isActive() bool { return c.values != nil && c.registration != nil }

const releaseAnnotation = "meta.helm.sh/release-name"

func (c *chart) release() string {
	return cmp.Or(cmp.Or(c.metadata(), &metav1.ObjectMeta{}).Annotations[releaseAnnotation],
		cmp.Or(c.backup, &corev1.ConfigMap{}).Data["release"], values.Name)
}

// owner is what would put a change back as it was. It is empty for a chart that Helm has applied.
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

const changeItThere = "Apply it there. rancher install --dry-run -o helm prints the values."

func (r *run) requireOurs(c *chart) error {
	if c.owner() == "" {
		return nil
	}
	return r.refuseUnless(r.DryRun, problem.New(problem.VariableTaken,
		"the chart in namespace %s was applied by %s", c.namespace, c.owner()).Advise(changeItThere))
}

// outage is why the API server cannot call the webhook, as far as the objects show that, or nil.
func (c *chart) outage(now time.Time) error {
	if c.webhook == nil || c.registration == nil {
		return nil
	}
	if c.webhook.Status.AvailableReplicas == 0 {
		return problem.New(problem.WebhookDown, "no pod of Deployment %s is ready", c.webhook)
	}
	for _, hook := range c.registration.Webhooks {
		if until := validUntil(hook.ClientConfig.CABundle); !until.After(now) && hook.Name != webhook.ProbeHook {
			return problem.New(problem.WebhookDown, "the API server has no valid certificate for %s", hook.Name)
		}
	}
	return nil
}

// validUntil reads the bundle's first certificate, which is the one that the webhook serves.
func validUntil(bundle []byte) time.Time {
	if certificates, err := certutil.ParseCertsPEM(bundle); err == nil {
		return certificates[0].NotAfter
	}
	return time.Time{}
}
