package machine

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed/oversize"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/rig"
)

func TestInputPastALimitIsRefusedAndLargeInputIsNot(t *testing.T) {
	f := rig.SetUp(t)
	for _, input := range slices.Concat(oversize.Refused, oversize.Large) {
		result := f.CLI("", input.Args(f.Store, 1)...)
		assert.Contains(t, result.Stdout+result.Stderr, input.Says, input.Name)
		assert.Less(t, len(result.Stdout+result.Stderr), 10_000, input.Name)
	}
}

func TestAnAnswerPastALimitIsRefused(t *testing.T) {
	f := rig.SetUp(t)
	for _, answer := range oversize.Answers {
		args, stop := answer.Serve(f.Store)
		result := f.CLI("", args...)
		stop()
		assert.Equal(t, 1, result.ExitCode, answer.Name)
		assert.Contains(t, result.Stderr, answer.Says, answer.Name)
	}
}

func TestTheStatedLimitsPassRealAdmission(t *testing.T) {
	repeated := func(entry string, count int) string { return strings.Join(slices.Repeat([]string{entry}, count), ",") }
	disk := `{"imageName":"img","size":20}`
	for option, c := range map[string]struct {
		format, entry string
		limit         int
	}{
		"disk-info":    {`{"disks":[%s]}`, disk, 255},
		"network-info": {`{"interfaces":[%s]}`, `{"networkName":"net-a"}`, 256},
		"host-devices": {"%s", "intel.com/x710", 256},
	} {
		t.Run(option, func(t *testing.T) {
			f := rig.NewFixture(t) // Not in parallel: the bed's webhooks read the API server for each entry.
			f.Options[option] = fmt.Sprintf(c.format, repeated(c.entry, c.limit))
			checks := f.Report("doctor", strings.Repeat("n", 63)).Checks
			dryRun := checks[len(checks)-2]
			assert.Equal(t, "server-side dry run: passed", dryRun.Name+": "+dryRun.Status, dryRun.Errors)

			f.Options[option] = fmt.Sprintf(c.format, repeated(c.entry, c.limit+1))
			assert.Contains(t, f.Report("doctor").Text, fmt.Sprintf("more than the limit of %d", c.limit))
		})
	}
}

func TestCtrlCEndsTheReadOfAPipe(t *testing.T) {
	f := rig.SetUp(t)
	for _, flag := range []string{"--file", "--kubeconfig", "--harvester-cloud-config"} {
		pipe := filepath.Join(t.TempDir(), "pipe")
		require.NoError(t, syscall.Mkfifo(pipe, 0o600))
		var output strings.Builder
		command := f.Program(f.Ctx, filepath.Join(f.DriverDir, bed.DriverName), "doctor", flag, pipe)
		command.Stdout, command.Stderr = &output, &output
		require.NoError(t, command.Start())

		writer, err := os.OpenFile(pipe, os.O_WRONLY, 0) // It returns once the driver has opened the other end.
		require.NoError(t, err)
		require.NoError(t, command.Process.Signal(os.Interrupt))
		require.Error(t, command.Wait())
		require.NoError(t, writer.Close())
		assert.Contains(t, output.String(), "was interrupted", flag)
	}
}

func TestWhatNoRetryCanMendIsNotRetried(t *testing.T) {
	f := rig.SetUp(t)
	f.MustCreate()
	state := f.Read(f.File("config.json"))
	require.NoError(t, os.WriteFile(f.File("config.json"),
		bytes.Replace(state, []byte(`"MachineName": "`+f.Name+`"`), []byte(`"MachineName": ""`), 1), 0o600))
	assert.NotContains(t, f.Fails(f.Remove(f.Ctx), "InvalidState", "no MachineName"), "Trying again")

	other := f.Sibling("demo-web-aaaaa-ccccc")
	absent := &clientcmdapi.ExecConfig{APIVersion: "client.authentication.k8s.io/v1beta1", Command: "no-such-helper"}
	other.Env["HARVESTER_KUBECONFIG_CONTENT"] = bed.Kubeconfig(&clientcmdapi.Cluster{Server: f.Server()},
		&clientcmdapi.AuthInfo{Exec: absent})
	assert.NotContains(t, other.Refused("InvalidKubeconfig", "no-such-helper"), "Trying again")
}
