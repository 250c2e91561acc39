// Package pause sleeps within a context.
package pause

import (
	"context"
	"time"
)

// For reports whether the pause has ended before the context.
func For(ctx context.Context, length time.Duration) bool {
	select {
	case <-time.After(length):
		return true
	case <-ctx.Done():
		return false
	}
}
