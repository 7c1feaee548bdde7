package driver

import "github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/saved"

// savedState gives the driver the state's fields, and none of its methods, which are not part of the public API.
type savedState saved.State

func (d *Driver) stored() *saved.State { return (*saved.State)(&d.savedState) }
