package rancher

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

func packed(t testing.TB, config []byte) *corev1.Secret {
	var archive bytes.Buffer
	packer := gzip.NewWriter(&archive)
	files := tar.NewWriter(packer)
	require.NoError(t, files.WriteHeader(&tar.Header{Name: "machines/web-1/config.json", Size: int64(len(config))}))
	_, err := files.Write(config)
	require.NoError(t, errors.Join(err, files.Close(), packer.Close()))
	return &corev1.Secret{Data: map[string][]byte{"extractedConfig": archive.Bytes()}}
}

func TestAStateThatExpandsIsRefused(t *testing.T) {
	_, err := ReadState(packed(t, bytes.Repeat([]byte(" "), maxStateBytes+1)))
	assert.ErrorContains(t, err, "larger than the limit of 32 MiB")
}

func FuzzReadState(f *testing.F) {
	f.Add(packed(f, []byte(`{"Driver":{"ClusterName":"shop"}}`)).Data["extractedConfig"])
	f.Fuzz(func(t *testing.T, archive []byte) {
		state, err := ReadState(&corev1.Secret{Data: map[string][]byte{"extractedConfig": archive}})
		if err != nil {
			require.True(t, problem.Is(err, problem.InvalidState))
		} else if state.Driver != nil {
			require.True(t, json.Valid(state.Driver))
		}
	})
}

func FuzzHarvesterMachine(f *testing.F) {
	f.Add([]byte(`{"metadata":{"name":"a"},"spec":{"cpuCount":"2","enableEfi":true,"common":{` +
		`"cloudCredentialSecretName":"a:b"}}}`))
	f.Fuzz(func(t *testing.T, object []byte) {
		var machine HarvesterMachine
		if json.Unmarshal(object, &machine) == nil {
			require.LessOrEqual(t, len(machine.Fields.Values()), len(machine.Fields))
			require.LessOrEqual(t, len(VMName(machine.Name)), 63)
		}
	})
}
