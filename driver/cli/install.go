package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/utils/ptr"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/install"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/values"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/trust"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

type installFlags struct {
	install.Request
	defaults                    []string
	valuesFile, archive, output string
	pushOnly                    bool
}

func newInstall(access *rancherAccess) *cobra.Command {
	f := &installFlags{}
	command := &cobra.Command{
		Use:   "install",
		Short: "Make Rancher's jobs use this driver, for some clusters or all",
		Long: `Install pushes the driver's image, tests it in Rancher's cluster, and applies the chart with the helm
on your PATH. Rancher does not restart, and no machine is replaced. Settings that you do not mention
keep their values, and an empty value clears a setting. The driver's version changes only if you pass
--image, or no flag at all.

Install also restores a lost chart, and reverts manual edits. If a cluster would go back to the stock
driver and lose something, install lists the losses and asks for confirmation.`,
		Example: `  docker-machine-driver-harvester rancher install --image registry.example.com/site/driver:1 \
    --cluster staging
  docker-machine-driver-harvester rancher install --cluster shop --default guest-packages=off
  docker-machine-driver-harvester rancher install --all`,
		Args:        cobra.NoArgs,
		Annotations: cleansUp,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := f.complete(command); err != nil {
				return err
			}
			access.complete(command, &f.Options)
			outcome, err := f.run(command, access)
			return concludeChange(command, outcome, err)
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
	flags.StringVar(&f.Source.Tag, "image", "", "Where to push the driver's image, as REGISTRY/REPOSITORY:TAG")
	flags.StringSliceVar(&f.Clusters, "cluster", nil, "Add this cluster to those that use the driver; repeatable")
	flags.BoolVar(&f.All, "all", false, "Use the driver for every cluster; the default of a first install with no --cluster")
	flags.StringArrayVar(&f.defaults, "default", nil, "OPTION=VALUE for pools that do not set that option; repeatable")
	flags.StringVarP(&f.valuesFile, "values", "f", "", "File with the chart values to change; null removes a value")
	flags.String("fetch-ca-cert", "", "More CAs for other drivers' downloads: a file, a folder, PEM or base64")
	flags.Bool("fetch-insecure", false, "Download other drivers without verifying the server; the checksum is still checked")
	flags.String("harvester-ca-cert", "", "More CAs for Harvester's API: a file, a folder, PEM or base64")
	flags.Bool("harvester-insecure-skip-tls-verify", false, "Jobs do not verify Harvester's certificate")
	flags.Bool("debug-jobs", false, "Jobs log each request and decision of this driver")
	addSharedFlags(flags, &f.Options)
	flags.StringVarP(&f.output, "output", "o", "text", "With --dry-run: text, or helm for the chart's values")
	flags.StringVar(&f.Source.Release, "release", "", "Folder or URL of this release's files, for other architectures")
	flags.StringVar(&f.archive, "archive", "", "Only write the image to this file, as an OCI archive")
	flags.BoolVar(&f.pushOnly, "push-only", false, "Only push the image")
	flags.BoolVar(&f.Source.Pushed, "pushed", false, "Use the image that is already at --image")
	flags.String("registry-ca-cert", "", "More CAs for the registry and --release: a file, a folder, PEM or base64")
	flags.BoolVar(&f.Source.Registry.Insecure, "registry-insecure", false,
		"Do not verify the registry's certificate, and allow plain HTTP")
}

// complete turns the flags that were given into the request.
func (f *installFlags) complete(command *cobra.Command) error {
	flags := command.Flags()
	switch {
	case f.output != "text" && f.output != "helm":
		return errors.New("--output must be text or helm")
	case f.output == "helm" && !f.DryRun:
		return errors.New("--output helm needs --dry-run")
	}
	if err := requireClusterName(flags, f.Clusters); err != nil {
		return err
	}
	for _, pair := range f.defaults {
		name, value, isPair := strings.Cut(pair, "=")
		if !isPair {
			return fmt.Errorf("--default %s: write OPTION=VALUE, or OPTION= to clear it", pair)
		}
		if f.Defaults == nil {
			f.Defaults = map[string]string{}
		}
		f.Defaults[strings.TrimPrefix(strings.TrimLeft(name, "-"), "harvester-")] = value
	}
	var report problem.Report
	if flags.Changed("values") {
		content, err := readFile("--values", f.valuesFile, command.InOrStdin())
		f.File = append([]byte{}, content...)
		report.Add(err)
	}
	f.FetchCA = givenCAs(flags, "fetch-ca-cert", &report)
	f.HarvesterCA = givenCAs(flags, "harvester-ca-cert", &report)
	f.FetchInsecure = givenSwitch(flags, "fetch-insecure")
	f.HarvesterInsecure = givenSwitch(flags, "harvester-insecure-skip-tls-verify")
	f.DebugJobs = givenSwitch(flags, "debug-jobs")
	f.Source.Registry.CACert = string(ptr.Deref(givenCAs(flags, "registry-ca-cert", &report), ""))
	f.Source.Progress = (&progressBar{output: command.ErrOrStderr(), label: "Pushing"}).show
	return report.Err()
}

// givenSwitch returns a boolean flag's value, or nil if the flag was not given.
func givenSwitch(flags *pflag.FlagSet, name string) *bool {
	if value, _ := flags.GetBool(name); flags.Changed(name) {
		return &value
	}
	return nil
}

// givenCAs returns the certificates that a flag names, as PEM, or nil if the flag was not given.
func givenCAs(flags *pflag.FlagSet, name string, report *problem.Report) *values.Certificates {
	value, _ := flags.GetString(name)
	if !flags.Changed(name) {
		return nil
	}
	var certificates values.Certificates
	if value != "" {
		found, err := trust.Load(value)
		if err != nil {
			report.Fail(problem.InvalidOption, "--%s: %v", name, err)
		}
		certificates = values.Certificates(found)
	}
	return &certificates
}

func (f *installFlags) run(command *cobra.Command, access *rancherAccess) (string, error) {
	ctx := command.Context()
	if f.archive != "" || f.pushOnly {
		return "Rancher was not changed.", install.Export(ctx, f.Source, f.archive, f.Options)
	}
	server, err := access.connect()
	if err != nil {
		return "", err
	}
	if f.output == "helm" {
		f.Show = f.Say
		text, err := install.HelmValues(ctx, server, f.Request)
		return strings.TrimSuffix(text, "\n"), err
	}
	return install.Install(ctx, server, f.Request)
}

// concludeChange is conclude for install and uninstall. After a signal, any error is only a result of the signal.
func concludeChange(command *cobra.Command, outcome string, err error) error {
	if err != nil && command.Context().Err() != nil {
		err = problem.New(problem.Interrupted, "the command was interrupted").Advise("Run the command again to finish.")
	}
	return conclude(command, outcome, err)
}
