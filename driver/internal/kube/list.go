package kube

import (
	"context"
	"encoding/json"
	"errors"
	"io"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/bounded"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/parallel"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// List returns the objects that keep accepts, or all when it is nil. It reads one reply
// object by object, so a large namespace costs neither more requests nor more memory.
func (r Resource[T]) List(ctx context.Context, selector Selector, keep func(*T) bool) ([]*T, error) {
	kept, _, err := r.list(ctx, selector, keep)
	return kept, r.unlessUnserved(ctx, err)
}

// Lister lists the objects of one kind.
type Lister[T any] interface {
	List(ctx context.Context, selector Selector, keep func(*T) bool) ([]*T, error)
}

// ListInto returns a task for parallel.All that stores the result of List in target.
func ListInto[T any](ctx context.Context, target *[]*T, kind Lister[T], keep func(*T) bool) func() error {
	list := func(ctx context.Context) ([]*T, error) { return kind.List(ctx, Selector{}, keep) }
	return parallel.Into(ctx, target, list)
}

// ListVisible lists all namespaces if the user may, and otherwise only the namespace of r.
func ListVisible[T any](ctx context.Context, r Resource[T], selector Selector, keep func(*T) bool) ([]*T, error) {
	everywhere := r
	everywhere.namespace = ""
	kept, err := everywhere.List(ctx, selector, keep)
	if Forbidden(err) {
		return r.List(ctx, selector, keep)
	}
	return kept, err
}

// Names lists the objects' names, for suggestions. It is empty when they cannot be listed.
func (r Resource[T]) Names(ctx context.Context) []string {
	var names []string
	_, _ = r.List(ctx, Selector{}, func(object *T) bool {
		names = append(names, nameOf(object))
		return false
	})
	return names
}

func (r Resource[T]) list(
	ctx context.Context, selector Selector, keep func(*T) bool,
) (kept []*T, version string, err error) {
	err = r.client.call(ctx, r.action("list", ""), func(ctx context.Context) error {
		kept, version, err = r.readPages(ctx, selector, keep)
		return err
	})
	return kept, version, err
}

// readPages asks for the whole list at once, and follows its pages where a gateway has capped it.
func (r Resource[T]) readPages(
	ctx context.Context, selector Selector, keep func(*T) bool,
) (kept []*T, version string, _ error) {
	items := 0
	collect := func(item *T) error {
		if items++; items > maxListItems {
			return problem.New(problem.AnswerTooLarge, "a list has more than the limit of %d objects", maxListItems)
		}
		if object, hasMetadata := any(item).(metav1.Object); hasMetadata {
			object.SetManagedFields(nil) // Nothing reads them, and they are half of an object's size.
		}
		if selector.selects(item) && (keep == nil || keep(item)) {
			kept = append(kept, item)
		}
		return nil
	}
	request := r.listRequest(selector)
	followed := map[string]bool{}
	for {
		page, err := r.readPage(ctx, request, collect)
		switch {
		case err != nil:
			return nil, "", err
		case page.Continue == "":
			return kept, page.ResourceVersion, nil
		case followed[page.Continue] || len(followed) == maxListPages:
			return nil, "", problem.New(problem.AnswerTooLarge,
				"%s keeps sending more pages of one list", r.client.Server).
				Advise("Configure the proxy in front of the API to forward each URL's query string.")
		}
		followed[page.Continue] = true
		request = r.listRequest(selector).Param("continue", page.Continue)
	}
}

func (r Resource[T]) readPage(
	ctx context.Context, request *rest.Request, each func(*T) error,
) (metav1.ListMeta, error) {
	body, err := request.Stream(context.WithValue(ctx, streamKey{}, true))
	if err != nil {
		return metav1.ListMeta{}, err
	}
	defer body.Close()
	page, err := decodeList(body, each)
	var syntax *json.SyntaxError
	lacksVersion := err == nil && page.ResourceVersion == ""
	if errors.As(err, &syntax) || lacksVersion {
		return page, r.notAPI()
	}
	return page, err
}

// Limits on one list. They are ten times the size of the answer from a Harvester with 5,000 VMs and their pods.
const (
	maxListItems   = 100_000
	maxListPages   = 10_000
	maxStreamBytes = 1 << 30
)

// objectStream is a JSON decoder for which each object has a size limit of its own.
type objectStream struct {
	*json.Decoder
	limited *bounded.Reader
}

func newObjectStream(body io.Reader) objectStream {
	limited := bounded.NewReader(body, bounded.MaxObjectBytes)
	return objectStream{Decoder: json.NewDecoder(limited), limited: limited}
}

func (s objectStream) next(object any) error {
	s.limited.Renew()
	return s.Decode(object)
}

func decodeList[T any](body io.Reader, each func(*T) error) (metadata metav1.ListMeta, err error) {
	decoder := newObjectStream(body)
	if _, err := decoder.Token(); err != nil {
		return metadata, err
	}
	for decoder.More() {
		key, err := decoder.Token()
		switch {
		case err != nil:
		case key == "metadata":
			err = decoder.Decode(&metadata)
		case key == "items":
			err = decodeItems(decoder, each)
		default:
			err = decoder.Decode(&json.RawMessage{})
		}
		if err != nil {
			return metadata, err
		}
	}
	_, err = decoder.Token() // The closing brace proves that the list is whole.
	return metadata, err
}

func decodeItems[T any](decoder objectStream, each func(*T) error) error {
	if opening, err := decoder.Token(); err != nil || opening == nil {
		return err
	}
	for decoder.More() {
		item := new(T)
		if err := decoder.next(item); err != nil {
			return err
		}
		if err := each(item); err != nil {
			return err
		}
	}
	_, err := decoder.Token()
	return err
}
