// Command docker-machine-driver-harvester is a plugin when rancher-machine starts it, and otherwise a CLI.
package main

import (
	"os"
	"runtime/debug"
	"time"

	"github.com/rancher/machine/libmachine/drivers/plugin"
	"github.com/rancher/machine/libmachine/drivers/plugin/localbinary"
	machinelog "github.com/rancher/machine/libmachine/log"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/cli"
)

func main() {
	if os.Getenv(localbinary.PluginEnvKey) != localbinary.PluginEnvVal {
		os.Exit(cli.Run(os.Args[1:], os.Stdout, os.Stderr))
	}
	// Rancher runs a job for each machine, all at once. The heap is small, so collecting early costs little.
	debug.SetGCPercent(25)
	// libmachine's debug lines would go to standard output, and from there into Rancher's failure text.
	machinelog.SetOutWriter(os.Stderr)
	driver.EnableDebugLogIfAsked()
	go exitWithParent(os.Getppid())
	plugin.RegisterDriver(driver.NewDriver("", ""))
}

// exitWithParent keeps a plugin whose rancher-machine was killed from creating a VM after that machine's rm.
// libmachine's own heartbeat takes 10 s to notice.
func exitWithParent(parent int) {
	for os.Getppid() == parent {
		time.Sleep(50 * time.Millisecond)
	}
	os.Exit(1)
}
