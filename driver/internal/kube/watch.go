package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/bounded"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/debuglog"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// longestSilence is how long a healthy watch can be quiet: the server sends a bookmark about once a minute.
const longestSilence = 90 * time.Second

// Follow calls each with the named object now and after every change, with nil while there is none.
// It ends only with ctx, or with a failure that retrying cannot fix.
//
// client-go's informers would do this, but they notice neither a watch that stalls nor one that is forbidden.
func (r Resource[T]) Follow(ctx context.Context, name string, each func(*T)) error {
	ctx = context.WithValue(ctx, waitKey{}, true)
	selector := Selector{Fields: fields.Set{nameField: name}}
	silence := timeoutWithin(ctx, longestSilence)
	backoff := newBackoff()
	for {
		found, version, err := r.list(ctx, selector, nil)
		if problem.Is(err, problem.Forbidden) { // A proxy may bar lists too.
			return r.poll(ctx, name, each)
		} else if err != nil {
			return err
		}
		each(cmp.Or(found...))

		began := time.Now()
		err = r.watch(ctx, selector, version, silence, each)
		// Rancher's proxy does not bar watches. If it refuses one, the next list finds out why.
		refused := refusalIn(err)
		mayBarWatches := refused.from == apiServer || refused.from == gateway
		if mayBarWatches && !problem.Transient(r.client.explain("watch", err)) {
			return r.poll(ctx, name, each)
		}
		if ctx.Err() == nil {
			debuglog.Decision("listing again", "the watch was cut, expired or stalled",
				debuglog.Fields{"kind": r.plural, "name": name})
		}
		if time.Since(began) > time.Second {
			backoff = newBackoff()
		}
		// Listing again recovers from a watch that was cut, has expired or has stalled.
		if !bounded.Sleep(ctx, max(backoff.Step(), refused.retryAfter)) {
			return ctx.Err()
		}
	}
}

// ErrTimeUp ends a wait. The caller knows what was awaited, and says so.
var ErrTimeUp = errors.New("time is up")

// Until follows one object until done accepts it, or fails. It returns ErrTimeUp when ctx ends first.
func (r Resource[T]) Until(ctx context.Context, name string, done func(*T) (bool, error)) error {
	watching, stop := context.WithCancel(ctx)
	defer stop()
	var (
		ended   bool
		outcome error
	)
	err := r.Follow(watching, name, func(object *T) {
		if ended {
			return
		}
		ended, outcome = done(object)
		if ended || outcome != nil {
			ended = true
			stop()
		}
	})
	switch {
	case ended:
		return outcome
	case ctx.Err() != nil:
		return ErrTimeUp
	default:
		return err
	}
}

// Stream calls each with the selected objects, and again whenever one is added or changed.
// It only supplies extra detail, so it returns silently if watching is not allowed.
func (r Resource[T]) Stream(ctx context.Context, selector Selector, each func(*T)) {
	const never = math.MaxInt64 // This watch gets no bookmarks, so silence is normal.
	for backoff := newBackoff(); ; {
		err := r.watch(ctx, selector, anyVersion, never, func(object *T) {
			if object != nil {
				each(object)
			}
		})
		failure := r.client.explain("watch", err)
		isRetryable := problem.Transient(failure) || r.client.mayBeRestarting(failure)
		if !isRetryable || !bounded.Sleep(ctx, 10*backoff.Step()) {
			return
		}
	}
}

// anyVersion starts a watch from the server's cache. With no version, or with bookmarks, Kubernetes 1.34 first waits
// for a progress notification from its storage, and ends the watch if none comes.
const anyVersion = "0"

// watch always ends with an error: why the stream ended.
func (r Resource[T]) watch(
	ctx context.Context, selector Selector, version string, silence time.Duration, each func(*T),
) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stalled := time.AfterFunc(silence, cancel)
	defer stalled.Stop()

	body, err := r.listRequest(selector).Param("watch", "true").Param("resourceVersion", version).
		Param("allowWatchBookmarks", strconv.FormatBool(version != anyVersion)).
		Stream(context.WithValue(ctx, streamKey{}, true))
	if err != nil {
		return err
	}
	defer body.Close()
	for decoder := newObjectStream(body); ; stalled.Reset(silence) {
		var event metav1.WatchEvent
		if err := decoder.next(&event); err != nil {
			return err
		}
		switch watch.EventType(event.Type) {
		case watch.Added, watch.Modified, watch.Deleted:
			object := new(T)
			if err := json.Unmarshal(event.Object.Raw, object); err != nil {
				return err
			}
			if !selector.selects(object) {
				continue
			}
			if watch.EventType(event.Type) == watch.Deleted {
				object = nil
			}
			each(object)
		case watch.Bookmark:
		default:
			return fmt.Errorf("the server ended the watch: %w", io.EOF)
		}
	}
}

// poll is the last resort, for a user or a proxy that does not allow watches.
func (r Resource[T]) poll(ctx context.Context, name string, each func(*T)) error {
	debuglog.Decision("polling", "listing or watching is not allowed", debuglog.Fields{"kind": r.plural, "name": name})
	backoff := newBackoff()
	backoff.Cap = 2 * time.Second
	for {
		object, err := r.Get(ctx, name)
		if err != nil {
			return err
		}
		each(object)
		if !bounded.Sleep(ctx, backoff.Step()) {
			return ctx.Err()
		}
	}
}
