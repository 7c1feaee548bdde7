package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/retry"
)

func newRetry(access *rancherAccess) *cobra.Command {
	var (
		choice = fleet.Choice{StaysInRancher: true}
		dryRun bool
	)
	command := &cobra.Command{
		Use:   "retry [MACHINE...]",
		Short: "Retry a machine's job that has failed or is stuck",
		Long: `Rancher gives up on a removal after four attempts. It never notices a stuck init container, or a
create job whose pod was evicted. Fix the cause first. Retry then runs the job again or, if a create
job was evicted, has Rancher replace the machine. It does not touch a running job, and returns as
soon as Rancher has created the new job.`,
		Example: `  docker-machine-driver-harvester rancher retry shop-web-x7k2p-q9z4m
  docker-machine-driver-harvester rancher retry --cluster shop`,
		RunE: func(command *cobra.Command, names []string) error {
			if len(names)+len(choice.Clusters) == 0 {
				return errors.New("name a machine, or a cluster with --cluster")
			}
			outcome, err := runRetry(command, access, choice, names, dryRun)
			return conclude(command, outcome, err)
		},
	}
	command.Flags().StringSliceVar(&choice.Clusters, "cluster", nil, "Retry every failed or stuck job of this cluster; repeatable")
	_ = command.RegisterFlagCompletionFunc("cluster", completeClusters(access.connect))
	command.Flags().BoolVar(&dryRun, "dry-run", false, "List the jobs, and change nothing")
	return command
}

func runRetry(
	command *cobra.Command, access *rancherAccess, choice fleet.Choice, names []string, dryRun bool,
) (string, error) {
	reading, cancel := context.WithTimeout(command.Context(), commandTimeout)
	defer cancel()
	f, err := readFleet(reading, access.connect, choice)
	if err != nil {
		return "", err
	}
	found, err := retry.Find(reading, f, names)
	if err != nil || len(found) == 0 {
		return "Nothing to retry: there is no failed removal, and no stuck job.", err
	}
	for _, stuck := range found {
		line := fmt.Sprint("Retry ", stuck)
		if stuck.Cluster.Name != "" {
			line += "; its cluster runs " + driverNames[f.DriverOf(stuck.Cluster)]
		}
		fmt.Fprintln(command.OutOrStdout(), line)
	}
	if dryRun {
		return "This was a dry run: nothing was changed.", nil
	}
	err = retry.Each(command.Context(), f.Server, found)
	return "Rancher is retrying each of them. Run diagnose to see whether they succeed.", err
}
