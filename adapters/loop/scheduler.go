package loop

import (
	"cmp"
	"context"
	"time"

	"github.com/benbjohnson/clock"

	"bobbin/ports"
)

// scheduler is the production [ports.Scheduler].
type scheduler struct {
	loop  *Loop
	clock clock.Clock
}

func newScheduler(l *Loop, options Options) *scheduler {
	s := &scheduler{loop: l, clock: cmp.Or(options.clock, clock.New())}
	return s
}

// Now has no monotonic reading, which a stored or recorded time would lack.
func (s *scheduler) Now() time.Time { return s.clock.Now().UTC().Round(0) }

func (s *scheduler) After(delay time.Duration, then func()) {
	s.clock.AfterFunc(delay, func() { s.loop.post(then) })
}

func (s *scheduler) Schedule(job ports.Job) {
	go func() {
		if then := s.run(job); then != nil {
			s.loop.post(then)
		}
	}()
}

func (s *scheduler) run(job ports.Job) (then func()) {
	ctx := s.loop.alive
	if job.Cancelled != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(job.Cancelled, cancel)()
		if job.Cancelled.Err() != nil { // AfterFunc would take a moment
			cancel()
		}
	}
	if s.loop.alive.Err() != nil {
		return nil
	}
	return job.Run(ctx)
}
