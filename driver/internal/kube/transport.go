package kube

import (
	"io"
	"net/http"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/bounded"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// auditHeader is on every answer of a Kubernetes API server, and passes through Rancher's proxy.
const auditHeader = "Audit-Id"

// streamKey marks the context of a list or a watch, whose reader bounds each object itself.
type streamKey struct{}

// answerFilter limits the size of each answer, and turns one that is not a success into a refusal.
// client-go never sees such an answer, so it neither paraphrases it nor retries on its own.
type answerFilter struct {
	next   http.RoundTripper
	client *Client
}

func (f answerFilter) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := f.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if sent, err := http.ParseTime(response.Header.Get("Date")); err == nil {
		f.client.serverTime.Store(sent.Unix())
	}

	limit := int64(bounded.MaxObjectBytes)
	if request.Context().Value(streamKey{}) != nil {
		limit = maxStreamBytes
	}
	bounded.LimitBody(response, limit)
	hasAuditID := response.Header.Get(auditHeader) != ""
	if hasAuditID {
		f.client.sawAuditID.Store(true)
	}
	if response.StatusCode < http.StatusMultipleChoices {
		f.client.hasWorked.Store(true)
		return response, nil
	}

	lacksAuditID := !hasAuditID && f.client.sawAuditID.Load()
	refused := parseRefusal(request.URL.Path, response.StatusCode, f.readRedacted(response), lacksAuditID)
	refused.retryAfter = parseRetryAfter(response.Header.Get("Retry-After"))
	return nil, refused
}

// parseRetryAfter reads a number of seconds or a date. It returns 0 for anything else.
func parseRetryAfter(header string) time.Duration {
	if when, err := http.ParseTime(header); err == nil {
		return time.Until(when)
	}
	if seconds, err := strconv.Atoi(header); err == nil {
		return time.Duration(seconds) * time.Second
	}
	return 0
}

// readRedacted returns the body without credentials. It runs before any truncation, which could leave half a token.
// A token from an exec helper is known only from the request's header.
func (f answerFilter) readRedacted(response *http.Response) []byte {
	page, _ := io.ReadAll(response.Body) // The status says enough if the page breaks off.
	_ = response.Body.Close()

	text := f.client.Redact(string(page))
	if _, credential, _ := strings.Cut(response.Request.Header.Get("Authorization"), " "); credential != "" {
		text = strings.ReplaceAll(text, credential, "[hidden]")
	}
	return []byte(text)
}

// execGuard applies the request's deadline to a kubeconfig's exec helper, which client-go runs with none.
type execGuard struct {
	next    http.RoundTripper
	command string
}

// programName matches only plain names, so a token or key that was pasted into the wrong field is never printed.
var programName = regexp.MustCompile(`^[a-z]+([-_.][a-z]+){0,4}$`)

func (g execGuard) RoundTrip(request *http.Request) (*http.Response, error) {
	var (
		response *http.Response
		err      error
	)
	done := make(chan struct{})
	go func() {
		defer close(done)
		response, err = g.next.RoundTrip(request)
	}()
	select {
	case <-done:
	case <-request.Context().Done():
		return nil, request.Context().Err()
	}

	if err != nil && strings.HasPrefix(err.Error(), "getting credentials") {
		helper := strings.TrimSpace("exec helper " + programName.FindString(filepath.Base(g.command)))
		return nil, problem.New(problem.InvalidKubeconfig, "the kubeconfig's %s gave no credential%s",
			helper, knownReasons(err)).
			Advise("Install that program where the driver runs, or use a kubeconfig with a token.")
	}
	return response, err
}
