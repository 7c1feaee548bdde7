package kube

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// proxyKind says what refused a request before it reached the API server.
type proxyKind int

const (
	rancherProxy proxyKind = iota
	// gateway is anything else on the way, such as an ingress or a firewall.
	gateway
)

// auditHeader is on every answer of a Kubernetes API server, and passes through Rancher's proxy.
const auditHeader = "Audit-Id"

// proxyRefusal is an answer that did not come from the API server.
// It does not show whether an object exists, or what the user may read.
type proxyRefusal struct {
	from    proxyKind
	status  int
	message string
}

func (r *proxyRefusal) Error() string { return fmt.Sprintf("HTTP %d %.200s", r.status, r.message) }

// answer holds the parts of a response that show who refused the request.
type answer struct {
	path   string
	status int
	body   []byte
	// lacksAuditID says that this answer has no auditHeader, although earlier ones had.
	lacksAuditID bool
}

// proxyRefusal returns nil for the API server's own answer.
func (a answer) proxyRefusal() *proxyRefusal {
	var status metav1.Status
	if json.Unmarshal(a.body, &status) == nil && status.Kind == "Status" {
		isAboutCluster := status.Details != nil && status.Details.Group == "management.cattle.io" &&
			status.Details.Kind == "clusters"
		if isAboutCluster && !strings.Contains(a.path, "/apis/management.cattle.io/") {
			return &proxyRefusal{rancherProxy, a.status, status.Message}
		}
		return nil
	}

	// Rancher's cluster router writes the first form, and its login filter the second.
	var rancher struct {
		Code    struct{ Status int }
		Type    string
		Message string
	}
	if json.Unmarshal(a.body, &rancher) == nil && (rancher.Code.Status != 0 || rancher.Type == "error") {
		return &proxyRefusal{rancherProxy, a.status, cmp.Or(rancher.Message, http.StatusText(a.status))}
	}

	// The API server sends this text for an unknown API group. So does Traefik, while Rancher is down.
	text := strings.TrimSpace(string(a.body))
	if a.status == http.StatusNotFound && text == "404 page not found" && !a.lacksAuditID {
		return nil
	}
	return &proxyRefusal{gateway, a.status, text}
}

// isAnonymous reports a refusal of a caller whose token was not accepted. Rancher answers those with 403, not 401.
func isAnonymous(message string) bool {
	return strings.Contains(message, `User "system:unauthenticated"`) ||
		strings.Contains(message, `User "system:anonymous"`)
}
