package fetch

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/benbjohnson/clock"
)

// watchdog cancels a fetch that stops making progress.
type watchdog struct {
	cause  func() error
	cancel context.CancelCauseFunc
	timer  *clock.Timer
	stall  time.Duration
}

func watch(ctx context.Context, clk clock.Clock, stall time.Duration) (context.Context, *watchdog) {
	ctx, cancel := context.WithCancelCause(ctx)
	return ctx, &watchdog{
		cause:  func() error { return context.Cause(ctx) },
		cancel: cancel,
		timer:  clk.AfterFunc(stall, func() { cancel(fmt.Errorf("the download made no progress for %v", stall)) }),
		stall:  stall,
	}
}

// progress notes a step forward. It returns an error once the fetch should end.
func (w *watchdog) progress() error {
	w.timer.Reset(w.stall)
	return w.cause()
}

// explain puts the reason for a cancellation before the failure that it provoked.
func (w *watchdog) explain(err error) error {
	if cause := w.cause(); cause != nil && !errors.Is(err, cause) {
		return fmt.Errorf("%w: %w", cause, err)
	}
	return err
}

func (w *watchdog) stop() {
	w.timer.Stop()
	w.cancel(nil)
}
