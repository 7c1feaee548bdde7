package kube

import "sync"

// Memo caches the reads of one run, so that many pools cost little more than one. Its zero value is ready to use.
type Memo[V any] struct{ reads, successes sync.Map }

type memoKey struct {
	client *Client
	what   string
}

// Own calls read once for each client and key, and then returns the cached result.
func (m *Memo[V]) Own(client *Client, what string, read func() (V, error)) (V, error) {
	once, _ := m.reads.LoadOrStore(memoKey{client, what}, sync.OnceValues(read))
	return once.(func() (V, error))()
}

// Common is like Own, but also reuses another client's successful read from the same server.
func (m *Memo[V]) Common(client *Client, what string, read func() (V, error)) (V, error) {
	key := client.Server + " " + what
	if value, known := m.successes.Load(key); known {
		return value.(V), nil
	}
	value, err := m.Own(client, what, read)
	if err == nil {
		m.successes.Store(key, value)
	}
	return value, err
}
