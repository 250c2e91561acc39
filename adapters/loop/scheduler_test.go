package loop

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/benbjohnson/clock"

	"bobbin/ports"
	"bobbin/ports/porttest"
)

// serving returns the scheduler of a loop that has no driver.
func serving(t *testing.T, options Options) scheduler {
	l := New(options)
	go l.serve()
	t.Cleanup(l.halt)
	return scheduler{l}
}

func TestSchedulerKeepsTheContract(t *testing.T) {
	porttest.Scheduler(t, func(t *testing.T) porttest.Clockwork {
		mock := clock.NewMock()
		s := serving(t, Options{clock: mock})
		return porttest.Clockwork{
			Scheduler: s, Advance: mock.Add,
			Do: func(f func()) {
				done := make(chan struct{})
				s.post(func() { defer close(done); f() })
				<-done
			},
			Wait: func(what string, done func() bool) {
				ticks, giveUp := time.Tick(time.Millisecond), time.After(time.Minute)
				for !done() {
					select {
					case <-ticks:
					case <-giveUp:
						t.Fatalf("gave up waiting for %s", what)
					}
				}
			},
		}
	})
}

// crew makes jobs that last until they are let go or cancelled.
type crew struct {
	letGo                       chan struct{}
	started, cancelled, results atomic.Int32
}

func newCrew() *crew { return &crew{letGo: make(chan struct{})} }

func (c *crew) job(lane ports.Lane) ports.Job { return ports.Job{Lane: lane, Work: c} }

func (c *crew) Run(ctx context.Context, _ *ports.Job) (result any) {
	c.started.Add(1)
	select {
	case <-c.letGo:
	case <-ctx.Done():
		c.cancelled.Add(1)
	}
	return nil
}

func (c *crew) Finish(any) { c.results.Add(1) }

func (c *crew) settlesAt(t *testing.T, started, cancelled, results int32) {
	t.Helper()
	synctest.Wait()
	got, want := [3]int32{c.started.Load(), c.cancelled.Load(), c.results.Load()}, [3]int32{started, cancelled, results}
	if got != want {
		t.Errorf("started, cancelled and answered: %v, want %v", got, want)
	}
}

func TestCancellationReachesAJobBeforeOrAfterItsStart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, c := serving(t, Options{}), newCrew()
		job := c.job(ports.LaneFetch)
		cancelled, cancel := context.WithCancel(t.Context())
		job.Cancelled = cancelled
		s.Schedule(job)
		c.settlesAt(t, 1, 0, 0)
		cancel()
		c.settlesAt(t, 1, 1, 1)
		s.Schedule(job)
		c.settlesAt(t, 2, 2, 2)
	})
}

func TestAHaltCancelsJobsAndStartsNoMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, c := serving(t, Options{}), newCrew()
		s.Schedule(c.job(ports.LaneFetch))
		c.settlesAt(t, 1, 0, 0)
		s.post(s.halt)
		<-s.Halted()
		s.Schedule(c.job(ports.LaneAwait))
		s.After(0, func() { t.Error("a timer fired") })
		c.settlesAt(t, 1, 1, 0)
	})
}
