// Package bounded reads files and servers' answers, and waits. Each stops at a limit.
package bounded

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// TooLargeError is the end of a read that has passed its limit.
type TooLargeError struct{ Limit int64 }

func (e TooLargeError) Error() string {
	return fmt.Sprintf("it is larger than the limit of %d MiB", e.Limit>>20)
}

// Reader fails once more than its limit has been read. io.LimitReader would report a normal end of file instead.
type Reader struct {
	source      io.Reader
	limit, read int64
}

// NewReader allows limit bytes.
func NewReader(source io.Reader, limit int64) *Reader { return &Reader{source: source, limit: limit} }

func (r *Reader) Read(buffer []byte) (int, error) {
	if r.read > r.limit {
		return 0, TooLargeError{r.limit}
	}
	n, err := r.source.Read(buffer[:min(int64(len(buffer)), r.limit+1-r.read)])
	r.read += int64(n)
	if r.read > r.limit {
		return n - 1, TooLargeError{r.limit}
	}
	return n, err
}

// Renew resets the count, for the next object of a stream.
func (r *Reader) Renew() { r.read = 0 }

// ReadAll returns all of source, or fails.
func ReadAll(source io.Reader, limit int64) ([]byte, error) {
	content, err := io.ReadAll(NewReader(source, limit))
	if err != nil {
		return nil, err
	}
	return content, nil
}

// ReadFile is ReadAll for a path. Its errors leave the path out, since users paste secrets in its place.
func ReadFile(path string, limit int64) ([]byte, error) {
	read := func() ([]byte, error) {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		return ReadAll(file, limit)
	}

	var content []byte
	info, err := os.Stat(path)
	if err == nil && info.Mode().IsRegular() {
		content, err = read()
	} else if err == nil {
		content, err = await(read)
	}
	var withPath *fs.PathError
	if errors.As(err, &withPath) {
		err = withPath.Err
	}
	return content, err
}

// ReadPipe is ReadAll for a source whose writer may never come to an end, such as standard input.
func ReadPipe(source io.Reader, limit int64) ([]byte, error) {
	return await(func() ([]byte, error) { return ReadAll(source, limit) })
}

const pipeTimeout = 5 * time.Minute

// await gives up on a read at Ctrl-C, or when time is up. It listens for the signal
// itself, because libmachine and client-go have no context to hand down.
func await(read func() ([]byte, error)) ([]byte, error) {
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	var (
		content []byte
		err     error
	)
	done := make(chan struct{})
	go func() {
		defer close(done)
		content, err = read()
	}()
	select {
	case <-done:
		return content, err
	case <-interrupted.Done():
		return nil, errors.New("the read was interrupted")
	case <-time.After(pipeTimeout):
		return nil, fmt.Errorf("the input has not ended after %s", pipeTimeout)
	}
}
