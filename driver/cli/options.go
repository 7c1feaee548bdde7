package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/doctor"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/bounded"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/decode"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher/terraform"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// commandTimeout bounds a command's work on one pool.
const commandTimeout = 3 * time.Minute

// machineOptions are the flags that the commands for pools and machines share.
type machineOptions struct {
	scope
	flags  *pflag.FlagSet
	files  []string
	output string
	// These are only for the commands that check pools.
	pool, values string
	offline      bool
}

// accessOptions are the only plugin options that list and leftovers need.
var accessOptions = []string{
	spec.OptKubeconfigContent, spec.OptVMNamespace, spec.OptCACert, spec.OptInsecureSkipTLSVerify,
}

// addTo gives a command -f and all of the plugin's flags. The first format is the default, and json is added.
func (o *machineOptions) addTo(command *cobra.Command, formats ...string) {
	command.Flags().StringArrayVarP(&o.files, "file", "f", nil,
		"File with HarvesterConfigs and Clusters, or the JSON of a Terraform plan or state; - is standard input. Repeatable. Flags and environment variables override the file")
	_ = command.MarkFlagFilename("file", "yaml", "yml", "json")
	o.addSome(command, func(spec.Option) bool { return true }, formats)
	showOptionsOnRequest(command)
}

// showOptionsOnRequest hides the driver's options until --help-options is given. A shell still completes them.
func showOptionsOnRequest(command *cobra.Command) {
	flags, areWanted := command.Flags(), false
	flags.BoolFunc("help-options", "Help, with the driver's --harvester-* options", func(string) error {
		areWanted = true
		return flags.Set("help", "true")
	})
	usualHelp := command.HelpFunc()
	command.SetHelpFunc(func(command *cobra.Command, args []string) {
		for _, option := range spec.Options {
			flags.Lookup(option.Flag()).Hidden = !areWanted
		}
		usualHelp(command, args)
	})
}

// addAccessTo is addTo for a command that needs only the options for access to Harvester.
func (o *machineOptions) addAccessTo(command *cobra.Command, formats ...string) {
	o.addSome(command, func(option spec.Option) bool { return slices.Contains(accessOptions, option.Name) }, formats)
}

func (o *machineOptions) addSome(command *cobra.Command, wanted func(spec.Option) bool, formats []string) {
	formats = append(formats, "json")
	o.flags = command.Flags()
	o.flags.SortFlags = false
	o.flags.StringVarP(&o.output, "output", "o", formats[0], strings.Join(formats, " or "))
	for _, option := range spec.Options {
		switch {
		case !wanted(option):
			continue
		case option.Kind == spec.Bool:
			o.flags.Bool(option.Flag(), false, option.Usage)
		default:
			o.flags.String(option.Flag(), option.Default, option.Usage)
		}
		bind(o.flags, option.Flag(), option.Variable())
	}
	_ = command.RegisterFlagCompletionFunc("output",
		cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
	if command.ValidArgs == nil {
		command.ValidArgsFunction = cobra.NoFileCompletions
	}
	command.PreRunE = func(*cobra.Command, []string) error {
		switch {
		case !slices.Contains(formats, o.output):
			return fmt.Errorf("--output must be %s", strings.Join(formats, " or "))
		case len(o.files) > 0 && o.inRancher():
			return errors.New("-f cannot be used with Rancher, which has the pools itself")
		case o.inRancher() && o.offline:
			return errors.New("--offline cannot be used with Rancher; it is for the files given with -f")
		case o.inRancher() && o.values != "":
			return errors.New("--values is for the files given with -f; Rancher has the chart's values itself")
		case o.values == "-" && slices.Contains(o.files, "-"):
			return errors.New("only one of -f and --values can read standard input")
		default:
			return requireClusterName(o.flags, o.clusters)
		}
	}
}

func (o *machineOptions) wantsJSON() bool { return o.output == "json" }

// failWith ends a command that could not start its work. With -o json, it still prints the empty result.
func (o *machineOptions) failWith(command *cobra.Command, empty any, err error) error {
	if o.wantsJSON() {
		return endWith(problem.All(err), writeJSON(command.OutOrStdout(), empty))
	}
	return problem.All(err)
}

// given returns the options that were given as flags or variables.
func (o *machineOptions) given() spec.Values {
	values := spec.Values{}
	for _, option := range spec.Options {
		if o.flags.Changed(option.Flag()) {
			values[option.Name] = o.flags.Lookup(option.Flag()).Value.String()
		}
	}
	if o.namespace != "" {
		values[spec.OptVMNamespace] = o.namespace
	}
	return values
}

// readPools returns the snapshot, from Rancher or else from the files and flags.
func (o *machineOptions) readPools(ctx context.Context, stdin io.Reader, namespace string) (*fleet.Fleet, error) {
	if o.inRancher() {
		choice := fleet.Choice{Clusters: o.clusters, Namespace: namespace, Pool: o.pool, Options: o.given()}
		return readFleet(ctx, o.connectToRancher, choice)
	}
	return o.readFiles(stdin)
}

func (o *machineOptions) readFiles(stdin io.Reader) (*fleet.Fleet, error) {
	files := fleet.Files{Kubeconfig: o.kubeconfig, Context: o.context, IsOffline: o.offline}
	for _, name := range o.files {
		content, err := readFile("-f", name, stdin)
		files.Contents, files.Err = append(files.Contents, content), cmp.Or(files.Err, err)
	}
	if err := o.addValues(&files, stdin); err != nil {
		return nil, err
	}
	return fleet.ReadFiles(files, fleet.Choice{Pool: o.pool, Options: o.given()})
}

// addPoolFlags is addTo for a command that checks pools.
func (o *machineOptions) addPoolFlags(command *cobra.Command, format string) {
	o.addFlags(command)
	flags := command.Flags()
	flags.StringVar(&o.pool, "pool", "", "Select one pool of --cluster, or of the files given with -f")
	flags.StringVar(&o.values, "values", "", "File with the chart's values, to apply to the pools given with -f")
	o.addTo(command, format)
}

// examineOne reads one pool into d's fleet, and checks it.
func (o *machineOptions) examineOne(
	ctx context.Context, command *cobra.Command, d *doctor.Doctor,
) (*doctor.Exam, error) {
	isAmbiguous := o.inRancher() && (o.pool == "" || len(o.clusters) != 1)
	poolHasNoSource := o.pool != "" && !o.inRancher() && len(o.files) == 0
	if isAmbiguous || poolHasNoSource {
		return nil, errors.New("a pool in Rancher needs one --cluster, and --pool")
	}
	var (
		pool *fleet.Pool
		err  error
	)
	if d.Fleet, err = o.readPools(ctx, command.InOrStdin(), ""); err == nil {
		d.Fleet = cmp.Or(d.Fleet.Public, d.Fleet) // These commands print their input, so hide sensitive values.
		pool, err = d.Fleet.One()
	}
	if err != nil {
		return nil, o.failWith(command, report{Checks: []problem.Check{problem.CheckOf("the pool", err)}}, err)
	}
	return d.Examine(ctx, pool), nil
}

// readFile reads the file that a flag names, or standard input for "-".
func readFile(flag, name string, stdin io.Reader) (content []byte, err error) {
	limit := int64(decode.MaxBytes)
	if flag == "-f" {
		limit = terraform.MaxBytes
	}
	if name == "-" {
		content, err = bounded.ReadPipe(stdin, limit)
	} else {
		content, err = bounded.ReadFile(name, limit)
	}
	if err != nil {
		return nil, problem.New(problem.InvalidOption, "the file given with %s cannot be read: %v", flag, err)
	}
	return content, nil
}
