// Package kube is the driver's only access to Kubernetes APIs: clients, retries and watches.
package kube

import (
	"cmp"
	"crypto/tls"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	kubevirtclient "kubevirt.io/client-go/kubevirt/typed/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/debuglog"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/trust"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Client talks to one cluster. Its errors are problems that hold no credential.
type Client struct {
	// Server is the API's URL, without user or password.
	Server string
	// Insecure is whether the server's certificate goes unverified, by option or by kubeconfig.
	Insecure bool
	// Attempts, if set, limits how often a request is sent. Otherwise it is retried until its deadline.
	Attempts int
	// OnRetry, if set, is called for each failure that will be retried.
	OnRetry func(*problem.Problem)

	advice     problem.Server
	host       string
	secrets    []string
	serverTime atomic.Int64
	// hasWorked says that a request has succeeded, and sawAuditID that an answer had auditHeader.
	hasWorked, sawAuditID atomic.Bool
	kubevirt              kubevirtclient.KubevirtV1Interface
}

// Connect prepares a client. It sends no request.
func Connect(access spec.Access, advice problem.Server) (*Client, error) {
	config, err := loadKubeconfig(access, advice)
	if err != nil {
		return nil, err
	}
	return newClient(config, access, advice)
}

// ConnectFromPod prepares a client for the cluster that this program runs in.
func ConnectFromPod(advice problem.Server) (*Client, error) {
	config, err := rest.InClusterConfig()
	if err != nil {
		return nil, problem.New(problem.InvalidKubeconfig, "the pod's service account is not usable: %v", err).
			Advise("Run this only in the chart's pod.")
	}
	return newClient(config, spec.Access{}, advice)
}

func newClient(config *rest.Config, access spec.Access, advice problem.Server) (*Client, error) {
	server, err := serverURL(config)
	if err != nil {
		return nil, err
	}
	config.Insecure = config.Insecure || access.Insecure
	config.UserAgent = "docker-machine-driver-harvester"
	config.QPS = -1 // A machine needs few requests, and client-go's limit would only delay them.
	config.WarningHandler = rest.NoWarnings{}

	c := &Client{
		Server:   server.String(),
		Insecure: config.Insecure,
		advice:   advice,
		host:     server.Host,
		secrets:  []string{config.BearerToken, config.Password},
	}
	web, err := c.httpClient(config, access.CACert)
	if err != nil {
		return nil, err
	}
	c.kubevirt, err = kubevirtclient.NewForConfigAndClient(config, web)
	return c, err
}

// ConnectImpatiently is Connect for a read-only command. It tries each request twice, and then reports the outage.
func ConnectImpatiently(access spec.Access, advice problem.Server) (*Client, error) {
	client, err := Connect(access, advice)
	if err == nil {
		client.Attempts = 2
	}
	return client, err
}

// httpClient builds the transport itself, because client-go cannot add CAs to the system's.
func (c *Client) httpClient(config *rest.Config, caCert string) (*http.Client, error) {
	if config.Insecure {
		config.CAData = nil
		config.CAFile = ""
	}
	tlsConfig, err := rest.TLSConfigFor(config)
	if err != nil {
		reasons := knownReasons(err)
		return nil, problem.New(problem.InvalidKubeconfig, "the kubeconfig's certificates are not usable%s", reasons)
	}
	if caCert != "" {
		more, err := trust.Load(caCert)
		if err != nil {
			return nil, problem.New(problem.InvalidOption, "--harvester-ca-cert: %v", err)
		}
		tlsConfig = cmp.Or(tlsConfig, &tls.Config{MinVersion: tls.VersionTLS12})
		tlsConfig.RootCAs = trust.Pool(tlsConfig.RootCAs, more)
	}
	transport := utilnet.SetTransportDefaults(&http.Transport{Proxy: config.Proxy, TLSClientConfig: tlsConfig})
	authenticated, err := rest.HTTPWrappersForConfig(config, debuglog.Transport{Next: transport})
	if err != nil {
		return nil, problem.New(problem.InvalidKubeconfig, "the kubeconfig's user is not usable%s", knownReasons(err))
	}
	if config.ExecProvider != nil {
		authenticated = execGuard{authenticated, config.ExecProvider.Command}
	}
	// A redirect leads to a login page. The filter makes it a refusal, so the token is never sent there.
	return &http.Client{Transport: answerFilter{next: authenticated, client: c}}, nil
}

// ServerTime returns the Date header of the server's latest answer, or 1970 if there has been none.
func (c *Client) ServerTime() time.Time { return time.Unix(c.serverTime.Load(), 0) }

// Redact removes the client's credentials from text.
func (c *Client) Redact(text string) string {
	for _, secret := range c.secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "[hidden]")
		}
	}
	return text
}

// ServerOf returns a kubeconfig's server URL in the form of Client.Server, or "" if the kubeconfig names none.
func ServerOf(kubeconfig []byte) string {
	file, err := ParseKubeconfig(kubeconfig, problem.Harvester)
	if err != nil {
		return ""
	}
	target, _ := targetIn(file, currentContext(file))
	return target.Server
}

// Target is the server and namespace of a kubeconfig's current context. It holds no secret.
type Target struct {
	Server, Namespace string
	CA                []byte
	Insecure          bool
}

// TargetOf returns a kubeconfig's target, without reading any file that the kubeconfig names.
func TargetOf(kubeconfig []byte) (Target, error) {
	file, err := ParseKubeconfig(kubeconfig, problem.Harvester)
	if err != nil {
		return Target{}, err
	}
	return targetIn(file, file.CurrentContext)
}

func targetIn(file *clientcmdapi.Config, context string) (Target, error) {
	current := file.Contexts[context]
	if current == nil || file.Clusters[current.Cluster] == nil {
		return Target{}, problem.New(problem.InvalidKubeconfig, "the kubeconfig's current-context names no cluster that it defines")
	}
	cluster := file.Clusters[current.Cluster]
	// client-go completes a server that has no scheme with https only if the kubeconfig has TLS settings.
	server, err := serverURL(&rest.Config{Host: cluster.Server, TLSClientConfig: rest.TLSClientConfig{
		CAData: cluster.CertificateAuthorityData, CAFile: cluster.CertificateAuthority,
		Insecure: cluster.InsecureSkipTLSVerify,
	}})
	if err != nil {
		return Target{}, err
	}
	return Target{
		Server: server.String(), Namespace: cmp.Or(current.Namespace, metav1.NamespaceDefault),
		CA: cluster.CertificateAuthorityData, Insecure: cluster.InsecureSkipTLSVerify,
	}, nil
}

func serverURL(config *rest.Config) (*url.URL, error) {
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, problem.New(problem.InvalidKubeconfig, "the kubeconfig's server is not a URL")
	}
	server.User, server.RawQuery, server.Fragment = nil, "", ""
	return server, nil
}
