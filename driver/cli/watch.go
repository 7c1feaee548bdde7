package cli

import (
	"errors"
	"log"
	"net"
	"time"

	"github.com/spf13/cobra"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/watch"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

func newWatch(access *rancherAccess) *cobra.Command {
	var (
		options watch.Options
		address string
	)
	command := &cobra.Command{
		Use:   "watch",
		Short: "Report each cluster's faults in Rancher, serve metrics, and retry stuck jobs",
		Long: `Watch runs diagnose in a loop. It writes each cause to the cluster's Provisioning Log, to the
condition HarvesterProblem and to an Event, and serves Prometheus metrics at /metrics. It also
retries the failed removals and stuck jobs of the clusters that run this driver.

The chart runs it by default. Run only one watcher for each Rancher.`,
		Example:     "  docker-machine-driver-harvester rancher watch --rancher-kubeconfig local.yaml --listen :9090",
		Args:        cobra.NoArgs,
		Annotations: cleansUp,
		RunE: func(command *cobra.Command, _ []string) error {
			if options.Interval <= 0 {
				return errors.New("--interval must be above zero, such as 30s")
			}
			options.Log = log.New(command.ErrOrStderr(), "", log.LstdFlags)
			return runService(command, access, address, func(server rancher.Server, listener net.Listener) error {
				server.Attempts = 2 // The next look tries again.
				return watch.Serve(command.Context(), server, listener, options)
			})
		},
	}
	flags := command.Flags()
	flags.StringVar(&address, "listen", "127.0.0.1:9090", "Address on which to serve /metrics and /ready")
	flags.DurationVar(&options.Interval, "interval", 30*time.Second, "Time between two looks while nothing changes")
	flags.BoolVar(&options.Credentials, "credentials", false, "Read Rancher's Secrets, and with them Harvester and the guest clusters")
	flags.BoolVar(&options.Repair, "repair", true, "Retry failed removals, and free create jobs that cannot finish")
	return command
}

// runService connects to Rancher, opens the port of --listen, and calls serve.
func runService(
	command *cobra.Command, access *rancherAccess, address string, serve func(rancher.Server, net.Listener) error,
) error {
	server, err := access.connectAsService()
	if err != nil {
		return problem.All(err)
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return problem.All(problem.New(problem.InvalidOption, "--listen: %v", err).
			Advise("Give a free port, as in 127.0.0.1:9090, or :9090 for all addresses."))
	}
	return conclude(command, "Stopped", serve(server, listener))
}
