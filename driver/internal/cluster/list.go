package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"io"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/bounded"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// List returns the objects that keep accepts, or all when it is nil. It reads one reply
// object by object, so a large namespace costs neither more requests nor more memory.
func (r Resource[T]) List(ctx context.Context, selector Selector, keep func(*T) bool) ([]*T, error) {
	kept, _, err := r.list(ctx, selector, keep)
	return kept, err
}

// ListVisible is List over all namespaces if the user may do that, and else over that of r.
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
		body, err := r.listRequest(selector).Stream(context.WithValue(ctx, streamKey{}, true))
		if err != nil {
			return err
		}
		defer body.Close()
		kept = nil
		version, err = decodeList(body, func(item *T) {
			if selector.selects(item) && (keep == nil || keep(item)) {
				kept = append(kept, item)
			}
		})
		var syntax *json.SyntaxError
		lacksVersion := err == nil && version == ""
		if errors.As(err, &syntax) || lacksVersion {
			return r.notAPI()
		}
		return err
	})
	if err != nil {
		return nil, "", err
	}
	return kept, version, nil
}

// Limits on one list, ten times what a Harvester with 5,000 VMs and their pods answers.
const (
	maxListItems   = 100_000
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

func decodeList[T any](body io.Reader, each func(*T)) (version string, err error) {
	decoder := newObjectStream(body)
	if _, err := decoder.Token(); err != nil {
		return "", err
	}
	var metadata metav1.ListMeta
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
			return "", err
		}
	}
	_, err = decoder.Token() // The closing brace proves that the list is whole.
	return metadata.ResourceVersion, err
}

func decodeItems[T any](decoder objectStream, each func(*T)) error {
	if opening, err := decoder.Token(); err != nil || opening == nil {
		return err
	}
	for count := 1; decoder.More(); count++ {
		if count > maxListItems {
			return problem.New(problem.AnswerTooLarge, "a list has more than the limit of %d objects", maxListItems)
		}
		item := new(T)
		if err := decoder.next(item); err != nil {
			return err
		}
		each(item)
	}
	_, err := decoder.Token()
	return err
}
