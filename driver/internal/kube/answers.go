package kube

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// responder says who refused a request.
// Only the API server's answer shows whether an object exists, or what the user may read.
type responder int

const (
	nobody responder = iota
	apiServer
	rancherProxy
	// gateway is anything else on the way, such as an ingress or a firewall.
	gateway
)

// refusal is the error for every HTTP answer that is not a success.
type refusal struct {
	from       responder
	code       int
	message    string
	retryAfter time.Duration
	// Only the API server gives a reason, and names the object.
	reason metav1.StatusReason
	object metav1.StatusDetails
}

func (r *refusal) Error() string {
	if r.from == apiServer {
		return r.message
	}
	return fmt.Sprintf("HTTP %d %.200s", r.code, r.message)
}

// Unwrap lets apierrors classify the API server's answers, and no others.
func (r *refusal) Unwrap() error {
	if r.from != apiServer {
		return nil
	}
	return &apierrors.StatusError{ErrStatus: metav1.Status{Code: int32(r.code), Reason: r.reason, Message: r.message}}
}

func (r *refusal) isFromProxy() bool { return r.from == rancherProxy || r.from == gateway }

// refusalIn returns the refusal inside err, or else an empty one, which is from nobody.
func refusalIn(err error) *refusal {
	found := &refusal{}
	errors.As(err, &found)
	return found
}

// parseRefusal tells from an answer's body who sent it.
// lacksAuditID says that this answer has no auditHeader, although earlier ones had.
func parseRefusal(path string, code int, body []byte, lacksAuditID bool) *refusal {
	var status struct {
		Kind, Message string
		Reason        metav1.StatusReason
		Details       metav1.StatusDetails
	}
	if json.Unmarshal(body, &status) == nil && status.Kind == "Status" {
		isAboutCluster := status.Details.Group == "management.cattle.io" && status.Details.Kind == "clusters"
		if isAboutCluster && !strings.Contains(path, "/apis/management.cattle.io/") {
			return &refusal{from: rancherProxy, code: code, message: status.Message}
		}
		return &refusal{
			from: apiServer, code: code, message: status.Message, reason: status.Reason, object: status.Details,
		}
	}

	// Rancher's cluster router writes the first form, and its login filter the second.
	var rancher struct {
		Code    struct{ Status int }
		Type    string
		Message string
	}
	if json.Unmarshal(body, &rancher) == nil && (rancher.Code.Status != 0 || rancher.Type == "error") {
		return &refusal{from: rancherProxy, code: code, message: cmp.Or(rancher.Message, http.StatusText(code))}
	}

	// The API server sends this text for an unknown API group. So does Traefik, while Rancher is down.
	text := strings.TrimSpace(string(body))
	if code == http.StatusNotFound && text == "404 page not found" && !lacksAuditID {
		return &refusal{from: apiServer, code: code, message: "HTTP 404 " + text}
	}
	return &refusal{from: gateway, code: code, message: text}
}

// isAnonymous reports a refusal of a caller whose token was not accepted. Rancher answers those with 403, not 401.
func (r *refusal) isAnonymous() bool {
	namesAnonymous := strings.Contains(r.message, `User "system:unauthenticated"`) ||
		strings.Contains(r.message, `User "system:anonymous"`)
	return namesAnonymous && (r.code == http.StatusForbidden || r.isFromProxy())
}
