//go:build guest

package e2e

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestGuestPackagesWithTheRealDNFAndZypper(t *testing.T) {
	for _, manager := range []string{"dnf", "zypper"} {
		t.Run(manager, func(t *testing.T) {
			f := setUp(t)
			script := f.read(filepath.Join(f.Root, "driver/internal/guest/cloudinit/guest/packages.sh"))
			output := f.runIn("programs", string(script), "sh", "-c", string(f.read("testdata/rpm_guest.sh")), "sh",
				manager)
			assertHasAll(t, output, "installing qemu-guest-agent", "installing iptables",
				"systemctl start --no-block qemu-guest-agent")
			assert.NotContains(t, output, "could not install qemu-guest-agent")
			assert.NotRegexp(t, `still missing: \[(qemu|iptables)`, output)
		})
	}
}
