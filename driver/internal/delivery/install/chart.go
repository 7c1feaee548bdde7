package install

import (
	"cmp"
	"context"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/values"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/webhook"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

// sumAnnotation is the same on the ConfigMap and the registration that one run of Helm has written.
const sumAnnotation = "docker-machine-driver-harvester/values"

// chart is what Rancher's cluster holds of it. Each object is nil if it is not there.
type chart struct {
	namespace    string
	registration *webhook.Registration
	config       *corev1.ConfigMap
	values       *values.Values
	webhook      *deployment
}

// readChartValues takes the namespace from the registration, which only an admin can write.
func readChartValues(ctx context.Context, server rancher.Server) (c *chart, err error) {
	c = &chart{namespace: values.Name}
	if c.registration, err = webhook.Registrations(server.Client).Get(ctx, values.Name); err != nil {
		return c, err
	}
	if c.registration != nil && len(c.registration.Webhooks) > 0 &&
		c.registration.Webhooks[0].ClientConfig.Service != nil {
		c.namespace = c.registration.Webhooks[0].ClientConfig.Service.Namespace
	}
	if c.config, err = server.ConfigMaps(c.namespace).Get(ctx, values.Name); c.config != nil {
		c.values, err = values.Read(c.config)
	}
	return c, err
}

func readChart(ctx context.Context, server rancher.Server) (*chart, error) {
	c, err := readChartValues(ctx, server)
	if err == nil {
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

// metadata is that of whichever object tells who has applied the chart, or nil if it is not there.
func (c *chart) metadata() *metav1.ObjectMeta {
	switch {
	case c.config != nil:
		return &c.config.ObjectMeta
	case c.registration != nil:
		return &c.registration.ObjectMeta
	default:
		return nil
	}
}

// isActive reports whether the API server has been told of the values.
func (c *chart) isActive() bool { return c.config != nil && c.registration != nil }

const releaseAnnotation = "meta.helm.sh/release-name"

func (c *chart) release() string {
	return cmp.Or(cmp.Or(c.metadata(), &metav1.ObjectMeta{}).Annotations[releaseAnnotation], values.Name)
}

// requireOurs refuses to change a chart that something else would put back as it was.
func (r *run) requireOurs(c *chart) error {
	meta := c.metadata()
	by := ""
	switch {
	case meta == nil:
		return nil
	case meta.Labels["objectset.rio.cattle.io/hash"] != "":
		by = "Fleet"
	case meta.Annotations[releaseAnnotation] == "":
		by = "something other than helm install"
	default:
		return nil
	}
	return r.refuseUnless(r.DryRun,
		problem.New(problem.VariableTaken, "the chart in namespace %s was applied by %s", c.namespace, by).
			Advise("Make the change there. rancher install --dry-run -o helm prints the new values."))
}

// alteration is what keeps the API server from acting on the values, or nil.
func (c *chart) alteration() error {
	what := ""
	switch {
	case c.metadata() == nil:
		return nil
	case c.registration == nil:
		what = "its MutatingWebhookConfiguration is missing, so every job gets the stock driver"
	case c.config == nil:
		what = "its ConfigMap is missing, so the chosen clusters' jobs wait"
	case c.config.Annotations[sumAnnotation] != c.registration.Annotations[sumAnnotation]:
		what = "its ConfigMap and its MutatingWebhookConfiguration are of different values"
	case c.webhook == nil:
		what = "its Deployment is missing, so the chosen clusters' jobs wait"
	default:
		return nil
	}
	return problem.New(problem.InstallAltered, "the chart in namespace %s is not whole: %s", c.namespace, what)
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
		if until := validUntil(hook.ClientConfig.CABundle); !until.After(now) {
			return problem.New(problem.WebhookDown, "the API server has no valid certificate for %s", hook.Name)
		}
	}
	return nil
}

// validUntil reads the bundle's first certificate, which is the one that the webhook serves.
func validUntil(bundle []byte) time.Time {
	if block, _ := pem.Decode(bundle); block != nil {
		if certificate, err := x509.ParseCertificate(block.Bytes); err == nil {
			return certificate.NotAfter
		}
	}
	return time.Time{}
}
