package cli

import (
	"github.com/spf13/cobra"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/install"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

func newUninstall(access *rancherAccess) *cobra.Command {
	var (
		options install.Options
		yes     bool
	)
	command := &cobra.Command{
		Use:   "uninstall",
		Short: "Put back what install changed",
		Long: "Uninstall lists the pools whose #harvester options the stock driver would ignore, asks, and restarts\n" +
			"Rancher as it was before install. No pool rolls. The image stays in the registry.",
		Example: "  docker-machine-driver-harvester rancher uninstall --dry-run",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			server, err := access.connect()
			if err != nil {
				return problem.All(err)
			}
			options.Say = printLines(command.ErrOrStderr())
			options.Show = printLines(command.OutOrStdout())
			outcome, err := install.Uninstall(command.Context(), server, options, func() error {
				if yes {
					return nil
				}
				return confirm(command, "Go back to the stock driver?")
			})
			return conclude(command, outcome, err)
		},
	}
	addRolloutFlags(command.Flags(), &options)
	command.Flags().BoolVarP(&yes, "yes", "y", false, "Do not ask")
	return command
}
