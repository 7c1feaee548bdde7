package e2e

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
)

// underRaceDetector runs the driver that "make race-build" provides, and fails the test if that reports a race.
func (f *fixture) underRaceDetector() {
	f.DriverDir = filepath.Join(f.Root, ".cache", "race")
	if _, err := os.Stat(f.DriverDir); err != nil {
		f.t.Skip("there is no race build, which needs a C compiler")
	}
	// rancher-machine hides the plugin's standard error.
	reports := filepath.Join(f.Store, "race")
	f.Env["GORACE"] = "atexit_sleep_ms=0 log_path=" + reports
	f.t.Cleanup(func() {
		files, _ := filepath.Glob(reports + ".*")
		for _, file := range files {
			f.t.Error(string(f.read(file)))
		}
	})
}

func TestNoRaceInAMachinesLife(t *testing.T) {
	f := setUp(t)
	f.underRaceDetector()
	f.Options["disk-info"] = `{"disks":[{"imageName":"img","size":20},{"storageClassName":"fast",` +
		`"size":5},{"storageClassName":"lvm","size":5}]}`
	f.Options["network-info"] = `{"interfaces":[{"networkName":"net-a",` +
		`"ipRange":"198.51.100.10-198.51.100.40/24"},{"networkName":"net-b","macAddress":"02:00:00:05:00:01"}]}`
	f.Play(bed.Script{Guest: runsWithoutAgent, Shutdown: 500 * time.Millisecond})
	f.succeeds(f.Tool(f.ctx, "doctor", f.Name))
	f.create()
	f.fails(f.Tool(f.ctx, "diagnose", f.Name), "GuestAgentMissing")
	require.NoError(t, f.plugin().Restart())
	f.succeeds(f.Run(f.ctx, "stop"))
	f.remove()
}

func TestNoRaceWhileRequestsFailAndWarningsArrive(t *testing.T) {
	f := setUp(t)
	f.underRaceDetector()
	f.guest(func(ctx context.Context, i *bed.VMI) {
		for range 20 {
			i.Warn(ctx, "VirtualMachineInstance", i.VM.Name, "SyncFailed", "not yet")
			i.Stall(ctx, noMemory)
			bed.Sleep(ctx, 200*time.Millisecond)
		}
		bed.Boots(0, "127.0.0.1")(ctx, i)
	})
	var requests atomic.Int32
	f.Intercept(func(w http.ResponseWriter, r *http.Request, call bed.Call, forward http.Handler) {
		if requests.Add(1)%3 == 0 {
			loseReply(w, r, call, forward)
		}
		forward.ServeHTTP(w, r)
	})
	f.create("Trying again")
	f.remove()
}
