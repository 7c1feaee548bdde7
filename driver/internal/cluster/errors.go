package cluster

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// explain names the cause of a failed request. action reads as in "cannot <action>".
func (c *Client) explain(action string, err error) *problem.Problem {
	var (
		answer    *apierrors.StatusError
		explained *problem.Problem
	)
	if errors.As(err, &explained) {
		return explained
	}
	if !errors.As(err, &answer) {
		return problem.Connection(err, c.host, c.advice.CAOption)
	}
	code := int(answer.Status().Code)
	message := c.Redact(serverText(answer))
	describe := func(cause problem.Code) *problem.Problem {
		return c.advice.New(cause, "cannot %s: %s", action, message).Because(err)
	}
	switch {
	// Webhooks refuse for good with any status, 500 included.
	case strings.Contains(message, "denied the request"):
		return describe(problem.Denied)
	case code == http.StatusUnauthorized:
		return c.advice.New(problem.CredentialRejected,
			"%s rejected the credential (HTTP 401): it has expired or was revoked", c.host).Because(err)
	case code == http.StatusForbidden && strings.Contains(message, "exceeded quota"):
		return describe(problem.QuotaExceeded)
	case code == http.StatusForbidden:
		return describe(problem.Forbidden)
	case code == http.StatusConflict, strings.Contains(message, "already underway"):
		return describe(problem.Conflict)
	case code == http.StatusTooManyRequests, code == http.StatusRequestTimeout, code == http.StatusGone,
		code >= http.StatusInternalServerError && code != http.StatusNotImplemented:
		return describe(problem.ServerUnavailable)
	case code == http.StatusNotFound && answer.Status().Details != nil && answer.Status().Details.Kind == "namespaces":
		return describe(problem.InvalidOption).Advise("%s", c.advice.NamespaceAdvice)
	case code == http.StatusNotFound, code < http.StatusBadRequest:
		return describe(problem.NotHarvester)
	default:
		return describe(problem.Denied)
	}
}

// serverText prefers what a proxy really said to client-go's paraphrase of it.
func serverText(answer *apierrors.StatusError) string {
	if body, isRaw := apierrors.StatusCause(answer, metav1.CauseTypeUnexpectedServerResponse); isRaw {
		return fmt.Sprintf("HTTP %d %.200s", answer.Status().Code, strings.TrimSuffix(body.Message, "unknown"))
	}
	return answer.Error()
}

// saysAbsent reports whether err is the API server's own word that this very object does not exist.
// Rancher and ingresses answer 404 too, when they have lost the way to the cluster.
func saysAbsent(err error, plural, name string) bool {
	var answer *apierrors.StatusError
	if !errors.As(err, &answer) || !apierrors.IsNotFound(answer) || apierrors.IsUnexpectedServerError(answer) {
		return false
	}
	details := answer.Status().Details
	return details != nil && details.Kind == plural && details.Name == name
}

// Forbidden reports whether err only means that the user may not look.
func Forbidden(err error) bool { return problem.Is(err, problem.Forbidden) }
