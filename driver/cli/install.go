package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/install"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/trust"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// jobFlags each set one variable of Rancher's jobs.
var jobFlags = []struct {
	name, variable, usage string
	isCA                  bool
}{
	{"fetch-ca-cert", install.FetchCAVariable, "More CAs for jobs' downloads: a file, a folder, PEM or base64", true},
	{"fetch-insecure", install.FetchInsecureVariable,
		"Jobs download without verifying the server; the checksum still counts", false},
	{"harvester-ca-cert", install.HarvesterCAVariable, "More CAs for Harvester's API: a file, a folder, PEM or base64",
		true},
	{"harvester-insecure-skip-tls-verify", install.HarvesterInsecureVariable,
		"Jobs do not verify Harvester's certificate", false},
	{"debug-jobs", install.DebugVariable, "Jobs log each request and decision of this driver", false},
}

type installFlags struct {
	install.Request
	defaults        []string
	archive, output string
	pushOnly        bool
}

func newInstall(access *rancherAccess) *cobra.Command {
	f := &installFlags{}
	command := &cobra.Command{
		Use:   "install",
		Short: "Make Rancher's jobs use this driver, for some clusters or all",
		Long: "Install builds Rancher's job image with this driver in it, pushes it, " +
			"tries it in Rancher's cluster, and\n" +
			"restarts Rancher with it. If that fails, it puts everything back. No pool rolls. Run it again to add\n" +
			"clusters or to upgrade: what you do not mention stays as it is, and an empty value clears a setting.",
		Example: "  docker-machine-driver-harvester rancher install --image " +
			"registry.example.com/site/machine:harvester --cluster staging\n" +
			"  docker-machine-driver-harvester rancher install --cluster shop --default guest-packages=off\n" +
			"  docker-machine-driver-harvester rancher install --all",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := f.complete(command); err != nil {
				return err
			}
			outcome, err := f.run(command, access)
			return conclude(command, outcome, err)
		},
	}
	f.addTo(command.Flags())
	_ = command.RegisterFlagCompletionFunc("cluster", completeClusters(access.connect))
	command.MarkFlagsMutuallyExclusive("cluster", "all")
	command.MarkFlagsMutuallyExclusive("pushed", "push-only", "archive")
	return command
}

func (f *installFlags) addTo(flags *pflag.FlagSet) {
	flags.SortFlags = false
	flags.StringVar(&f.Source.Tag, "image", "", "Where to push the job image, as REGISTRY/REPOSITORY:TAG")
	flags.StringSliceVar(&f.Clusters, "cluster", nil, "Add this cluster to those that use the driver; repeatable")
	flags.BoolVar(&f.All, "all", false, "Every cluster uses the driver, as after a first install with no --cluster")
	flags.StringArrayVar(&f.defaults, "default", nil, "OPTION=VALUE for pools that do not set that option; repeatable")
	for _, flag := range jobFlags {
		if flag.isCA {
			flags.String(flag.name, "", flag.usage)
		} else {
			flags.Bool(flag.name, false, flag.usage)
		}
	}
	addRolloutFlags(flags, &f.Options)
	flags.StringVarP(&f.output, "output", "o", "text", "With --dry-run: text, or helm for values of Rancher's chart")
	flags.BoolVar(&f.Overwrite, "overwrite", false,
		"Replace variables that the Deployment has from you; uninstall brings them back")
	flags.StringVar(&f.Source.Base, "base", "", "Where to get Rancher's job image, if not where Rancher does")
	flags.StringVar(&f.Source.Release, "release", "", "Folder or URL of this release's files, for other architectures")
	flags.StringVar(&f.archive, "archive", "", "Only write the image to this file, as an OCI archive")
	flags.BoolVar(&f.pushOnly, "push-only", false, "Only push the image")
	flags.BoolVar(&f.Source.Pushed, "pushed", false, "Use the image that is already at --image")
	flags.StringVar(&f.Source.Registry.CACert, "registry-ca-cert", "",
		"More CAs for registries and --release: a file, a folder, PEM or base64")
	flags.BoolVar(&f.Source.Registry.Insecure, "registry-insecure", false,
		"Do not verify registries' certificates, and allow plain HTTP")
	flags.StringSliceVar(&f.Source.Registry.Mirrors, "registry-mirror", nil,
		"URL of a mirror of Docker Hub, beside those of Docker's daemon.json")
}

// complete turns the flags that were given into the request.
func (f *installFlags) complete(command *cobra.Command) error {
	flags := command.Flags()
	switch {
	case f.output != "text" && f.output != "helm":
		return errors.New("--output must be text or helm")
	case f.output == "helm" && !f.DryRun:
		return errors.New("--output helm needs --dry-run")
	case flags.Changed("cluster") && len(f.Clusters) == 0: // As from an unset shell variable, which must not mean all.
		return errors.New("--cluster needs a name")
	}
	f.Defaults = map[string]string{}
	for _, pair := range f.defaults {
		name, value, isPair := strings.Cut(pair, "=")
		if !isPair {
			return fmt.Errorf("--default %s: write OPTION=VALUE, or OPTION= to clear it", pair)
		}
		f.Defaults[strings.TrimPrefix(strings.TrimLeft(name, "-"), "harvester-")] = value
	}
	f.Variables = map[string]string{}
	for _, flag := range jobFlags {
		switch value := flags.Lookup(flag.name).Value.String(); {
		case !flags.Changed(flag.name):
		case value == "", value == "false" && !flag.isCA:
			f.Variables[flag.variable] = ""
		case flag.isCA:
			certificates, err := trust.Load(value)
			if err != nil {
				return problem.New(problem.InvalidOption, "--%s: %v", flag.name, err)
			}
			f.Variables[flag.variable] = string(certificates)
		default:
			f.Variables[flag.variable] = value
		}
	}
	f.Say = printLines(command.ErrOrStderr())
	f.Show = printLines(command.OutOrStdout())
	f.Source.Progress = (&progressBar{output: command.ErrOrStderr(), label: "Pushing"}).show
	f.Source.Registry.Notice = func(p *problem.Problem) { f.Say("Warning: " + p.Error()) }
	return nil
}

func (f *installFlags) run(command *cobra.Command, access *rancherAccess) (string, error) {
	ctx := command.Context()
	if f.archive != "" || f.pushOnly {
		return "Rancher was not changed.", install.Export(ctx, access.connect, f.Source, f.archive, f.Options)
	}
	server, err := access.connect()
	if err != nil {
		return "", err
	}
	if f.output == "helm" {
		f.Show = f.Say
		values, err := install.HelmValues(ctx, server, f.Request)
		return strings.TrimSuffix(values, "\n"), err
	}
	return install.Install(ctx, server, f.Request)
}
