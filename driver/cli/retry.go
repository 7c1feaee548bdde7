package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/retry"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

func newRetry(access *rancherAccess) *cobra.Command {
	var (
		choice retry.Choice
		dryRun bool
	)
	command := &cobra.Command{
		Use:   "retry [MACHINE...]",
		Short: "Run a failed removal, or a job that is stuck on its init container, anew",
		Long: "Rancher gives up on a removal after four attempts, and never notices a stuck init container. Mend " +
			"the\n" +
			"cause first. Retry touches no job that runs, and returns once Rancher has made the new one.",
		Example: "  docker-machine-driver-harvester rancher retry shop-web-x7k2p-q9z4m\n" +
			"  docker-machine-driver-harvester rancher retry --cluster shop",
		RunE: func(command *cobra.Command, names []string) error {
			if choice.Machines = names; len(names)+len(choice.Clusters) == 0 {
				return errors.New("name a machine, or a cluster with --cluster")
			}
			outcome, err := runRetry(command, access, choice, dryRun)
			return conclude(command, outcome, err)
		},
	}
	command.Flags().StringSliceVar(&choice.Clusters, "cluster", nil, "Every such job of this cluster; repeatable")
	_ = command.RegisterFlagCompletionFunc("cluster", completeClusters(access.connect))
	command.Flags().BoolVar(&dryRun, "dry-run", false, "Name the jobs, and change nothing")
	return command
}

func runRetry(command *cobra.Command, access *rancherAccess, choice retry.Choice, dryRun bool) (string, error) {
	server, err := access.connect()
	if err != nil {
		return "", err
	}
	reading, cancel := context.WithTimeout(command.Context(), commandTimeout)
	defer cancel()
	found, err := retry.Find(reading, server, choice)
	if err != nil || len(found) == 0 {
		return "Nothing to retry: no removal there has failed, and no job is stuck on its init container.", err
	}
	var report problem.Report
	for _, stuck := range found {
		fmt.Fprintln(command.OutOrStdout(), "Retry", stuck)
		if !dryRun {
			ctx, cancel := context.WithTimeout(command.Context(), 2*time.Minute)
			report.Add(stuck.Retry(ctx, server))
			cancel()
		}
	}
	if dryRun {
		return "This was a dry run: nothing was changed.", nil
	}
	return "Rancher has taken each up again. Whether it now succeeds, diagnose will tell.", report.Err()
}
