package spec

import (
	"fmt"
	mathrand "math/rand/v2"
	"net/netip"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/utils/ptr"
)

func TestExclusionsLeaveExactlyTheOtherAddresses(t *testing.T) {
	random := mathrand.New(mathrand.NewPCG(3, 3))
	for range 200 {
		excluded := map[int]bool{}
		list := ""
		for range random.IntN(5) {
			first := 5 + random.IntN(60)
			last := first + random.IntN(4)
			list += fmt.Sprintf("192.0.2.%d - 192.0.2.%d, ", first, last)
			for host := first; host <= last; host++ {
				excluded[host] = true
			}
		}
		nic := valid(t, Values{
			"ip-range": "192.0.2.10-192.0.2.30/24 192.0.2.40-192.0.2.60/24", "exclude": list,
		}).NICs[0]
		for host := range 80 {
			inRange := (host >= 10 && host <= 30) || (host >= 40 && host <= 60)
			addr := netip.AddrFrom4([4]byte{192, 0, 2, byte(host)})
			offered := slices.ContainsFunc(nic.Ranges, func(r Range) bool { return r.Contains(addr) })
			require.Equal(t, inRange && !excluded[host], offered, "%s without %s", addr, list)
		}
	}
}

func TestAMachineGetsTheGatewayAndRoutesOfItsOwnSubnet(t *testing.T) {
	s := valid(t, Values{"network-info": `{"interfaces":[
		{"networkName":"a","ipRange":"192.0.2.9/24,198.51.100.9/24","gateway":"192.0.2.1,198.51.100.1",
		 "routes":[{"to":"10.0.0.0/8","via":"192.0.2.2"},{"to":"10.1.2.3","via":"198.51.100.2","metric":5}]},
		{"networkName":"b"},
		{"networkName":"c","ipRange":"203.0.113.9/24,2001:db8::9/64","gateway":"203.0.113.1,fe80::1"}]}`})
	prefix := netip.MustParsePrefix
	addr := netip.MustParseAddr
	links := Links(s.NICs, Allocation{
		"nic-0": {prefix("198.51.100.9/24")}, "nic-2": {prefix("203.0.113.9/24"), prefix("2001:db8::9/64")},
	}, s.Address)

	assert.Equal(t, []Subnet{{
		Address: prefix("198.51.100.9/24"),
		Gateway: addr("198.51.100.1"),
		Routes:  []Route{{To: prefix("10.1.2.3/32"), Via: addr("198.51.100.2"), Metric: ptr.To(5)}},
	}}, links[0].Subnets)
	assert.Empty(t, links[1].Subnets)
	assert.Equal(t, []Subnet{
		{
			Address: prefix("203.0.113.9/24"),
			Spare:   &Route{To: prefix("0.0.0.0/0"), Via: addr("203.0.113.1"), Metric: ptr.To(2002)},
		},
		{
			Address: prefix("2001:db8::9/64"),
			Spare:   &Route{To: prefix("::/0"), Via: addr("fe80::1"), Metric: ptr.To(2002)},
		},
	}, links[2].Subnets)
}

func FuzzParseSpan(f *testing.F) {
	for _, seed := range []string{
		"192.0.2.1 - 192.0.2.9/24", "2001:db8::/65", "0.0.0.0/0", "::1%a", "192.0.2.1-::1", "192.0.2.7",
	} {
		f.Add(seed)
	}
	whole, err := ParseRange("192.0.2.0-192.0.2.255/24")
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := ParseSpan(text)
		if err != nil {
			return
		}
		require.False(t, parsed.Last.Less(parsed.First))
		for _, left := range parsed.CutFrom([]Range{whole}) {
			require.False(t, parsed.Overlaps(left))
			require.True(t, whole.Contains(left.First) && whole.Contains(left.Last))
		}
	})
}
