package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/diagnose"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

func newDiagnose() *cobra.Command {
	var (
		options         machineOptions
		request         diagnose.Request
		guestKubeconfig string
	)
	command := &cobra.Command{
		Use:   "diagnose [NAME...]",
		Short: "Find why machines have not joined their cluster",
		Long: "Diagnose looks at whichever it is given: the VMs in Harvester, the guest cluster, and the guests\n" +
			"over SSH. With no NAME it takes all of --harvester-cluster-name. It reports root causes first,\n" +
			"changes nothing, and exits with 1 if it finds a fault.",
		Example: "  docker-machine-driver-harvester diagnose --harvester-vm-namespace prod --harvester-cluster-name shop \\\n" +
			"    --guest-kubeconfig shop.yaml\n" +
			"  docker-machine-driver-harvester diagnose shop-cp-x7k2p-q9z3m --ssh-key shop-cp-x7k2p-q9z3m.zip",
		RunE: func(command *cobra.Command, names []string) error {
			ctx, cancel := context.WithTimeout(command.Context(), commandTimeout)
			defer cancel()
			var faults problem.Report
			request.Names = names
			request.Options, faults = options.values(command.InOrStdin())
			if guestKubeconfig != "" {
				var err error
				request.GuestKubeconfig, err = readFile(guestKubeconfig, command.InOrStdin())
				faults.Add(err)
			}
			checks, findings := []problem.Check{{Name: "options", Report: faults}}, []*diagnose.Finding(nil)
			if faults.Err() == nil {
				checks, findings = diagnose.Run(ctx, request)
			}
			return newReport(checks, findings).show(command.OutOrStdout(), options.wantsJSON())
		},
	}
	flags := command.Flags()
	flags.StringVar(&guestKubeconfig, "guest-kubeconfig", "", "Kubeconfig file of the guest cluster")
	flags.StringVar(&request.KeyFile, "ssh-key", "", "The machine's private key, or the zip that Rancher offers for download")
	flags.StringVar(&request.Store, "storage-path", "", "rancher-machine store that holds the machines' keys")
	flags.StringVar(&request.Address, "ssh-address", "", "Where to reach the guest, if not at the address that its VM reports")
	_ = command.MarkFlagDirname("storage-path")
	options.addTo(command, "text")
	return command
}
