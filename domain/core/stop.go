package core

import (
	"fmt"

	"bobbin/domain"
)

func (c *Core) beginStop() {
	switch n := &c.node; {
	case n.Stopping:
	case n.state == domain.NodeStarting:
		c.do(domain.Halt{})
		n.state = domain.NodeHalted // without a write, since the records have not been read
	case c.config.Recover && c.config.Supervised:
		c.halt("")
	default:
		c.drain()
	}
}

func (c *Core) dismiss(why string) {
	c.node.Dismissal = why
	c.node.move(c, onDismiss, why)
	if !c.node.Stopping {
		c.drain()
	}
}

// drain ends all work, so that a stopped node leaves only logs and caches.
func (c *Core) drain() {
	c.node.Stopping = true
	c.node.StopTimer = c.setTimer(domain.Subject{}, c.config.StopTimeout)
	for _, a := range inOrder(c.apps) {
		a.finish(c, domain.ExitAborted, "Container killed because its node is stopping.")
	}
	c.wakeUploads()
	for _, r := range inOrder(c.caches.byID) {
		r.abandonUpload(c)
	}
}

// continueStop takes the next step of a stop.
func (c *Core) continueStop() {
	n := &c.node
	switch {
	case n.state == domain.NodeHalted || n.state == domain.NodeLeaving:
	case c.isUnfinished():
	case n.state != domain.NodeJoined || n.failures > 0: // nobody to say goodbye to
		c.halt(n.Dismissal)
	case n.busy() || n.owed.Len() > 0 && !c.isUnhealthy() || n.hasLogNews(): // a heartbeat goes first
	default:
		n.move(c, onLeave, "")
		c.call(n, domain.Unregister{})
	}
}

// isUnfinished reports whether an entity still has work to do on the host.
func (c *Core) isUnfinished() bool {
	for _, a := range c.apps {
		if !a.atRest(c) {
			return true
		}
	}
	for _, l := range c.pool.byUID {
		if l.state != domain.LeaseQuarantined {
			return true
		}
	}
	for _, r := range c.caches.byID {
		if r.state != domain.ResourceReady && !r.isStranded(c) {
			return true
		}
	}
	return false
}

// atRest reports whether the application waits only for time, a ResourceManager or a remote store that has failed it.
func (a *application) atRest(c *Core) bool {
	return a.state == domain.AppRetained && (a.logs.Untold || a.retainedFor(c) > 0) || a.state == domain.AppUploading && a.failures > 0
}

func (c *Core) stopTimedOut() {
	why := c.node.Dismissal
	if c.isUnfinished() {
		why = fmt.Sprintf("stopped after %s with cleanup unfinished (%d containers still alive); the next start finishes it",
			c.config.StopTimeout, c.node.live.Len())
	}
	c.halt(why)
}

func (c *Core) halt(why string) {
	c.node.move(c, onHalt, why)
	c.do(domain.Halt{Err: why, Decommissioned: c.node.Decommissioned && why == c.node.Dismissal}) // unfinished work is worth a restart
}
