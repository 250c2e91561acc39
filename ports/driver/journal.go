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
	unwritten  []ports.Write
	committing bool
	written    uint64 // writes so far
	durable    uint64 // how many of those are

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
	if !j.committing && len(j.unwritten) > 0 {
		j.committing = true
		d.commit(j.unwritten)
		j.unwritten = nil
	}
	if j.releasing { // a reply's receiver has called back in
		return
	}
	j.releasing = true
	done := 0
	for ; done < len(j.held) && j.held[done].after <= j.durable; done++ {
		d.perform(j.held[done].action)
	}
	j.held = slices.Delete(j.held, 0, done)
	j.releasing = false
}

// commit never gives up: a disk that is full may not stay so, and meanwhile containers run on.
func (d *Driver) commit(writes []ports.Write) {
	d.scheduler.Schedule(ports.Job{Lane: ports.LaneStore, Run: func(ctx context.Context) func() {
		if err := d.ports.Store.Commit(ctx, writes); err != nil {
			return func() {
				if d.ports.StoreFailed != nil {
					d.ports.StoreFailed(err)
				}
				d.scheduler.After(commitRetry, func() { d.commit(writes) })
			}
		}
		return func() {
			d.journal.committing = false
			d.journal.durable += uint64(len(writes))
			d.advance()
		}
	}})
}
