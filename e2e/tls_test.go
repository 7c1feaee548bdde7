package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
)

func (f *fixture) credential(server clientcmdapi.Cluster, user clientcmdapi.AuthInfo) {
	server.Server = f.Server()
	f.Env["HARVESTER_KUBECONFIG_CONTENT"] = bed.Kubeconfig(&server, &user)
}

func TestAnUnknownCAIsNamedAndNeverTrusted(t *testing.T) {
	f := setUp(t)
	f.credential(clientcmdapi.Cluster{CertificateAuthorityData: bed.NewCA("Stale CA").PEM()},
		clientcmdapi.AuthInfo{Token: f.Token()})
	f.fails(f.Create(f.ctx), "UnknownCA", "127.0.0.1:", "CN=Test bed CA", "--harvester-ca-cert")
	assert.Empty(t, f.TakeCalls())
}

func TestTrustHoldsForALaterRemove(t *testing.T) {
	t.Parallel()
	stale := bed.NewCA("Stale CA").PEM()
	for name, c := range map[string]struct {
		configure func(*fixture, *clientcmdapi.Cluster)
		warns     bool
	}{
		"PEM": {configure: func(f *fixture, _ *clientcmdapi.Cluster) { f.Options["ca-cert"] = string(f.CA.PEM()) }},
		"base64": {configure: func(f *fixture, _ *clientcmdapi.Cluster) {
			f.Options["ca-cert"] = toBase64(string(f.CA.PEM()))
		}},
		"a path, beside a stale CA": {configure: func(f *fixture, server *clientcmdapi.Cluster) {
			server.CertificateAuthorityData = stale
			f.Options["ca-cert"] = f.write("ca.pem", f.CA.PEM())
		}},
		"another CA, beside the right one": {configure: func(f *fixture, server *clientcmdapi.Cluster) {
			server.CertificateAuthorityData = f.CA.PEM()
			f.Options["ca-cert"] = string(stale)
		}},
		"insecure by flag": {warns: true, configure: func(f *fixture, server *clientcmdapi.Cluster) {
			server.CertificateAuthorityData = stale
			f.Options["insecure-skip-tls-verify"] = "true"
		}},
		"insecure by kubeconfig": {warns: true, configure: func(_ *fixture, server *clientcmdapi.Cluster) {
			server.InsecureSkipTLSVerify = true
		}},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			var server clientcmdapi.Cluster
			c.configure(f, &server)
			f.credential(server, clientcmdapi.AuthInfo{Token: f.Token()})
			assert.Equal(t, c.warns, strings.Contains(f.create(), "InsecureTLS"))
			require.NoError(t, os.RemoveAll(filepath.Join(f.Store, "ca.pem")))
			assert.Equal(t, c.warns, strings.Contains(f.remove(), "InsecureTLS"))
		})
	}
}

func TestClientCertificates(t *testing.T) {
	f := setUp(t)
	certificate, key := bed.EncodePair(f.CA.Issue("member"))
	f.credential(clientcmdapi.Cluster{CertificateAuthorityData: f.CA.PEM()},
		clientcmdapi.AuthInfo{ClientCertificateData: certificate, ClientKeyData: key})
	f.create()
	f.remove()
}
