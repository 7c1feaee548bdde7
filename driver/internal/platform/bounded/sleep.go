package bounded

import (
	"context"
	"time"
)

// Sleep waits for the delay and returns true. It returns false as soon as ctx ends.
func Sleep(ctx context.Context, delay time.Duration) bool {
	select {
	case <-time.After(delay):
		return true
	case <-ctx.Done():
		return false
	}
}
