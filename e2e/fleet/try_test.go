package fleet

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/rig"
)

// The simulated guests are at a closed port of loopback.
var try = []string{"try", "--yes", "--ssh-timeout=0", "--harvester-ssh-port=1"}

func TestTryLeavesNothing(t *testing.T) {
	f := rig.SetUp(t)
	f.Options["disk-info"] = `{"disks": [{"imageName": "img", "size": 20}, {"size": 5, "hotPlugAble": true}]}`
	found := f.Report(try...)
	assert.True(t, found.OK, found.Text)
	for _, stage := range []string{"create", "stop", "start", "remove", "nothing is left"} {
		assert.Equal(t, "passed", found.Statuses()[stage], stage)
	}
	assert.Equal(t, "skipped", found.Statuses()["DNS"])
	f.Holds()
}

// endWhileBooting ends a run whose VM has a lease, and never starts. All that the run prints goes to output.
func endWhileBooting(f *rig.Fixture, output io.Writer, end func(*os.Process) error) {
	booting := make(chan struct{}, 1)
	f.Boot(func(context.Context, *bed.VMI) { booting <- struct{}{} })
	defer f.Boot(nil)
	command := f.Program(f.Ctx, filepath.Join(f.DriverDir, bed.DriverName),
		slices.Concat(try, f.Flags(), []string{"--harvester-ip-range=198.51.100.10/24"})...)
	command.Stdout, command.Stderr = output, output
	require.NoError(f.T, command.Start())
	select {
	case <-booting:
	case <-f.Ctx.Done():
	}
	require.NoError(f.T, end(command.Process))
	require.Error(f.T, command.Wait())
}

func signalWhileBooting(f *rig.Fixture, signal os.Signal) string {
	var shown strings.Builder
	endWhileBooting(f, &shown, func(process *os.Process) error { return process.Signal(signal) })
	return shown.String()
}

func TestTryCleansUpHoweverItsTerminalEndsIt(t *testing.T) {
	for name, signals := range map[string][]os.Signal{
		"Ctrl-C, which ends tee too": {os.Interrupt},
		"Ctrl-backslash":             {syscall.SIGQUIT},
		"a closed window":            {syscall.SIGHUP, syscall.SIGHUP},
	} {
		t.Run(name, func(t *testing.T) {
			f := rig.SetUp(t)
			reader, writer, err := os.Pipe()
			require.NoError(t, err)
			defer writer.Close()
			endWhileBooting(f, writer, func(process *os.Process) error {
				err := reader.Close()
				for _, signal := range signals {
					err = errors.Join(err, process.Signal(signal))
					time.Sleep(10 * time.Millisecond)
				}
				return err
			})
			f.Holds()
		})
	}
}

func TestTryCleansUpAfterCtrlC(t *testing.T) {
	f := rig.SetUp(t)
	output := signalWhileBooting(f, os.Interrupt)
	assert.Contains(t, output, "passed  nothing is left")
	assert.Contains(t, output, "Interrupted")
	f.Holds()
}

func TestTryRemovesWhatAKilledRunHasLeft(t *testing.T) {
	f := rig.SetUp(t)
	signalWhileBooting(f, syscall.SIGKILL)
	left, err := f.Inventory(f.Ctx)
	require.NoError(t, err)
	require.Contains(t, strings.Join(left, " "), "VirtualMachine/try-")
	f.Succeeds(f.Tool(f.Ctx, try...), "VMs left by earlier runs: 1 removed")
	f.Holds()
}

func TestTryKeepsAVMUntilClean(t *testing.T) {
	f := rig.SetUp(t)
	f.Succeeds(f.Tool(f.Ctx, append(try, "--keep")...), "To log in: ssh -i ")
	f.Succeeds(f.Tool(f.Ctx, try...), "0 removed, 1 kept")
	f.Succeeds(f.Tool(f.Ctx, "try", "--clean", "--yes"), "1 removed")
	f.Holds()
}
