package cli

import (
	"fmt"
	"log"
	"net"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/values"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/webhook"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

// newWebhook returns the command that the chart's Deployment runs.
func newWebhook(access *rancherAccess) *cobra.Command {
	var namespace, address string
	command := &cobra.Command{
		Use:         "webhook",
		Short:       "Put this driver into the pods of the chosen clusters' jobs",
		Hidden:      true,
		Args:        cobra.NoArgs,
		Annotations: cleansUp,
		RunE: func(command *cobra.Command, _ []string) error {
			debug.SetMemoryLimit(64 << 20) // Half of the chart's limit. The rest is for the program itself.
			debug.SetGCPercent(200)        // The heap is small, and a burst would spend its time collecting it.
			logger := log.New(command.ErrOrStderr(), "", log.LstdFlags)
			return runService(command, access, address, func(server rancher.Server, listener net.Listener) error {
				return webhook.Serve(command.Context(), server, namespace, listener, logger)
			})
		},
	}
	command.Flags().StringVar(&namespace, "namespace", values.Name, "The chart's namespace")
	command.Flags().StringVar(&address, "listen", "127.0.0.1:9443", "Address to listen on")
	return command
}

// newDeliver returns the command that a job's init container runs.
func newDeliver() *cobra.Command {
	return &cobra.Command{
		Use:    "deliver FOLDER",
		Short:  "Copy this program and the job's download script into a folder",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		// It never fails: Rancher would wait for ever, and show nothing. The job's own container then fails instead.
		Run: func(command *cobra.Command, args []string) {
			if err := webhook.Deliver(args[0]); err != nil {
				fmt.Fprintln(command.ErrOrStderr(), "The driver cannot be copied:", err)
			}
		},
	}
}
