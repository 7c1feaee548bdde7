package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/install"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// rancherAccess holds the flags that select the cluster in which Rancher runs.
type rancherAccess struct{ spec.Access }

func (a *rancherAccess) addTo(flags *pflag.FlagSet) {
	flags.StringVar(&a.File, "rancher-kubeconfig", "",
		"Kubeconfig file of the cluster that Rancher runs in; else KUBECONFIG or ~/.kube/config")
	flags.StringVar(&a.File, "kubeconfig", "", "Same as --rancher-kubeconfig")
	flags.StringVar(&a.Context, "context", "", "Context in that kubeconfig")
}

func (a *rancherAccess) connect() (rancher.Server, error) {
	client, err := kube.Connect(a.Access, problem.Rancher)
	return rancher.Server{Client: client}, err
}

// connectAsService uses the pod's service account when it runs in a pod and is given no kubeconfig.
func (a *rancherAccess) connectAsService() (rancher.Server, error) {
	if a.File+a.Context+os.Getenv("KUBECONFIG") != "" || os.Getenv("KUBERNETES_SERVICE_HOST") == "" {
		return a.connect()
	}
	client, err := kube.ConnectFromPod(problem.Rancher)
	return rancher.Server{Client: client}, err
}

func newRancher() *cobra.Command {
	access := &rancherAccess{}
	command := &cobra.Command{
		Use:   "rancher",
		Short: "Install this driver in Rancher, check and watch it, retry jobs, and renew credentials",
		Args:  cobra.NoArgs,
		RunE:  func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	access.addTo(command.PersistentFlags())
	command.AddCommand(newInstall(access), newStatus(access), newUninstall(access), newRetry(access),
		newCredential(access), newWatch(access), newWebhook(access), newDeliver())
	return command
}

// addSharedFlags gives a command the flags that install and uninstall share.
func addSharedFlags(flags *pflag.FlagSet, options *install.Options) {
	flags.BoolVar(&options.DryRun, "dry-run", false, "Show the changes without making them")
	flags.BoolVar(&options.Wait, "wait", true, "Test a new image first, and wait for each rollout")
	flags.DurationVar(&options.Timeout, "timeout", 15*time.Minute, "Longest time for each wait")
	flags.BoolVar(&options.Force, "force", false,
		"Undo an earlier release's install even if Rancher will then replace the machines that have not joined")
	addYes(flags)
}

// complete fills in the options that have no flag of their own.
func (a *rancherAccess) complete(command *cobra.Command, options *install.Options) {
	options.Kubeconfig = a.File
	options.Context = a.Context
	options.Say = printLines(command.ErrOrStderr())
	options.Show = printLines(command.OutOrStdout())
	options.Confirm = func() error { return confirm(command, "Go back to the stock driver?") }
}

// requireClusterName refuses an empty --cluster, as from an unset shell variable, which must not mean all.
func requireClusterName(flags *pflag.FlagSet, names []string) error {
	if flags.Changed("cluster") && len(names) == 0 {
		return errors.New("--cluster needs a name")
	}
	return nil
}

// printLines returns a function that writes one line to output.
func printLines(output io.Writer) func(string) {
	return func(line string) { fmt.Fprintln(output, line) }
}

// conclude prints a command's outcome, or returns its error as a fault, so that it is not taken for a usage error.
func conclude(command *cobra.Command, outcome string, err error) error {
	if err != nil {
		return problem.All(err)
	}
	fmt.Fprintln(command.OutOrStdout(), outcome)
	return nil
}
