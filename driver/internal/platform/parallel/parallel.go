// Package parallel runs work side by side, with a result that does not depend on which part was quickest.
package parallel

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"
)

// Unlimited is the limit that lets all run at once.
const Unlimited = -1

// Each does some work for every item, for at most limit at a time, and returns when all is done.
func Each[T any](items []T, limit int, work func(index int, item T)) {
	var group errgroup.Group
	group.SetLimit(limit)
	for i, item := range items {
		group.Go(func() error {
			work(i, item)
			return nil
		})
	}
	_ = group.Wait()
}

// Failures are in the order of the work, so the same faults give the same message each time.
type Failures []error

// First returns the first failure, or nil.
func (f Failures) First() error { return cmp.Or(f...) }

// Try is Each for work that can fail. A failure stops no other item.
func Try[T any](items []T, limit int, work func(T) error) Failures {
	failures := make(Failures, len(items))
	Each(items, limit, func(i int, item T) { failures[i] = work(item) })
	return slices.DeleteFunc(failures, func(err error) bool { return err == nil })
}

// All is Try for tasks of different kinds, all at once.
func All(tasks ...func() error) Failures {
	return Try(tasks, Unlimited, func(task func() error) error { return task() })
}

// Into returns a task for All that stores the result of read in target.
func Into[T any](ctx context.Context, target *T, read func(context.Context) (T, error)) func() error {
	return func() (err error) {
		*target, err = read(ctx)
		return err
	}
}
