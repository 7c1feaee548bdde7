package kube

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
		explained *problem.Problem
		refusal   *proxyRefusal
		answer    *apierrors.StatusError
	)
	switch {
	case errors.As(err, &explained):
		return explained
	case errors.As(err, &refusal):
		return c.explainProxy(action, refusal).Because(refusal)
	case errors.As(err, &answer):
		return c.explainAPI(action, answer).Because(err)
	default:
		return problem.Connection(err, c.host, c.advice.CAOption)
	}
}

func (c *Client) explainProxy(action string, refusal *proxyRefusal) *problem.Problem {
	isRancher := refusal.from == rancherProxy
	switch status := refusal.status; {
	case status == http.StatusUnauthorized, isAnonymous(refusal.message):
		return c.credentialRejected(status)
	case isRancher && status == http.StatusForbidden:
		return c.advice.New(problem.ClusterForbidden, "Rancher gives the user of %s no access to %s",
			c.advice.Credential, c.Server)
	case isRancher && status == http.StatusNotFound:
		return c.advice.New(problem.ClusterUnknown, "Rancher has no cluster at %s, where %s points",
			c.Server, c.advice.Credential)
	case isUnavailable(status):
		return c.advice.New(problem.ServerUnavailable, "cannot %s: %v", action, refusal)
	case status == http.StatusForbidden:
		return problem.New(problem.Forbidden, "cannot %s: a proxy in front of the API answered %v", action, refusal).
			Advise("Have the proxy or firewall in front of %s let the request through.", c.host)
	case status == http.StatusNotFound, status < http.StatusBadRequest:
		return c.advice.New(problem.NotHarvester, "cannot %s: %v", action, refusal)
	default:
		return c.advice.New(problem.Denied, "cannot %s: %v", action, refusal)
	}
}

func (c *Client) explainAPI(action string, answer *apierrors.StatusError) *problem.Problem {
	code := int(answer.Status().Code)
	message := c.Redact(serverText(answer))
	describe := func(cause problem.Code) *problem.Problem {
		return c.advice.New(cause, "cannot %s: %s", action, message)
	}
	switch {
	// A webhook's denial is final whatever its status, even 500.
	case strings.Contains(message, "denied the request"):
		return describe(problem.Denied)
	case code == http.StatusUnauthorized, code == http.StatusForbidden && isAnonymous(message):
		return c.credentialRejected(code)
	case code == http.StatusForbidden && strings.Contains(message, "exceeded quota"):
		return describe(problem.QuotaExceeded)
	case code == http.StatusForbidden:
		return describe(problem.Forbidden)
	case code == http.StatusConflict, strings.Contains(message, "already underway"):
		return describe(problem.Conflict)
	case isUnavailable(code):
		return describe(problem.ServerUnavailable)
	case code == http.StatusNotFound && answer.Status().Details != nil && answer.Status().Details.Kind == "namespaces":
		return describe(problem.InvalidOption).Advise("%s", c.advice.NamespaceAdvice)
	case code == http.StatusNotFound, code < http.StatusBadRequest:
		return describe(problem.NotHarvester)
	default:
		return describe(problem.Denied)
	}
}

func (c *Client) credentialRejected(status int) *problem.Problem {
	return c.advice.New(problem.CredentialRejected,
		"%s rejected the token of %s (HTTP %d): it has expired or was revoked",
		c.host, c.advice.Credential, status)
}

func isUnavailable(status int) bool {
	switch status {
	case http.StatusTooManyRequests, http.StatusRequestTimeout, http.StatusGone:
		return true
	default:
		return status >= http.StatusInternalServerError && status != http.StatusNotImplemented
	}
}

// serverText prefers what the server really said to client-go's paraphrase of it.
func serverText(answer *apierrors.StatusError) string {
	if body, isRaw := apierrors.StatusCause(answer, metav1.CauseTypeUnexpectedServerResponse); isRaw {
		return fmt.Sprintf("HTTP %d %.200s", answer.Status().Code, strings.TrimSuffix(body.Message, "unknown"))
	}
	return answer.Error()
}

// saysAbsent reports whether the API server itself answered that the named object does not exist.
func saysAbsent(err error, plural, name string) bool {
	var answer *apierrors.StatusError
	if !errors.As(err, &answer) || !apierrors.IsNotFound(answer) || apierrors.IsUnexpectedServerError(answer) {
		return false
	}
	details := answer.Status().Details
	return details != nil && details.Kind == plural && details.Name == name
}

// Forbidden reports whether the API server itself, and not a proxy, refused the request for lack of permission.
func Forbidden(err error) bool { return problem.Is(err, problem.Forbidden) && !isFromProxy(err) }

// NotServed reports whether the API server itself answered that it does not serve the kind.
func NotServed(err error) bool {
	return problem.Is(err, problem.NotHarvester) && apierrors.IsNotFound(err)
}

func isFromProxy(err error) bool {
	var refusal *proxyRefusal
	return errors.As(err, &refusal)
}

func isFromRancher(err error) bool {
	var refusal *proxyRefusal
	return errors.As(err, &refusal) && refusal.from == rancherProxy
}
