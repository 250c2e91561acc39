package loop

import (
	"context"
	"time"

	"bobbin/ports"
)

// scheduler is a loop as its driver's [ports.Scheduler].
type scheduler struct{ *Loop }

// Now has no monotonic reading, which a stored or recorded time would lack.
func (s scheduler) Now() time.Time { return s.options.clock.Now().UTC().Round(0) }

func (s scheduler) After(delay time.Duration, then func()) {
	s.options.clock.AfterFunc(delay, func() { s.post(then) })
}

func (s scheduler) Deliver(delay time.Duration, to ports.Work, result any) {
	s.After(delay, func() { to.Finish(result) })
}

func (s scheduler) Schedule(job ports.Job) { go s.work(&job) }

func (s scheduler) work(job *ports.Job) {
	ctx := s.alive
	if job.Cancelled != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(job.Cancelled, cancel)()
		if job.Cancelled.Err() != nil { // AfterFunc would take a moment
			cancel()
		}
	}
	if s.alive.Err() == nil {
		result := job.Work.Run(ctx, job)
		s.post(func() { job.Work.Finish(result) })
	}
}
