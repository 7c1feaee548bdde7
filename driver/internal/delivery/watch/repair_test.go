package watch

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/retry"
)

func TestThePausesGrowUpToALimit(t *testing.T) {
	began := time.Unix(0, 0)
	stuck, pauses := retry.Stuck{Began: began, FailedAt: began}, []time.Duration{}
	for now := began; len(pauses) < 12; now = now.Add(time.Second) {
		if isDue(stuck, now, 30*time.Second) {
			pauses, stuck.FailedAt = append(pauses, now.Sub(stuck.FailedAt)), now.Add(time.Minute)
		}
	}
	assert.Equal(t, 30*time.Second, pauses[0])
	assert.IsIncreasing(t, pauses[:7])
	assert.Equal(t, longestPause, pauses[11])
}

func TestWhichFailedRemovalIsRetried(t *testing.T) {
	for name, c := range map[string]struct {
		age       time.Duration
		change    func(*fixture)
		isRetried bool
	}{
		"a recent one":           {time.Hour, func(*fixture) {}, true},
		"one that just failed":   {time.Second, func(*fixture) {}, false},
		"one that is a day old":  {25 * time.Hour, func(*fixture) {}, false},
		"with repairs off":       {time.Hour, func(f *fixture) { f.Repair = false }, false},
		"of the stock driver":    {time.Hour, func(f *fixture) { f.Rancher.Put("dynamicschemas/harvesterconfig", `{"spec": null}`) }, false},
		"with no webhook answer": {time.Hour, func(f *fixture) { f.Rancher.Refuse("POST events", http.StatusForbidden) }, false},
	} {
		t.Run(name, func(t *testing.T) {
			f := replay(t, "control-plane-replaced")
			f.runThisDriver()
			c.change(f)
			failed := f.Rancher.Time().Add(-c.age)
			f.failRemoval("bank-cp-old", failed.Add(-time.Minute), failed, "CredentialRejected: it has expired")
			f.Rancher.Before(func(request string) {
				if request == "DELETE jobs" { // The new job has succeeded at once.
					f.removeAll("machines/bank-cp-old")
				}
			})
			f.settle()
			assert.Equal(t, c.isRetried, len(f.keys("jobs/bank-cp-old")) == 0, f.output.String())
			assert.Equal(t, c.isRetried, strings.Contains(f.scrape(), "retries_total"))
			assert.Equal(t, !c.isRetried, f.condition().Reason == "CredentialRejected", "all others are reported")
		})
	}
}

func TestACauseStandsWhileItsRemovalIsTriedAgain(t *testing.T) {
	f := replay(t, "control-plane-replaced")
	f.failRemoval("bank-cp-old", f.Rancher.Time(), f.Rancher.Time(), "RemoveTimeout: the VM is still there")
	f.settle()
	f.Rancher.Put("fleet-default/harvestermachines/bank-cp-old", `{"status": {"failureMessage": null}}`)
	f.Rancher.Put("fleet-default/jobs/bank-cp-old-machine-provision", `{"status": {"conditions": null}}`)
	f.settle()
	assert.Len(t, f.ourLines(), 1)
	assert.Contains(t, f.scrape(), `waiting_jobs{cluster="bank",workspace="fleet-default"} 1`)
	f.removeAll("bank-cp-old")
	f.settle()
	assert.Len(t, f.ourLines(), 2)
}

func TestItIsReadyAndServesMetricsWhileRancherCannotBeRead(t *testing.T) {
	f := replay(t, "control-plane-replaced")
	f.Rancher.Refuse("GET settings", http.StatusForbidden)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() {
		ended <- Serve(ctx, f.server, listener, Options{Interval: time.Millisecond, Log: log.New(io.Discard, "", 0)})
	}()
	get := func(path string) string {
		response, err := http.Get("http://" + listener.Addr().String() + path)
		require.NoError(t, err)
		defer response.Body.Close()
		require.Equal(t, http.StatusOK, response.StatusCode)
		body, _ := io.ReadAll(response.Body)
		return string(body)
	}
	get("/ready")
	const noLookYet = "harvester_driver_last_look_timestamp_seconds 0\n"
	assert.Contains(t, get("/metrics"), noLookYet)
	f.Rancher.Refuse("GET settings", 0)
	assert.Eventually(t, func() bool { return !strings.Contains(get("/metrics"), noLookYet) }, time.Minute, time.Millisecond)
	stop()
	assert.NoError(t, <-ended)
}
