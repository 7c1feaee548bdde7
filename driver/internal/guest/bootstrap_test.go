package guest

import (
	"encoding/base64"
	mathrand "math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

func TestDataThatPassesTheCheckFitsItsSecret(t *testing.T) {
	noise := make([]byte, MaxBytes)
	_, _ = mathrand.NewChaCha8([32]byte{}).Read(noise)
	text := base64.StdEncoding.EncodeToString(noise)
	login := spec.Login{MachineID: strings.Repeat("i", 26), PublicKey: "ssh-rsa " + text[:3000]}

	outcomes := map[bool]int{}
	for _, size := range []int{980_000, 999_990, 1_300_000, len(text)} {
		s, report := check(spec.Values{"user-data": "#!/bin/sh\n# " + text[:size], "ip-range": "198.51.100.10/24"})
		outcomes[report.Err() == nil]++
		if report.Err() != nil {
			assert.True(t, problem.Is(report.Err(), problem.CloudInitTooLarge), size)
			continue
		}
		data, err := SecretData(s, login, spec.Links(s.NICs, exampleAddresses(s), s.Address))
		require.NoError(t, err, size)
		assert.LessOrEqual(t, len(data[UserDataKey])+len(data[NetworkDataKey]), corev1.MaxSecretSize)
	}
	assert.Equal(t, map[bool]int{true: 3, false: 1}, outcomes)
}
