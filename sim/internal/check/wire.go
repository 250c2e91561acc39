package check

import (
	"slices"

	"bobbin/domain"
	"bobbin/ports"
	"bobbin/sim/internal/fault"
)

// Called tells of a call that has reached the node.
func (n *Node) Called(op fault.Op, id domain.ContainerID, secrets *ports.LaunchContext, signal domain.Signal) {
	switch c := n.container(id); {
	case op == fault.Start:
		if c.node == nil {
			c.firstMapping = max(len(n.mappings)-1, 0)
		}
		if c.forgotten && n.clockIsWrong && n.store.Records[id.Subject()] == nil { // the node may take it for a new one
			c.reported = false
		}
		c.node, c.secrets = n, secrets
		n.offered(c)
	case op == fault.Stop:
		c.excuses |= stopAsked
	case signal == domain.SignalKill:
		c.excuses |= forceAsked
	case signal == domain.SignalTerminate:
		c.excuses |= termAsked
	}
}

// Replied judges the node's answer to a call.
func (n *Node) Replied(op fault.Op, id domain.ContainerID, reply *domain.Reply) {
	switch c := n.container(id); {
	case reply.Refusal != nil:
		if op != fault.Enrol && reply.Refusal.Reason == domain.RefusedUnknown && c.acknowledged && !c.heard {
			n.Fail(Once, "the node acknowledged %s, and now does not know it", id)
		}
	case op == fault.Start && c.acknowledged:
		n.Fail(Once, "the node acknowledged %s twice", id)
	case op == fault.Start:
		c.acknowledged = true
		if !c.heard {
			c.unheardAt, n.unheard = len(n.unheard), append(n.unheard, c)
		}
	case op == fault.Stop:
		c.excuses |= stopAcknowledged
	case reply.Status != nil:
		n.stated(reply.Status)
	}
}

// Issued judges an effect at the moment when the node commits itself to it.
func (n *Node) Issued(effect domain.Call) {
	n.calling(effect)
	if len(n.streaks) > 0 {
		n.pacing(effect)
	}
	switch e := effect.(type) {
	case domain.Heartbeat:
		n.reporting(e.Report.Containers)
		n.telling(e.Report.Logs)
		if n.unhealthy = e.Report.Health != nil && e.Report.Health.Unhealthy; n.unhealthy && !n.ailed {
			n.Fail(Health, "the node says that it is unhealthy, though its host has had no fault: %s", e.Report.Health.Report)
		}
	case domain.Register:
		n.reporting(e.Registration.Containers)
		n.retelling(e.Registration.Logs)
	case domain.Launch:
		if c := n.container(e.Container); c.excuses&stopAcknowledged != 0 {
			n.Fail(Once, "%s is launched after its stop was acknowledged", e.Container)
		}
		if e.GPUs != nil || e.Capacity.Others != "" {
			n.leasing(&e)
		}
	case domain.Publish:
		n.uploads = append(n.uploads, e.Entry)
	case domain.SendSignal:
		if c := n.container(e.Container); e.Signal == domain.SignalKill {
			n.killing(c)
		} else if e.Signal == domain.SignalTerminate {
			c.termed = true
		}
	}
}

func (n *Node) killing(c *container) {
	g := n.host.Group(c.id)
	if g == nil && n.isOverDiskLimit(c.id) { // a launch that was cut short has written that
		c.excuses |= filled
	}
	if c.excuses&^(codeLost|termAsked) == 0 && !c.isBetweenRuns() && (c.group == nil || !c.group.HasEnded()) {
		n.Fail(Status, "%s is killed for no reason", c.id)
	}
	if g == nil || g == c.killed {
		return
	}
	c.killed = g
	switch waited := n.agenda.Now() - g.WarnedAt; {
	case !g.Alive() || c.excuses&(forceAsked|launchFailed|filled) != 0 || c.forgotten:
	case g.Warned && waited < n.config.KillGrace:
		n.Fail(Grace, "%s is killed after only %s to finish", c.id, waited)
	case !c.termed && !n.ailed: // a store that stalls may hold a TERM back until a crash loses it
		n.Fail(Grace, "%s is killed without a TERM", c.id)
	}
}

// reporting requires every container that the ResourceManager would otherwise declare lost.
func (n *Node) reporting(statuses []domain.ContainerStatus) {
	listed := 0
	for i := range statuses {
		if c := n.stated(&statuses[i]); c.acknowledged && !c.heard {
			listed++
		}
	}
	if listed == len(n.unheard) || n.contact.stalled { // the ResourceManager reads none from a node that is unhealthy
		return
	}
	for _, c := range n.unheard {
		if !slices.ContainsFunc(statuses, func(s domain.ContainerStatus) bool { return s.ID == c.id }) {
			n.Fail(Once, "the node leaves %s out of a report, though the ResourceManager has not heard it end", c.id)
		}
	}
}

func (n *Node) stated(status *domain.ContainerStatus) *container {
	c := n.container(status.ID)
	c.version = status.Version
	switch complete, code := status.Phase == domain.PhaseComplete, status.Outcome.Status; {
	case c.reported && !complete:
		n.Fail(Status, "%s was reported complete, and now as %s", c.id, status.Phase)
	case c.reported && code != c.status:
		n.Fail(Status, "%s was reported with status %d, and now with %d", c.id, c.status, code)
	case c.reported || !complete:
	case c.group != nil && c.group.Alive():
		n.Fail(Status, "%s is reported complete while it has a process", c.id)
	case !c.explains(code):
		n.Fail(Status, "%s is reported with status %d, which nothing that happened explains", c.id, code)
	default:
		if c.owedGPUs {
			n.owingGPUs(c, &status.Outcome)
		}
		c.reported, c.status, c.group, c.killed, c.secrets = true, code, nil, nil, nil
	}
	return c
}

var excusedStatuses = map[domain.ExitStatus]excuse{
	domain.ExitKilledByMaster:  stopAsked,
	domain.ExitKilledByManager: killOrdered,
	domain.ExitAppFinished:     appFinished,
	domain.ExitAborted:         nodeAborted,
	domain.ExitForcedKill:      forceAsked | filled,
	domain.ExitOverMemory:      overLimit,
	domain.ExitExcessLogs:      overLogs,
	domain.ExitNotScheduled:    opportunistic,
	domain.ExitLost:            codeLost,
	domain.ExitLaunchFailed:    launchFailed,
	domain.ExitDisksFailed:     launchFailed,
}

func (c *container) explains(status domain.ExitStatus) bool {
	switch {
	case c.group != nil && c.group.Wrote && status == domain.ExitStatus(c.group.Code):
		return !c.group.Terminated || c.excuses&termAsked != 0 // the reason for a kill replaces its code
	case c.excuses&excusedStatuses[status] != 0:
		return true
	case c.isBetweenRuns() && status == domain.ExitAborted: // its next run's download, or its wish for GPUs, has met the node's want
		return c.node.ailed || c.node.wanting || c.asksGPUs
	default:
		return !c.ran && status == domain.ExitAborted || (!c.ran || c.isBetweenRuns()) && status == domain.ExitInvalid
	}
}

// Heard tells of a status that the ResourceManager has read.
func (c *Checker) Heard(status *domain.ContainerStatus) {
	if status.Phase != domain.PhaseComplete {
		return
	}
	seen := c.container(status.ID)
	if seen.heard {
		return
	}
	seen.heard = true
	if seen.acknowledged {
		list := seen.node.unheard
		last := list[len(list)-1]
		list[seen.unheardAt], last.unheardAt = last, seen.unheardAt
		seen.node.unheard = list[:len(list)-1]
	}
}

// Told notes what an event gives the node reason to do.
func (n *Node) Told(event domain.Event) {
	switch e := event.(type) {
	case domain.Done:
		if e.Err != nil || len(n.streaks) > 0 {
			n.countFailure(&e)
		}
		n.answered(&e)
	case domain.StoreStalled:
		n.contact.stalled = e.Err != ""
	case domain.StopRequested:
		if !n.config.Recover || !n.config.Supervised {
			n.stopping()
		}
	}
}

func (n *Node) answered(done *domain.Done) {
	if done.Op == domain.OpRegister {
		n.contact.answered(n.agenda.Now(), 0)
	}
	switch {
	case done.Op == domain.OpHeartbeat:
		orders := domain.Heartbeat{}.ResultOf(*done)
		n.contact.answered(n.agenda.Now(), orders.Interval)
		if orders.Capacity != nil {
			n.config.Capacity = *orders.Capacity
		}
		if done.Err == nil {
			n.ordered(&orders)
		}
	case done.Op == domain.OpPublish:
		n.uploads = slices.DeleteFunc(n.uploads, func(entry domain.CacheEntry) bool { return entry.ID.Subject() == done.Subject })
	case done.Op == domain.OpFetch:
		n.wanting = n.wanting || done.FailedAs(domain.Shortage) || done.FailedAs(domain.Cramped)
	case done.Err != nil:
		n.failed(*done)
	case done.Op == domain.OpRegister && domain.Register{}.ResultOf(*done).Rejected:
		n.contact.sentAway = domain.Register{}.ResultOf(*done).Excluded
		n.stopping()
	case done.Op == domain.OpWatchTags:
		n.mappings = append(n.mappings, domain.WatchTags{}.ResultOf(*done).Mapping)
	}
}

// Halted judges how a node's process ends by itself.
func (n *Node) Halted(err error) {
	if domain.Decommissioned.Marks(err) && !n.contact.sentAway {
		n.Fail(Halt, "the node would not be restarted, although no ResourceManager has sent it away: %v", err)
	}
}

func (n *Node) ordered(orders *domain.Orders) {
	for _, id := range orders.Kill {
		n.container(id).excuses |= killOrdered
	}
	for _, update := range orders.Updates {
		n.Updating(update)
	}
	for _, order := range orders.Signals {
		n.Called(fault.Signal, order.Container, nil, order.Signal)
	}
	for _, app := range orders.Finish {
		delete(n.active, app)
		n.serveOnlyActive()
		for _, c := range n.open {
			if c.id.App() == app {
				c.excuses |= appFinished
			}
		}
	}
	switch {
	case orders.Action == domain.ActionShutdown:
		n.contact.sentAway = true
		n.stopping()
	case orders.Action == domain.ActionResync && n.config.KillOnResync:
		n.excuseAll(nodeAborted)
	}
}
