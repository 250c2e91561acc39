// Package agenda is virtual time: things to do, ordered by when, then by who asked first.
package agenda

import "time"

// Epoch is the wall-clock time at which every run begins.
var Epoch = time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)

// WallClock returns the time so long after the [Epoch].
func WallClock(since time.Duration) time.Time { return Epoch.Add(since) }

// Task is something to do at a time.
type Task interface{ Fire() }

// Func is a function as a [Task].
type Func func()

// Fire calls the function.
func (f Func) Fire() { f() }

// Agenda starts at time zero as a zero value.
type Agenda struct {
	now    time.Duration
	serial uint64
	// Most tasks are calls and heartbeats, and most that wait are long timers. Apart, the many never sift through those.
	calls, beats queue
	timers       heap
}

// These only choose where a task waits. Any values give the same order.
const (
	longestCall = 200 * time.Millisecond
	longestBeat = 3 * time.Second
)

// Now returns the time since the run began.
func (a *Agenda) Now() time.Duration { return a.now }

// After calls f once delay has passed.
func (a *Agenda) After(delay time.Duration, f func()) { a.Add(delay, Func(f)) }

// Add fires a task once delay has passed.
func (a *Agenda) Add(delay time.Duration, task Task) {
	var e *entry
	switch due := a.now + delay; {
	case delay <= longestCall:
		e = a.calls.push(due)
	case delay <= longestBeat:
		e = a.beats.push(due)
	default:
		e = a.timers.push(due)
	}
	a.serial++
	e.at, e.serial, e.task = a.now+delay, a.serial, task
}

// Step fires the next task and returns true, unless none is due by limit, in which case the time becomes limit.
func (a *Agenda) Step(limit time.Duration) bool {
	call, beat := a.calls.first(), a.beats.first()
	next := sooner(sooner(call, beat), a.timers.first())
	if next == nil || next.at > limit {
		a.now = max(a.now, limit)
		return false
	}
	task := next.task
	a.now = next.at
	switch next {
	case call:
		a.calls.dropFirst()
	case beat:
		a.beats.dropFirst()
	default:
		a.timers.dropFirst()
	}
	task.Fire()
	return true
}

func sooner(a, b *entry) *entry {
	if a == nil || b != nil && b.before(a) {
		return b
	}
	return a
}
