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
	return &scheduler{loop: l, clock: cmp.Or(options.clock, clock.New())}
}

// Now has no monotonic reading, which a stored or recorded time would lack.
func (s *scheduler) Now() time.Time { return s.clock.Now().UTC().Round(0) }

func (s *scheduler) After(delay time.Duration, then func()) {
	s.clock.AfterFunc(delay, func() { s.loop.post(then) })
}

func (s *scheduler) Schedule(job *ports.Job) { go s.run(job) }

func (s *scheduler) run(job *ports.Job) {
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
	if s.loop.alive.Err() == nil {
		job.Run(ctx)
		s.loop.post(job.Finish)
	}
}
