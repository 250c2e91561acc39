// Package agenda is virtual time: a heap of things to do, ordered by when, then by who asked first.
package agenda

import "time"

// Epoch is the wall-clock time at which every run begins.
var Epoch = time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)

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
	heap   []entry // not container/heap, whose interface calls would be a fifth of a run
}

type entry struct {
	at     time.Duration
	serial uint64
	task   Task
}

func (e *entry) before(other *entry) bool {
	return e.at < other.at || e.at == other.at && e.serial < other.serial
}

// Now returns the time since the run began.
func (a *Agenda) Now() time.Duration { return a.now }

// After calls f once delay has passed.
func (a *Agenda) After(delay time.Duration, f func()) { a.Add(delay, Func(f)) }

// Add fires a task once delay has passed.
func (a *Agenda) Add(delay time.Duration, task Task) {
	a.serial++
	added := entry{at: a.now + delay, serial: a.serial, task: task}
	a.heap = append(a.heap, added)
	at := len(a.heap) - 1
	for at > 0 {
		parent := (at - 1) / 2
		if !added.before(&a.heap[parent]) {
			break
		}
		a.heap[at], at = a.heap[parent], parent
	}
	a.heap[at] = added
}

// Step fires the next task and returns true, unless none is due by limit, in which case the time becomes limit.
func (a *Agenda) Step(limit time.Duration) bool {
	if len(a.heap) == 0 || a.heap[0].at > limit {
		a.now = max(a.now, limit)
		return false
	}
	first := a.pop()
	a.now = first.at
	first.task.Fire()
	return true
}

func (a *Agenda) pop() entry {
	size := len(a.heap) - 1
	first, last := a.heap[0], a.heap[size]
	at := 0
	for child := 1; child < size; child = 2*at + 1 {
		if child+1 < size && a.heap[child+1].before(&a.heap[child]) {
			child++
		}
		if !a.heap[child].before(&last) {
			break
		}
		a.heap[at], at = a.heap[child], child
	}
	a.heap[at] = last
	a.heap[size] = entry{}
	a.heap = a.heap[:size]
	return first
}
