package rancher

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
)

func TestHowTheAgentCallsRancher(t *testing.T) {
	callOf := func(version string, variables ...corev1.EnvVar) AgentCall {
		return AgentCallOf(map[string]Setting{
			VersionSetting: {Value: version}, AgentTLSSetting: {Default: "strict"}, CASetting: {Value: "a"},
		}, Setup{AgentVariables: variables})
	}
	proxy := corev1.EnvVar{Name: "HTTPS_PROXY", Value: "http://me:secret@proxy.example.com"}

	// printf 'a\n' | sha256sum
	assert.Equal(t, "87428fc522803d31065e7bce3cf03fe475096631e5e07bbd7a0fde60c4cf25c7", callOf("v2.12.3").CAChecksum)
	assert.True(t, callOf("v2.12.3").IsStrict)
	assert.False(t, callOf("v2.12.3", corev1.EnvVar{Name: "STRICT_VERIFY", Value: "false"}).IsStrict)
	assert.Empty(t, callOf("v2.12.3", proxy).Proxies, "its script exports none")
	assert.True(t, callOf("v2.13.7", proxy).NeedsProxyLogin())
}
