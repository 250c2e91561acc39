package cluster

import (
	"time"

	"bobbin/domain"
	"bobbin/sim/internal/fault"
)

// Network carries an application's calls to the nodes.
type Network interface {
	// Send makes one attempt at a call. It may not end it before it returns.
	Send(call *Call)
	// Exit ends a container's command from within.
	Exit(c *Container)
}

// Errand is what one of an application's calls asks.
type Errand struct {
	Op       fault.Op
	Signal   domain.Signal
	Update   *domain.ContainerUpdate
	Revision *Revision
}

// Call is an errand to a container's node, through all its attempts.
type Call struct {
	Errand
	Container *Container

	manager  *Manager
	attempts int
}

// Hadoop's clients retry a node for three minutes.
const (
	callRetry    = time.Second
	callAttempts = 180
)

// Call is the application calling the container's node. A container whose start fails is given up.
func (m *Manager) Call(c *Container, errand Errand) {
	(&Call{Errand: errand, Container: c, manager: m}).Fire()
}

// Fire makes the next attempt.
func (c *Call) Fire() {
	c.attempts++
	c.manager.network.Send(c)
}

// Answered ends an attempt with the node's word.
func (c *Call) Answered(refusal *domain.RefusalError) {
	switch c.Container.Refusal = refusal; {
	case refusal == nil && c.Op == fault.Start && c.Container.Ended:
		c.manager.Nodes[c.Container.Node].hasApp(c.Container.app.ID) // Hadoop has known that since it handed the container out
	case refusal == nil:
	case refusal.Reason == domain.RefusedNotReady:
		c.Unanswered()
	default:
		c.giveUp()
	}
}

// Unanswered ends an attempt whose connection has failed.
func (c *Call) Unanswered() {
	if c.attempts < callAttempts {
		c.manager.agenda.Add(callRetry, c)
	} else {
		c.giveUp()
	}
}

func (c *Call) giveUp() {
	if c.Op == fault.Start && c.Container.app.Job != nil {
		c.manager.Release(c.Container, domain.Outcome{Status: domain.ExitLaunchFailed, Diagnostics: "The start failed"})
	}
}
