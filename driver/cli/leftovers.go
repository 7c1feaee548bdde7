package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/leftovers"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ownership"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

type leftoversFlags struct {
	machineOptions
	delete, yes bool
}

func newLeftovers() *cobra.Command {
	f := &leftoversFlags{}
	command := &cobra.Command{
		Use:   "leftovers [--delete [NAME...]]",
		Short: "Find the volumes, Secrets and address leases of machines that are gone",
		Long: `Leftovers lists each object with its size, age and evidence. With Rancher, it also finds VMs that
Rancher no longer knows, and CSI volumes that no guest cluster has. --delete offers to delete the
objects that are proven to be this driver's and unused. An unproven object is deleted only if you
name it. VMs, and volumes that are marked as kept, are never deleted.`,
		Example: `  docker-machine-driver-harvester leftovers --all
  docker-machine-driver-harvester leftovers --kubeconfig harvester.yaml -n lab
  docker-machine-driver-harvester leftovers --all --delete lab/volume/shop-web-x7k2p-q9z4m-disk-0-8fj2k`,
		Annotations: linksEachCode,
		RunE: func(command *cobra.Command, names []string) error {
			if !f.delete && (len(names) > 0 || f.yes) {
				return errors.New("NAME and --yes need --delete")
			}
			ctx, cancel := context.WithTimeout(command.Context(), fleetTimeout)
			defer cancel()
			return f.run(ctx, command, names)
		},
	}
	f.addFlags(command)
	command.Flags().BoolVar(&f.delete, "delete", false,
		"Delete the named leftovers; with no name, offer to delete the proven ones")
	command.Flags().BoolVarP(&f.yes, "yes", "y", false, "Do not ask for confirmation")
	f.addAccessTo(command, "table", "name")
	return command
}

func (f *leftoversFlags) run(ctx context.Context, command *cobra.Command, names []string) error {
	survey, err := leftovers.Find(ctx, leftovers.Scope{
		Read: func(ctx context.Context) (*fleet.Fleet, []*fleet.Namespace, error) {
			return f.namespaces(ctx, "")
		},
		Everywhere: len(f.clusters) == 0 && f.given()[spec.OptVMNamespace] == "",
	})
	if err != nil {
		empty := leftovers.NewReport()
		empty.Fail(err)
		return f.failWith(command, empty, err)
	}
	switch {
	case f.output == "table" && len(names) == 0:
		err = printLeftovers(command.OutOrStdout(), survey)
	case f.output == "name" && !f.delete:
		err = printNames(command.OutOrStdout(), survey.Items)
	}
	// The user must see the list before confirming, even if the results go to a file.
	asks := f.delete && len(names) == 0 && !f.yes
	resultsAreRedirected := isTerminal(command.ErrOrStderr()) && !isTerminal(command.OutOrStdout())
	if asks && (f.output != "table" || resultsAreRedirected) {
		err = cmp.Or(err, printLeftovers(command.ErrOrStderr(), survey))
	}
	for _, skipped := range survey.Skipped {
		fmt.Fprintln(command.ErrOrStderr(), "Not looked for:", skipped)
	}
	if f.delete && err == nil {
		survey.Fail(f.deleteSome(ctx, command, survey, names, asks))
	}
	if f.wantsJSON() {
		err = writeJSON(command.OutOrStdout(), survey.Report)
	}
	return endWith(survey.Problems, err)
}

func (f *leftoversFlags) deleteSome(
	ctx context.Context, command *cobra.Command, survey *leftovers.Survey, names []string, asks bool,
) error {
	choice, err := survey.Choose(names)
	if err != nil {
		return err
	}
	if left := len(survey.Items) - len(choice.Items); len(names) == 0 && left > 0 {
		fmt.Fprintf(command.ErrOrStderr(), "%d of %d will stay: they are unproven, or not of the named clusters. To delete one, name it.\n", left, len(survey.Items))
	}
	if len(choice.Items) == 0 {
		return nil
	}
	if asks {
		question := fmt.Sprintf("Delete the %d proven ones? Their data cannot be recovered.", len(choice.Items))
		if err := confirm(command, question); err != nil {
			return err
		}
	}
	return survey.Delete(ctx, choice, func(item *leftovers.Item) {
		switch f.output {
		case "name":
			fmt.Fprintln(command.OutOrStdout(), item.ID())
		case "json":
			fmt.Fprintln(command.ErrOrStderr(), "Harvester is deleting", item.ID())
		default:
			fmt.Fprintln(command.OutOrStdout(), "Harvester is deleting", item.ID())
		}
	})
}

func printLeftovers(output io.Writer, survey *leftovers.Survey) error {
	table := newTable(output)
	switch {
	case !survey.IsComplete():
		fmt.Fprintln(table, "Some objects could not be read, so this list may be incomplete.")
	case len(survey.Items) == 0:
		fmt.Fprintln(table, "No leftovers were found.")
	}
	for i, item := range survey.Items {
		if i == 0 || item.Harvester != survey.Items[i-1].Harvester {
			fmt.Fprintln(table, "On", item.Harvester)
			printRow(table, "PROOF", "NAME", "SIZE", "AGE", "EVIDENCE")
		}
		proof := "unproven"
		if item.Proven {
			proof = "proven"
		}
		printRow(table, proof, item.ID(), size(item.Bytes), age(item), item.Evidence)
	}
	for i, item := range survey.Kept {
		if i == 0 || item.Harvester != survey.Kept[i-1].Harvester {
			fmt.Fprintf(table, "\nKept and unused on %s. To delete one, first remove its annotation %s.\n",
				item.Harvester, manifest.KeptAnnotation)
			printRow(table, "NAME", "SIZE", "AGE", "EVIDENCE")
		}
		printRow(table, item.ID(), size(item.Bytes), age(item), item.Evidence)
	}
	return table.Flush()
}

func age(item *leftovers.Item) string {
	return duration.HumanDuration(time.Duration(item.AgeSeconds) * time.Second)
}

// printNames prints the names that --delete accepts, and so leaves out VMs.
func printNames(output io.Writer, items []*leftovers.Item) error {
	var names strings.Builder
	for _, item := range items {
		if item.Kind != ownership.VMKind {
			fmt.Fprintln(&names, item.ID())
		}
	}
	_, err := io.WriteString(output, names.String())
	return err
}
