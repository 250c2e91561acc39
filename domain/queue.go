package domain

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"bobbin/domain/internal/container"
)

// roomPatience is how long a guaranteed container waits for the opportunistic ones that were killed for it to die.
const roomPatience = 10 * time.Second

// arrive takes a new container in. Until an opportunistic one comes, the ResourceManager alone decides what fits.
func (t *task) arrive(c *Core) {
	switch rules := c.config.Queue; {
	case !t.spec.Opportunistic && c.node.contenders.Len() == 0:
		t.move(c, container.Accept, t.spec.User)
	case t.spec.Opportunistic && rules.Length <= 0 && !rules.ByResources:
		t.kill(c, ExitNotScheduled, "This node does not queue opportunistic containers.")
	default:
		t.since = c.now
		t.move(c, container.Queue, t.spec.User)
		c.schedule()
		if rules.ByResources {
			rules.Length = 0
		}
		if t.spec.Opportunistic && t.state == container.Queued && len(c.queuedOpportunists()) > rules.Length {
			t.kill(c, ExitNotScheduled, "Opportunistic container queue is full.")
		}
	}
}

// byTurn puts guaranteed containers first, and then those that came first.
func byTurn(a, b *task) int {
	if a.spec.Opportunistic != b.spec.Opportunistic {
		return map[bool]int{true: 1, false: -1}[a.spec.Opportunistic]
	}
	return cmp.Or(a.since.Compare(b.since), a.id().Compare(b.id()))
}

func (c *Core) contendersByTurn(chosen func(*task) bool) []*task {
	found := slices.DeleteFunc(slices.Clone(c.node.contenders.Items()), func(t *task) bool { return !chosen(t) })
	slices.SortFunc(found, byTurn)
	return found
}

func (c *Core) queuedOpportunists() []*task {
	return c.contendersByTurn(func(t *task) bool { return t.state == container.Queued && t.spec.Opportunistic })
}

// shed ends the newest of the queue, for a ResourceManager that sees shorter ones elsewhere.
func (c *Core) shed(limit int) {
	queued := c.queuedOpportunists()
	for _, t := range queued[min(max(limit, 0), len(queued)):] {
		t.kill(c, ExitNotScheduled, fmt.Sprintf("Container dropped from the queue, which the ResourceManager has limited to %d.", limit))
	}
}

// floor is a node's room during one round of scheduling.
type floor struct {
	free    room
	leaving room    // held by opportunistic containers that are being killed
	victims []*task // the other opportunistic ones, newest last
}

func (c *Core) measureFloor() floor {
	f := floor{free: c.node.capacity.room()}
	for _, t := range c.node.live.Items() {
		if t.state == container.Queued {
			continue
		}
		if f.free = f.free.minus(t.spec.Capacity.room()); t.spec.Opportunistic && t.outcome != nil {
			f.leaving = f.leaving.plus(t.spec.Capacity.room())
		}
	}
	f.victims = c.contendersByTurn(func(t *task) bool { return t.state != container.Queued && t.outcome == nil })
	return f
}

// evictUntil kills the newest opportunistic containers until there will be enough room, or none is left.
func (f *floor) evictUntil(c *Core, enough func(room) bool) {
	for len(f.victims) > 0 && !enough(f.free.plus(f.leaving)) {
		t := f.victims[len(f.victims)-1]
		f.victims = f.victims[:len(f.victims)-1]
		if t.kill(c, ExitNotScheduled, "Container killed to make room for a guaranteed container."); t.state.Complete() {
			f.free = f.free.plus(t.spec.Capacity.room())
		} else {
			f.leaving = f.leaving.plus(t.spec.Capacity.room())
		}
	}
}

// schedule lets in the queued containers that fit, in turn. A guaranteed one never waits for another guaranteed one.
func (c *Core) schedule() {
	f := c.measureFloor()
	// Promotions and growth can overcommit the node. Many clusters do not count vcores, so only memory kills for that.
	f.evictUntil(c, func(free room) bool { return free.memoryMB >= 0 })
	for _, t := range c.contendersByTurn(func(t *task) bool { return t.state == container.Queued }) {
		need := t.spec.Capacity.room()
		if t.spec.Opportunistic && !c.node.capacity.room().holds(need) { // or it would hold up all behind it
			t.kill(c, ExitNotScheduled, "The opportunistic container is larger than this node.")
			continue
		}
		if !t.spec.Opportunistic {
			f.evictUntil(c, func(free room) bool { return free.holds(need) })
		} else if !f.free.holds(need) {
			break
		}
		if f.free.holds(need) || f.leaving == (room{}) {
			t.dequeue(c)
		} else if t.timer == 0 {
			c.sleep(t, roomPatience)
		}
		f.free = f.free.minus(need)
	}
	c.node.reshuffled = false
}

func (t *task) dequeue(c *Core) {
	t.since = c.now
	t.move(c, container.Dequeue, "")
}
