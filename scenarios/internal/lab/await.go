package lab

import (
	"context"
	"fmt"
	"time"
)

const pollInterval = 100 * time.Millisecond

// await polls until condition returns nil. It gives up when ctx ends or a daemon dies.
func (l *Lab) await(ctx context.Context, condition func() error) error {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for {
		unmet := condition()
		if unmet == nil {
			return nil
		}
		if err := l.Check(); err != nil {
			return err
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return fmt.Errorf("%w: %w", context.Cause(ctx), unmet)
		}
	}
}
