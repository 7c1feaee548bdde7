package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/download"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/diagnose"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

func newDiagnose() *cobra.Command {
	var (
		options         machineOptions
		request         diagnose.Request
		guestKubeconfig string
		details         bool
	)
	command := &cobra.Command{
		Use:   "diagnose [NAME...]",
		Short: "Find why a cluster is stuck or broken",
		Long: `Diagnose reports the root causes first, changes nothing, and exits with 1 if it finds a fault.
With --cluster, it reads Rancher's conditions and jobs, the VMs in Harvester and the guest cluster.
With --ssh, it also looks inside the guests. Without Rancher, it reads whichever of Harvester, the
guest cluster and the guests you give it access to.`,
		Example: `  docker-machine-driver-harvester diagnose --cluster shop --ssh
  docker-machine-driver-harvester diagnose -n prod --harvester-cluster-name shop \
    --guest-kubeconfig shop.yaml
  docker-machine-driver-harvester diagnose shop-cp-x7k2p-q9z3m --ssh-key shop-cp-x7k2p-q9z3m.zip`,
		RunE: func(command *cobra.Command, names []string) error {
			switch hasOwnKeys := request.KeyFile != "" || request.Store != ""; {
			case options.inRancher() && hasOwnKeys:
				return errors.New("--ssh-key and --storage-path cannot be used with Rancher; pass --ssh, which reads each machine's key from Rancher")
			case !options.inRancher() && request.SSH:
				return errors.New("--ssh needs --cluster; without Rancher, pass --ssh-key or --storage-path")
			}
			pool, err := options.ownPool(command)
			config := problem.CheckOf("options", err)
			config.Merge(pool.Faults)
			request.Names = names
			request.TryDownload = download.Try
			request.Options = pool.Options
			if guestKubeconfig != "" {
				request.GuestKubeconfig, err = readFile("--guest-kubeconfig", guestKubeconfig, command.InOrStdin())
				config.Add(err)
			}
			diagnoses := []diagnose.Diagnosis{{Checks: []problem.Check{config}}}
			if config.Err() == nil {
				diagnoses = runDiagnosis(command.Context(), &options, request)
			}
			gather := diagnose.Summarize
			if options.wantsJSON() {
				gather = diagnose.Join
			}
			shown := report{hidesPassed: !details}
			shown.Checks, shown.Findings = gather(diagnoses)
			return shown.show(command.OutOrStdout(), options.wantsJSON())
		},
	}
	options.addFlags(command)
	flags := command.Flags()
	flags.BoolVar(&request.SSH, "ssh", false,
		"Look inside the guests that are in trouble, with their keys from Rancher")
	flags.BoolVar(&details, "details", false, "Print the checks that passed too")
	flags.StringVar(&guestKubeconfig, "guest-kubeconfig", "", "Kubeconfig file of the guest cluster")
	flags.StringVar(&request.KeyFile, "ssh-key", "",
		"The machine's private key, or the zip that Rancher offers for download")
	flags.StringVar(&request.Store, "storage-path", "", "rancher-machine store that holds the machines' keys")
	flags.StringVar(&request.Address, "ssh-address", "",
		"Where to reach the guest, if not at the address that its VM reports")
	_ = command.MarkFlagDirname("storage-path")
	options.addTo(command, "text")
	return command
}

// ownPool returns the pool that the flags and -f describe. After an error, it returns an empty pool.
func (o *machineOptions) ownPool(command *cobra.Command) (pool *fleet.Pool, _ error) {
	f, err := o.readFiles(command.InOrStdin())
	if err == nil {
		pool, err = cmp.Or(f.Public, f).One()
	}
	return cmp.Or(pool, &fleet.Pool{}), err
}

func runDiagnosis(ctx context.Context, options *machineOptions, request diagnose.Request) []diagnose.Diagnosis {
	if !options.inRancher() {
		ctx, cancel := context.WithTimeout(ctx, commandTimeout)
		defer cancel()
		request.Kubeconfig = options.kubeconfig
		request.Context = options.context
		return []diagnose.Diagnosis{diagnose.Run(ctx, request)}
	}
	ctx, cancel := context.WithTimeout(ctx, fleetTimeout)
	defer cancel()
	f, err := options.readPools(ctx, nil, request.Options[spec.OptVMNamespace])
	if err != nil {
		return []diagnose.Diagnosis{{Checks: []problem.Check{problem.CheckOf("Rancher", err)}}}
	}
	return diagnose.RunFleet(ctx, f, request)
}
