package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/listing"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

func newList() *cobra.Command {
	var options machineOptions
	command := &cobra.Command{
		Use:   "list [images|networks|classes]",
		Short: "Show machines and what belongs to them, or what a pool may choose from",
		Long: `List shows each machine's cluster, pool, state, address, host, volumes, driver and image, and how
much of each address range is in use. With only Harvester's kubeconfig, it lists one namespace.
It changes nothing.`,
		Example: `  docker-machine-driver-harvester list --all
  docker-machine-driver-harvester list --cluster shop -o tree
  docker-machine-driver-harvester list images --kubeconfig harvester.yaml -n lab`,
		Annotations: linksEachCode,
		ValidArgs:   slices.Sorted(maps.Keys(listing.Kinds)),
		Args:        cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		RunE: func(command *cobra.Command, args []string) error {
			ctx, cancel := context.WithTimeout(command.Context(), fleetTimeout)
			defer cancel()
			if len(args) > 0 {
				return listChoices(ctx, command, &options, args[0])
			}
			return listMachines(ctx, command, &options)
		},
	}
	options.addFlags(command)
	options.addAccessTo(command, "table", "tree")
	return command
}

// endWith returns the error for a command that has printed what it could: a write error, or else its problems.
func endWith(problems problem.List, printing error) error {
	if printing != nil {
		return problem.All(printing)
	}
	if len(problems) > 0 {
		return problems
	}
	return nil
}

func listMachines(ctx context.Context, command *cobra.Command, options *machineOptions) error {
	f, namespaces, err := options.namespaces(ctx, options.given()[spec.OptVMNamespace])
	if err != nil {
		empty := listing.Listing{Machines: []*listing.Machine{}, Ranges: []*listing.Range{}, Problems: problem.All(err)}
		return options.failWith(command, empty, err)
	}
	found, output := listing.Of(ctx, f, namespaces), command.OutOrStdout()
	switch {
	case options.wantsJSON():
		return endWith(found.Problems, writeJSON(output, found))
	case options.output == "tree":
		printTree(output, found.Machines)
	case found.OK || len(found.Machines) > 0: // After a failure, an empty table would suggest that there are none.
		printMachines(output, found.Machines)
	}
	printRanges(output, found.Ranges)
	return endWith(found.Problems, nil)
}

func listChoices(ctx context.Context, command *cobra.Command, options *machineOptions, kind string) error {
	f, namespaces, err := options.namespaces(ctx, "")
	if err != nil {
		return options.failWith(command, listing.Choices{Items: []listing.Choice{}, Problems: problem.All(err)}, err)
	}
	choices := listing.OfKind(ctx, kind, f, namespaces)
	if options.wantsJSON() {
		return endWith(choices.Problems, writeJSON(command.OutOrStdout(), choices))
	}
	columns := 3
	if kind == listing.Images { // Only images list the machines and pools that use them.
		columns = 5
	}
	table := newTable(command.OutOrStdout())
	printRow(table, []string{"NAME", "DETAIL", "HARVESTER", "MACHINES", "POOLS"}[:columns]...)
	for _, choice := range choices.Items {
		machines, pools := strconv.Itoa(len(choice.Machines)), strings.Join(choice.Pools, ", ")
		printRow(table, []string{choice.Name, choice.Detail, choice.Harvester, machines, pools}[:columns]...)
	}
	return endWith(choices.Problems, table.Flush())
}

func printMachines(output io.Writer, machines []*listing.Machine) {
	table := newTable(output)
	printRow(table, "CLUSTER", "POOL", "MACHINE", "STATE", "ADDRESS", "HOST", "VOLUMES", "DRIVER", "IMAGE")
	for _, m := range machines {
		var bytes int64
		for _, volume := range m.Volumes {
			bytes += volume.Bytes
		}
		volumes := ""
		if len(m.Volumes) > 0 {
			volumes = fmt.Sprintf("%d (%s)", len(m.Volumes), size(bytes))
		}
		printRow(table, clusterOf(m), m.Pool, m.Name, stateOf(m), m.Address, m.Host, volumes, driverOf(m), m.Image)
	}
	table.Flush()
}

// stateOf returns the VM's state, followed by Rancher's unless the machine has joined.
func stateOf(m *listing.Machine) string {
	if m.Rancher == "" || m.Rancher == "Joined" {
		return m.State
	}
	return m.State + "," + m.Rancher
}

func clusterOf(m *listing.Machine) string {
	return rancher.ShortName(spec.Ref{Namespace: m.Workspace, Name: m.Cluster})
}

func driverOf(m *listing.Machine) string { return strings.TrimSpace(m.Driver + " " + m.Version) }

func printTree(output io.Writer, machines []*listing.Machine) {
	for i, m := range machines {
		startsCluster := i == 0 || clusterOf(m) != clusterOf(machines[i-1])
		if startsCluster {
			fmt.Fprintln(output, cmp.Or(clusterOf(m), "(no cluster)"))
		}
		if startsCluster || m.Pool != machines[i-1].Pool {
			fmt.Fprintf(output, "  %s\n", cmp.Or(m.Pool, "(no pool)"))
		}
		details := []string{stateOf(m), m.Address, m.Host, driverOf(m), m.Image}
		details = slices.DeleteFunc(details, func(detail string) bool { return detail == "" })
		fmt.Fprintf(output, "    %s: %s\n", m.Name, problem.OneLine(strings.Join(details, ", ")))
		for _, volume := range m.Volumes {
			fmt.Fprintf(output, "      %s: %s\n", problem.OneLine(volume.Name), size(volume.Bytes))
		}
	}
}

func printRanges(output io.Writer, ranges []*listing.Range) {
	if len(ranges) == 0 {
		return
	}
	count := func(number *int) string {
		if number == nil {
			return ""
		}
		return strconv.Itoa(*number)
	}
	table := newTable(output)
	fmt.Fprintln(table)
	printRow(table, "NETWORK", "RANGE", "USED", "FREE", "POOLS")
	for _, r := range ranges {
		printRow(table, r.Network, r.Range, count(r.Used), count(r.Free), strings.Join(r.Pools, ", "))
	}
	table.Flush()
}
