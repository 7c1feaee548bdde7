package cli

import (
	"io"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/install"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
)

// addValues applies the chart's values from --values, if given, to the pools in the files.
func (o *machineOptions) addValues(files *fleet.Files, stdin io.Reader) error {
	if o.values == "" {
		return nil
	}
	saved, err := readFile("--values", o.values, stdin)
	if err != nil {
		return err
	}
	v, err := install.ReadValues(saved)
	if err == nil {
		files.JobOptions = v.OptionsOf
	}
	return err
}
