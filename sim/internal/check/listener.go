package check

import (
	"slices"

	"bobbin/domain"
	"bobbin/domain/notice"
)

// Listener is one life of the JVM of a node's Java services, which knows only what it is told.
type Listener struct {
	node   *Node
	live   []domain.ContainerID
	joined []domain.AppID
	// returned has those that joined while the store still had the end of an earlier visit.
	returned []domain.AppID
}

// NewListener returns one that has been told nothing.
func (n *Node) NewListener() *Listener { return &Listener{node: n} }

// Hear requires a notice to be true, and in its order.
func (l *Listener) Hear(told notice.Notice) {
	switch n := l.node; told.Kind {
	case notice.Begun:
		if slices.Contains(l.live, told.Spec.ID) {
			n.Fail(Serves, "a Java service is told twice that %s has begun", told.Spec.ID)
		}
		l.live = append(l.live, told.Spec.ID)
	case notice.Ended:
		l.ended(told)
	case notice.Joined:
		l.joined = append(l.joined, told.App)
		if l.storedState(told.App).Ended() {
			l.returned = append(l.returned, told.App)
		}
	case notice.Finished:
		if slices.ContainsFunc(l.live, func(id domain.ContainerID) bool { return id.App() == told.App }) {
			n.Fail(Serves, "a Java service is told that %s has finished before one of its containers has", told.App)
		}
		l.joined = slices.DeleteFunc(l.joined, func(app domain.AppID) bool { return app == told.App })
	case notice.Localizing, notice.Localized, notice.Killed:
	}
}

func (l *Listener) ended(told notice.Notice) {
	id := told.Spec.ID
	if c := l.node.container(id); c.reported && c.status != told.Outcome.Status {
		l.node.Fail(Serves, "a Java service is told that %s ended with %d, and the ResourceManager with %d", id, told.Outcome.Status, c.status)
	}
	l.live = slices.DeleteFunc(l.live, func(other domain.ContainerID) bool { return other == id })
}

// CaughtUp requires a listener for which nothing waits to know all that runs, and nothing that is over.
func (l *Listener) CaughtUp() {
	n := l.node
	for _, c := range n.open {
		if c.group != nil && n.isBusy(c.group) && !slices.Contains(l.live, c.id) {
			n.Fail(Serves, "%s runs, and the Java services do not know it", c.id)
		}
	}
	for _, id := range l.live {
		// A report can go ahead of a store that has stalled, and the next process then ends the container again.
		record, stored := n.store.Records[id.Subject()].(domain.ContainerRecord)
		if n.container(id).reported && (!stored || record.State.Complete()) {
			n.Fail(Serves, "the Java services have not been told that %s has ended", id)
		}
	}
	for _, given := range n.served {
		if given.Key == "" && !slices.Contains(l.joined, given.App) {
			n.Fail(Serves, "%s has not finished, and the Java services lack its data", given.App)
		}
	}
	for _, app := range l.joined {
		if l.storedState(app) == domain.AppExpiring && !slices.Contains(l.returned, app) {
			n.Fail(Serves, "the Java services have not been told that %s has finished", app)
		}
	}
}

// storedState is idle for an application without a record.
func (l *Listener) storedState(app domain.AppID) domain.AppState {
	record, _ := l.node.store.Records[app.Subject()].(domain.AppRecord)
	return record.State
}
