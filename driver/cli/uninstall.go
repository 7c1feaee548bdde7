package cli

import (
	"github.com/spf13/cobra"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/install"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

func newUninstall(access *rancherAccess) *cobra.Command {
	var (
		options  install.Options
		clusters []string
	)
	command := &cobra.Command{
		Use:   "uninstall",
		Short: "Switch one cluster, or all, back to the stock driver",
		Long: `Uninstall lists each pool that the stock driver would refuse or create differently, and each attached
volume that the stock driver would delete with its machine. If there are any, it asks for
confirmation. No machine is replaced. Without --cluster, it prints the chart's values, asks for
confirmation, and removes the chart and its backup.`,
		Example: `  docker-machine-driver-harvester rancher uninstall --dry-run
  docker-machine-driver-harvester rancher uninstall --cluster staging`,
		Args:        cobra.NoArgs,
		Annotations: cleansUp,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := requireClusterName(command.Flags(), clusters); err != nil {
				return err
			}
			server, err := access.connect()
			if err != nil {
				return problem.All(err)
			}
			access.complete(command, &options)
			outcome, err := install.Uninstall(command.Context(), server, clusters, options)
			return concludeChange(command, outcome, err)
		},
	}
	command.Flags().StringSliceVar(&clusters, "cluster", nil, "Switch only this cluster back; repeatable")
	_ = command.RegisterFlagCompletionFunc("cluster", completeClusters(access.connect))
	addSharedFlags(command.Flags(), &options)
	return command
}
