package machine

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/rig"
)

// restartRancher cuts the first watch of a VM, and then refuses everything for a while.
func restartRancher(f *rig.Fixture, refuse bed.Interceptor) (refusals *atomic.Int32) {
	refusals = &atomic.Int32{}
	var wentDown atomic.Pointer[time.Time]
	f.Intercept(func(w http.ResponseWriter, r *http.Request, call bed.Call, forward http.Handler) {
		now := time.Now()
		switch down := wentDown.Load(); {
		case call.String() == "watch virtualmachines" && wentDown.CompareAndSwap(nil, &now):
			panic(http.ErrAbortHandler)
		case down != nil && now.Sub(*down) < 2*time.Second:
			refusals.Add(1)
			refuse(w, r, call, forward)
		default:
			forward.ServeHTTP(w, r)
		}
	})
	return refusals
}

func TestWaitsOutlastARestartOfRancher(t *testing.T) {
	t.Parallel()
	for name, refuse := range map[string]bed.Interceptor{
		"its 404":       rig.AsRancher(bed.ClusterRemoved),
		"its 403":       rig.AsRancher(bed.TokenExpired),
		"its ingress's": rig.WithText(http.StatusNotFound, "404 page not found"),
	} {
		t.Run(name, func(t *testing.T) {
			f := rig.SetUp(t)
			f.Play(bed.Script{Guest: bed.Boots(3*time.Second, "127.0.0.1"), Shutdown: 3 * time.Second})
			refusals := restartRancher(f, refuse)
			f.MustCreate()
			assert.Positive(t, refusals.Load())

			refusals = restartRancher(f, refuse)
			f.MustRemove()
			assert.Positive(t, refusals.Load())
		})
	}
}

func TestOutlastsADisconnectedAgent(t *testing.T) {
	f := rig.SetUp(t)
	f.Answer("create virtualmachines", 2, rig.WithText(http.StatusServiceUnavailable, "cluster agent disconnected"))
	f.MustCreate("cluster agent disconnected")
}

func TestHonoursRetryAfter(t *testing.T) {
	f := rig.SetUp(t)
	f.Answer("create secrets", 1, func(w http.ResponseWriter, r *http.Request, call bed.Call, forward http.Handler) {
		w.Header().Set("Retry-After", "2")
		rig.WithStatus(http.StatusTooManyRequests, "slow down")(w, r, call, forward)
	})
	f.MustCreate()
	sent := rig.Writes(f.TakeCalls())
	assert.GreaterOrEqual(t, sent[1].Began.Sub(sent[0].Began), 2*time.Second)
}

func TestAnOutageEndsWithTheDeadline(t *testing.T) {
	f := rig.SetUp(t)
	f.Options["create-timeout"] = "3s"
	f.Answer("", -1, rig.WithText(http.StatusBadGateway, "upstream saw Bearer "+f.Token()))
	f.Fails(f.Create(f.Ctx), "ServerUnavailable", "HTTP 502")
}

func TestTimeThatRunsOutDuringAHealthyRequest(t *testing.T) {
	f := rig.SetUp(t)
	f.Options["create-timeout"] = "4s"
	f.Intercept(func(w http.ResponseWriter, r *http.Request, call bed.Call, forward http.Handler) {
		if call.Verb == "create" || call.Resource == "settings" {
			bed.Sleep(r.Context(), 1500*time.Millisecond)
		}
		forward.ServeHTTP(w, r)
	})
	assert.NotContains(t, f.Fails(f.Create(f.Ctx), "OutOfTime: time ran out", "--harvester-create-timeout"),
		"firewalls")
}

func TestADeniedCreateIsQuotedAndUndone(t *testing.T) {
	f := rig.SetUp(t)
	seen := f.Answer("create virtualmachines", -1, rig.WithStatus(http.StatusInternalServerError,
		`admission webhook "validator.harvesterhci.io" denied the request: storage quota is full`))
	f.Fails(f.Create(f.Ctx), "Denied", "storage quota is full")
	assert.EqualValues(t, 1, seen.Load())
	f.Holds()
}

func TestKubeVirtsRealValidationRefuses(t *testing.T) {
	f := rig.SetUp(t)
	f.Options["vm-patch"] = `{"spec":{"template":{"spec":{"domain":{"cpu":{"isolateEmulatorThread":true}}}}}}`
	f.Fails(f.Create(f.Ctx), "Denied", "virtualmachine-validator.kubevirt.io", "IsolateEmulatorThread")
	f.Holds()
}

func TestHarvestersRealValidationRefuses(t *testing.T) {
	f := rig.SetUp(t)
	f.Options["vm-patch"] = `{"spec":{"template":{"spec":{"terminationGracePeriodSeconds":-1}}}}`
	f.Fails(f.Create(f.Ctx), "Denied", "validator.harvesterhci.io")
	f.Holds()
}

func TestAFailureAfterTheVMIsCreatedUndoesItToo(t *testing.T) {
	f := rig.SetUp(t)
	f.Answer("patch secrets", -1, rig.WithStatus(http.StatusForbidden, "no patching"))
	f.Fails(f.Create(f.Ctx), "Forbidden", "no patching")
	f.Holds()
}

func TestSurvivesBrokenWatches(t *testing.T) {
	stream := func(body string) bed.Interceptor {
		return func(w http.ResponseWriter, r *http.Request, _ bed.Call, _ http.Handler) {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, body)
			w.(http.Flusher).Flush()
			if body == "" {
				<-r.Context().Done()
			}
		}
	}
	for name, c := range map[string]struct {
		request string
		times   int
		answer  bed.Interceptor
	}{
		"cut": {"watch virtualmachinei", 2, stream(`{"type":"MODI`)},
		"expired": {
			"watch virtualmachinei", 2,
			stream(`{"type":"ERROR","object":{"kind":"Status","code":410,"reason":"Expired"}}`),
		},
		"stalled":           {"watch virtualmachinei", 1, stream("")},
		"always stalled":    {"watch", -1, stream("")},
		"forbidden":         {"watch", -1, rig.WithStatus(http.StatusForbidden, "no watching")},
		"not supported":     {"watch", -1, rig.WithText(http.StatusMethodNotAllowed, "no")},
		"lists forbidden":   {"list", -1, rig.WithStatus(http.StatusForbidden, "no listing")},
		"a read that hangs": {"get virtualmachineimages", 1, stream("")},
	} {
		t.Run(name, func(t *testing.T) {
			f := rig.SetUp(t)
			f.Options["create-timeout"] = "24s"
			f.Options["remove-timeout"] = "24s"
			f.Play(bed.Script{Guest: bed.Boots(1500*time.Millisecond, "127.0.0.1"), Shutdown: 500 * time.Millisecond})
			seen := f.Answer(c.request, c.times, c.answer)
			f.MustCreate()
			assert.Positive(t, seen.Load())
			assert.Less(t, count(f.TakeCalls(), "get virtualmachines$"), 20)
			f.MustRemove()
		})
	}
}

func count(calls []bed.Call, request string) (n int) {
	for _, call := range calls {
		if strings.HasPrefix(call.String()+"$", request) {
			n++
		}
	}
	return n
}

func TestRequestsDependNeitherOnTheBootNorOnTheNamespace(t *testing.T) {
	f := rig.SetUp(t)
	f.Play(bed.Script{Guest: bed.Boots(time.Second, "127.0.0.1"), Shutdown: time.Second})
	f.MustCreate()
	creation := f.TakeCalls()
	f.MustRemove()
	removal := f.TakeCalls()
	for _, call := range creation {
		if call.Verb == "list" || call.Verb == "watch" {
			assert.Contains(t, call.Query, "fieldSelector", call.String())
		}
	}
	assert.LessOrEqual(t, len(creation), 15, creation)
	assert.LessOrEqual(t, len(removal), 13, removal)

	f.Boot(bed.Boots(7*time.Second, "127.0.0.1"))
	f.TakeCalls()
	f.MustCreate()
	assert.ElementsMatch(t, rig.Names(creation), rig.Names(f.TakeCalls()))
}
