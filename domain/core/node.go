package core

import (
	"cmp"
	"slices"
	"time"

	"bobbin/domain"
	"bobbin/domain/internal/lifecycle"
	"bobbin/domain/internal/set"
)

// node is the node's side of its conversation with the ResourceManager.
type node struct {
	work
	nodeFacts
	state    domain.NodeState
	stored   domain.NodeRecord
	capacity domain.Capacity
	labels   labelling

	live set.Set[*container] // every heartbeat lists them all
	owed set.Set[*container] // complete, and not known to have been heard
	sent []*container        // those of them in the heartbeat in flight
	// listed has the statuses of the live, unless one has moved since. Heartbeats share it, so it is never written to.
	listed []domain.ContainerStatus

	contenders set.Set[*container] // queued, or opportunistic and alive
	reshuffled bool                // within a step: the queue needs another look

	grown     []domain.ContainerUpdate // not known to have been heard
	grownSent int                      // how many of them the heartbeat in flight has

	unreportedLogs set.Set[*application] // have a status of their logs that is not known to have been heard
	uploading      set.Set[*application] // need their tokens kept alive

}

type nodeFacts struct {
	Admitted   bool // some ResourceManager has accepted the node
	ManagerID  int64
	ResponseID int32
	News       bool // a completion or a verdict on logs that no heartbeat has carried yet
	// StatusesAccepted says whether the ResourceManager reads the statuses in flight. It reads none from a node that is unhealthy, or just was.
	StatusesAccepted bool `json:"Heeded,omitempty"`
	WasUnhealthy     bool `json:",omitempty"`
	Stopping         bool
	StopTimer        uint64
	Dismissal        string // what the ResourceManager said
	Decommissioned   bool   `json:",omitempty"`
}

var nodeLife = lifecycle.Compile("node",
	from(domain.NodeStarting).To(domain.NodeRegistering, onStart),
	from(domain.NodeRegistering).To(domain.NodeJoined, onAdmit),
	from(domain.NodeJoined).To(domain.NodeRegistering, onResync),
	from(domain.NodeRegistering, domain.NodeJoined).To(domain.NodeDismissed, onDismiss),
	from(domain.NodeJoined).To(domain.NodeLeaving, onLeave),
	from(domain.NodeRegistering, domain.NodeJoined, domain.NodeDismissed, domain.NodeLeaving).To(domain.NodeHalted, onHalt),
)

const (
	defaultInterval  = time.Second
	lastManagerRetry = time.Second
)

func (*node) subject() domain.Subject { return domain.Subject{} }
func (n *node) record() domain.Record { return n.stored }
func (*node) timeUp(*Core)            {}

// act leaves it all to [Core.report], which runs after every other entity.
func (*node) act(*Core) {}

func (n *node) move(c *Core, cause trigger, detail string) {
	move(c, n, nodeLife, &n.state, cause, detail)
}

func (n *node) owe(ct *container) {
	ct.Delivered = false
	n.owed.Add(ct)
	n.News = true
}

// report makes the call to the ResourceManager that is due, if one is.
func (c *Core) report() {
	n := &c.node
	if n.Stopping {
		c.continueStop()
	}
	switch {
	case n.state == domain.NodeRegistering && n.idle() && !c.awaitsProbes():
		c.call(n, domain.Register{Registration: c.registration()})
	case n.state == domain.NodeJoined && !n.busy() && (n.timer == 0 || n.News && n.failures == 0):
		n.timer, n.News = 0, false
		n.sent = nil
		if !c.isStalled() { // or a crash could take the news back
			n.sent = slices.Clone(n.owed.Items())
		}
		n.StatusesAccepted = !n.WasUnhealthy && !c.isUnhealthy()
		n.WasUnhealthy = c.isUnhealthy()
		n.grownSent = len(n.grown)
		logs, keepAlive := n.logNews(!c.isStalled())
		c.call(n, domain.Heartbeat{Report: domain.Report{
			ResponseID: n.ResponseID, Containers: n.heartbeatStatuses(), Usage: c.monitor.Usage, Logs: logs, KeepAlive: keepAlive,
			Health: c.health.verdict, Labels: n.labels.due(c), Grown: slices.Clip(n.grown),
		}})
	}
}

func (n *node) heartbeatStatuses() []domain.ContainerStatus {
	if n.listed != nil && len(n.sent) == 0 {
		return n.listed
	}
	all := statuses(n.live.Items(), n.sent)
	n.listed = slices.Clip(all[:n.live.Len()])
	return all
}

func statuses(live, complete []*container) []domain.ContainerStatus {
	return project(slices.Concat(live, complete), (*container).status)
}

// registration tells all, since the ResourceManager may be one that knows nothing.
func (c *Core) registration() domain.Registration {
	var complete []*container
	for _, ct := range inOrder(c.containers) {
		if ct.state.Complete() {
			complete = append(complete, ct)
			c.node.owe(ct) // it ignores some of those in a registration, so a heartbeat repeats them
		}
	}
	if c.isStalled() { // a crash could take back any news
		complete = nil
	}
	registration := domain.Registration{
		Capacity: c.node.capacity, Containers: statuses(c.node.live.Items(), complete), Logs: c.knownLogs(),
		Health: c.health.verdict, Labels: c.node.labels.Labels,
	}
	c.node.WasUnhealthy, c.node.labels.Told = true, time.Time{} // for all that is known of what it last heard
	for _, a := range inOrder(c.apps) {
		if !a.state.Ended() {
			registration.Apps = append(registration.Apps, a.id)
		}
	}
	return registration
}

func (n *node) answered(c *Core, done domain.Done) {
	switch done.Op {
	case domain.OpRegister:
		c.registered(done)
	case domain.OpHeartbeat:
		c.heartbeatAnswered(done)
	case domain.OpUnregister: // if it failed, the ResourceManager expires the node in time
		c.halt("")
	case domain.OpMeasure:
		c.measured(done)
	case domain.OpWatchTags:
		c.tagsRead(done)
	default:
		unforeseen(done)
	}
}

func (c *Core) registered(done domain.Done) {
	n, admission := &c.node, domain.Register{}.ResultOf(done)
	if !n.knowsReaders() {
		c.wakeUploads()
	}
	switch {
	case done.Err != nil:
		c.retry(n, lastManagerRetry)
	case admission.Rejected:
		n.Decommissioned = admission.Excluded
		c.dismiss("the ResourceManager rejected this node: " + admission.Message)
	default:
		n.Admitted, n.ManagerID = true, admission.ManagerID
		n.ResponseID = 0
		n.stored.ManagerVersion = admission.ManagerVersion
		n.offer(admission.Capacity)
		n.move(c, onAdmit, "")
	}
}

func (c *Core) heartbeatAnswered(done domain.Done) {
	n, orders := &c.node, domain.Heartbeat{}.ResultOf(done)
	switch {
	case done.Err != nil:
		n.WasUnhealthy = n.WasUnhealthy || !n.StatusesAccepted
		c.retry(n, lastManagerRetry)
	case orders.Action == domain.ActionShutdown:
		n.Decommissioned = true
		c.dismiss("the ResourceManager shut this node down: " + orders.Message)
	case orders.Action == domain.ActionResync:
		n.move(c, onResync, orders.Message)
		if c.config.KillOnResync {
			for _, ct := range slices.Clone(n.live.Items()) {
				ct.kill(c, domain.ExitAborted, "Container killed because the ResourceManager restarted without preserving work.")
			}
		}
	default:
		c.delivered()
		c.obey(&orders)
		n.ResponseID, n.failures = orders.ResponseID, 0
		c.sleep(n, cmp.Or(max(orders.Interval, 0), defaultInterval))
	}
}

// delivered notes which completions the ResourceManager now has. After a failure it may have
// none of them: if it had answered the failed heartbeat, it repeats that answer unread.
func (c *Core) delivered() {
	n := &c.node
	if n.failures > 0 {
		n.News = n.News || n.owed.Len()+n.unreportedLogs.Len() > 0
		n.WasUnhealthy = n.WasUnhealthy || !n.StatusesAccepted
		return
	}
	c.logNewsDelivered()
	n.labels.delivered(c.now)
	if !n.StatusesAccepted {
		n.News = n.News || n.owed.Len() > 0 && !c.isUnhealthy()
		return
	}
	n.grown, n.grownSent = n.grown[n.grownSent:], 0
	for _, ct := range n.sent {
		ct.Delivered = true
		n.owed.Remove(ct)
		c.wake(ct)
	}
}

// offer takes the ResourceManager's word for the node's size, if it has one.
func (n *node) offer(capacity *domain.Capacity) {
	if capacity != nil {
		n.capacity, n.reshuffled = *capacity, n.contenders.Len() > 0
	}
}

func (c *Core) obey(orders *domain.Orders) {
	c.node.offer(orders.Capacity)
	for _, update := range orders.Updates {
		if ct := c.containers[update.ID.Subject()]; ct != nil {
			ct.update(c, update)
		}
	}
	if orders.QueueLimit != nil && c.node.contenders.Len() > 0 {
		c.shed(*orders.QueueLimit)
	}
	for _, id := range orders.Kill {
		if ct := c.containers[id.Subject()]; ct != nil {
			ct.kill(c, domain.ExitKilledByManager, "Container killed by the ResourceManager.")
		}
	}
	for _, order := range orders.Signals {
		_ = c.signal(order.Container.App(), order.Container, order.Signal) // there is nobody to refuse
	}
	for _, id := range orders.Forget {
		if ct := c.containers[id.Subject()]; ct != nil {
			ct.Acknowledged = true
			c.wake(ct)
		}
	}
	for _, id := range orders.Finish {
		if a := c.apps[id]; a != nil {
			a.noteOver(c)
			a.finish(c, domain.ExitAppFinished, "Container killed because its application has finished.")
		}
	}
}
