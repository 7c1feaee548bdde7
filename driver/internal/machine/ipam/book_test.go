package ipam

import (
	"math"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

func TestFreeAddressesAreThoseThatACreateCouldTake(t *testing.T) {
	addr := netip.MustParseAddr
	book := NewBook()
	book.used.addresses.Insert(addr("192.0.2.1"), addr("192.0.2.5"), addr("198.51.100.5"))
	for text, free := range map[string]int{
		"192.0.2.0-192.0.2.255/24":          251,
		"192.0.2.5/24":                      0,
		"2001:db8::1-2001:db8::ffff:0:0/64": math.MaxInt32,
	} {
		r, err := spec.ParseRange(text)
		require.NoError(t, err)
		r.Gateway = addr("192.0.2.1")
		_, found := book.Use(spec.NIC{DNS: []netip.Addr{addr("192.0.2.53")}}, r)
		assert.Equal(t, free, found, text)
	}
}
