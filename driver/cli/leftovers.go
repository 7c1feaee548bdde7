package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/leftovers"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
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
		Long: "Leftovers lists each with its size, age and evidence. With Rancher, " +
			"it also finds VMs that Rancher has forgotten,\n" +
			"and CSI volumes that no guest cluster has. --delete deletes those that you name, " +
			"or else asks about all of\n" +
			"them. It looks again first, and never deletes a VM.",
		Example: "  docker-machine-driver-harvester leftovers --all\n" +
			"  docker-machine-driver-harvester leftovers --kubeconfig harvester.yaml -n lab\n" +
			"  docker-machine-driver-harvester leftovers --all --delete lab/volume/shop-web-x7k2p-q9z4m-disk-0-8fj2k",
		RunE: func(command *cobra.Command, names []string) error {
			if !f.delete && (len(names) > 0 || f.yes) {
				return errors.New("NAME and --yes need --delete")
			}
			ctx, cancel := context.WithTimeout(command.Context(), fleetTimeout)
			defer cancel()
			return f.run(ctx, command, names)
		},
	}
	f.addRancherFlags(command)
	command.Flags().BoolVar(&f.delete, "delete", false,
		"Delete the leftovers that are named, or else ask about all that are listed")
	command.Flags().BoolVarP(&f.yes, "yes", "y", false, "Do not ask")
	f.addAccessTo(command, "table")
	return command
}

func (f *leftoversFlags) survey(ctx context.Context) (leftovers.Survey, error) {
	rancher, namespaces, err := f.namespaces(ctx, f.given())
	if err != nil {
		return leftovers.Survey{}, err
	}
	return leftovers.Find(ctx, rancher, namespaces), nil
}

func (f *leftoversFlags) run(ctx context.Context, command *cobra.Command, names []string) error {
	survey, err := f.survey(ctx)
	if err != nil {
		return problem.All(err)
	}
	// Whoever is asked must see the list, also while the results go to a file.
	asks := f.delete && len(names) == 0 && !f.yes
	if !f.wantsJSON() && len(names) == 0 {
		err = printLeftovers(command.OutOrStdout(), survey.Items)
	}
	resultsAreRedirected := isTerminal(command.ErrOrStderr()) && !isTerminal(command.OutOrStdout())
	if asks && (f.wantsJSON() || resultsAreRedirected) {
		err = cmp.Or(err, printLeftovers(command.ErrOrStderr(), survey.Items))
	}
	for _, skipped := range survey.Skipped {
		fmt.Fprintln(command.ErrOrStderr(), "Not looked for:", skipped)
	}
	if f.delete && err == nil {
		if err := f.deleteSome(ctx, command, survey, names, asks); err != nil {
			survey.OK = false
			survey.Problems = append(survey.Problems, problem.All(err)...)
		}
	}
	if f.wantsJSON() {
		err = writeJSON(command.OutOrStdout(), survey)
	}
	return endWith(survey.Problems, err)
}

func (f *leftoversFlags) deleteSome(
	ctx context.Context, command *cobra.Command, survey leftovers.Survey, names []string, asks bool,
) error {
	chosen, err := survey.Deletable(names)
	if err != nil || len(chosen) == 0 {
		return err
	}
	if asks {
		question := fmt.Sprintf("Delete these %d, which are all but the VMs? Their data cannot be brought back.",
			len(chosen))
		if err := confirm(command, question); err != nil {
			return err
		}
	}
	later, err := f.survey(ctx)
	if err != nil {
		return err
	}
	progress := command.OutOrStdout()
	if f.wantsJSON() {
		progress = command.ErrOrStderr()
	}
	return leftovers.Delete(ctx, chosen, later, func(item *leftovers.Item) {
		fmt.Fprintln(progress, "Harvester is deleting", item.ID())
	})
}

func printLeftovers(output io.Writer, items []*leftovers.Item) error {
	table := newTable(output)
	if len(items) == 0 {
		fmt.Fprintln(table, "No leftovers were found.")
	}
	for i, item := range items {
		if i == 0 || item.Harvester != items[i-1].Harvester {
			fmt.Fprintln(table, "On", item.Harvester)
			printRow(table, "NAME", "SIZE", "AGE", "EVIDENCE")
		}
		printRow(table, item.ID(), size(item.Bytes),
			duration.HumanDuration(time.Duration(item.AgeSeconds)*time.Second), item.Evidence)
	}
	return table.Flush()
}
