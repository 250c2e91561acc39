package notice

import (
	"time"

	"bobbin/domain"
)

// container is one that has begun, and not ended.
type container struct {
	spec    *domain.ContainerSpec
	outcome *domain.Outcome
}

func (c *container) notice(kind Kind) Notice {
	n := Notice{Kind: kind, App: c.spec.ID.App(), User: c.spec.User, Spec: c.spec}
	if c.outcome != nil {
		n.Outcome = *c.outcome
	}
	return n
}

// Observe follows one step of the core, and reports whether a notice waits.
func (q *Queue) Observe(now time.Time, event domain.Event, effects []domain.Effect) bool {
	if started, is := event.(domain.Started); is {
		q.recover(started.Records)
	}
	// A step's records come after its transitions, and are needed to tell of those.
	for _, effect := range effects {
		if save, is := effect.(domain.Save); is {
			q.saved(now, save.Record)
		}
	}
	var finished []domain.AppID
	for _, effect := range effects {
		changed, is := effect.(domain.Changed)
		if !is {
			continue
		}
		if id, is := changed.Subject.Container(); is && q.containers[id] != nil {
			q.moved(now, q.containers[id], changed)
		} else if id, is := changed.Subject.App(); is && isOver(changed.To.(domain.AppState)) {
			finished = append(finished, id)
		}
	}
	for _, id := range finished {
		q.finish(now, id)
	}
	return len(q.pending) > 0
}

func isOver(state domain.AppState) bool { return state > domain.AppFinishing }

func (q *Queue) recover(records []domain.Record) {
	q.containers, q.apps = map[domain.ContainerID]*container{}, map[domain.AppID]domain.AppRecord{}
	for _, record := range records {
		if r, is := record.(domain.ContainerRecord); is && !r.State.Complete() {
			q.containers[r.Spec.ID] = &container{spec: r.Spec, outcome: r.Outcome}
		} else if r, is := record.(domain.AppRecord); is && !isOver(r.State) {
			q.apps[r.ID] = r
		}
	}
	q.pending = q.replay()
}

func (q *Queue) saved(now time.Time, record domain.Record) {
	if r, is := record.(domain.ContainerRecord); is {
		q.containerSaved(now, r)
	} else if r, is := record.(domain.AppRecord); is && !isOver(r.State) {
		q.apps[r.ID] = r
	}
}

func (q *Queue) containerSaved(now time.Time, r domain.ContainerRecord) {
	c := q.containers[r.Spec.ID]
	if c == nil && r.State.Complete() {
		return
	}
	if c == nil {
		c = &container{spec: r.Spec}
		q.containers[r.Spec.ID] = c
		q.tell(now, c.notice(Begun))
		if len(r.Spec.Services) > 0 {
			q.tell(now, Notice{Kind: Joined, App: r.Spec.ID.App(), User: r.Spec.User, Launch: r.Launch, Services: r.Spec.Services})
		}
	}
	killed := c.outcome == nil && r.Outcome != nil && r.Outcome.Status <= domain.ExitAborted && r.Outcome.Status != domain.ExitInvalid
	c.spec, c.outcome = r.Spec, r.Outcome
	if killed {
		q.tell(now, c.notice(Killed))
	}
}

func (q *Queue) moved(now time.Time, c *container, changed domain.Changed) {
	switch to := changed.To.(domain.ContainerState); {
	case to == domain.ContainerLocalizing:
		q.tell(now, c.notice(Localizing))
	case to == domain.ContainerLaunching && changed.From == domain.ContainerLocalizing:
		q.tell(now, c.notice(Localized))
	case to.Complete():
		if c.outcome == nil { // it has been retired in this very step, which takes an application that has finished
			c.outcome = &domain.Outcome{Status: domain.ExitAppFinished}
		}
		delete(q.containers, c.spec.ID)
		q.tell(now, c.notice(Ended))
	}
}

func (q *Queue) finish(now time.Time, id domain.AppID) {
	if app, live := q.apps[id]; live {
		delete(q.apps, id)
		q.tell(now, Notice{Kind: Finished, App: id, User: app.Tenant.User})
	}
}

func (q *Queue) tell(now time.Time, n Notice) {
	n.Time = now
	q.add(n)
}
