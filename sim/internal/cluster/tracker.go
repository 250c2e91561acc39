package cluster

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"bobbin/domain"
	"bobbin/sim/internal/fault"
)

// Node is the ResourceManager's view of one node, and that node's [ports.ResourceManager].
type Node struct {
	fault.Mishap
	// Excluded makes the ResourceManager shut the node down.
	Excluded bool
	// Logs has the last that it has heard of each application's.
	Logs map[domain.AppID]domain.LogReport
	// Health and Labels are as last heard. Confirmed counts the increases that it has been told of.
	Health    domain.Health
	Labels    domain.Labels
	Confirmed int

	manager    *Manager
	index      int
	registered bool
	lastHeard  time.Duration
	last       domain.Orders // the last answer, for a heartbeat that is repeated
	pending    domain.Orders // sent once, with the next answer
	apps       []*App
	allocated  []*Container
	seen       []domain.ContainerID // running, as far as heartbeats have said
}

var errDown = errors.New("connection refused")

// receive reports whether a request gets through, and the error that its caller sees.
func (n *Node) receive() (bool, error) {
	_, arrives, err := n.Outcome()
	if n.manager.isDown() {
		return false, errDown
	}
	return arrives, err
}

// Register implements [ports.ResourceManager].
func (n *Node) Register(_ context.Context, registration domain.Registration) (domain.Admission, error) {
	m := n.manager
	arrives, err := n.receive()
	switch {
	case !arrives:
		return domain.Admission{}, err
	case n.Excluded:
		return domain.Admission{Rejected: true, Excluded: true, Message: "the host is excluded"}, err
	}
	if n.registered && len(registration.Apps) == 0 {
		n.remove()
	}
	if !n.registered { // Hadoop reads none from a node that only reconnects
		n.readLogs(registration.Logs)
	}
	n.registered, n.lastHeard, n.last = true, m.agenda.Now(), domain.Orders{}
	n.Labels = registration.Labels
	for _, id := range registration.Apps {
		n.hasApp(id)
	}
	// What a registration says of containers is left unread, as Hadoop does for a node that has no running application.
	n.lose(func(c *Container) bool {
		listed := slices.ContainsFunc(registration.Containers, func(s domain.ContainerStatus) bool { return s.ID == c.Spec.ID })
		return !listed && c.Spec.ManagerID != m.id()
	})
	return domain.Admission{ManagerID: m.id(), ManagerVersion: m.Version}, err
}

// Heartbeat implements [ports.ResourceManager].
func (n *Node) Heartbeat(_ context.Context, report domain.Report) (domain.Orders, error) {
	m := n.manager
	arrives, err := n.receive()
	switch {
	case !arrives:
		return domain.Orders{}, err
	case n.Excluded:
		n.remove()
		return domain.Orders{Action: domain.ActionShutdown, Message: "the host is excluded"}, err
	case !n.registered:
		return domain.Orders{Action: domain.ActionResync, Message: "the node is not known"}, err
	case following(report.ResponseID) == n.last.ResponseID:
		return n.last, err
	case report.ResponseID != n.last.ResponseID:
		n.remove()
		return domain.Orders{Action: domain.ActionResync, Message: "the node is too far behind"}, err
	}
	n.lastHeard = m.agenda.Now()
	n.last, n.pending = n.pending, domain.Orders{}
	n.last.ResponseID, n.last.Interval = following(report.ResponseID), m.settings.Heartbeat
	heeded := n.heedsReport(&report)
	for i := range report.Containers {
		if heeded {
			n.read(&report.Containers[i])
		} else {
			n.hasApp(report.Containers[i].ID.App()) // Hadoop has known that since it handed the container out
		}
	}
	if n.readLogNews(&report, heeded); heeded {
		n.Confirmed += len(report.Grown)
		m.schedule(n)
	}
	return n.last, err
}

// Unregister implements [ports.ResourceManager].
func (n *Node) Unregister(context.Context) error {
	arrives, err := n.receive()
	if arrives {
		n.remove()
	}
	return err
}

func following(responseID int32) int32 { return (responseID + 1) & math.MaxInt32 }

func (n *Node) read(status *domain.ContainerStatus) {
	m, id := n.manager, status.ID
	m.witness.Heard(status)
	n.hasApp(id.App())
	switch at := slices.IndexFunc(n.seen, func(seen domain.ContainerID) bool { return seen.Seq == id.Seq }); {
	case status.Phase == domain.PhaseComplete:
		if at >= 0 {
			n.seen = slices.Delete(n.seen, at, at+1)
		}
		if c := m.Container(id); c != nil && !c.Ended {
			m.tellMaster(c, status.Outcome)
		} else {
			n.pending.Forget = append(n.pending.Forget, id)
		}
	case at < 0:
		n.seen = append(n.seen, id)
		if c := m.Container(id); c == nil || c.Ended {
			n.pending.Kill = append(n.pending.Kill, id)
		}
	}
}

// hasApp notes that an application has something on the node, or orders it cleaned up.
func (n *Node) hasApp(id domain.AppID) {
	switch app := n.manager.app(id); {
	case slices.Contains(n.apps, app): // so it has not ended
	case app == nil || app.Ended:
		if !slices.Contains(n.pending.Finish, id) {
			n.pending.Finish = append(n.pending.Finish, id)
		}
	default:
		n.apps, app.nodes = append(n.apps, app), append(app.nodes, n)
	}
}

func (n *Node) forget() {
	n.registered, n.pending, n.apps, n.seen, n.Health = false, domain.Orders{}, nil, nil, domain.Health{}
}

func (n *Node) remove() {
	n.forget()
	n.lose(func(*Container) bool { return true })
}

// lose gives up on containers, at no blame to their applications.
func (n *Node) lose(lost func(*Container) bool) {
	for _, c := range slices.Clone(n.allocated) {
		if lost(c) {
			n.manager.end(c, domain.Outcome{Status: domain.ExitAborted, Diagnostics: "Container released on a lost node"})
		}
	}
}
