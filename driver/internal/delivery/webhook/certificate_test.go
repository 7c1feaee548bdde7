package webhook

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/testkit/standin"
)

const (
	secretKey       = "chart/secrets/harvester-driver"
	registrationKey = "mutatingwebhookconfigurations/harvester-driver"
)

func withCertificate(t *testing.T, host string, age time.Duration) *standin.API {
	api := standin.Start(t, map[string]string{secretKey: `{}`, registrationKey: `{"webhooks": [{"name": "a"}]}`})
	if host != "" {
		data, err := renewed(nil, host, time.Now().Add(-age))
		require.NoError(t, err)
		api.Put(secretKey, fmt.Sprintf(`{"data": %s}`, encode(data)))
	}
	return api
}

func isTrusted(t *testing.T, api *standin.API, certificate *tls.Certificate) bool {
	var registration Registration
	require.NoError(t, json.Unmarshal([]byte(api.Object(registrationKey)), &registration))
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(registration.Webhooks[0].ClientConfig.CABundle)
	_, err := certificate.Leaf.Verify(x509.VerifyOptions{DNSName: "harvester-driver.chart.svc", Roots: roots})
	return err == nil
}

func TestACertificateIsKeptUntilItIsDue(t *testing.T) {
	for name, c := range map[string]struct {
		host   string
		age    time.Duration
		isKept bool
	}{
		"none yet":             {"", 0, false},
		"a good one":           {HostIn("chart"), lifetime / 2, true},
		"one that ends soon":   {HostIn("chart"), lifetime - time.Hour, false},
		"one that has expired": {HostIn("chart"), lifetime + time.Hour, false},
		"another namespace's":  {HostIn("other"), 0, false},
	} {
		t.Run(name, func(t *testing.T) {
			api := withCertificate(t, c.host, c.age)
			before := api.Object(secretKey)
			served, err := keepCertificate(t.Context(), connect(t, api), "chart")
			require.NoError(t, err)
			assert.True(t, isTrusted(t, api, served))
			assert.Equal(t, c.isKept, before == api.Object(secretKey))
			assert.Greater(t, time.Until(served.Leaf.NotAfter), renewBefore)
		})
	}
}

func TestTheOtherReplicaIsStillTrustedAfterARenewal(t *testing.T) {
	api := withCertificate(t, HostIn("chart"), lifetime-time.Hour)
	var secret struct{ Data map[string][]byte }
	require.NoError(t, json.Unmarshal([]byte(api.Object(secretKey)), &secret))
	earlier, err := tls.X509KeyPair(secret.Data["tls.crt"], secret.Data["tls.key"])
	require.NoError(t, err)
	_, err = keepCertificate(t.Context(), connect(t, api), "chart")
	require.NoError(t, err)
	assert.True(t, isTrusted(t, api, &earlier))
}

func TestAnotherInstallsRegistrationIsLeftAlone(t *testing.T) {
	api := withCertificate(t, "", 0)
	api.Put(registrationKey, `{"webhooks": [{"name": "a", "clientConfig": {"service": {"namespace": "other"}}}]}`)
	before := api.Object(registrationKey)
	_, err := keepCertificate(t.Context(), connect(t, api), "chart")
	assert.ErrorContains(t, err, "calls the webhook in other")
	assert.Equal(t, before, api.Object(registrationKey))
}

func TestTheScriptTellsOfADriverThatCouldNotBeCopied(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(folder, "partial"), 0o755))
	require.Error(t, Deliver(folder))
	assert.NoFileExists(t, filepath.Join(folder, Program))
	output, err := exec.Command("sh", filepath.Join(folder, scriptName),
		"https://127.0.0.1:1/assets/driver").CombinedOutput()
	assert.Error(t, err)
	assert.Contains(t, string(output), "could not copy the driver")
}
