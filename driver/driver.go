// Package driver is the Harvester node driver, as libmachine calls it.
package driver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net"
	"os"
	"regexp"

	"github.com/rancher/machine/libmachine/drivers"
	"github.com/rancher/machine/libmachine/state"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/input"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/status"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/decode"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

const dockerPort = "2376"

// Driver implements drivers.Driver. Its JSON form is the machine's saved state.
type Driver struct {
	savedState

	log *machine.Log
	// A create is three calls in one process. These fields carry its data from one call to the next.
	input   *input.Input
	plan    *machine.Plan
	refusal error
	// opened keeps one connection for all of a process's calls.
	opened *machine.Machine
}

var _ drivers.Driver = (*Driver)(nil)

// NewDriver returns a driver that prints its progress to standard output, which rancher-machine relays.
func NewDriver(machineName, storePath string) *Driver {
	d := &Driver{log: machine.NewLog(readersLog{os.Stdout})}
	d.MachineName = machineName
	d.StorePath = storePath
	return d
}

// DriverName is the name by which users choose the driver.
func (d *Driver) DriverName() string { return "harvester" }

// UnmarshalJSON loads saved state, and takes new credentials if rancher-machine was given --update-config.
func (d *Driver) UnmarshalJSON(data []byte) error {
	if err := json.Unmarshal(data, &d.savedState); err != nil {
		return problem.New(problem.InvalidState, "the machine's saved state cannot be read: %v", err)
	}
	d.opened = nil
	for name, value := range renewedValues(os.Args, os.Getenv) {
		if name == spec.OptKubeconfigContent {
			d.stored().RenewKubeconfig(decode.Base64(value))
			continue
		}
		if d.Options == nil {
			d.Options = spec.Values{}
		}
		d.Options[name] = value
	}
	return nil
}

// open returns the machine that the state describes.
func (d *Driver) open() (*machine.Machine, error) {
	if d.opened == nil {
		settings, err := d.stored().Settings()
		if err != nil {
			return nil, err
		}
		if d.opened, err = machine.New(settings, d.log); err != nil {
			return nil, err
		}
	}
	d.opened.SavedMachine = d.stored().SavedMachine(inRanchersJob(os.Args))
	return d.opened, nil
}

var notFound = regexp.MustCompile(`(?i)(not) (found)`)

// run wraps one of libmachine's calls. rancher-machine forgets a machine after any error that says "not found", so only
// the error for a missing VM may contain those words.
func (d *Driver) run(call func(context.Context, *machine.Machine) error) (err error) {
	defer func() {
		if crash := recover(); crash != nil {
			err = problem.New(problem.Unexpected, "the driver crashed: %v", crash).Advise("Please report this.")
		}
		if err != nil && !problem.Is(err, problem.VMMissing) && notFound.MatchString(err.Error()) {
			err = errors.New(notFound.ReplaceAllString(err.Error(), "$1-$2"))
		}
		err = forReader(err)
	}()
	m, err := d.open()
	if err != nil {
		return err
	}
	return call(context.Background(), m)
}

// GetState returns the machine's power state.
func (d *Driver) GetState() (power state.State, err error) {
	err = d.run(func(ctx context.Context, m *machine.Machine) error {
		power, err = m.State(ctx)
		return err
	})
	return power, err
}

// Start starts the machine and waits for its address.
func (d *Driver) Start() error { return d.boot((*machine.Machine).Start) }

// Restart restarts the machine and waits for its address.
func (d *Driver) Restart() error { return d.boot((*machine.Machine).Restart) }

func (d *Driver) boot(workflow func(*machine.Machine, context.Context) (status.Addresses, error)) error {
	return d.run(func(ctx context.Context, m *machine.Machine) error {
		addresses, err := workflow(m, ctx)
		if err == nil {
			d.stored().SetAddresses(addresses, m.AddressPolicy())
		}
		return err
	})
}

// Stop shuts the machine down.
func (d *Driver) Stop() error {
	return d.run(func(ctx context.Context, m *machine.Machine) error { return m.Stop(ctx, false) })
}

// Kill stops the machine with no grace period.
func (d *Driver) Kill() error {
	return d.run(func(ctx context.Context, m *machine.Machine) error { return m.Stop(ctx, true) })
}

// Remove deletes the VM and what the driver made for it.
func (d *Driver) Remove() error {
	if d.Refused {
		d.log.Stage("Machine %s was refused before anything was created, so there is nothing to delete", d.MachineName)
		return nil
	}
	return d.run(func(ctx context.Context, m *machine.Machine) error { return m.Remove(ctx) })
}

// GetIP returns the machine's address: IPv4, unless ip-family is ipv6.
func (d *Driver) GetIP() (string, error) { return d.address("") }

// GetIPv6 returns the machine's IPv6 address, whatever ip-family is.
func (d *Driver) GetIPv6() (string, error) { return d.address(spec.IPv6) }

func (d *Driver) address(family spec.Family) (text string, err error) {
	err = d.run(func(ctx context.Context, m *machine.Machine) error {
		addresses, err := m.Addresses(ctx)
		if err != nil {
			return err
		}
		family = cmp.Or(family, m.AddressPolicy().Family)
		if !addresses.Primary(family).IsValid() {
			return problem.New(problem.NoAddress, "VM %s reports no %s address", m, family)
		}
		text = addresses.Primary(family).String()
		return nil
	})
	return text, err
}

// GetSSHHostname returns the address to which SSH connects.
func (d *Driver) GetSSHHostname() (string, error) { return d.GetIP() }

// GetURL returns where Docker would listen on a running machine.
func (d *Driver) GetURL() (string, error) {
	address, err := d.GetIP()
	if err != nil {
		return "", err
	}
	return "tcp://" + net.JoinHostPort(address, dockerPort), nil
}
