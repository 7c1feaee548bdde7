package bounded

import (
	"context"
	"time"
)

// Sleep reports false, at once, if ctx ends before the delay does.
func Sleep(ctx context.Context, delay time.Duration) bool {
	select {
	case <-time.After(delay):
		return true
	case <-ctx.Done():
		return false
	}
}
