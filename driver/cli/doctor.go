package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/doctor"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

const strictUsage = "Exit with 1 also for a warning, and for a check that should have run and could not"

func newDoctor() *cobra.Command {
	var (
		options         machineOptions
		examiner        doctor.Doctor
		strict, details bool
	)
	command := &cobra.Command{
		Use:   "doctor [NAME]",
		Short: "Check whether pools can switch to this driver, and grow",
		Long: `Doctor runs the pre-create check and further checks for each pool, and checks each cluster's cloud
provider. With Rancher, it also shows what removing each machine would delete. It changes nothing,
and exits with 1 if it finds a fault.`,
		Example: `  docker-machine-driver-harvester doctor --all
  docker-machine-driver-harvester doctor --cluster shop --count 5
  docker-machine-driver-harvester doctor --kubeconfig harvester.yaml -f pools.yaml
  helm template shop ./chart | docker-machine-driver-harvester doctor --offline --strict -f -
  tofu show -json plan | docker-machine-driver-harvester doctor --offline -f - --values values.yaml`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			const mostMachines = 10_000
			switch {
			case examiner.Count < 1 || examiner.Count > mostMachines:
				return fmt.Errorf("--count must be from 1 to %d", mostMachines)
			case options.inRancher() && len(args) > 0:
				return fmt.Errorf("a machine's name cannot be used with Rancher; to check a cluster, pass --cluster %s", args[0])
			case len(args) > 0:
				examiner.Machine = args[0]
			}
			r := examine(command, &examiner, &options)
			r.isStrict, r.isOffline, r.inDetail = strict, options.offline, details
			return r.show(command.OutOrStdout(), options.wantsJSON())
		},
	}
	flags := command.Flags()
	flags.IntVar(&examiner.Count, "count", 1, "How many more machines each pool must have room for")
	flags.BoolVar(&options.offline, "offline", false, "Check only what needs no cluster")
	flags.BoolVar(&strict, "strict", false, strictUsage)
	flags.BoolVar(&details, "details", false, "With several clusters, print each pool and machine too")
	options.addPoolFlags(command, "text")
	return command
}

func examine(command *cobra.Command, d *doctor.Doctor, options *machineOptions) report {
	ctx, cancel := context.WithTimeout(command.Context(), fleetTimeout)
	defer cancel()
	read := problem.Check{Name: "the files"}
	if options.inRancher() {
		read.Name = "Rancher"
	}
	f, err := options.readPools(ctx, command.InOrStdin(), options.given()[spec.OptVMNamespace])
	if read.Add(err); err != nil {
		return report{Checks: []problem.Check{read}}
	}
	if d.Fleet = f; !options.offline {
		d.Has = doctor.DryRun
	}
	clusters, pools := d.ExamineClusters(ctx), d.ExamineWithRemovals(ctx)
	if len(pools) == 0 {
		read.Fail(problem.ClusterMissing, "Rancher has no cluster with a Harvester pool that matches the flags")
	}
	variables := problem.Check{Name: "options that Rancher passes to its jobs"}
	if f.JobOptionsErr != nil {
		variables.Skip("%s", problem.From(f.JobOptionsErr).Seen)
	}
	switch {
	case f.IsRanchers:
		return report{Checks: append([]problem.Check{read, variables}, clusters...), Pools: pools}
	case len(pools) > 1 || len(clusters) > 0 || pools[0].Resource != "":
		return report{Checks: clusters, Pools: pools}
	default: // With a single pool, its checks are the whole report.
		return report{Checks: pools[0].Checks, Differences: pools[0].Differences}
	}
}
