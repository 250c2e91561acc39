package cluster

import (
	"cmp"

	"bobbin/domain"
	"bobbin/ports"
	"bobbin/sim/internal/fault"
	"bobbin/sim/internal/host"
)

// Revision is a change to a container, with the program that it may bring.
type Revision struct {
	domain.Revision
	Secrets ports.LaunchContext
	Program host.Program
}

// Revise has the application ask for a change.
func (m *Manager) Revise(c *Container, revision *Revision) {
	revision.Container, revision.Secrets.Credentials = c.Spec.ID, c.Secrets.Credentials
	c.revisions = append(c.revisions, revision)
	m.Call(c, Errand{Op: fault.Revise, Revision: revision})
}

// Runs returns what a launch context of the container does and asks for, and whether it has had any revision.
func (c *Container) Runs(secrets *ports.LaunchContext) (_ host.Program, _ []domain.ResourceRequest, revised bool) {
	for _, revision := range c.revisions {
		if &revision.Secrets == secrets {
			return revision.Program, revision.Resources, true
		}
	}
	return c.Program, c.Spec.Resources, len(c.revisions) > 0
}

// Update issues a container's next token. Either a heartbeat's answer or the application brings it to the node.
func (m *Manager) Update(c *Container, capacity domain.Capacity, opportunistic, viaManager bool) {
	c.version++
	update := domain.ContainerUpdate{
		ID: c.Spec.ID, Version: c.version, Capacity: capacity, Opportunistic: opportunistic,
		ManagerID: m.id(), Expires: m.tokenExpiry(),
	}
	if n := m.Nodes[c.Node]; viaManager {
		n.pending.Updates = append(n.pending.Updates, update)
	} else {
		m.Call(c, Errand{Op: fault.Update, Update: &update})
	}
}

// Instruct has the next heartbeat's answer carry the node's new size or the limit of its queue, whichever is not nil.
func (n *Node) Instruct(capacity *domain.Capacity, queueLimit *int) {
	n.pending.Capacity, n.pending.QueueLimit = cmp.Or(capacity, n.pending.Capacity), cmp.Or(queueLimit, n.pending.QueueLimit)
}

// heedsReport reads what a heartbeat says of the node itself, and reports whether the rest is read too.
func (n *Node) heedsReport(report *domain.Report) bool {
	was := n.Health.Unhealthy
	if n.Health = (domain.Health{}); report.Health != nil {
		n.Health = *report.Health
	}
	if report.Labels != nil {
		n.Labels = *report.Labels
	}
	if n.Health.Unhealthy && !was {
		for len(n.allocated) > 0 {
			n.hasApp(n.allocated[0].Spec.ID.App()) // Hadoop has known that since it handed the container out
			n.manager.Release(n.allocated[0], domain.Outcome{Status: domain.ExitAborted, Diagnostics: "Container released on an unhealthy node"})
		}
	}
	return !was && !n.Health.Unhealthy
}
