package cluster

import (
	"slices"
	"time"

	"bobbin/domain"
	"bobbin/ports"
	"bobbin/sim/internal/agenda"
	"bobbin/sim/internal/host"
)

// Container is one allocation.
type Container struct {
	Node    int
	Spec    domain.ContainerSpec
	Secrets ports.LaunchContext
	Program host.Program
	// Refusal is the node's last, if any.
	Refusal *domain.RefusalError
	// Ended means that its application has heard so, or has given it up.
	Ended bool

	app       *App
	allocated time.Duration
	version   int32
	revisions []*Revision
}

// App returns its application.
func (c *Container) App() *App { return c.app }

// Allocate grants a container on a node, whether or not there is room.
func (m *Manager) Allocate(app *App, node int, program host.Program, resources []domain.ResourceRequest) *Container {
	now := agenda.WallClock(m.agenda.Now())
	c := &Container{Node: node, Program: program, app: app, allocated: m.agenda.Now(), Spec: domain.ContainerSpec{
		ID:   domain.ContainerID{Attempt: domain.AttemptID{App: app.ID, Seq: 1}, Seq: int64(len(m.containers) + 1)},
		User: app.User, Capacity: domain.Capacity{MemoryMB: 1024, VCores: 1}, Created: now,
		ManagerID: m.id(), Expires: m.tokenExpiry(), Resources: resources, App: app.Spec,
	}}
	c.Secrets.Credentials = app.token
	m.containers = append(m.containers, c)
	m.Nodes[node].allocated = append(m.Nodes[node].allocated, c)
	return c
}

func (m *Manager) tokenExpiry() time.Time {
	return agenda.WallClock(m.agenda.Now() + m.settings.TokenLife)
}

// Container returns nil for one that was never allocated, or was a job's and has ended.
func (m *Manager) Container(id domain.ContainerID) *Container {
	if id.Seq < 1 || id.Seq > int64(len(m.containers)) {
		return nil
	}
	return m.containers[id.Seq-1]
}

// Signal passes a user's signal on to a container's node.
func (m *Manager) Signal(c *Container, signal domain.Signal) {
	n := m.Nodes[c.Node]
	n.pending.Signals = append(n.pending.Signals, domain.SignalOrder{Container: c.Spec.ID, Signal: signal})
}

// Release takes a container away from its application, and has its node kill it.
func (m *Manager) Release(c *Container, outcome domain.Outcome) {
	if c.Ended {
		return
	}
	n := m.Nodes[c.Node]
	n.pending.Kill = append(n.pending.Kill, c.Spec.ID)
	m.end(c, outcome)
}

// tellMaster passes on a completion with the application's next heartbeat, which a fail-over forestalls.
func (m *Manager) tellMaster(c *Container, outcome domain.Outcome) {
	epoch := m.epoch
	m.agenda.After(m.settings.Heartbeat/2, func() {
		if m.epoch == epoch {
			n := m.Nodes[c.Node]
			n.pending.Forget = append(n.pending.Forget, c.Spec.ID)
			m.end(c, outcome)
		}
	})
}

func (m *Manager) end(c *Container, outcome domain.Outcome) {
	if c.Ended {
		return
	}
	c.Ended = true
	n := m.Nodes[c.Node]
	n.allocated = slices.DeleteFunc(n.allocated, func(other *Container) bool { return other == c })
	if job := c.app.Job; job != nil {
		m.containers[c.Spec.ID.Seq-1] = nil
		job.containerEnded(m, c, outcome.Status)
	}
}
