package domain

import (
	"slices"
	"time"

	"bobbin/domain/internal/app"
	"bobbin/domain/internal/set"
)

// application is what one application has on this node.
type application struct {
	work
	state  app.State
	id     AppID
	tenant Tenant    // has a uid only while the application holds the lease
	until  time.Time // when retained logs expire

	occupants set.Set[*task]     // containers that have, or may get, something on the host
	done      set.Set[*task]     // the others, until they are retired
	resources set.Set[*resource] // of APPLICATION visibility
}

func (a *application) subject() Subject { return a.id.Subject() }

func (a *application) move(c *Core, trigger app.Trigger) { a.moveBecause(c, trigger, "") }

func (a *application) moveBecause(c *Core, trigger app.Trigger, detail string) {
	if a.state == app.Queued {
		c.pool.dequeue(a)
	}
	move(c, a, app.Lifecycle, &a.state, trigger, detail)
	a.enrol(c)
	switch a.state {
	case app.Active:
		wakeAll(c, a.occupants.Items())
	case app.Retained:
		a.tenant.UID, a.until = 0, c.now.Add(c.config.LogRetention)
	case app.Gone:
		delete(c.apps, a.id)
	}
}

// enrol derives the application's place in the queue, and its holds on its lease, from its state.
func (a *application) enrol(c *Core) {
	if a.state == app.Queued {
		c.pool.queue = append(c.pool.queue, a)
	}
	if l := c.pool.byUID[a.tenant.UID]; l != nil {
		l.setHold(c, holder{a.id, forApplication}, a.state == app.Active || a.state == app.Finishing)
		l.setHold(c, holder{a.id, forFiles}, a.state == app.Cleaning)
		l.setHold(c, holder{a.id, forLogs}, a.state >= app.Active && a.state <= app.Archiving)
	}
}

func (a *application) act(c *Core) {
	if !a.idle() {
		return
	}
	switch wanted := a.occupants.Len() > 0; a.state {
	case app.Idle:
		if wanted && c.pool.enabled() {
			a.move(c, app.Queue)
		} else if wanted {
			a.move(c, app.Activate)
		}
	case app.Queued:
		if wanted {
			c.serveQueue()
		} else {
			a.move(c, app.Withdraw)
		}
	case app.Finishing:
		if !wanted {
			a.dropResources(c)
		}
	case app.Cleaning:
		c.begin(a, TaskRemoveApp, RemoveApp{App: a.id, Tenant: a.tenant})
	case app.Archiving:
		c.begin(a, TaskHandOverLogs, HandOverLogs{App: a.id, Tenant: a.tenant})
	case app.Retained:
		c.sleep(a, min(a.until.Sub(c.now), c.config.LogRetention))
	case app.Expiring:
		c.begin(a, TaskRemoveLogs, RemoveLogs{App: a.id})
	}
}

// dropResources moves on once no download can still write into the application's directories.
func (a *application) dropResources(c *Core) {
	for _, r := range a.resources.Items() {
		r.discard(c, "its application has finished")
	}
	if a.resources.Len() == 0 {
		a.move(c, app.Clean)
	}
}

// finish kills the application's containers, which starts its cleanup.
func (a *application) finish(c *Core, status ExitStatus, why string) {
	if a.state.Ended() {
		return
	}
	a.move(c, app.Finish)
	for _, t := range slices.Clone(a.occupants.Items()) {
		t.kill(c, status, why)
	}
	wakeAll(c, a.done.Items())
}

func (a *application) finished(c *Core, err string) {
	if !c.cleanedUp(a, err, a.tenant.UID) {
		return
	}
	switch a.state {
	case app.Cleaning:
		a.moveBecause(c, app.Cleaned, err)
	case app.Archiving:
		a.moveBecause(c, app.Archived, err)
	case app.Expiring:
		a.move(c, app.Expired)
	}
}

func (a *application) timeUp(c *Core) {
	if a.state == app.Retained {
		a.move(c, app.Expire)
	}
}

func (a *application) record() Record {
	if a.state == app.Gone {
		return nil
	}
	return AppRecord{ID: a.id, State: app.Lifecycle.States[a.state], Tenant: a.tenant, Until: a.until}
}

func (r AppRecord) entity(state app.State) *application {
	return &application{state: state, id: r.ID, tenant: r.Tenant, until: r.Until}
}

func wakeAll[E entity](c *Core, entities []E) {
	for _, e := range entities {
		c.wake(e)
	}
}
