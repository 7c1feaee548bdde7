package cloudinit

import (
	"bytes"
	mathrand "math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/decode"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/testkit/savedas"
)

const (
	v1Prefix = "version: 1\nconfig:\n- type: physical\n  name: eth0\n  subnets:\n"
	v2Static = "version: 2\nethernets:\n  eth0:\n    addresses: [192.0.2.5/24]\n    nameservers: {addresses: [192.0.2.53]}\n"
)

var goodNetworkData = []string{
	v1Prefix + "  - type: dhcp4\n",
	v1Prefix + "  - {type: static, address: 192.0.2.5/24, gateway: 192.0.2.1, dns_nameservers: [192.0.2.53]}\n",
	v1Prefix + "  - type: dhcp\n- {type: nameserver, address: 192.0.2.53}\n",
	"network: {config: disabled}\n",
	"network:\n  version: 2\n  ethernets: {eth0: {dhcp4: yes}} # Büro\n",
	v2Static + "    routes: [{to: default, via: 192.0.2.1}]\n",
	v2Static + "    gateway4: 192.0.2.1\n" + strings.Repeat("# padding\n", 300),
	`{"version": 2, "ethernets": {}}`,
}

func TestNetworkDataIsDeliveredByteForByteOrRefusedWithACause(t *testing.T) {
	random := mathrand.New(mathrand.NewPCG(6, 6))
	for _, typed := range goodNetworkData {
		for range 60 {
			saved := savedas.Any(random, typed)
			s, _ := spec.Parse("web-1", spec.Values{"network-data": saved})
			require.Equal(t, decode.Base64(saved), s.NetworkData)
			report := CheckNetworkData(s.NetworkData)
			require.Empty(t, report.Warnings, "%q", saved)
			switch {
			case !utf8.Valid(s.NetworkData):
				require.ErrorContains(t, report.Err(), "save it as UTF-8")
			case bytes.Contains(s.NetworkData, []byte("\t")):
				require.ErrorContains(t, report.Err(), "indent with spaces", "%q", s.NetworkData)
			default:
				require.NoError(t, report.Err(), "%q", saved)
			}
		}
	}
}

func TestNetworkDataThatCloudInitCannotRead(t *testing.T) {
	for data, want := range map[string]string{
		"ethernets: {}":          `needs a YAML mapping with "version: 1"`,
		"auto eth0":              "needs a YAML mapping",
		"version: '2'":           "with no quotes",
		"a: b\nversion: 3":       "line 2: the version must be 1 or 2",
		"version: 1\nconfig: {}": `needs a list under "config"`,
		"version: 2\na: b: c":    "line 2",
	} {
		report := CheckNetworkData([]byte(data))
		assert.ErrorContains(t, report.Err(), want)
	}
}

func TestNetworkDataThatWillHurt(t *testing.T) {
	for data, want := range map[string]string{
		v2Static:        "NoDefaultRoute",
		"version:\t2\n": "holds a tab",
		v2Static + "    routes: [{to: 10.0.0.0/8, via: 192.0.2.1}]\n":                                             "NoDefaultRoute",
		v1Prefix + "  - {type: static, address: 192.0.2.5/24, routes: [{network: 10.0.0.0, gateway: 192.0.2.1}]}": "NoDefaultRoute",
		"version: 2\nethernets:\n  a:\n    match:\n      macaddress: 52:54:00:12:34:00\n":                         "line 5: cloud-init may read 52:54:00:12:34:00 as a number",
	} {
		report := CheckNetworkData([]byte(data))
		require.NoError(t, report.Err())
		assert.ErrorContains(t, report.Warnings, want)
	}
}

func FuzzCheckNetworkData(f *testing.F) {
	for _, seed := range append(goodNetworkData, "network: &a {network: *a}", "network:") {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, refusal := range CheckNetworkData(data).Errors {
			require.Regexp(t, `line \d|UTF-8`, refusal.Seen)
		}
	})
}
