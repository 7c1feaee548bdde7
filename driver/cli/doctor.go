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
		options                  machineOptions
		examiner                 doctor.Doctor
		offline, strict, details bool
	)
	command := &cobra.Command{
		Use:   "doctor [NAME]",
		Short: "Check whether pools can switch to this driver, and grow",
		Long: "Doctor runs the pre-create check and more for each pool, and checks each cluster's cloud provider. " +
			"With\n" +
			"Rancher, it also says what rm would do for each machine. It stores nothing, and exits with 1 for a fault.",
		Example: "  docker-machine-driver-harvester doctor --all\n" +
			"  docker-machine-driver-harvester doctor --cluster shop --count 5\n" +
			"  docker-machine-driver-harvester doctor --kubeconfig harvester.yaml -f pools.yaml\n" +
			"  helm template shop ./chart | docker-machine-driver-harvester doctor --offline --strict -f -",
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			const mostMachines = 10_000
			var r report
			switch name := append(args, doctor.ExampleName("doctor", "pool"))[0]; {
			case examiner.Count < 1 || examiner.Count > mostMachines:
				return fmt.Errorf("--count must be from 1 to %d", mostMachines)
			case options.inRancher() && offline:
				return errors.New("--offline checks the files of -f, and asks no Rancher")
			case options.inRancher() && len(args) > 0:
				return errors.New("NAME is for a machine of -f or of flags; name a cluster with --cluster")
			case options.inRancher():
				r = examineFleet(command.Context(), &examiner, &options)
			case offline:
				r = reportOfFiles(examiner.ExamineOffline(options.readFiles(command.InOrStdin()), name))
			default:
				r = reportOfFiles(examiner.ExamineFiles(command.Context(), options.readFiles(command.InOrStdin()), name,
					options.kubeconfig, options.context))
			}
			r.isOffline, r.inDetail = offline, details
			if strict {
				r = r.strictly()
			}
			return r.show(command.OutOrStdout(), options.wantsJSON())
		},
	}
	options.addFlags(command)
	flags := command.Flags()
	flags.IntVar(&examiner.Count, "count", 1, "How many more machines each pool must have room for")
	flags.BoolVar(&offline, "offline", false, "Check only what needs no cluster")
	flags.BoolVar(&strict, "strict", false, "Exit with 1 for a warning or a skipped check too")
	flags.BoolVar(&details, "details", false, "With several clusters, print each pool and machine too")
	options.addTo(command, "text")
	return command
}

// reportOfFiles has a lone pool's checks as its own.
func reportOfFiles(pools []*doctor.Pool, clusters []problem.Check) report {
	if len(pools) > 1 || len(clusters) > 0 {
		return newReport(clusters, nil).withPools(pools)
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
	checks := append([]problem.Check{read, variables}, doctor.CheckProviders(ctx, f)...)
	return newReport(checks, nil).withPools(examiner.ExamineFleet(ctx, f, given))
}
