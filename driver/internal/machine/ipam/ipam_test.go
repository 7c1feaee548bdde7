package ipam

import (
	"encoding/json"
	"math"
	mathrand "math/rand/v2"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

func TestPickGivesEveryUsableAddressOnce(t *testing.T) {
	random := mathrand.New(mathrand.NewPCG(9, 9))
	for text, usable := range map[string]int{
		"192.0.2.0-192.0.2.255/24":          253, // Not the network's, the broadcast or the gateway's address.
		"192.0.2.250-192.0.3.255/22":        261,
		"192.0.2.4-192.0.2.5/31":            2,
		"2001:db8::-2001:db8::f/124":        15,
		"223.255.255.254-223.255.255.255/8": 1,
	} {
		r, err := spec.ParseRange(text)
		require.NoError(t, err)
		r.Gateway = netip.MustParseAddr("192.0.2.1")
		taken := sets.New[netip.Addr]()
		for addr, found := pick(r, taken, random.Uint64()); found; addr, found = pick(r, taken, random.Uint64()) {
			require.True(t, r.Contains(addr) && !taken.Has(addr))
			taken.Insert(addr)
		}
		assert.Len(t, taken, usable, text)
	}
}

func TestPickFromAVastRange(t *testing.T) {
	r, err := spec.ParseRange("2001:db8::1-2001:db8::ffff:ffff:ffff:ffff/64")
	require.NoError(t, err)
	addr, _ := pick(r, nil, math.MaxUint64)
	assert.Equal(t, "2001:db8::100", addr.String())
}

// Leases are in users' clusters, and jobs of different releases must contend for the same name.
func TestTheFormOfALeaseNeverChanges(t *testing.T) {
	allocator := &Allocator{Spec: &spec.Spec{Name: "web-1"}, MachineID: "id"}
	network := spec.Ref{Namespace: "lab", Name: "net-b"}
	lease, err := json.Marshal(allocator.newLease("", network, netip.MustParseAddr("198.51.100.10"), time.Unix(0, 0)))
	require.NoError(t, err)
	assert.JSONEq(t, `{
		"metadata": {"name": "address-8107b91c1f0c46d8-198-51-100-10", "creationTimestamp": null,
			"labels": {"docker-machine-driver-harvester/network": "8107b91c1f0c46d8", "docker-machine-driver-harvester/machine-id": "id"}},
		"data": {"address": "198.51.100.10", "network": "lab/net-b", "machine": "web-1", "expires": "1970-01-01T00:12:00Z"}}`, string(lease))
	assert.Equal(t, "address-8107b91c1f0c46d8-2001-0db8-0000-0000-0000-0000-0000-0000",
		leaseName(network, netip.MustParseAddr("2001:db8::")))
}
