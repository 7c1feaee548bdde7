package e2e

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"net/http"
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
)

func TestInputPastALimitIsRefusedAndLargeInputIsNot(t *testing.T) {
	f := setUp(t)
	for _, input := range slices.Concat(oversize.Refused, oversize.Large) {
		result := f.command("", input.Args(f.Store, 1)...)
		assert.Contains(t, result.stdout+result.stderr, input.Says, input.Name)
		assert.Less(t, len(result.stdout+result.stderr), 10_000, input.Name)
	}
}

func TestAnAnswerPastALimitIsRefused(t *testing.T) {
	f := setUp(t)
	for _, answer := range oversize.Answers {
		args, stop := answer.Serve(f.Store)
		result := f.command("", args...)
		stop()
		assert.Equal(t, 1, result.exitCode, answer.Name)
		assert.Contains(t, result.stderr, answer.Says, answer.Name)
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
			f := newFixture(t) // Not in parallel: the bed's webhooks read the API server for each entry.
			f.Options[option] = fmt.Sprintf(c.format, repeated(c.entry, c.limit))
			checks := f.report("doctor", strings.Repeat("n", 63)).Checks
			dryRun := checks[len(checks)-2]
			assert.Equal(t, "server-side dry run: passed", dryRun.Name+": "+dryRun.Status, dryRun.Errors)

			f.Options[option] = fmt.Sprintf(c.format, repeated(c.entry, c.limit+1))
			assert.Contains(t, f.report("doctor").text, fmt.Sprintf("more than the limit of %d", c.limit))
		})
	}
}

func TestCtrlCEndsTheReadOfAPipe(t *testing.T) {
	f := setUp(t)
	for _, flag := range []string{"--file", "--kubeconfig", "--harvester-cloud-config"} {
		pipe := filepath.Join(t.TempDir(), "pipe")
		require.NoError(t, syscall.Mkfifo(pipe, 0o600))
		var output strings.Builder
		command := f.Program(f.ctx, filepath.Join(f.DriverDir, bed.DriverName), "doctor", flag, pipe)
		command.Stdout = &output
		require.NoError(t, command.Start())

		writer, err := os.OpenFile(pipe, os.O_WRONLY, 0) // It returns once the driver has opened the other end.
		require.NoError(t, err)
		require.NoError(t, command.Process.Signal(os.Interrupt))
		require.Error(t, command.Wait())
		require.NoError(t, writer.Close())
		assert.Contains(t, output.String(), "the read was interrupted", flag)
	}
}

func TestWhatNoRetryCanMendIsNotRetried(t *testing.T) {
	f := setUp(t)
	f.create()
	state := f.read(f.File("config.json"))
	require.NoError(t, os.WriteFile(f.File("config.json"),
		bytes.Replace(state, []byte(`"MachineName": "`+f.Name+`"`), []byte(`"MachineName": ""`), 1), 0o600))
	assert.NotContains(t, f.fails(f.Remove(f.ctx), "InvalidState", "no MachineName"), "Trying again")

	other := f.sibling("demo-web-aaaaa-ccccc")
	absent := &clientcmdapi.ExecConfig{APIVersion: "client.authentication.k8s.io/v1beta1", Command: "no-such-helper"}
	other.Env["HARVESTER_KUBECONFIG_CONTENT"] = bed.Kubeconfig(&clientcmdapi.Cluster{Server: f.Server()},
		&clientcmdapi.AuthInfo{Exec: absent})
	assert.NotContains(t, other.refused("InvalidKubeconfig", "no-such-helper"), "Trying again")
}

func TestFetchRefusesADamagedArchiveWithNoChecksum(t *testing.T) {
	d := setUpDownload(t)
	// Stored, not compressed, so that only gzip's own checksum can show the damage.
	var archive bytes.Buffer
	packer, err := gzip.NewWriterLevel(&archive, gzip.NoCompression)
	require.NoError(t, err)
	files := tar.NewWriter(packer)
	require.NoError(t, files.WriteHeader(&tar.Header{Name: "docker-machine-driver-demo", Size: int64(len(program()))}))
	_, err = files.Write(program())
	require.NoError(t, errors.Join(err, files.Close(), packer.Close()))
	damaged := archive.Bytes()
	damaged[10_000] ^= 1

	d.fails(d.fetch(d.serve(serves(damaged))+"demo"), "InvalidArchive", "checksum")
	d.folderHolds([]byte("older"))
}

func TestFetchDoesNotPrintTheSignatureOfABadRedirect(t *testing.T) {
	d := setUpDownload(t)
	output := d.fails(d.fetch(d.serve(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", "https://user:s3cr3t@127.0.0.1:port/driver?sig=s3cr3t")
		w.WriteHeader(http.StatusFound)
	})+"demo"), "Location")
	assert.NotContains(t, output, "s3cr3t")
	assert.NotContains(t, output, "Trying again")
}
