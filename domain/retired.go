package domain

import (
	"time"

	"bobbin/domain/internal/container"
)

// tombstone is all that is kept of a retired container, of which a busy node has many.
type tombstone struct {
	until time.Time
	timer uint64
}

// retire keeps only the id, until the token has expired and a late stop is unlikely.
func (t *task) retire(c *Core) {
	if remembered := c.now.Add(c.config.RememberStopped); remembered.After(t.spec.Expires) {
		t.spec.Expires = remembered
	}
	t.move(c, container.Retire, "")
	delete(c.containers, t.spec.ID)
	c.keepRetired(t.spec.ID, t.spec.Expires)
}

func (c *Core) keepRetired(id ContainerID, until time.Time) {
	c.retired[id] = tombstone{until: until, timer: c.setTimer(id.Subject(), until.Sub(c.now)+time.Millisecond)}
}

func (c *Core) expireRetired(id ContainerID, timer uint64) {
	switch stone := c.retired[id]; {
	case stone.timer != timer:
	case c.now.After(stone.until):
		delete(c.retired, id)
		t := &task{state: container.Retired, spec: ContainerSpec{ID: id}}
		t.move(c, container.Expire, "")
	default: // the clock was set back, so the token is still good
		c.keepRetired(id, stone.until)
	}
}
