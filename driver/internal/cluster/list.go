package cluster

import (
	"context"
	"encoding/json"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
	if Hidden(err) {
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

func (r Resource[T]) list(ctx context.Context, selector Selector, keep func(*T) bool) (kept []*T, version string, err error) {
	err = r.client.call(ctx, r.action("list", ""), func(ctx context.Context) error {
		body, err := r.listRequest(selector).Stream(ctx)
		if err != nil {
			return err
		}
		defer body.Close()
		kept = nil
		version, err = decodeList(json.NewDecoder(body), func(item *T) {
			if selector.selects(item) && (keep == nil || keep(item)) {
				kept = append(kept, item)
			}
		})
		var syntax *json.SyntaxError
		if errors.As(err, &syntax) || err == nil && version == "" {
			return r.notAPI()
		}
		return err
	})
	if err != nil {
		return nil, "", err
	}
	return kept, version, nil
}

func decodeList[T any](decoder *json.Decoder, each func(*T)) (version string, err error) {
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

func decodeItems[T any](decoder *json.Decoder, each func(*T)) error {
	if opening, err := decoder.Token(); err != nil || opening == nil {
		return err
	}
	for decoder.More() {
		item := new(T)
		if err := decoder.Decode(item); err != nil {
			return err
		}
		each(item)
	}
	_, err := decoder.Token()
	return err
}
