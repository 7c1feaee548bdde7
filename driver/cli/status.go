package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/install"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

func newStatus(access *rancherAccess) *cobra.Command {
	var output string
	command := &cobra.Command{
		Use:   "status",
		Short: "Show which driver each cluster's jobs use",
		Long: `Status changes nothing. It exits with 1 if:
  - the chart is lost, or a manual edit has weakened it
  - the webhook is down
  - a job waits for the webhook, or is stuck on its init container
  - the chart's values name a cluster that does not exist
  - a pool has a field that this driver does not support`,
		Example: "  docker-machine-driver-harvester rancher status -o json",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if output != "text" && output != "json" {
				return errors.New("--output must be text or json")
			}
			var status install.Status
			server, err := access.connect()
			if err == nil {
				status, err = install.ReadStatus(command.Context(), server)
			}
			switch {
			case output == "json" && err != nil:
				empty := install.Status{Clusters: []install.ClusterStatus{}, Problems: problem.All(err)}
				err = writeJSON(command.OutOrStdout(), empty)
			case output == "json":
				err = writeJSON(command.OutOrStdout(), status)
			case err == nil:
				err = printStatus(command.OutOrStdout(), status)
			}
			if err != nil {
				return problem.All(err)
			}
			if !status.OK {
				return errFaultShown
			}
			return nil
		},
	}
	command.Flags().StringVarP(&output, "output", "o", "text", "text or json")
	return command
}

var webhookStates = map[install.WebhookState]string{
	install.Answers: "answers the API server",
	install.Ready:   "ready, but not tested: either no cluster is chosen, or you may not create pods",
	install.Down:    "down",
}

func printStatus(output io.Writer, status install.Status) error {
	table := newTable(output)
	image := "Driver image"
	if !status.Installed || status.Base != "" {
		image = "Job image"
	}
	fmt.Fprintf(table, "Rancher:\t%s\n%s:\t%s\n", status.RancherVersion, image, status.Image)
	hasOtherDriver := func(c install.ClusterStatus) bool { return c.Driver != fleet.ThisDriver }
	switch {
	case !status.Installed:
		fmt.Fprintln(table, "This driver:\tnot installed")
	case status.AllClusters && slices.ContainsFunc(status.Clusters, hasOtherDriver):
		fmt.Fprintf(table, "This driver:\t%s, for new clusters and those listed with it below\n", status.Version)
	case status.AllClusters:
		fmt.Fprintf(table, "This driver:\t%s, for every cluster\n", status.Version)
	default:
		fmt.Fprintf(table, "This driver:\t%s, for chosen clusters\n", status.Version)
	}
	if status.Base != "" {
		fmt.Fprintln(table, "Earlier install:\tRancher uses an earlier release's job image; run rancher install to take it over")
	}
	if status.Webhook != "" && status.Installed {
		fmt.Fprintf(table, "Webhook:\t%s\n", webhookStates[status.Webhook])
	}
	if status.SiteDefaults != "" {
		fmt.Fprintf(table, "Site defaults:\t%s\n", problem.OneLine(status.SiteDefaults))
	}
	if !status.RolledOut {
		fmt.Fprintln(table, "Rollout:\tnot finished, so jobs may still run as they did before")
	}
	fmt.Fprintln(table, "\nWORKSPACE\tCLUSTER\tDRIVER\tVERSION")
	for _, c := range status.Clusters {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", c.Workspace, c.Name, c.Driver, cmp.Or(c.Version, "unknown"))
	}
	for _, p := range status.Warnings {
		fmt.Fprintf(table, "\nWarning: %v\n", p)
	}
	for _, p := range status.Problems {
		fmt.Fprintf(table, "\n%v\n", p)
	}
	printLinks(table, "", status.Problems)
	return table.Flush()
}
