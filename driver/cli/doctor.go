package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/doctor"
)

func newDoctor() *cobra.Command {
	var options machineOptions
	command := &cobra.Command{
		Use:   "doctor NAME",
		Short: "Check whether a pool's machines can be created",
		Long: "Doctor runs the pre-create check and more, and reports all results together.\n" +
			"It stores nothing, and exits with 1 if it finds a fault.",
		Example: "  kubectl -n fleet-default get harvesterconfig nc-prod-web-x7k2p -o yaml > pool.yaml\n" +
			"  KUBECONFIG=harvester.yaml docker-machine-driver-harvester doctor prod-web-test-1 -f pool.yaml",
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			ctx, cancel := context.WithTimeout(command.Context(), commandTimeout)
			defer cancel()
			in, local := options.load(command, args[0])
			return newReport(doctor.Examine(ctx, in, local), nil).show(command.OutOrStdout(), options.wantsJSON())
		},
	}
	options.addTo(command, "text")
	return command
}
