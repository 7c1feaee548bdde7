package kube

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// routerSays is the body that Rancher's cluster router writes.
func routerSays(status int, message string) string {
	return fmt.Sprintf(`{"Code":{"Code":"Any","Status":%d},"Message":%q,"Cause":null,"FieldName":""}`, status, message)
}

func cannotGetCluster(user string) string {
	return `clusters.management.cattle.io "c-1" is forbidden: User "` + user + `" cannot get resource "clusters"`
}

func statusSays(status int, message, details string) string {
	return fmt.Sprintf(`{"apiVersion":"v1","kind":"Status","status":"Failure","code":%d,"message":%q,"details":{%s}}`,
		status, message, details)
}

const emptyList = `{"metadata":{"resourceVersion":"1"},"items":[]}`

func TestWhoHasRefused(t *testing.T) {
	const aboutCluster = `"group":"management.cattle.io","kind":"clusters","name":"c-1"`
	for name, c := range map[string]struct {
		status                  int
		body                    string
		hasAuditID              bool
		code                    problem.Code
		mayNotLook, isNotServed bool
	}{
		"Rancher, an expired token": {
			status: 403, body: routerSays(403, cannotGetCluster("system:unauthenticated")),
			code: problem.CredentialRejected,
		},
		"Rancher's login filter": {
			status: 401, body: `{"type":"error","status":"401","message":"must authenticate"}`,
			code: problem.CredentialRejected,
		},
		"Rancher, a user who lost the cluster": {
			status: 403, body: routerSays(403, cannotGetCluster("u-abc")), code: problem.ClusterForbidden,
		},
		"Rancher, a removed cluster": {
			status: 404, body: routerSays(404, "No cluster available"), code: problem.ClusterUnknown,
		},
		"the same, as a Status": {
			status: 404, body: statusSays(404, "not found", aboutCluster), code: problem.ClusterUnknown,
		},
		"Rancher, a disconnected cluster": {
			status: 500, body: "cluster agent disconnected", code: problem.ServerUnavailable,
		},
		"a firewall":                 {status: 403, body: "<html>Blocked</html>", code: problem.Forbidden},
		"an ingress with no Rancher": {status: 404, body: "404 page not found\n", code: problem.NotHarvester},
		"a redirect to a login page": {status: 302, code: problem.NotHarvester},
		"the API, a group that it lacks": {
			status: 404, body: "404 page not found\n", hasAuditID: true, code: problem.NotHarvester, isNotServed: true,
		},
		"the API, a missing right": {
			status: 403, body: statusSays(403, `User "u-abc" cannot list`, ""), hasAuditID: true,
			code: problem.Forbidden, mayNotLook: true,
		},
		"the API, no credential": {
			status: 403, body: statusSays(403, `User "system:anonymous" cannot list`, ""), hasAuditID: true,
			code: problem.CredentialRejected,
		},
	} {
		t.Run(name, func(t *testing.T) {
			client := serve(t, func(w http.ResponseWriter, r *http.Request) {
				isFirst := r.URL.Path == "/api/v1/nodes"
				if isFirst || c.hasAuditID {
					w.Header().Set(auditHeader, "1")
				}
				if isFirst {
					fmt.Fprint(w, emptyList)
					return
				}
				if c.hasAuditID && !c.isNotServed {
					w.Header().Set("Content-Type", "application/json")
				}
				w.WriteHeader(c.status)
				fmt.Fprint(w, c.body)
			})
			client.Attempts = 1
			_, err := client.Nodes().List(t.Context(), Selector{}, nil)
			require.NoError(t, err)

			_, getErr := client.VMs("lab").Get(t.Context(), "c-1")
			_, listErr := client.VMs("lab").List(t.Context(), Selector{}, nil)
			deleteErr := client.VMs("lab").Delete(t.Context(), &metav1.ObjectMeta{Name: "c-1"})
			for _, err := range []error{getErr, listErr, deleteErr, client.Start(t.Context(), "lab", "c-1")} {
				require.Error(t, err)
				assert.Equal(t, c.code, problem.From(err).Code, err)
				assert.Equal(t, c.mayNotLook, Forbidden(err))
				assert.Equal(t, c.isNotServed, NotServed(err))
				assert.NotContains(t, err.Error(), `{"`)
			}
		})
	}
}

func TestAWaitOutlastsARestartOfRancher(t *testing.T) {
	for name, c := range map[string]struct {
		refusedLists []int32
		code         problem.Code
	}{
		"after the credential has worked": {refusedLists: []int32{2, 3}},
		"but not before":                  {refusedLists: []int32{1}, code: problem.ClusterUnknown},
	} {
		t.Run(name, func(t *testing.T) {
			var lists atomic.Int32
			client := serve(t, func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Query().Has("watch") || slices.Contains(c.refusedLists, lists.Add(1)) {
					w.WriteHeader(http.StatusNotFound)
					fmt.Fprint(w, routerSays(404, "No cluster available"))
					return
				}
				assert.True(t, r.URL.Query().Has("fieldSelector"), "it has gone over to polling")
				fmt.Fprint(w, emptyList)
			})
			looks := 0
			err := client.Secrets("lab").Until(t.Context(), "a", func(*corev1.Secret) (bool, error) {
				looks++
				return looks == 2, nil
			})
			if c.code == "" {
				assert.NoError(t, err)
			} else {
				assert.True(t, problem.Is(err, c.code), err)
			}
		})
	}
}

func TestAMessageNamesTheCredentialsSecret(t *testing.T) {
	client := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, routerSays(403, cannotGetCluster("system:unauthenticated")), http.StatusForbidden)
	})
	client.advice = problem.HarvesterThrough("cattle-global-data", "cc-old")
	_, err := client.VMs("lab").Get(t.Context(), "web-1")
	assert.ErrorContains(t, err, "the token of the cloud credential cattle-global-data/cc-old")
	assert.ErrorContains(t, err, "rancher credential cc-old --from harvester.yaml")
}

func TestEveryPageOfAListIsRead(t *testing.T) {
	pages := map[string]string{
		"":       `{"metadata":{"resourceVersion":"1","continue":"second"},"items":[{"metadata":{"name":"a"}}]}`,
		"second": `{"metadata":{"resourceVersion":"1","continue":"third"},"items":[]}`,
		"third":  `{"items":[{"metadata":{"name":"b"}}],"metadata":{"resourceVersion":"1"}}`,
	}
	client := serve(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, pages[r.URL.Query().Get("continue")])
	})
	assert.Equal(t, []string{"a", "b"}, client.Secrets("lab").Names(t.Context()))

	dropsQueries := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, pages[""]) })
	_, err := dropsQueries.Secrets("lab").List(t.Context(), Selector{}, nil)
	assert.ErrorContains(t, err, "keeps sending more pages")
}

func TestARedirectIsNotFollowed(t *testing.T) {
	for _, body := range []string{"", statusSays(http.StatusFound, "log in", "")} {
		client := serve(t, func(w http.ResponseWriter, r *http.Request) {
			assert.NotEqual(t, "/login", r.URL.Path)
			w.Header().Set("Location", "/login")
			w.WriteHeader(http.StatusFound)
			fmt.Fprint(w, body)
		})
		_, err := client.VMs("lab").Get(t.Context(), "web-1")
		assert.True(t, problem.Is(err, problem.NotHarvester), err)
	}
}

func TestRetryAfterIsHonouredByOneRetryLoop(t *testing.T) {
	var requests atomic.Int32
	client := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.Header().Set("Retry-After", "1")
		w.WriteHeader(http.StatusTooManyRequests)
		fmt.Fprint(w, statusSays(http.StatusTooManyRequests, "slow down", ""))
	})
	client.Attempts = 2
	began := time.Now()
	assert.ErrorContains(t, client.Start(t.Context(), "lab", "web-1"), "slow down")
	assert.GreaterOrEqual(t, time.Since(began), time.Second)
	assert.EqualValues(t, 2, requests.Load())
}

func TestTheTokenOfAnExecHelperIsHidden(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "saw "+r.Header.Get("Authorization"), http.StatusBadRequest)
	}))
	defer server.Close()
	const version = "client.authentication.k8s.io/v1beta1"
	credential := fmt.Sprintf(`{"apiVersion":%q,"kind":"ExecCredential","status":{"token":"s3cr3t"}}`, version)
	helper := fmt.Sprintf("exec: {apiVersion: %s, command: echo, args: [%q]}", version, credential)
	client, err := connect(strings.Replace(kubeconfig(server.URL), "token: "+token, helper, 1))
	require.NoError(t, err)
	_, err = client.VMs("lab").Get(t.Context(), "web-1")
	assert.ErrorContains(t, err, "saw Bearer [hidden]")
}
