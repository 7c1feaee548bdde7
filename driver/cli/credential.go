package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/credential"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

func newCredential(access *rancherAccess) *cobra.Command {
	var file string
	command := &cobra.Command{
		Use:   "credential NAME --from FILE",
		Short: "Put a new kubeconfig into a cloud credential, and retry the removals that failed",
		Long: `Credential first verifies that the kubeconfig works, leads to the same Harvester, and has the rights
that the credential's pools need. It then lists what uses the credential, and asks for confirmation.
If the credential's Secret was deleted, it is created again. Failed removals are retried only in the
clusters that run this driver.`,
		Example: "  docker-machine-driver-harvester rancher credential cc-abcde --from harvester.yaml",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			outcome, err := renewCredential(command, access, args[0], file)
			return conclude(command, outcome, err)
		},
	}
	command.Flags().StringVar(&file, "from", "", "File with Harvester's kubeconfig; - is standard input")
	_ = command.MarkFlagRequired("from")
	addYes(command.Flags())
	return command
}

func renewCredential(command *cobra.Command, access *rancherAccess, name, file string) (string, error) {
	kubeconfig, err := readFile("--from", file, command.InOrStdin())
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(command.Context(), fleetTimeout)
	defer cancel()
	reading, cancelReading := context.WithTimeout(ctx, commandTimeout)
	defer cancelReading()
	f, err := readFleet(reading, access.connect, fleet.Choice{})
	if err != nil {
		return "", err
	}
	renewal, err := credential.Prove(reading, f, name, kubeconfig)
	if err != nil {
		return "", err
	}
	printRenewal(command.OutOrStdout(), f, renewal)
	question := "Put this kubeconfig into the cloud credential %s?"
	if renewal.IsNew() {
		question = "Create the cloud credential %s again, with this kubeconfig?"
	}
	if err := confirm(command, fmt.Sprintf(question, renewal.Ref)); err != nil {
		return "", err
	}
	retried, err := renewal.Apply(ctx)
	outcome := fmt.Sprintf("The cloud credential %s has the new kubeconfig.", renewal.Ref)
	if len(renewal.Removals) > 0 {
		outcome += fmt.Sprintf(" Rancher is retrying %d of %d failed removals.", retried, len(renewal.Removals))
	}
	return outcome, err
}

func printRenewal(output io.Writer, f *fleet.Fleet, r *credential.Renewal) {
	say := printLines(output)
	if r.Evidence != "" {
		say(fmt.Sprintf("The kubeconfig works. %s is the Harvester that the credential was for: %s.", r.Server, r.Evidence))
	} else {
		say(fmt.Sprintf("The kubeconfig works. Nothing records which Harvester the credential was for, so be sure that it is %s.", r.Server))
	}
	if len(r.Clusters) == 0 {
		say("No cluster uses the credential, so no rights were checked.")
	}
	for _, c := range r.Clusters {
		say(fmt.Sprintf("Cluster %s uses the credential, and the kubeconfig has the rights that it needs.", c))
	}
	for _, stuck := range r.Removals {
		driver := f.DriverOf(stuck.Cluster)
		line := fmt.Sprintf("The removal of %s has failed, and %s would run it", stuck.Machine, driverNames[driver])
		if driver == fleet.ThisDriver {
			say(line + ": it will be retried.")
		} else {
			say(fmt.Sprintf("%s: it is not retried, since the stock driver deletes attached volumes. See doctor --cluster %s, and then run: rancher retry %s",
				line, rancher.ShortName(stuck.Cluster), stuck.Machine.Name))
		}
	}
	for _, warning := range r.Warnings {
		say("Warning: " + warning.Error())
	}
}
