package kube

import (
	"errors"
	"net/http"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// explain names the cause of a failed request. action reads as in "cannot <action>".
func (c *Client) explain(action string, err error) *problem.Problem {
	var explained *problem.Problem
	if errors.As(err, &explained) {
		return explained
	}
	if refused := refusalIn(err); refused.from != nobody {
		return c.explainRefusal(action, refused).Because(refused)
	}
	return problem.Connection(err, c.host, c.advice.CAOption)
}

func (c *Client) explainRefusal(action string, r *refusal) *problem.Problem {
	message := c.Redact(r.Error())
	describe := func(cause problem.Code) *problem.Problem {
		return c.advice.New(cause, "cannot %s: %s", action, message)
	}
	fromAPI := r.from == apiServer
	switch {
	// A webhook's denial is final whatever its status, even 500.
	case fromAPI && strings.Contains(message, "denied the request"):
		return describe(problem.Denied)
	case r.code == http.StatusUnauthorized, r.isAnonymous():
		return c.advice.New(problem.CredentialRejected,
			"%s rejected the token of %s (HTTP %d): it has expired or was revoked", c.host, c.advice.Credential, r.code)
	case r.from == rancherProxy && r.code == http.StatusForbidden:
		return c.advice.New(problem.ClusterForbidden, "Rancher gives the user of %s no access to %s",
			c.advice.Credential, c.Server)
	case r.from == rancherProxy && r.code == http.StatusNotFound:
		return c.advice.New(problem.ClusterUnknown, "Rancher has no cluster at %s, where %s points",
			c.Server, c.advice.Credential)
	case r.from == gateway && r.code == http.StatusForbidden:
		return problem.New(problem.Forbidden, "cannot %s: a proxy in front of the API answered %s", action, message).
			Advise("Have the proxy or firewall in front of %s let the request through.", c.host)
	case r.code == http.StatusForbidden && strings.Contains(message, "exceeded quota"):
		return describe(problem.QuotaExceeded)
	case r.code == http.StatusForbidden:
		return describe(problem.Forbidden)
	case fromAPI && (r.code == http.StatusConflict || strings.Contains(message, "already underway")):
		return describe(problem.Conflict)
	case isUnavailable(r.code):
		return describe(problem.ServerUnavailable)
	case r.code == http.StatusNotFound && r.object.Kind == "namespaces":
		return describe(problem.InvalidOption).Advise("%s", c.advice.NamespaceAdvice)
	case r.code == http.StatusNotFound, r.code < http.StatusBadRequest:
		return describe(problem.NotHarvester)
	default:
		return describe(problem.Denied)
	}
}

func isUnavailable(status int) bool {
	switch status {
	case http.StatusTooManyRequests, http.StatusRequestTimeout, http.StatusGone:
		return true
	default:
		return status >= http.StatusInternalServerError && status != http.StatusNotImplemented
	}
}

// Forbidden reports whether the API server itself, and not a proxy, refused the request for lack of permission.
func Forbidden(err error) bool {
	return problem.Is(err, problem.Forbidden) && !refusalIn(err).isFromProxy()
}

// NotServed reports whether the API server itself answered that it does not serve the kind.
func NotServed(err error) bool {
	return problem.Is(err, problem.NotHarvester) && apierrors.IsNotFound(err)
}
