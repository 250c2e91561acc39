package dfs

import (
	"bobbin/adapters/internal/pause"

	"context"
	"math/rand/v2"
	"time"
)

// backoff makes pauses that double, up to a limit.
type backoff struct{ next, most time.Duration }

// wait spreads each pause by half either way, so that clients which were turned away together do not return together.
func (b *backoff) wait(ctx context.Context) bool {
	length := min(b.next, b.most)
	b.next = 2 * length
	return pause.For(ctx, length/2+rand.N(length+1))
}
