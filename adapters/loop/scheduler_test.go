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
func serving(t *testing.T, options Options) *scheduler {
	l := New(options)
	go l.serve()
	t.Cleanup(l.halt)
	return newScheduler(l, options)
}

func TestSchedulerKeepsTheContract(t *testing.T) {
	porttest.Scheduler(t, func(t *testing.T) porttest.Clockwork {
		mock := clock.NewMock()
		s := serving(t, Options{clock: mock, Workers: map[ports.Lane]int{ports.LaneStore: 1, ports.LaneFetch: 1}})
		return porttest.Clockwork{
			Scheduler: s, Advance: mock.Add,
			Do: func(f func()) {
				done := make(chan struct{})
				s.loop.post(func() { defer close(done); f() })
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

func (c *crew) job(lane ports.Lane) ports.Job {
	return ports.Job{Lane: lane, Run: func(ctx context.Context) func() {
		c.started.Add(1)
		select {
		case <-c.letGo:
		case <-ctx.Done():
			c.cancelled.Add(1)
		}
		return func() { c.results.Add(1) }
	}}
}

func (c *crew) settlesAt(t *testing.T, started, cancelled, results int32) {
	t.Helper()
	synctest.Wait()
	got, want := [3]int32{c.started.Load(), c.cancelled.Load(), c.results.Load()}, [3]int32{started, cancelled, results}
	if got != want {
		t.Errorf("started, cancelled and answered: %v, want %v", got, want)
	}
}

func TestALaneIsBoundedAndStallsNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := serving(t, Options{Workers: map[ports.Lane]int{ports.LaneFetch: 2, ports.LaneDelete: 0}})
		fetches, deletions, awaits := newCrew(), newCrew(), newCrew()
		for range 5 {
			s.Schedule(fetches.job(ports.LaneFetch))
			s.Schedule(deletions.job(ports.LaneDelete))
			s.Schedule(awaits.job(ports.LaneAwait))
		}
		fetches.settlesAt(t, 2, 0, 0)
		deletions.settlesAt(t, 1, 0, 0)
		awaits.settlesAt(t, 5, 0, 0)
		fetches.letGo <- struct{}{}
		fetches.settlesAt(t, 3, 0, 1)
	})
}

func TestCancellationReachesRunningAndQueuedJobs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, c := serving(t, Options{Workers: map[ports.Lane]int{ports.LaneFetch: 1}}), newCrew()
		var cancels []context.CancelFunc
		for range 3 {
			job := c.job(ports.LaneFetch)
			cancelled, cancel := context.WithCancel(t.Context())
			job.Cancelled, cancels = cancelled, append(cancels, cancel)
			s.Schedule(job)
			c.settlesAt(t, 1, 0, 0)
		}
		cancels[1]()
		c.settlesAt(t, 2, 1, 1) // it has not taken, or given back, the lane's one place
		cancels[0]()
		c.settlesAt(t, 3, 2, 2)
	})
}

func TestAHaltCancelsJobsAndStartsNoMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, c := serving(t, Options{Workers: map[ports.Lane]int{ports.LaneFetch: 1}}), newCrew()
		s.Schedule(c.job(ports.LaneFetch))
		s.Schedule(c.job(ports.LaneFetch))
		c.settlesAt(t, 1, 0, 0)
		s.loop.post(s.loop.halt)
		<-s.loop.Halted()
		s.Schedule(c.job(ports.LaneAwait))
		s.After(0, func() { t.Error("a timer fired") })
		c.settlesAt(t, 1, 1, 0)
	})
}
