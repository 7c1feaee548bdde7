package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
)

func TestOutlastsADisconnectedAgent(t *testing.T) {
	f := setUp(t)
	f.answer("create virtualmachines", 2, withText(http.StatusServiceUnavailable, "cluster agent disconnected"))
	f.create("cluster agent disconnected")
}

func TestHonoursRetryAfter(t *testing.T) {
	f := setUp(t)
	f.answer("create secrets", 1, func(w http.ResponseWriter, r *http.Request, call bed.Call, forward http.Handler) {
		w.Header().Set("Retry-After", "2")
		withStatus(http.StatusTooManyRequests, "slow down")(w, r, call, forward)
	})
	f.create()
	sent := writes(f.TakeCalls())
	assert.GreaterOrEqual(t, sent[1].Began.Sub(sent[0].Began), 2*time.Second)
}

func TestAnOutageEndsWithTheDeadline(t *testing.T) {
	f := setUp(t)
	f.Options["create-timeout"] = "3s"
	f.answer("", -1, withText(http.StatusBadGateway, "upstream saw Bearer "+f.Token()))
	f.fails(f.Create(f.ctx), "ServerUnavailable", "HTTP 502")
}

func TestTimeThatRunsOutDuringAHealthyRequest(t *testing.T) {
	f := setUp(t)
	f.Options["create-timeout"] = "4s"
	f.Intercept(func(w http.ResponseWriter, r *http.Request, call bed.Call, forward http.Handler) {
		if call.Verb == "create" || call.Resource == "settings" {
			bed.Sleep(r.Context(), 1500*time.Millisecond)
		}
		forward.ServeHTTP(w, r)
	})
	assert.NotContains(t, f.fails(f.Create(f.ctx), "OutOfTime: time ran out", "--harvester-create-timeout"),
		"firewalls")
}

func TestADeniedCreateIsQuotedAndUndone(t *testing.T) {
	f := setUp(t)
	seen := f.answer("create virtualmachines", -1, withStatus(http.StatusInternalServerError,
		`admission webhook "validator.harvesterhci.io" denied the request: storage quota is full`))
	f.fails(f.Create(f.ctx), "Denied", "storage quota is full")
	assert.EqualValues(t, 1, seen.Load())
	f.holds()
}

func TestKubeVirtsRealValidationRefuses(t *testing.T) {
	f := setUp(t)
	f.Options["vm-patch"] = `{"spec":{"template":{"spec":{"domain":{"cpu":{"isolateEmulatorThread":true}}}}}}`
	f.fails(f.Create(f.ctx), "Denied", "virtualmachine-validator.kubevirt.io", "IsolateEmulatorThread")
	f.holds()
}

func TestHarvestersRealValidationRefuses(t *testing.T) {
	f := setUp(t)
	f.Options["vm-patch"] = `{"spec":{"template":{"spec":{"terminationGracePeriodSeconds":-1}}}}`
	f.fails(f.Create(f.ctx), "Denied", "validator.harvesterhci.io")
	f.holds()
}

func TestAFailureAfterTheVMIsCreatedUndoesItToo(t *testing.T) {
	f := setUp(t)
	f.answer("patch secrets", -1, withStatus(http.StatusForbidden, "no patching"))
	f.fails(f.Create(f.ctx), "Forbidden", "no patching")
	f.holds()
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
		"forbidden":         {"watch", -1, withStatus(http.StatusForbidden, "no watching")},
		"not supported":     {"watch", -1, withText(http.StatusMethodNotAllowed, "no")},
		"lists forbidden":   {"list", -1, withStatus(http.StatusForbidden, "no listing")},
		"a read that hangs": {"get virtualmachineimages", 1, stream("")},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			f.Options["create-timeout"] = "24s"
			f.Options["remove-timeout"] = "24s"
			f.Play(bed.Script{Guest: bed.Boots(1500*time.Millisecond, "127.0.0.1"), Shutdown: 500 * time.Millisecond})
			seen := f.answer(c.request, c.times, c.answer)
			f.create()
			assert.Positive(t, seen.Load())
			assert.Less(t, count(f.TakeCalls(), "get virtualmachines$"), 20)
			f.remove()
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
	f := setUp(t)
	f.Play(bed.Script{Guest: bed.Boots(time.Second, "127.0.0.1"), Shutdown: time.Second})
	f.create()
	creation := f.TakeCalls()
	f.remove()
	removal := f.TakeCalls()
	for _, call := range creation {
		if call.Verb == "list" || call.Verb == "watch" {
			assert.Contains(t, call.Query, "fieldSelector", call.String())
		}
	}
	assert.LessOrEqual(t, len(creation), 15, creation)
	assert.LessOrEqual(t, len(removal), 13, removal)

	f.guest(bed.Boots(7*time.Second, "127.0.0.1"))
	f.TakeCalls()
	f.create()
	assert.ElementsMatch(t, names(creation), names(f.TakeCalls()))
}
