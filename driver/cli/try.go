package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/doctor"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/trial"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine"
)

func newTry() *cobra.Command {
	var (
		options       machineOptions
		run           trial.Trial
		clean, strict bool
	)
	command := &cobra.Command{
		Use:   "try",
		Short: "Boot one throw-away machine of a pool, and check what RKE2 will need",
		Long: `Try creates a real VM with the pool's credential, image, networks and user data. It leaves out
Rancher's install script, so the VM joins no cluster. Try checks the guest over SSH, and then stops,
starts and removes the VM.`,
		Example: `  docker-machine-driver-harvester try --cluster shop --pool web
  docker-machine-driver-harvester try -f pool.yaml --harvester-image-name lab/ubuntu-26.04`,
		Args:        cobra.NoArgs,
		Annotations: cleansUp,
		RunE: func(command *cobra.Command, _ []string) error {
			if clean && run.Keep {
				return errors.New("--keep cannot be used with --clean, which boots no VM")
			}
			ctx := command.Context()
			loading, cancel := context.WithTimeout(ctx, commandTimeout)
			defer cancel()
			var err error
			run.Doctor = &doctor.Doctor{Has: doctor.Reads, Machine: trial.NewName()}
			if run.Exam, err = options.examineOne(loading, command, run.Doctor); err != nil {
				return err
			}
			isAdmitted := !clean && run.Admit(loading)
			canClean := clean && run.Exam.Client != nil
			if isAdmitted || canClean {
				if err := confirm(command, tryQuestion(&run, clean)); err != nil {
					return err
				}
			}
			run.Log = machine.NewLog(command.ErrOrStderr())
			if clean {
				run.Clean(ctx)
			} else if isAdmitted {
				run.Run(ctx)
			}
			r := report{Checks: run.Checks, Findings: run.Findings, Machine: run.Machine, Login: run.Login}
			r.isStrict = strict
			return r.show(command.OutOrStdout(), options.wantsJSON())
		},
	}
	flags := command.Flags()
	addYes(flags)
	flags.BoolVar(&run.Keep, "keep", false, "Keep the VM for inspection, and print how to log in")
	flags.BoolVar(&clean, "clean", false, "Only remove the VMs that earlier runs have kept or left in the namespace")
	flags.DurationVar(&run.ReachWithin, "ssh-timeout", 3*time.Minute, "How long to try for a first SSH connection")
	flags.BoolVar(&strict, "strict", false, strictUsage)
	options.addPoolFlags(command, "text")
	_ = flags.MarkHidden("all")
	return command
}

func tryQuestion(run *trial.Trial, clean bool) string {
	s := run.Exam.Input.Spec
	if clean {
		return fmt.Sprintf("Remove the VMs left by earlier runs of try in namespace %s on %s?",
			s.Namespace, run.Exam.Client.Server)
	}
	question := fmt.Sprintf("Boot VM %s/%s on %s? The pool's user data will run in it, on the pool's networks.",
		s.Namespace, s.Name, run.Exam.Client.Server)
	if run.Hazard != "" {
		question += " The VM will end only once, since " + run.Hazard + "."
	}
	return question
}
