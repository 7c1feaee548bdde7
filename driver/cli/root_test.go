package cli

import (
	"context"
	"io"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/testkit/standin"
)

type writerFunc func([]byte) (int, error)

func (w writerFunc) Write(text []byte) (int, error) { return w(text) }

var offline = strings.Fields("doctor --offline --harvester-image-name a --harvester-disk-size 20 --harvester-network-name a")

func TestAFullDiskFailsEveryCommand(t *testing.T) {
	full := writerFunc(func([]byte) (int, error) { return 0, syscall.ENOSPC })
	for _, args := range [][]string{offline, {"version"}, {"--version"}, {"list", "--help"}, {"completion", "bash"}} {
		var stderr strings.Builder
		assert.Equal(t, 0, run(t.Context(), args, io.Discard, io.Discard), args)
		assert.Equal(t, 1, run(t.Context(), args, full, &stderr), args)
		assert.Contains(t, stderr.String(), "OutputFailed", args)
	}
}

func TestCtrlCEndsACommandWhoseOutputIsBlocked(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	blocked := writerFunc(func([]byte) (int, error) {
		interrupt()
		<-t.Context().Done()
		return 0, io.ErrClosedPipe
	})
	var stderr strings.Builder
	assert.Equal(t, 1, run(ctx, offline, blocked, &stderr))
	assert.Equal(t, "Interrupted: the command was interrupted.\n", stderr.String())
}

func TestCtrlCIsNotBlamedOnHarvester(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	harvester := standin.StartHarvester(t)
	harvester.Before(func(string) { interrupt() })
	var stdout, stderr strings.Builder
	assert.Equal(t, 1, run(ctx, []string{"list", "--harvester-kubeconfig-content", harvester.Kubeconfig()}, &stdout, &stderr))
	assert.Equal(t, "Interrupted: the command was interrupted.\n", stdout.String()+stderr.String())
}

func TestAnErrorLinksToTheManualExceptInJSONAndInAJob(t *testing.T) {
	stderrOf := func(line string) string {
		var stderr strings.Builder
		assert.Equal(t, 1, run(t.Context(), strings.Fields(line), io.Discard, &stderr), line)
		return stderr.String()
	}
	render, fetch := "render -f "+t.TempDir()+"/none --values "+t.TempDir()+"/none", "fetch --sha256 wrong no-url"
	assert.Regexp(t, `\nMore: \S+/codes.md#invalidoption\n$`, stderrOf(render))
	assert.NotContains(t, stderrOf(render+" -o json"), "More:")
	assert.NotContains(t, stderrOf(fetch), "More:")
}

func TestANameCannotSteerTheTerminal(t *testing.T) {
	harvester := standin.StartHarvester(t)
	harvester.Put("virtualmachineimages/ubuntu", `{"spec": {"displayName": "Ubuntu\u001b[2J\u009b\u001b[31m"}}`)
	for _, line := range []string{
		"list images", "list images -o json",
		"doctor --harvester-image-name Ubuntu --harvester-disk-size 20 --harvester-network-name vlan10",
	} {
		var shown strings.Builder
		args := append(strings.Fields(line), "-n", "lab", "--harvester-kubeconfig-content", harvester.Kubeconfig())
		run(t.Context(), args, &shown, &shown)
		assert.Contains(t, shown.String(), "Ubuntu", line)
		assert.False(t, strings.ContainsAny(shown.String(), "\x1b\u009b"), shown.String())
	}
}

func TestHelpShowsTheDriversOptionsOnRequest(t *testing.T) {
	help := func(flag string) string {
		var shown strings.Builder
		assert.Equal(t, 0, run(t.Context(), []string{"render", flag}, &shown, &shown))
		return shown.String()
	}
	assert.Contains(t, help("--help"), "--show-secrets  ")
	assert.NotContains(t, help("--help"), "--harvester-cpu-count")
	assert.Regexp(t, "(?s)--show-secrets  .*--harvester-cpu-count", help("--help-options"))
}
