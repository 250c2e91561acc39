package notice

import (
	"maps"
	"slices"

	"bobbin/domain"
)

// Queue has the notices that a listener has yet to take. The zero value is ready for use.
type Queue struct {
	containers map[domain.ContainerID]*container
	apps       map[domain.AppID]domain.AppRecord

	pending []Notice
	// lost means that the listener has missed some, so only a successor can be told the truth.
	lost bool
	// offered means that the first has gone out, and suspect that a listener has died of it before.
	offered, suspect bool
}

// Most is how many notices may wait, beside those that are replayed.
const Most = 20_000

// First returns the oldest notice, which stays until it is [Queue.Taken].
func (q *Queue) First() (first Notice, found bool) {
	if len(q.pending) == 0 {
		return Notice{}, false
	}
	q.offered = true
	return q.pending[0], true
}

// Taken says that the listener has acted on the first.
func (q *Queue) Taken() {
	q.pending, q.offered, q.suspect = q.pending[1:], false, false
}

// Lost reports whether the listener has fallen too far behind, and must be replaced.
func (q *Queue) Lost() bool { return q.lost }

func (q *Queue) add(n Notice) {
	if len(q.pending) >= Most+len(q.containers)+len(q.apps) {
		q.shed()
	}
	q.pending = append(q.pending, n)
}

// shed keeps the first, which may be on its way, and what no replay could make up for.
func (q *Queue) shed() {
	finished := slices.DeleteFunc(q.pending[1:], func(n Notice) bool { return n.Kind != Finished })
	q.pending = append(q.pending[:1], finished[max(len(finished)-Most/2, 0):]...)
	q.lost = true
}

// Restart prepares for a listener that knows nothing. A notice of which two have died is dropped.
func (q *Queue) Restart() {
	if q.offered && q.suspect {
		q.Taken()
	}
	q.suspect = q.suspect || q.offered && !q.pending[0].Replayed
	q.pending = slices.DeleteFunc(q.pending, func(n Notice) bool {
		_, revived := q.apps[n.App]
		if n.Kind == Finished {
			return revived
		}
		return n.Replayed || q.lost
	})
	q.pending, q.offered, q.lost = append(q.replay(), q.pending...), false, false
}

// replay tells of all that is live, unless a pending notice does.
func (q *Queue) replay() (all []Notice) {
	untold := maps.Clone(q.containers)
	for _, n := range q.pending {
		if n.Kind == Begun {
			delete(untold, n.Spec.ID)
		}
	}
	for _, id := range slices.SortedFunc(maps.Keys(untold), domain.ContainerID.Compare) {
		n := untold[id].notice(Begun)
		n.Replayed = true
		all = append(all, n)
	}
	for _, id := range slices.SortedFunc(maps.Keys(q.apps), domain.AppID.Compare) {
		if app := q.apps[id]; len(app.Services.Names) > 0 {
			all = append(all, Notice{Kind: Joined, App: id, User: app.Tenant.User, Launch: app.Services.Launch, Services: app.Services.Names, Replayed: true})
		}
	}
	return all
}
