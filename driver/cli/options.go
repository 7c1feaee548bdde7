package cli

import (
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/input"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// commandTimeout bounds doctor, render and diagnose.
const commandTimeout = 3 * time.Minute

// machineOptions are the flags that doctor, render and diagnose share.
type machineOptions struct {
	flags  *pflag.FlagSet
	file   string
	output string
}

// addTo gives a command the plugin's own flags. readable is its name for the output that is not JSON.
func (o *machineOptions) addTo(command *cobra.Command, readable string) {
	o.flags = command.Flags()
	o.flags.SortFlags = false
	o.flags.StringVarP(&o.output, "output", "o", readable, readable+" or json")
	o.flags.StringVarP(&o.file, "file", "f", "", "HarvesterConfig to take options from, or - for standard input; flags and variables win")
	for _, option := range spec.Options {
		if option.Kind == spec.Bool {
			o.flags.Bool(option.Flag(), false, option.Usage)
		} else {
			o.flags.String(option.Flag(), option.Default, option.Usage)
		}
		bind(o.flags, option.Flag(), option.Variable())
	}
	formats := []string{readable, "json"}
	_ = command.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
	_ = command.MarkFlagFilename("file", "yaml", "yml", "json")
	command.ValidArgsFunction = cobra.NoFileCompletions
	command.PreRunE = func(*cobra.Command, []string) error {
		if !slices.Contains(formats, o.output) {
			return fmt.Errorf("--output must be %s or json", readable)
		}
		return nil
	}
}

func (o *machineOptions) wantsJSON() bool { return o.output == "json" }

// values returns the options that were given, and what is wrong with the file.
func (o *machineOptions) values(stdin io.Reader) (spec.Values, problem.Report) {
	values := spec.Values{}
	var report problem.Report
	if o.file != "" {
		saved, err := readFile(o.file, stdin)
		if report.Add(err); err == nil {
			var fromFile spec.Values
			fromFile, report = spec.ReadConfig(saved)
			maps.Copy(values, fromFile)
		}
	}
	for _, option := range spec.Options {
		if flag := o.flags.Lookup(option.Flag()); flag.Changed {
			values[option.Name] = flag.Value.String()
		}
	}
	return values, report
}

// load checks what can be checked without Harvester.
func (o *machineOptions) load(command *cobra.Command, name string) (input.Input, []problem.Check) {
	values, report := o.values(command.InOrStdin())
	in, checks := input.Load(name, values)
	if o.file != "" {
		checks = slices.Insert(checks, 0, problem.Check{Name: "HarvesterConfig", Report: report})
	}
	return in, checks
}

func readFile(name string, stdin io.Reader) (content []byte, err error) {
	if name == "-" {
		content, err = io.ReadAll(stdin)
	} else {
		content, err = os.ReadFile(name)
	}
	if err != nil {
		return nil, problem.New(problem.InvalidOption, "%v", err)
	}
	return content, nil
}
