// Package cli holds the commands for people and scripts.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/debuglog"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/release"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// Exit codes.
const (
	exitFault = 1
	exitUsage = 2
)

// errFaultShown ends a command that has already printed the fault.
var errFaultShown = errors.New("a fault was found")

// Run runs a command line and returns its exit code.
func Run(args []string, stdout, stderr io.Writer) int {
	endings := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if isCleaningUp(args) {
		endings = append(endings, syscall.SIGQUIT)
		if !signal.Ignored(syscall.SIGHUP) { // As under nohup.
			endings = append(endings, syscall.SIGHUP)
		}
		// The cleanup must survive a closed pipe, and a closing terminal that sends SIGHUP twice.
		survived := make(chan os.Signal, 1)
		signal.Notify(survived, syscall.SIGPIPE, syscall.SIGHUP)
		defer signal.Stop(survived)
	}
	ctx, stop := signal.NotifyContext(context.Background(), endings...)
	defer stop()
	context.AfterFunc(ctx, stop) // A second Ctrl-C ends even a command that cleans up.
	return run(ctx, args, stdout, stderr)
}

func isCleaningUp(args []string) bool {
	command, _, err := newRoot().Find(args)
	return err == nil && maps.Equal(command.Annotations, cleansUp)
}

// cleansUp marks a command that may take time to clean up after a signal, and reports the interruption itself.
var cleansUp = map[string]string{"cleansUp": "true"}

// linksEachCode marks a command whose error is a list of all that it could not read or do.
var linksEachCode = map[string]string{"linksEachCode": "true"}

// grace is how long any other command may run after a signal, for example to delete a temporary file.
const grace = 500 * time.Millisecond

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := newRoot()
	interrupted := ctx
	if isCleaningUp(args) {
		interrupted = context.Background()
	}
	results, messages := &output{to: stdout, until: interrupted}, &output{to: stderr, until: interrupted}
	root.SetArgs(append([]string{}, args...))
	root.SetOut(results)
	root.SetErr(messages)

	ended := make(chan int, 1)
	go func() {
		command, err := root.ExecuteContextC(ctx)
		wasInterrupted := err != nil && ctx.Err() != nil && !errors.Is(err, errFaultShown)
		if failure := results.failure.Load(); failure != nil {
			err = problem.New(problem.OutputFailed, "the results cannot be written: %v", *failure)
		} else if wasInterrupted && !problem.Is(err, problem.Interrupted) {
			err = errInterrupted
		}
		ended <- exitCode(command, err, messages)
	}()
	select {
	case code := <-ended:
		if interrupted.Err() == nil {
			return code
		}
	case <-interrupted.Done():
		withinGrace(func() { <-ended })
	}
	withinGrace(func() { fmt.Fprintln(stderr, errInterrupted) }) // Standard error may be blocked too.
	return exitFault
}

// withinGrace runs work, and returns when the work is done or the grace period is over.
func withinGrace(work func()) {
	ctx, done := context.WithTimeout(context.Background(), grace)
	go func() {
		defer done()
		work()
	}()
	<-ctx.Done()
}

var errInterrupted = problem.New(problem.Interrupted, "the command was interrupted")

// exitCode returns the exit code for err, and prints err unless the command already has.
func exitCode(command *cobra.Command, err error, stderr io.Writer) int {
	var described *problem.Problem
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errFaultShown):
		return exitFault
	case errors.As(err, &described):
		fmt.Fprintln(stderr, err)
		faults := problem.List{described}
		if maps.Equal(command.Annotations, linksEachCode) {
			faults = problem.All(err)
		}
		if wantsLinks(command) {
			printLinks(stderr, "", faults)
		}
		return exitFault
	default:
		fmt.Fprintf(stderr, "%v\nSee: %s --help\n", err, command.CommandPath())
		return exitUsage
	}
}

// wantsLinks is false for JSON output. It is also false for fetch, since a job's output must end with the error.
func wantsLinks(command *cobra.Command) bool {
	format, _ := command.Flags().GetString("output") // Not every command has the flag.
	return format != "json" && command.Name() != "fetch"
}

func newRoot() *cobra.Command {
	var debug bool
	root := &cobra.Command{
		Use:   "docker-machine-driver-harvester",
		Short: "Rancher node driver for Harvester",
		Long: `Rancher and rancher-machine run this program to create Harvester VMs:

  rancher-machine create -d harvester --help

The commands below are for people.`,
		Version: fmt.Sprintf("%s (commit %s)", release.Version, release.Commit),
		PersistentPreRunE: func(command *cobra.Command, _ []string) error {
			if debug || debuglog.AskedBy(debuglog.MachineVariable) || debuglog.AskedBy(debuglog.DriverVariable) {
				debuglog.Enable(command.ErrOrStderr())
			}
			return applyVariables(command)
		},
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().BoolVarP(&debug, "debug", "v", false,
		"Log each request and decision to standard error [$MACHINE_DEBUG]")
	root.SetVersionTemplate("{{.Name}} {{.Version}}\n")
	root.SetFlagErrorFunc(suggestFlag)
	version := &cobra.Command{
		Use:   "version",
		Short: "Print the version and commit",
		Args:  cobra.NoArgs,
		Run: func(command *cobra.Command, _ []string) {
			fmt.Fprintln(command.OutOrStdout(), root.Name(), root.Version)
		},
	}
	root.AddCommand(
		newDoctor(), newTry(), newList(), newLeftovers(), newRender(), newDiagnose(), newFetch(), newRancher(), version)
	return root
}

func suggestFlag(command *cobra.Command, err error) error {
	var unknown *pflag.NotExistError
	if !errors.As(err, &unknown) {
		return err
	}
	var known []string
	command.Flags().VisitAll(func(flag *pflag.Flag) { known = append(known, flag.Name) })
	near := problem.Nearest(unknown.GetSpecifiedName(), known)
	if len(near) > 0 && unknown.GetSpecifiedShortnames() == "" {
		return fmt.Errorf("%w\nDid you mean --%s?", err, strings.Join(near, " or --"))
	}
	return err
}
