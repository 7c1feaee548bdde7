package rig

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
)

// Answer has handler take the first requests that are named like "create virtualmachines",
// or all of them if times is negative. It returns a count of those that were seen.
func (f *Fixture) Answer(request string, times int, handler bed.Interceptor) *atomic.Int32 {
	seen := &atomic.Int32{}
	f.Intercept(func(w http.ResponseWriter, r *http.Request, call bed.Call, forward http.Handler) {
		if strings.HasPrefix(call.String()+"$", request) {
			if n := int(seen.Add(1)); times < 0 || n <= times {
				handler(w, r, call, forward)
				return
			}
		}
		forward.ServeHTTP(w, r)
	})
	return seen
}

func WithStatus(code int, message string) bed.Interceptor {
	return func(w http.ResponseWriter, _ *http.Request, _ bed.Call, _ http.Handler) {
		bed.WriteStatus(w, &apierrors.StatusError{
			ErrStatus: metav1.Status{Status: metav1.StatusFailure, Code: int32(code), Message: message},
		})
	}
}

func WithText(code int, text string) bed.Interceptor {
	return func(w http.ResponseWriter, _ *http.Request, _ bed.Call, _ http.Handler) { http.Error(w, text, code) }
}

func AsRancher(refusal error) bed.Interceptor {
	return func(w http.ResponseWriter, _ *http.Request, _ bed.Call, _ http.Handler) {
		bed.RefuseAsRancher(w, refusal)
	}
}

// TakeEffect lets a request do its work unheard. A watch has none to do, and would never end.
func TakeEffect(r *http.Request, call bed.Call, forward http.Handler) {
	if call.Verb != "watch" {
		forward.ServeHTTP(httptest.NewRecorder(), r)
	}
}

func LoseReply(_ http.ResponseWriter, r *http.Request, call bed.Call, forward http.Handler) {
	TakeEffect(r, call, forward)
	panic(http.ErrAbortHandler)
}

// Refuse fails the controllers' first requests that are named like "create virtualmachineinstances",
// or all of them if times is negative.
func Refuse(request string, times int, message string) func(bed.Call) *apierrors.StatusError {
	var seen atomic.Int32
	return func(call bed.Call) *apierrors.StatusError {
		if !strings.HasPrefix(call.String()+"$", request) {
			return nil
		}
		if times >= 0 && int(seen.Add(1)) > times {
			return nil
		}
		return &apierrors.StatusError{
			ErrStatus: metav1.Status{
				Status:  metav1.StatusFailure,
				Code:    http.StatusInternalServerError,
				Message: message,
			},
		}
	}
}

// WithList answers a list with these objects.
func WithList[T any](items ...T) bed.Interceptor {
	return func(w http.ResponseWriter, _ *http.Request, _ bed.Call, _ http.Handler) {
		encoded, _ := json.Marshal(items)
		fmt.Fprintf(w, `{"metadata":{"resourceVersion":"1"},"items":%s}`, encoded)
	}
}

// AnHourLater has the server tell a later time while it serves the project, after which each lease so far has expired.
func (f *Fixture) AnHourLater() {
	f.Intercept(func(w http.ResponseWriter, r *http.Request, _ bed.Call, forward http.Handler) {
		// It comes before the API server's own.
		w.Header().Set("Date", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat))
		forward.ServeHTTP(w, r)
	})
}

// KillCreateBeforeItsVM leaves what a job does that is killed after its first writes.
func (f *Fixture) KillCreateBeforeItsVM() {
	job, kill := context.WithCancel(f.Ctx)
	defer kill()
	f.Answer("create virtualmachines", 1, func(_ http.ResponseWriter, r *http.Request, _ bed.Call, _ http.Handler) {
		kill()
		<-r.Context().Done()
	})
	f.Fails(f.Create(job))
}
