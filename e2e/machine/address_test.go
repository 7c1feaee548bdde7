package machine

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/rig"
)

func TestChoosesTheAddress(t *testing.T) {
	t.Parallel()
	type nics = []kubevirtv1.VirtualMachineInstanceNetworkInterface
	both := nics{
		bed.NIC("nic-0", "2001:db8::5", "192.0.2.5"), bed.NIC("nic-1", "198.51.100.7"), bed.NIC("", "203.0.113.9"),
	}
	for name, c := range map[string]struct {
		reported            nics
		from, family        string
		ip, ipv6, privateIP string
	}{
		"IPv4 though IPv6 is first": {reported: both, ip: "192.0.2.5"},
		"nic-0 wherever it is": {
			reported: nics{bed.NIC("", "10.42.0.1"), bed.NIC("nic-1", "198.51.100.7"), bed.NIC("nic-0", "192.0.2.5")},
			ip:       "192.0.2.5",
		},
		"from a NIC": {reported: both, from: "nic-1", ip: "198.51.100.7", privateIP: "198.51.100.7"},
		"from a CIDR, on a bond": {
			reported:  both,
			from:      "203.0.113.0/24",
			ip:        "203.0.113.9",
			privateIP: "203.0.113.9",
		},
		"ipv6": {reported: both, family: "ipv6", ip: "2001:db8::5", ipv6: "2001:db8::5"},
		"dual": {
			reported:  both,
			family:    "dual",
			ip:        "192.0.2.5",
			ipv6:      "2001:db8::5",
			privateIP: "192.0.2.5",
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := rig.SetUp(t)
			f.Options["network-info"] = `{"interfaces":[{"networkName":"net-a"},{"networkName":"net-b"}]}`
			f.Options["address-from"] = c.from
			f.Options["ip-family"] = c.family
			f.Boot(rig.Reports(c.reported...))
			f.MustCreate()
			saved := f.Saved()
			privateIP, _ := saved["PrivateIPAddress"].(string)
			assert.Equal(t, []any{c.ip, c.ipv6, c.privateIP}, []any{
				saved["IPAddress"], saved["IPv6Address"], privateIP,
			})
			assert.Equal(t, c.ip+"\n", f.Succeeds(f.Run(f.Ctx, "ip")))
		})
	}
}

func TestKeepsWaitingForAUsableAddress(t *testing.T) {
	f := rig.SetUp(t)
	f.Boot(func(ctx context.Context, i *bed.VMI) {
		i.Run(ctx)
		i.Report(ctx)
		bed.Sleep(ctx, 500*time.Millisecond)
		i.Report(ctx, bed.NIC("nic-0", "169.254.0.9", "fe80::2"))
		bed.Sleep(ctx, 500*time.Millisecond)
		i.Report(ctx, bed.NIC("nic-0", "fe80::2", "192.0.2.5"))
	})
	f.MustCreate("is ready at 192.0.2.5")
}

func TestAFloatingAddressDoesNotDisplaceTheSavedOne(t *testing.T) {
	f := rig.SetUp(t)
	f.Boot(bed.Boots(0, "192.0.2.5"))
	f.MustCreate()
	f.ChangeVMI(func(vmi *kubevirtv1.VirtualMachineInstance) {
		vmi.Status.Interfaces[0] = bed.NIC("nic-0", "192.0.2.200", "192.0.2.5", "2001:db8::5")
	})
	assert.Equal(t, "192.0.2.5\n", f.Succeeds(f.Run(f.Ctx, "ip")))
	ipv6, err := f.Plugin().GetIPv6()
	require.NoError(t, err)
	assert.Equal(t, "2001:db8::5", ipv6)
}
