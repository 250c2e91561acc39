package driver

import (
	"context"
	"slices"
	"time"

	"bobbin/domain"
	"bobbin/ports"
)

// journal enforces "persist, then act". One commit is in flight at a time, and
// the writes that gather behind it share the next, so a burst costs few fsyncs.
type journal struct {
	unwritten []ports.Write
	inFlight  []ports.Write
	written   uint64 // writes so far
	durable   uint64 // how many of those are

	held      []heldAction
	releasing bool
}

type heldAction struct {
	action domain.Effect
	after  uint64 // it waits for this many writes
}

const commitRetry = time.Second

func (j *journal) write(w ports.Write) {
	j.unwritten = append(j.unwritten, w)
	j.written++
}

// hold relies on the core listing a step's writes before its actions.
func (j *journal) hold(action domain.Effect) {
	j.held = append(j.held, heldAction{action: action, after: j.written})
}

// advance starts the next commit, and performs the actions that need not wait any more.
func (d *Driver) advance() {
	j := &d.journal
	if len(j.inFlight) == 0 && len(j.unwritten) > 0 {
		j.inFlight, j.unwritten = j.unwritten, j.inFlight
		d.scheduleCommit()
		d.watchCommit()
	}
	if j.releasing { // a reply's receiver has called back in
		return
	}
	j.releasing = true
	done := 0
	for ; done < len(j.held) && j.held[done].after <= j.durable; done++ {
		held := j.held[done]
		j.held[done].action = nil
		d.perform(held.action)
	}
	if done == len(j.held) {
		j.held = j.held[:0]
	} else if done > 0 {
		j.held = slices.Delete(j.held, 0, done)
	}
	if d.stall.stalled {
		d.bypass()
	}
	j.releasing = false
}

// commit is the work that stores the writes in flight. It never gives up: a disk that is full may not stay so, and meanwhile containers run on.
type commit struct{ driver *Driver }

func (d *Driver) scheduleCommit() {
	d.scheduler.Schedule(ports.Job{Lane: ports.LaneStore, Work: commit{d}})
}

func (c commit) Run(ctx context.Context, _ *ports.Job) any {
	return c.driver.ports.Store.Commit(ctx, c.driver.journal.inFlight)
}

func (c commit) Finish(result any) {
	if result != nil {
		c.driver.commitFailed(result.(error))
	} else {
		c.driver.committed()
	}
}

func (d *Driver) commitFailed(err error) {
	d.stall.failure = domain.FailureOf(err).Text
	if d.ports.StoreFailed != nil {
		d.ports.StoreFailed(err)
	}
	d.scheduler.After(commitRetry, d.scheduleCommit)
}

func (d *Driver) committed() {
	j := &d.journal
	j.durable += uint64(len(j.inFlight))
	clear(j.inFlight)
	j.inFlight = j.inFlight[:0]
	d.endStall()
	d.advance()
}
