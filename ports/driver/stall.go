package driver

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"bobbin/domain"
	"bobbin/ports"
)

// A store has stalled once one commit has taken so many seconds. An unhealthy node loses its
// containers, and a busy disk can be slow to sync, so only a failure or a stop makes for haste.
const (
	hangPatience    = 60
	failurePatience = 10
	stopPatience    = 3
)

var (
	errUnsaved    = errors.New("the node's state cannot be written")
	errStatusKept = errors.New("its exit status stays until the node's state can be written")
)

// stall watches the commit in flight.
type stall struct {
	ticking  bool
	seconds  int    // that the commit has taken
	failure  string // of its last attempt
	stopping bool
	stalled  bool
}

func (s *stall) patience() int {
	switch {
	case s.stopping:
		return stopPatience
	case s.failure != "":
		return failurePatience
	default:
		return hangPatience
	}
}

func (d *Driver) watchCommit() {
	if s := &d.stall; !s.ticking {
		s.ticking = true
		d.scheduler.After(time.Second, d.tick)
	}
}

func (d *Driver) tick() {
	s := &d.stall
	if s.ticking = false; len(d.journal.inFlight) == 0 || s.stalled {
		return
	}
	if s.seconds++; s.seconds <= s.patience() {
		d.watchCommit()
		return
	}
	// A report that waits has facts that may never be durable. The core makes another without them.
	d.journal.held = slices.DeleteFunc(d.journal.held, func(held heldAction) bool {
		call, is := held.action.(domain.Call)
		reports := is && (call.Op() == domain.OpRegister || call.Op() == domain.OpHeartbeat)
		if reports {
			d.fail(call, errUnsaved)
		}
		return reports
	})
	s.stalled = true
	d.step(domain.StoreStalled{Err: cmp.Or(s.failure, fmt.Sprintf("a write has not ended for %d seconds", s.seconds-1))}, nil)
}

// endStall follows each commit.
func (d *Driver) endStall() {
	s := &d.stall
	if s.seconds, s.failure = 0, ""; s.stalled {
		s.stalled = false
		d.step(domain.StoreStalled{}, nil)
	}
}

// bypass settles those of the held actions that a stalled store must not hold up.
func (d *Driver) bypass() {
	j := &d.journal
	for i := 0; i < len(j.held); {
		held := j.held[i]
		treatment := treatmentOf(held.action)
		if treatment == ports.Waits {
			i++
			continue
		}
		j.held = slices.Delete(j.held, i, i+1)
		if treatment == ports.Proceeds {
			d.perform(withoutStore(held.action))
		} else {
			d.fail(held.action.(domain.Call), domain.Shortage.Mark(errUnsaved))
		}
	}
}

func treatmentOf(action domain.Effect) ports.Unstored {
	switch e := action.(type) {
	case domain.Call:
		return ports.RouteOf(e.Op()).Unstored
	case domain.Cancel, domain.Halt:
		return ports.Proceeds
	case domain.Reply:
		if e.Refusal != nil && e.Refusal.Reason == domain.RefusedNotReady {
			return ports.Proceeds
		}
	}
	return ports.Waits
}

// withoutStore returns the form of an action that is safe if its writes are never made.
// A crash then costs only the reason for a kill, by when the ResourceManager has given the container up.
func withoutStore(action domain.Effect) domain.Effect {
	switch e := action.(type) {
	case domain.Scrub:
		e.FilesOnly = !e.Stray
		return e
	case domain.RemoveContainer:
		e.KeepStatus = true
		return e
	case domain.Halt:
		e.Err = cmp.Or(e.Err, "stopped while its state could not be written; the next start finishes what is left")
		return e
	default:
		return action
	}
}

// remainder returns the failure with which such a form succeeds, if the core must make the call again, or else nil.
func remainder(call domain.Call) error {
	switch e := call.(type) {
	case domain.Scrub:
		if e.FilesOnly { // the uid is not free yet
			return errUnsaved
		}
	case domain.RemoveContainer:
		if e.KeepStatus && e.Tenant.UID == 0 { // no scrub will take its status
			return domain.Unsaved.Mark(errStatusKept)
		}
	}
	return nil
}
