package standin

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Recording is one moment of a cluster's life, as e2e/life recorded it, in stand-ins for the three APIs.
type Recording struct {
	Rancher          Rancher
	Harvester, Guest *API

	taken time.Time
}

// Replay serves a recording, with the clocks at the time when it was taken.
func Replay(t *testing.T, file string) Recording {
	content, err := os.ReadFile(file)
	require.NoError(t, err)
	lines := json.NewDecoder(bytes.NewReader(content))
	var header struct {
		Cluster string
		Time    time.Time
	}
	require.NoError(t, lines.Decode(&header))

	r := Recording{Rancher: StartRancher(t), Harvester: StartHarvester(t).API, Guest: Start(t, nil), taken: header.Time}
	// A recording has no Secrets, so these give the cluster its credential and kubeconfig.
	r.Rancher.AddCluster(header.Cluster, r.Harvester)
	r.Rancher.AddGuest(header.Cluster, r.Guest)
	apis := map[string]*API{"rancher": r.Rancher.API, "harvester": r.Harvester, "guest": r.Guest}
	for lines.More() {
		var line struct {
			API, Key string
			Object   json.RawMessage
		}
		require.NoError(t, lines.Decode(&line))
		apis[line.API].Put(line.Key, string(line.Object))
	}
	r.After(0)
	return r
}

// After sets the clocks to a time after the recording was taken, as if nothing had changed since.
func (r Recording) After(passed time.Duration) {
	for _, api := range []*API{r.Rancher.API, r.Harvester, r.Guest} {
		api.SetTime(r.taken.Add(passed))
	}
}
