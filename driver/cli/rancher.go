package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/canary"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery/install"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/debuglog"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// rancherAccess is the flags that lead to the cluster that Rancher runs in.
type rancherAccess struct{ spec.Access }

func (a *rancherAccess) addTo(flags *pflag.FlagSet) {
	flags.StringVar(&a.File, "rancher-kubeconfig", "",
		"Kubeconfig file of the cluster that Rancher runs in; else KUBECONFIG or ~/.kube/config")
	flags.StringVar(&a.File, "kubeconfig", "", "The same")
	flags.StringVar(&a.Context, "context", "", "Context in that kubeconfig")
}

func (a *rancherAccess) connect() (rancher.Server, error) {
	client, err := kube.Connect(a.Access, problem.Rancher)
	return rancher.Server{Client: client}, err
}

func newRancher() *cobra.Command {
	access := &rancherAccess{}
	command := &cobra.Command{
		Use:   "rancher",
		Short: "Put this driver into Rancher, see who uses it, or take it out",
		Args:  cobra.NoArgs,
		RunE:  func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	access.addTo(command.PersistentFlags())
	command.AddCommand(newInstall(access), newStatus(access), newUninstall(access), newChooseDriver())
	return command
}

// addRolloutFlags gives a command the flags that install and uninstall share.
func addRolloutFlags(flags *pflag.FlagSet, options *install.Options) {
	flags.BoolVar(&options.DryRun, "dry-run", false, "Show each change, and make none")
	flags.BoolVar(&options.Wait, "wait", true, "Try a new image first, and wait for Rancher's rollout")
	flags.DurationVar(&options.Timeout, "timeout", 15*time.Minute, "Longest time for each wait")
	flags.BoolVar(&options.Force, "force", false,
		"Go on although Rancher will replace the machines that have not joined yet")
}

// printLines writes each line that it is given.
func printLines(output io.Writer) func(string) {
	return func(line string) { fmt.Fprintln(output, line) }
}

// conclude prints how a command has left things. Any error of its own is a fault, not a wrong command line.
func conclude(command *cobra.Command, outcome string, err error) error {
	if err != nil {
		return problem.All(err)
	}
	fmt.Fprintln(command.OutOrStdout(), outcome)
	return nil
}

// newChooseDriver is for download_driver.sh in the job image.
func newChooseDriver() *cobra.Command {
	return &cobra.Command{
		Use:    "choose-driver",
		Short:  "Read a job's NUL-separated arguments, and print built-in or download",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx, cancel := context.WithTimeout(command.Context(), commandTimeout)
			defer cancel()
			args, err := readFile("the job's arguments", "-", command.InOrStdin())
			if err != nil {
				return err
			}
			job, err := canary.FindCluster(ctx,
				canary.ParseJob(strings.Split(strings.TrimRight(string(args), "\x00"), "\x00")))
			if job.Cluster != "" {
				debuglog.Decision("the job's cluster is found", "its arguments or the saved state name it",
					debuglog.Fields{"cluster": job.Cluster})
			}
			if err != nil || canary.Read(os.Getenv).Serves(job) {
				return conclude(command, "built-in", err)
			}
			reason := "Cluster " + job.Cluster + " is not among those of rancher install"
			if job.Cluster == "" {
				reason = "No saved state names the machine's cluster"
			}
			fmt.Fprintln(command.ErrOrStderr(), reason+", so the job gets Rancher's own driver")
			return conclude(command, "download", nil)
		},
	}
}
