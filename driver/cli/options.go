package cli

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/input"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/bounded"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/decode"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// commandTimeout bounds a command's work on one pool.
const commandTimeout = 3 * time.Minute

// machineOptions are the flags that the commands for pools and machines share.
type machineOptions struct {
	scope
	flags  *pflag.FlagSet
	file   string
	output string
}

// accessOptions are all that list and leftovers need of the plugin's options.
var accessOptions = []string{
	spec.OptKubeconfigContent, spec.OptVMNamespace, spec.OptCACert, spec.OptInsecureSkipTLSVerify,
}

// addTo gives a command all of the plugin's own flags, and -f. The first format is the default, and json is always one.
func (o *machineOptions) addTo(command *cobra.Command, formats ...string) {
	command.Flags().StringVarP(&o.file, "file", "f", "",
		"HarvesterConfig to take options from, or - for standard input; flags and variables win")
	_ = command.MarkFlagFilename("file", "yaml", "yml", "json")
	o.addSome(command, func(spec.Option) bool { return true }, formats)
}

// addAccessTo is addTo for a command that needs only the way into Harvester.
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
		case o.file != "" && o.inRancher():
			return errors.New("-f cannot be used with Rancher, which has the pools itself")
		default:
			return requireClusterName(o.flags, o.clusters)
		}
	}
}

func (o *machineOptions) wantsJSON() bool { return o.output == "json" }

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

// configs returns each pool of the file with the given options over its own, or with no file just those.
func (o *machineOptions) configs(stdin io.Reader) []spec.Config {
	if o.file == "" {
		return []spec.Config{{Values: o.given()}}
	}
	saved, err := readFile("-f", o.file, stdin)
	var configs []spec.Config
	if err == nil {
		configs, err = spec.ReadConfigs(saved)
	}
	if err != nil {
		configs = []spec.Config{{Values: spec.Values{}}}
		configs[0].Add(err)
	}
	for _, config := range configs {
		maps.Copy(config.Values, o.given())
	}
	return configs
}

// config is for a command that takes one pool.
func (o *machineOptions) config(stdin io.Reader) spec.Config {
	configs := o.configs(stdin)
	if len(configs) > 1 {
		configs[0].Fail(problem.InvalidOption, "the file of -f holds %d HarvesterConfigs, and this command takes one",
			len(configs)).
			Advise("Save one with: kubectl -n fleet-default get harvesterconfig NAME -o yaml")
	}
	return configs[0]
}

// load checks what can be checked without Harvester.
func (o *machineOptions) load(config spec.Config, name string) (input.Input, []problem.Check) {
	in, checks := input.Load(name, config.Values)
	in.Spec.Access = in.Spec.Access.From(o.kubeconfig, o.context)
	if o.file != "" {
		checks = slices.Insert(checks, 0, problem.Check{Name: "HarvesterConfig", Report: config.Report})
	}
	return in, checks
}

// readFile reads the file that a flag names, or standard input for "-".
func readFile(flag, name string, stdin io.Reader) (content []byte, err error) {
	if name == "-" {
		content, err = bounded.ReadPipe(stdin, decode.MaxBytes)
	} else {
		content, err = bounded.ReadFile(name, decode.MaxBytes)
	}
	if err != nil {
		return nil, problem.New(problem.InvalidOption, "the file of %s cannot be read: %v", flag, err)
	}
	return content, nil
}
