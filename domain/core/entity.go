package core

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"bobbin/domain"
	"bobbin/domain/internal/lifecycle"
)

// An entity is anything with a lifecycle and a record.
//
// Events only change facts and wake entities. All work is started by act, which
// compares a state with what is in flight and may be called any number of times.
// That is why recovery needs no rules of its own: it loads entities and wakes them.
type entity interface {
	progress() *work
	subject() domain.Subject
	// act starts whatever the state calls for and is not yet under way.
	act(c *Core)
	// answered takes the answer to one of its calls.
	answered(c *Core, done domain.Done)
	// timeUp is called when the entity's one timer fires.
	timeUp(c *Core)
	// record returns nil once there is nothing to remember.
	record() domain.Record
}

// work is what an entity has in flight. None of it survives a restart.
type work struct {
	flight
	timer    uint64 // the serial of the one timer that still counts, if any
	failures int    // in a row, in this state
	woken    bool
	dirty    bool
}

func (w *work) progress() *work { return w }

// idle reports whether neither a result nor a timer is awaited.
func (w *work) idle() bool { return !w.busy() && w.timer == 0 }

// move takes a transition that is stored.
func move[S state](c *Core, e entity, table *lifecycle.Table[S], state *S, cause trigger, detail string) {
	transit(c, e, table, state, cause, detail)
	c.touch(e)
}

// transit takes one declared transition. An undeclared one is a bug in the core, and
// going on could hand one tenant's files to another, so it panics.
func transit[S state](c *Core, e entity, table *lifecycle.Table[S], state *S, cause trigger, detail string) {
	next, ok := table.Next(*state, cause)
	if !ok {
		panic(fmt.Sprintf("%s is %s and cannot %s", e.subject(), *state, cause))
	}
	c.effects = append(c.effects, domain.Changed{Subject: e.subject(), Transition: domain.Transition{From: *state, Trigger: string(cause), To: next}, Detail: detail})
	*state = next
	w := e.progress()
	w.timer, w.failures = 0, 0
}

// touch marks an entity's record as changed, and wakes it.
func (c *Core) touch(e entity) {
	if w := e.progress(); !w.dirty {
		w.dirty = true
		c.dirty = append(c.dirty, e)
	}
	c.wake(e)
}

func (c *Core) wake(e entity) {
	if w := e.progress(); !w.woken {
		w.woken = true
		c.woken = append(c.woken, e)
	}
}

// settle lets entities act until none is awake, then saves each changed one once.
func (c *Core) settle() {
	for next := 0; ; {
		for ; next < len(c.woken); next++ {
			e := c.woken[next]
			c.woken[next], e.progress().woken = nil, false
			e.act(c)
		}
		if c.node.reshuffled {
			c.schedule()
			continue
		}
		c.report() // last, so that it tells of this whole step
		if next == len(c.woken) {
			break
		}
	}
	for i, e := range c.dirty {
		c.dirty[i], e.progress().dirty = nil, false
		if record := e.record(); record != nil {
			c.write(domain.Save{Record: record})
		} else {
			c.write(domain.Erase{Subject: e.subject()})
		}
	}
	c.woken, c.dirty = c.woken[:0], c.dirty[:0]
}

// find returns nil for a subject that the core does not hold.
func (c *Core) find(s domain.Subject) entity {
	switch s.Kind() {
	case domain.KindApp:
		id, _ := s.App()
		if a := c.apps[id]; a != nil {
			return a
		}
		return lookUp(c.departed, id)
	case domain.KindContainer:
		if ct := c.containers[s]; ct != nil {
			return ct
		}
		return lookUp(c.retired, s)
	case domain.KindLease:
		uid, _ := s.UID()
		return lookUp(c.pool.byUID, uid)
	case domain.KindResource:
		id, _ := s.Resource()
		return lookUp(c.caches.byID, id)
	case domain.KindDisk:
		number, _ := s.Disk()
		return numbered(c.disks, uint32(number))
	case domain.KindProbe:
		number, _ := s.Probe()
		return numbered(c.probes, uint32(number))
	case domain.KindHealth:
		return &c.health
	default:
		return &c.node
	}
}

func numbered[E entity](entities []E, number uint32) entity {
	if number-1 < uint32(len(entities)) {
		return entities[number-1]
	}
	return nil
}

func lookUp[K comparable, E entity](entities map[K]E, key K) entity {
	if e, ok := entities[key]; ok {
		return e
	}
	return nil
}

// inOrder lists entities by their subjects, since a map's own order is random.
func inOrder[K comparable, E entity](entities map[K]E) []E {
	list := slices.AppendSeq(make([]E, 0, len(entities)), maps.Values(entities))
	slices.SortFunc(list, func(a, b E) int { return a.subject().Compare(b.subject()) })
	return list
}

// setTimer returns the new timer's serial.
func (c *Core) setTimer(s domain.Subject, after time.Duration) uint64 {
	c.lastTimer++
	c.do(domain.SetTimer{After: max(after, 0), Timer: domain.Timer{Subject: s, Serial: c.lastTimer}})
	return c.lastTimer
}

// sleep replaces an entity's timer.
func (c *Core) sleep(e entity, d time.Duration) { e.progress().timer = c.setTimer(e.subject(), d) }

func (c *Core) timerFired(timer domain.Timer) {
	e := c.find(timer.Subject)
	switch d, isDisk := e.(*disk); {
	case timer.Serial == c.node.StopTimer:
		c.stopTimedOut()
	case timer.Serial == c.caches.timer:
		c.evict()
	case timer.Serial == c.tagging.Timer:
		c.watchTags()
	case timer.Serial == c.monitor.Timer:
		c.measure()
	case isDisk && timer.Serial == d.scale.Timer:
		d.look(c)
	case e != nil && timer.Serial == e.progress().timer:
		e.progress().timer = 0
		e.timeUp(c)
		c.wake(e)
	}
}

const (
	firstRetry = 100 * time.Millisecond
	lastRetry  = time.Minute
	// cleanupAttempts is how often a deletion is tried before it is left to a scrub.
	cleanupAttempts = 3
)

func backoff(failures int, limit time.Duration) time.Duration {
	return min(firstRetry<<min(failures, 16), limit)
}

// retry lets an entity act again after a pause that grows with its failures.
func (c *Core) retry(e entity, limit time.Duration) {
	w := e.progress()
	c.sleep(e, backoff(w.failures, limit))
	w.failures++
}

// cleanedUp reports whether an entity may move on from a deletion, and retries it if not.
// What a pool uid owns may be left behind in the end: the scrub of its lease either
// removes it or quarantines the uid. Anything else is retried for ever.
func (c *Core) cleanedUp(e entity, done domain.Done, owner domain.UID) bool {
	if done.Err == nil || owner != 0 && e.progress().failures+1 >= cleanupAttempts {
		return true
	}
	c.retry(e, lastRetry)
	return false
}
