package porttest

import (
	"context"
	"testing"
	"time"

	"bobbin/domain"
	"bobbin/ports"
)

// Clockwork is the harness for a [ports.Scheduler].
type Clockwork struct {
	Scheduler ports.Scheduler
	// Do calls a function on the driver's thread, and returns after it.
	Do func(func())
	// Advance moves time on.
	Advance func(time.Duration)
	Wait    Wait
}

// Scheduler is the contract of [ports.Scheduler].
func Scheduler(t *testing.T, newClockwork func(*testing.T) Clockwork) {
	for _, c := range []struct {
		name string
		run  func(*testing.T, Clockwork)
	}{
		{"each job's result comes once, and later", jobsComplete},
		{"a result can schedule more", chainedJobs},
		{"a cancelled job still has a result", cancelledJob},
		{"timers fire once, and never early", timers},
	} {
		t.Run(c.name, func(t *testing.T) { c.run(t, newClockwork(t)) })
	}
}

// until checks on the driver's thread. The cases share variables without locks, so the race detector sees any other thread.
func (c Clockwork) until(what string, done func() bool) {
	c.Wait(what, func() (ok bool) {
		c.Do(func() { ok = done() })
		return ok
	})
}

func jobWith(then func()) ports.Job {
	return ports.Job{Lane: ports.LaneStore, Work: ports.Steps(func(context.Context) func() { return then })}
}

func jobsComplete(t *testing.T, c Clockwork) {
	const jobs = 1000
	results, total := map[int]int{}, 0
	c.Do(func() {
		for i := range jobs {
			c.Scheduler.Schedule(jobWith(func() { results[i]++; total++ }))
		}
		c.Scheduler.After(0, func() { total++ })
		equal(t, "callbacks before the calls returned", total, 0)
	})
	c.Advance(0)
	c.until("all results", func() bool { return total > jobs })
	c.Do(func() { equal(t, "jobs with a result", len(results), jobs) })
}

func chainedJobs(_ *testing.T, c Clockwork) {
	left := 100
	var next func()
	next = func() {
		if left--; left > 0 {
			c.Scheduler.Schedule(jobWith(next))
		}
	}
	c.Do(next)
	c.until("the end of the chain", func() bool { return left == 0 })
}

func cancelledJob(t *testing.T, c Clockwork) {
	results := map[bool]error{}
	for _, cancels := range []bool{false, true} {
		cancelled, cancel := context.WithCancel(t.Context())
		t.Cleanup(cancel)
		if cancels {
			cancel()
		}
		c.Do(func() {
			note := ports.Steps(func(ctx context.Context) func() {
				err := ctx.Err()
				return func() { results[cancels] = err }
			})
			c.Scheduler.Schedule(ports.Job{Lane: ports.LaneFetch, Call: domain.Fetch{}, Route: ports.RouteOf(domain.OpFetch), Cancelled: cancelled, Work: note})
		})
	}
	c.until("both results", func() bool { return len(results) == 2 })
	equal(t, "the contexts' errors, by whether they were cancelled", results, map[bool]error{false: nil, true: context.Canceled})
}

func timers(t *testing.T, c Clockwork) {
	var fired []time.Duration
	c.Do(func() {
		began := c.Scheduler.Now()
		equal(t, "the time, as it would be stored", began, began.UTC().Round(0))
		for _, delay := range []time.Duration{2 * time.Hour, time.Hour, 3 * time.Hour} {
			fire := func() {
				fired = append(fired, delay)
				if passed := c.Scheduler.Now().Sub(began); passed < delay {
					t.Errorf("a timer for %s fired after %s", delay, passed)
				}
			}
			if delay == 2*time.Hour {
				c.Scheduler.Deliver(delay, ports.Steps(nil), fire)
			} else {
				c.Scheduler.After(delay, fire)
			}
		}
	})
	for due := 1; due <= 3; due++ {
		c.Advance(time.Hour)
		c.until("the next timer", func() bool { return len(fired) >= due })
	}
	equal(t, "timers", fired, []time.Duration{time.Hour, 2 * time.Hour, 3 * time.Hour})
}
