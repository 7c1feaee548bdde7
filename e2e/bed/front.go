package bed

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/rancher/norman/httperror"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"
	apirequest "k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/rest"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/local"
)

// Call is one request to the API.
type Call struct {
	Verb, Resource, Name string // Resource includes a subresource, as in virtualmachines/stop.
	Query, Body          string
	Began                time.Time

	namespace string
}

// Writes reports a call that can change an object.
func (c Call) Writes() bool {
	return !slices.Contains([]string{"get", "list", "watch"}, c.Verb) && !strings.Contains(c.Query, "dryRun")
}

func (c Call) String() string { return c.Verb + " " + c.Resource }

// Interceptor handles a project's request in place of the front. forward passes it on.
type Interceptor func(w http.ResponseWriter, r *http.Request, call Call, forward http.Handler)

// startFront stands in for Rancher's proxy: it checks Rancher's token, and acts as that user.
func (b *Bed) startFront(context.Context) error {
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(b.config.Host)))
	proxy.Transport = must(rest.TransportFor(b.config))
	proxy.FlushInterval = -1
	proxy.ErrorLog = log.New(io.Discard, "", 0)

	routes := http.NewServeMux()
	routes.HandleFunc("/k8s/clusters/{id}/", func(w http.ResponseWriter, r *http.Request) {
		project := b.project(strings.TrimPrefix(r.PathValue("id"), "c-"))
		if project == nil {
			RefuseAsRancher(w, ClusterRemoved)
			return
		}
		r.URL.Path = strings.TrimPrefix(r.URL.Path, "/k8s/clusters/"+r.PathValue("id"))
		project.serve(w, r, proxy)
	})
	front := local.ServeTLS(b.CA.Issue("127.0.0.1"), routes)
	b.frontURL = front.URL
	b.OnClose(func() {
		front.CloseClientConnections()
		front.Close()
	})
	return nil
}

// FrontURL stands for Rancher's server-url.
func (b *Bed) FrontURL() string { return b.frontURL }

func (p *Project) serve(w http.ResponseWriter, r *http.Request, proxy http.Handler) {
	call := describe(r)
	p.mutex.Lock()
	p.calls = append(p.calls, call)
	intercept := p.interceptor
	token := p.token
	p.mutex.Unlock()

	forward := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		certified := len(r.TLS.PeerCertificates) > 0 && r.TLS.PeerCertificates[0].CheckSignatureFrom(p.CA.Leaf) == nil
		if r.Header.Get("Authorization") != "Bearer "+token && !certified {
			RefuseAsRancher(w, TokenExpired)
			return
		}
		// Without a kubelet, the API server must not dial a node's address.
		if call.Resource == "pods/log" && !p.hasKubelet {
			WriteStatus(w, apierrors.NewServiceUnavailable("no kubelet"))
			return
		}
		r.Header.Del("Authorization")
		r.Header.Set("Impersonate-User", p.user())
		r.Header.Set("Impersonate-Group", memberGroup)
		proxy.ServeHTTP(w, r)
	})
	if intercept == nil {
		forward(w, r)
		return
	}
	intercept(w, r, call, forward)
}

// ClockAhead has each answer tell a later time. The commands go by the server's clock.
func ClockAhead(by time.Duration) Interceptor {
	return func(w http.ResponseWriter, r *http.Request, _ Call, forward http.Handler) {
		forward.ServeHTTP(laterAnswer{w, by}, r)
	}
}

type laterAnswer struct {
	http.ResponseWriter
	by time.Duration
}

func (w laterAnswer) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w laterAnswer) WriteHeader(status int) {
	w.Header().Set("Date", time.Now().Add(w.by).UTC().Format(http.TimeFormat))
	w.ResponseWriter.WriteHeader(status)
}

func describe(r *http.Request) Call {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	call := identify(r)
	call.Body = string(body)
	return call
}

// identify leaves the body unread.
func identify(r *http.Request) Call {
	parser := apirequest.RequestInfoFactory{
		APIPrefixes: sets.NewString("api", "apis"), GrouplessAPIPrefixes: sets.NewString("api"),
	}
	info, _ := parser.NewRequestInfo(r)
	return Call{
		Verb: info.Verb, Resource: path.Join(info.Resource, info.Subresource), Name: info.Name,
		Query: r.URL.RawQuery, Began: time.Now(), namespace: info.Namespace,
	}
}

// WriteStatus answers as an API server does when it refuses.
func WriteStatus(w http.ResponseWriter, refusal *apierrors.StatusError) {
	answer := refusal.Status()
	answer.APIVersion = "v1"
	answer.Kind = "Status"
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(int(answer.Code))
	_ = json.NewEncoder(w).Encode(answer)
}

// How Rancher's proxy refuses, after pkg/k8slookup: it reads the cluster's object as the caller,
// who is system:unauthenticated once the token has expired.
var (
	TokenExpired   = mayNotGet("system:unauthenticated")
	ClusterLost    = mayNotGet("u-member")
	ClusterRemoved = httperror.NewAPIError(httperror.NotFound, `clusters.management.cattle.io "c-bed" not found`)
)

func mayNotGet(user string) error {
	return httperror.NewAPIErrorLong(http.StatusForbidden, "Forbidden",
		fmt.Sprintf(`clusters.management.cattle.io "c-bed" is forbidden: User %q cannot get resource "clusters" `+
			`in API group "management.cattle.io" at the cluster scope`, user))
}

// RefuseAsRancher answers as the function response in Rancher's pkg/clusterrouter does: with no Status,
// and with no content type, since that is set too late.
func RefuseAsRancher(w http.ResponseWriter, refusal error) {
	var described *httperror.APIError
	errors.As(refusal, &described)
	w.WriteHeader(described.Code.Status)
	_ = json.NewEncoder(w).Encode(described)
}
