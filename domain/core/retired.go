package core

import (
	"time"

	"bobbin/domain"
)

// tombstone takes the place of a retired container. A busy node has many, so it keeps little.
type tombstone struct {
	work
	state  domain.ContainerState
	stored domain.RetiredRecord
}

// retire keeps only the id, until the token has expired and a late stop is unlikely.
func (ct *container) retire(c *Core) {
	ct.move(c, onRetire, "")
	delete(c.containers, ct.subject())
	until := later(ct.spec.Expires, c.now.Add(c.config.RememberStopped))
	c.touch(c.bury(domain.RetiredRecord{ID: ct.spec.ID, Expires: ct.spec.Expires, Until: until}))
}

func (c *Core) bury(record domain.RetiredRecord) *tombstone {
	stone := &tombstone{state: domain.ContainerRetired, stored: record}
	c.retired[stone.subject()] = stone
	return stone
}

func (s *tombstone) subject() domain.Subject { return s.stored.ID.Subject() }

func (s *tombstone) act(c *Core) {
	if s.state == domain.ContainerRetired && s.idle() {
		c.sleep(s, s.stored.Until.Sub(c.now)+time.Millisecond)
	}
}

func (s *tombstone) timeUp(c *Core) {
	if !c.now.After(s.stored.Until) {
		return // the clock was set back
	}
	if delete(c.retired, s.subject()); len(c.retired) == 0 {
		c.retired = map[domain.Subject]*tombstone{} // since a map never shrinks
	}
	c.node.stored.Forgotten = later(c.node.stored.Forgotten, s.stored.Expires)
	c.touch(&c.node)
	move(c, s, containerLife, &s.state, onExpire, "")
}

func (*tombstone) answered(_ *Core, done domain.Done) { unforeseen(done) }

func (s *tombstone) record() domain.Record {
	if s.state == domain.ContainerGone {
		return nil
	}
	return s.stored
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
