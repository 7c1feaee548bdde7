package trust

import (
	"encoding/pem"
	mathrand "math/rand/v2"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/testkit/savedas"
)

func TestLoadKeepsOnlyCertificatesHoweverTheyWerePasted(t *testing.T) {
	server := httptest.NewTLSServer(nil)
	server.Close()
	certificate := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	key := "-----BEGIN PRIVATE KEY-----\nc2VjcmV0\n-----END PRIVATE KEY-----\n"

	random := mathrand.New(mathrand.NewPCG(3, 3))
	sources := []string{strings.ReplaceAll(certificate, "\n", " "), strings.ReplaceAll(certificate, "\n", `\n`)}
	for range 50 {
		sources = append(sources, savedas.Any(random, key+certificate))
	}
	for _, source := range sources {
		loaded, err := Load(source)
		require.NoError(t, err)
		require.Equal(t, certificate, string(loaded))
	}
	for source, want := range map[string]string{
		key:           "no readable PEM certificate",
		t.TempDir():   "holds no PEM certificate",
		"/absent.pem": "nor a readable path",
	} {
		_, err := Load(source)
		assert.ErrorContains(t, err, want)
	}
}
