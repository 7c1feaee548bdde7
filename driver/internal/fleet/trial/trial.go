// Package trial boots one throw-away machine of a pool, to see whether the pool's machines could join a cluster.
package trial

import (
	"context"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/diagnose"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/doctor"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/input"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/saved"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/sshkey"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// namePrefix begins the name of every trial machine.
const namePrefix = "try-"

var namePattern = regexp.MustCompile("^" + namePrefix + "[a-z2-7]{8}$")

// NewName returns a random name for a trial machine.
func NewName() string { return namePrefix + input.NewMachineID()[:8] }

// Trial is one run.
type Trial struct {
	// Exam is the Doctor's examination of the pool, for a machine that was named by NewName.
	Doctor *doctor.Doctor
	Exam   *doctor.Exam
	// Keep skips the machine's removal. ReachWithin limits the wait for the first SSH connection.
	Keep        bool
	ReachWithin time.Duration
	Log         *machine.Log
	// Hazard, which Admit sets, says how stopping a VM may disturb the namespace's clusters.
	// If it is not empty, the stop and start stages are skipped.
	Hazard string

	// Checks and Findings are the result. Each stage is a check.
	Checks   []problem.Check
	Findings []*diagnose.Finding
	// Machine is set once the VM may exist. Login is the ssh command for a machine that was kept.
	Machine, Login string
}

// stage times a piece of work, and reports whether it has succeeded.
func (t *Trial) stage(ctx context.Context, name string, work func(*problem.Check) error) bool {
	check, began := problem.Check{Name: name}, time.Now()
	if ctx.Err() == nil {
		check.Add(work(&check))
		check.Took = time.Since(began)
	}
	if ctx.Err() != nil { // Any failure was caused by the interruption.
		check = problem.Check{Name: name, Skipped: "the run was interrupted"}
	}
	t.Checks = append(t.Checks, check)
	return check.Err() == nil && ctx.Err() == nil
}

// Admit reports whether the pool may be tried. It writes nothing.
func (t *Trial) Admit(ctx context.Context) bool {
	t.Checks = slices.Clone(t.Exam.Checks)
	if s := t.Exam.Input.Spec; s != nil {
		apart := problem.Check{Name: "no clash with live machines"}
		for _, singular := range doctor.Singulars(s) {
			apart.Fail(problem.SharedByPool, "the trial would get %s, which a live machine may already have", singular.What).
				Advise("%s", singular.Remedy)
		}
		t.Checks = append(t.Checks, apart)
	}
	// A range that is too small for the pool may still have an address for one machine.
	preventsTrial := func(fault *problem.Problem) bool { return fault.Code != problem.RangeFull }
	if t.Exam.Client == nil || slices.ContainsFunc(problem.Combine(t.Checks).Errors, preventsTrial) {
		return false
	}
	t.Checks = append(t.Checks, t.Doctor.ExamineClusters(ctx)...) // A cluster's faults do not prevent the trial.
	t.Hazard = t.hazard(ctx)
	return true
}

// Run goes through all stages. However it ends, it removes the machine unless Keep is set.
func (t *Trial) Run(ctx context.Context) {
	t.run(ctx)
	if ctx.Err() != nil {
		interrupted := problem.Check{Name: "the whole run"}
		interrupted.Fail(problem.Interrupted, "the run was interrupted")
		t.Checks = append(t.Checks, interrupted)
	}
}

func (t *Trial) run(ctx context.Context) {
	in := t.Exam.Input
	in.Spec.IsTrial, in.Spec.ClusterName = true, ""
	t.sweep(ctx, false)

	var (
		m    *machine.Machine
		plan *machine.Plan
		key  = in.Key
	)
	isChecked := t.stage(ctx, "pre-create check", func(*problem.Check) (err error) {
		if m, err = machine.New(in.Spec.Settings, t.Log); err != nil {
			return err
		}
		if plan, err = m.Check(ctx, in); err == nil && key == nil {
			key, err = sshkey.Generate()
		}
		return err
	})
	if !isChecked {
		return
	}
	state := saved.State{SSHPublicKey: key.Public, HarvesterID: plan.HarvesterID}
	state.MachineName = in.Spec.Name
	state.Describe(in.Spec, input.NewMachineID())
	m.SavedMachine = state.SavedMachine(false)

	var (
		marker        *corev1.ConfigMap
		stopHeartbeat func()
		address       netip.Addr
	)
	isUp := t.stage(ctx, "create", func(check *problem.Check) (err error) {
		if marker, err = t.markers().create(ctx, m.SavedMachine); err != nil {
			return err
		}
		stopHeartbeat = t.markers().startHeartbeat(ctx, marker)
		t.Machine = m.String()
		addresses, err := m.Create(ctx, plan)
		if address = addresses.Primary(m.AddressPolicy().Family); address.IsValid() {
			check.Figures = "the VM has the address " + address.String()
		}
		return err
	})
	if stopHeartbeat == nil {
		return
	}
	defer stopHeartbeat()
	if isUp {
		t.Log.Stage("Waiting for the guest to finish its first boot, to run checks inside it")
		checks, findings := t.rehearsal(ctx, address, key).Run(ctx)
		t.Checks, t.Findings = append(t.Checks, checks...), findings
	}
	if t.Keep && ctx.Err() == nil && t.keep(ctx, m, marker, address, key) {
		return
	}
	if isUp && t.Hazard != "" {
		t.Checks = append(t.Checks, problem.Check{Name: "stop", Skipped: t.Hazard},
			problem.Check{Name: "start", Skipped: "the VM was not stopped"})
	} else if isUp && t.stage(ctx, "stop", func(*problem.Check) error { return m.Stop(ctx, false) }) {
		t.stage(ctx, "start", func(*problem.Check) error {
			_, err := m.Start(ctx)
			return err
		})
	}
	ctx = context.WithoutCancel(ctx)
	if isUp {
		cutPower(ctx, m)
	}
	t.remove(ctx, m, marker)
}

// cutPower saves the removal two minutes: a guest that is still booting does not answer a request to shut down.
func cutPower(ctx context.Context, m *machine.Machine) {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	_ = m.Stop(ctx, true) // The removal works even if this fails.
}

func (t *Trial) remove(ctx context.Context, m *machine.Machine, marker *corev1.ConfigMap) {
	isRemoved := t.stage(ctx, "remove", func(*problem.Check) error { return m.Remove(ctx) })
	t.stage(ctx, "nothing is left", func(*problem.Check) error {
		if !isRemoved {
			return problem.New(problem.LeftInPlace, "VM %s may still exist", m).Advise("Run this command with --clean.")
		}
		return t.markers().deleteOnceGone(ctx, marker, m.SavedMachine)
	})
}

// keep marks the machine as kept and stores its SSH key. It returns false if there is no VM, or if that fails.
func (t *Trial) keep(
	ctx context.Context, m *machine.Machine, marker *corev1.ConfigMap, address netip.Addr, key *sshkey.Pair,
) bool {
	if _, err := m.State(ctx); problem.Is(err, problem.VMMissing) {
		return false
	}
	return t.stage(ctx, "keep", func(*problem.Check) error {
		ssh, host := t.Exam.Input.Spec.SSH, "ADDRESS"
		if address.IsValid() {
			host = address.String()
		}
		folder, err := os.MkdirTemp("", m.Name+"-")
		file := filepath.Join(folder, "id_rsa")
		if err == nil {
			err = key.Store(file)
		}
		if err != nil {
			return problem.New(problem.FolderUnwritable, "the machine's SSH key cannot be stored: %v", err).
				Advise("Set TMPDIR to a folder that this user can write to.")
		}
		if err := t.markers().annotate(ctx, marker, manifest.KeptAnnotation, "true", requestTimeout); err != nil {
			return err
		}
		t.Login = fmt.Sprintf("ssh -i %s -p %d %s@%s", file, ssh.Port, ssh.User, host)
		return nil
	})
}

// Clean removes the machines of all finished trials in the pool's namespace, including the kept ones.
func (t *Trial) Clean(ctx context.Context) {
	if t.Exam.Client == nil {
		t.Checks = t.Exam.Checks
		return
	}
	t.sweep(ctx, true)
}

func (t *Trial) sweep(ctx context.Context, withKept bool) {
	t.stage(ctx, "VMs left by earlier runs", func(check *problem.Check) error {
		ended, others, err := t.markers().ended(ctx, withKept)
		removed := 0
		for _, earlier := range ended {
			if err := t.removeEarlier(ctx, earlier); err == nil {
				removed++
			} else if withKept {
				check.Add(err)
			} else {
				check.Warnings = append(check.Warnings, problem.From(err))
			}
		}
		check.Figures = fmt.Sprintf("%d removed, %d kept or still running", removed, others)
		return err
	})
}

func (t *Trial) removeEarlier(ctx context.Context, earlier *corev1.ConfigMap) error {
	m, err := machine.New(t.Exam.Input.Spec.Settings, t.Log)
	if err == nil {
		m.SavedMachine, err = t.markers().readMachine(ctx, earlier)
	}
	if err == nil {
		t.Log.Stage("Removing %s, left by an earlier trial", m)
		err = m.Remove(ctx)
	}
	if err != nil {
		return err
	}
	return t.markers().deleteOnceGone(ctx, earlier, m.SavedMachine)
}
