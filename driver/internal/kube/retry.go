package kube

import (
	"context"
	"errors"
	"math"
	"net/http"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/bounded"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/debuglog"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

const (
	attemptTimeout = 60 * time.Second
	// conflictRetries is enough to outlast a controller's write. A longer conflict is returned to the caller.
	conflictRetries = 3
	// While Rancher restarts, it and its ingress refuse a valid credential with 401, 403 or 404. If the credential has
	// worked before, a request retries such refusals for refusalGrace, and a wait for refusalGraceOfWaits.
	refusalGrace        = 10 * time.Second
	refusalGraceOfWaits = 2 * time.Minute
)

// waitKey marks the context of a wait.
type waitKey struct{}

func newBackoff() *wait.Backoff {
	return &wait.Backoff{
		Duration: 100 * time.Millisecond,
		Factor:   2,
		Jitter:   0.5,
		Steps:    math.MaxInt32,
		Cap:      5 * time.Second,
	}
}

// call runs a request until it succeeds, fails permanently, or ctx ends.
func (c *Client) call(ctx context.Context, action string, request func(context.Context) error) error {
	var last *problem.Problem
	backoff := newBackoff()
	conflicts := 0
	var refusedSince time.Time
	for sent := 1; ; sent++ {
		attempt, cancel := context.WithTimeout(ctx, timeoutWithin(ctx, attemptTimeout))
		err := request(attempt)
		cancel()
		if err == nil {
			return nil
		}
		if ctx.Err() != nil && last != nil {
			return last // The previous failure explains more than "deadline exceeded" would.
		}
		if errors.Is(ctx.Err(), context.DeadlineExceeded) && errors.Is(err, context.DeadlineExceeded) {
			return c.advice.New(problem.OutOfTime, "time ran out during the request to %s", action).Because(err)
		}
		last = c.explain(action, err)
		fields := debuglog.Fields{"action": action, "code": last.Code, "attempt": sent}
		isRefused := c.mayBeRestarting(last)
		if !isRefused {
			refusedSince = time.Time{}
		} else if refusedSince.IsZero() {
			refusedSince = time.Now()
		}
		isWithinGrace := isRefused && time.Since(refusedSince) < graceOf(ctx)
		isRetryable := problem.Transient(last) || isWithinGrace
		switch {
		case isBriefConflict(last) && conflicts < conflictRetries:
			conflicts++
			debuglog.Decision("trying again", "the conflict may be transient", fields)
		case !isRetryable:
			debuglog.Decision("not trying again", "the answer would be the same", fields)
			return last
		case ctx.Err() != nil || sent == c.Attempts:
			debuglog.Decision("not trying again", "no time or attempt is left", fields)
			return last
		default:
			debuglog.Decision("trying again", "the fault is transient", fields)
			if c.OnRetry != nil {
				c.OnRetry(last)
			}
		}
		if !bounded.Sleep(ctx, max(backoff.Step(), refusalIn(err).retryAfter)) {
			return last
		}
	}
}

// mayBeRestarting reports whether a proxy refused a credential that has worked before.
func (c *Client) mayBeRestarting(failure *problem.Problem) bool {
	return c.hasWorked.Load() && refusalIn(failure).isFromProxy() && problem.Is(failure,
		problem.CredentialRejected, problem.ClusterForbidden, problem.ClusterUnknown, problem.NotHarvester)
}

func graceOf(ctx context.Context) time.Duration {
	if ctx.Value(waitKey{}) != nil {
		return refusalGraceOfWaits
	}
	return refusalGrace
}

// isBriefConflict reports a conflict with a controller's write, or with a webhook's stale cache.
func isBriefConflict(failure *problem.Problem) bool {
	refused := refusalIn(failure)
	if refused.from != apiServer || refused.reason == metav1.StatusReasonAlreadyExists {
		return false
	}
	if strings.Contains(strings.ToLower(refused.message), "precondition") {
		return false // The request names a version that will not come back.
	}
	return failure.Code == problem.Conflict || refused.code == http.StatusConflict
}

// timeoutWithin is the timeout of one attempt: at most longest, and short enough to leave time for two more.
func timeoutWithin(ctx context.Context, longest time.Duration) time.Duration {
	const shortest = 2 * time.Second
	if deadline, bounded := ctx.Deadline(); bounded {
		return min(longest, max(shortest, time.Until(deadline)/3))
	}
	return longest
}
