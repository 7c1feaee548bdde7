package rancher

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/testkit/standin"
)

func TestAStateThatExpandsIsRefused(t *testing.T) {
	archive := standin.StateArchive(bytes.Repeat([]byte(" "), maxStateBytes+1))
	err := ReadState(&corev1.Secret{Data: map[string][]byte{"extractedConfig": archive}}).Err
	assert.ErrorContains(t, err, "larger than the limit of 32 MiB")
}

func FuzzReadState(f *testing.F) {
	f.Add(standin.StateArchive([]byte(`{"Driver":{"ClusterName":"shop"}}`)))
	f.Fuzz(func(t *testing.T, archive []byte) {
		read := ReadState(&corev1.Secret{Data: map[string][]byte{"extractedConfig": archive}})
		if read.Err != nil {
			require.True(t, problem.Is(read.Err, problem.InvalidState))
		} else if read.State != nil {
			_, err := json.Marshal(read.State)
			require.NoError(t, err)
		}
	})
}

// Whatever text a machine's fields hold, they come back as Rancher stored them.
func FuzzHarvesterMachine(f *testing.F) {
	f.Add("#cloud-config\n", "cc-abc", true)
	f.Add("true", "", false)
	f.Fuzz(func(t *testing.T, userData, credential string, efi bool) {
		if !utf8.ValidString(userData) || !utf8.ValidString(credential) {
			t.Skip("JSON cannot hold it")
		}
		quoted := func(text string) []byte {
			encoded, err := json.Marshal(text)
			require.NoError(t, err)
			return encoded
		}
		var machine HarvesterMachine
		require.NoError(t, json.Unmarshal(fmt.Appendf(nil, `{"metadata": {"namespace": "fleet-default"},
			"spec": {"userData": %s, "enableEfi": %t, "cpuCount": null, "common": {"cloudCredentialSecretName": %s}}}`,
			quoted(userData), efi, quoted("cattle-global-data:"+credential)), &machine))
		require.Equal(t, spec.Values{"user-data": userData, "enable-efi": strconv.FormatBool(efi)}, machine.Fields.Values())
		require.Equal(t, spec.Ref{Namespace: "cattle-global-data", Name: credential}, machine.CloudCredential)
	})
}
