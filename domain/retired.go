package domain

import (
	"time"

	"bobbin/domain/internal/container"
)

// tombstone is all that is kept of a retired container, of which a busy node has many.
type tombstone struct {
	expires, until time.Time
	timer          uint64
}

// retire keeps only the id, until the token has expired and a late stop is unlikely.
func (t *task) retire(c *Core) {
	t.retiredUntil = later(t.spec.Expires, c.now.Add(c.config.RememberStopped))
	t.move(c, container.Retire, "")
	delete(c.containers, t.spec.ID)
	c.keepRetired(RetiredRecord{ID: t.spec.ID, Expires: t.spec.Expires, Until: t.retiredUntil})
}

func (c *Core) keepRetired(r RetiredRecord) {
	c.retired[r.ID] = r.tombstone(c.setTimer(r.ID.Subject(), r.Until.Sub(c.now)+time.Millisecond))
}

func (c *Core) expireRetired(id ContainerID, timer uint64) {
	switch stone := c.retired[id]; {
	case stone.timer != timer:
	case c.now.After(stone.until):
		delete(c.retired, id)
		c.node.stored.Forgotten = later(c.node.stored.Forgotten, stone.expires)
		c.touch(&c.node)
		t := &task{state: container.Retired, spec: ContainerSpec{ID: id}}
		t.move(c, container.Expire, "")
	default: // the clock was set back
		c.keepRetired(stone.record(id))
	}
}

func (r RetiredRecord) tombstone(timer uint64) tombstone {
	return tombstone{expires: r.Expires, until: r.Until, timer: timer}
}

func (s tombstone) record(id ContainerID) RetiredRecord {
	return RetiredRecord{ID: id, Expires: s.expires, Until: s.until}
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
