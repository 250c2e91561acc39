package core

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"bobbin/domain"
)

// roomPatience is how long a guaranteed container waits for the opportunistic ones that were killed for it to die.
const roomPatience = 10 * time.Second

// arrive takes a new container in. Until an opportunistic one comes, the ResourceManager alone decides what fits.
func (ct *container) arrive(c *Core) {
	switch rules := c.config.Queue; {
	case !ct.spec.Opportunistic && c.node.contenders.Len() == 0:
		ct.move(c, onAccept, ct.spec.User)
	case ct.spec.Opportunistic && rules.Length <= 0 && !rules.ByResources:
		ct.kill(c, domain.ExitNotScheduled, "This node does not queue opportunistic containers.")
	default:
		ct.since = c.now
		ct.move(c, onQueue, ct.spec.User)
		c.schedule()
		if rules.ByResources {
			rules.Length = 0
		}
		if ct.spec.Opportunistic && ct.state == domain.ContainerQueued && len(c.queuedOpportunists()) > rules.Length {
			ct.kill(c, domain.ExitNotScheduled, "Opportunistic container queue is full.")
		}
	}
}

// byTurn puts guaranteed containers first, and then those that came first.
func byTurn(a, b *container) int {
	switch {
	case a.spec.Opportunistic == b.spec.Opportunistic:
		return cmp.Or(a.since.Compare(b.since), a.id().Compare(b.id()))
	case a.spec.Opportunistic:
		return 1
	default:
		return -1
	}
}

func (c *Core) contendersByTurn(chosen func(*container) bool) []*container {
	found := slices.DeleteFunc(slices.Clone(c.node.contenders.Items()), func(ct *container) bool { return !chosen(ct) })
	slices.SortFunc(found, byTurn)
	return found
}

func (c *Core) queuedOpportunists() []*container {
	return c.contendersByTurn(func(ct *container) bool { return ct.state == domain.ContainerQueued && ct.spec.Opportunistic })
}

// shed ends the newest of the queue, for a ResourceManager that sees shorter ones elsewhere.
func (c *Core) shed(limit int) {
	queued := c.queuedOpportunists()
	for _, ct := range queued[min(max(limit, 0), len(queued)):] {
		ct.kill(c, domain.ExitNotScheduled, fmt.Sprintf("Container dropped from the queue, which the ResourceManager has limited to %d.", limit))
	}
}

// floor is a node's room during one round of scheduling.
type floor struct {
	free    room
	leaving room         // held by opportunistic containers that are being killed
	victims []*container // the other opportunistic ones, newest last
}

func (c *Core) measureFloor() floor {
	f := floor{free: roomOf(c.node.capacity)}
	for _, ct := range c.node.live.Items() {
		if ct.state == domain.ContainerQueued {
			continue
		}
		f.free = f.free.minus(roomOf(ct.spec.Capacity))
		if ct.spec.Opportunistic && ct.outcome != nil {
			f.leaving = f.leaving.plus(roomOf(ct.spec.Capacity))
		}
	}
	f.victims = c.contendersByTurn(func(ct *container) bool { return ct.state != domain.ContainerQueued && ct.outcome == nil })
	return f
}

// evictUntil kills the newest opportunistic containers until there will be enough room, or none is left.
func (f *floor) evictUntil(c *Core, enough func(room) bool) {
	for len(f.victims) > 0 && !enough(f.free.plus(f.leaving)) {
		ct := f.victims[len(f.victims)-1]
		f.victims = f.victims[:len(f.victims)-1]
		ct.kill(c, domain.ExitNotScheduled, "Container killed to make room for a guaranteed container.")
		if ct.state.Complete() {
			f.free = f.free.plus(roomOf(ct.spec.Capacity))
		} else {
			f.leaving = f.leaving.plus(roomOf(ct.spec.Capacity))
		}
	}
}

// schedule lets in the queued containers that fit, in turn. A guaranteed one never waits for another guaranteed one.
func (c *Core) schedule() {
	f := c.measureFloor()
	// Promotions and growth can overcommit the node. Many clusters do not count vcores, so only memory kills for that.
	f.evictUntil(c, func(free room) bool { return free.memoryMB >= 0 })
	for _, ct := range c.contendersByTurn(func(ct *container) bool { return ct.state == domain.ContainerQueued }) {
		need := roomOf(ct.spec.Capacity)
		if ct.spec.Opportunistic && !roomOf(c.node.capacity).holds(need) { // or it would hold up all behind it
			ct.kill(c, domain.ExitNotScheduled, "The opportunistic container is larger than this node.")
			continue
		}
		if !ct.spec.Opportunistic {
			f.evictUntil(c, func(free room) bool { return free.holds(need) })
		} else if !f.free.holds(need) {
			break
		}
		if f.free.holds(need) || f.leaving == (room{}) {
			ct.dequeue(c)
		} else if ct.timer == 0 {
			c.sleep(ct, roomPatience)
		}
		f.free = f.free.minus(need)
	}
	c.node.reshuffled = false
}

func (ct *container) dequeue(c *Core) {
	ct.since = c.now
	ct.move(c, onDequeue, "")
}
