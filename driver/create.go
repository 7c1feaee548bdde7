package driver

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/rancher/machine/libmachine/drivers"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/input"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/sshkey"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/status"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/trust"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// SetConfigFromFlags validates the options of a new machine, and reports all that is wrong at once.
func (d *Driver) SetConfigFromFlags(flags drivers.DriverOptions) error {
	in, checks := input.Load(d.MachineName, valuesOf(flags))
	report := problem.Combine(checks)
	_, err := machine.New(in.Spec.Settings, d.log)
	report.Add(err)
	d.log.Warn(report.Warnings...)

	*d = Driver{savedState: savedState{BaseDriver: d.BaseDriver}, log: d.log} // Forget any earlier options.
	d.SetSwarmConfigFromFlags(flags)
	d.stored().Describe(in.Spec, input.NewMachineID())
	if err := report.Err(); err != nil {
		return d.refuse(err)
	}
	d.input = &in
	if source := in.Spec.Access.CACert; source != "" {
		// The certificates themselves are saved: rm may run where their file is not.
		certificates, err := trust.Load(source)
		d.Options[spec.OptCACert] = string(certificates)
		return d.refuse(err)
	}
	return nil
}

// PreCreateCheck checks the machine against Harvester, and writes nothing there.
func (d *Driver) PreCreateCheck() error {
	if d.refusal != nil {
		return nil
	}
	if err := d.refuse(d.run(d.prepare)); err != nil {
		// rancher-machine prints this error in Go's quotes, which would garble both.
		return errors.New(strings.NewReplacer("\n", " ", `"`, "'").Replace(err.Error()))
	}
	return nil
}

// refuse returns err. In Rancher's job it instead keeps err for Create, because rancher-machine saves the state just
// before Create. With no state, Rancher's remove job would fail for over a minute, and hide the cause.
func (d *Driver) refuse(err error) error {
	if err == nil || !inRanchersJob(os.Args) {
		return err
	}
	d.refusal = forReader(err)
	d.Refused = true
	return nil
}

// prepare checks the machine and stores its SSH key. rancher-machine saves the machine right after the check, and not
// again if Create fails, which is when the user most needs to log in.
func (d *Driver) prepare(ctx context.Context, m *machine.Machine) error {
	if d.input == nil {
		return problem.New(problem.InvalidState, "the machine has no options").Advise("Call SetConfigFromFlags first.")
	}
	plan, err := m.Check(ctx, *d.input)
	if err != nil {
		return err
	}
	key := d.input.Key
	if key == nil {
		if key, err = sshkey.Generate(); err != nil {
			return err
		}
	}
	if err := key.Store(d.GetSSHKeyPath()); err != nil {
		return problem.New(problem.FolderUnwritable, "the machine's SSH key cannot be stored: %v", err).
			Advise("Set --storage-path to a folder that this user can write to.")
	}
	d.plan = plan
	d.ServerVersion = plan.ServerVersion
	d.SSHPublicKey = key.Public + "\n"
	d.HarvesterID = plan.HarvesterID
	if d.KubeConfigContent == "" {
		d.CreatedOn = m.Server()
	}
	return nil
}

// Create makes the VM and waits for its address.
func (d *Driver) Create() error {
	if d.refusal != nil {
		return d.refusal
	}
	if d.plan == nil {
		if err := d.run(d.prepare); err != nil {
			return err
		}
	}
	return d.boot(func(m *machine.Machine, ctx context.Context) (status.Addresses, error) {
		return m.Create(ctx, d.plan)
	})
}
