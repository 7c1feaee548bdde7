package kube

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	mathrand "math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/testkit/savedas"
)

const token = "kubeconfig-u-abc:s3cr3t"

func kubeconfig(server string) string {
	return "apiVersion: v1\nkind: Config\nclusters:\n- name: büro\n  cluster:\n    server: " + server +
		"\n    insecure-skip-tls-verify: true\nusers:\n- name: u\n  user:\n    token: " + token +
		"\ncontexts:\n- name: c\n  context: {cluster: büro, user: u}\ncurrent-context: c\n"
}

func connect(content string) (*Client, error) {
	settings, report := spec.ParseSettings(spec.Values{"kubeconfig-content": content})
	if err := report.Err(); err != nil {
		return nil, err
	}
	return Connect(settings.Access, problem.Harvester)
}

func TestKubeconfigsAsPeopleSaveThem(t *testing.T) {
	random := mathrand.New(mathrand.NewPCG(2, 2))
	for range 200 {
		saved := savedas.Any(random, kubeconfig("https://127.0.0.1/k8s/clusters/c-1"))
		client, err := connect(saved)
		require.NoError(t, err, "%q", saved)
		require.Equal(t, "https://127.0.0.1/k8s/clusters/c-1", client.Server)
		require.Equal(t, "[hidden]", client.Redact(token))
	}
}

func TestBrokenKubeconfigsAreNotQuoted(t *testing.T) {
	good := kubeconfig("https://127.0.0.1")
	withUser := func(fields string) string { return strings.Replace(good, "token: "+token, "{"+fields+"}", 1) }
	for content, want := range map[string]string{
		strings.Replace(good, "token: ", "token: a: ", 1):        "line 11",
		strings.Replace(good, "token: ", "client-key-data: ", 1): "not a kubeconfig",
		strings.ReplaceAll(good, "\n", " "):                      "broken YAML",

		strings.Replace(good, "current-context: c", "current-context: d", 1): "current-context is not among",

		strings.Replace(good, "insecure-skip-tls-verify: true", "proxy-url: x://u:s3cr3t@p", 1): "not usable",
		strings.Replace(good, "current-context: c", "current-context: s3cr3t", 1):               "current-context",

		withUser("client-certificate-data: YQ==, client-key: s3cr3t"):    "rename the key to client-key-data",
		withUser("client-certificate: s3cr3t, client-key-data: YQ=="):    "client-certificate names no file",
		withUser("client-certificate-data: YQ==, client-key-data: YQ=="): "failed to find any PEM data",
		withUser("tokenFile: s3cr3t"):                                    "tokenFile names no file",

		withUser("auth-provider: {name: s3cr3t}"):                                  "no Auth Provider found",
		withUser("exec: {command: a, apiVersion: s3cr3t, interactiveMode: Never}"): "invalid apiVersion",

		strings.Replace(good, "insecure-skip-tls-verify: true", "certificate-authority: s3cr3t", 1): "names no file",
		"/home/me/kubeconfig.yaml": "not its path",
	} {
		_, err := connect(content)
		if assert.ErrorContains(t, err, want) {
			assert.NotContains(t, err.Error(), "s3cr3t")
		}
	}
}

// serve returns a client of a stand-in that only answers as told; e2e/ has a real API server.
func serve(t *testing.T, handler http.HandlerFunc) *Client {
	server := httptest.NewTLSServer(handler)
	t.Cleanup(server.Close)
	client, err := connect(kubeconfig(server.URL))
	require.NoError(t, err)
	return client
}

func TestAListThatIsCutShortIsReadAgain(t *testing.T) {
	const whole = `{"items":[{"metadata":{"name":"a"}},{"metadata":{"name":"b"}}],"kind":"List","metadata":{"resourceVersion":"7"}}`
	for _, cut := range []int{0, 1, 10, 35, 36, 62, len(whole) - 1} {
		var requests atomic.Int32
		client := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, map[bool]string{true: whole[:cut], false: whole}[requests.Add(1) == 1])
		})
		kept, err := client.Secrets("lab").List(t.Context(), Selector{}, nil)
		require.NoError(t, err, "cut at %d", cut)
		assert.Len(t, kept, 2)
	}
}

func TestWhatIsRetried(t *testing.T) {
	for _, c := range []struct {
		status   int
		message  string
		code     problem.Code
		requests int32
	}{
		{503, "cluster agent disconnected", problem.ServerUnavailable, 2},
		{500, `failed calling webhook "validator.harvesterhci.io"`, problem.ServerUnavailable, 2},
		{500, `admission webhook "validator.harvesterhci.io" denied the request: no`, problem.Denied, 1},
		{409, `admission webhook "validator.harvesterhci.io" denied the request: attached`, problem.Denied, 1 + conflictRetries},
		{403, "exceeded quota: q", problem.QuotaExceeded, 1},
		{401, "must authenticate " + token, problem.CredentialRejected, 1},
		{403, "the token " + token + " may not", problem.Forbidden, 1},
		{404, "no such page", problem.NotHarvester, 1},
	} {
		var requests atomic.Int32
		client := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			requests.Add(1)
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(c.status)
			fmt.Fprintf(w, `{"apiVersion":"v1","kind":"Status","status":"Failure","code":%d,"message":%q}`,
				c.status, c.message)
		})
		client.Attempts = 2
		_, err := client.VMs("lab").Get(t.Context(), "web-1")
		assert.True(t, problem.Is(err, c.code), "%v", err)
		assert.NotContains(t, err.Error(), token)
		assert.Equal(t, c.requests, requests.Load(), c.message)
	}
}

func TestFollowResumesAfterAWatchEnds(t *testing.T) {
	var lists atomic.Int32
	client := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("watch") {
			fmt.Fprint(w, `{"type":"BOOKMARK","object":{}}{"type":"ADDED","object":{"metadata":{"name":"b","uid":"other"}}}{"type":"DELETED","object":{"metadata":{"name":"a"}}}`)
			return
		}
		fmt.Fprintf(w, `{"metadata":{"resourceVersion":"1"},"items":[{"metadata":{"name":"b","uid":"other"}},{"metadata":{"name":"a","uid":"seen-%d"}}]}`, lists.Add(1))
	})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var seen []string
	err := client.Secrets("lab").Follow(ctx, "a", func(secret *corev1.Secret) {
		seen = append(seen, string(cmp.Or(secret, &corev1.Secret{}).UID))
		if len(seen) == 3 {
			cancel()
		}
	})
	require.Error(t, err)
	assert.Equal(t, []string{"seen-1", "", "seen-2"}, seen)
}

func FuzzDecodeList(f *testing.F) {
	f.Add([]byte(`{"items":[{"metadata":{"name":"a"}}],"metadata":{"resourceVersion":"7"}}`))
	f.Add([]byte(`{"items":null,"metadata":{}}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		var whole struct {
			Items []Named `json:"items"`
		}
		items := 0
		_, err := decodeList(bytes.NewReader(body), func(*Named) error { items++; return nil })
		itemsKey := []byte(`"items"`)
		hasOneItemsKey := bytes.Count(bytes.ToLower(body), itemsKey) == 1 && bytes.Contains(body, itemsKey)
		if err == nil && json.Unmarshal(body, &whole) == nil && hasOneItemsKey {
			require.Len(t, whole.Items, items)
		}
	})
}

func TestATokenIsHiddenWhereverAnErrorPageIsCut(t *testing.T) {
	for padding := 170; padding < 200; padding += 3 {
		client := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, strings.Repeat("x", padding)+token, http.StatusBadGateway)
		})
		client.Attempts = 1
		_, err := client.VMs("lab").Get(t.Context(), "web-1")
		require.ErrorContains(t, err, "x[")
		require.NotContains(t, err.Error(), "xk")
	}
}

func TestAnExecHelperThatHangsEndsWithTheContext(t *testing.T) {
	release := filepath.Join(t.TempDir(), "release")
	require.NoError(t, syscall.Mkfifo(release, 0o600))
	helper := fmt.Sprintf("exec: {apiVersion: client.authentication.k8s.io/v1beta1, command: cat, args: [%q]}", release)
	client, err := connect(strings.Replace(kubeconfig("https://127.0.0.1:1"), "token: "+token, helper, 1))
	require.NoError(t, err)

	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		pipe, _ := os.OpenFile(release, os.O_WRONLY, 0) // It returns once the helper runs.
		t.Cleanup(func() { _ = pipe.Close() })
		cancel()
	}()
	_, err = client.VMs("lab").Get(ctx, "web-1")
	assert.ErrorIs(t, err, context.Canceled)
}

func TestKubeconfigFilesAreMergedAsKubectlDoes(t *testing.T) {
	folder := t.TempDir()
	files := map[string]string{
		"first":  "current-context: c\nusers: [{name: u, user: {tokenFile: token}}]\n",
		"second": strings.Replace(kubeconfig("https://127.0.0.1:1"), "current-context: c", "current-context: other", 1),
		"token":  "from-the-first-file",
	}
	for name, content := range files {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
	}
	t.Setenv("KUBECONFIG", folder+"/absent:"+folder+"/first:"+folder+"/second")
	config, err := loadKubeconfig(spec.Access{}, problem.Harvester)
	require.NoError(t, err)
	assert.Equal(t, "https://127.0.0.1:1", config.Host)
	assert.Equal(t, "from-the-first-file", config.BearerToken)

	pipe := filepath.Join(folder, "pipe")
	require.NoError(t, syscall.Mkfifo(pipe, 0o600))
	go func() { _ = os.WriteFile(pipe, []byte(files["second"]), 0o600) }()
	t.Setenv("KUBECONFIG", folder+"/first:"+pipe)
	config, err = loadKubeconfig(spec.Access{}, problem.Harvester)
	require.NoError(t, err)
	assert.Equal(t, "https://127.0.0.1:1", config.Host, "a pipe is read only once")

	_, err = connect(strings.Replace(kubeconfig("https://127.0.0.1:1"), "token: "+token, "tokenFile: /dev/zero", 1))
	assert.ErrorContains(t, err, "no plain file")
}

// The stand-in ends a watch as Kubernetes 1.34 does when its storage sends no progress, as etcd 3.4.16 does not.
func TestStreamNeedsNoProgressFromTheServersStorage(t *testing.T) {
	client := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if query := r.URL.Query(); query.Get("resourceVersion") == "" || query.Get("allowWatchBookmarks") == "true" {
			fmt.Fprint(w, `{"type":"ERROR","object":{"kind":"Status","code":500}}`)
			return
		}
		fmt.Fprint(w, `{"type":"ADDED","object":{"metadata":{"name":"a"}}}`)
	})
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
	defer cancel()
	seen := ""
	client.Secrets("lab").Stream(ctx, Selector{}, func(secret *corev1.Secret) {
		seen = secret.Name
		cancel()
	})
	assert.Equal(t, "a", seen)
}

func TestTheServerOfAKubeconfigIsFoundWithoutOpeningItsFiles(t *testing.T) {
	const kubeconfig = `{"contexts": [{"name": "a", "context": {"cluster": "a", "user": "a"}}],
		"clusters": [{"name": "a", "cluster": {"server": "192.0.2.1:6443", "certificate-authority": "/no/such/file"}}],
		"users": [{"name": "a", "user": {"tokenFile": "/no/such/file"}}]}`
	assert.Equal(t, "https://192.0.2.1:6443", ServerOf([]byte(kubeconfig)))
}
