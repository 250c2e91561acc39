package dfs

import (
	"context"
	"math/rand/v2"
	"time"
)

// backoff makes pauses that double, up to a limit.
type backoff struct{ next, most time.Duration }

// wait spreads each pause by half either way, so that clients which were turned away together do not return together.
func (b *backoff) wait(ctx context.Context) bool {
	pause := min(b.next, b.most)
	b.next = 2 * pause
	return sleep(ctx, pause/2+rand.N(pause+1))
}

// sleep reports whether the pause has ended before the context.
func sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-time.After(pause):
		return true
	case <-ctx.Done():
		return false
	}
}
