package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/doctor"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

func newDoctor() *cobra.Command {
	var (
		options  machineOptions
		examiner doctor.Doctor
	)
	command := &cobra.Command{
		Use:   "doctor [NAME]",
		Short: "Check whether pools can switch to this driver, and grow",
		Long: "Doctor runs the pre-create check and more for each pool, and reports all results together. " +
			"With Rancher,\n" +
			"it also says what rm would do for each machine. It stores nothing, and exits with 1 if it finds a fault.",
		Example: "  docker-machine-driver-harvester doctor --all\n" +
			"  docker-machine-driver-harvester doctor --cluster shop --count 5\n" +
			"  docker-machine-driver-harvester doctor --kubeconfig harvester.yaml -f pools.yaml",
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			const mostMachines = 10_000
			switch {
			case examiner.Count < 1 || examiner.Count > mostMachines:
				return fmt.Errorf("--count must be from 1 to %d", mostMachines)
			case options.inRancher() && len(args) > 0:
				return errors.New("NAME is for a machine of -f or of flags; name a cluster with --cluster")
			case options.inRancher():
				return examineFleet(command.Context(), &examiner, &options).
					show(command.OutOrStdout(), options.wantsJSON())
			}
			name := doctor.ExampleName("doctor", "pool")
			if len(args) > 0 {
				name = args[0]
			}
			return examineConfigs(command, &examiner, &options, name).show(command.OutOrStdout(), options.wantsJSON())
		},
	}
	options.addFlags(command)
	command.Flags().IntVar(&examiner.Count, "count", 1, "How many more machines each pool must have room for")
	options.addTo(command, "text")
	return command
}

func examineConfigs(command *cobra.Command, examiner *doctor.Doctor, options *machineOptions, name string) report {
	var configs []doctor.Config
	for _, config := range options.configs(command.InOrStdin()) {
		in, local := options.load(config, name)
		configs = append(configs, doctor.Config{Name: config.Name, Input: in, Checks: local})
	}
	pools := examiner.ExamineConfigs(command.Context(), configs, commandTimeout)
	if len(pools) > 1 {
		return newReport(nil, nil).withPools(pools)
	}
	r := newReport(pools[0].Checks, nil)
	r.Differences = pools[0].Differences
	return r
}

func examineFleet(ctx context.Context, examiner *doctor.Doctor, options *machineOptions) report {
	ctx, cancel := context.WithTimeout(ctx, fleetTimeout)
	defer cancel()
	given := options.given()
	read := problem.Check{Name: "Rancher"}
	variables := problem.Check{Name: "the chart's values and Rancher's variables"}
	f, err := options.readFleet(ctx, given, given[spec.OptVMNamespace])
	read.Add(err)
	if err != nil {
		return newReport([]problem.Check{read}, nil)
	}
	if len(f.Chosen) == 0 {
		read.Fail(problem.ClusterMissing, "Rancher has no cluster with a Harvester pool there")
	}
	if f.JobOptionsErr != nil {
		variables.Skip("%s", problem.From(f.JobOptionsErr).Seen)
	}
	return newReport([]problem.Check{read, variables}, nil).withPools(examiner.ExamineFleet(ctx, f, given))
}
