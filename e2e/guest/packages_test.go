//go:build guest

package guest

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/rig"
)

func TestGuestPackagesWithTheRealDNFAndZypper(t *testing.T) {
	for _, manager := range []string{"dnf", "zypper"} {
		t.Run(manager, func(t *testing.T) {
			f := rig.SetUp(t)
			script := f.Read(filepath.Join(f.Root, "driver/internal/guest/cloudinit/guest/packages.sh"))
			output := runIn(f, "programs", string(script), "sh", "-c", string(f.Read("testdata/rpm_guest.sh")), "sh",
				manager)
			assertHasAll(t, output, "installing qemu-guest-agent", "installing iptables",
				"systemctl start --no-block qemu-guest-agent")
			assert.NotContains(t, output, "could not install qemu-guest-agent")
			assert.NotRegexp(t, `still missing: \[(qemu|iptables)`, output)
		})
	}
}
