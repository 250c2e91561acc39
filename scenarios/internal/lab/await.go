package lab

import (
	"context"
	"fmt"
	"time"
)

// Polls slow down, since each costs a daemon that is starting some of its share of the cores.
const shortestPoll, longestPoll = 20 * time.Millisecond, 500 * time.Millisecond

// await polls until condition returns nil. It gives up when ctx ends or a daemon dies.
func (l *Lab) await(ctx context.Context, condition func() error) error {
	for pause := shortestPoll; ; pause = min(pause*5/4, longestPoll) {
		unmet := condition()
		if unmet == nil {
			return nil
		}
		if err := l.Check(); err != nil {
			return err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return fmt.Errorf("%w: %w", context.Cause(ctx), unmet)
		}
	}
}
