package driver

import (
	"os"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/debuglog"
)

// EnableDebugLogIfAsked logs each request and decision if MACHINE_DEBUG or HARVESTER_DEBUG is true.
// Call it before plugin.RegisterDriver, which sets MACHINE_DEBUG in every plugin.
func EnableDebugLogIfAsked() {
	switch {
	case debuglog.AskedBy(debuglog.MachineVariable):
		debuglog.Enable(os.Stderr)
	case debuglog.AskedBy(debuglog.DriverVariable):
		// rancher-machine relays a plugin's standard error only with its own --debug.
		debuglog.Enable(os.Stdout)
	}
}
